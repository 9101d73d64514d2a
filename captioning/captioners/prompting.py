"""Captioning a dataset or loose video files with a pretrained model and a prompt."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from django.db import transaction

from captioning.captioners.generating import PartlyCaptioned, files_by_id, kept_captions
from captioning.datasets.importing import Report, store_captions
from captioning.datasets.queries import checked_name, footage_of, usual_split, videos_in
from captioning.errors import UserError, count, name_some
from captioning.formats.suspects import find_suspects
from captioning.models import Dataset
from captioning.networks.pretrained import folders_digest
from captioning.prompted.asking import Asker
from captioning.prompted.settings import Ask, Prompting
from captioning.support.memo import key_of
from captioning.support.progress import Progress, silent
from captioning.video.footage import Footage


def prompt_dataset(
    prompting: Prompting,
    dataset: Dataset,
    name: str,
    asker: Asker,
    split: str | None = None,
    progress: Progress = silent,
    *,
    replace: bool = False,
) -> Report:
    """Store a system with a caption for each of a split's videos that has a file.

    Its captions of other splits stay if the same settings made them. Any other system of that name
    needs `replace`. Nothing is stored until every video has been asked about.
    """
    name, split = checked_name(name, "system"), split or usual_split(dataset)
    if not (footage := footage_of(dataset, split)):
        where = dataset.name if split == "all" else f"The {split} split of {dataset.name}"
        raise UserError(
            f"{where} has no video files to caption (a URL is shown, never fetched). "
            "Add them, or choose another split (--split all)."
        )
    weights = "" if prompting.endpoint else folders_digest(prompting.model)
    making = f"[{key_of(prompting.recipe(), weights)[:8]}]"
    # Asked before the work so as not to waste it, and again after it since it takes a while.
    kept_captions(dataset, name, making, replace)
    captions, failures, notes = _captions(prompting, name, footage, asker, progress)
    if not captions:
        raise PartlyCaptioned(failures, {})
    with transaction.atomic():
        captions = kept_captions(dataset, name, making, replace) | captions
        system = store_captions(dataset, name, captions, f"{prompting} {making}", True)
        system.settings = prompting.recipe()
        system.save()
    if failures:
        notes.append(str(PartlyCaptioned(failures, {})))
    if lacking := videos_in(dataset, split).filter(file=""):
        notes.append(
            f"No file, and so no caption, for {count(len(lacking), 'video')}: {name_some(lacking)}."
        )
    return Report(f"{name}: {count(len(captions), 'caption')}", notes)


def prompt_files(
    prompting: Prompting,
    paths: Iterable[Path],
    asker: Asker,
    progress: Progress = silent,
    *,
    warn: Callable[[str], None] | None = None,
) -> dict[str, str]:
    """Caption video files, by id. No system is stored."""
    footage = {video: Footage.of(path) for video, path in files_by_id(paths).items()}
    captions, failures, notes = _captions(prompting, prompting.model, footage, asker, progress)
    if warn:
        for note in notes:
            warn(note)
    if failures:
        raise PartlyCaptioned(failures, captions)
    return captions


def _captions(
    prompting: Prompting,
    name: str,
    footage: Mapping[str, Footage],
    asker: Asker,
    progress: Progress,
) -> tuple[dict[str, str], list[str], list[str]]:
    """The captions, why the other videos have none, and what in the captions deserves a look."""
    asks = {video: Ask(prompting.prompt, own) for video, own in footage.items()}
    replies = asker.replies(prompting, asks.values(), progress)
    captions, failures, cut_off = {}, [], []
    for video, ask in asks.items():
        reply = replies[ask]
        # Neither database takes half of a surrogate pair, and PostgreSQL takes no NUL.
        if text := reply.text.replace("\0", "").encode(errors="replace").decode():
            captions[video] = text
        else:
            failures.append(f"{video}: {reply.failure or 'The reply was empty.'}")
        cut_off += [video] * reply.cut_off
    notes = find_suspects(name, captions).warnings if captions else []
    if cut_off:
        notes.append(
            f"The limit of {count(prompting.max_tokens, 'token')} (--max-tokens) cut off the "
            f"reply for {count(len(cut_off), 'video')}: {name_some(cut_off)}."
        )
    return captions, failures, notes
