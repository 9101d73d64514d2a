"""The controls for long descriptions, on real texts: their time, their tells, and whom they keep.

Assessors are simulated. One who never watches is given the texts as shown, and nothing else.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from assessment.method import judge, plan
from assessment.method.design import Design, Effort, Kind, Method
from assessment.method.hits.items import Clip, PlannedItem, mean_lengths, screens_of
from assessment.method.hits.layout import build_hits, slots_in
from assessment.method.planning.hit_length import choose_long_text
from assessment.method.quality.personas import CAREFUL
from assessment.method.text.marks import Marked, Span, tally
from assessment.method.text.sentences import spans, split
from assessment.method.text.words import content_words, word_count

Hit = Sequence[PlannedItem]
Rng = np.random.Generator
# For each item of a HIT: its score, and the sentences marked.
Assessor = Callable[[Hit, Rng], list[tuple[float, list[Span]]]]
VIDEO_SECONDS = 15

# Four systems that say the same in different manners, so that a sentence can give its source away.
STYLES: dict[str, Callable[[str], str]] = {
    "plain": lambda text: text,
    "lower": lambda text: f"here, {text.lower()}",
    "list": lambda text: "\n".join(f"- {piece.sentence}" for piece in split(text)),
    "chatty": lambda text: f"**In short:** {' '.join(text.split())}",
}


def read_texts(data: Path) -> dict[str, list[str]]:
    def lines(name: str) -> list[Any]:
        return [json.loads(line) for line in (data / name).read_bytes().splitlines()]

    dream = lines("dream-1k-first-half.jsonl")
    return {
        "DREAM-1K": [line["messages"][1]["content"][0]["reference"] for line in dream],
        "ImageInWords": [line["IIW"] for line in lines("iiw-400.jsonl")],
    }


def clips_of(texts: Sequence[str], references: bool = False) -> list[Clip]:
    return [
        Clip(
            f"v{number}",
            [text] * references,
            {name: style(text) for name, style in STYLES.items()},
            VIDEO_SECONDS,
        )
        for number, text in enumerate(texts)
    ]


@dataclass(frozen=True)
class Layout:
    design: Design
    effort: Effort
    hits: list[list[PlannedItem]]

    def seconds(self, hit: Hit, controls_only: bool = False) -> float:
        return sum(
            self.effort.seconds(len(screen), word_count(item.caption))
            for screen in screens_of(hit)
            for item in screen
            if not (controls_only and item.systems)
        )

    def control_shares(self) -> list[float]:
        return [self.seconds(hit, True) / self.seconds(hit) for hit in self.hits]


def lay_out(clips: Sequence[Clip], per_screen: int, marking: bool = True, seeds: int = 1) -> Layout:
    """For two questions."""
    effort = Effort(*mean_lengths(clips, None), 2, marking)
    design, _ = choose_long_text(
        per_screen,
        method=Method.GUARDED,
        slots=slots_in(clips, per_screen),
        systems=len(clips[0].captions),
        effort=effort,
        omissions=True,
    )
    built = (build_hits(clips, clips, design, seed, effort=effort) for seed in range(seeds))
    return Layout(design, effort, [hit for hits in built for hit in hits])


@cache
def sentences_of(text: str) -> list[Span]:
    return spans(split(text))


def are_planted(item: PlannedItem, sentences: Sequence[Span]) -> list[bool]:
    return [any(a < end and start < b for a, b in item.planted) for start, end in sentences]


def watcher(reads: float = 1, marks_all: bool = False) -> Assessor:
    """Sees the video, and reads the sentences that begin in this share of each text."""

    def assess(hit: Hit, rng: Rng) -> list[tuple[float, list[Span]]]:
        marks, merits = [], rng.uniform(0.45, 1, len(hit))
        for number, item in enumerate(hit):
            read = [s for s in sentences_of(item.caption) if s[0] < reads * len(item.caption)]
            false = are_planted(item, read)
            chosen = CAREFUL.mark(false, rng)
            marks.append([span for span, on in zip(read, chosen, strict=True) if on or marks_all])
            noticed = any(on and one for on, one in zip(chosen, false, strict=True))
            merits[number] -= 0.3 * (noticed or item.kind == Kind.SHORTENED)
        return list(zip(CAREFUL.rate(hit, list(merits), rng), marks, strict=True))

    return assess


@cache
def least_like(text: str) -> list[Span]:
    """Its sentences, from the one that shares the fewest words with the rest."""
    contents = {span: content_words(text[slice(*span)]) for span in sentences_of(text)}
    uses = Counter(word for own in contents.values() for word in own)
    return sorted(
        contents, key=lambda span: fmean([uses[word] > 1 for word in contents[span]] or [1])
    )


# Each scores the texts of a HIT's screens.
Blind = Callable[[list[list[str]], Rng], Sequence[float]]


def blind(score: Blind, marks: int = 1) -> Assessor:
    def assess(hit: Hit, rng: Rng) -> list[tuple[float, list[Span]]]:
        screens = [[item.caption for item in screen] for screen in screens_of(hit)]
        marked = [least_like(text)[:marks] for screen in screens for text in screen]
        return list(zip(score(screens, rng), marked, strict=True))

    return assess


def trusting(screens: list[list[str]], rng: Rng) -> list[float]:
    return [rng.normal(75, 15) for screen in screens for _ in screen]


def at_random(screens: list[list[str]], rng: Rng) -> list[float]:
    return [rng.uniform(0, 100) for screen in screens for _ in screen]


def by_screen(rank: Callable[[list[str], Rng], float]) -> Blind:
    """Knows that some screens are of another video, and marks down a third of them."""

    def score(screens: list[list[str]], rng: Rng) -> list[float]:
        order = sorted(range(len(screens)), key=lambda place: rank(screens[place], rng))
        low = set(order[: round(len(screens) / 3)])
        return [rng.normal(10 if n in low else 85, 5) for n, own in enumerate(screens) for _ in own]

    return score


guessing = by_screen(lambda _, rng: rng.random())
ASSESSORS: dict[str, Assessor] = {
    "careful": watcher(),
    "never watches, marks the odd sentence": blind(trusting),
    "the same, scoring at random": blind(at_random),
    "marks two odd sentences, and guesses at screens": blind(guessing, 2),
    "the same, against short screens": blind(by_screen(lambda own, _: fmean(map(len, own))), 2),
    "the same, against long screens": blind(by_screen(lambda own, _: -fmean(map(len, own))), 2),
    "watches, and reads nothing": watcher(0),
    "reads the first quarter": watcher(0.25),
    "reads the first half": watcher(0.5),
    "marks everything": watcher(marks_all=True),
}
WITHOUT_MARKS = (
    "careful",
    "the same, scoring at random",
    "watches, and reads nothing",
    "reads the first quarter",
)


_tally = lru_cache(maxsize=20_000)(tally)


def share_kept(layout: Layout, assessor: Assessor, people: int, hits_each: int = 1) -> float:
    rng = np.random.default_rng(0)
    rows: list[dict[str, Any]] = []
    for job in range(people * hits_each):
        hit, screen = layout.hits[job % len(layout.hits)], 0
        for place, (item, (score, marked)) in enumerate(zip(hit, assessor(hit, rng), strict=True)):
            screen += item.slot == 1
            rows.append({"assessor": job // hits_each, "hit": job, "item": f"{job}/{place}"})
            rows[-1] |= {"system": (*item.systems, "Human")[0], "video": item.video}
            rows[-1] |= {"kind": item.kind, "screen": screen, "words": word_count(item.caption)}
            rows[-1]["score"] = min(max(round(score), 0), 100)
            if layout.effort.marking:
                marks = tuple(Marked(*span, "major") for span in marked)
                rows[-1] |= _tally(item.caption, marks, item.planted)._asdict()
    return fmean(verdict.kept for verdict in judge(pd.DataFrame(rows)))


def _rarity(feature: Callable[[str], object]) -> Callable[[list[str], list[str]], list[float]]:
    def rare(sentences: list[str], _: list[str]) -> list[float]:
        uses = Counter(map(feature, sentences))
        return [-uses[feature(sentence)] for sentence in sentences]

    return rare


def _from_usual(sentences: list[str], _: list[str]) -> list[float]:
    usual = fmean(map(len, sentences))
    return [abs(len(sentence) - usual) for sentence in sentences]


# Each scores a text's sentences, given what stands before each. The highest or lowest is picked.
TELLS: dict[str, Callable[[list[str], list[str]], Sequence[float]]] = {
    "place": lambda own, _: range(len(own)),
    "place, from the middle": lambda own, _: [abs(2 * n + 1 - len(own)) for n in range(len(own))],
    "place, second": lambda own, _: [n == 1 for n in range(len(own))],
    "place, last but one": lambda own, _: [n == len(own) - 2 for n in range(len(own))],
    "place, opening a line": lambda _, before: ["\n" in one for one in before],
    "length": lambda own, _: [*map(len, own)],
    "length, from the usual": _from_usual,
    "case, of the first letter": _rarity(lambda sentence: sentence[0].isupper()),
    "case, capitals": lambda own, _: [fmean(map(str.isupper, one)) for one in own],
    "punctuation, last sign": _rarity(lambda sentence: sentence[-1]),
    "punctuation, commas": lambda own, _: [one.count(",") / len(one) for one in own],
}


def above_chance(hits: Sequence[Hit]) -> dict[str, float]:
    """For each tell, how much more often than chance its pick of a sentence is a planted one."""
    leads = defaultdict(list)
    for item in (item for hit in hits for item in hit if item.planted):
        pieces = split(item.caption)
        false = np.array(are_planted(item, spans(pieces)))
        for name, tell in TELLS.items():
            values = np.array(tell([p.sentence for p in pieces], [p.before for p in pieces]), float)
            for end in (np.min, np.max):
                leads[name, end].append(false[values == end(values)].mean() - false.mean())
    return {name: max(fmean(leads[name, end]) for end in (np.min, np.max)) for name in TELLS}


def report(layout: Layout, people: int) -> None:
    shares, minutes = layout.control_shares(), [layout.seconds(hit) / 60 for hit in layout.hits]
    tells = above_chance(layout.hits)
    best = max(tells, key=tells.__getitem__)
    print(f"  controls' share of the time: {fmean(shares):.1%}, at most {max(shares):.1%}")
    print(f"  minutes: {fmean(minutes):.1f}, at most {max(minutes):.1f}")
    print(f"  best tell: {best}, {100 * tells[best]:.1f} points above chance")
    for who, assessor in ASSESSORS.items():
        print(f"  {who}: {share_kept(layout, assessor, people):.1%} kept")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with DREAM-1K's and IIW's texts")
    parser.add_argument("--people", type=int, default=500)
    options = parser.parse_args()
    for name, texts in read_texts(options.data).items():
        for per_screen, references in ((1, False), (1, True), (2, False), (4, False)):
            layout = lay_out(clips_of(texts, references), per_screen, seeds=2)
            print(f"{name}, {layout.effort.words:.0f} words, {layout.design.label}, {references=}")
            report(layout, options.people)
        unmarked = lay_out(clips_of(texts), 1, marking=False)
        for who in WITHOUT_MARKS:
            kept = [f"{share_kept(unmarked, ASSESSORS[who], 200, n):.1%}" for n in (1, 5, 15)]
            print(f"{name}, no marking, after 1, 5 and 15 HITs, {who}: {', '.join(kept)}")
    before = plan(4, VIDEO_SECONDS, 150, 12, gap=0.2, long_text=False).hours
    for per_screen in (1, 2, 4):
        hours = plan(4, VIDEO_SECONDS, 150, 12, gap=0.2, per_screen=per_screen).hours
        print(
            f"150 words, {per_screen} a screen: {hours:.1f} h of {before:.1f}, {hours / before:.3f}"
        )


if __name__ == "__main__":
    main()
