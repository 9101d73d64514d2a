"""Several captions a screen, simulated on HITs as dacap lays them out: cost, errors and filter."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from assessment.method import judge, plan, score
from assessment.method.design import SECONDS_BEFORE_HIT, Method
from assessment.method.hits.items import Clip, PlannedItem, screens_of
from assessment.method.hits.layout import build_hits, slots_in
from assessment.method.planning.hit_length import USUAL_SPREAD, choose_screens
from assessment.method.quality.personas import CAREFUL, LENIENT, NEVER_WATCHES, RANDOM, Persona
from assessment.method.text.display import shown
from assessment.method.text.words import content_words
from benchmarks.cheats import materials

Hit = Sequence[PlannedItem]
# Raw points in one z of a study at one caption a screen. Gaps and spreads are held in points.
POINTS = 12
SEEN = {"reference": 85, "mismatch": 8}


def made_up_clips(videos: int, systems: int, shared: float = 0, seed: int = 0) -> list[Clip]:
    """Each system gives its video's common caption with the chance `shared`."""
    common = np.random.default_rng(seed).random((videos, systems)) < shared
    return [
        Clip(
            f"v{video}",
            [f"truth{video} told"],
            {str(s): f"thing{video} {'' if common[video, s] else s}" for s in range(systems)},
        )
        for video in range(videos)
    ]


def twin_clips(videos: int, systems: int) -> list[Clip]:
    """The first and the last system give the same caption on every other video."""
    clips = made_up_clips(videos, systems)
    twins = [replace(c, captions={**c.captions, "0": c.captions[str(systems - 1)]}) for c in clips]
    return [*twins[::2], *clips[1::2]]


def laid_out(
    clips: Sequence[Clip], per_screen: int, seed: int = 0, size: int | None = None
) -> list[Hit]:
    systems = len(clips[0].captions)
    design, _ = choose_screens(
        per_screen,
        method=Method.GUARDED,
        slots=slots_in(clips, per_screen),
        systems=systems,
        seconds_per_item=7 + 10 / per_screen,
        size=size,
    )
    return list(build_hits(clips, clips, design, seed))


def frame_of(hits: Sequence[Hit]) -> pd.DataFrame:
    """A ratings frame without scores, in which each HIT has an assessor of its own."""
    rows = [
        (
            number,
            system,
            item.video,
            item.kind.value,
            f"{number}/{screen}/{item.slot}",
            screen,
            item.slot,
        )
        for number, hit in enumerate(hits)
        for screen, items in enumerate(screens_of(hit), 1)
        for item in items
        for system in item.systems or ("Human",)
    ]
    frame = pd.DataFrame(rows, columns=["hit", "system", "video", "kind", "item", "screen", "slot"])
    return frame.assign(assessor=frame["hit"], item=pd.factorize(frame["item"])[0])


