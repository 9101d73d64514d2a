"""Several systems' captions, from files and from the folders that evaluation tools write."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from captioning.errors import UserError, count, name_some
from captioning.formats.captions import read_captions
from captioning.formats.records.fields import Fields
from captioning.formats.text import EXTENSIONS, name_of, read_text

LMMS_SAMPLES = re.compile(r"(?P<time>\d{8}_\d{4,6})_samples_(?P<task>.+)")
NOTES = re.compile(r"readme|licen[cs]e|rank\d+_metric_eval_done", re.IGNORECASE)
LMMS_SCORES = re.compile(r'\s*\{\s*"results"\s*:.*"configs"\s*:.*"versions"\s*:', re.DOTALL)


@dataclass
class Systems:
    captions: dict[str, dict[str, str]] = field(default_factory=dict)
    origins: dict[str, PurePath] = field(default_factory=dict)  # each system's file
    fields: dict[str, Fields] = field(default_factory=dict)  # by system
    notes: list[str] = field(default_factory=list)

    @property
    def field_notes(self) -> list[str]:
        return list(dict.fromkeys(fields.note for fields in self.fields.values()))


def read_systems(
    paths: Iterable[Path],
    name: str | None = None,
    *,
    id_field: str | None = None,
    text_field: str | None = None,
    doc_ids: Path | str | None = None,
    labels: Mapping[Path, PurePath] | None = None,
) -> Systems:
    """Read files and folders as `read_captions` does, and give each system a name of its own.

    `labels` has the path that the user knows a file by, where an upload has moved it.
    """
    files, skipped = caption_files(paths)
    if doc_ids:
        files = [file for file in files if file.resolve() != Path(doc_ids).resolve()]
    if name is not None and len(files) > 1:
        raise UserError("A name can be given to one file's system only.")
    known_as = {file: (labels or {}).get(file, file) for file in files}
    names = system_names(list(known_as.values()))
    systems = Systems()
    if skipped:
        listed = name_some(file.name for file in skipped)
        systems.notes.append(f"Left out {count(len(skipped), 'file')} without captions: {listed}.")
    read = {}
    for file, label in known_as.items():
        try:
            read[file] = read_captions(
                file, name, id_field=id_field, text_field=text_field, doc_ids=doc_ids
            )
        except UserError as error:
            if names[label] != name_of(file):  # the file's name alone would not say which
                error.args = (f"{names[label]}: {error}",)
            raise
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
        moved = names[label] != name_of(file)
        systems.notes += [f"{names[label]}: {note}" if moved else note for note in found.notes]
    return systems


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
