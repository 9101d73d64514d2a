"""Simulated assessors, who do HITs as people would. Only a simulated campaign admits them."""

from collections.abc import Callable
from datetime import timedelta
from itertools import groupby
from statistics import fmean

import numpy as np
from django.utils import timezone

from assessment.collection.admission import SIMULATED, admit
from assessment.collection.offering import claim_hit
from assessment.collection.saving import Answer, record_hit
from assessment.method.design import Effort, Kind
from assessment.method.hits.items import PlannedItem
from assessment.method.quality.personas import Persona
from assessment.method.questions import Measures
from assessment.method.text.marks import Marked, Severity
from assessment.method.text.sentences import spans, split
from assessment.method.text.words import word_count
from assessment.models import Assessor, Assignment, Campaign, Item

# How well a caption fits a video, from 0 to 1.
Quality = Callable[[str, str], float]
LEAST_TRUE = 0.75


def simulate_assessor(
    campaign: Campaign,
    persona: Persona,
    quality: Quality,
    rng: np.random.Generator,
    hits: int = 1,
    coverage: Quality | None = None,
) -> Assessor:
    """Admit a simulated assessor, who does up to `hits` HITs if the campaign offers them.

    `coverage` serves the questions that measure it. To marking, a sentence of low quality is false.
    """
    assessor = admit(campaign, SIMULATED)
    for _ in range(hits):
        assignment = claim_hit(assessor)
        if not isinstance(assignment, Assignment):
            break
        _do_hit(assignment, persona, quality, coverage or quality, rng)
    return assessor


def _do_hit(
    assignment: Assignment,
    persona: Persona,
    quality: Quality,
    coverage: Quality,
    rng: np.random.Generator,
) -> None:
    campaign = assignment.assessor.campaign
    rows = list(assignment.hit.items.select_related("clip").order_by("position"))
    originals = {row.clip_id: row.position - 1 for row in rows if row.kind == Kind.REFERENCE}
    items = [
        PlannedItem(Kind(row.kind), row.clip.name, row.caption, (), originals.get(row.clip_id))
        for row in rows
    ]
    by_question = []
    for question in campaign.asked:
        merit = coverage if question.measures == Measures.COVERAGE else quality
        scores = persona.rate(items, [merit(item.video, item.caption) for item in items], rng)
        by_question.append([round(question.turned(score)) for score in scores])
    pace, answers = rng.uniform(0.8, 1.2), []
    for _, on_screen in groupby(zip(rows, *by_question, strict=True), lambda on: on[0].screen):
        own, *slots = zip(*on_screen, strict=True)
        words = fmean(word_count(row.caption) for row in own)
        watched = own[0].clip.seconds
        effort = Effort(watched or 0, words, len(by_question), campaign.mark_errors, pace)
        answers.append(
            Answer(
                [list(scores) for scores in zip(*slots, strict=True)],
                watched,
                marks=[_marks(row, persona, quality, rng) for row in own if campaign.mark_errors],
                seconds_on_screen=round(len(own) * effort.seconds(len(own)), 1),
            )
        )
    finished = timezone.now()
    started = finished - timedelta(seconds=sum(one.seconds_on_screen or 0 for one in answers))
    record_hit(assignment.assessor, assignment.hit, answers, started, finished)


def _marks(
    item: Item, persona: Persona, quality: Quality, rng: np.random.Generator
) -> list[Marked]:
    sentences = spans(split(item.caption))
    truths = [quality(item.clip.name, item.caption[start:end]) for start, end in sentences]
    marked = persona.mark([truth < LEAST_TRUE for truth in truths], rng)
    return [
        Marked(*span, Severity.MAJOR if truth <= 0 else Severity.MINOR)
        for span, truth, chosen in zip(sentences, truths, marked, strict=True)
        if chosen
    ]
