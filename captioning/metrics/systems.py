"""Scoring several systems on one set of videos, so that their scores can be compared."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from captioning.errors import UserError, count, name_some
from captioning.metrics import sts
from captioning.metrics.evaluator import Evaluator
from captioning.metrics.learned.options import Means
from captioning.metrics.scores import Scores, overall
from captioning.metrics.settings import QUICK, References
from captioning.support.progress import Progress, silent

CaptionsBySystem = Mapping[str, Mapping[str, str]]


def score_systems(
    references: References,
    captions_by_system: CaptionsBySystem,
    metrics: Iterable[str] = QUICK,
    tokenizer: str = "dacap",
    sts_model: str = sts.DEFAULT,
    progress: Progress = silent,
    means: Means | None = None,
) -> dict[str, Scores]:
    """Score every system on the videos that have references and a caption from any of them.

    With no references at all, that is every video with a caption.
    """
    evaluated, notes = evaluated_references(references, captions_by_system)
    if not references:
        evaluated = without_references(captions_by_system)
    for system, captions in captions_by_system.items():
        if evaluated.keys().isdisjoint(captions):
            raise UserError(
                f"None of {system}'s captions is for a video that has references. Its videos are "
                f"{name_some(captions, 3) or 'none'}; the references' are "
                f"{name_some(references, 3) or 'none'}."
            )
    with Evaluator(evaluated, metrics, tokenizer, sts_model, progress, means) as evaluator:
        scored = evaluator.score_all(captions_by_system)
    return {name: replace(one, notes=(*notes, *one.notes)) for name, one in scored.items()}


def without_references(captions_by_system: CaptionsBySystem) -> References:
    return dict.fromkeys(sorted(set[str]().union(*captions_by_system.values())), ())


def evaluated_references(
    references: References, captions_by_system: CaptionsBySystem
) -> tuple[References, list[str]]:
    """The references of the videos that some system captions, and a note on the others.

    A references file often holds every split, and pycocoevalcap too scores only what is captioned.
    """
    captioned = set[str]().union(*captions_by_system.values())
    described = {video: texts for video, texts in references.items() if texts}
    evaluated = {video: texts for video, texts in described.items() if video in captioned}
    left_out = [video for video in described if video not in captioned]
    if not left_out or not evaluated:
        return evaluated, []
    return evaluated, [
        f"The scores cover {len(evaluated):,} of {count(len(described), 'video')} with references. "
        f"No system has a caption for the other {len(left_out):,}: {name_some(left_out)}."
    ]


def corpus_table(systems: Mapping[str, Scores]) -> dict[str, dict[str, float | None]]:
    """Each system's corpus scores, with Overall where its four metrics are there."""
    table = {name: dict(scores.corpus) for name, scores in systems.items()}
    overalls = overall(table)
    if any(value is not None for value in overalls.values()):
        for name, row in table.items():
            row["Overall"] = overalls[name]
    return table


def collected_notes(systems: Mapping[str, Scores]) -> list[str]:
    """Each note once, with the names of the systems it is about unless it is about all."""
    about: dict[str, list[str]] = {}
    for name, scores in systems.items():
        for note in scores.notes:
            about.setdefault(note, []).append(name)
    return [
        note
        if len(names) == len(systems) or note.startswith(f"{names[0]}: ")
        else f"{', '.join(names)}: {note}"
        for note, names in about.items()
    ]
