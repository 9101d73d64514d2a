"""A campaign's result: people's ranking, beside the automatic metrics of the same captions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from assessment.collection.dataframes import finished_assignments
from assessment.collection.record import campaign_record
from assessment.collection.saving import WATCH_TOLERANCE_SECONDS
from assessment.collection.texts import questions_of
from assessment.collection.verdicts import review_finished_hits
from assessment.formats.ratings import write_ratings
from assessment.method.columns import Numbers
from assessment.method.design import check_method
from assessment.method.questions import OVERALL
from assessment.method.ranking.metric_correlation import judge_questions, trust_in_metrics
from assessment.method.result import Result
from assessment.method.scoring import score
from assessment.method.signature import Role
from assessment.models import Assignment, Campaign
from captioning.datasets.leakage import leakage_notes
from captioning.datasets.queries import captions_of
from captioning.errors import UserError
from captioning.metrics.analysis.correlation import Trust, correlate
from captioning.metrics.scores import COLUMNS, Scores
from captioning.metrics.settings import QUICK, chosen_metrics
from captioning.metrics.systems import collected_notes, corpus_table
from captioning.prompted.asking import Asker
from captioning.scores.stored_scores import (
    NOT_COMPUTED,
    keep_options,
    metric_options,
    scores_stamp,
    stored_scores,
)
from captioning.support.cache import recall, remembered
from captioning.support.memo import key_of
from captioning.support.progress import Progress, silent

# The quick metrics take under a second for this many. A longer caption counts as several.
FEW_CAPTIONS, SHORT_CHARACTERS = 10_000, 200
CLIPS_MEASURED = 20
SIMULATED_NOTE = (
    "Simulated: this campaign's clips are drawn, and the assessors named simulated are programs."
)


@dataclass(frozen=True)
class Findings:
    result: Result
    # Over the campaign's whole split, not only the videos that people rated.
    scores: dict[str, Scores]
    trust: Trust
    notes: tuple[str, ...]
    simulated: bool
    # The seconds played, for each rating that was given sooner than its HIT asked.
    cut_short: Numbers
    # Changes whenever anything above does.
    stamp: str
    # The metrics that the table is to show. None: all.
    columns: tuple[str, ...] | None = None
    # Those of the notes that must stay with the scores wherever they go.
    warnings: tuple[str, ...] = ()
    # With several questions, how the metrics follow each. `trust` is for the overall score.
    trust_by_question: Mapping[str, Trust] = field(default_factory=dict)
    # Where these are one of the `views` of a study's findings, those.
    whole: "Findings | None" = None

    @property
    def study(self) -> Result:
        """The result with all its questions."""
        return (self.whole or self).result

    @property
    def views(self) -> list[str]:
        """The overall score and each question, if there are several."""
        return [OVERALL, *self.study.questions] if len(self.study.questions) > 1 else []

    @property
    def view(self) -> str:
        return self.result.question or OVERALL

    def on(self, question: str | None) -> "Findings":
        """With one question's result and correlations in place of the overall ones."""
        if not question or not self.study.systems:
            return self
        whole = self.whole or self
        if question not in (known := [OVERALL, *self.study.questions]):
            raise UserError(f"There is no question {question!r}. Choose from {', '.join(known)}.")
        if not self.views:
            return self
        if question == OVERALL:
            return replace(whole, result=replace(self.study, headline_question=None), whole=whole)
        result = self.study.questions[question]
        own = [f"On {question}: {note}" for note in result.notes if note not in self.study.notes]
        return replace(
            whole,
            result=result,
            trust=whole.trust_by_question.get(question, whole.trust),
            notes=(*whole.notes, *own),
            stamp=f"{whole.stamp}-{known.index(question)}",
            whole=whole,
        )

    @property
    def metrics(self) -> dict[str, dict[str, float | None]]:
        return corpus_table(self.scores)

    @property
    def metrics_signature(self) -> str:
        return next(iter(self.scores.values())).signature

    @cached_property
    def rated_videos(self) -> set[str]:
        """Those on which a kept assessor rated a system."""
        captions = self.result.captions
        return set(captions["video"][~captions["human"]].unique().tolist())

    def awaits(self, metrics: Iterable[str]) -> bool:
        """Whether any of these is yet to be computed."""
        names = [name for metric in chosen_metrics(metrics) for name in COLUMNS[metric]]
        return any(
            name not in own.corpus or own.unavailable.get(name) == NOT_COMPUTED
            for own in self.scores.values()
            for name in names
        )

    def rated_captions(self) -> pd.DataFrame:
        """A row for each rated caption: system, video, raw, z, ratings, and `metric:NAME`s."""
        captions = self.result.captions
        rated = captions[~captions["human"]].drop(columns="human")
        # Under a prefix, since an imported metric may have any name.
        scored = pd.concat(
            pd.DataFrame(scores.per_video, pd.RangeIndex(len(scores.videos)))
            .add_prefix("metric:")
            .assign(system=system, video=scores.videos)
            for system, scores in self.scores.items()
        )
        keys = {"system": str, "video": str}
        return rated.astype(keys).merge(scored.astype(keys), "left", on=list(keys))

    def to_dict(self) -> dict[str, Any]:
        if self.whole:
            return self.whole.to_dict()
        document, metrics = self.result.to_dict(), self.metrics
        for question, own in document["questions"].items():
            own["trust"] = self.trust_by_question.get(question, self.trust).to_dict()
        for system in (*document["systems"], *document["out_of_competition"]):
            system["metrics"] = metrics[system["name"]]
        return document | {
            "metrics_signature": self.metrics_signature,
            "trust": self.trust.to_dict(),
            "notes": list(self.notes),
        }


