"""The line that says how a result was made, and the columns that carry it through a file."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from assessment.method import columns
from assessment.method.result.looks import Course
from captioning.errors import UserError
from captioning.version import VERSION

DECISIONS = {"keep": True, "drop": False}
# The field of a result whose tests were asked to hold for its own assessors alone.
PANEL_ONLY = {"panel": "only"}
LOOKS, JOINED = "looks", "joined_in_round"


class Role(StrEnum):
    """A system's part in a result. Whatever it is, its ratings still go into each assessor's z."""

    COMPETING = "competing"
    # Shown, and tested against each system as the Human row is, but in no cluster.
    OUT_OF_COMPETITION = "out-of-competition"
    WITHDRAWN = "withdrawn"


@dataclass(frozen=True)
class Overrule:
    """A researcher's decision on an assessor, in place of the filter's."""

    kept: bool
    reason: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "reason", " ".join(self.reason.split()))
        if not self.reason:
            raise UserError("overruling a verdict needs a reason, which the signature will show.")

    @classmethod
    def from_words(cls, decision: str, reason: str) -> "Overrule":
        if decision not in DECISIONS:
            raise UserError(f"the overrule {decision!r} is neither keep nor drop.")
        return cls(DECISIONS[decision], reason)

    @property
    def decision(self) -> str:
        return "keep" if self.kept else "drop"


def sign(
    method: str,
    filter_name: str,
    overrules: Mapping[str, Overrule],
    settings: Mapping[str, str],
    roles: Mapping[str, str] | None = None,
) -> str:
    fields = {"method": method, "filter": filter_name, "design": "unknown", "sound": "unknown"}
    fields |= {key: value for key, value in settings.items() if key not in ("method", "filter")}
    if overrules:
        fields["overruled"] = "; ".join(
            f"{name}={overrule.decision} ({overrule.reason})"
            for name, overrule in sorted(overrules.items())
        )
    for role in (Role.OUT_OF_COMPETITION, Role.WITHDRAWN):
        if systems := sorted(name for name, own in (roles or {}).items() if own == role):
            fields[role] = "; ".join(systems)
    return join_fields(fields | {"version": VERSION})


def join_fields(fields: Mapping[str, str]) -> str:
    return "|".join(
        f"{key}:{value}".replace("%7C", "%257C").replace("|", "%7C")
        for key, value in fields.items()
    )


def record(
    ratings: pd.DataFrame, overrules: Mapping[str, Overrule], settings: Mapping[str, str]
) -> pd.DataFrame:
    """Put overrules and settings in columns, where `score` finds them again."""
    if settings:
        ratings = ratings.assign(settings=join_fields(settings))
    if overrules:
        assessor = ratings["assessor"].astype(str)
        ratings = ratings.assign(
            overrule=assessor.map({name: rule.decision for name, rule in overrules.items()}),
            overrule_reason=assessor.map({name: rule.reason for name, rule in overrules.items()}),
        )
    return ratings


def recorded_settings(ratings: pd.DataFrame) -> dict[str, str]:
    """The `settings` column's fields. Where rows disagree, a field has all their values."""
    values: dict[str, list[str]] = {}
    for text in columns.encode(ratings, "settings")[1]:
        for key, colon, value in (field.partition(":") for field in text.split("|")):
            if colon:
                values.setdefault(key, []).append(value.replace("%7C", "|").replace("%257C", "%7C"))
    return {key: "+".join(dict.fromkeys(found)) for key, found in values.items()}


def only_differences(differing: int, videos: int) -> dict[str, str]:
    """The setting of a study that rates only the `differing` videos, of so many in all, on which
    the systems do not all give one caption. It need not rate every one of them."""
    return {"differences": f"{differing}/{videos}"}


