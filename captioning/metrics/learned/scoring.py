"""Running a learned metric over several systems, with each different caption scored once."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

import numpy as np

from captioning.errors import UserError, count, name_some
from captioning.metrics.learned import facts, judge, match, wmd
from captioning.metrics.learned.options import Case, Means, MetricOptions
from captioning.metrics.ngrams.index import Floats
from captioning.networks.pretrained import folders_digest
from captioning.support.memo import key_of
from captioning.support.progress import Progress

# The judge comes first, so that its requests are agreed to before any long wait.
LEARNED = {"judge": judge, "wmd": wmd, "match": match, "facts": facts}
# So many captions are scored together, and then kept.
AT_ONCE = 128
MODEL_LABELLED = "Judge is model-labelled: it is the opinion of {}, and no person's rating."


class Scorer(Protocol):
    def score(self, cases: Sequence[Case]) -> list[list[float]]: ...


def sees_video(metric: str, options: MetricOptions) -> bool:
    """Such a metric reads no references."""
    return metric == "match" or (metric == "judge" and options.judge_frames > 0)


def columns(metric: str, options: MetricOptions) -> tuple[str, ...]:
    return judge.columns(options) if metric == "judge" else LEARNED[metric].COLUMNS


def details(metric: str, options: MetricOptions, sts_model: str) -> str:
    """For the signature."""
    if metric == "judge":
        return judge.details(options)
    model = _model(metric, options, sts_model)
    return "-".join(filter(None, [model, folders_digest(model)[:8], LEARNED[metric].DETAILS]))


def check(metric: str, videos: Sequence[str], means: Means) -> None:
    """Refuse now what would fail only after other metrics had been waited for."""
    if metric == "judge":
        judge.prompting(means.options)
    if sees_video(metric, means.options) and means.footage.keys().isdisjoint(videos):
        raise UserError(
            f"The metric {metric} needs the videos' files (--videos), and has none for "
            f"{name_some(videos, 3)}."
        )


def score_learned(
    metric: str,
    references: Mapping[str, Sequence[str]],
    systems: Mapping[str, Mapping[str, str]],
    means: Means,
    sts_model: str,
    progress: Progress,
) -> dict[str, dict[str, Floats]]:
    """By system and column, a value for each video of `references`, or NaN."""
    names, sees = columns(metric, means.options), sees_video(metric, means.options)
    values = {system: np.full((len(names), len(references)), np.nan) for system in systems}
    places: dict[Case, list[tuple[str, int]]] = {}
    for row, (video, texts) in enumerate(references.items()):
        seen = ((), means.footage.get(video)) if sees else (tuple(sorted(texts)), None)
        for system, captions in systems.items() if any(seen) else ():
            if caption := captions.get(video, "").strip():
                places.setdefault(Case(caption, *seen), []).append((system, row))
            else:
                values[system][:, row] = 0
    cases = list(places)
    if metric == "judge":
        rows = judge.score(cases, means, progress)
    else:
        rows = _remembered(metric, cases, means, sts_model, progress)
    for case, own in zip(cases, rows, strict=True):
        for system, row in places[case]:
            values[system][:, row] = own
    return {system: dict(zip(names, own, strict=True)) for system, own in values.items()}


def notes_on(metric: str, videos: Sequence[str], values: Floats, means: Means) -> list[str]:
    notes = [MODEL_LABELLED.format(means.options.judge_model)] * (metric == "judge")
    if lacking := [video for video, value in zip(videos, values, strict=True) if np.isnan(value)]:
        causes = ["file"] * sees_video(metric, means.options) + ["reply"] * (metric == "judge")
        notes.append(
            f"{metric.capitalize()} leaves out {len(lacking):,} of {count(len(videos), 'video')}, "
            f"for want of a {' or '.join(causes)} that can be read: {name_some(lacking)}."
        )
    return notes


def _model(metric: str, options: MetricOptions, sts_model: str) -> str:
    return {"wmd": sts_model, "match": options.match_model, "facts": options.facts_model}[metric]


def _remembered(
    metric: str, cases: list[Case], means: Means, sts_model: str, progress: Progress
) -> list[list[float]]:
    model, memo = _model(metric, means.options, sts_model), means.asker.memo
    how = metric, details(metric, means.options, sts_model)
    keys = [key_of(how, c.caption, c.references, c.footage and c.footage.digest) for c in cases]
    rows = memo.recall(keys)
    if wanted := [(key, case) for key, case in zip(keys, cases, strict=True) if key not in rows]:
        stage = f"Scoring {metric}"
        progress(stage, len(rows), len(keys))
        kinds: dict[str, Callable[[str], Scorer]]
        kinds = {"wmd": wmd.Wmd, "match": match.Match, "facts": facts.Facts}
        scorer = kinds[metric](model)
        for start in range(0, len(wanted), AT_ONCE):
            some = dict(wanted[start : start + AT_ONCE])
            new = dict(zip(some, scorer.score(list(some.values())), strict=True))
            memo.keep({key: row for key, row in new.items() if np.isfinite(row).all()})
            rows |= new
            progress(stage, len(rows), len(keys))
    return [rows[key] for key in keys]
