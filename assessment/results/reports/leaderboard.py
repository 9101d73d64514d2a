"""The public leaderboard and each team's private report, both written from `Standings`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.template.loader import render_to_string
from django.utils.text import slugify

from assessment.method.ranking.significance import TIE
from assessment.method.signature import Role
from assessment.models import Campaign
from assessment.results.reports.standings import Entry, Ranking, Score, Standings, Test
from captioning.formats.files.spreadsheet import write_csv

COLUMNS = ("place", "name", "cluster", "z", "low", "high", "raw", "captions", "late")
HUMAN = "Human references"


@dataclass(frozen=True)
class Board:
    """Standings under the campaign's present names, less any system withdrawn since."""

    campaign: Campaign
    standings: Standings
    pseudonyms: bool = False
    title: str = ""

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return {
            system: entry
            for system, entry in self.standings["entries"].items()
            if system in self.campaign.systems and self.campaign.roles.get(system) != Role.WITHDRAWN
        }

    @cached_property
    def names(self) -> dict[str, str]:
        shown = self.campaign.shown_systems
        return {
            system: entry["pseudonym"] if self.pseudonyms else shown[system]
            for system, entry in self.entries.items()
        }

    def leaderboard(self) -> dict[str, Any]:
        return {
            "title": self.title or self.campaign.name,
            "simulated": self.standings["simulated"],
            "rankings": [self._table(ranking) for ranking in self.standings["rankings"]],
            "notes": self._notes(),
        }

    def report(self, system: str) -> dict[str, Any]:
        """The leaderboard, and what only this system's team may see."""
        board, entry = self.leaderboard(), self.entries[system]
        for table, ranking in zip(board["rankings"], self.standings["rankings"], strict=True):
            own = (row for row in table["systems"] if row["name"] == self.names[system])
            table["own"] = next(own, None)
            places = [row["place"] for row in table["systems"] if row["place"]]
            table["competing"] = len(places)
            table["tied"] = bool(table["own"]) and places.count(table["own"]["place"]) > 1
            table["tests"] = self._tests(ranking, system)
        return board | {
            "name": self.campaign.shown_systems[system],
            "pseudonym": entry["pseudonym"] if self.pseudonyms else None,
            "metrics": dict(entry["metrics"]),
            "best": entry["best"],
            "worst": entry["worst"],
        }

    def files(self) -> dict[str, str]:
        """The leaderboard as a static site."""
        board = self.leaderboard()
        rows = [
            [table["question"], *(row[column] for column in COLUMNS)]
            for table in board["rankings"]
            for row in (*table["systems"], *filter(None, [table["human"]]))
        ]
        simulated = ["simulated"] * board["simulated"]
        return {
            "index.html": _page("reports/leaderboard.html", board),
            "leaderboard.csv": write_csv(
                ["question", *COLUMNS, *simulated], [row + [True] * len(simulated) for row in rows]
            ),
            "leaderboard.json": json.dumps(board, indent=1, ensure_ascii=False) + "\n",
        }

    def report_page(self, system: str) -> str:
        return _page("reports/team.html", self.report(system))

    def reports(self) -> dict[str, str]:
        """A page for each system. The number keeps names apart that differ only in punctuation."""
        shown = enumerate(self.campaign.shown_systems.items(), 1)
        return {
            f"{number:02}-{slugify(name, True)[:50] or 'run'}.html": self.report_page(system)
            for number, (system, name) in shown
            if system in self.entries
        }

    def _placed(self, ranking: Ranking) -> list[tuple[int, Score]]:
        """Equal scores share a place. The result has those by name, which pseudonyms must hide."""
        placed: list[tuple[int, Score]] = []
        for score in (score for score in ranking["scores"] if score["system"] in self.entries):
            tied = placed and _tie(placed[-1][1], score)
            placed.append((placed[-1][0] if tied else len(placed) + 1, score))
        return sorted(placed, key=lambda one: (one[0], self.names[one[1]["system"]]))

    def _table(self, ranking: Ranking) -> dict[str, Any]:
        placed = self._placed(ranking)
        # Numbered afresh, so that a withdrawal leaves no gap.
        clusters = sorted({score["cluster"] for _, score in placed if score["cluster"]})
        rows = [
            _row(score, self.names[score["system"]])
            | {"late": self.entries[score["system"]]["late"]}
            | (
                {"place": place, "cluster": clusters.index(score["cluster"]) + 1}
                if score["cluster"]
                else {}
            )
            for place, score in placed
        ]
        human = ranking["human"] and _row(ranking["human"], HUMAN)
        return {"question": ranking["question"], "systems": rows, "human": human}

    def _tests(self, ranking: Ranking, system: str) -> list[dict[str, Any]]:
        tests = {frozenset((test["better"], test["worse"])): test for test in ranking["tests"]}
        return [
            _seen_by(system, test) | {"against": self.names[other]}
            for other in (score["system"] for _, score in self._placed(ranking))
            if (test := tests.get(frozenset((system, other))))
        ]

    def _notes(self) -> list[str]:
        notes = list(self.standings["notes"])
        if any(entry["late"] for entry in self.entries.values()):
            notes.append("A late system's tests are a family of their own, corrected apart.")
        first = self.standings["rankings"][0]["scores"]
        if any(not score["cluster"] and score["system"] in self.entries for score in first):
            notes.append("Tests with a system that is out of competition are not corrected.")
        return notes + sorted(
            f"{self.names[system]} may have learned from these videos, and then scores too high."
            for system, entry in self.entries.items()
            if entry["saw_the_videos"]
        )


def _tie(above: Score, below: Score) -> bool:
    return above["cluster"] == below["cluster"] and abs(above["z"] - below["z"]) <= TIE


def _row(score: Score, name: str) -> dict[str, Any]:
    low, high = score["interval"] or (None, None)
    values = (None, name, None, score["z"], low, high, score["raw"], score["captions"], False)
    return dict(zip(COLUMNS, values, strict=True))


def _seen_by(system: str, test: Test) -> dict[str, Any]:
    sign = 1 if test["better"] == system else -1
    low, high = sorted(sign * end for end in test["interval"] or ()) or (None, None)
    finding = ("better" if sign > 0 else "worse") if test["significant"] else "not significant"
    return {"gap": sign * test["gap"], "low": low, "high": high, "p": test["p"], "finding": finding}


def _page(template: str, document: Mapping[str, Any]) -> str:
    rankings = [table | {"drawn": _drawn(table)} for table in document["rankings"]]
    return render_to_string(template, {**document, "rankings": rankings})


def _drawn(table: Mapping[str, Any]) -> list[tuple[dict[str, Any], dict[str, str]]]:
    """Each row, with how far across its z and the ends of its interval lie."""
    rows = [*table["systems"], *filter(None, [table["human"]])]
    marks = [
        {key: row[key] for key in ("low", "z", "high") if row[key] is not None} for row in rows
    ]
    every = [z for own in marks for z in own.values()] or [0]
    least, span = min(every), max(every) - min(every) or 1
    return [
        (row, {key: f"{4 + 92 * (z - least) / span:.1f}%" for key, z in own.items()})
        for row, own in zip(rows, marks, strict=True)
    ]
