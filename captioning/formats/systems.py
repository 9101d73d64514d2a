"""Several systems' captions, from files and from the folders that evaluation tools write."""

import filecmp
import re
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Unpack

from captioning.errors import UserError, count, name_some
from captioning.formats.captions import Captions, FieldChoice, empty_notes, read_captions
from captioning.formats.files.archives import open_zip, unpack
from captioning.formats.files.text import EXTENSIONS, data_files, is_zip, name_of, read_text
from captioning.formats.files.workbooks import is_workbook
from captioning.formats.records.fields import Fields

LMMS_SAMPLES = re.compile(r"(?P<time>\d{8}_\d{4,6})_samples_(?P<task>.+)")
NOTES = re.compile(r"readme|licen[cs]e|rank\d+_metric_eval_done", re.IGNORECASE)
LMMS_SCORES = re.compile(r'\s*\{\s*"results"\s*:.*"configs"\s*:.*"versions"\s*:', re.DOTALL)


@dataclass
class Systems:
    captions: dict[str, dict[str, str]] = field(default_factory=dict)
    origins: dict[str, PurePath] = field(default_factory=dict)  # each system's file
    fields: dict[str, Fields] = field(default_factory=dict)  # by system
    notes: list[str] = field(default_factory=list)
    field_notes: list[str] = field(default_factory=list)  # which fields each file was read from


def read_systems(
    paths: Iterable[Path],
    name: str | None = None,
    *,
    labels: Mapping[Path, PurePath] | None = None,
    known: Collection[str] = (),
    **choice: Unpack[FieldChoice],
) -> Systems:
    """Read files, folders and zips of folders, and give each system a name of its own.

    `labels` has the path that the user knows one of `paths` by, where an upload has moved it.
    """
    with tempfile.TemporaryDirectory() as scratch:
        roots: dict[Path, PurePath] = {}
        for number, path in enumerate(paths):
            label = (labels or {}).get(path, path)
            if _is_zipped_folder(path):
                unpack(path, folder := Path(scratch, str(number)))
                folder.mkdir(exist_ok=True)
                path, label = folder, label.with_name(name_of(path))
            roots[path] = label
        files, skipped = caption_files(roots)
        known_as = {
            file: next(
                own / file.relative_to(root)
                for root, own in roots.items()
                if file.is_relative_to(root)
            )
            for file in files
            if not _is_copy(file, choice.get("doc_ids"))
        }
        if not known_as:
            raise UserError("There are no captions here, but only the map of doc_ids.")
        if name is not None and len(known_as) > 1:
            raise UserError("A name can be given to one file's system only.")
        names = system_names(list(known_as.values()))
        read = {}
        for file, label in known_as.items():
            try:
                read[file] = read_captions(file, name, known=known, **choice)
            except UserError as error:
                error.args = (_told_apart(str(error), file, names[label]),)
                raise
    systems = _named(read, known_as, names, name)
    if skipped:
        listed = name_some(dict.fromkeys(file.name for file in skipped))
        note = f"Left out {count(len(skipped), 'file')} without captions: {listed}."
        systems.notes.insert(0, note)
    return systems


def _is_zipped_folder(path: Path) -> bool:
    """A zip that holds one data file stands for that file."""
    if path.is_dir() or not is_zip(path) or is_workbook(path):
        return False
    with open_zip(path) as archive:
        return len(data_files(archive)) != 1


def _is_copy(file: Path, other: Path | str | None) -> bool:
    """By content, since a file that is uploaded with its folder and again alone has two paths."""
    return bool(other and Path(other).is_file() and filecmp.cmp(file, other, shallow=False))


def _told_apart(message: str, file: Path, name: str) -> str:
    """Messages name the file, which does not always say whose it is."""
    return message if name == name_of(file) else f"{name}: {message}"


