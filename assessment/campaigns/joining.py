"""Adding systems to a campaign that has been rated, and the bill for that."""

from collections.abc import Sequence
from copy import copy
from math import ceil

from django.utils import timezone

from assessment.campaigns.administration import open_campaign
from assessment.campaigns.bills import Bill, Confirm
from assessment.campaigns.costs import price_of
from assessment.campaigns.hit_rows import for_layout, lay_out, ranked
from assessment.campaigns.options import CampaignOptions
from assessment.campaigns.progress import campaign_progress
from assessment.campaigns.rounds import Layout, as_it_stood, begin_round
from assessment.campaigns.sample import suspect_notes
from assessment.campaigns.sizing import CLIPS_TIMED, design_for_round, on_controls
from assessment.collection.record import campaign_record, rounds_of
from assessment.collection.tallies import can_afford
from assessment.method.hits.layout import slots_in
from assessment.method.planning.hit_length import for_people
from assessment.method.ranking.uncertainty import FEW_ASSESSORS
from assessment.method.rounds.late import Joining, plan_joining
from assessment.method.scoring import score
from assessment.method.text.display import shown
from assessment.models import Campaign, Clip, ErasedAttempt, Round, State
from assessment.models.locking import locked, outdate_results
from captioning.datasets.leakage import leakage_notes
from captioning.datasets.queries import captions_of
from captioning.errors import UserError, count, name_some
from captioning.formats.suspects import strip_reasoning

# What taking a late system back restores. It never opens a campaign that has since been stopped.
UNDONE = ("notes", "later_designs", "state", "pause_reason")


def add_systems(
    campaign: Campaign,
    systems: Sequence[str],
    confirm: Confirm | None = None,
    videos: int | None = None,
    missing: str = CampaignOptions.missing,
) -> Round:
    """Open a round that rates them on `videos` of those already used, beside some rated systems.

    `confirm` is first shown what that costs. With `missing="empty"`, a video that one of them lacks
    is rated with an empty caption.
    """
    late = list(dict.fromkeys(systems))
    progress = campaign_progress(campaign)
    _refuse_unless_ready(campaign, late)
    clips, before = list(campaign.clips.all()), _shape(campaign)
    _copy_captions(campaign, clips, late, missing)

    ratings, overrules, settings = campaign_record(campaign)
    result = score(ratings, campaign.method, overrules=overrules, settings=settings)
    labels = campaign.shown_systems | {system: system for system in late}
    captions = {
        clip.name: {
            labels[s]: shown(text, campaign.uniform_text) for s, text in clip.captions.items()
        }
        for clip in ranked(clips, 0, campaign.videos)
    }
    number = max(campaign.held_rounds.count(), 1) + 1
    joining = plan_joining(result, late, captions, number, campaign.per_screen, videos)
    joining = joining.renamed({label: system for system, label in labels.items()})
    planned = _laid_out(campaign, clips, joining)
    notes = suspect_notes([for_layout(clip, late) for clip in clips])
    notes += leakage_notes(campaign.dataset, late, [clip.name for clip in clips])
    notes += on_controls(campaign, [for_layout(clip, late) for clip in clips[:CLIPS_TIMED]])
    if confirm:
        hits = len(planned[2]) if planned else 0
        confirm(_bill(campaign, joining, hits, progress.hits - progress.hits_complete, notes))

    with locked(campaign):
        if _shape(campaign) != before:
            raise UserError(f"{campaign.name} changed just now. Nothing was added; try again.")
        first = {"systems": campaign.systems, "videos": campaign.videos}
        campaign.held_rounds.get_or_create(
            number=1, defaults={**first, "opened_at": campaign.created_at}
        )
        unended = campaign.held_rounds.filter(ended_at=None)
        unended.update(ended_at=timezone.now(), result=as_it_stood(result))
        Clip.objects.bulk_update(clips, ["captions"], batch_size=500)
        undone = {field: copy(getattr(campaign, field)) for field in UNDONE}
        stored = joining.to_dict() | {"before": undone}
        campaign.systems, campaign.notes = campaign.systems + late, campaign.notes + notes
        campaign.save(update_fields=["systems", "notes"])
        rated = [*late, *joining.ties]
        added = begin_round(campaign, rated, len(joining.fresh), planned, joining=stored)
        if planned and campaign.state != State.OPEN:
            open_campaign(campaign)
        outdate_results(campaign)
    return added


