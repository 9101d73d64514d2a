"""Adding video files and addresses to a dataset. Each video is stored whole as it is converted."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Unpack

from django.core.files.storage import default_storage
from django.db import transaction

from captioning.datasets.importing import EXAMPLES, Report, unknown_videos_note, videos_by_name
from captioning.errors import UserError, count, name_some
from captioning.formats.captions import Addresses, FieldChoice, read_addresses
from captioning.formats.files.archives import unpack
from captioning.formats.ids import VIDEO_EXTENSIONS, video_id
from captioning.models import Dataset, Video
from captioning.support.progress import Progress, silent
from captioning.support.storage import random_name, store_file
from captioning.video.footage import file_digest as file_digest

TABLE_EXTENSIONS = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl", ".parquet", ".gz")


def video_folder(dataset: Dataset) -> str:
    return f"videos/{dataset.pk}"


def add_videos(
    dataset: Dataset,
    paths: Sequence[Path],
    *,
    replace: bool = False,
    preview: bool = False,
    progress: Progress = silent,
    **choice: Unpack[FieldChoice],
) -> Report:
    """Add files, folders, zips, or tables of ids and addresses.

    Run again, it skips what is stored. Videos that fail are named at the end, and the rest stay.
    """
    tables = {
        path: read_addresses(path, **choice)
        for path in paths
        if path.suffix.lower() in TABLE_EXTENSIONS and path.is_file()
    }
    if any(choice.values()) and not tables:
        raise UserError("Fields can be chosen only in a table of addresses, and there is none.")
    lengths = {name: length for one in tables.values() for name, length in one.seconds.items()}
    with tempfile.TemporaryDirectory() as scratch:
        sources, notes = _gather(paths, tables, Path(scratch))
        if preview:
            notes += _drop_unopenable(sources)
        files = {name: path for name, path in sources.items() if isinstance(path, Path)}
        urls = {name: url for name, url in sources.items() if isinstance(url, str)}
        digests = {name: file_digest(path) for name, path in files.items()}
        stored = {v.name: v.digest or v.url for v in dataset.videos.all() if v.file or v.url}
        wanted = digests | urls
        same = {name for name in wanted if stored.get(name) == wanted[name]}
        other = [name for name in wanted if name in stored and name not in same]
        if other and not replace:
            raise UserError(
                f"{dataset.name} has a different video for {count(len(other), 'id')}: "
                f"{name_some(other)}. Use other ids, or replace them (--replace)."
            )
        notes += unknown_videos_note(dataset, sources, "This import")
        if same:
            notes.append(f"Already stored: {count(len(same), 'video')}.")
        timed = dataset.videos.exclude(seconds=None).values_list("name", "seconds")
        retimed = [name for name, old in timed if name in same and lengths.get(name, old) != old]
        if not preview:
            changed = {name: urls[name] for name in urls if name not in same or name in lengths}
            _store_urls(dataset, changed, lengths)
            new = {name: (files[name], digests[name]) for name in files if name not in same}
            notes += _store_files(dataset, new, Path(scratch), progress)
    kinds = [count(len(files), "video file")] * bool(files)
    kinds += [count(len(urls), "video address", "video addresses")] * bool(urls)
    examples = [(name, urls.get(name) or files[name].name) for name in list(sources)[:EXAMPLES]]
    report = Report(" and ".join(kinds), notes, examples)
    for table in tables.values():
        report.notes += table.notes
        report.fields_read.append(table.fields.note + _lengths_note(table))
        report.fields |= table.fields.found
    if retimed:
        report.will_overwrite(
            f"These change the length of {count(len(retimed), 'video')}: {name_some(retimed)}."
        )
    if other:
        report.will_overwrite(
            f"These replace {count(len(other), 'stored video')}: {name_some(other)}."
        )
    return report


def _lengths_note(table: Addresses) -> str:
    """With their range, by which lengths in frames or milliseconds stand out."""
    if not (lengths := table.seconds.values()):
        return ""
    span = " to ".join(f"{length:,g}" for length in sorted({min(lengths), max(lengths)}))
    return f" It gives the length of {count(len(lengths), 'video')}: {span} seconds."


def _why_unopenable(path: Path) -> str:
    """Reads only the header, so a file may still fail when it is converted."""
    from captioning.video.probe import open_video

    try:
        with open_video(path):
            return ""
    except UserError as error:
        return str(error)


def _drop_unopenable(sources: dict[str, Path | str]) -> list[str]:
    """Keep what is sure to fail out of a preview's count, and name it."""
    files = {name: path for name, path in sources.items() if isinstance(path, Path)}
    causes = {name: cause for name, path in files.items() if (cause := _why_unopenable(path))}
    if len(causes) == len(sources):
        raise UserError("\n".join(list(causes.values())[:EXAMPLES]))
    for name in causes:
        del sources[name]
    failing = name_some(files[name].name for name in causes)
    return [f"These cannot be opened as videos, and will fail: {failing}."] if causes else []


