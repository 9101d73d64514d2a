"""What each kind of job does: one call, from arguments that JSON can hold to a report."""

from collections.abc import Sequence
from inspect import signature
from typing import Any

from captioning.captioners import training_sets
from captioning.captioners.feature_sets import extract_features, extraction_report
from captioning.captioners.generating import caption_dataset, caption_notes
from captioning.captioners.options import TrainingOptions
from captioning.captioners.prompting import prompt_dataset
from captioning.captioners.training import train_captioner
from captioning.datasets.importing import Report
from captioning.datasets.importing_videos import add_videos
from captioning.datasets.queries import usual_split
from captioning.errors import UserError, count
from captioning.formats.captions import FieldChoice
from captioning.jobs.uploads import attached_path, uploaded_paths
from captioning.metrics.settings import QUICK
from captioning.metrics.systems import collected_notes
from captioning.models import Captioner, Dataset, StoredMemo
from captioning.prompted.asking import NOTHING_DUE, Asker, Due, at_most, requests_due
from captioning.prompted.settings import Prompting
from captioning.scores.stored_scores import metric_options, score_dataset
from captioning.support.progress import Progress
from captioning.video.settings import DEFAULT_BACKBONE, DEFAULT_FRAMES, FeatureSettings


def videos(
    dataset: Dataset,
    progress: Progress,
    uploads: str,
    replace: bool = False,
    id_field: str | None = None,
    text_field: str | None = None,
    doc_ids: str | None = None,
) -> Report:
    with uploaded_paths(uploads) as paths, attached_path(doc_ids) as mapping:
        choice = FieldChoice(id_field=id_field, text_field=text_field, doc_ids=mapping)
        return add_videos(dataset, paths, replace=replace, progress=progress, **choice)


def extract(
    dataset: Dataset,
    progress: Progress,
    backbone: str = DEFAULT_BACKBONE,
    motion: str | None = None,
    frames: int = DEFAULT_FRAMES,
    every: int | None = None,
    split: str | None = None,
) -> Report:
    settings = FeatureSettings(backbone, motion, frames, every)
    return extraction_report(extract_features(dataset, settings, split, progress), split)


def prune(
    dataset: Dataset, progress: Progress, strategy: str, name: str | None = None, seed: int = 0
) -> Report:
    return Report(training_sets.prune(dataset, strategy, name, seed, progress).summary)


def train(dataset: Dataset, progress: Progress, *ordered: Any, **named: Any) -> Report:
    chosen = TrainingOptions(*ordered, **named)
    captioner = train_captioner(dataset, progress=progress, **vars(chosen))
    summary = f"{captioner.name} is trained, and keeps epoch {captioner.best_epoch}"
    return Report(summary, captioner.notes)


# `start_job` holds a job's arguments to its signature, so this one spells out the declared ones.
_parameters = [*signature(train).parameters.values()][:2]
_parameters += signature(TrainingOptions).parameters.values()
vars(train)["__signature__"] = signature(train).replace(parameters=_parameters)


def caption(
    dataset: Dataset,
    progress: Progress,
    captioner: str,
    split: str | None = None,
    beam: int = 1,
    name: str | None = None,
    replace: bool = False,
) -> Report:
    split = split or usual_split(dataset)
    # Not `find_captioner`, whose message would list every dataset's captioners on the job's page.
    if not (found := Captioner.objects.filter(name=captioner).first()):
        raise UserError(f"There is no captioner named {captioner!r}.")
    system = caption_dataset(found, dataset, split, beam, progress, name=name, replace=replace)
    summary = f"{system.name}: {count(system.captions.count(), 'caption')}"
    return Report(summary, caption_notes(system, split))


def prompt(
    dataset: Dataset,
    progress: Progress,
    name: str,
    options: dict[str, Any],
    split: str | None = None,
    replace: bool = False,
    requests: int = 0,
) -> Report:
    """`options` are a `Prompting`'s, and `requests` is the number that was agreed to."""
    prompting, asker = Prompting(**options), job_asker(requests)
    return prompt_dataset(prompting, dataset, name, asker, split, progress, replace=replace)


def job_asker(requests: int) -> Asker:
    return Asker(StoredMemo(), at_most(requests), owns_key=False)


def metrics(
    dataset: Dataset,
    progress: Progress,
    split: str | None = None,
    metrics: Sequence[str] = (*QUICK, "meteor"),
    options: dict[str, Any] | None = None,
    requests: int = 0,
) -> Report:
    """`options` are changes to the dataset's `MetricOptions`."""
    chosen = metric_options(dataset, options) if options else None
    scores = score_dataset(
        dataset, split, metrics, progress, options=chosen, asker=job_asker(requests)
    )
    return Report(f"Scored {count(len(scores), 'system')}", collected_notes(scores))


def requests_of(kind: str, dataset: Dataset, **arguments: Any) -> Due:
    """What a `prompt` or `metrics` job would send to an endpoint. It also checks the options."""
    options, split = arguments.get("options") or {}, arguments.get("split")
    if kind == "prompt" and (prompting := Prompting(**options)).endpoint:
        name, replace = arguments["name"], arguments.get("replace", False)
        return requests_due(
            StoredMemo(),
            lambda asker: prompt_dataset(prompting, dataset, name, asker, split, replace=replace),
        )
    if kind == "metrics":
        chosen = metric_options(dataset, options)
        if "judge" in arguments.get("metrics", ()):
            return requests_due(
                StoredMemo(),
                lambda asker: score_dataset(dataset, split, ["judge"], options=chosen, asker=asker),
            )
    return NOTHING_DUE
