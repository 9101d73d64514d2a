"""A made-up campaign to load, and ratings to fill it with."""

import os
import tempfile
from pathlib import Path

import numpy as np
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.utils import timezone

from assessment.campaigns.administration import change_settings, outdate_results
from assessment.campaigns.creating import create_campaign
from assessment.collection.tallies import recount
from assessment.models import Assessor, Assignment, Campaign, Hit, Rating, Standing
from benchmarks.hits import made_up_clips
from captioning.captioners.feature_sets import add_features
from captioning.datasets.importing import store_captions, store_references
from captioning.datasets.importing_videos import video_folder
from captioning.models import Dataset, Video
from captioning.support.storage import random_name, store_file

HITS_PER_ASSESSOR = 10


def make_campaign(
    videos: int, systems: int, video_bytes: int = 500_000, ratings: int = 1000
) -> Campaign:
    """By default it never runs out of HITs. Its dataset also has what a training job needs."""
    dataset = Dataset.objects.create(name="load")
    clips = made_up_clips(2 * videos, references=5)
    splits = {clip.video: "test" if n < videos else "train" for n, clip in enumerate(clips)}
    store_references(dataset, {clip.video: clip.references for clip in clips}, splits)
    for system in list(clips[0].captions)[:systems]:
        store_captions(dataset, system, {c.video: c.captions[system] for c in clips[:videos]})
    with tempfile.TemporaryDirectory() as scratch:
        video, features = Path(scratch, "video.mp4"), Path(scratch, "features.npz")
        video.write_bytes(bytes(video_bytes))
        _give_files(dataset, video)
        arrays = np.random.default_rng(0).random((len(clips), 8, 64), np.float32)
        np.savez(features, **dict(zip(splits, arrays, strict=True)))
        add_features(dataset, features, "made-up")
    campaign = create_campaign("load", dataset, ratings=ratings)
    change_settings(campaign, open_claims=10_000)
    return campaign


def _give_files(dataset: Dataset, video: Path) -> None:
    first = store_file(video, random_name(video_folder(dataset), ".mp4"))
    rows = list(dataset.videos.filter(split="test"))
    for row in rows:
        row.file, row.seconds = random_name(video_folder(dataset), ".mp4"), 2
        os.link(default_storage.path(first), default_storage.path(row.file))
    Video.objects.bulk_update(rows, ["file", "seconds"], batch_size=500)


@transaction.atomic
def fill(campaign: Campaign, ratings: int) -> None:
    """Add at least so many ratings, as finished and reviewed HITs of kept assessors."""
    hits = list(campaign.hits.all())
    chosen: list[Hit] = []
    while ratings > 0:
        chosen.append(hits[len(chosen) % len(hits)])
        ratings -= chosen[-1].size
    people = Assessor.objects.bulk_create(
        Assessor(campaign=campaign, source="open", standing=Standing.KEPT)
        for _ in chosen[::HITS_PER_ASSESSOR]
    )
    now = timezone.now()
    ended = {"expires_at": now, "finished_at": now, "reviewed": True}
    assignments = Assignment.objects.bulk_create(
        Assignment(assessor=people[n // HITS_PER_ASSESSOR], hit=hit, answered=hit.size, **ended)
        for n, hit in enumerate(chosen)
    )
    with connection.cursor() as cursor:
        cursor.execute(
            f"""INSERT INTO {Rating._meta.db_table}
                (assignment_id, item_id, score, seconds_played, too_fast, changes, saved_at,
                question)
            SELECT a.id, i.id, (a.id + 7 * i.id) %% 15 + CASE i.kind
                WHEN 'reference' THEN 85 WHEN 'degraded' THEN 5 WHEN 'mismatch' THEN 5 ELSE 50 END,
                10, FALSE, 0, a.finished_at, 0
            FROM assessment_assignment a JOIN assessment_item i ON i.hit_id = a.hit_id
            WHERE a.id >= %s ORDER BY a.id, i.id""",
            [assignments[0].pk],
        )
    recount(hit.pk for hit in hits)
    outdate_results(campaign)
