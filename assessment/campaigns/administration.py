"""What a researcher can change in a campaign once it exists."""

from dataclasses import replace
from typing import Any

from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.utils import timezone

from assessment.campaigns.options import OPTIONS
from assessment.collection.earnings import earning
from assessment.collection.states import announce_stop, set_state
from assessment.collection.tallies import recount
from assessment.collection.texts import check_texts, wording_of
from assessment.models import Assessor, Assignment, Campaign, ErasedAttempt, Rating, State
from assessment.models.locking import locked as locked
from assessment.models.locking import outdate_results as outdate_results
from captioning.datasets.queries import checked_name
from captioning.errors import UserError, count

# The options that can be changed later, under their stored names. Only some can be unset again.
CHANGEABLE = {
    option.stored_as: replace(
        option,
        name=option.stored_as,
        flag=option.flag or f"--{option.name.replace('_', '-')}",
        optional=Campaign._meta.get_field(option.stored_as).null,
        advanced=False,
    )
    for option in OPTIONS.values()
    if option.changeable
}
SETTINGS = tuple(CHANGEABLE)


def change_settings(campaign: Campaign, **changes: Any) -> None:
    """Check and store any of `SETTINGS`. More assessors for a HIT raise its cap with them."""
    if unknown := changes.keys() - CHANGEABLE.keys():
        raise UserError(f"Not a setting that can be changed: {', '.join(sorted(unknown))}.")
    looked = campaign.pk and campaign.held_rounds.exclude(course__isnull=True).exists()
    if looked and changes.get("panel_only", campaign.panel_only) != campaign.panel_only:
        raise UserError("Whom the result holds for cannot change once a look has tested it.")
    if more := changes.get("assessors_per_hit", 0):
        spare = campaign.attempts_per_hit - campaign.assessors_per_hit
        changes.setdefault("attempts_per_hit", more + spare)
    before = wording_of(campaign)
    for field, value in changes.items():
        setattr(campaign, field, value)
    check_settings(campaign)
    if wording_of(campaign) != before:
        campaign.earlier_wordings.append(before | {"until": timezone.now().isoformat()})
        changes["earlier_wordings"] = campaign.earlier_wordings
    campaign.save(update_fields=list(changes) if campaign.pk else None)
    if "panel_only" in changes:
        outdate_results(campaign)
    if changes.get("reward") is not None:
        unpriced = Assignment.objects.filter(hit__campaign=campaign, reward=None)
        unpriced.filter(finished_at=None).update(reward=campaign.reward)
        unpriced.update(reward=campaign.reward, reward_assumed=True)


def check_settings(campaign: Campaign) -> None:
    check_texts(campaign.texts)
    for name, option in CHANGEABLE.items():
        option.check(getattr(campaign, name))
    try:
        campaign.clean_fields([f.name for f in Campaign._meta.fields if f.name not in CHANGEABLE])
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise UserError(f"{CHANGEABLE[field].title}: {messages[0]}") from error
    if campaign.budget is not None and not 0 < (campaign.reward or 0) <= campaign.budget:
        raise UserError("A budget needs a pay for one HIT (--reward), and room for one HIT.")
    if campaign.attempts_per_hit < campaign.assessors_per_hit:
        raise UserError("The cap on attempts cannot be lower than the assessors that a HIT needs.")


def rename_campaign(campaign: Campaign, name: str) -> None:
    """Its links, HITs and ratings stay as they are."""
    name = checked_name(name, "campaign")
    with locked(campaign):
        if name != campaign.name:
            refuse_taken_name(name)
        campaign.name = name
        campaign.save(update_fields=["name"])


def refuse_taken_name(name: str) -> None:
    if Campaign.objects.filter(name=name).exists():
        raise UserError(f"There is already a campaign named {name!r}.")


def check_min_watch(min_watch: float | None) -> None:
    CHANGEABLE["min_watch"].check(min_watch)


def open_campaign(campaign: Campaign) -> None:
    # Failures before this moment no longer count towards pausing.
    campaign.opened_at = timezone.now()
    campaign.save(update_fields=["opened_at"])
    set_state(campaign, State.OPEN)