def _named(
    read: Mapping[Path, Captions],
    known_as: Mapping[Path, PurePath],
    names: Mapping[PurePath, str],
    name: str | None,
) -> Systems:
    systems = Systems()
    uses = Counter(system for found in read.values() for system in found.systems)
    for file, found in read.items():
        label = known_as[file]
        for own, captions in found.systems.items():
            system = own
            if not name and list(found.systems) == [name_of(file)]:
                system = names[label]
            elif uses[own] > 1:
                system = f"{names[label]}: {own}"
            if system in systems.captions:
                raise UserError(
                    f"{systems.origins[system]} and {label} both hold a system {system!r}."
                )
            systems.captions[system], systems.origins[system] = captions, label
            systems.fields[system] = found.fields
    owners = {file: names[label] for file, label in known_as.items()}
    systems.notes = _said_once({file: _notes(found) for file, found in read.items()}, owners)
    systems.field_notes = _said_once({file: [read[file].fields.note] for file in read}, owners)
    return systems


def _notes(found: Captions) -> list[str]:
    """Less those on empty captions, which callers give under the system's final name."""
    empty = tuple(empty_notes(found.systems))
    return [note for note in found.notes if not note.endswith(empty)]


def _said_once(notes: Mapping[Path, list[str]], owners: Mapping[Path, str]) -> list[str]:
    """A note starts with a file's name. Unless it holds for all of that name, say whose it is."""
    files = Counter(file.name for file in notes)
    uses = Counter(note for own in notes.values() for note in own)
    said = (
        note if 1 < uses[note] == files[file.name] else _told_apart(note, file, owners[file])
        for file, own in notes.items()
        for note in own
    )
    return list(dict.fromkeys(said))


def caption_files(paths: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    """The files among and under `paths` that may hold captions, and those that are left out."""
    files: dict[Path, bool] = {}
    for path in paths:
        if not path.is_dir():
            files[path] = True
            continue
        for file in sorted(path.rglob("*")):
            parts = file.relative_to(path).parts
            if file.is_file() and not any(part.startswith((".", "__", "~$")) for part in parts):
                # lmms-eval writes each model's captions again, for benchmarks' servers.
                is_copy = "submissions" in parts[:-1] and any(path.rglob("*results.json"))
                is_note = NOTES.match(file.name)
                files.setdefault(
                    file, bool(EXTENSIONS.search(file.name)) and not (is_copy or is_note)
                )
    kept = [file for file, wanted in files.items() if wanted and not _holds_lmms_scores(file)]
    if not kept:
        raise UserError(
            f"There are no captions in {name_some(file.name for file in files) or 'that folder'}. "
            "lmms-eval writes them only when it is run with --log_samples."
        )
    return kept, [file for file in files if file not in kept]


def system_names(paths: Collection[PurePath]) -> dict[PurePath, str]:
    """Name each file's system after the file or, where files share a name, after its folder."""
    namesakes: dict[str, dict[PurePath, tuple[str, ...]]] = {}
    for path in paths:
        name, details = name_of(Path(path)), path.parent.parts
        if (samples := LMMS_SAMPLES.fullmatch(name)) and details:
            # lmms-eval names the folder after the model, and the file after the run.
            name, details = details[-1], (*details[:-1], samples["time"], samples["task"])
        namesakes.setdefault(name, {})[path] = details
    names = {}
    for name, files in namesakes.items():
        levels = zip(*(reversed(details) for details in files.values()), strict=False)
        # The outermost, since a model's folder may hold another named after the day.
        telling = [level for level in levels if len(set(level)) == len(files)][-1:]
        for place, path in enumerate(files):
            if len(files) == 1 or not telling:
                names[path] = name if len(files) == 1 else str(path)
            else:
                model = "" if name == name_of(Path(path)) else f"{name} "
                names[path] = model + telling[0][place]
    return names


def shift_warnings(
    owner: str, lines: Collection[str], fields: Fields, videos: Collection[str]
) -> list[str]:
    """Warn if text without ids has another number of lines than there are `videos`.

    `lines` has the ids that were read from it, which are its line numbers.
    """
    # Blank lines give no reference, so the highest number counts and not how many there are.
    has, expected = (
        max(map(int, ids)) if ids and all(map(str.isdecimal, ids)) else len(ids)
        for ids in (lines, videos)
    )
    if not fields.numbered or not videos or has == expected:
        return []
    return [
        f"{owner} has {count(has, 'line')} for {count(expected, 'video')}, and no ids. If a line "
        f"is {'missing' if has < expected else 'extra'} anywhere but at the end, every line "
        "after it is shifted to the wrong video."
    ]


def _holds_lmms_scores(file: Path) -> bool:
    return file.name.endswith("results.json") and bool(LMMS_SCORES.match(read_text(file)))
