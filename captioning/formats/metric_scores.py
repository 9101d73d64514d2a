"""An outside metric's score for each caption, from a long or wide table or from JSON."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from captioning.errors import UserError, name_some
from captioning.formats.files.json_files import is_json, pairs_of, parse_json
from captioning.formats.files.tables import (
    NUMBER,
    Aliases,
    column_key,
    find_columns,
    parse_number,
    read_table,
)
from captioning.formats.files.text import name_of, read_text
from captioning.formats.files.workbooks import is_workbook
from captioning.formats.ids import plain_name, video_id
from captioning.formats.records.documents import has_videos_outermost
from captioning.formats.records.names import LABELS, PLAIN_WORDS, PREDICTIONS, TEXTS
from captioning.formats.records.parquet import is_parquet, parquet_records

COLUMNS: Aliases = {
    **LABELS,
    "system": (*LABELS["system"], "model"),
    "metric": ("metric name",),
    "score": ("value",),
    "caption": (*PREDICTIONS, *TEXTS, "output", "response"),
}
NO_SCORE = frozenset(("", "na", "n/a", "nan", "none", "null"))
NESTING = ("metric", "system", "video id", "score")


class _Grid(NamedTuple):
    header: list[str]
    rows: list[tuple[str, list[str]]]


def read_metric_scores(
    path: Path | str, metric: str | None = None, system: str | None = None
) -> dict[str, dict[str, dict[str, float]]]:
    """Scores by metric, system and video. A blank or NA cell is no score.

    `metric` and `system` name what the file leaves unnamed, or pick one of those that it names.
    """
    path = Path(path)
    scores: dict[str, dict[str, dict[str, float]]] = {}
    for where, its_metric, its_system, video, score in _each_score(path, metric, system):
        by_video = scores.setdefault(its_metric, {}).setdefault(its_system, {})
        if by_video.setdefault(video, score) != score:
            raise UserError(
                f"{where}: {its_system} has two different {its_metric} scores for video {video}."
            )
    if not scores:
        raise UserError(f"{path.name} holds no scores.")
    metrics = _pick(path, "metric", list(scores), metric)
    named = dict.fromkeys(name for found_as in metrics for name in scores[found_as])
    systems = _pick(path, "system", list(named), system)
    picked = {
        name: {
            systems[key]: by_video for key, by_video in scores[found_as].items() if key in systems
        }
        for found_as, name in metrics.items()
    }
    return {name: by_system for name, by_system in picked.items() if by_system}


def read_people_scores(path: Path) -> dict[str, dict[str, float]]:
    """People's scores on any scale, by system and video. A caption's several are averaged."""
    given: dict[str, dict[str, list[float]]] = {}
    columns: dict[str, None] = {}
    for _, column, system, video, score in _each_score(path, None, None):
        given.setdefault(system, {}).setdefault(video, []).append(score)
        columns[column] = None
    if len(columns) != 1:
        found = f"several scores a caption ({name_some(columns)})" if columns else "no scores"
        raise UserError(f"{path.name} holds {found}. Give it the columns system, video and score.")
    return {system: {v: fmean(own[v]) for v in own} for system, own in given.items()}


def _each_score(
    path: Path, metric: str | None, system: str | None
) -> Iterator[tuple[str, str, str, str, float]]:
    """Where it stands, then its metric, system, video and value."""
    header, rows = _read_grid(path)
    found = find_columns(header, COLUMNS)
    if "video id" not in found:
        raise UserError(f"{path.name} has no column named video. It has: {name_some(header, 12)}.")
    columns = _score_columns(path, _Grid(header, rows), found, metric, system)
    for where, cells in rows:
        video = video_id(cells[found["video id"]], where)
        for position, its_metric, its_system in columns:
            if cells[position].lower() not in NO_SCORE:
                yield (
                    where,
                    plain_name(its_metric or cells[found["metric"]], "metric's name", where),
                    plain_name(its_system or cells[found["system"]], "system's name", where),
                    video,
                    parse_number(cells[position], "score", where),
                )


def _score_columns(
    path: Path, grid: _Grid, found: dict[str, int], metric: str | None, system: str | None
) -> list[tuple[int, str | None, str | None]]:
    """Each column of scores, with its metric and its system; None where the row gives them."""
    headed = {
        position: heading
        for position, heading in enumerate(grid.header)
        if position not in found.values()
        and column_key(heading) not in ("", "id", "index", "unnamed0")
        and _holds_numbers(grid, position)
    }
    keys = [column_key(heading) for heading in headed.values()]
    picked = metric is not None and column_key(metric) in keys
    if "score" in found and not picked:
        headed = {found["score"]: ""}
    if not headed:
        raise UserError(
            f"{path.name} has no column of scores. It has: {name_some(grid.header, 12)}."
        )
    row_metric, row_system = "metric" in found, "system" in found
    its_system = None if row_system else system or name_of(path)
    if "" in headed.values():
        if not (metric or system or row_metric or row_system):
            raise UserError(f"{path.name} names neither its metric nor its system. Give both.")
        return [(found["score"], None if row_metric else metric or name_of(path), its_system)]
    if row_metric and row_system:
        if len(headed) > 1:
            raise UserError(f"{path.name}: name one of {name_some(headed.values())} score.")
        return [(position, None, None) for position in headed]
    if row_metric:
        return [(position, None, heading) for position, heading in headed.items()]
    if metric and not picked and not row_system and (not system or column_key(system) in keys):
        return [(position, metric, heading) for position, heading in headed.items()]
    return [(position, heading, its_system) for position, heading in headed.items()]


def _pick(path: Path, what: str, names: list[str], wanted: str | None) -> dict[str, str]:
    """The names to keep, each with what it will be called. A file's only name can be replaced."""
    if wanted is None:
        return {name: name for name in names}
    wanted = plain_name(wanted, f"{what}'s name")
    alike = [name for name in names if column_key(name) == column_key(wanted)]
    matches = [wanted] if wanted in names else alike or names
    if len(matches) > 1:
        raise UserError(f"{path.name} has no {what} {wanted}. It has: {name_some(names, 12)}.")
    return {matches[0]: wanted}


