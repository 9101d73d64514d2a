"""Against botocore's Stubber, which checks requests and replies by MTurk's service model."""

import io
from decimal import Decimal
from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest
from botocore.stub import ANY, Stubber

from assessment.crowds.links import crowd_link
from assessment.crowds.mturk import publishing
from assessment.crowds.mturk.publishing import Offer, approve_assignments, publish_hits
from assessment.crowds.mturk.qualifications import Qualifications
from assessment.crowds.mturk.service import LIVE, SANDBOX, Service, connect
from assessment.crowds.pay.approval import Unconfirmed, agreed_to
from assessment.models import Assessor
from captioning.errors import UserError
from tests.assessment.crowds.loopback import serving
from tests.assessment.site.visitor import Visitor
from tests.fixtures import careless_score

OFFER = Offer(Decimal("1.01"))
WORKER_SITE = "https://workersandbox.mturk.com"
IDLE = ("3C", "A4", "Submitted")


@pytest.fixture(autouse=True)
def dummy_credentials(monkeypatch, tmp_path, public):
    for name in ("AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_SESSION_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    for name, value in {
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_CONFIG_FILE": tmp_path / "none",
        "AWS_SHARED_CREDENTIALS_FILE": tmp_path / "none",
        "AWS_EC2_METADATA_DISABLED": "true",
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, str(value))


class Stub(Stubber):
    def __init__(self, campaign, client):
        super().__init__(client)
        self.service = Service(SANDBOX, client)
        self.crowd = publishing._crowd(self.service, campaign)

    def hit(self, slot, status="Assignable"):
        own = {"RequesterAnnotation": f"{self.crowd.token}-{slot}", "Reward": "1.01"}
        return {"HITId": f"3{slot:029}", "HITStatus": status} | own

    def lists(self, operation, key, *pages, **asked):
        for number, entries in enumerate(pages):
            onward = {"NextToken": f"page{number + 1}"} if number + 1 < len(pages) else {}
            resumed = {"NextToken": f"page{number}"} if number else {}
            expected = asked | {"MaxResults": 100} | resumed
            self.add_response(operation, {key: entries} | onward, expected)

    def lists_hits(self, *pages):
        self.lists("list_hits", "HITs", *pages)

    def creates(self, *slots, **expected):
        for slot in slots:
            token = f"{self.crowd.token}-{slot}"
            fields = dict.fromkeys(("Description", "Keywords", "Question"), ANY) | {
                "Title": "Rate video captions",
                "Reward": "1.01",
                "MaxAssignments": 1,
                "LifetimeInSeconds": 604_800,
                "AssignmentDurationInSeconds": 3600,
                "AutoApprovalDelayInSeconds": 604_800,
                "QualificationRequirements": [],
                "UniqueRequestToken": token,
                "RequesterAnnotation": token,
            }
            self.add_response("create_hit", {"HIT": self.hit(slot)}, fields | expected)

    def path(self, **query):
        return f"/p/{self.crowd.token}/?{urlencode({'turkSubmitTo': WORKER_SITE} | query)}"


@pytest.fixture
def stub(campaign, monkeypatch):
    """Commands get the stubbed client too, whichever endpoint they name."""
    with serving(lambda *_: (400, {})) as nowhere, Stub(campaign, connect(nowhere).client) as stub:
        monkeypatch.setattr(
            "dacap.management.commands.mturk.connect", lambda url: Service(url, stub.client)
        )
        yield stub
        stub.assert_no_pending_responses()


def accept(bill):
    pass


def test_publishing_tells_of_the_closure_states_the_total_and_asks(
    stub, dacap, capsys, monkeypatch
):
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    stub.lists_hits([])
    with pytest.raises(UserError, match="Nothing was done"):
        dacap("mturk", "publish", "study", "--reward", "1.01")
    said = capsys.readouterr().err
    assert "permanent closure for 2026-09-30" in said
    assert "dacap prolific" in said
    assert "Publish 3 HITs at 1.01 each on MTurk's sandbox" in said
    assert "3.66 US dollars in all" in said

    stub.lists_hits([])
    with pytest.raises(UserError, match="Nothing was done"):
        dacap("mturk", "publish", "study", "--reward", "1.01", "--live")
    assert "on the live MTurk?" in capsys.readouterr().err
    assert stub.crowd.campaign.crowds.last().settings["endpoint"] == LIVE


