"""Rounds, late systems, differences alone and margins: their cost, and how often they are right."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from assessment.method import Result, Rounds, plan, score
from assessment.method.design import Method, choose_design, item_seconds
from assessment.method.hits.layout import build_hits
from assessment.method.planning import sample_size
from assessment.method.planning.hit_length import PEOPLE_FOR_DIFFERENCES, USUAL_SPREAD, for_people
from assessment.method.rounds.late import plan_joining
from assessment.method.rounds.size import expected_share, greatest_videos
from assessment.method.signature import only_differences
from benchmarks.paid_studies import (
    CONTROLS,
    GAP,
    PAY,
    VIDEO_SECONDS,
    WORDS,
    Study,
    fixed_hours,
    fixed_videos,
    hours_for,
)
from benchmarks.screens import POINTS, frame_of, made_up_clips


def in_rounds(
    qualities: Sequence[float],
    until: str,
    studies: int,
    per_screen: int = 4,
    people: int | None = None,
    margin: float | None = None,
) -> tuple[float, list[Result]]:
    """The mean cost, as a share of the fixed plan's, and each study's result."""
    rng, systems = np.random.default_rng(0), len(qualities)
    videos, hours, results = greatest_videos(fixed_videos(systems, per_screen)), 0.0, []
    for _ in range(studies):
        study = Study(qualities, videos, rng, per_screen, people)
        results.append(study.run(Rounds(until, study.names, videos, margin=margin)))
        hours += study.hours
    return hours / studies / fixed_hours(systems), results


def share(results: Sequence[Result], holds: Callable[[Result], bool]) -> float:
    return sum(map(holds, results)) / len(results)


def any_difference(result: Result) -> bool:
    return any(pair.significant for pair in result.pairs)


def first_is_best(result: Result) -> bool:
    return result.headline.startswith("0 is best")


def found_pairs(results: Sequence[Result], pairs: Sequence[tuple[str, str]]) -> list[float]:
    found = [{(p.better, p.worse) for p in result.pairs if p.significant} for result in results]
    return [sum(pair in own for own in found) / len(found) for pair in pairs]


def called_no_worse(result: Result, system: str = "1") -> bool:
    """Of two systems."""
    [pair] = result.pairs
    return pair.within_margin == "same" or (pair.better == system and bool(pair.within_margin))


def late_system(
    studies: int,
    per_screen: int = 4,
    harsher: float = 0,
    until: str | None = None,
    same_as_last: float = 0,
    qualities: Sequence[float] = (0, -0.2, -0.4, -0.6, -0.1),
) -> tuple[float, float, float, float]:
    """The last system joins. Gives its cost against a new study of all the systems on as many
    videos; how often its gaps' intervals cover, at worst and on average; and how often any
    is significant. On the share `same_as_last` of the videos, it gives the caption of the last
    rated system."""
    rng, late = np.random.default_rng(0), len(qualities) - 1
    videos = fixed_videos(late, per_screen)
    videos = greatest_videos(videos) if until else videos
    hours, covered, found = 0.0, [], 0
    for _ in range(studies):
        study = Study(qualities, videos, rng, per_screen)
        *founders, newcomer = study.names
        same = np.arange(videos) % 20 < 20 * same_as_last
        lead = (qualities[late] - qualities[late - 1]) * (1 / (1 - same.mean()) - 1)
        study.merit[:, late] = np.where(same, study.merit[:, late - 1], study.merit[:, late] + lead)
        rounds = Rounds(until or "best", founders, videos)
        if until:
            before = study.run(rounds)
        else:
            study.rate(founders, range(videos))
            before = score(study.ratings, human=False)
        texts = dict(zip(founders, founders, strict=True))
        captions = {
            str(video): texts | {newcomer: founders[-1] if same[video] else newcomer}
            for video in range(videos)
        }
        joining = plan_joining(before, [newcomer], captions, len(study.parts) + 1, per_screen)
        study.hours = 0
        study.rate([newcomer, *joining.ties], [int(video) for video in joining.fresh], harsher)
        ratings = joining.record(study.ratings)
        after = score(rounds.record(ratings) if until else ratings, human=False)
        hours += study.hours

        first = study.parts[0]
        unit = POINTS * (1 / first.groupby("assessor")["score"].std()).mean()
        pairs = [pair for pair in after.pairs if newcomer in (pair.better, pair.worse)]
        pairs.sort(key=lambda pair: min(pair.better, pair.worse))
        truths = [unit * (qualities[int(p.better)] - qualities[int(p.worse)]) for p in pairs]
        bounds = [pair.interval or (np.nan, np.nan) for pair in pairs]
        covered.append([a <= truth <= b for (a, b), truth in zip(bounds, truths, strict=True)])
        found += any(pair.significant for pair in pairs)
    anew = []
    # At 4 a screen five systems take two screens, so a screen of five is the fairer comparison.
    for slots in {per_screen, len(qualities) if per_screen > 1 else 1}:
        study = Study(qualities, videos, rng, slots)
        study.rate(study.names, range(videos))
        anew.append(study.hours)
    coverage = np.mean(covered, axis=0)
    return hours / studies / min(anew), coverage.min(), coverage.mean(), found / studies


def checkpoints(
    studies: int, videos: int, gap: float, per_screen: int = 1
) -> tuple[float, float, float, float]:
    """Two systems that differ on 15% of the videos, by `gap` over all of them. Gives the cost of
    differences alone against rating every video, the power of each, and the former's coverage."""
    rng, differing = np.random.default_rng(0), round(0.15 * videos)
    qualities = (gap * videos / differing / 2, -gap * videos / differing / 2)
    clips = made_up_clips(differing, 2) + made_up_clips(videos, 2, shared=1)[differing:]
    sizes = {"videos": videos, "captions": videos + differing, "systems": 2}
    seconds = item_seconds(VIDEO_SECONDS, WORDS)
    design, _ = choose_design(Method.GUARDED, **sizes, seconds_per_item=seconds)
    whole = frame_of(build_hits(clips, clips, design, 0))
    whole_hours = hours_for(whole["item"].max() + 1, whole["hit"].max() + 1, 1)
    video, item = whole["video"].str[1:].astype(int).to_numpy(), whole["item"].to_numpy()
    system = whole["system"].replace("Human", "0").astype(int).to_numpy() * (video < differing)
    centre, assessor = whole["kind"].map(CONTROLS).astype(float), whole["hit"].to_numpy()
    each = item_seconds(VIDEO_SECONDS, WORDS, per_screen)
    usual = sample_size.Study(2, each, PAY, "guarded", 1, 1, 0, 0, per_screen=per_screen)
    short = for_people(usual.design_for(differing)[0], 2 * differing, PEOPLE_FOR_DIFFERENCES)
    outcomes = []
    for _ in range(studies):
        study = Study(qualities, videos, rng, per_screen, hit_size=short.size)
        study.merit[differing:] -= qualities
        study.rate(study.names, range(differing))
        settings = only_differences(differing, videos)
        [alone] = score(study.ratings, settings=settings, human=False).pairs
        z = study.merit[video, system] + study.taste[assessor, system]
        noise = rng.normal(0, USUAL_SPREAD.noise, item.max() + 1)[item]
        points = centre.fillna(pd.Series(55 + POINTS * z)) + POINTS * noise
        [every] = score(whole.assign(score=points.round().clip(0, 100)), human=False).pairs
        unit = POINTS * (1 / study.ratings.groupby("assessor")["score"].std()).mean()
        low, high = alone.interval or (np.nan, np.nan)
        covered = low <= gap * unit * (1 if alone.better == "0" else -1) <= high
        outcomes.append([*(p.significant and p.better == "0" for p in (alone, every)), covered])
    power, whole_power, coverage = np.mean(outcomes, axis=0)
    return study.hours / whole_hours, power, whole_power, coverage


