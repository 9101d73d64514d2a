"""A large simulated study for the pages' benchmark. Only its ratings bypass the product's code."""

from datetime import timedelta
from random import Random

from django.db import connection, transaction
from django.utils import timezone

from assessment.campaigns.creating import create_campaign
from assessment.collection.admission import SIMULATED
from assessment.collection.verdicts import review_finished_hits
from assessment.models import Assessor, Assignment, Campaign, Item, Rating
from assessment.results.findings import campaign_scores
from captioning.datasets.importing import store_captions, store_references
from captioning.models import Dataset

NAME = "large"
WORDS = [
    start + vowel + end for start in "bcdfghlmnprstvw" for vowel in "aeiou" for end in "bdklmnpt"
]
CONTROL_SCORES = {"reference": 88, "degraded": 50, "mismatch": 10}


@transaction.atomic
def build_study(systems: int, videos: int, ratings: int) -> Campaign:
    random = Random(0)
    dataset = Dataset.objects.create(name=NAME, simulated=True)
    scenes = {f"video{number}": random.sample(WORDS, 9) for number in range(videos)}

    def describe(scene: list[str], skill: float) -> str:
        return " ".join(word if random.random() < skill else random.choice(WORDS) for word in scene)

    references = {video: [describe(own, 0.8) for _ in range(5)] for video, own in scenes.items()}
    store_references(dataset, references, {})
    skills = {f"system-{number:02}": 0.7 - 0.4 * number / systems for number in range(systems)}
    for name, skill in skills.items():
        store_captions(dataset, name, {v: describe(own, skill) for v, own in scenes.items()})
    dataset.videos.update(file=f"videos/{dataset.pk}/{'0' * 32}.mp4", seconds=8)
    campaign = create_campaign(NAME, dataset)
    # The job that the new-campaign page starts does this while people rate.
    campaign_scores(campaign)
    _rate(campaign, ratings, skills, random)
    review_finished_hits(campaign)
    return campaign


def _rate(campaign: Campaign, ratings: int, skills: dict[str, float], random: Random) -> None:
    """Each HIT is done by another careful assessor, until there are enough ratings."""
    now, hits = timezone.now(), []
    for hit in campaign.hits.all():
        if ratings > 0:
            hits.append(hit)
            ratings -= hit.size
    people = Assessor.objects.bulk_create(
        Assessor(campaign=campaign, source=SIMULATED) for _ in hits
    )
    times = {"claimed_at": now - timedelta(minutes=25), "expires_at": now, "finished_at": now}
    assignments = Assignment.objects.bulk_create(
        Assignment(assessor=person, hit=hit, answered=hit.size, **times)
        for person, hit in zip(people, hits, strict=True)
    )
    by_hit = {assignment.hit_id: assignment.pk for assignment in assignments}
    items = Item.objects.filter(hit__campaign=campaign, hit__number__lte=len(hits))
    saved, rows = connection.ops.adapt_datetimefield_value(now), []
    for pk, hit_id, kind, systems in items.values_list("pk", "hit", "kind", "systems"):
        merit = 100 * skills[systems[0]] if systems else CONTROL_SCORES[kind]
        score = min(100, max(0, round(random.gauss(merit, 18))))
        rows.append((by_hit[hit_id], pk, score, 8.0, False, 0, saved))
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {Rating._meta.db_table} (assignment_id, item_id, score, seconds_played, "
            "too_fast, changes, saved_at, question) VALUES (%s, %s, %s, %s, %s, %s, %s, 0)",
            rows,
        )
