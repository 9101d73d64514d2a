"""Training a captioner on a dataset, and exporting or deleting it."""

import json
import shutil
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.db import transaction
from safetensors import SafetensorError

from captioning.captioners.feature_sets import choose_features, load_features
from captioning.captioners.options import TrainingOptions
from captioning.captioners.training_sets import training_references
from captioning.datasets.leakage import marks_of
from captioning.datasets.queries import checked_name, find_named, references_of
from captioning.errors import UserError, count, name_some
from captioning.models import Captioner, Dataset, Split, TrainingRecord
from captioning.networks.settings import Settings
from captioning.support.progress import Progress, silent
from captioning.support.storage import (
    delete_folder,
    local_file,
    local_folder,
    random_name,
    store_file,
    store_folder,
)

if TYPE_CHECKING:
    from captioning.networks.training.run import Training

CHECKPOINT_SECONDS = 10.0
# Where saving is slow, checkpoints are spaced out so that they take this share of the time.
CHECKPOINT_SHARE = 0.02


def train_captioner(
    dataset: Dataset, *, word_vectors: Path | None = None, progress: Progress = silent, **given: Any
) -> Captioner:
    """Train on the train split, and keep the epoch that does best on the validate split.

    It takes any of the `TrainingOptions`. Called again with the same settings and data, it
    resumes an unfinished run, and returns a finished one as it is. Videos that have no features
    are left out, with a note. `replace` never discards another dataset's captioner.
    """
    chosen = TrainingOptions(**given)
    name, training_set = checked_name(chosen.name, "captioner"), chosen.training_set
    settings = chosen.settings()
    if not (references := training_references(dataset, training_set)):
        raise UserError(
            f"The train split of {dataset.name} is empty: none of its videos has a reference. "
            "Add references, then split the dataset if their file gives no split."
        )
    held_out = references_of(dataset, Split.VALIDATE)
    feature_set = choose_features(dataset, chosen.backbone)
    described = set(feature_set.arrays.values_list("video__name", flat=True))
    if described.isdisjoint(references):
        raise UserError(
            f"No video of {dataset.name}'s train split has {feature_set} features. "
            "Extract or add them."
        )
    wanted = [*references, *held_out]
    notes = _leave_out_others(described, {Split.TRAIN: references, Split.VALIDATE: held_out})
    if notes:
        progress("Videos with features", len(references) + len(held_out), len(wanted))
    features = load_features(feature_set, [*references, *held_out])

    from captioning.networks.training.examples import Examples
    from captioning.networks.training.run import Training

    examples = Examples(references, features), Examples(held_out, features)
    training = Training(settings, *examples, word_vectors)
    training.notes += notes
    captioner = _resumable(dataset, name, training, chosen.replace) or Captioner.objects.create(
        name=name,
        dataset=dataset,
        training_set=training_set or "",
        features=feature_set.name,
        settings=asdict(training.settings),
        fingerprint=training.fingerprint,
        epochs=training.epochs,
        notes=training.notes,
    )
    record = _record_videos(captioner, dataset, training)
    if captioner.finished:
        return captioner

    keeper = _Keeper(captioner, training)
    keeper.resume(progress)
    trained = training.run(progress, keeper.keep)
    trained.record["data"] |= {"dataset": dataset.name, "training_set": training_set or "all"}
    trained.record |= {
        "name": name,
        "videos": record.videos,
        "features": feature_set.settings.to_dict(),
        "backbone_digest": feature_set.settings.weights_digest(),
    }
    folder = f"{captioner.storage_prefix}/model"
    with tempfile.TemporaryDirectory() as scratch:
        trained.save(Path(scratch))
        store_folder(Path(scratch), folder)
    keeper.update(folder=folder, checkpoint="", best_epoch=trained.record["best_epoch"])
    delete_folder(keeper.prefix)
    return captioner


def _leave_out_others(described: set[str], splits: Mapping[str, dict[str, list[str]]]) -> list[str]:
    """Keep only these videos in each split's references, and say which went."""
    notes = []
    for split, references in splits.items():
        if lacking := sorted(references.keys() - described):
            notes.append(
                f"Left out for lack of features: {len(lacking):,} of the {split} split's "
                f"{count(len(references), 'video')} ({name_some(lacking)})."
            )
        for video in lacking:
            del references[video]
    return notes


@transaction.atomic
def _record_videos(captioner: Captioner, dataset: Dataset, training: "Training") -> TrainingRecord:
    """An equal fingerprint means equal data, so this also fills in a record that was unknown."""
    before = captioner.training_record
    if before and None not in before.videos.values():
        return before
    captioner.training_record = record = dataset.training_records.create(
        fingerprint=training.fingerprint,
        trained=marks_of(dataset, training.train.videos),
        selected=marks_of(dataset, training.validate.videos if training.validates else ()),
    )
    captioner.save(update_fields=["training_record"])
    if before:
        before.systems.update(training_record=record)
    return record