def z_of_a_gap(gap: float, per_screen: int) -> float:
    """z's unit depends on the controls, and a margin is in that unit."""
    study = Study((0, -gap), 3000, np.random.default_rng(0), per_screen)
    study.rate(study.names, range(study.videos))
    return float(gap * POINTS * (1 / study.ratings.groupby("assessor")["score"].std()).mean())


def fixed_with_margin(gap: float, margin: float, studies: int) -> list[Result]:
    rng, videos, results = np.random.default_rng(0), fixed_videos(2, 4), []
    for _ in range(studies):
        study = Study((0, -gap), videos, rng)
        study.rate(study.names, range(videos))
        results.append(score(study.ratings, margin=margin, human=False))
    return results


def replayed(data: Path, orders: int) -> tuple[int, int, float]:
    """TRECVID 2017's scores, in random orders of the videos. Gives how often a best was named, how
    often it was one that all the data show to be beaten, and the share of ratings used.

    The data name no assessors, so they stand as one panel's, and errors are over videos.
    """
    scores = pd.read_csv(data / "trecvid2017" / "caption-scores.csv")
    scores = scores[scores["SYS"] != "HUMAN-b"]
    z = scores["Z.SCR"]
    frame = pd.DataFrame({"system": scores["SYS"].astype("category"), "video": scores["SID"]})
    frame = frame.assign(assessor=0, hit=0, kind="system", score=100 * (z - z.min()) / np.ptp(z))
    beaten = {pair.worse for pair in score(frame, keep_all=True).pairs if pair.significant}
    rng, named, wrong, used = np.random.default_rng(0), 0, 0, 0.0
    for _ in range(orders):
        videos = rng.permutation(frame["video"].unique())
        rounds = Rounds("best", frame["system"].unique(), len(videos))
        step, parts = rounds.next(None), []
        while not step.done:
            own = videos[rounds.course.videos_used :][: step.videos]
            rows = frame["system"].isin(step.systems) & frame["video"].isin(own)
            parts.append(frame[rows].assign(round=step.round))
            step = rounds.next(pd.concat(parts), keep_all=True, panel_only=True)
        assert step.result
        named += step.ended == "answered"
        wrong += step.ended == "answered" and step.result.systems[0].name in beaten
        used += scores["N"][pd.concat(parts).index].sum() / scores["N"].sum()
    return named, wrong, used / orders


