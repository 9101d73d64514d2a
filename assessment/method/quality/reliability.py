"""Who is kept: a verdict on each assessor, with its reason."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from assessment.method.columns import Numbers
from assessment.method.design import check_method
from assessment.method.quality.advisory_signs import observe_habits
from assessment.method.quality.evidence import Evidence, ScreenEvidence, gather_evidence
from assessment.method.quality.long_evidence import Damage, LongEvidence
from assessment.method.rating_arrays import Ratings, check_ratings
from assessment.method.result import Status, Verdict
from assessment.method.signature import Overrule, recorded_overrules
from captioning.errors import count

FEWEST_PAIRS = {"guarded": 6, "classic": 2}
DEGRADED_LEVEL = 0.05
MISMATCH_LEVEL = 0.01
MISMATCH_DROP = 25
# For references seen before their degraded copy. It is lower, since only about half are.
FIRST_SIGHT_DROP = 15
PAIRS_FOR_BOTH_TESTS = 30
# With several captions a screen.
FEWEST_SCREENS, SCREENS_FOR_A_SLIP = 2, 10
INVERTED_LEAD, ODD_ONE_LEAD = 30, 30
# For long descriptions.
FEWEST_MISMATCHES, FEWEST_SENTENCES = 2, 3
LEAST_FOUND, MARKING_LEAD = 0.5, 0.25
# From so many damaged texts of a kind, they must score lower; and then significantly lower.
TEXTS_FOR_A_DROP, TEXTS_FOR_A_TEST = 10, 30

Decision = tuple[Status, str]


def judge(
    ratings: pd.DataFrame,
    method: str = "guarded",
    keep_all: bool = False,
    overrules: Mapping[str, Overrule] | None = None,
) -> list[Verdict]:
    """A verdict on each assessor, in order of id. A status rests on their own ratings alone."""
    check_method(method)
    checked = check_ratings(ratings)
    overrules = {**recorded_overrules(ratings), **(overrules or {})}
    z = checked.standardise(method)
    return reach_verdicts(checked, z, choose_filter(checked, method, keep_all), overrules)


def choose_filter(ratings: Ratings, method: str, keep_all: bool) -> str:
    if keep_all:
        return "none"
    no_mismatches = ratings.assessors and not ratings.of_kind("mismatch").any()
    if no_mismatches:
        return "classic"
    # The classic test needs degraded captions, which screens and long descriptions do not have.
    has_others = ratings.screen is not None or ratings.of_kind("planted", "shortened").any()
    return "guarded" if has_others else method


def reach_verdicts(
    ratings: Ratings, z: Numbers, filter_name: str, overrules: Mapping[str, Overrule]
) -> list[Verdict]:
    evidence = gather_evidence(ratings)
    totals = ratings.count(ratings.once).tolist()
    varies = ratings.count(np.isfinite(z)) > 0
    decisions = [
        decide(found, filter_name, overrules.get(name)) if varied else without_z(total)
        for name, found, total, varied in zip(
            ratings.assessors, evidence, totals, varies, strict=True
        )
    ]
    kept = np.array([status == "kept" for status, _ in decisions], bool)
    return [
        Verdict(
            id=name,
            status=status,
            reason=reason,
            overruled=name in overrules,
            signs=habits.signs,
            ratings=total,
            pairs=found.pairs,
            degraded_drop=found.degraded_drop,
            degraded_p=found.degraded_p,
            mismatches=found.mismatches,
            mismatch_drop=found.mismatch_drop,
            mismatch_p=found.mismatch_p,
            watched=habits.watched,
            longest_run=habits.longest_run,
            repeat_gap=habits.repeat_gap,
            agreement=habits.agreement,
        )
        for name, (status, reason), total, found, habits in zip(
            ratings.assessors,
            decisions,
            totals,
            evidence,
            observe_habits(ratings, z, kept),
            strict=True,
        )
    ]


def without_z(ratings: int) -> Decision:
    """Nothing can keep this assessor: their z would divide by zero."""
    if ratings == 1:
        return "undecided", "Gave only one rating, which cannot be standardised."
    return "dropped", "Their scores never vary, so they cannot be standardised."


def decide(found: Evidence, filter_name: str, overrule: Overrule | None) -> Decision:
    if overrule:
        status, reason = decide(found, filter_name, None)
        return (
            "kept" if overrule.kept else "dropped",
            f"Overruled by the researcher: {overrule.reason.rstrip('.')}. "
            f"Otherwise {status}: {reason[0].lower()}{reason[1:]}",
        )
    if filter_name == "none":
        return "kept", "The filter is off."
    if found.long:
        return long_test(found.long)
    if found.screens:
        return screens_test(found.screens)
    if found.pairs < FEWEST_PAIRS[filter_name]:
        return "undecided", (
            f"Rated {count(found.pairs, 'degraded caption')} along with the original, "
            f"and a verdict needs {FEWEST_PAIRS[filter_name]}."
        )
    return guarded_test(found) if filter_name == "guarded" else classic_test(found)


def long_test(found: LongEvidence) -> Decision:
    """Mismatches show that the videos were watched, and damaged texts that they were read."""
    drop = found.mismatch_drop
    if drop is None or found.mismatches < FEWEST_MISMATCHES:
        return "undecided", (
            f"Rated {count(found.mismatches, 'description')} of another video, and a verdict "
            f"needs {FEWEST_MISMATCHES}, beside some of the right one."
        )
    scored = f"Scored descriptions of other videos {below(drop)} the right ones"
    if round(drop, 9) < MISMATCH_DROP:
        return "dropped", f"{scored}; they must be at least {MISMATCH_DROP} points below."
    if found.backwards > found.mismatch_screens // SCREENS_FOR_A_SLIP:
        return "dropped", (
            f"Took descriptions of another video for true on {found.backwards:,} of "
            f"{count(found.mismatch_screens, 'screen')}; one in {SCREENS_FOR_A_SLIP} is allowed."
        )
    reading = damage_test(found.planted, "descriptions with false sentences")
    reading = reading if found.sentences is None else marks_test(found)
    reached = [*filter(None, [reading, damage_test(found.shortened, "shortened descriptions")])]
    if failed := [test for test in reached if test[0] != "kept"]:
        return failed[0]
    unproven = " Too few planted texts were rated to show close reading." * (not reading)
    return "kept", " ".join([f"{scored}.", *(reason for _, reason in reached)]) + unproven


def marks_test(found: LongEvidence) -> Decision:
    planted = found.sentences or 0
    if planted < FEWEST_SENTENCES:
        return "undecided", (
            f"Met {count(planted, 'planted sentence')}, and a verdict needs {FEWEST_SENTENCES}."
        )
    marked = f"Marked {found.found:,} of {planted:,} planted sentences"
    if found.found < LEAST_FOUND * planted:
        return "dropped", f"{marked}; it takes half."
    others = f"{found.marked_share:.0%} of a typical description"
    if round(found.found / planted - found.marked_share, 9) < MARKING_LEAD:
        return "dropped", f"{marked}, but also {others}, so that could be chance."
    return "kept", f"{marked}, and {others}."


def damage_test(found: Damage, texts: str) -> Decision | None:
    """None while they are too few to tell from the systems' own faults."""
    if found.texts < TEXTS_FOR_A_DROP or found.drop is None or found.p is None:
        return None
    scored = f"Scored {found.texts:,} {texts} {below(found.drop)} intact ones"
    if found.drop <= 0:
        return "dropped", f"{scored}."
    if found.texts >= TEXTS_FOR_A_TEST and found.p > DEGRADED_LEVEL:
        return "dropped", f"{scored}, which could be chance ({p_value(found.p)})."
    return "kept", f"{scored} ({p_value(found.p)})."


