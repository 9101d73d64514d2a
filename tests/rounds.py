"""Simulated assessors for campaigns in rounds, whose systems have a known merit."""

import json
import random

from assessment.collection.admission import OPEN_LINK, admit
from assessment.collection.offering import claim_hit
from assessment.models import Assignment
from assessment.results.findings import campaign_result
from tests.fixtures import SCORES, do_hit

MERITS = {"good": 70, "fair": 64, "poor": 30, "new": 50}


def scorer(merits=MERITS, seed=0):
    noise = random.Random(seed)

    def score(item):
        merit = merits[item.systems[0]] if item.systems else SCORES[item.kind]
        return min(max(round(merit + noise.gauss(0, 8 if item.systems else 3)), 0), 100)

    return score


def rate(campaign, score, hits=1000):
    """New people do so many HITs, or as many as are offered. Returns how many that was."""
    for done in range(hits):
        campaign.refresh_from_db()
        assessor = admit(campaign, OPEN_LINK)
        if not isinstance(claim_hit(assessor), Assignment):
            return done
        do_hit(campaign, score, assessor)
    return hits


def scored_alone(campaign, dacap, tmp_path):
    (tmp_path / "r.csv").write_text(dacap("campaign", "ratings", campaign.name))
    alone, own = json.loads(dacap("score", tmp_path / "r.csv", "--json")), campaign_result(campaign)
    keys = ("headline", "systems", "pairs", "signature", "rounds")
    return [alone[key] for key in keys] == [own.to_dict()[key] for key in keys]