def pause_campaign(campaign: Campaign, reason: str = "Paused by a researcher.") -> None:
    """Offer no more HITs. Those under way can be finished. Read `recruiting_alarm` afterwards."""
    set_state(campaign, State.PAUSED, reason)
    announce_stop(campaign)


def close_campaign(campaign: Campaign) -> None:
    """Offer no more HITs. Those under way can be finished unless they are left idle."""
    set_state(campaign, State.CLOSED)
    announce_stop(campaign)


def mark_handed_out(campaign: Campaign) -> None:
    campaign.handed_out = True
    campaign.save(update_fields=["handed_out"])


def why_kept(campaign: Campaign) -> str | None:
    """Why a campaign can only be archived, in words that follow its name."""
    if Rating.objects.filter(assignment__hit__campaign=campaign).exists():
        return "has ratings"
    return "may have ratings to come from a batch or a platform" if campaign.handed_out else None


def what_goes_with(campaign: Campaign) -> list[str]:
    """What deleting a campaign that need not be kept would remove."""
    return [
        count(campaign.hits.count(), "HIT"),
        f"the links of {count(campaign.assessors.count(), 'assessor')}",
    ]


def delete_campaign(campaign: Campaign) -> bool:
    """Delete a campaign, or archive it if ratings could be lost. Returns whether it is gone."""
    with locked(campaign):
        if not why_kept(campaign):
            campaign.delete()
            return True
        set_state(campaign, State.ARCHIVED)
    announce_stop(campaign)
    return False


def find_assessor(campaign: Campaign, name: str) -> Assessor:
    """An assessor, by pseudonym or by their id on a crowd platform."""
    assessors = campaign.assessors
    found = list(assessors.filter(pseudonym=name) or assessors.filter(panel_id__value=name))
    if len(found) > 1:
        pseudonyms = ", ".join(assessor.pseudonym for assessor in found)
        raise UserError(f"Several assessors have the id {name!r}. Name one of: {pseudonyms}.")
    if not found:
        raise UserError(f"{campaign.name} has no assessor {name!r}.")
    return found[0]


def overrule_verdict(assessor: Assessor, kept: bool | None, reason: str = "") -> None:
    """Keep or drop an assessor whatever the filter says, or with `None` leave it to the filter."""
    reason = " ".join(reason.split())
    if kept is not None and not reason:
        raise UserError("An overrule needs a reason. It is printed in the result's signature.")
    scores = Rating.objects.filter(
        assignment__assessor=assessor, assignment__finished_at__isnull=False, score__isnull=False
    )
    asked = assessor.campaign.asked
    given = scores.values_list("question", "score").distinct()
    if kept and len({asked[question].turned(score or 0) for question, score in given}) < 2:
        raise UserError(
            f"{assessor} cannot be kept: without a finished HIT whose scores vary, they have no z."
        )
    with locked(assessor.campaign):
        assessor.overrule, assessor.overrule_reason = kept, "" if kept is None else reason
        assessor.save(update_fields=["overrule", "overrule_reason"])
        recount(assessor.assignments.values_list("hit", flat=True))
        outdate_results(assessor.campaign)


def erase_assessor(assessor: Assessor) -> None:
    """Remove a person's ratings, consent and panel id for good. Their finished HITs still count
    towards the caps, since they were paid for."""
    campaign = assessor.campaign
    with locked(campaign):
        hits = list(assessor.assignments.values_list("hit", flat=True))
        known = getattr(assessor, "panel_id", None)
        ErasedAttempt.objects.bulk_create(
            ErasedAttempt(
                hit_id=done.hit_id,
                person=campaign.fingerprint(known.source, known.value) if known else "",
                code=campaign.fingerprint(done.code),
                pay=None if done.reward is None else done.reward + done.bonus,
            )
            for done in earning(assessor.assignments.all())
        )
        assessor.delete()
        recount(hits)
        campaign.erased_assessors += 1
        campaign.save(update_fields=["erased_assessors"])
        outdate_results(campaign)
    # Earlier results, kept on disk, hold this person's verdict and scores.
    cache.clear()
