import pytest
from django.core import serializers
from django.utils import timezone

from assessment.campaigns.administration import (
    change_settings,
    close_campaign,
    erase_assessor,
    find_assessor,
    pause_campaign,
)
from assessment.collection.dataframes import ratings_frame
from assessment.collection.texts import consent_version
from assessment.crowds.links import add_panel, invite, open_link, panel_link
from assessment.models import Assessor, Assignment, PanelId, Rating, Visit
from assessment.results.findings import campaign_result, ratings_csv
from tests.assessment.site.visitor import Visitor, at_once, let_claims_expire
from tests.fixtures import careful_score, careless_score


@pytest.fixture
def campaign(make_campaign):
    """Three HITs of 24 items."""
    return make_campaign(videos=6, hit_size=24)


@pytest.fixture
def rater(campaign):
    return Visitor(open_link(campaign)).agree()


def test_the_same_rating_sent_twice_at_once_is_one_row(transactional_db, rater):
    twins = [Visitor(rater.link) for _ in range(2)]
    replies = at_once(lambda twin: twin.save(1, 64), twins)
    assert [(r.status_code, r.json()) for r in replies] == [(200, {"finished": False})] * 2
    assert list(Rating.objects.values_list("score", flat=True)) == [64]


def test_a_faulty_rating_is_refused_with_its_cause(rater):
    for score in (150, -1, "abc", "50", 50.5, True, [], {}):
        reply = rater.save(1, score)
        assert reply.status_code == 400
        assert "from 0 to 100" in reply.json()["detail"]
    for fault in ({"seconds_played": "x"}, {"seconds_played": -1}, {"changes": 10**9}):
        assert rater.save(1, 50, **fault).status_code == 400
    for body in ("{", "[]", '{"position": 1}', '{"position": 1, "score": NaN}', '{"score": 5}'):
        assert rater.post(rater.state["hit"]["save_url"], body).status_code == 400
    statuses = [rater.save(position, 50).status_code for position in (2, 0, 25, 10**30)]
    assert statuses == [409, 404, 404, 404]
    assert not Rating.objects.exists()


@pytest.mark.parametrize("body", ["[" * 100_000, '{"a":' * 100_000], ids=["lists", "objects"])
def test_json_that_is_nested_too_deeply_is_refused(rater, body):
    for address in (rater.state["hit"]["save_url"], f"{rater.page['api']}consent/"):
        reply = rater.post(address, body)
        assert (reply.status_code, reply.json()) == (
            400,
            {"detail": "The JSON is nested too deeply."},
        )
    assert rater.post(f"{rater.page['api']}hits/", body).json()["stage"] == "rating"


def test_a_rating_that_is_not_taken_says_why(rater, campaign):
    assert rater.save(1, 50).json() == rater.save(1, 50).json() == {"finished": False}
    for padding in ("", "x" * 400):
        assert rater.save(1, 51, padding=padding).json()["reason"] == "rated_elsewhere"
    assert rater.save(3, 50).json()["reason"] == "out_of_turn"
    close_campaign(campaign)
    let_claims_expire()
    assert rater.save(2, 50).json()["reason"] == "ended"
    assert list(Rating.objects.values_list("score", flat=True)) == [50]
    erase_assessor(Assessor.objects.get())
    assert rater.save(2, 50).json()["reason"] == "unknown"


def test_a_hit_is_sent_with_its_own_watch_rule_and_its_reports(rater, campaign):
    change_settings(campaign, min_watch=3)
    for position, score in enumerate([None, 5, None], 1):
        rater.save(position, score)
    hit = rater.refresh().state["hit"]
    assert (hit["min_watch"], hit["reported"], hit["items"][0]["seconds"]) == (None, [1, 3], 0.4)
    assert Visitor(open_link(campaign)).agree().state["hit"]["min_watch"] == 3


def test_a_hasty_rating_is_stored_and_flagged(rater, campaign):
    campaign.clips.update(seconds=10)
    for position, seconds in enumerate([10, 2, None], 1):
        assert rater.save(position, 50, seconds_played=seconds).status_code == 200
    stored = Rating.objects.order_by("id").values_list("seconds_played", "too_fast")
    assert list(stored) == [(10, False), (2, True), (0, True)]


def test_saving_takes_at_most_five_queries(transactional_db, rater, django_assert_max_num_queries):
    with django_assert_max_num_queries(5):
        assert rater.save(1, 50).status_code == 200


def test_three_ratings_of_one_caption_are_averaged(make_campaign):
    campaign = make_campaign(ratings=3)
    for score in (60, 70, 95):

        def scorer(item, score=score):
            return score if item.systems == ["good"] else careful_score(item)

        Visitor(open_link(campaign)).agree().finish(scorer)
    assert {s.name: s.raw for s in campaign_result(campaign).systems}["good"] == 75


