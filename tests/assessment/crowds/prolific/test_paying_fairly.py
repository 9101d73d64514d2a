"""Recruiting ends with the campaign, and everyone who worked is paid, once and enough."""

import threading
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db.models import F

from assessment.campaigns import administration as steering
from assessment.campaigns.bills import Unconfirmed, agreed_to
from assessment.campaigns.costs import campaign_costs
from assessment.crowds.pay.approval import summary
from assessment.crowds.prolific import api
from assessment.crowds.prolific.bonuses import pay_bonuses
from assessment.crowds.prolific.studies import draft_study, publish_study, resume_study, stop_study
from assessment.crowds.prolific.submissions import approve_submissions, read_submissions
from assessment.models import Assessor, Assignment, Campaign
from assessment.results.findings import campaign_findings
from assessment.results.reports.paragraph import methods_paragraph
from captioning.errors import UserError
from tests.assessment.crowds.prolific.stand_in import LOST, participant, refusal
from tests.fixtures import careless_score, do_hit

ONE = Decimal("1.00")


def yes(bill):
    pass


@pytest.fixture
def campaign(make_campaign, prolific):
    campaign = make_campaign(ratings=8, texts={"instructions": "Watch.\nRate <b>.\n\nGo on."})
    draft_study(campaign, Decimal("3.00"), minutes=15)
    publish_study(campaign, yes)
    return campaign


def statuses(prolific):
    return [study["status"] for study in prolific.studies.values()]


def work(campaign, prolific, *names, status="AWAITING REVIEW"):
    for name in names:
        participant(campaign, name).agree().finish()
        prolific.submit(name, status)


def fail_six_times(campaign):
    for _ in range(6):
        do_hit(campaign, careless_score)
    campaign_findings(campaign)


@pytest.mark.parametrize(
    "end",
    [steering.pause_campaign, steering.close_campaign, steering.delete_campaign, fail_six_times],
)
def test_the_study_pauses_with_the_campaign_and_resumes_when_asked(campaign, prolific, end):
    end(campaign)
    assert (statuses(prolific), Campaign.objects.get().recruiting_alarm) == (["PAUSED"], "")
    with pytest.raises(UserError, match="Open it first"):
        resume_study(campaign)
    steering.open_campaign(campaign)
    assert statuses(prolific) == ["PAUSED"]
    assert resume_study(campaign).status == "ACTIVE"


def test_a_study_that_could_not_be_paused_is_an_alarm_until_it_is(
    campaign, prolific, dacap, capsys, admin_client
):
    prolific.faults["transition/"] = [refusal(400, "Not today.")]
    dacap("campaign", "pause", "study")
    assert "WARNING: Prolific may still be recruiting" in capsys.readouterr().err
    page = f"/campaigns/{campaign.pk}/"
    assert "Not today." in admin_client.get(f"{page}settings/").text
    assert "still be" not in admin_client.post(page, {"do": "alarm"}, follow=True).text
    assert statuses(prolific) == ["PAUSED"]


def test_a_study_that_dacap_does_not_know_is_an_alarm_too(make_campaign, prolific):
    campaign = make_campaign()
    participant(campaign, "early")
    steering.close_campaign(campaign)
    assert "not attached" in campaign.recruiting_alarm


def test_a_later_study_keeps_the_screeners_and_blocks_earlier_people(campaign, prolific):
    [first] = prolific.studies.values()
    assert first["description"].startswith("<p>Watch.</p><p>Rate &lt;b&gt;.</p><p>Go on.</p>")
    first["filters"] = [{"filter_id": "fluent-languages", "selected_values": ["19"]}]
    stop_study(campaign)
    prolific.faults["clone/"] = [LOST]
    with pytest.raises(UserError, match="No answer"):
        draft_study(campaign, places=2)
    later = draft_study(campaign, places=2)
    assert (len(prolific.studies), later.places) == (2, 2)
    assert [one["selected_values"] for one in prolific.studies[later.id]["filters"]] == [
        ["19"],
        [first["id"]],
    ]


def test_those_who_timed_out_or_were_erased_are_named_and_can_be_paid(
    campaign, prolific, dacap, capsys
):
    work(campaign, prolific, "gone")
    work(campaign, prolific, "slow", status="TIMED-OUT")
    steering.erase_assessor(Assessor.objects.get(panel_id__value="gone"))
    dacap("prolific", "approve", "study", "--yes")
    said = capsys.readouterr().err
    assert "session-gone, finished by someone who was erased" in said
    assert "cannot be approved with the rest: session-slow (timed-out)" in said
    with pytest.raises(UserError, match="pay its reward as a bonus"):
        approve_submissions(campaign, yes, ["session-slow"])
    pay_bonuses(campaign, Decimal("3.00"), yes, ["session-slow"])
    prolific.approvable.append("TIMED-OUT")
    assert approve_submissions(campaign, yes, ["session-slow"]) == 0
    assert (prolific.paid, prolific.bonuses_paid) == (["session-gone"], ["session-slow,3.00"])
    assert "and paid 3.00, or" in methods_paragraph(campaign, campaign_findings(campaign))