def _holds_numbers(grid: _Grid, position: int) -> bool:
    cells = [row[position] for _, row in grid.rows if row[position].lower() not in NO_SCORE]
    return bool(cells) and 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in cells) >= len(cells)


def _read_grid(path: Path) -> _Grid:
    if is_parquet(path):
        records = parquet_records(path).rows
        cells = [(where, [*map(_cell, values.values())]) for where, values in records]
        return _Grid(list(records[0].values) if records else [], cells)
    if not is_workbook(path) and is_json(path, text := read_text(path)):
        return _json_grid(parse_json(path.name, text))
    table = read_table(path, COLUMNS)
    if not table.header and table.width != 2:
        raise UserError(f"{path.name} needs a header, such as system,video,score.")
    rows = [(table.where(number), cells) for number, cells in table.rows()]
    return _Grid(table.header or ["video", "score"], rows)


def _cell(value: object) -> str:
    return "" if value is None else str(value).strip()


def _json_grid(documents: list[tuple[str, Any]]) -> _Grid:
    records = [record for where, value in documents for record in _records(where, value)]
    header = list(dict.fromkeys(key for _, record in records for key in record))
    rows = [(where, [_cell(record.get(key)) for key in header]) for where, record in records]
    return _Grid(header or ["video", "score"], rows)


def _records(where: str, value: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    if isinstance(value, list):
        for number, record in enumerate(value, 1):
            yield from _records(f"{where}, entry {number}", record)
    elif not isinstance(value, dict):
        raise UserError(f"{where} should be a JSON object, not {value!r:.40}.")
    elif has_videos_outermost(value):
        for video, record in pairs_of(value):
            yield f"{where}, key {video[:60]!r}", {**record, "video id": video}
    elif not _is_record(value):
        yield from _nested(where, value, ())
    elif len(list(pairs_of(value))) > len(value):
        raise UserError(f"{where} gives a field twice.")
    else:
        yield where, value


def _is_record(mapping: dict[str, Any]) -> bool:
    """{"clip": 0.5, "other": 0.7} holds a name of the id column, but no id."""
    position = find_columns(list(mapping), COLUMNS).get("video id")
    if position is None:
        return False
    key, video = list(mapping.items())[position]
    return isinstance(video, str) or (key not in PLAIN_WORDS and not isinstance(video, dict))


def _nested(where: str, value: Any, keys: Sequence[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """{video: score}, under a system or not, and that under a metric or not."""
    if keys and isinstance(value, dict) and "score" in value:
        value = value["score"]  # an LLM judge gives its reasons beside it
    if not isinstance(value, dict):
        yield where, dict(zip(NESTING[-len(keys) - 1 :], (*keys, value), strict=True))
    elif len(keys) == len(NESTING) - 1:
        raise UserError(f"{where}: the score should be a number, not {value!r:.40}.")
    else:
        for key, inner in pairs_of(value):
            yield from _nested(f"{where}, key {key[:60]!r}", inner, (*keys, key))
