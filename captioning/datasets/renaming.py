"""Renaming a dataset or a part of one, with whatever refers to it by name."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from captioning.captioners.training_sets import ALL
from captioning.datasets.queries import checked_name
from captioning.errors import UserError, count, name_some
from captioning.models import Captioner, Dataset, FeatureSet, Job, System, TrainingSet
from captioning.scores.imported_scores import copy_scores

Named = Dataset | System | FeatureSet | TrainingSet | Captioner

# The kinds of job that name such a thing, and the argument in which they do.
_IN_JOBS: dict[type[Named], dict[str, str]] = {
    Dataset: {},
    System: {"caption": "name"},
    FeatureSet: {"train": "backbone"},
    TrainingSet: {"prune": "name", "train": "training_set"},
    Captioner: {"train": "name", "caption": "captioner"},
}


def noun_of(model: type[Named]) -> str:
    return str(model._meta.verbose_name)


def siblings(model: type[Named], dataset: int | None) -> QuerySet[Any]:
    """The things among which a name is unique."""
    rows: QuerySet[Any] = model._default_manager.all()
    return rows if model in (Dataset, Captioner) else rows.filter(dataset=dataset)


def what_keeps_its_name(thing: Named) -> str:
    match thing:
        case System():
            return (
                "Campaigns that rate it keep the old name, and the imported scores that it has "
                "now, so no result changes."
            )
        case Captioner():
            return "The systems that it has made keep their names."
        case FeatureSet():
            return f"Only the name changes: they are still features of {thing.settings.streams}."
    return ""


@transaction.atomic
def rename(thing: Named, name: str) -> None:
    noun = noun_of(type(thing))
    old, name = thing.name, checked_name(name, noun)
    if name == old:
        return
    if siblings(type(thing), getattr(thing, "dataset_id", None)).filter(name=name).exists():
        raise UserError(f"There is already a {noun} named {name!r}. Choose another name.")
    _rename_in_jobs(thing, name)
    match thing:
        case System():
            _move_scores(thing, name)
        case FeatureSet():
            if "@" in name and name != str(thing.settings):
                raise UserError("A name with @ would pass for other settings. Choose another.")
            thing.dataset.captioners.filter(features=old).update(features=name)
        case TrainingSet():
            if name == ALL:
                raise UserError(f"{ALL!r} means all of the references. Choose another name.")
            thing.dataset.captioners.filter(training_set=old).update(training_set=name)
        case Captioner():
            for system in System.objects.filter(training_record__captioners=thing):
                system.origin = system.origin.replace(
                    f"captioner {old} (", f"captioner {name} (", 1
                )
                system.save(update_fields=["origin"])
    thing.name = name
    # A system's date keys the cached standings. That of features decides which set is the latest.
    thing.save(update_fields=["name", "updated_at"] if isinstance(thing, System) else ["name"])


def _rename_in_jobs(thing: Named, name: str) -> None:
    """So that a job that is resumed carries on with the same thing."""
    arguments = _IN_JOBS[type(thing)]
    jobs = Job.objects.filter(kind__in=arguments)
    if isinstance(thing, System | FeatureSet | TrainingSet):
        jobs = jobs.filter(dataset=thing.dataset)
    for job in jobs:
        named = job.arguments.get(arguments[job.kind])
        if named in (thing.name, name) and not job.finished:
            raise UserError(f"An unfinished job uses the name {named!r}. Cancel or wait first.")
        if named == thing.name:
            job.arguments[arguments[job.kind]] = name
            job.save(update_fields=["arguments"])


def _move_scores(system: System, name: str) -> None:
    """Imported scores go by name, and a campaign looks them up under the name that it knows."""
    dataset = system.dataset
    rated = dict(dataset.campaigns.values_list("name", "systems"))
    changed = copy_scores(dataset, system.name, name)
    if changed and (campaigns := [campaign for campaign in rated if name in rated[campaign]]):
        raise UserError(
            f"That would change {count(changed, 'imported score')} of an earlier {name}, which "
            f"{name_some(campaigns)} rated. Choose another name."
        )
    if not any(system.name in systems for systems in rated.values()):
        dataset.imported_scores.filter(system=system.name).delete()
