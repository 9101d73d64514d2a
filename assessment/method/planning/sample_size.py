"""Size and price a study before anyone is paid."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from math import ceil, sqrt
from typing import Any

import numpy as np
from scipy import special

from assessment.method.design import (
    FEWEST_CONTROLS,
    LONG_WORDS,
    MOST_PER_SCREEN,
    MOST_ROUNDS,
    SECONDS_BEFORE_HIT,
    USUAL_OVERLAP,
    USUAL_ROUNDS,
    USUAL_SYSTEM_ITEMS,
    Design,
    Effort,
    Method,
    check_method,
    choose_design,
    shared_hits,
    slots_for,
)
from assessment.method.planning.hit_length import (
    FEWEST_SYSTEM_SCREENS,
    choose_long_text,
    choose_screens,
    gap_variances,
)
from assessment.method.planning.hit_length import USUAL_SPREAD as USUAL_SPREAD
from assessment.method.planning.hit_length import Spread as Spread
from assessment.method.planning.pilot import Pilot
from assessment.method.questions import OVERALL, Questions, asks_of_coverage, choose_questions
from assessment.method.ranking import uncertainty
from assessment.method.result.looks import GOALS
from assessment.method.rounds.size import expected_share, greatest_videos
from captioning.errors import UserError, count

VIDEOS = range(2 * FEWEST_CONTROLS, 1_000_001)
MOST_RATINGS = 100
MANY_ASSESSORS = 30
WORTH_SAVING = 0.05
DROPPED = 0.1


@dataclass(frozen=True)
class Plan:
    videos: int
    hits: int  # distinct; each is done once for every rating a caption
    hit_items: int
    hit_minutes: float
    hit_reward: float
    assessors: int  # kept
    paid_hits: int  # with those that must be done again
    cost: float
    detectable_gap: float  # in z, with 80% power
    notes: tuple[str, ...]
    hits_each: int = 1  # the most that one assessor does
    ratings: int = 1  # of each caption
    per_screen: int = 1
    hit_size: int = 0  # as `campaign create` takes it, for this design
    hours: float = 0.0  # paid for
    # In rounds, all of the above are the greatest. These are for systems one gap apart.
    rounds: int | None = None
    expected_hours: float | None = None
    expected_cost: float | None = None


@dataclass(frozen=True)
class Study:
    """Everything about a study but its number of videos."""

    systems: int
    seconds_per_item: float
    hourly_pay: float
    method: str
    ratings: int
    hits_each: int
    fee: float
    dropped: float
    # A set number of people, who share the HITs out. `hits_each` then plays no part.
    assessors: int | None = None
    panel_only: bool = False
    overlap: float = USUAL_OVERLAP
    per_screen: int = 1
    # Paid for with each HIT: consent, instructions and practice.
    seconds_before: float = 0
    spread: Spread = USUAL_SPREAD
    # With several captions a screen. None: the length that suits a large study.
    hit_size: int | None = None
    controls: int | None = None
    # Given for the controls of long text, and then whether a question is about coverage.
    long_text: Effort | None = None
    omissions: bool = False
    # For a study that stops early.
    until: str | None = None
    rounds: int = USUAL_ROUNDS
    video_seconds: float = 0

    def design_for(self, videos: int, slots: int | None = None) -> tuple[Design, list[str]]:
        """`slots` are fewer than the systems would take where some give the same caption."""
        slots = slots or videos * slots_for(self.systems, self.per_screen)
        method = Method(self.method)
        common: dict[str, Any] = {"size": self.hit_size, "controls": self.controls}
        common["systems"] = self.systems
        timed: dict[str, Any] = {"seconds_per_item": self.seconds_per_item}
        if self.per_screen == 1 and not self.long_text:
            return choose_design(method, videos=videos, captions=slots, **common, **timed)
        common |= {"method": method, "slots": slots, "ratings": self.ratings, "spread": self.spread}
        if not self.long_text:
            return choose_screens(self.per_screen, **common, **timed)
        return choose_long_text(
            self.per_screen, effort=self.long_text, omissions=self.omissions, **common
        )

    def of(self, videos: int) -> Plan:
        slots = videos * slots_for(self.systems, self.per_screen)
        # Each round has HITs of its own.
        parts = self.rounds if self.until else 1
        design, notes = self.design_for(max(ceil(videos / parts), FEWEST_CONTROLS))
        hits = parts * design.hits_for(ceil(slots / parts))
        items = slots_for(ceil(slots / hits), self.per_screen) + design.control_items
        seconds = items * self.seconds_per_item
        seconds = design.seconds(self.long_text, items) if self.long_text else seconds
        minutes = (seconds + self.seconds_before) / 60
        reward = ceil(round(minutes / 60 * self.hourly_pay * 100, 6)) / 100
        shared = shared_hits(hits, self.ratings, self.assessors, self.overlap)
        jobs = hits * self.ratings + shared * ((self.assessors or 0) - self.ratings)
        if shared:
            notes.append(f"Everyone does {count(shared, 'HIT')}, which shows how far they agree.")
        elif jobs < self.fewest_assessors:
            notes.append("One person cannot speak for others, so two are to do the one HIT.")
        jobs = max(jobs, self.fewest_assessors)
        assessors = self.people_for(jobs)
        each = ceil(jobs / assessors)
        paid = ceil(round(jobs / (1 - self.dropped), 6))
        notes += [
            *self.notes_on_panel(assessors),
            f"It takes each assessor to do at most {count(each, 'HIT')}. Give the campaign that "
            "limit: if fewer people do the work, the study detects less.",
            f"The cost allows for {self.dropped:.0%} of HITs being paid for but not kept, and "
            + (f"a platform fee of {100 * self.fee:g}%." if self.fee else "no platform fee."),
            f"The {self.method} test finds a true gap of this size in {uncertainty.POWER:.0%} of "
            + (
                "studies, if ratings vary as TRECVID's did. A pilot's result gives your own figure."
                if self.spread == USUAL_SPREAD
                else "studies, if ratings vary as the pilot's did."
            ),
        ]
        cost = round(paid * reward * (1 + self.fee), 2)
        gap = self.detectable_gap(videos, assessors)
        figures = videos, hits, items, minutes, reward, assessors, paid, cost, gap
        sizes = each, self.ratings, self.per_screen, design.size, paid * minutes / 60
        return Plan(*figures, tuple(notes), *sizes)

    @property
    def fewest_assessors(self) -> int:
        speaks_for_others = self.method == "guarded" and not self.panel_only
        return uncertainty.FEWEST_ASSESSORS if speaks_for_others else 1

    def people_for(self, jobs: int) -> int:
        """How many share out this many attempts at HITs."""
        people = self.assessors or max(ceil(jobs / self.hits_each), self.fewest_assessors)
        return min(max(people, self.ratings), jobs)

    def notes_on_panel(self, assessors: int) -> list[str]:
        people = count(assessors, "assessor")
        if self.panel_only or assessors == 1:
            return [f"With {people}, the result is to hold for that panel alone."]
        if self.method == "guarded" and assessors < uncertainty.FEW_ASSESSORS:
            return [
                f"With {people}, only a large gap can be shown to hold for people in general. "
                "Plan more people, or a result for that panel alone (--panel-only)."
            ]
        return []

    def with_expected(self, greatest: Plan) -> Plan:
        if not self.until:
            return greatest
        share = self.expected_share(greatest.assessors)
        note = (
            f"It stops early once the {'best system' if self.until == 'best' else 'ranking'} is "
            "known. The expected cost is for systems that are each the detectable gap below the "
            "one before. Wider gaps cost less, and equal systems cost the greatest."
        )
        return replace(
            greatest,
            rounds=self.rounds,
            expected_hours=share * greatest.hours,
            expected_cost=round(share * greatest.cost, 2),
            notes=(note, *greatest.notes),
        )

    def expected_share(self, assessors: int) -> float:
        """Of the greatest cost."""

        def price(systems: int) -> float:
            per_screen = min(self.per_screen, systems)
            watching = self.video_seconds * (1 / per_screen - 1 / self.per_screen)
            return slots_for(systems, per_screen) * (self.seconds_per_item + watching or 1)

        goal = self.until or "", self.systems, self.rounds
        return expected_share(*goal, cost=price, assessors=assessors)

    def detectable_gap(self, videos: int, assessors: int) -> float:
        spread = self.spread
        if self.until:
            # Looks spend part of the error, and so leave the power of a smaller study.
            smaller = videos / greatest_videos(videos, self.rounds)
            people = (
                assessors if self.assessors else max(round(assessors * smaller), min(assessors, 2))
            )
            return replace(self, until=None).detectable_gap(round(videos * smaller), people)
        one_video, one_assessor = gap_variances(self.systems, self.per_screen, self.ratings, spread)
        by_video = one_video / videos
        # A panel's own taste is part of the gap that it is asked about.
        true_variance = by_video + (0 if self.panel_only else one_assessor / assessors)
        if self.method == "classic":
            assumed, units = by_video + 2 * spread.video**2 / videos, videos
        elif self.panel_only:
            assumed, units = by_video, videos
        else:
            assumed, units = true_variance, min(videos, assessors)
        gap = uncertainty.detectable_gap(
            np.array(sqrt(assumed)), np.array(units - 1.0), self.method, self.systems
        )
        # The test's threshold comes from the error that it assumes, but power from the true error.
        return float(gap + special.ndtri(uncertainty.POWER) * (sqrt(true_variance) - sqrt(assumed)))


def plan(
    systems: int,
    video_seconds: float,
    caption_words: float,
    hourly_pay: float,
    *,
    gap: float | None = None,
    budget: float | None = None,
    videos: int | None = None,
    method: str = "guarded",
    ratings: int = 1,
    hits_each: int = 1,
    fee: float = 0.0,
    dropped: float = DROPPED,
    assessors: int | None = None,
    panel_only: bool = False,
    overlap: float = USUAL_OVERLAP,
    most_videos: int | None = None,
    per_screen: int | None = None,
    pilot: Pilot | None = None,
    questions: Questions = OVERALL,
    mark_errors: bool = False,
    long_text: bool | None = None,
    until: str | None = None,
    rounds: int = USUAL_ROUNDS,
) -> Plan:
    """The study that detects a `gap` in z, or that a `budget` buys, or that has so many `videos`.

    Each caption gets `ratings` ratings, and each assessor does `hits_each` HITs. `fee` is the
    platform's share on top of pay, and `dropped` the share of HITs paid for but not kept.
    Given `assessors`, that many people share all the HITs. `panel_only` is as in `score`.
    They all do the share `overlap` of them.

    Given both `videos` and `budget`, or a `gap` that takes more than `most_videos`, it adds
    ratings in place of videos.

    Given `per_screen`, a HIT's time includes its consent form and practice, so that designs can be
    compared. A `pilot` replaces the usual pace and spread of ratings with measured ones.

    Each of the `questions` takes time, and so does `mark_errors`. The gap is that of one question.
    `long_text` says whether the controls are those for descriptions; by default, length decides.
    With `until`, it plans so many `rounds`, and gives their greatest size and the expected cost.
    """
    check_method(method)
    if (gap is None) == (budget is None and videos is None):
        raise UserError("give one of the gap worth detecting, the budget or the number of videos.")
    if systems < 2:
        raise UserError("a comparison needs at least 2 systems.")
    for what, amount in {
        "video length": video_seconds,
        "caption length": caption_words,
        "number of ratings a caption": ratings,
        "number of HITs an assessor": hits_each,
        "number of assessors": assessors,
        "gap": gap,
        "budget": budget,
    }.items():
        if amount is not None and not 0 < amount < 1e9:
            raise UserError(f"the {what} must be above zero and below a billion, not {amount:g}.")
    if not (0 <= hourly_pay < 1e9 and 0 <= fee < 1e9):
        raise UserError("the hourly pay and the fee must be zero or more.")
    if not 0 <= dropped < 1:
        raise UserError(f"the share dropped must be from 0% to under 100%, not {dropped:.0%}.")
    if not 0 <= overlap <= 1:
        raise UserError(f"the overlap must be from 0% to 100%, not {overlap:.0%}.")
    if assessors and hits_each != 1:
        raise UserError("give the number of assessors or the HITs that each does, not both.")
    if assessors and assessors < ratings:
        raise UserError(f"{ratings:,} ratings a caption take as many assessors, not {assessors:,}.")

    if per_screen is not None and not 1 <= per_screen <= MOST_PER_SCREEN:
        raise UserError(f"a screen has 1 to {MOST_PER_SCREEN} captions, not {per_screen}.")

    pilot = pilot or Pilot()
    slots = min(per_screen or 1, systems)
    asked = choose_questions(questions)[0]
    effort = Effort(video_seconds, caption_words, len(asked), mark_errors, pilot.pace)
    seconds = effort.seconds(slots)
    if long_text is None:
        long_text = caption_words >= LONG_WORDS and method == Method.GUARDED
    panel = assessors, panel_only or (assessors == 1 and method == "guarded"), overlap
    study = Study(systems, seconds, hourly_pay, method, ratings, hits_each, fee, dropped, *panel)
    before = (
        pilot.pace * SECONDS_BEFORE_HIT
        if per_screen or long_text or until or pilot != Pilot()
        else 0
    )
    study = replace(study, per_screen=slots, seconds_before=before, spread=pilot.spread)
    if long_text:
        study = replace(study, long_text=effort, omissions=asks_of_coverage(asked))
    if until:
        if method == Method.CLASSIC:
            raise UserError("the classic tests cannot allow for rounds. Choose guarded.")
        if until not in GOALS or not 1 <= rounds <= MOST_ROUNDS:
            raise UserError(f"1 to {MOST_ROUNDS} rounds go on until {' or '.join(GOALS)}.")
        watching = pilot.pace * video_seconds
        study = replace(study, until=until, rounds=rounds, video_seconds=watching)
    return study.with_expected(_for_goal(study, gap, budget, videos, most_videos))


def _for_goal(
    study: Study,
    gap: float | None,
    budget: float | None,
    videos: int | None,
    most_videos: int | None,
) -> Plan:
    for number in (videos, most_videos):
        if number is not None and number not in VIDEOS:
            raise UserError(f"a plan has from {VIDEOS[0]} to {VIDEOS[-1]:,} videos, not {number}.")
    if videos and most_videos and videos > most_videos:
        raise UserError(f"there are {most_videos:,} videos to rate, not {videos:,}.")
    if gap is not None:
        if most_videos and study.of(most_videos).detectable_gap > gap:
            return _enough_ratings(study, most_videos, gap)
        return _with_shorter_hits(study, gap)
    if budget is None:
        return study.of(videos or 0)
    if videos is None or study.of(videos).cost > budget:
        return largest_for_budget(study, budget)
    return [one for one in _by_ratings(study, videos) if one.cost <= budget][-1]


def _by_ratings(study: Study, videos: int) -> list[Plan]:
    most = max(min(study.assessors or MOST_RATINGS, MOST_RATINGS), study.ratings)
    return [replace(study, ratings=k).of(videos) for k in range(study.ratings, most + 1)]


def _enough_ratings(study: Study, videos: int, gap: float) -> Plan:
    plans = _by_ratings(study, videos)
    if enough := [one for one in plans if one.detectable_gap <= gap]:
        return enough[0]
    raise UserError(
        f"{videos:,} videos cannot show a gap of {gap:g}. Even {plans[-1].ratings} ratings a "
        f"caption would detect only {plans[-1].detectable_gap:.2f}."
    )


def _with_shorter_hits(study: Study, gap: float) -> Plan:
    """A small study's test is weak for want of people, so shorter HITs can be cheaper.

    They are only offered, since a campaign that was created without them would lack the power.
    """
    usual = smallest_for_gap(study, gap)
    if study.per_screen == 1 or study.long_text or study.assessors or study.until:
        return usual
    if usual.assessors >= MANY_ASSESSORS:
        return usual
    design = study.design_for(usual.videos)[0]
    shortest = design.control_items + FEWEST_SYSTEM_SCREENS * study.per_screen
    sizes = range(shortest, design.size, study.per_screen)
    shorter = [smallest_for_gap(replace(study, hit_size=size), gap) for size in sizes]
    best = min([usual, *shorter], key=lambda one: one.hours)
    if (saving := 1 - best.hours / usual.hours) < WORTH_SAVING:
        return usual
    note = (
        f"Shorter HITs of {study.per_screen} captions a screen show the same gap for "
        f"{saving:.0%} less: {count(best.videos, 'video')} and "
        f"{count(best.assessors, 'assessor')}, with --hit-size {best.hit_size}."
    )
    return replace(usual, notes=(*usual.notes, note))


def smallest_for_gap(study: Study, gap: float) -> Plan:
    place = bisect_left(VIDEOS, -gap, key=lambda videos: -study.of(videos).detectable_gap)
    if place == len(VIDEOS):
        why = f"even {VIDEOS[-1]:,} videos would not detect a gap of {gap:g}."
        if study.assessors and not study.panel_only:
            why += (
                f" People's tastes differ, so {count(study.assessors, 'assessor')} can show none "
                f"below {study.of(VIDEOS[-1]).detectable_gap:.2f}. Plan more people, or a result "
                "for that panel alone (--panel-only)."
            )
        raise UserError(why)
    return study.of(VIDEOS[place])


def largest_for_budget(study: Study, budget: float) -> Plan:
    if not study.hourly_pay:
        raise UserError("with no pay, a budget sets no limit. Give the gap or the videos.")
    place = bisect_right(VIDEOS, budget, key=lambda videos: study.of(videos).cost)
    # A second HIT can cost less than doing the first again, so the smallest are tried one by one.
    plans = [
        study.of(videos) for videos in (*VIDEOS[:USUAL_SYSTEM_ITEMS], VIDEOS[max(place - 1, 0)])
    ]
    if affordable := [one for one in plans if one.cost <= budget]:
        return max(affordable, key=lambda one: one.videos)
    cheapest = min(plans, key=lambda one: one.cost)
    raise UserError(
        f"the budget is too small: a study of only {cheapest.videos} videos "
        f"costs {cheapest.cost:,.2f}."
    )
