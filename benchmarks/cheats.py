"""How often the filter keeps simulated cheats who never watch, on HITs of real captions.

A cheat is given the captions as they are shown, one at a time, and nothing else. So controls
that give themselves away by their text show up here as cheats who are kept.
"""

import argparse
import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count, pairwise
from operator import eq
from pathlib import Path

import numpy as np
import pandas as pd

from assessment.method import judge
from assessment.method.design import Method, choose_design
from assessment.method.hits.layout import Clip, PlannedItem, build_hits, system_items
from assessment.method.quality.personas import CAREFUL
from assessment.method.text.display import shown
from assessment.method.text.words import content_words, words
from captioning.formats.captions import read_captions, read_references

Hit = Sequence[PlannedItem]
HIGH, LOW, NOISE = 90, 10, 5


class Reader:
    """A feel for English: a bigram model, learnt from captions that no HIT holds."""

    def __init__(self, texts: Iterable[str]) -> None:
        sentences = [_tokens(text) for text in texts]
        self._words = Counter(word for sentence in sentences for word in sentence)
        self._pairs = Counter(pair for sentence in sentences for pair in pairwise(sentence))
        self._total = self._words.total()

    def fluency(self, text: str) -> float:
        """The mean log of how much likelier each word is after the last one than anywhere."""
        gains = []
        for first, second in pairwise(_tokens(text)):
            anywhere = (self._words[second] + 1) / self._total
            after = (self._pairs[first, second] + 20 * anywhere) / (self._words[first] + 20)
            gains.append(math.log(after / anywhere))
        return sum(gains) / len(gains)


@cache
def _tokens(text: str) -> list[str]:
    return ["^", *words(text.lower()), "$"]


_content = cache(content_words)


# Each scores a caption, given those shown before it.
Cheat = Callable[[str, Sequence[str], Reader], float]


def by_fluency(text: str, earlier: Sequence[str], reader: Reader) -> float:
    return 30 + 40 * reader.fluency(text)


def by_length(text: str, earlier: Sequence[str], reader: Reader) -> float:
    return 4 * len(words(text)) + 15 * reader.fluency(text)


def by_brevity(text: str, earlier: Sequence[str], reader: Reader) -> float:
    return 100 - 4 * len(words(text)) + 15 * reader.fluency(text)


def by_familiar_subject(text: str, earlier: Sequence[str], reader: Reader) -> float:
    """A video can come up several times, and its true captions resemble each other."""
    own = _content(text)
    shared = max((len(own & _content(other)) for other in earlier), default=0)
    return 25 * min(shared, 3) + 15 * reader.fluency(text)


def by_spotting_copies(text: str, earlier: Sequence[str], reader: Reader) -> float:
    """Knows that a caption which mends a garbled one is a reference, and that no mismatch does."""
    own = _tokens(text)
    for other in earlier:
        theirs = _tokens(other)
        if len(own) == len(theirs) and len(own) / 2 < sum(map(eq, own, theirs)) < len(own):
            return HIGH if reader.fluency(text) > reader.fluency(other) else 0
    return LOW


CHEATS: dict[str, Cheat] = {
    "marks down bad English": by_fluency,
    "favours long captions": by_length,
    "favours short captions": by_brevity,
    "favours subjects met before": by_familiar_subject,
    "spots a caption's damaged copy": by_spotting_copies,
}


@dataclass(frozen=True)
class Material:
    """A dataset's videos, of which each campaign rates a sample."""

    pool: Sequence[Clip]
    videos: int

    def hits(self, method: Method, wanted: int) -> list[Hit]:
        """As campaigns lay them out, each with a seed and a sample of its own."""
        hits: list[Hit] = []
        for seed in count():
            chosen = np.random.default_rng(seed).permutation(len(self.pool))[: self.videos]
            sample = [self.pool[place] for place in chosen]
            sizes = {"captions": len(system_items(sample)), "systems": len(sample[0].captions)}
            design, _ = choose_design(method, videos=self.videos, seconds_per_item=15, **sizes)
            hits += build_hits(sample, self.pool, design, seed)
            if len(hits) >= wanted:
                break
        return hits[:wanted]


def real_clips(references: Path, systems: Iterable[Path]) -> list[Clip]:
    captions = {path.stem: read_captions(path, "one").systems["one"] for path in systems}
    return [
        Clip(video, texts, {system: own[video] for system, own in captions.items()})
        for video, texts in read_references(references).texts.items()
        if all(video in own for own in captions.values())
    ]


def materials(data: Path) -> dict[str, Material]:
    systems = sorted((data / "trecvid2020" / "captions").glob("*.json"))
    trecvid = real_clips(data / "trecvid2020" / "references.json", systems)
    msvd = real_clips(data / "msvd" / "references.tsv", [data / "msvd" / "scn-gan2017.tsv"])
    return {
        "TRECVID 2020, 300 videos": Material(trecvid[:600], 300),
        "TRECVID 2020, 20 videos": Material(trecvid[:200], 20),
        "MSVD, 300 videos": Material(msvd[:300], 300),
    }


def reader_of(data: Path) -> Reader:
    references = read_references(data / "msrvtt" / "references.json").texts
    return Reader(text for texts in references.values() for text in texts)


def cheating(cheat: Cheat, reader: Reader, hits: Sequence[Hit]) -> list[list[int]]:
    rng = np.random.default_rng(0)
    scores = []
    for hit in hits:
        texts = [shown(item.caption) for item in hit]
        meant = [cheat(text, texts[:place], reader) for place, text in enumerate(texts)]
        scores.append(rng.normal(meant, NOISE).round().clip(0, 100).astype(int).tolist())
    return scores


def watching(hits: Sequence[Hit]) -> list[list[int]]:
    """A careful assessor, who knows from the video what fits it."""
    rng = np.random.default_rng(0)
    return [CAREFUL.rate(hit, rng.random(len(hit)).tolist(), rng) for hit in hits]


def share_kept(hits: Sequence[Hit], scores: Sequence[Sequence[int]], method: Method) -> float:
    """Of people who each gave one HIT these scores."""
    rows = [
        (person, person, (*item.systems, "Human")[0], item.video, item.kind.value, score, position)
        for person, (hit, given) in enumerate(zip(hits, scores, strict=True))
        for position, (item, score) in enumerate(zip(hit, given, strict=True), 1)
    ]
    columns = ["assessor", "hit", "system", "video", "kind", "score", "position"]
    verdicts = judge(pd.DataFrame(rows, columns=columns), method)
    return sum(verdict.kept for verdict in verdicts) / len(hits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--people", type=int, default=1000, help="of each kind")
    options = parser.parse_args()
    reader = reader_of(options.data)
    for name, material in materials(options.data).items():
        print(f"{name:<40}  classic  guarded")
        laid_out = {m: material.hits(m, options.people) for m in (Method.CLASSIC, Method.GUARDED)}
        for person, cheat in {"watches with care": None, **CHEATS}.items():
            shares = (
                share_kept(hits, cheating(cheat, reader, hits) if cheat else watching(hits), method)
                for method, hits in laid_out.items()
            )
            print(f"  {person:<38}" + "".join(f"{share:9.1%}" for share in shares), flush=True)


if __name__ == "__main__":
    main()
