"""The training-data study of Smeaton et al. (2019): does pruning references help a captioner?"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from assessment.campaigns.creating import create_campaign
from assessment.campaigns.options import CampaignOptions
from assessment.method.design import Method
from assessment.models import Campaign, State
from captioning.captioners.feature_sets import choose_features
from captioning.captioners.generating import caption_dataset, caption_notes, captionable
from captioning.captioners.options import TrainingOptions
from captioning.captioners.training import train_captioner
from captioning.captioners.training_sets import Strategy, prune
from captioning.datasets.queries import (
    PLAYABLE,
    captions_of,
    checked_name,
    references_of,
    usual_split,
    videos_in,
)
from captioning.errors import UserError
from captioning.metrics import sts
from captioning.metrics.analysis.bootstrap import Uncertainty, bootstrap
from captioning.metrics.scores import Scores
from captioning.metrics.settings import QUICK, chosen_metrics
from captioning.models import Dataset, FeatureSet, Split, TrainingSet
from captioning.networks.settings import Settings
from captioning.scores.stored_scores import stored_scores
from captioning.support.progress import Progress, silent

PRUNED = {"HOM": Strategy.HOMOGENEOUS, "DIV": Strategy.DIVERSE, "RAND": Strategy.RANDOM}


@dataclass(frozen=True)
class Study:
    training_sets: list[TrainingSet]
    steps: int
    systems: list[str]
    scores: dict[str, Scores]  # empty, as `uncertainty` is None, with no test references
    uncertainty: Uncertainty | None
    campaign: Campaign | None
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {
            "training_sets": {
                made.name: {"pruned": made.pruned, "total": made.total}
                for made in self.training_sets
            },
            "steps": self.steps,
            "systems": {name: scores.corpus for name, scores in self.scores.items()},
            "signature": next((scores.signature for scores in self.scores.values()), None),
            "bootstrap": self.uncertainty and self.uncertainty.to_dict(),
            "campaign": self.campaign and self.campaign.name,
        }


def run_study(
    dataset: Dataset,
    *,
    name: str | None = None,
    model: str = Settings.model,
    test_dataset: Dataset | None = None,
    split: str | None = None,
    sentence_model: str = sts.DEFAULT,
    metrics: Iterable[str] = (*QUICK, "meteor"),
    method: str = Method.GUARDED,
    videos: int | None = None,
    progress: Progress = silent,
    **training: Any,
) -> Study:
    """Prune three ways, train NAME-ALL, -HOM, -DIV and -RAND, score them, and build a campaign.

    It takes the `TrainingOptions`, but for `training_set`.
    Every stage keeps its work, so the same call resumes a study that was stopped.
    """
    name = checked_name(name or f"{dataset.name}-{model}", "study")
    tested = test_dataset or dataset
    split = split or (Split.TEST.value if tested == dataset else usual_split(tested))
    # Whatever would fail after hours of training fails now.
    metrics = chosen_metrics(metrics)
    CampaignOptions(method=method, videos=videos)
    chosen = TrainingOptions(model, name, training_set=None, **training)
    # Drawing references by their consensus would prune ALL's outliers too.
    changes = {"consensus": 0, **(chosen.options or {})}
    settings, seed = replace(chosen, options=changes).settings(), chosen.seed
    features = choose_features(dataset, chosen.backbone)
    _check_can_caption(tested, split, features)

    training_sets = {
        label: prune(dataset, strategy, None, seed, progress, sentence_model)
        for label, strategy in PRUNED.items()
    }
    steps = _steps(settings, training_sets["HOM"].total)
    systems, notes = [], []
    for label, training_set in {"ALL": None, **training_sets}.items():

        def report(stage: str, done: int, total: int, label: str = label) -> None:
            progress(f"{label}: {stage}", done, total)

        own = replace(
            chosen,
            name=f"{name}-{label}",
            training_set=training_set.name if training_set else None,
            backbone=features.name,
            options=changes | {"epochs": 0, "steps": steps},
        )
        captioner = train_captioner(dataset, progress=report, **vars(own))
        # Consent to discard an earlier study does not reach an imported system of the same name.
        imported = tested.systems.filter(name=captioner.name, training_record=None).exists()
        system = caption_dataset(
            captioner, tested, split, progress=report, replace=chosen.replace and not imported
        )
        notes += [*captioner.notes, *caption_notes(system, split)]
        systems.append(system.name)

    stored = captions_of(tested, split, systems)
    captions = {system: stored[system] for system in systems}
    scores, uncertainty = {}, None
    if references := references_of(tested, split):
        scores = stored_scores(references, captions, metrics, progress=progress)
        uncertainty = bootstrap(scores, seed=seed)
        notes += [*(note for own in scores.values() for note in own.notes), *uncertainty.warnings]
    else:
        notes.append(f"No metrics: the videos captioned in {tested.name} have no references.")

    campaign = None
    try:
        title = name if tested == dataset else f"{name}-{tested.name}"
        campaign = _campaign(
            title, tested, split, captions, method=method, seed=seed, videos=videos
        )
        notes += campaign.notes
        if campaign.state != State.OPEN:
            notes.append(f"The campaign is {campaign.state}, so its link offers no HITs.")
    except UserError as error:
        notes.append(f"No campaign: {error}")
    notes = list(dict.fromkeys(notes))
    return Study(list(training_sets.values()), steps, systems, scores, uncertainty, campaign, notes)


def _steps(settings: Settings, references: int) -> int:
    """All four train as long as ALL does, as in the paper.

    With equal epochs, a pruned set would differ in its number of updates as well as its content.
    """
    return max(settings.epochs * math.ceil(references / settings.batch_size), settings.steps)


def _check_can_caption(dataset: Dataset, split: str, features: FeatureSet) -> None:
    if not videos_in(dataset, split).exists():
        raise UserError(
            f"The {split} split of {dataset.name} is empty. Run `dacap split`, or choose what to "
            "caption with --split or --test-dataset."
        )
    captionable(dataset, split, features.settings)


def _campaign(
    name: str,
    dataset: Dataset,
    split: str,
    captions: Mapping[str, Mapping[str, str]],
    **layout: Any,
) -> Campaign:
    """The study's campaign. One made earlier counts only if it shows these very captions."""
    if not videos_in(dataset, split).filter(PLAYABLE).exists():
        raise UserError(f"{dataset.name} has no video files or addresses to show to assessors.")
    if not (known := Campaign.objects.filter(name=name).first()):
        return create_campaign(name, dataset, systems=list(captions), split=split, **layout)
    for video, shown in known.clips.values_list("name", "captions"):
        if shown != {system: own.get(video) for system, own in captions.items()}:
            raise UserError(
                f"{name!r} already exists with other captions, and is left as it is. "
                "`dacap campaign create` makes one for these."
            )
    return known
