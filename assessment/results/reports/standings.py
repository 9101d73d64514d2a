"""What of a result may leave the organisers' hands, as JSON's own types so that it can be kept.

Everything is picked by name. A result's notes, signature and verdicts tell of assessors and of
withdrawn systems, so none of them is here. Systems have their names in the dataset.
"""

from collections.abc import Iterable, Mapping
from itertools import count, pairwise
from typing import TypedDict

from assessment.method.ranking.significance import TIE
from assessment.method.result import Pair, Result, Row, SystemScore
from assessment.method.signature import Role
from assessment.models import Campaign
from assessment.results.findings import Findings
from assessment.results.reports.sheets import BLANK
from assessment.results.reports.tables import results_table
from captioning.errors import UserError

EXAMPLES = 10
# So many of a system's captions go into its pseudonym, so that no other team can work it out.
SALTING_CLIPS = 100


class Score(TypedDict):
    system: str
    cluster: int | None
    z: float
    interval: list[float] | None
    raw: float
    captions: int


class Test(TypedDict):
    better: str
    worse: str
    gap: float
    interval: list[float] | None
    p: float
    significant: bool


class Ranking(TypedDict):
    question: str
    scores: list[Score]
    human: Score | None
    tests: list[Test]


class Rated(TypedDict):
    video: str
    caption: str
    raw: float
    z: float
    ratings: int


class Entry(TypedDict):
    pseudonym: str
    late: bool
    saw_the_videos: bool
    metrics: list[list[str]]
    best: list[Rated]
    worst: list[Rated]


class Standings(TypedDict):
    # The one that the headline rests on comes first.
    rankings: list[Ranking]
    entries: dict[str, Entry]
    notes: list[str]
    simulated: bool


def standings_of(campaign: Campaign, findings: Findings) -> Standings:
    whole = findings.whole or findings
    if not whole.result.systems:
        raise UserError(f"{campaign.name} has no ranking yet, so there is nothing to show teams.")
    decisive = whole.on(whole.result.headline_question)
    views = [decisive, *(whole.on(name) for name in whole.views if name != decisive.view)]
    systems = {
        label: system
        for system, label in campaign.shown_systems.items()
        if campaign.roles.get(system) != Role.WITHDRAWN
    }
    rankings = [
        _ranking(view.view if whole.views else "", view.result, systems, not campaign.anchor)
        for view in views
    ]
    captions = dict(campaign.clips.values_list("name", "captions"))
    pseudonyms, table = _pseudonyms(campaign, captions), results_table(decisive)
    entries = {}
    for line in (line for line in table.lines if not line.human and line.name in systems):
        system = systems[line.name]
        rated = _rated(decisive.result, line.name, {v: own[system] for v, own in captions.items()})
        half = min(EXAMPLES, len(rated) // 2)
        entries[system] = Entry(
            pseudonym=pseudonyms[system],
            late=line.name in whole.result.late,
            saw_the_videos=any(
                note.startswith(f"{line.name}: ") and "its captioner" in note
                for note in whole.warnings
            ),
            metrics=[
                [metric, value]
                for metric, value in zip(table.metrics, line.metrics, strict=True)
                if value != BLANK
            ],
            best=rated[: half or 1],
            worst=rated[::-1][:half],
        )
    notes = _notes(campaign, whole.result, decisive.result)
    return Standings(rankings=rankings, entries=entries, notes=notes, simulated=whole.simulated)


def _ranking(question: str, result: Result, systems: Mapping[str, str], human: bool) -> Ranking:
    rows: list[Row] = [*result.systems, *result.out_of_competition]
    apart = (pair for row in result.out_of_competition for pair in row.pairs)
    return Ranking(
        question=question,
        scores=[_score(row, systems[row.name]) for row in rows if row.name in systems],
        human=_score(result.human, "") if result.human and human else None,
        tests=_tests([*result.pairs, *apart], systems),
    )


def _score(row: Row, system: str) -> Score:
    return Score(
        system=system,
        cluster=int(row.cluster) if isinstance(row, SystemScore) else None,
        z=float(row.z),
        interval=[*map(float, row.interval)] if row.interval else None,
        raw=float(row.raw),
        captions=int(row.captions),
    )


def _tests(pairs: Iterable[Pair], systems: Mapping[str, str]) -> list[Test]:
    return [
        Test(
            better=systems[pair.better],
            worse=systems[pair.worse],
            gap=float(pair.gap),
            interval=[*map(float, pair.interval)] if pair.interval else None,
            p=float(pair.p),
            significant=bool(pair.significant),
        )
        for pair in pairs
        if pair.better in systems and pair.worse in systems
    ]


def _rated(result: Result, label: str, captions: Mapping[str, str]) -> list[Rated]:
    """Best first."""
    rows = result.captions
    own = rows[~rows["human"] & (rows["system"] == label)].sort_values("z", ascending=False)
    return [
        Rated(video=video, caption=captions[video], raw=float(raw), z=float(z), ratings=int(n))
        for video, raw, z, n in own[["video", "raw", "z", "ratings"]].itertuples(index=False)
    ]


def _pseudonyms(campaign: Campaign, captions: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """They tell nothing of a name or a place, and stay as they are when systems join."""
    clips, taken = list(captions.values())[:SALTING_CLIPS], dict[str, str]()
    for system in campaign.systems:
        texts = [own[system] for own in clips]
        drawn = (f"Run {campaign.fingerprint(system, texts, n)[:4].upper()}" for n in count())
        taken[system] = next(name for name in drawn if name not in taken.values())
    return taken


def _notes(campaign: Campaign, study: Result, decisive: Result) -> list[str]:
    scope = " The tests hold for this panel only." * study.panel_only
    notes = [
        f"People rated captions from 0 to 100, by Direct Assessment with the {study.method} "
        "method. Raw is the mean rating. z is the mean of the standardised ratings, and cannot "
        "be compared between studies.",
        f"Each system is significantly better than all in later clusters.{scope}",
    ]
    if len(study.questions) > 1:
        notes.append("Overall is the mean over the questions. The first ranking is the main one.")
    if any(above.z < below.z - TIE for above, below in pairwise(decisive.systems)):
        notes.append("The order is that of direct comparisons, and not that of z.")
    if study.rounds:
        notes.append(
            f"{study.rounds.summary} Tests and intervals allow for the looks, and systems whose "
            "place was settled early were rated on fewer videos."
        )
    if campaign.agreed_videos is not None:
        notes.append("Only the videos on which the systems' captions differ were rated.")
    return notes