@dataclass(frozen=True)
class Crowd:
    """Careful assessors. No part of their noise is shared within a screen, which would help."""

    qualities: Sequence[float]
    # In z: how much higher the first slot scores than the last.
    slot_bias: float = 0
    # If fewer than the HITs, they share them in turn.
    people: int | None = None
    # In z: how much worse a shared caption is. Its systems make up for it on their other videos.
    sharing_costs: float = 0

    def rate(self, frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        spread, item = USUAL_SPREAD, frame["item"].to_numpy()
        assessor = frame["hit"].to_numpy() % (self.people or len(frame))
        video = pd.factorize(frame["video"])[0]
        system = frame["system"].replace("Human", "0").astype(int).to_numpy()

        def over_credits(values: NDArray[np.float64]) -> NDArray[np.float64]:
            return (np.bincount(item, values) / np.bincount(item))[item]

        shape, people = (video.max() + 1, len(self.qualities)), assessor.max() + 1
        merit = np.array(self.qualities) + rng.normal(0, spread.caption, shape)
        taste = rng.normal(0, spread.taste, (people, shape[1]))
        shared = np.zeros(shape)
        together = np.bincount(item)[item] > 1
        shared[video[together], system[together]] = 1
        merit -= self.sharing_costs * (shared - shared.mean(axis=0))
        slot = frame["slot"].to_numpy()
        z = (
            over_credits(merit[video, system] + taste[assessor, system])
            + rng.normal(0, spread.video, shape[0])[video]
            - self.slot_bias * (slot - 1) / max(slot.max() - 1, 1)
        )
        centre = frame["kind"].map(SEEN).to_numpy(float, na_value=np.nan)
        points = np.where(np.isnan(centre), 55 + POINTS * z, centre)
        points += POINTS * rng.normal(0, spread.noise, item.max() + 1)[item]
        points += rng.uniform(-5, 5, people)[assessor]
        return frame.assign(assessor=assessor, score=points.round().clip(0, 100))


def share_found(
    hits: Sequence[Hit], crowd: Crowd, studies: int, pair: tuple[str, str] | None = None
) -> float:
    """Of studies with any significant difference, or with that of one pair."""
    frame, rng = frame_of(hits), np.random.default_rng(0)
    return (
        sum(
            any(
                found.significant and pair in (None, (found.better, found.worse))
                for found in score(crowd.rate(frame, rng)).pairs
            )
            for _ in range(studies)
        )
        / studies
    )


def hours_ratio(video_seconds: float) -> float:
    """Four captions a screen against the plan for one, each with its minutes before a HIT."""
    several, single = (plan(4, video_seconds, 10, 12, gap=0.2, per_screen=k) for k in (4, None))
    return several.hours / (single.hours + single.paid_hits * SECONDS_BEFORE_HIT / 3600)


def planned_power(systems: int, per_screen: int, studies: int, video_seconds: float = 10) -> float:
    """For a gap of 0.2. The other systems lie midway, where they least help Holm's correction."""
    planned = plan(systems, video_seconds, 10, 12, gap=0.2, per_screen=per_screen)
    hits = laid_out(made_up_clips(planned.videos, systems), per_screen, size=planned.hit_size)
    return share_found(hits, Crowd((0.1, -0.1, *[0] * (systems - 2))), studies, ("0", "1"))


# Each scores a screen from its texts alone.
Cheat = Callable[[Sequence[str], np.random.Generator], NDArray[np.float64]]


def likeness(texts: Sequence[str], rng: np.random.Generator) -> NDArray[np.float64]:
    """The share of each caption's content words that the others use. Chance breaks ties."""
    words = [content_words(text) for text in texts]
    others = [frozenset[str]().union(*words[:i], *words[i + 1 :]) for i in range(len(words))]
    shares = [len(own & rest) / (len(own) or 1) for own, rest in zip(words, others, strict=True)]
    return np.asarray(rng.random(len(texts)) / 1000 + shares)


def follows_majority(texts: Sequence[str], rng: np.random.Generator) -> NDArray[np.float64]:
    return np.where(np.arange(len(texts)) == likeness(texts, rng).argmin(), 10.0, 85.0)


def opposes_majority(texts: Sequence[str], rng: np.random.Generator) -> NDArray[np.float64]:
    return 95 - follows_majority(texts, rng)


def one_score(texts: Sequence[str], rng: np.random.Generator) -> NDArray[np.float64]:
    return np.full(len(texts), rng.uniform(0, 100))


def tosses_a_coin(texts: Sequence[str], rng: np.random.Generator) -> NDArray[np.float64]:
    """Knows the design: the odd one out is either the only false caption or the only true one."""
    return (follows_majority if rng.random() < 0.5 else opposes_majority)(texts, rng)


CHEATS: dict[str, Cheat] = {
    "follows the majority": follows_majority,
    "opposes the majority": opposes_majority,
    "gives a screen one score": one_score,
    "follows or opposes, by a coin": tosses_a_coin,
}


def real_qualities(data: Path) -> NDArray[np.float64]:
    """A row for each TRECVID 2017 video: its systems' scores, with a mismatch's as 0 and a
    reference's as 1. Over a fifth are no better than a mismatch."""
    scores = pd.read_csv(data / "trecvid2017" / "caption-scores.csv")
    table = scores[scores["SYS"] != "HUMAN-b"].pivot_table("RAW.SCR", "SID", "SYS")
    low, high = CAREFUL.mismatch[0], CAREFUL.reference[0]
    return np.asarray(((table.dropna() - low) / (high - low)).clip(0, 1), np.float64)


def share_kept(
    hits: Sequence[Hit], person: Persona | Cheat, qualities: NDArray[np.float64]
) -> float:
    """After one HIT. To a persona, a screen's captions are as good as some of a row's."""
    rng, scores = np.random.default_rng(0), list[int]()
    for hit in hits:
        if isinstance(person, Persona):
            drawn = [rng.choice(rng.choice(qualities), len(own)) for own in screens_of(hit)]
            scores += person.rate(hit, np.concatenate(drawn).tolist(), rng)
            continue
        for screen in screens_of(hit):
            meant = person([shown(item.caption) for item in screen], rng)
            scores += rng.normal(meant, 5).round().clip(0, 100).astype(int).tolist()
    frame = frame_of(hits)
    verdicts = judge(frame.assign(score=np.array(scores)[frame["item"]]))
    return sum(verdict.kept for verdict in verdicts) / len(hits)


def real_hits(data: Path, per_screen: int, people: int) -> list[Hit]:
    """Of TRECVID 2020's captions, by as many of its systems as a screen holds."""
    pool = materials(data)["TRECVID 2020, 300 videos"].pool
    clips = [Clip(c.video, c.references, dict([*c.captions.items()][:per_screen])) for c in pool]
    hits: list[Hit] = []
    while len(hits) < people:
        hits += laid_out(clips, per_screen, seed=len(hits))
    return hits[:people]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--people", type=int, default=1000, help="of each kind")
    parser.add_argument("--studies", type=int, default=500, help="for each figure")
    options = parser.parse_args()

    def show(label: str, *shares: float) -> None:
        print(f"{label:<52}" + "".join(f"{share:8.1%}" for share in shares), flush=True)

    show("Kept after one HIT, at 2, 3, 4 and 6 captions a screen")
    hits = [real_hits(options.data, per_screen, options.people) for per_screen in (2, 3, 4, 6)]
    qualities = real_qualities(options.data)
    personas = {one.name: one for one in (CAREFUL, LENIENT, NEVER_WATCHES, RANDOM)}
    for name, person in (personas | CHEATS).items():
        show(f"  {name}", *(share_kept(own, person, qualities) for own in hits))
    for seconds in (10, 30):
        power = planned_power(4, 4, options.studies, seconds)
        show(f"Paid hours and power: 4 systems, {seconds} s videos", hours_ratio(seconds), power)
    show("Power: 8 systems, 4 a screen", planned_power(8, 4, options.studies))
    show("Any false difference: plain, slot bias, shared, 3 people")
    for systems in (2, 4, 8):
        per_screen, equal = min(systems, 4), (0,) * systems
        plain, shared = (laid_out(made_up_clips(400, systems, s), per_screen) for s in (0, 0.5))
        cases = (plain, Crowd(equal)), (plain, Crowd(equal, 0.2)), (shared, Crowd(equal, 0.2))
        cases_found = [share_found(*case, options.studies) for case in cases]
        few = share_found(plain, Crowd(equal, people=3), options.studies)
        show(f"  {systems} equal systems", *cases_found, few)
    show("The same, where two share worse captions: 800 videos, at 2, 3 and 4 a screen")
    for systems in (4, 5, 7):
        crowd = Crowd((0,) * systems, sharing_costs=1.5)
        layouts = (laid_out(twin_clips(800, systems), per_screen) for per_screen in (2, 3, 4))
        show(
            f"  {systems} equal systems", *(share_found(h, crowd, options.studies) for h in layouts)
        )


if __name__ == "__main__":
    main()