def screens_test(found: ScreenEvidence) -> Decision:
    """Following a screen's majority fails the first lead, and opposing it fails the second."""
    if min(found.mismatch_screens, found.inverted_screens) < FEWEST_SCREENS:
        return "undecided", (
            f"Rated {count(found.mismatch_screens, 'screen')} with a mismatch and "
            f"{found.inverted_screens:,} inverted, and a verdict needs {FEWEST_SCREENS} of each."
        )
    leads = (
        (found.inverted_lead, INVERTED_LEAD, "other videos' captions {} a lone true one"),
        (found.odd_one_lead, ODD_ONE_LEAD, "lone mismatches {} lone true captions"),
    )
    for lead, least, what in leads:
        if round(lead, 9) < least:
            return "dropped", f"Scored {what.format(below(lead))}; it takes {least} points below."
    screens = found.mismatch_screens + found.inverted_screens
    # Someone who guesses which kind a screen is gets high leads, but some of them the wrong way.
    if found.backwards > screens // SCREENS_FOR_A_SLIP:
        return "dropped", (
            f"Scored the false captions clearly higher on {found.backwards:,} of {screens:,} "
            f"control screens; one in {SCREENS_FOR_A_SLIP} is allowed."
        )
    scored = " and ".join(what.format(below(lead)) for lead, _, what in leads)
    return "kept", f"Scored {scored}."


def classic_test(found: Evidence) -> Decision:
    drop, p = found.degraded_drop, found.degraded_p
    assert drop is not None and p is not None
    scored = f"Scored degraded captions {below(drop)} their originals"
    figures = f"({count(found.pairs, 'pair')}, {p_value(p)})"
    if p <= DEGRADED_LEVEL:
        return "kept", f"{scored} {figures}."
    return "dropped", f"{scored}{', which could be chance' if drop > 0 else ''} {figures}."


def guarded_test(found: Evidence) -> Decision:
    drop, p = found.mismatch_drop, found.mismatch_p
    if drop is None or p is None:
        return classic_test(found)
    assert found.degraded_drop is not None
    scored = f"Scored captions of other videos {below(drop)} the right ones"
    # Two means that differ by exactly the threshold can fall a rounding error short of it.
    if round(drop, 9) < MISMATCH_DROP:
        return "dropped", f"{scored}; they must be at least {MISMATCH_DROP} points below."
    if p > MISMATCH_LEVEL:
        if min(found.mismatches, found.references) < FEWEST_PAIRS["guarded"]:
            return "undecided", f"{scored}, but rated too few of them to be sure ({p_value(p)})."
        return "dropped", f"{scored}, but too unevenly to rule out chance ({p_value(p)})."
    # A reference that comes after its degraded copy can be recognised without watching.
    if found.first_sight_drop is not None and round(found.first_sight_drop, 9) < FIRST_SIGHT_DROP:
        return "dropped", (
            f"{scored}, but {below(found.first_sight_drop)} those that no degraded copy had yet "
            f"given away; they must be at least {FIRST_SIGHT_DROP} points below these."
        )
    wording = classic_test(found)
    if found.degraded_drop <= 0 or (found.pairs >= PAIRS_FOR_BOTH_TESTS and wording[0] != "kept"):
        return wording
    return "kept", (
        f"{scored} ({p_value(p)}), and degraded captions "
        f"{below(found.degraded_drop)} their originals."
    )


def below(drop: float) -> str:
    if round(drop, 1) == 0:
        return "level with"
    return f"{abs(drop):.1f} points {'below' if drop > 0 else 'above'}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
