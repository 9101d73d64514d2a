"""A paper's methods paragraph: what this study did, from what was recorded as it happened."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from statistics import median

from django.db.models import Max, Min

from assessment.campaigns.progress import CampaignProgress, campaign_progress
from assessment.collection.dataframes import finished_assignments
from assessment.collection.earnings import PAY, earning
from assessment.collection.texts import questions_in
from assessment.method.design import CONTROL_KINDS, Method
from assessment.method.quality import reliability
from assessment.method.questions import Measures
from assessment.method.result import Result
from assessment.method.signature import Role
from assessment.models import Campaign
from assessment.results.findings import Findings
from assessment.results.reports import long_method, rounds_method
from assessment.results.reports.protocol import recruitment, wordings_used
from captioning.errors import count
from captioning.support.significance import LEVEL
from captioning.version import VERSION


def methods_paragraph(
    campaign: Campaign, findings: Findings, progress: CampaignProgress | None = None
) -> str:
    findings = findings.whole or findings
    result = findings.result
    sentences = [*_task(campaign, findings), *rounds_method.on_design(campaign, result)]
    sentences += _hits(campaign)
    if result.assessors:
        sentences += [_recruited(campaign), *_filter(campaign, result)]
        sentences += _effort(campaign, progress or campaign_progress(campaign))
    sentences += _statistics(campaign, result) if result.systems else [result.headline]
    sentences.append(f"We used dacap {VERSION} (signature {result.signature}).")
    return " ".join(sentences)


def _task(campaign: Campaign, findings: Findings) -> Iterator[str]:
    if campaign.simulated:
        yield "This is a demonstration, with drawn clips and simulated assessors."
    pool = campaign.clips.exclude(rank=None).count()
    source = campaign.dataset.name
    source = source if campaign.split == "all" else f"the {campaign.split} split of {source}"
    rated = len(findings.rated_videos)
    videos = count(rated or campaign.videos, "video")
    if (rated or campaign.videos) < pool:
        videos += f" drawn at random from {pool:,}"
    systems = count(len(campaign.systems), "system")
    did = "evaluated" if rated else "set out to evaluate"
    yield f"We {did} {systems} by Direct Assessment on {videos} in {source}."
    shown = campaign.shown_systems
    for role, fate in (
        (Role.OUT_OF_COMPETITION, "Shown out of competition"),
        (Role.WITHDRAWN, "Rated, but withdrawn from the result"),
    ):
        if names := [shown[system] for system, own in campaign.roles.items() if own == role]:
            yield f"{fate}: {', '.join(names)}."
    shown_at_once = "one caption"
    if campaign.per_screen > 1:
        shown_at_once = f"up to {campaign.per_screen} captions side by side, each"
    rules = Counter(finished_assignments(campaign).values_list("min_watch", flat=True))
    duty = _duty_to_watch(rules or Counter([campaign.min_watch]))
    yield (
        f"Assessors saw each video {'with' if campaign.sound else 'without'} sound{duty} and "
        f"rated {shown_at_once} on a continuous scale from 0 to 100, not knowing its source."
    )
    if hasty := len(findings.cut_short):
        yield (
            f"In {count(hasty, 'rating')}, less of the video had been played than that; "
            "this alone excluded none."
        )
    yield from _asked(campaign)


def _asked(campaign: Campaign) -> Iterator[str]:
    used = wordings_used(campaign)
    for wording, hits in used:
        subject = f"In {count(hits, 'HIT')}, they" if len(used) > 1 else "They"
        questions = questions_in(wording)
        statements = "; ".join(
            f"“{one.statement}”{f' ({one.name})' * bool(campaign.questions)}, from “{one.low}” (0) "
            f"to “{one.high}” (100)"
            for one in questions
        )
        yield (
            f"{subject} rated the statement{'s' * (len(questions) > 1)} {statements}, after these "
            f"instructions: “{' '.join(wording['instructions'].split())}”"
        )
    yield from long_method.on_task(campaign)


def _recruited(campaign: Campaign) -> str:
    ways = recruitment(campaign)
    listed = ", ".join(f"{way} ({people:,})" if len(ways) > 1 else way for way, people in ways)
    return f"Assessors were recruited {listed}."


def _duty_to_watch(rules: Counter[float | None]) -> str:
    """`rules` counts the HITs that were done under each least time."""
    if list(rules) == [0]:
        return ""
    said = []
    for seconds, hits in rules.items():
        rule = "to its end" if seconds is None else f"for at least {seconds:g} s, or to its end"
        rule = "for no set time" if seconds == 0 else rule
        said.append(f"{rule} (in {count(hits, 'HIT')})" if len(rules) > 1 else rule)
    return f", had to play it {' or '.join(said)},"


def _hits(campaign: Campaign) -> Iterator[str]:
    hits = campaign.hits.filter(pk__in=finished_assignments(campaign).values("hit"))
    hits = hits if hits.exists() else campaign.hits.all()
    sizes = hits.aggregate(least=Min("size"), most=Max("size"))
    size = " to ".join(map(str, dict.fromkeys(sizes.values())))
    each = " to ".join(
        map(str, dict.fromkeys(f(d.controls for d in campaign.designs) for f in (min, max)))
    )
    originals = (
        f"captions by {campaign.shown_systems[campaign.anchor]}"
        if campaign.anchor
        else "human captions"
    )
    formed = f"The items formed {count(hits.count(), 'task')} (HITs) of {size} items"
    if campaign.long_text:
        balanced = ", with systems' neighbours and slots balanced" * (campaign.per_screen > 1)
        yield f"{formed}{balanced}. In all, they hid {long_method.controls_in(hits)}."
        return
    if campaign.per_screen > 1:
        yield (
            f"{formed}, with systems' neighbours and slots balanced. Each hid {each} screens where "
            f"one of the {originals} for another video stood among the systems', and {each} where "
            "one for the video stood among the systems' captions of another."
        )
        return
    third = f"{each} captions of other videos"
    if campaign.method == Method.CLASSIC:
        # A small extension can leave a HIT with fewer system items than it should repeat.
        short = sizes["least"] < (CONTROL_KINDS + 1) * campaign.controls
        third = f"{'up to ' * short}{each} repeated items"
    yield (
        f"{formed}, each hiding {each} {originals}, {each} degraded copies of these, and {third}."
    )


def _filter(campaign: Campaign, result: Result) -> Iterator[str]:
    tally = Counter(verdict.status for verdict in result.assessors)
    overruled = sum(verdict.overruled for verdict in result.assessors)
    paired = (
        "scored degraded captions below their originals (one-sided paired t-test, "
        f"p ≤ {reliability.DEGRADED_LEVEL})"
    )
    if campaign.long_text:
        yield from long_method.on_filter(campaign)
    elif campaign.per_screen > 1:
        yield (
            "We kept assessors who, averaged over these screens, scored false captions at least "
            f"{reliability.INVERTED_LEAD} points below a lone true one, and lone false captions at "
            f"least {reliability.ODD_ONE_LEAD} below lone true ones, and who clearly favoured the "
            f"false on at most one screen in {reliability.SCREENS_FOR_A_SLIP}."
        )
    elif result.method == campaign.method == Method.GUARDED:
        yield (
            "We kept assessors who scored captions of other videos at least "
            f"{reliability.MISMATCH_DROP} points below the right ones (one-sided rank-sum test, "
            f"p ≤ {reliability.MISMATCH_LEVEL}) and at least {reliability.FIRST_SIGHT_DROP} below "
            "those seen before their degraded copy (given three or more), and degraded captions "
            "below their originals "
            f"on average; from {reliability.PAIRS_FOR_BOTH_TESTS} pairs on, the latter had to be "
            f"significant (one-sided paired t-test, p ≤ {reliability.DEGRADED_LEVEL})."
        )
    else:
        yield f"We kept assessors who {paired}."
    if len(campaign.asked) > 1:
        checked = ", ".join(one.name for one in campaign.asked if one.measures != Measures.OTHER)
        yield f"Each control counted only on the questions that it damages, among {checked}."
    undecided = f", and {tally['undecided']:,} had too few controls" if tally["undecided"] else ""
    yield (
        f"Of {count(len(result.assessors), 'assessor')} who finished a HIT, we kept "
        f"{tally['kept']:,} and dropped {tally['dropped']:,}{undecided}."
    )
    if overruled:
        yield f"We set {count(overruled, 'verdict')} ourselves, for reasons given in the signature."
    if campaign.erased_assessors:
        yield f"The data of {count(campaign.erased_assessors, 'further assessor')} were erased."


def _effort(campaign: Campaign, progress: CampaignProgress) -> Iterator[str]:
    if minutes := progress.median_minutes:
        earned = earning(finished_assignments(campaign))
        pay = list(earned.values_list(PAY, flat=True))
        assumed = earned.filter(reward_assumed=True).count()
        verb = "is taken to have earned" if assumed else "paid"
        paid = _pay(pay, minutes, verb, campaign.currency)
        yield f"A HIT took a median of {minutes:.1f} minutes{paid}."
        if assumed:
            yield f"The pay for {count(assumed, 'HIT')} was not recorded at the time."
    if not progress.complete:
        complete = f"{progress.hits_complete:,} of {count(progress.hits, 'HIT')}"
        yield (
            f"It ended with {complete} complete."
            if progress.ended
            else (f"So far {complete} are complete.")
        )


def _pay(amounts: Sequence[Decimal | None], minutes: float, verb: str, currency: str) -> str:
    known = [amount for amount in amounts if amount is not None]
    if not any(known):
        return ""
    unit = f" {currency}".rstrip()
    hourly = f"{float(median(known)) * 60 / minutes:.2f}{unit} an hour"
    said = f" and {verb} {known[0]:.2f}{unit}, or {hourly}"
    if min(known) < max(known):
        span = f"{min(known):.2f} to {max(known):.2f}{unit}"
        said = f" and {verb} {span}, or {hourly} at the median"
    if unknown := len(amounts) - len(known):
        said += f"; the pay for {count(unknown, 'HIT')} is not on record"
    return said


def _statistics(campaign: Campaign, result: Result) -> Iterator[str]:
    captions = sum(system.captions for system in result.systems)
    ratings = sum(system.ratings for system in result.systems)
    yield (
        f"This left {count(ratings, 'rating')} of {count(captions, 'system caption')}; where "
        "systems gave the same caption, its rating counts for each."
    )
    yield (
        "Scores were standardised by each assessor's mean and standard deviation (z), and "
        "averaged for each caption and then for each system."
    )
    if result.pairs:
        yield _test(result, campaign.per_screen > 1)
    yield from rounds_method.on_statistics(result)
    yield from long_method.on_statistics(result)
    # What follows is said of the score that the headline rests on.
    result = result.decisive
    if result.split_half and result.split_half.systems is not None:
        yield (
            "The split-half reliability of the systems' scores across assessors was "
            f"{result.split_half.systems:.2f}."
        )
    if agreed := result.agreement:
        yield (
            f"On the {count(agreed.captions, 'caption')} that several assessors rated, "
            f"Krippendorff's α (interval) was {agreed.alpha:.2f} for raw scores and "
            f"{agreed.alpha_z:.2f} for z."
        )
    if result.detectable_gap is not None:
        yield f"The study had 80% power to detect a gap of {result.detectable_gap:.2f} in z."


def _test(result: Result, screens: bool) -> str:
    if result.method == Method.CLASSIC and not result.rounds:
        return (
            "Systems were compared by one-sided Wilcoxon rank-sum tests on the captions' z "
            f"(p < {LEVEL}, uncorrected)."
        )
    shared = "an assessor or a video"
    if result.panel_only:
        shared = "a video, treating the panel of assessors as fixed"
    gap = "mean z"
    if screens:
        gap = "z within screens, by least squares that weighs videos equally"
    return (
        f"Systems were compared by two-sided tests of the difference in {gap} (p < {LEVEL}, with "
        f"{rounds_method.correction(result)}), using standard errors that "
        f"allow for ratings that share {shared}."
    )