Line = tuple[str, Sequence[float]]


def answers(studies: int) -> Iterator[Line]:
    yield "Cost; the planner's and the true share of the greatest cost; right answers", ()
    steps = (0, -0.2, -0.4, -0.6)
    eight = tuple(-0.2 * place for place in range(8))
    for qualities, until in (
        (steps, "best"),
        (steps, "ranking"),
        ((0, -0.4), "best"),
        (eight, "best"),
    ):
        cost, results = in_rounds(qualities, until, studies)
        systems = len(qualities)
        neighbours = found_pairs(results, list(pairwise(map(str, range(systems)))))
        right = [share(results, first_is_best)] if until == "best" else neighbours
        videos = greatest_videos(fixed_videos(systems, 4))

        def price(rated: int, videos: int = videos) -> float:
            return plan(rated, VIDEO_SECONDS, WORDS, PAY, videos=videos, per_screen=4).hours

        people = plan(systems, VIDEO_SECONDS, WORDS, PAY, videos=videos, per_screen=4).assessors
        planned = expected_share(until, systems, 6, -qualities[1] / GAP, price, people)
        true = cost * fixed_hours(systems) / price(systems)
        yield f"  {systems} systems, {-qualities[1]} apart, {until}", (cost, planned, true, *right)


def false_differences(
    studies: int, per_screen: int = 4, people: int | None = None
) -> Iterator[Line]:
    """Both goals rate the same up to a first finding, so they have one as often. After it,
    `ranking` goes on with at least as many systems."""
    yield (
        f"Equal systems, {per_screen} a screen, {people or 'many'} assessors: cost; any difference",
        (),
    )
    for systems in (2, 4, 8):
        cost, results = in_rounds((0,) * systems, "ranking", studies, per_screen, people)
        yield f"  {systems} systems", (cost, share(results, any_difference))


def after_leaving(studies: int) -> Iterator[Line]:
    yield "Two equal systems and two 0.8 below, best: the two are told apart", ()
    for per_screen, people in (4, None), (1, None), (4, 5), (1, 5):
        _, results = in_rounds((0, 0, -0.8, -0.8), "best", studies, per_screen, people)
        label = f"  {per_screen} a screen, {people or 'many'} assessors"
        yield label, [sum(found_pairs(results, [("0", "1"), ("1", "0")]))]


def late_systems(studies: int) -> Iterator[Line]:
    yield "A fifth system: cost; coverage at worst and on average; any difference", ()
    yield "  4 a screen", late_system(studies)
    yield "  4 a screen, 15 points harsher", late_system(studies, harsher=15)
    yield "  1 a screen, 15 points harsher", late_system(studies, 1, 15)
    yield "  harsher, after rounds until best", late_system(studies, 4, 15, "best")
    yield "  harsher, 60% of its captions rated", late_system(studies, 4, 15, same_as_last=0.6)
    yield "  harsher, all five equal", late_system(studies, 4, 15, qualities=(0,) * 5)


def differences(studies: int) -> Iterator[Line]:
    yield "Differences alone: cost; power, and that of rating every video; coverage", ()
    # Rating every video finds this gap about 80% of the time.
    for per_screen in 2, 1:
        yield f"  {per_screen} a screen", checkpoints(studies, 1000, 0.055, per_screen)


def margins(studies: int) -> Iterator[Line]:
    yield "The second is called no worse: at a fixed size; in rounds, and their cost", ()
    margin = z_of_a_gap(GAP, 2)
    for label, gap in ("worse by the margin", GAP), ("equal", 0):
        cost, results = in_rounds((0, -gap), "best", studies, margin=margin)
        both = fixed_with_margin(gap, margin, studies), results
        yield f"  {label}", [*(share(own, called_no_worse) for own in both), cost]


PARTS: dict[str, Callable[[int], Iterator[Line]]] = {
    "answers": answers,
    "equal": false_differences,
    "equal-single": lambda studies: false_differences(studies, 1),
    "equal-five": lambda studies: false_differences(studies, 4, 5),
    "equal-single-five": lambda studies: false_differences(studies, 1, 5),
    "leaving": after_leaving,
    "late": late_systems,
    "differences": differences,
    "margin": margins,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*PARTS, "replay"], default=[*PARTS, "replay"])
    parser.add_argument("--studies", type=int, default=300, help="for each figure")
    parser.add_argument("--orders", type=int, default=100, help="of TRECVID's videos")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    options = parser.parse_args()
    for part in options.only:
        if part == "replay":
            named, wrong, used = replayed(options.data, options.orders)
            print(f"TRECVID 2017: best named {named} times, {wrong} beaten; {used:.0%} of ratings")
            continue
        for label, figures in PARTS[part](options.studies):
            print(f"{label:<44}" + "".join(f"{figure:8.3f}" for figure in figures), flush=True)


if __name__ == "__main__":
    main()