def remove_late_systems(campaign: Campaign) -> list[str]:
    """Take back the last `add_systems`, while nobody has taken one of its HITs."""
    with locked(campaign):
        last = campaign.held_rounds.last()
        if not last or not last.joining:
            raise UserError(f"No system has joined {campaign.name} late.")
        late, hits = list(last.joining["systems"]), campaign.hits.filter(round=last.number)
        erased = ErasedAttempt.objects.filter(hit__in=hits)
        if campaign.handed_out or hits.exclude(assignments=None).exists() or erased.exists():
            raise UserError(
                f"People may have begun to rate {name_some(late)}. To leave a system out of the "
                "results, withdraw it; to stop the work, close the campaign."
            )
        hits.delete()
        last.delete()
        previous = campaign.held_rounds.filter(number=last.number - 1, course__isnull=True)
        previous.update(ended_at=None, result=None)
        previous.filter(joining__isnull=True).delete()
        clips = list(campaign.clips.all())
        for own in (campaign.labels, campaign.roles, *(clip.captions for clip in clips)):
            for system in late:
                own.pop(system, None)
        Clip.objects.bulk_update(clips, ["captions"], batch_size=500)
        campaign.systems = [system for system in campaign.systems if system not in late]
        before = last.joining["before"]
        if campaign.state != State.OPEN:
            before |= {"state": campaign.state, "pause_reason": campaign.pause_reason}
        for field, value in before.items():
            setattr(campaign, field, value)
        campaign.save(update_fields=["systems", "labels", "roles", *UNDONE])
        outdate_results(campaign)
    return late


def _shape(campaign: Campaign) -> object:
    return campaign.shown_systems, campaign.videos, campaign.held_rounds.count()


def _refuse_unless_ready(campaign: Campaign, late: Sequence[str]) -> None:
    if not late:
        raise UserError("Name at least one system to add.")
    if campaign.state == State.ARCHIVED:
        raise UserError(f"{campaign.name} is archived. Open it before adding a system.")
    if taken := [name for name in late if name in (*campaign.systems, *campaign.labels.values())]:
        raise UserError(f"{campaign.name} already has a system named {name_some(taken)}.")
    if campaign.agreed_videos is not None:
        raise UserError(
            f"{campaign.name} rated only the videos where its systems differ, so it cannot place "
            "another. Create a new campaign."
        )
    if campaign.until and campaign.held_rounds.filter(ended_at=None, joining__isnull=True).exists():
        raise UserError(f"{campaign.name}'s rounds go on. Add a system once they have ended.")


def _copy_captions(
    campaign: Campaign, clips: Sequence[Clip], late: Sequence[str], missing: str
) -> None:
    CampaignOptions(missing=missing)
    for system, captions in captions_of(campaign.dataset, "all", late).items():
        lacking = [clip.name for clip in clips if clip.name not in captions]
        if lacking and (missing != "empty" or len(lacking) == len(clips)):
            raise UserError(
                f"{system} lacks {len(lacking):,} of the campaign's {count(len(clips), 'video')}: "
                f"{name_some(lacking)}. Add those captions, or rate empty ones (--missing empty)."
            )
        for clip in clips:
            text = captions.get(clip.name, "")
            clip.captions[system] = strip_reasoning(text) if campaign.strip_reasoning else text


def _laid_out(campaign: Campaign, clips: list[Clip], joining: Joining) -> Layout | None:
    if not joining.fresh:
        return None
    systems, fresh = [*joining.systems, *joining.ties], set(joining.fresh)
    sample = [for_layout(clip, systems) for clip in clips if clip.name in fresh]
    design = design_for_round(campaign, sample)
    if not campaign.panel_size:
        # Few new captions would fill a HIT or two, and one person's taste would be the result.
        people = min(FEW_ASSESSORS, campaign.hits.count() // 2)
        slots = slots_in(sample, design.per_screen, campaign.uniform_text)
        design = for_people(design, slots, ceil(people / campaign.assessors_per_hit))
    return (
        clips,
        design,
        lay_out(campaign, clips, 0, campaign.videos, design, systems=systems, only=fresh),
    )


def _bill(
    campaign: Campaign, joining: Joining, hits: int, unfinished: int, notes: Sequence[str]
) -> Bill:
    wanted, (pay, price) = hits * campaign.assessors_per_hit, price_of(campaign, hits)
    parts = [
        f"Rate {name_some(joining.systems, 20)} on {count(len(joining.fresh), 'video')}, beside "
        f"{name_some(joining.ties)}, in {count(hits, 'HIT')}?",
        price,
    ]
    if joining.reused:
        parts.append(f"On {len(joining.reused):,} more, ratings of the same captions serve again.")
    if hits and campaign.state != State.OPEN:
        again = f", and offers its {count(unfinished, 'unfinished HIT')} too" * bool(unfinished)
        parts.append(f"The campaign opens again{again}.")
    if 0 < wanted < FEW_ASSESSORS and not campaign.panel_only:
        parts.append(
            f"With {count(wanted, 'assessor')} at most, only a large gap can be shown. More videos "
            "(--videos) make more HITs."
        )
    if hits and not can_afford(campaign, pay):
        parts.append("The budget has no room for them all, and HITs stop when it is spent.")
    rounds = rounds_of(campaign)
    if was_cut := bool(rounds and rounds.course.ended in ("budget", "stopped")):
        parts.append(
            "Its rounds were cut short, and cannot go on once a system has joined. To finish them "
            "first, open the campaign, with more budget if need be."
        )
    return Bill(" ".join([*parts, *notes]), pay, [str(joining.round)], was_cut)
