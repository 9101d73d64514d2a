"""How well each local metric agrees with people, and whether the learned ones notice known faults.

people   every metric against TRECVID 2020 and THumB, and a combination fitted on the other set
match    a clip's own references against other clips'
facts    a planted sentence, and a removed half, in long descriptions

Slow scores are kept in the home, so a second run is quick.
"""

import csv
import json
import random
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

from captioning.metrics.analysis.correlation import caption_level, williams
from captioning.metrics.imported import with_values
from captioning.metrics.learned.match import Match
from captioning.metrics.learned.options import Case, Means, MetricOptions
from captioning.metrics.learned.sentences import sentences
from captioning.metrics.scores import Scores
from captioning.metrics.systems import score_systems
from captioning.prompted.asking import Asker
from captioning.video.footage import Footage
from dacap.management.asking import home_memo

QUICK = ("bleu", "meteor", "rouge", "cider", "sts", "wmd")
COMBINED = ("BLEU-4", "METEOR", "ROUGE-L", "CIDEr", "STS", "WMD", "Facts-P", "Facts-R")
DESCRIPTIONS = 50
TURNS = 4

BySystem = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Rated:
    references: dict[str, list[str]]
    captions: BySystem
    people: BySystem

    def sample(self, captions: int, seed: int) -> "Rated":
        """Whole videos, so that pairs of captions are kept."""
        videos = sorted({video for own in self.people.values() for video in own})
        random.Random(seed).shuffle(videos)
        sizes = np.cumsum([sum(v in own for own in self.people.values()) for v in videos])
        kept = set(videos[: np.searchsorted(sizes, captions) + 1])
        people = {s: {v: own[v] for v in own if v in kept} for s, own in self.people.items()}
        texts = {s: {video: self.captions[s][video] for video in own} for s, own in people.items()}
        return Rated(self.references, texts, people)


def lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def trecvid(folder: Path) -> Rated:
    captions = {
        path.stem: {str(row["image_id"]): row["caption"] for row in json.loads(path.read_bytes())}
        for path in sorted((folder / "captions").iterdir())
    }
    people: BySystem = defaultdict(dict)
    for row in csv.DictReader((folder / "caption-scores.csv").read_text().splitlines()):
        if row["SID"] in captions.get(row["SYS"], {}):
            people[row["SYS"]][row["SID"]] = float(row["Z.SCR"])
    return Rated(json.loads((folder / "references.json").read_bytes()), captions, people)


def thumb(folder: Path) -> Rated:
    references = {row["seg_id"]: row["refs"] for row in lines(folder / "references.json")}
    rated = Rated(references, defaultdict(dict), defaultdict(dict))
    for row in lines(folder / "ratings.jsonl"):
        rated.captions[row["SYS"]][row["seg_id"]] = row["hyp"]
        rated.people[row["SYS"]][row["seg_id"]] = row["human_score"]
    return rated


def scored(rated: Rated, sample: Rated, means: Means) -> dict[str, Scores]:
    """CIDEr takes its weights from the whole set, so only Facts is confined to the sample."""
    systems = score_systems(rated.references, rated.captions, QUICK, means=means)
    for name, slow in score_systems(
        rated.references, sample.captions, ["facts"], means=means
    ).items():
        places = {video: n for n, video in enumerate(slow.videos)}
        rows = [places.get(video, -1) for video in systems[name].videos]
        values = {c: np.append(x, np.nan)[rows] for c, x in slow.per_video.items() if c != "length"}
        systems[name] = with_values(systems[name], values)
    return systems


def standardised(systems: dict[str, Scores], people: BySystem) -> tuple[np.ndarray, np.ndarray]:
    table = np.array(
        [
            [people[name][video], *(scores.per_video[metric][row] for metric in COMBINED)]
            for name, scores in systems.items()
            for row, video in enumerate(scores.videos)
            if video in people[name]
        ]
    )
    table = stats.zscore(table)
    return table[:, 1:], table[:, 0]