def test_a_hit_carries_the_link_and_the_qualifications(stub, dacap):
    at_least = {"Comparator": "GreaterThanOrEqualTo"}
    places = {"Comparator": "In", "LocaleValues": [{"Country": "US"}, {"Country": "GB"}]}
    requirements = [
        {"QualificationTypeId": "00000000000000000040", "IntegerValues": [500]} | at_least,
        {"QualificationTypeId": "000000000000000000L0", "IntegerValues": [97]} | at_least,
        {"QualificationTypeId": "00000000000000000071"} | places,
        {"QualificationTypeId": "3OWN", "Comparator": "Exists"},
    ]
    sent = []
    stub.client.meta.events.register(
        "provide-client-params", lambda params, **_: sent.append(params)
    )
    stub.lists_hits([])
    stub.creates(1, QualificationRequirements=requirements)
    options = "--approved-hits 500 --approval-rate 97 --countries us,GB --qualification 3OWN"
    dacap("mturk", "publish", "study", "--reward=1.01", "--total=1", "--yes", *options.split())
    url, height = ElementTree.fromstring(sent[-1]["Question"])
    assert url.tag.endswith("/2006-07-14/ExternalQuestion.xsd}ExternalURL")
    assert (url.text, height.text) == (crowd_link(stub.crowd), "0")


def test_a_campaign_with_published_hits_is_archived_and_not_deleted(stub, dacap):
    stub.lists_hits([])
    stub.creates(1)
    dacap("mturk", "publish", "study", "--reward=1.01", "--total=1", "--yes")
    assert dacap("campaign", "delete", "study", "--yes") == "Archived study.\n"


def test_qualifications_are_checked_and_masters_cost_more(campaign, stub):
    for wrong in ({"approval_rate": 101}, {"countries": ["USA"]}, {"held": ["3A"] * 11}):
        with pytest.raises(UserError):
            Qualifications(**wrong).requirements()
    stub.lists_hits([])
    masters = Qualifications(held=["2ARFPLSP75KLA8M8DH1HTEQVJT3SY6"])
    with pytest.raises(Unconfirmed, match=r"7\.50 US dollars"):
        publish_hits(
            stub.service, campaign, Offer(Decimal(2), qualifications=masters), agreed_to("")
        )


def test_retries_publish_each_hit_once(campaign, stub):
    stub.lists_hits([])
    stub.creates(1)
    stub.add_client_error("create_hit", "ServiceFault", http_status_code=500)
    with pytest.raises(UserError, match="Running this again is safe"):
        publish_hits(stub.service, campaign, OFFER, accept)

    # The second was created after all, and MTurk does not list either yet.
    stub.lists_hits([])
    stub.add_client_error(
        "create_hit",
        "RequestError",
        f'The HIT with ID "{stub.hit(2)["HITId"]}" already exists.',
        modeled_fields={"TurkErrorCode": "AWS.MechanicalTurk.HitAlreadyExists"},
    )
    stub.creates(3)
    assert publish_hits(stub.service, campaign, OFFER, accept) == 2
    stub.crowd.refresh_from_db()
    assert stub.crowd.settings["hits"] == {str(n): stub.hit(n)["HITId"] for n in (1, 2, 3)}

    stub.lists_hits([stub.hit(1), stub.hit(2), stub.hit(3)])
    assert publish_hits(stub.service, campaign, OFFER, agreed_to("")) == 0


def test_listed_hits_count_after_their_tokens_expire_and_ended_ones_are_replaced(campaign, stub):
    another = {"HITId": "3ANOTHER", "RequesterAnnotation": "BatchId:1-2", "HITStatus": "Assignable"}
    stub.lists_hits([stub.hit(1), another], [stub.hit(2, "Reviewable")])
    stub.creates(3, 4)
    assert publish_hits(stub.service, campaign, OFFER, accept) == 2

    stub.lists_hits([stub.hit(1), another, stub.hit(2, "Reviewable")])
    expiry = {"HITId": stub.hit(1)["HITId"], "ExpireAt": publishing.LONG_AGO}
    stub.add_response("update_expiration_for_hit", {}, expiry)
    assert publishing.withdraw_hits(stub.service, campaign) == 1


