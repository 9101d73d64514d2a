from decimal import Decimal

import pytest

from assessment.crowds.pay.approval import Unconfirmed, agreed_to
from assessment.crowds.prolific.studies import draft_study
from assessment.crowds.prolific.submissions import approve_submissions, read_submissions
from captioning.errors import UserError
from tests.assessment.crowds.prolific.stand_in import LOST, participant, refusal
from tests.fixtures import careless_score

BOTH = ["session-careful", "session-careless"]


@pytest.fixture(autouse=True)
def two_finished(campaign, prolific):
    draft_study(campaign, Decimal(3))
    participant(campaign, "careful").agree().finish()
    participant(campaign, "careless").agree().finish(careless_score)
    prolific.submit("careful")
    prolific.submit("careless")


def test_every_page_and_status_is_read_through_throttling_and_faults(campaign, prolific, dacap):
    statuses = ["RESERVED", "ACTIVE", "APPROVED", "PARTIALLY APPROVED", "REJECTED", "RETURNED"]
    statuses += ["TIMED-OUT", "SCREENED OUT", "UNKNOWN"]
    for number in range(207):
        prolific.submit(f"p{number}", statuses[number % 9])
    prolific.faults["GET submissions/"] = [None, refusal(429, "Slow down."), (502, b"<html>"), LOST]
    lines = dacap("prolific", "submissions", "study").splitlines()
    careful, careless = campaign.assessors.all()
    assert lines[:4] == [
        "id,member,status,reward,assessor,finished,standing",
        f"session-careful,careful,AWAITING REVIEW,3.00,{careful},True,kept",
        f"session-careless,careless,AWAITING REVIEW,3.00,{careless},True,dropped",
        "session-p0,p0,RESERVED,3.00,,False,",
    ]
    assert len(lines) == 210
    assert approve_submissions(campaign, lambda _: None) == 2
    assert prolific.paid == BOTH


def test_pages_with_no_links_are_read_to_the_end_and_each_entry_once(campaign, prolific):
    first, second = prolific.submissions.values()
    pages = [[first], [first, second]]
    prolific.faults["GET submissions/"] = [(200, {"results": page}) for page in pages]
    assert [submission.id for submission in read_submissions(campaign)[1]] == BOTH


def test_a_list_is_never_passed_off_as_whole_when_a_page_fails(campaign, prolific):
    for number in range(120):
        prolific.submit(f"p{number}")
    prolific.faults["GET submissions/"] = [None, *[(503, b"")] * 4]
    with pytest.raises(UserError, match=r"No answer from Prolific \(503"):
        read_submissions(campaign)


def test_those_who_finished_are_paid_whether_kept_or_dropped(campaign, prolific, dacap, capsys):
    participant(campaign, "halfway").agree().save(1, 50)
    prolific.submit("halfway")
    prolific.submit("stranger")
    with pytest.raises(Unconfirmed):
        approve_submissions(campaign, agreed_to(""))
    assert prolific.paid == []

    assert dacap("prolific", "approve", "study", "--yes") == "Approved 2 submissions.\n"
    assert capsys.readouterr().err == (
        "Approve 2 submissions? That pays 6.00 in rewards, and 8.00 in all with fees, in your "
        "Prolific account's currency. It includes 1 whose ratings are left out of the results. "
        "Yes, by --yes.\n"
    )
    assert dacap("prolific", "approve", "study") == "Approved 0 submissions.\n"
    with pytest.raises(UserError, match="no submission with the id typo"):
        dacap("prolific", "approve", "study", "--yes", "--also", "typo")
    dacap("prolific", "approve", "study", "--yes", "--also", "session-halfway")
    assert prolific.paid == [*BOTH, "session-halfway"]


def test_a_hit_done_under_someone_elses_session_earns_that_session_nothing(campaign, prolific):
    prolific.submit("careful", participant="idle")
    approve_submissions(campaign, lambda _: None)
    assert prolific.paid == ["session-careless"]


def test_a_lost_reply_and_a_failure_halfway_pay_nobody_twice(campaign, prolific):
    prolific.faults["session-careful/transition/"] = [LOST]
    prolific.faults["session-careless/transition/"] = [refusal(400, "Insufficient funds.")]
    with pytest.raises(UserError, match=r"Approved 1 of 2, .* Insufficient funds"):
        approve_submissions(campaign, lambda _: None)
    bills = []
    assert approve_submissions(campaign, bills.append) == 1
    assert [bill.total for bill in bills] == [Decimal(4)]
    assert prolific.paid == BOTH