def refuse_foreign_name(dataset: Dataset, name: str) -> None:
    """Captioners' names are shared by all datasets, so one that is taken may be a colleague's."""
    if known := Captioner.objects.filter(name=name).exclude(dataset=dataset).first():
        owner = "another dataset" if known.dataset else "a deleted dataset"
        raise UserError(
            f"The captioner {name!r} was trained on {owner}, so training on {dataset.name} never "
            "discards it. Choose another name (--name), or first rename or delete that one."
        )


def _resumable(
    dataset: Dataset, name: str, training: "Training", replace: bool
) -> Captioner | None:
    """The run of that name if it is this very run. Otherwise the name is freed, or refused."""
    if not (known := Captioner.objects.filter(name=name).first()):
        return None
    if known.fingerprint == training.fingerprint and not (replace and known.finished):
        return known
    refuse_foreign_name(dataset, name)
    if not replace and (known.finished or known.checkpoint):
        state = "trained" if known.finished else "partly trained"
        stored, asked = asdict(Settings(**known.settings)), asdict(training.settings)
        others = [f"{key}={value}" for key, value in stored.items() if value != asked[key]]
        cause = f"other settings ({', '.join(others)})" if others else "other data"
        raise UserError(
            f"A captioner named {name!r} is already {state}, with {cause}. "
            "Choose another name (--name), or discard that one (--replace)."
        )
    delete_captioner(known)
    return None


class _Keeper:
    """Keeps a run's curves in its row, and its latest checkpoint in the storage."""

    def __init__(self, captioner: Captioner, training: "Training") -> None:
        self.captioner, self.training = captioner, training
        self.prefix = f"{captioner.storage_prefix}/checkpoints"
        self.due = time.monotonic() + CHECKPOINT_SECONDS

    def resume(self, progress: Progress) -> None:
        if self.captioner.checkpoint:
            # Without its checkpoint the run starts again, and still ends at the same result.
            with (
                suppress(FileNotFoundError, SafetensorError),
                local_file(self.captioner.checkpoint) as path,
            ):
                self.training.restore(path)
            progress("Resuming", self.training.step, self.training.steps)

    def keep(self) -> None:
        if (started := time.monotonic()) >= self.due:
            self._checkpoint()
            now = time.monotonic()
            self.due = now + max(CHECKPOINT_SECONDS, (now - started) / CHECKPOINT_SHARE)
        elif len(self.training.curves) != len(self.captioner.curves):
            self.update()

    def update(self, **fields: object) -> None:
        run = self.training
        fields |= {"curves": run.curves, "tagger_map": run.tagger_map, "notes": run.notes}
        if not Captioner.objects.filter(pk=self.captioner.pk).update(**fields):
            delete_folder(self.captioner.storage_prefix)
            raise UserError(f"{self.captioner.name} was deleted or replaced while it trained.")
        self.captioner.refresh_from_db()

    def _checkpoint(self) -> None:
        """The row names a checkpoint only once it is whole, and the one before stays till then."""
        before, folder = self.captioner.checkpoint, random_name(self.prefix)
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch) / "state.safetensors"
            self.training.save(path)
            self.update(checkpoint=store_file(path, f"{folder}/{path.name}"))
        if before:
            delete_folder(before.rpartition("/")[0])


def find_captioner(name: str) -> Captioner:
    return find_named(Captioner.objects.all(), name, "captioner")


def trained_folder(captioner: Captioner) -> str:
    if not captioner.finished:
        raise UserError(
            f"{captioner.name} has finished {len(captioner.curves)} of {captioner.epochs} epochs. "
            "If it has stopped, training it again with the same settings resumes it."
        )
    return captioner.folder


def export_captioner(captioner: Captioner, folder: Path) -> None:
    """Copy the portable folder, which `dacap caption FOLDER` reads on any machine."""
    from captioning.networks.models.captioner import DESCRIPTION

    with local_folder(trained_folder(captioner)) as stored:
        folder.mkdir(parents=True, exist_ok=True)
        for path in stored.iterdir():
            shutil.copyfile(path, folder / path.name)
    # The stored folder is as training left it: its name or its record may have changed since.
    description = json.loads((folder / DESCRIPTION).read_bytes()) | {"name": captioner.name}
    if record := captioner.training_record:
        description["videos"] = record.videos
    (folder / DESCRIPTION).write_text(json.dumps(description, indent=1), encoding="utf-8")


def delete_captioner(captioner: Captioner) -> None:
    """The systems that it made keep their captions."""
    prefix = captioner.storage_prefix
    captioner.delete()
    delete_folder(prefix)