def differences_in(settings: Mapping[str, str]) -> tuple[int, int] | None:
    if "differences" not in settings:
        return None
    differing, _, videos = settings["differences"].partition("/")
    if not (differing.isdecimal() and videos.isdecimal() and 0 < int(differing) <= int(videos)):
        raise UserError(
            "the setting `differences` is the videos on which systems differ and all the videos, "
            f"such as 150/1000, not {settings['differences']!r}."
        )
    return int(differing), int(videos)


def with_course(ratings: pd.DataFrame, course: Course) -> pd.DataFrame:
    """Put a study's rounds in a column, as JSON. Each look has a row to itself where there are
    enough, since a spreadsheet's cell holds little."""
    plan = course.to_dict()
    parts = list(enumerate(plan["looks"], 1))
    parts.insert(0, (0, plan | {"looks": len(parts)}))
    cells = np.full(len(ratings), "", object)
    for row in range(min(len(parts), len(cells))):
        cells[row] = json.dumps(dict(parts[row :: len(cells)]), separators=(",", ":"))
    return ratings.assign(**{LOOKS: cells})


def recorded_course(ratings: pd.DataFrame) -> Course | None:
    cells = [cell for cell in columns.encode(ratings, LOOKS)[1] if re.match(r'\{"\d+":\{', cell)]
    if not cells:
        return None
    try:
        parts = [part for cell in cells for part in json.loads(cell).items()]
        found = dict(parts)
        looks = [found[str(number)] for number in range(1, found["0"]["looks"] + 1)]
        if len(parts) == len(looks) + 1:
            return Course.from_dict(found["0"] | {"looks": looks})
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise UserError(
        f"the column `{LOOKS}` is not the whole record of one study's rounds, without which the "
        "tests cannot allow for them. Export the ratings again, and keep their first rows."
    )


def recorded_joinings(ratings: pd.DataFrame) -> dict[str, int]:
    """The round in which each late system joined."""
    if JOINED not in ratings.columns:
        return {}
    rounds, (system, systems) = columns.numbers(ratings, JOINED), columns.encode(ratings, "system")
    rows = np.isfinite(rounds)
    return {systems[s]: int(r) for s, r in set(zip(system[rows], rounds[rows], strict=True))}


def with_roles(ratings: pd.DataFrame, roles: Mapping[str, str]) -> pd.DataFrame:
    """Put roles in a column, where `recorded_roles` finds them again."""
    return ratings.assign(role=ratings["system"].astype(str).map(roles)) if roles else ratings


def recorded_roles(ratings: pd.DataFrame) -> dict[str, str]:
    if "role" not in ratings.columns:
        return {}
    role, roles = columns.encode(ratings, "role", lambda text: text.strip().lower())
    system, systems = columns.encode(ratings, "system")
    # Any other word is taken for a column that means something else, such as an assessor's role.
    rows = np.flatnonzero(np.isin(roles, [Role.OUT_OF_COMPETITION, Role.WITHDRAWN])[role])
    return {systems[s]: roles[r] for s, r in set(zip(system[rows], role[rows], strict=True))}


def recorded_overrules(ratings: pd.DataFrame) -> dict[str, Overrule]:
    if "overrule" not in ratings.columns:
        return {}
    decision, decisions = columns.encode(ratings, "overrule", lambda text: text.strip().lower())
    given = ~columns.is_blank(decision, decisions)
    ratings, decision = ratings[given], decision[given]
    columns.refuse(
        ratings,
        ~np.isin(decisions, list(DECISIONS))[decision],
        lambda row: f"the overrule {decisions[decision[row]]!r} is neither keep nor drop",
    )
    reason, reasons = columns.named(ratings, "overrule_reason")
    assessor, assessors = columns.encode(ratings, "assessor")
    first = columns.first_rows(assessor)
    columns.refuse(
        ratings,
        decision != decision[first[assessor]],
        lambda row: f"{assessors[assessor[row]]} is overruled both ways",
    )
    return {
        name: Overrule(DECISIONS[decisions[decision[row]]], reasons[reason[row]])
        for name, row in zip(assessors, first, strict=True)
    }