def campaign_result(campaign: Campaign, method: str | None = None) -> Result:
    """The finished HITs, read by the campaign's own method or by the other."""
    return _read_ratings(campaign, method or campaign.method)[0]


def _read_ratings(campaign: Campaign, method: str) -> tuple[Result, Numbers]:
    check_method(method)
    review_finished_hits(campaign)
    campaign.refresh_from_db(
        fields=["revision", "panel_only", "systems", "labels", "roles", "later_designs"]
    )

    def compute() -> tuple[Result, Numbers]:
        ratings, overrules, settings = campaign_record(campaign)
        result = score(ratings, method, False, overrules, settings)
        return result, _cut_short(campaign, ratings)

    return remembered(f"ratings/{campaign.revision}/{method}", compute)


def _cut_short(campaign: Campaign, ratings: pd.DataFrame) -> Numbers:
    short = ratings[ratings["seconds"] < ratings["video_seconds"] - WATCH_TOLERANCE_SECONDS]
    short = short.drop_duplicates(["assessor", "item"])
    terms = finished_assignments(campaign).exclude(min_watch=None)
    asked = {
        (assessor, str(hit)): seconds
        for assessor, hit, seconds in terms.values_list(
            "assessor__pseudonym", "hit__number", "min_watch"
        )
    }
    least = [asked.get(key, np.inf) for key in zip(short["assessor"], short["hit"], strict=True)]
    played = short["seconds"].to_numpy(float)
    return np.asarray(played[played < np.array(least, float) - WATCH_TOLERANCE_SECONDS])


def campaign_scores(
    campaign: Campaign,
    metrics: Iterable[str] = QUICK,
    progress: Progress = silent,
    changes: Mapping[str, Any] | None = None,
    asker: Asker | None = None,
) -> dict[str, Scores]:
    """The metrics of the campaign's own copy of its captions, computing those asked for.

    The models are the dataset's, after any `changes` to its `MetricOptions`. The judge is asked
    what the campaign asks people.
    """
    clips = list(campaign.clips.values_list("name", "references", "captions"))
    references = {name: texts for name, texts, _ in clips if texts}
    captions: dict[str, dict[str, str]] = {
        system: {} for system in campaign.systems if campaign.roles.get(system) != Role.WITHDRAWN
    }
    for name, _, own in clips:
        for system, by_video in captions.items():
            by_video[name] = own[system]
    dataset, shown = campaign.dataset, campaign.shown_systems
    chosen = metric_options(dataset, changes)
    options = replace(chosen, questions=judge_questions(questions_of(campaign)))
    scores = stored_scores(
        references, captions, metrics, True, progress, dataset=dataset, options=options, asker=asker
    )
    if changes:
        keep_options(dataset, chosen)
    return {shown[system]: own for system, own in scores.items()}


