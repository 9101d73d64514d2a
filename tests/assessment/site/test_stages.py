"""What people are told when their work ends, or when there is none."""

import pytest

from assessment.campaigns.administration import close_campaign
from assessment.crowds.links import add_panel, open_link, panel_link
from assessment.models import Assessor
from tests.assessment.site.visitor import Visitor, let_claims_expire
from tests.fixtures import careful_score, do_hit


@pytest.fixture
def campaign(make_campaign):
    """Three HITs of 24 items."""
    return make_campaign(videos=6, hit_size=24)


@pytest.fixture
def member(campaign):
    panel = add_panel(campaign, code="C0DE", no_work_url="https://panel.example/no?c={code}")
    return Visitor(panel_link(panel) + "p1").agree()


def reporting(items):
    return lambda item: None if item.position <= items else careful_score(item)


def test_every_earned_code_is_on_every_later_page(campaign):
    rater, codes = Visitor(open_link(campaign)).agree(), []
    while rater.stage == "rating":
        assert rater.state["codes"] == codes
        codes.append(rater.assignment.code)
        assert rater.finish().state["codes"] == codes
        rater.claim()
    assert (rater.stage, rater.state["codes"], len(codes)) == ("done", codes, 3)


def test_the_open_link_says_that_there_is_no_work_before_it_asks_for_consent(campaign):
    link = open_link(campaign)
    raters = [Visitor(link).agree() for _ in range(3)]
    assert Visitor(link).stage == "busy"
    for rater in raters:
        rater.finish()
    assert Visitor(link).stage == "done"
    assert Assessor.objects.count() == 3


def test_someone_cut_off_by_a_closing_hears_how_much_is_stored(campaign, member):
    member.save(1, 50)
    close_campaign(campaign)
    let_claims_expire()
    state = member.refresh().state
    assert (state["stage"], state["unfinished"]) == ("closed", {"answered": 1, "total": 24})
    assert state["pseudonym"] == Assessor.objects.get().pseudonym


def test_with_several_captions_that_is_counted_in_screens(make_campaign):
    campaign = make_campaign(videos=6, per_screen=3, controls=3, hit_size=24)
    rater = Visitor(open_link(campaign)).agree()
    rater.save(1, [10, 20, 30])
    close_campaign(campaign)
    let_claims_expire()
    assert rater.refresh().state["unfinished"] == {"answered": 1, "total": 8}


def test_a_lapsed_claim_is_named_and_another_hit_offered(campaign, member):
    let_claims_expire()
    assert do_hit(campaign).hit == member.assignment.hit
    assert member.save(1, 50).json()["reason"] == "lapsed"
    assert (member.refresh().stage, member.state["another"]) == ("lapsed", True)
    assert member.claim().assignment.hit.number == 2


def test_reporting_half_of_a_hit_earns_its_code(member):
    assert member.finish(reporting(12)).state["exit"]["code"] == "C0DE"


def test_reporting_more_earns_none(campaign, member):
    state = member.finish(reporting(13)).state
    way_back = {"code": "", "url": "https://panel.example/no?c=", "form": None}
    assert (state["stage"], state["exit"]) == ("unearned", way_back)
    assert state["pseudonym"] == Assessor.objects.get().pseudonym

    stranger = Visitor(open_link(campaign)).agree()
    code = stranger.assignment.code
    assert stranger.finish(reporting(13)).stage == "unearned"
    assert code not in Visitor(stranger.link).response.text