def against_people(options: Namespace, means: Means) -> None:
    tables = {}
    for name, read in ("trecvid2020", trecvid), ("thumb", thumb):
        rated = read(options.data / name)
        sample = rated.sample(options.captions, options.seed)
        systems = scored(rated, sample, means)
        level = caption_level(systems, sample.people)
        print(f"{name}, {level.n:,} captions: r, r within videos, pairs, sure gap")
        for one in level.metrics:
            assert one.interval and one.within and one.order
            print(
                f"  {one.metric:8} {one.pearson:.3f} ({one.interval[0]:.2f} to "
                f"{one.interval[1]:.2f})  {one.within.pearson:.3f}  {one.order.accuracy:.1%} of "
                f"{one.order.pairs:,}  {one.order.reason or f'{one.order.gap:.3f}'}"
            )
        for test in level.williams:
            if "BLEU-4" in (pair := {test.better, test.worse}) and pair & {"WMD", "Facts-F"}:
                print(f"  {test.better} over {test.worse}: p = {test.holm_p:.2g}, by Holm")
        tables[name] = standardised(systems, sample.people)
    for fitted, tested in tables, reversed(tables):
        values, people = tables[tested]
        combined = values @ np.linalg.lstsq(*tables[fitted])[0]
        matrix = np.asarray(np.corrcoef([people, combined, values[:, COMBINED.index("STS")]]))
        own, sts, between = matrix[np.triu_indices(3, 1)].tolist()
        p = williams(own, sts, between, len(people))[1]
        print(f"Fitted on {fitted}, tested on {tested}: r = {own:.3f}, STS {sts:.3f}, p = {p:.2g}")


def own_references(options: Namespace, means: Means) -> None:
    """In each turn, every clip offers one of its references, and every clip is held against all."""
    texts = json.loads((options.data / "clips-references.json").read_bytes())
    clips = [Footage.of(options.data / "clips" / name) for name in texts]
    draw = random.Random(options.seed)
    offered = [text for own in texts.values() for text in draw.sample(own, TURNS)]
    cases = [Case(text, (), clip) for clip in clips for text in offered]
    scores = np.reshape(Match(means.options.match_model).score(cases), (len(clips), -1, TURNS))
    own = scores[np.eye(len(clips), dtype=bool)]
    wins = (own[:, None] > scores)[~np.eye(len(clips), dtype=bool)].ravel()
    print(f"A clip's own reference is above another's in {np.mean(wins):.1%} of {len(wins):,}")


def known_faults(options: Namespace, means: Means) -> None:
    folder = options.data / "long"
    dream = [
        (row["messages"][1]["content"][0]["reference"], " ".join(row["extra_info"]["events"]))
        for row in lines(folder / "dream-1k-first-half.jsonl")
    ]
    iiw = [
        (row["IIW-P5B"], row["IIW"])
        for row in lines(folder / "iiw-400.jsonl")
        if row.get("IIW-P5B")
    ]
    for name, pairs in (
        ("DREAM-1K against its events", dream),
        ("IIW, a model against a person", iiw),
    ):
        draw = random.Random(options.seed)
        chosen = draw.sample([pair for pair in pairs if len(sentences(pair[0])) > 1], DESCRIPTIONS)
        systems: BySystem = defaultdict(dict)
        for number, (text, _) in enumerate(chosen):
            own, false = sentences(text), draw.choice(sentences(chosen[number - 1][0]))
            place, half = draw.randint(0, len(own)), len(own) // 2
            systems["whole"][str(number)] = " ".join(own)
            systems["planted"][str(number)] = " ".join([*own[:place], false, *own[place:]])
            systems["half"][str(number)] = " ".join(draw.choice([own[:half], own[half:]]))
        references = {str(number): [pair[1]] for number, pair in enumerate(chosen)}
        scores = score_systems(references, systems, ["facts"], means=means)
        for fault, column in ("planted", "Facts-P"), ("half", "Facts-R"):
            before, after = (scores[system].per_video[column] for system in ("whole", fault))
            print(
                f"{name}: {fault} lowers {column} in {(after < before).sum()} of {DESCRIPTIONS}, "
                f"from {before.mean():.2f} to {after.mean():.2f}"
            )


def main() -> None:
    parts = {"people": against_people, "match": own_references, "facts": known_faults}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--captions", type=int, default=10_000, help="a sample of each set")
    parser.add_argument("--facts-model", default=MetricOptions.facts_model)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    means = Means(MetricOptions(facts_model=options.facts_model), asker=Asker(home_memo()))
    for part in options.only:
        parts[part](options, means)


if __name__ == "__main__":
    main()
