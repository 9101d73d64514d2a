import pytest

from assessment.campaigns.administration import pause_campaign
from assessment.crowds.interface import Arrival
from assessment.crowds.links import (
    add_panel,
    crowd_link,
    invitations,
    invite,
    open_link,
    panel_link,
    public_url,
)
from assessment.crowds.visits import receive
from assessment.models import Assessor
from assessment.site.people import visit_path
from captioning.errors import UserError
from tests.assessment.site.visitor import Visitor


@pytest.fixture
def campaign(make_campaign):
    return make_campaign(videos=6, hit_size=24)


def test_links_follow_the_public_address(campaign, settings):
    assert public_url("/x/") == "http://127.0.0.1:8000/x/"
    assert public_url("/x/", "http://localhost:9/") == "http://localhost:9/x/"
    settings.PUBLIC_URL = "https://rate.example"
    assert open_link(campaign, "http://localhost:9") == f"https://rate.example/r/{campaign.token}/"


def test_a_name_keeps_its_link(campaign):
    named = invite(campaign, ["first", " ", "Zoë, =1+1 "])
    counted = invite(campaign, 2)
    assert [label for label, _ in named] == ["first", "Zoë, =1+1"]
    assert invite(campaign, ["first"]) == named[:1]
    assert invitations(campaign) == named + counted
    assert len({link for _, link in named + counted}) == 4


@pytest.mark.parametrize(
    ("people", "message"), [(0, "Invite 1 to"), ([], "Invite 1 to"), (["a", "a "], "share a link")]
)
def test_faulty_invitations_are_refused(campaign, people, message):
    with pytest.raises(UserError, match=message):
        invite(campaign, people)
    assert not Assessor.objects.exists()


def test_a_panel_has_a_way_back_for_each_outcome(campaign):
    panel = add_panel(
        campaign,
        id_parameter="participantId",
        finish_url="https://panel.example/done?id={id}&cc={code}",
        decline_url="https://panel.example/no?id={id}",
        no_work_url="https://panel.example/full",
    )
    link = panel_link(panel)
    rater = Visitor(link + "a%26b").agree()
    code = rater.assignment.code
    assert Visitor(link + "a%26b").assignment == rater.assignment
    assert rater.finish().state["exit"] == {
        "code": code,
        "url": f"https://panel.example/done?id=a%26b&cc={code}",
        "form": None,
    }
    assert rater.claim().stage == "finished"
    assert Visitor(link + "007").agree(False).state["exit"] == {
        "code": "",
        "url": "https://panel.example/no?id=007",
        "form": None,
    }
    pause_campaign(campaign)
    assert Visitor(link + "7").state["exit"]["url"] == "https://panel.example/full"


def test_a_link_without_a_real_id_admits_nobody(client, campaign):
    link = crowd_link(add_panel(campaign))
    for value in (
        "",
        " ",
        "{{%PID%}}",
        "${e://Field/id}",
        "%SURVEY_CODE%",
        "[ID]",
        "\0",
        "x" * 999,
    ):
        assert client.get(link, {"id": value}).status_code == 400
    assert not Assessor.objects.exists()


@pytest.mark.parametrize(
    "options",
    [{"name": "simulated"}, {"id_parameter": "a b"}, {"finish_url": "javascript:alert(1)"}],
)
def test_a_faulty_panel_is_refused(campaign, options):
    with pytest.raises(UserError):
        add_panel(campaign, **options)


def test_changing_a_panel_keeps_its_link(campaign):
    assert panel_link(add_panel(campaign)) == panel_link(add_panel(campaign, code="NEW"))
    assert campaign.crowds.get().settings["code"] == "NEW"


def test_each_visit_of_one_member_is_earned_by_its_own_hit(campaign):
    crowd = add_panel(campaign)
    first, second = (Visitor(visit_path(receive(crowd, Arrival("w", job)))) for job in "ab")
    shared = first.agree().assignment
    assert second.refresh().assignment == shared
    assert first.finish().state["exit"]["code"] == shared.code
    assert second.refresh().stage == "ready"
    own = second.claim().assignment
    assert own.hit != shared.hit
    assert second.finish().state["exit"]["code"] == own.code
    assert first.refresh().state["exit"]["code"] == shared.code