def campaign_findings(campaign: Campaign, method: str | None = None, wait: bool = True) -> Findings:
    """The result with every metric that is stored. Slow ones come from `campaign_scores`.

    Without `wait`, a large campaign's findings have no `scores` until a call has waited for them.
    """
    result, cut_short = _read_ratings(campaign, method or campaign.method)
    stored, read = _scores_stamp(campaign), f"{campaign.revision}-{result.method}"
    notes = [SIMULATED_NOTE] * campaign.simulated + [*result.notes, *campaign.notes]
    notes += remembered(f"leakage/{campaign.revision}", lambda: _later_leakage_notes(campaign))
    leakage = [_renamed(note, campaign) for note in notes if "its captioner" in note]
    shown = repr([campaign.shown_systems, campaign.roles, campaign.held_rounds.values("pk").last()])
    by_question: dict[str, Trust] = {}
    if not wait and _is_large(campaign) and not recall(f"trust/{read}-{stored}"):
        scores, trust, stamp = {}, correlate({}, {}), read
    else:
        # The first call may compute scores, which changes the stamp that later calls look for.
        _held_scores(campaign, campaign.token, stored, shown)
        stored = _scores_stamp(campaign)
        scores, stamp = _held_scores(campaign, campaign.token, stored, shown), f"{read}-{stored}"
        trust = remembered(f"trust/{stamp}", lambda: trust_in_metrics(result, scores))
        if len(result.questions) > 1:
            by_question = remembered(
                f"trust-by-question/{stamp}",
                lambda: {q: trust_in_metrics(own, scores) for q, own in result.questions.items()},
            )
    on_metrics = collected_notes(scores)
    return Findings(
        result,
        scores,
        trust,
        (*(_renamed(note, campaign) for note in notes), *on_metrics),
        campaign.simulated,
        cut_short,
        stamp,
        None if campaign.columns is None else tuple(campaign.columns),
        (*leakage, *on_metrics),
        by_question,
    )


def _is_large(campaign: Campaign) -> bool:
    sample = campaign.clips.values_list("captions", flat=True)[:CLIPS_MEASURED]
    lengths = [len(text) for captions in sample for text in captions.values()]
    weight = max(sum(lengths) / (len(lengths) or 1) / SHORT_CHARACTERS, 1)
    return campaign.clips.count() * len(campaign.systems) * weight > FEW_CAPTIONS


def _scores_stamp(campaign: Campaign) -> str:
    """The judge's scores belong to the questions as they are worded."""
    return key_of(scores_stamp(campaign.dataset), judge_questions(questions_of(campaign)))


def _renamed(note: str, campaign: Campaign) -> str:
    """A note about one system begins with its name in the dataset."""
    for system in sorted(campaign.systems, key=len, reverse=True):
        if note.startswith((f"{system} ", f"{system}:", f"{system}'s ")):
            return campaign.shown_systems[system] + note.removeprefix(system)
    return note


def _later_leakage_notes(campaign: Campaign) -> list[str]:
    """Those that a campaign lacks because it was made before captioners' videos were recorded."""
    made = campaign.dataset.systems.filter(name__in=campaign.systems).exclude(training_record=None)
    if not (names := list(made.values_list("name", flat=True))):
        return []
    copied = dict(campaign.clips.values_list("name", "captions"))
    unchanged = [
        system
        for system, own in captions_of(campaign.dataset, "all", names).items()
        if all(own.get(video) == captions[system] for video, captions in copied.items())
    ]
    notes = leakage_notes(campaign.dataset, unchanged, copied)
    return [note for note in notes if note not in campaign.notes]


@lru_cache(maxsize=4)
def _held_scores(campaign: Campaign, *key: str) -> dict[str, Scores]:
    """In memory, as they are large. A campaign's captions never change, so ratings leave them."""
    return campaign_scores(campaign)


def ratings_csv(campaign: Campaign, unfinished: bool = False) -> str:
    """The ratings file. Without unfinished HITs, `dacap score` gets the same result from it."""
    chosen = Assignment.objects.filter(hit__campaign=campaign) if unfinished else None
    return write_ratings(*campaign_record(campaign, chosen))
