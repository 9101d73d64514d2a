"""Drafting, publishing and stopping a campaign's studies on Prolific."""

import re
from decimal import Decimal
from typing import Any

from django.utils.html import format_html_join

from assessment.campaigns.administration import change_settings, mark_handed_out
from assessment.campaigns.bills import Bill, Confirm
from assessment.campaigns.progress import campaign_progress
from assessment.crowds.addresses import require_public_address
from assessment.crowds.advert import advert, expected_minutes
from assessment.crowds.interface import Outcome
from assessment.crowds.links import crowd_link
from assessment.crowds.pay import approval
from assessment.crowds.prolific import following
from assessment.crowds.prolific.api import Api
from assessment.crowds.prolific.fair_pay import pay_warning
from assessment.crowds.prolific.recruiter import prolific_crowd, study_link
from assessment.crowds.prolific.states import DRAFT as DRAFT
from assessment.crowds.prolific.states import PAUSED, RECRUITING, from_cents, move, read_study
from assessment.crowds.prolific.states import RUNNING as RUNNING
from assessment.crowds.prolific.states import Study as Study
from assessment.crowds.prolific.states import studies_of as studies_of
from assessment.crowds.visits import record_reward
from assessment.models import Campaign, Crowd
from assessment.models.locking import locked
from captioning.errors import UserError

CURRENCY = "your Prolific account's currency"
RETURNS = {
    Outcome.DECLINED: ("NO_CONSENT", "You did not consent to take part."),
    Outcome.NO_WORK: ("OTHER", "There was nothing left for you to rate."),
}


def draft_study(
    campaign: Campaign,
    reward: Decimal | None = None,
    places: int | None = None,
    minutes: int | None = None,
    project: str = "",
) -> Study:
    """Create the draft, or bring the one that there is up to date. It spends nothing.

    A later study is a copy of the last, so it keeps the screeners and admits nobody twice.
    """
    require_public_address("Prolific")
    reward = approval.checked_reward(campaign, reward)
    progress = campaign_progress(campaign)
    # In rounds, places for those who are dropped are added as that happens.
    places = places or (progress.assignments_needed if progress.round else progress.people_needed)
    if not places:
        raise UserError(f"{campaign} needs no more people. Extend it, or give a number of places.")
    crowd = prolific_crowd(campaign)
    fields = {
        "external_study_url": study_link(crowd),
        "total_available_places": places,
        "estimated_completion_time": minutes or expected_minutes(campaign),
        "reward": int(reward * 100),
    }
    draft = _save_draft(crowd, fields, project)
    # It may be published on Prolific's own pages, where dacap does not see that.
    record_reward(crowd, draft.reward)
    return draft


def _save_draft(crowd: Crowd, fields: dict[str, Any], project: str) -> Study:
    with Api() as api:
        # This finds a draft whose creation went through while its reply was lost.
        for listed in api.listing("studies/"):
            ours = crowd.token in (listed.get("external_study_url") or crowd.token)
            if ours and _mark(crowd) in (listed.get("internal_name") or ""):
                _remember(crowd, listed["id"])
        studies = studies_of(api, crowd)
        _refuse_while_recruiting(studies)
        draft = _draft_among(studies)
        if studies and not draft:
            copying = {"block_previous_participants": True}
            draft = read_study(api.call("POST", f"studies/{studies[-1].id}/clone/", copying, True))
            _remember(crowd, draft.id)
        if draft:
            return read_study(api.call("PATCH", f"studies/{draft.id}/", fields))
        fields |= _description(crowd) | ({"project": project} if project else {})
        study = read_study(api.call("POST", "studies/", fields, once=True))
    _remember(crowd, study.id)
    return study


def attach_study(campaign: Campaign, study_id: str) -> Study:
    """Take on a study that was set up on Prolific's own pages, with this campaign's link."""
    if not re.fullmatch("[0-9a-f]{24}", study_id := study_id.strip()):
        raise UserError("A study's id is the 24 letters and digits that end its page's address.")
    crowd = prolific_crowd(campaign)
    with Api() as api:
        study = read_study(api.call("GET", f"studies/{study_id}/"))
    if crowd.token not in study.link:
        raise UserError(f"That study does not send people to the link of {campaign}.")
    _remember(crowd, study.id)
    change_settings(campaign, reward=study.reward)
    record_reward(crowd, study.reward)
    return study


