"""The demo's studies, made by the same functions as real ones. An interrupted build resumes."""

import json
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from django.db import transaction

from assessment.campaigns.creating import create_campaign
from assessment.campaigns.progress import campaign_progress
from assessment.collection.simulation import Quality, simulate_assessor
from assessment.method.quality.personas import BARELY_MOVES, CAREFUL, LENIENT, NEVER_WATCHES, RANDOM
from assessment.models import Campaign
from assessment.results.findings import campaign_findings
from captioning.captioners.feature_sets import extract_features
from captioning.captioners.generating import caption_dataset
from captioning.captioners.training import train_captioner
from captioning.datasets.importing import add_references, store_captions
from captioning.datasets.importing_videos import add_videos
from captioning.datasets.queries import references_of, split_dataset, videos_in
from captioning.errors import UserError
from captioning.models import Dataset, Split
from captioning.support.progress import Progress, silent
from captioning.support.without_torch import NoTorch, explaining_missing_torch
from captioning.video.settings import PIXELS, FeatureSettings
from dacap.demo import descriptions
from dacap.demo.clips import DrawnClip, draw_clips, truthfulness

NAME, LONG_NAME = "demo", "demo-long"
SEED = 1
CLIPS, LONG_CLIPS = 200, 40
NETWORK = {
    "hidden_size": 96,
    "word_size": 48,
    "factor_size": 48,
    "batch_size": 64,
    "steps": 250,
    "meteor": False,
}
# Short HITs, so that a visitor can finish one.
HIT_SIZE, PER_SCREEN = 56, 4
LONG_HIT_SIZE = 22
ASSESSORS_PER_HIT = 4
HITS_LEFT = 3
CROWD = (
    *(CAREFUL, CAREFUL, LENIENT, NEVER_WATCHES, CAREFUL, CAREFUL, LENIENT, CAREFUL, RANDOM),
    *(CAREFUL, LENIENT, CAREFUL, CAREFUL, CAREFUL, BARELY_MOVES, CAREFUL, LENIENT, CAREFUL),
)


def build_demo(progress: Progress = silent, clip_count: int = CLIPS) -> Campaign:
    """The demo's campaign, built if it is not there. Without torch it has only the baselines."""
    campaign, dataset = _begun(NAME)
    if campaign:
        return campaign
    with tempfile.TemporaryDirectory() as folder:
        progress("Drawing clips", 0, clip_count)
        clips = write_demo_files(Path(folder), clip_count)
        add_videos(dataset, [Path(folder) / "videos"], replace=True, progress=progress)
        add_references(dataset, Path(folder) / "references.json")
    if dataset.videos.filter(split="").exists():
        split_dataset(dataset, SEED)
    extract_features(dataset, FeatureSettings(PIXELS), progress=progress)
    with suppress(NoTorch), explaining_missing_torch():
        for model in ("s2vt", "scn"):
            _train_and_caption(dataset, model, progress)
    tested = set(videos_in(dataset, Split.TEST).values_list("name", flat=True))
    for system, captions in _weak_systems(clips, set(references_of(dataset, Split.TRAIN))).items():
        own = {video: text for video, text in captions.items() if video in tested}
        store_captions(dataset, system, own, "a baseline of the demo", replace=True)
    named = {clip.name: clip for clip in clips}
    design = {"per_screen": PER_SCREEN, "hit_size": HIT_SIZE, "ratings": ASSESSORS_PER_HIT}
    campaign = _rate(dataset, design, lambda name, text: truthfulness(named[name], text), progress)
    campaign_findings(campaign)
    return campaign


def build_long_demo(progress: Progress = silent, clip_count: int = LONG_CLIPS) -> Campaign:
    """The second study: long descriptions, with two questions and marked errors."""
    campaign, dataset = _begun(LONG_NAME)
    if campaign:
        return campaign
    with tempfile.TemporaryDirectory() as folder:
        clips = draw_clips(Path(folder) / "videos", clip_count, SEED)
        add_videos(dataset, [Path(folder) / "videos"], replace=True, progress=progress)
        references = {clip.name: [descriptions.reference(clip)] for clip in clips}
        (Path(folder) / "references.json").write_text(json.dumps(references))
        add_references(dataset, Path(folder) / "references.json")
    for system, captions in descriptions.describe(clips, SEED).items():
        store_captions(dataset, system, captions, "a made-up system of the demo", replace=True)
    named = {clip.name: clip for clip in clips}
    campaign = _rate(
        dataset,
        {"questions": "detailed", "mark_errors": True, "hit_size": LONG_HIT_SIZE, "ratings": 2},
        lambda video, text: descriptions.accuracy(named[video], text),
        progress,
        lambda video, text: descriptions.coverage(named[video], text),
    )
    campaign_findings(campaign)
    return campaign


def _begun(name: str) -> tuple[Campaign | None, Dataset]:
    campaign = Campaign.objects.filter(name=name).first()
    dataset = (
        campaign.dataset
        if campaign
        else Dataset.objects.get_or_create(name=name, defaults={"simulated": True})[0]
    )
    if not dataset.simulated:
        raise UserError(
            f"You have a real dataset or campaign named {name!r}. "
            "Set DACAP_HOME to another folder for the demo."
        )
    return campaign, dataset


def write_demo_files(folder: Path, clip_count: int = CLIPS) -> list[DrawnClip]:
    """Write videos/, references.json, and a weak system's captions as lookalike.json."""
    clips = draw_clips(folder / "videos", clip_count, SEED)
    references = {clip.name: clip.references for clip in clips}
    (folder / "references.json").write_text(json.dumps(references, indent=1))
    lookalike = _weak_systems(clips, set(references))["lookalike"]
    (folder / "lookalike.json").write_text(json.dumps(lookalike, indent=1))
    return clips


def _train_and_caption(dataset: Dataset, model: str, progress: Progress) -> None:
    def briefly(stage: str, done: int, total: int) -> None:
        if done < total:
            progress(f"Training {model.upper()}", done, total)

    name = f"{NAME}-{model}"
    captioner = train_captioner(
        dataset, model=model, name=name, options=NETWORK, replace=True, progress=briefly
    )
    caption_dataset(captioner, dataset, name=model.upper(), replace=True)


def _weak_systems(clips: list[DrawnClip], lenders: set[str]) -> dict[str, dict[str, str]]:
    """Two that borrow a reference: of a clip in the same colour and place, and of any clip."""
    random = Random(SEED)

    def borrow(clip: DrawnClip, *facts: str) -> str:
        others = [other for other in clips if other.name in lenders and other is not clip]
        alike = [o for o in others if all(getattr(o, f) == getattr(clip, f) for f in facts)]
        return random.choice(random.choice(alike or others).references)

    return {
        "lookalike": {clip.name: borrow(clip, "colour", "background") for clip in clips},
        "random": {clip.name: borrow(clip) for clip in clips},
    }


@transaction.atomic
def _rate(
    dataset: Dataset,
    design: Mapping[str, Any],
    quality: Quality,
    progress: Progress,
    coverage: Quality | None = None,
) -> Campaign:
    campaign = create_campaign(dataset.name, dataset, seed=SEED, reward=Decimal(1), **design)
    rng = np.random.default_rng(SEED)
    wanted = campaign.assessors_per_hit * campaign.hits.count() - HITS_LEFT
    for persona in islice(cycle(CROWD), 2 * wanted):
        kept = campaign_progress(campaign).assignments_kept
        progress("Simulated assessors kept", kept, wanted)
        if kept >= wanted:
            break
        simulate_assessor(campaign, persona, quality, rng, coverage=coverage)
    return campaign