def test_throttling_is_waited_out_at_another_endpoint(campaign, dacap, monkeypatch, client):
    monkeypatch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda *_: 0)
    tokens = []

    def answer(method, path, headers, body):
        if headers["X-Amz-Target"].endswith("ListHITs"):
            return 200, {"HITs": []}
        tokens.append(body["UniqueRequestToken"])
        throttled = 400, {"__type": "ThrottlingException", "message": "Rate exceeded"}
        return [throttled, None, (200, {"HIT": {"HITId": "3ONE"}})][len(tokens) - 1]

    with serving(answer) as url:
        options = ["--endpoint", url, "--worker-site", "https://clone.example.org/", "--yes"]
        said = dacap("mturk", "publish", "study", "--reward=1", "--total=1", *options)
    assert said == f"Published 1 HIT on {url}.\n"
    token = campaign.crowds.get().token
    assert tokens == [f"{token}-1"] * 3
    entry = f"/p/{token}/?assignmentId=3A&workerId=A1&turkSubmitTo=https://clone.example.org"
    assert client.get(entry).status_code == 302


def test_a_preview_admits_nobody_and_only_mturk_may_frame_or_take_the_form(stub, client):
    preview = Visitor(stub.path(assignmentId="ASSIGNMENT_ID_NOT_AVAILABLE"))
    assert (preview.page["mode"], preview.state["hit"]["items"]) == ("preview", [])
    assert "X-Frame-Options" not in preview.response
    assert preview.response["Content-Security-Policy"].endswith(
        f"frame-ancestors https://worker.mturk.com {WORKER_SITE}"
    )
    for origin in ("https://www.mturk.com.example.org", "http://www.mturk.com", "javascript:1", ""):
        entry = stub.path(assignmentId="3A", workerId="A1", turkSubmitTo=origin)
        assert client.get(entry).status_code == 400
    assert not Assessor.objects.exists()

    worker = Visitor(stub.path(assignmentId="3A", workerId="A1", turkSubmitTo=f"{WORKER_SITE}/"))
    assert worker.agree(False).state["exit"] == {"code": "", "url": "", "form": None}
    code = worker.agree().assignment.code
    assert worker.finish().state["exit"] == {
        "code": "",
        "url": f"{WORKER_SITE}/mturk/externalSubmit",
        "form": {"assignmentId": "3A", "code": code},
    }


def test_finished_work_is_approved_once_whatever_the_controls_said(campaign, stub, dacap):
    Visitor(stub.path(assignmentId="3A", workerId="A1")).agree().finish()
    Visitor(stub.path(assignmentId="3B", workerId="A2")).agree().finish(careless_score)
    # This one returned the HIT, and MTurk gave the id to someone who did nothing.
    Visitor(stub.path(assignmentId="3C", workerId="A3")).agree().finish()

    def lists(status):
        stub.lists_hits([stub.hit(1, "Reviewable")])
        first, second, idle = (
            {"AssignmentId": name, "WorkerId": worker, "AssignmentStatus": state}
            for name, worker, state in (("3A", "A1", status), ("3B", "A2", status), IDLE)
        )
        pages = [first], [second, idle]
        stub.lists("list_assignments_for_hit", "Assignments", *pages, HITId=stub.hit(1)["HITId"])

    lists("Submitted")
    with pytest.raises(Unconfirmed, match=r"2\.02 in rewards, and 2\.44 in all") as asked:
        approve_assignments(stub.service, campaign, agreed_to(""))

    lists("Submitted")
    stub.add_client_error(
        "approve_assignment", "RequestError", expected_params={"AssignmentId": "3A"}
    )
    stub.add_response("get_assignment", {"Assignment": {"AssignmentStatus": "Approved"}})
    stub.add_response("approve_assignment", {}, {"AssignmentId": "3B"})
    assert approve_assignments(stub.service, campaign, agreed_to(asked.value.bill.key)) == 2

    lists("Approved")
    assert dacap("mturk", "approve", "study") == "Approved 0 submissions.\n"
    lists("Approved")
    rows = [line.split(",") for line in dacap("mturk", "sync", "study").splitlines()[1:]]
    assert [(row[0], row[2], row[-1]) for row in rows] == [
        ("3A", "Approved", "kept"),
        ("3B", "Approved", "dropped"),
        ("3C", "Submitted", ""),
    ]

    lists("Submitted")
    stub.add_client_error("approve_assignment", "RequestError", "Not enough funds")
    stub.add_response("get_assignment", {"Assignment": {"AssignmentStatus": "Submitted"}})
    with pytest.raises(UserError, match="Not enough funds"):
        approve_assignments(stub.service, campaign, accept)
