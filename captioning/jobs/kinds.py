"""The kinds of job. Other apps add theirs through the JOB_KINDS setting."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils.module_loading import import_string

if TYPE_CHECKING:
    from captioning.datasets.importing import Report

CPU, GPU = QUEUES = ("cpu", "gpu")


@dataclass(frozen=True)
class Kind:
    # The dotted path of a function of (dataset, progress, **arguments) that returns a Report.
    # Called again after a kill, it must carry on. Its module must not import torch at the top.
    function: str
    queue: str = CPU
    # Kinds whose earlier jobs on the same dataset must end first, since this one reads their work.
    after: tuple[str, ...] = ()

    def load(self) -> "Callable[..., Report]":
        function: Callable[..., Report] = import_string(self.function)
        return function


KINDS = {
    "videos": Kind("captioning.jobs.work.videos", after=("videos",)),
    "extract": Kind("captioning.jobs.work.extract", GPU, ("videos", "extract")),
    "prune": Kind("captioning.jobs.work.prune", GPU),
    "train": Kind("captioning.jobs.work.train", GPU, ("extract", "prune")),
    "caption": Kind("captioning.jobs.work.caption", GPU, ("extract", "train")),
    # One at a time, so that a job that was started twice finds the first one's replies.
    "prompt": Kind("captioning.jobs.work.prompt", GPU, ("videos", "prompt")),
    "metrics": Kind("captioning.jobs.work.metrics", after=("caption", "prompt", "metrics")),
}


def all_kinds() -> dict[str, Kind]:
    return KINDS | {name: Kind(**fields) for name, fields in settings.JOB_KINDS.items()}