def test_the_page_approves_whom_the_researcher_chooses(campaign, prolific, admin_client):
    work(campaign, prolific, "slow", status="TIMED-OUT")
    prolific.approvable.append("TIMED-OUT")
    page, chosen = f"/campaigns/{campaign.pk}/recruit/prolific/", "session-slow"
    assert "session-slow (timed-out)" in admin_client.get(page).text
    asked = admin_client.post(page, {"do": "approve", "chosen": chosen}).context
    assert not prolific.paid
    admin_client.post(page, dict(asked["sent"], confirm=asked["bill"].key))
    assert prolific.paid == [chosen]


def test_low_pay_is_named_before_publishing(make_campaign, prolific):
    campaign = make_campaign()
    draft = draft_study(campaign, Decimal("1.75"), minutes=15)
    with pytest.raises(Unconfirmed, match=r"7.00 an hour, .* in dollars .* A reward of 2.00"):
        publish_study(campaign, agreed_to(""))
    prolific.studies[draft.id]["minimum_reward_per_hour"] = 600
    with pytest.raises(Unconfirmed, match=r"currency\.$"):
        publish_study(campaign, agreed_to(""))


def test_low_pay_is_named_once_people_prove_slow(campaign, prolific, dacap, capsys):
    work(campaign, prolific, *"abcde")
    [study] = prolific.studies.values()
    study |= {"is_underpaying": True, "minimum_reward_per_hour": 600}
    Assignment.objects.update(claimed_at=F("finished_at") - timedelta(minutes=40))
    dacap("prolific", "submissions", "study")
    said = capsys.readouterr().err
    assert "is underpaying. At 40 minutes a HIT, 3.00 is 4.50 an hour" in said
    assert "A bonus of 1.00 each" in said


def test_a_bonus_is_paid_once_whatever_is_repeated(campaign, prolific):
    work(campaign, prolific, "a", "b")
    prolific.submissions["session-b"]["bonus_payments"] = [25]
    with pytest.raises(Unconfirmed, match=r"pays 1.75, and 2.33 in all") as asked:
        pay_bonuses(campaign, ONE, agreed_to(""))
    confirm = agreed_to(asked.value.bill.key)
    assert pay_bonuses(campaign, ONE, confirm) == 2
    steering.erase_assessor(Assessor.objects.get(panel_id__value="a"))
    assert pay_bonuses(campaign, ONE, confirm) == 0
    assert prolific.bonuses_paid == ["session-a,1.00", "session-b,0.75"]
    steering.change_settings(campaign, reward=Decimal(9))
    work(campaign, prolific, "c")
    assert "paid 3.00 to 4.00" in methods_paragraph(campaign, campaign_findings(campaign))


@pytest.mark.parametrize(
    ("fault", "paid"), [(LOST, 1), ((500, {}), 0), (refusal(400, "No funds."), 1)]
)
def test_a_bonus_is_sent_again_only_after_a_clear_refusal(campaign, prolific, fault, paid):
    work(campaign, prolific, "a")
    prolific.faults["pay/"] = [fault]
    with pytest.raises(UserError, match=r"will not send it again|No funds"):
        pay_bonuses(campaign, ONE, yes)
    pay_bonuses(campaign, ONE, yes)
    assert len(prolific.bonuses_paid) == paid


def test_two_researchers_cannot_both_pay_a_bonus(campaign, prolific):
    work(campaign, prolific, "a")
    with pytest.raises(UserError, match="Someone else has just paid"):
        pay_bonuses(campaign, ONE, lambda bill: pay_bonuses(campaign, ONE, yes))
    assert prolific.bonuses_paid == ["session-a,1.00"]


def test_a_prolific_that_hangs_is_waited_for_once(campaign, prolific, monkeypatch):
    released, asked = threading.Event(), []
    monkeypatch.setattr(api, "TIMEOUT_SECONDS", 0.05)
    monkeypatch.setattr(api.time, "sleep", asked.append)
    monkeypatch.setattr(prolific, "route", lambda *_: released.wait(5) and None)
    with pytest.raises(UserError, match="ReadTimeout"):
        read_submissions(campaign)
    released.set()
    assert asked == []


def test_a_reward_that_went_as_a_bonus_is_not_approved_as_well(campaign, prolific):
    work(campaign, prolific, "slow", status="TIMED-OUT")
    pay_bonuses(campaign, Decimal("3.00"), yes, ["session-slow"])
    prolific.submit("slow")
    assert approve_submissions(campaign, yes) == 0
    assert "in bonuses: session-slow" in summary(read_submissions(campaign)[1])


def test_costs_follow_what_prolific_pays_wherever_the_study_was_published(make_campaign, prolific):
    campaign = make_campaign(reward=ONE)
    study = prolific.studies[draft_study(campaign, Decimal(5)).id]
    study["status"] = "ACTIVE"
    assert campaign_costs(campaign).most == 4 * 5
    study["reward"] = 600
    work(campaign, prolific, "a")
    read_submissions(campaign)
    assert campaign_costs(campaign).earned == 6


def test_archiving_on_the_page_does_not_hide_a_failed_pause(campaign, prolific, admin_client):
    prolific.faults["transition/"] = [refusal(400, "Not today.")]
    page = admin_client.post(f"/campaigns/{campaign.pk}/delete/", follow=True)
    assert "Not today." in page.text
    assert "May still be recruiting" in admin_client.get("/").text
