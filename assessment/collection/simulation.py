"""Simulated assessors, who do HITs as people would. Only a simulated campaign admits them."""

from collections.abc import Callable
from datetime import timedelta
from itertools import groupby

import numpy as np
from django.utils import timezone

from assessment.collection.admission import SIMULATED, admit
from assessment.collection.offering import claim_hit
from assessment.collection.saving import Answer, record_hit
from assessment.method.design import Kind, item_seconds
from assessment.method.hits.items import PlannedItem
from assessment.method.quality.personas import Persona
from assessment.models import Assessor, Assignment, Campaign

# How well a caption fits a video, from 0 to 1.
Quality = Callable[[str, str], float]


def simulate_assessor(
    campaign: Campaign, persona: Persona, quality: Quality, rng: np.random.Generator, hits: int = 1
) -> Assessor:
    """Admit a simulated assessor, who does up to `hits` HITs if the campaign offers them."""
    assessor = admit(campaign, SIMULATED)
    for _ in range(hits):
        assignment = claim_hit(assessor)
        if not isinstance(assignment, Assignment):
            break
        _do_hit(assignment, persona, quality, rng)
    return assessor


def _do_hit(
    assignment: Assignment, persona: Persona, quality: Quality, rng: np.random.Generator
) -> None:
    rows = list(assignment.hit.items.select_related("clip").order_by("position"))
    originals = {row.clip_id: row.position - 1 for row in rows if row.kind == Kind.REFERENCE}
    items = [
        PlannedItem(Kind(row.kind), row.clip.name, row.caption, (), originals.get(row.clip_id))
        for row in rows
    ]
    scores = persona.rate(items, [quality(item.video, item.caption) for item in items], rng)
    screens = [
        list(own) for _, own in groupby(zip(rows, scores, strict=True), lambda on: on[0].screen)
    ]
    seconds = sum(
        item_seconds(row.clip.seconds or 0, len(row.caption.split()), len(screen))
        for screen in screens
        for row, _ in screen
    )
    finished = timezone.now()
    record_hit(
        assignment.assessor,
        assignment.hit,
        [Answer([score for _, score in own], own[0][0].clip.seconds) for own in screens],
        finished - timedelta(seconds=seconds * rng.uniform(0.8, 1.2)),
        finished,
    )
