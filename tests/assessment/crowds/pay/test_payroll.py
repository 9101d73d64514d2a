from decimal import Decimal

import pytest

from assessment.campaigns.administration import erase_assessor
from assessment.collection.admission import INVITATION, admit
from assessment.crowds.links import add_panel, completion_codes, panel_link, panel_settings
from assessment.crowds.pay.payroll import payroll
from captioning.errors import UserError
from tests.assessment.site.visitor import Visitor
from tests.fixtures import do_hit


@pytest.fixture
def campaign(make_campaign):
    return make_campaign(ratings=5, reward=Decimal("2.00"))


def member(panel, name):
    link = panel_link(panel)
    return Visitor(link[link.index("/p/") :] + name).agree()


def test_the_codes_are_those_that_people_saw(campaign):
    seen = []
    for name, code in (("a", "FIRST"), ("b", "SECOND"), ("c", "")):
        seen.append(member(add_panel(campaign, code=code), name).finish().state["exit"]["code"])
    assert seen[:2] == ["FIRST", "SECOND"]
    assert [code for *_, code in completion_codes(campaign)] == seen


def test_all_work_is_listed_and_a_handed_in_code_is_found(campaign, admin_client, dacap):
    done = do_hit(campaign, assessor=admit(campaign, INVITATION, "=first"))
    do_hit(campaign, lambda item: None)
    member(add_panel(campaign), "halfway").save(1, 50)
    assert [(line.status, line.code) for line in payroll(campaign)] == [
        ("earned", done.code),
        ("reported 54 of 54 videos as broken", ""),
        ("unfinished: 1 of 54 items", ""),
    ]
    for page in ("pay", "assessors"):
        found = admin_client.get(f"/campaigns/{campaign.pk}/{page}/", {"q": done.code.lower()})
        assert len(found.context["page"]) == 1 and done.assessor.pseudonym in found.text
    assert dacap("campaign", "pay", "study", done.code).splitlines()[1].startswith("'=first,")
    erase_assessor(done.assessor)
    for search in (done.code, "=first"):
        [line] = payroll(campaign, search)
        assert (line.person, line.status, line.reward) == ("", "earned, then erased", 2)
    assert payroll(campaign, "unknown") == []


def test_saving_a_panel_again_changes_only_what_is_given(campaign, dacap):
    dacap("panel", "study", "--id-parameter", "who", "--code", "C", "--finish-url", "http://a.org")
    dacap("panel", "study", "--decline-url", "http://b.org", "--code", "")
    assert list(panel_settings(campaign.crowds.get()).values()) == [
        *("who", "", "http://a.org", "http://b.org", "")
    ]


def test_a_panel_can_be_removed_until_it_has_sent_someone(campaign, dacap):
    add_panel(campaign, "unused")
    member(add_panel(campaign, "used"), "a")
    dacap("panel", "study", "--name", "unused", "--remove")
    with pytest.raises(UserError, match="has sent 1 person"):
        dacap("panel", "study", "--name", "used", "--remove")
    assert campaign.crowds.get().name == "used"
