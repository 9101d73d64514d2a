import io
from decimal import Decimal

import pytest

from assessment.campaigns.administration import (
    change_settings,
    delete_campaign,
    pause_campaign,
    why_kept,
)
from assessment.crowds.pay.approval import Unconfirmed, agreed_to
from assessment.crowds.prolific.api import TOKEN_VARIABLE
from assessment.crowds.prolific.recruiter import prolific_crowd, study_link
from assessment.crowds.prolific.studies import attach_study, draft_study, publish_study
from assessment.models import Crowd
from captioning.errors import UserError
from tests.assessment.crowds.prolific.stand_in import LOST, TOKEN, refusal

REWARD = Decimal("2.01")


def accept(bill):
    pass


def test_a_draft_has_the_link_the_codes_and_the_reward_in_cents(campaign, prolific, dacap):
    change_settings(campaign, texts={"instructions": "A <b> & c"})
    said = dacap("prolific", "draft", "study", "--reward", REWARD, "--minutes", 12)
    [study] = prolific.studies.values()
    assert said == (
        f"Study {study['id']} is a draft: 3 places at 2.01 for about 12 minutes (10.05 an hour).\n"
    )
    crowd = prolific_crowd(campaign)
    assert (study["reward"], study["external_study_url"]) == (201, study_link(crowd))
    assert study["description"].startswith("<p>A &lt;b&gt; &amp; c</p>")
    actions = {code["code"]: code["actions"][0]["action"] for code in study["completion_codes"]}
    assert {outcome: actions[code] for outcome, code in crowd.settings["codes"].items()} == {
        "finished": "MANUALLY_REVIEW",
        "declined": "REQUEST_RETURN",
        "no work": "REQUEST_RETURN",
    }
    assert prolific.published == []
    assert TOKEN not in str(list(Crowd.objects.values()))


def test_a_campaign_with_a_study_is_archived_and_not_deleted(campaign, prolific):
    prolific_crowd(campaign)
    assert not why_kept(campaign)
    draft_study(campaign, REWARD)
    assert not delete_campaign(campaign)


def test_there_is_one_draft_after_a_lost_reply_a_repeat_or_a_deletion(campaign, prolific):
    prolific.faults["POST studies/"] = [LOST]
    with pytest.raises(UserError, match="No answer from Prolific"):
        draft_study(campaign, REWARD)
    study = draft_study(campaign, REWARD, places=9)
    assert (list(prolific.studies), study.places) == ([study.id], 9)
    prolific.studies.clear()
    assert draft_study(campaign, REWARD).id != study.id


def test_publishing_states_the_total_and_waits_for_a_yes(
    campaign, prolific, dacap, capsys, monkeypatch
):
    study = draft_study(campaign, REWARD, minutes=12)
    prolific.studies[study.id]["total_available_places"] = 30
    monkeypatch.setattr("sys.stdin", io.StringIO("\ny\n"))
    with pytest.raises(UserError, match="Nothing was done"):
        dacap("prolific", "publish", "study")
    assert "30 places at 2.01" in (asked := capsys.readouterr().err)
    assert "80.40 in all" in asked
    assert prolific.published == []
    assert " is active: " in dacap("prolific", "publish", "study")
    assert " is completed: " in dacap("prolific", "stop", "study")
    assert prolific.published == [study.id]
    campaign.refresh_from_db()
    assert campaign.reward == REWARD


def test_a_script_run_again_after_a_lost_reply_publishes_once(campaign, prolific):
    study = draft_study(campaign, REWARD)
    prolific.faults["transition/"] = [LOST]
    with pytest.raises(UserError, match="No answer from Prolific"):
        publish_study(campaign, accept)
    for step in (lambda: draft_study(campaign, REWARD), lambda: publish_study(campaign, accept)):
        with pytest.raises(UserError, match=f"Study {study.id} is active"):
            step()
    assert prolific.published == list(prolific.studies) == [study.id]


def test_a_confirmation_holds_only_for_the_total_that_was_shown(campaign, prolific):
    study = draft_study(campaign, REWARD)
    with pytest.raises(Unconfirmed) as first:
        publish_study(campaign, agreed_to(""))
    prolific.studies[study.id]["reward"] = 900
    with pytest.raises(Unconfirmed, match=r"36\.00 in all"):
        publish_study(campaign, agreed_to(first.value.bill.key))
    with pytest.raises(UserError, match="changed on Prolific"):
        publish_study(campaign, lambda _: prolific.studies[study.id].update(reward=5000))
    assert prolific.published == []


def test_nothing_is_published_that_people_could_not_do(campaign, prolific, settings):
    with pytest.raises(UserError, match="has no draft"):
        publish_study(campaign, accept)
    draft_study(campaign, REWARD)
    for address, said in (("https://moved.example.org", "present address"), ("", "cannot reach")):
        settings.PUBLIC_URL = address
        with pytest.raises(UserError, match=said):
            publish_study(campaign, accept)
    pause_campaign(campaign)
    with pytest.raises(UserError, match="study is paused"):
        publish_study(campaign, accept)
    assert prolific.published == []


def test_a_study_made_by_hand_is_attached_if_it_has_the_link(campaign, prolific, make_campaign):
    study = draft_study(campaign, REWARD)
    with pytest.raises(UserError, match="does not send people to the link of other"):
        attach_study(make_campaign("other"), study.id)
    with pytest.raises(UserError, match="24 letters and digits"):
        attach_study(campaign, "../users/me")
    prolific.studies["a" * 24] = prolific.studies[study.id] | {"id": "a" * 24}
    attach_study(campaign, "a" * 24)
    assert prolific_crowd(campaign).settings["studies"] == [study.id, "a" * 24]


def test_bad_rewards_and_prolifics_refusals_are_explained(campaign, prolific):
    for reward in ("0", "-1", "1.005", "NaN", "1e30"):
        with pytest.raises(UserError, match="in whole cents"):
            draft_study(campaign, Decimal(reward))
    with pytest.raises(UserError, match="Give the reward"):
        draft_study(campaign)
    with pytest.raises(UserError, match="refused: reward: The hourly rate is below the minimum"):
        draft_study(campaign, Decimal("0.05"))
    prolific.faults["GET studies/"] = [(200, b"<html>"), refusal(403, f"Not for {TOKEN}.")]
    with pytest.raises(UserError, match="not from Prolific's API"):
        draft_study(campaign, REWARD)
    with pytest.raises(UserError, match=r"refused: Not for …\.$"):
        draft_study(campaign, REWARD)


def test_a_bad_token_is_never_quoted(campaign, prolific, monkeypatch):
    for token, said in (("", "Set "), ("sec\nret", "Set "), ("secret", "did not accept")):
        monkeypatch.setenv(TOKEN_VARIABLE, token)
        with pytest.raises(UserError, match=said) as error:
            draft_study(campaign, REWARD)
        assert "sec" not in str(error.value)