def test_fifty_who_arrive_at_once_get_different_hits(transactional_db, make_campaign):
    link = open_link(make_campaign(videos=100, hit_size=24))
    crowd = at_once(Visitor.agree, [Visitor(link) for _ in range(50)])
    assert len({visitor.assignment.hit for visitor in crowd}) == 50


def test_agreeing_twice_at_once_makes_one_assessor_with_one_hit(transactional_db, campaign):
    link = Visitor(open_link(campaign)).link
    twins = at_once(Visitor.agree, [Visitor(link) for _ in range(4)])
    assert {twin.assignment for twin in twins} == {Assignment.objects.get()}


def test_nobody_rates_a_hit_twice(make_campaign):
    rater = Visitor(open_link(make_campaign(videos=6, hit_size=24, ratings=5))).agree()
    numbers = []
    while rater.stage == "rating":
        numbers.append(rater.assignment.hit.number)
        assert bool(rater.state["hit"]["practice"]) == (len(numbers) == 1)
        assert rater.finish().state["another"] == (len(numbers) < 3)
        rater.claim()
    assert (numbers, rater.stage) == ([1, 2, 3], "done")


def test_reopening_the_open_link_cannot_drain_a_campaign(campaign):
    change_settings(campaign, open_claims=2)
    crowd = [Visitor(open_link(campaign)).agree() for _ in range(5)]
    assert [visitor.stage for visitor in crowd] == ["rating"] * 2 + ["busy"] * 3
    [(_, invitation)] = invite(campaign, 1)
    assert Visitor(invitation).agree().assignment.hit.number == 3
    let_claims_expire()
    assert crowd[-1].refresh().stage == "ready"
    assert crowd[-1].claim().assignment.hit.number == 1


def test_an_abandoned_hit_is_offered_again_from_its_start(rater, campaign):
    rater.save(1, 50)
    let_claims_expire()
    other = Visitor(open_link(campaign)).agree()
    assert (other.assignment.hit, other.state["hit"]["answered"]) == (rater.assignment.hit, 0)


def test_a_reopened_link_shows_the_same_item(rater):
    rater.save(1, 17)
    hit = Visitor(rater.link.partition("?")[0]).state["hit"]
    assert hit["items"] == rater.state["hit"]["items"]
    assert (hit["answered"], hit["last"]) == (1, {"score": 17, "seconds_played": 0.4, "changes": 0})


def test_a_dropped_assessor_gets_their_code_and_no_second_try(rater):
    code = rater.assignment.code
    rater.finish(careless_score)
    again = Visitor(rater.link).state
    assert (again["stage"], again["exit"]["code"], again["another"]) == ("finished", code, False)
    assert rater.claim().stage == "done"


def test_consent_is_needed_and_its_version_and_time_are_stored(campaign):
    [(_, link)] = invite(campaign, 1)
    rater = Visitor(link)
    assert rater.claim().stage == "consent"
    before = timezone.now()
    rater.agree().finish()
    assessor = Assessor.objects.get()
    assert assessor.consent_version == consent_version(campaign)
    assert before <= assessor.consented_at <= timezone.now()

    change_settings(campaign, texts={"consent": "Other terms."})
    assert rater.claim().stage == "consent"
    assert "has changed" in rater.agree().state["detail"]
    assert Visitor(link).agree().stage == "rating"


@pytest.mark.parametrize(
    ("stop", "stage"), [(pause_campaign, "paused"), (close_campaign, "closed")]
)
def test_people_hear_before_consenting_that_there_is_no_work(rater, campaign, stop, stage):
    stop(campaign)
    [(_, invitation)] = invite(campaign, 1)
    assert [Visitor(link).stage for link in (open_link(campaign), invitation)] == [stage] * 2
    assert rater.refresh().stage == "rating"


def test_ratings_hold_no_panel_id_nothing_holds_an_address_and_all_can_be_erased(campaign):
    link = panel_link(add_panel(campaign)) + "member-77"
    rater = Visitor(link, REMOTE_ADDR="203.0.113.9").agree().finish()
    personal = (Assessor, PanelId, Visit, Assignment, Rating)
    dumps = {model: serializers.serialize("json", model.objects.all()) for model in personal}
    assert [model for model in personal if "member-77" in dumps[model]] == [PanelId]
    assert "203.0.113.9" not in "".join(dumps.values())
    assert "member-77" not in ratings_csv(campaign)
    assert set(ratings_frame(campaign)["assessor"]) == {rater.state["pseudonym"]}

    erase_assessor(find_assessor(campaign, "member-77"))
    assert not any(model.objects.exists() for model in personal)
    reply = rater.client.get(rater.link)
    assert (reply.status_code, "once your data are erased" in reply.text) == (404, True)
    again = rater.client.get(link)
    assert (again.status_code, "You have already taken part" in again.text) == (410, True)
    assert "does not work" not in again.text
