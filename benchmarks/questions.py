"""Several questions, marks and lengths, simulated: false differences and intervals' coverage."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assessment.method import score
from benchmarks.paid_studies import Study
from benchmarks.rounds import any_difference
from benchmarks.screens import POINTS

QUESTIONS = ("accuracy", "coverage", "fluency")
# In z: how far an answer strays from its item's other answers. They correlate at about 0.85.
OWN_NOISE = 0.4
MAJOR = 0.3  # of errors
WORDS = 60


def rated(
    qualities: Sequence[float],
    videos: int,
    rng: np.random.Generator,
    per_screen: int,
    people: int | None,
) -> pd.DataFrame:
    study = Study(qualities, videos, rng, per_screen, people)
    study.rate(study.names, range(videos))
    return study.ratings


def with_questions(ratings: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    def answers() -> np.ndarray:
        noise = rng.normal(0, POINTS * OWN_NOISE, ratings["item"].max() + 1)[ratings["item"]]
        return np.asarray(ratings["score"] + noise).round().clip(0, 100)

    return pd.concat([ratings.assign(question=name, score=answers()) for name in QUESTIONS])


def false_overall(per_screen: int, people: int | None, studies: int, videos: int = 150) -> float:
    """How often the overall score shows a difference among 4 equal systems."""
    rng, found = np.random.default_rng(0), 0
    for _ in range(studies):
        ratings = with_questions(rated((0,) * 4, videos, rng, per_screen, people), rng)
        found += any_difference(score(ratings, keep_all=True))
    return found / studies


@dataclass(frozen=True)
class Texts:
    """Two equally good systems. The first writes 40% more words, which people reward."""

    errors: float = 2.0  # per 100 words
    per_doubling: float = 0.4
    videos: int = 150
    per_screen: int = 1
    people: int | None = None

    def counts(self, size: int | tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
        """A factor of mean 1, by which videos, captions and assessors each vary the errors."""
        return rng.gamma(4, 1 / 4, size)

    def words(self, system: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return np.asarray(WORDS * 1.4 ** (system == 0) * rng.lognormal(0, 0.3, len(system))).round()

    def run(self, rng: np.random.Generator) -> pd.DataFrame:
        frame = rated((0, 0), self.videos, rng, self.per_screen, self.people)
        system, video = frame["system"].to_numpy().clip(0), frame["video"].to_numpy()
        caption = video * 2 + system
        words = self.words(np.arange(2 * self.videos) % 2, rng)[caption]
        expected = self.errors * words / 100 * self.counts(self.videos, rng)[video]
        expected *= self.counts(2 * self.videos, rng)[caption]
        expected *= self.counts(1000, rng)[frame["assessor"]]
        reward = POINTS * self.per_doubling * np.log2(words / WORDS) * (frame["kind"] == "system")
        return frame.assign(
            words=words,
            minor=rng.poisson(expected * (1 - MAJOR)),
            major=rng.poisson(expected * MAJOR),
            score=(frame["score"] + reward).round().clip(0, 100),
        )

    def coverage(self, studies: int) -> list[float]:
        """Of the errors per 100 words, the share with a major one, the slope, and the gap at equal
        length. A study that cannot tell the last two is not counted in them."""
        rng, many = np.random.default_rng(0), 500_000
        expected = self.errors * MAJOR * self.words(np.zeros(many), rng) / 100
        major = 1 - np.exp(-expected * self.counts((3, many), rng).prod(axis=0)).mean()
        covered = []
        for _ in range(studies):
            frame = self.run(rng)
            result = score(frame, keep_all=True, human=False)
            assert result.lengths
            [rates] = [own for own in result.marks if own.name == "0"]
            unit = POINTS * (1 / frame.groupby("assessor")["score"].std()).mean()
            cases = (
                (self.errors, rates.per_100_words_interval),
                (major, rates.major_share_interval),
                (self.per_doubling * unit, result.lengths.per_doubling_interval),
                (0, result.lengths.pairs[0].interval),
            )
            covered.append([own[0] <= truth <= own[1] if own else np.nan for truth, own in cases])
        return [float(share) for share in np.nanmean(covered, axis=0)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=300, help="for each figure")
    studies = parser.parse_args().studies

    def show(label: str, *shares: float) -> None:
        print(f"{label:<44}" + "".join(f"{share:8.1%}" for share in shares), flush=True)

    show("Coverage: errors per 100 words, share with a major one, slope, gap at equal length")
    for label, texts in {
        "1 a screen, a new assessor for each HIT": Texts(videos=400),
        "2 a screen, a new assessor for each HIT": Texts(per_screen=2),
        "3 assessors": Texts(people=3),
        "26 videos, rare errors": Texts(errors=0.2, videos=26, per_screen=2),
    }.items():
        show(f"  {label}", *texts.coverage(studies))
    show("Any false overall difference: a new assessor for each HIT, and 3 assessors")
    for per_screen in (1, 4):
        show(
            f"  {per_screen} a screen", *(false_overall(per_screen, n, studies) for n in (None, 3))
        )


if __name__ == "__main__":
    main()