def _gather(
    paths: Sequence[Path], tables: dict[Path, Addresses], scratch: Path
) -> tuple[dict[str, Path | str], list[str]]:
    """Each id's file or address, and a note on the files passed over."""
    sources: dict[str, Path | str] = {}
    skipped: list[str] = []
    for number, path in enumerate(paths):
        table = tables.get(path)
        found = table.urls.items() if table else _files_in(path, scratch / str(number), skipped)
        for name, source in found:
            if sources.setdefault(name, source) != source:
                first, second = (
                    str(one).removeprefix(f"{scratch}/") for one in (sources[name], source)
                )
                raise UserError(f"{first} and {second} both have the id {name!r}. Rename one.")
    notes = [f"Passed over, as they are not videos: {name_some(skipped)}."] if skipped else []
    if not sources:
        raise UserError(" ".join([f"There is no video in {name_some(paths)}.", *notes]))
    return sources, notes


def _files_in(path: Path, scratch: Path, skipped: list[str]) -> Iterator[tuple[str, Path]]:
    if not path.exists():
        raise UserError(f"There is no file or folder {path}.")
    if path.is_dir():
        inside = sorted(
            file
            for file in path.rglob("*")
            if file.is_file() and not any(p.startswith(".") for p in file.relative_to(path).parts)
        )
    elif path.suffix.lower() == ".zip":
        inside = unpack(path, scratch)
    elif path.suffix.lower() in VIDEO_EXTENSIONS or not _why_unopenable(path):
        yield video_id(path.stem), path.absolute()
        return
    else:
        inside = [path]
    for file in inside:
        if file.suffix.lower() in VIDEO_EXTENSIONS:
            yield video_id(file.stem), file.absolute()
        else:
            skipped.append(file.name)


@transaction.atomic
def _store_urls(dataset: Dataset, urls: dict[str, str], lengths: dict[str, float]) -> None:
    videos = videos_by_name(dataset, urls)
    for name, video in videos.items():
        video.url, video.file, video.digest = urls[name], "", ""
        video.seconds = lengths.get(name)
    Video.objects.bulk_update(videos.values(), ["url", "file", "digest", "seconds"], 200)


def _store_files(
    dataset: Dataset, files: dict[str, tuple[Path, str]], scratch: Path, progress: Progress
) -> list[str]:
    from captioning.video.convert import make_playable

    converted, failures = 0, []
    playable = scratch / "playable.mp4"
    for done, (name, (path, digest)) in enumerate(files.items()):
        progress("Adding videos", done, len(files))
        try:
            info = make_playable(path, playable)
        except UserError as error:
            failures.append(str(error))
            continue
        converted += info.converted
        file = store_file(playable, random_name(video_folder(dataset), ".mp4"))
        fields = {"file": file, "url": "", "digest": digest, "seconds": info.seconds}
        try:
            dataset.videos.update_or_create(name=name, defaults=fields)
        except BaseException:
            default_storage.delete(file)
            raise
    if failures:
        raise UserError(
            f"Stored {count(len(files) - len(failures), 'video')}; {len(failures):,} failed:\n"
            + "\n".join(failures)
        )
    return [f"Converted {count(converted, 'video')} for browsers."] if converted else []