def publish_study(campaign: Campaign, confirm: Confirm) -> Study:
    """Publish the draft as it stands on Prolific. A study can leave that state only once."""
    approval.require_open(campaign)
    require_public_address("Prolific")
    crowd = prolific_crowd(campaign)
    with Api() as api:
        studies = studies_of(api, crowd)
        _refuse_while_recruiting(studies)
        draft = _draft_among(studies)
        if draft is None:
            raise UserError(f"{campaign} has no draft on Prolific. Create one first.")
        if not draft.link.startswith(crowd_link(crowd)):
            raise UserError("The draft's link is not dacap's present address. Draft it again.")
        total = total_cost(api, draft.reward, draft.places)
        question = (
            f"Publish {draft.offer}? That commits {total:,.2f} in all with fees and tax, in "
            f"{CURRENCY}."
        )
        if (most := following.most_places(campaign, draft)) > draft.places:
            first, total = total, total_cost(api, draft.reward, most)
            question = (
                f"Publish {draft.offer}, and let dacap add places as the rounds need them, up to "
                f"{most:,} in all? That commits {first:,.2f} now and {total:,.2f} at most, with "
                f"fees and tax, in {CURRENCY}."
            )
        question = f"{question} {pay_warning(campaign, draft)}".strip()
        confirm(Bill(question, total, [draft.id]))
        if read_study(api.call("GET", f"studies/{draft.id}/")) != draft:
            raise UserError("The draft changed on Prolific in the meantime. Nothing was published.")
        # The hourly pay and the methods paragraph must state what people are really paid.
        change_settings(campaign, reward=draft.reward)
        record_reward(crowd, draft.reward)
        following.agree(crowd, draft, most)
        return move(api, draft, "PUBLISH")


def stop_study(campaign: Campaign) -> Study:
    """Recruit no more. Those who have begun can finish, and are paid."""
    crowd = prolific_crowd(campaign)
    followed = (crowd.settings.get(following.FOLLOWING) or {}).get("study")
    following.note(crowd, **{following.FOLLOWING: None, following.TROUBLE: ""})
    with Api() as api:
        studies = studies_of(api, crowd)
        for study in studies:
            if study.status in RUNNING:
                return move(api, study, "STOP")
    # One that is full between two rounds has now been stopped too.
    for study in studies:
        if study.id == followed:
            return study
    raise UserError(f"No study of {campaign} is recruiting on Prolific.")


def resume_study(campaign: Campaign) -> Study:
    """Recruit again for the places that were left. Their cost was agreed to on publishing."""
    approval.require_open(campaign)
    with Api() as api:
        for study in studies_of(api, prolific_crowd(campaign)):
            if study.status == PAUSED:
                return move(api, study, "START")
    raise UserError(f"No study of {campaign} is paused on Prolific.")


def total_cost(api: Api, reward: Decimal, places: int) -> Decimal:
    """By Prolific's own sum, since fees and tax differ between accounts."""
    asked = {"reward": int(reward * 100), "total_available_places": places}
    return from_cents(api.call("POST", "study-cost-calculator/", asked)["total_cost"])


def _refuse_while_recruiting(studies: list[Study]) -> None:
    """So that a script which drafts and publishes can be run again without paying again."""
    for study in studies:
        if study.status in RECRUITING:
            raise UserError(f"{study.sentence} Let it fill, or stop it, before starting another.")


def _draft_among(studies: list[Study]) -> Study | None:
    return next((study for study in reversed(studies) if study.status == DRAFT), None)


def _remember(crowd: Crowd, study_id: str) -> None:
    mark_handed_out(crowd.campaign)
    with locked(crowd.campaign):
        crowd.refresh_from_db(fields=["settings"])
        if study_id not in crowd.settings["studies"]:
            crowd.settings["studies"].append(study_id)
            crowd.save(update_fields=["settings"])


def _mark(crowd: Crowd) -> str:
    return f"(dacap {crowd.token[:12]})"


def _description(crowd: Crowd) -> dict[str, Any]:
    """What a new draft starts with. It is the researcher's to change on Prolific afterwards."""
    campaign, codes = crowd.campaign, crowd.settings["codes"]
    title, text = advert(campaign)
    lines = filter(str.strip, text.splitlines())
    finished = {"code_type": "COMPLETED", "actions": [{"action": "MANUALLY_REVIEW"}]}
    return {
        "name": title,
        "internal_name": f"{campaign.name} {_mark(crowd)}",
        # Prolific shows the description as HTML, and allows no <br>.
        "description": format_html_join("", "<p>{}</p>", ([line] for line in lines)),
        "prolific_id_option": "url_parameters",
        "peripheral_requirements": ["audio"] if campaign.sound else [],
        "completion_codes": [
            {"code": codes[Outcome.FINISHED], **finished},
            *(
                {
                    "code": codes[outcome],
                    "code_type": kind,
                    "actions": [{"action": "REQUEST_RETURN", "return_reason": reason}],
                }
                for outcome, (kind, reason) in RETURNS.items()
            ),
        ],
    }
