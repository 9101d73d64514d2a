from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from assessment.method import score
from assessment.method.planning.hit_length import USUAL_SPREAD
from assessment.method.planning.pilot import measured_spread
from assessment.method.rating_arrays import check_ratings
from benchmarks.screens import Crowd, frame_of, laid_out, made_up_clips, twin_clips
from captioning.errors import UserError
from captioning.support.significance import holm
from tests.rated import frame


def rated(videos, qualities, per_screen, shared=0, people=None):
    hits = laid_out(made_up_clips(videos, len(qualities), shared), per_screen)
    ratings = Crowd(qualities, people=people).rate(frame_of(hits), np.random.default_rng(0))
    return ratings.assign(z=check_ratings(ratings).standardise("guarded"))


def meetings(ratings):
    """A row for each two systems on a screen: their contrast, lead and weight."""
    rows = []
    for video, own in ratings.groupby("video"):
        screens = [screen for _, screen in own.groupby(["hit", "screen"])]
        slots = np.array([screen["item"].nunique() for screen in screens])
        captions = own.groupby("item")["system"].agg(frozenset).nunique()
        for screen in screens:
            for a, b in combinations(screen.itertuples(), 2):
                expected = slots.sum() / captions
                if a.item != b.item:
                    expected = (slots * (slots - 1)).sum() / (captions * (captions - 1))
                contrast = np.eye(3)[int(a.system)] - np.eye(3)[int(b.system)]
                rows.append((*contrast, a.z - b.z, 1 / expected, a.assessor, video))
    return pd.DataFrame(rows, columns=[*"012", "lead", "weight", "assessor", "video"])


def levels(met):
    root = np.sqrt(met["weight"].to_numpy())
    return np.linalg.lstsq(met[[*"012"]].mul(root, axis=0), met["lead"] * root, rcond=None)[0]


def test_gaps_and_errors_equal_least_squares_and_the_jackknife_done_the_slow_way():
    everything = rated(24, (0.8, 0, -0.8), 2, shared=0.3)
    everything["assessor"] = everything["hit"].astype(str) + (everything["screen"] % 2).astype(str)
    everything["z"] = check_ratings(everything).standardise("guarded")
    ratings = everything[everything["kind"] == "system"]
    pairs = score(everything, keep_all=True).pairs
    p, met = [], meetings(ratings)
    for pair in pairs:
        i, j = int(pair.better), int(pair.worse)

        def jackknife(*unit, i=i, j=j):
            units = ratings[list(unit)].drop_duplicates().to_numpy()
            fits = [levels(met[(met[list(unit)] != one).any(axis=1)]) for one in units]
            return np.var([fit[i] - fit[j] for fit in fits]) * (len(fits) - 1)

        fit, people, videos = levels(met), jackknife("assessor"), jackknife("video")
        error = np.sqrt(max(people + videos - jackknife("assessor", "video"), people, videos))
        shares = ratings["assessor"][ratings["system"].isin([str(i), str(j)])].value_counts(True)
        assert pair.gap == pytest.approx(fit[i] - fit[j])
        p.append(2 * stats.t.sf(pair.gap / error, 1 / (shares**2).sum() - 1))
    assert [pair.p for pair in pairs] == pytest.approx(holm(np.array(p)), rel=1e-5)


def test_a_system_gains_nothing_from_the_screens_that_it_happened_to_be_on():
    # A is 10 above B, and B 10 above C. A met B only on hard videos, and C met B on easy ones.
    rows = [
        (f"p{n % 4}", 1, system, f"v{n}", "system", base + lead + n % 3, n)
        for n in range(40)
        for base, leads in [(20, {"A": 10, "B": 0}) if n < 20 else (80, {"B": 0, "C": -10})]
        for system, lead in leads.items()
    ]
    with_screens = score(frame(rows, "screen"), keep_all=True)
    without = score(frame(rows, "screen").drop(columns="screen"), keep_all=True)
    assert [[s.name for s in r.systems] for r in (with_screens, without)] == [[*"ABC"], [*"CBA"]]
    assert {s.name: s.z for s in with_screens.systems} == {s.name: s.z for s in without.systems}


@pytest.mark.parametrize(("systems", "per_screen"), [(4, 4), (5, 4), (4, 2), (7, 4)])
def test_two_systems_that_share_their_worse_captions_stay_level_with_the_rest(systems, per_screen):
    hits = laid_out(twin_clips(400, systems), per_screen)
    twins = {"0", str(systems - 1)}

    def points(item):
        if not item.systems:
            return {"reference": 90, "mismatch": 5}[item.kind]
        return {2: 45, 1: 75, 0: 60}[len(twins & set(item.systems))]

    ratings = frame_of(hits).assign(assessor="one")
    ratings["score"] = np.array([points(item) for hit in hits for item in hit])[ratings["item"]]
    pairs = score(ratings).pairs
    # A z is about 25 points here, so this is a sixtieth of what sharing costs.
    assert max(pair.gap for pair in pairs) < 0.01
    (own,) = [pair for pair in pairs if {pair.better, pair.worse} == twins]
    assert own.ties == pytest.approx(1)
    mixed = [pair for pair in pairs if len(twins & {pair.better, pair.worse}) == 1]
    assert [pair.wins for pair in mixed] == pytest.approx([0.5] * len(mixed), abs=0.04)


@pytest.mark.parametrize("columns", [("screen",), ("other",)])
def test_wins_ties_and_losses_are_shares_of_screens_or_of_videos(columns):
    scores = [(90, 10), (80, 20), (70, 30), (50, 50), (40, 45)]
    rows = [
        ("a", 1, system, f"v{n}", "system", given, n)
        for n, both in enumerate(scores)
        for system, given in zip("AB", both, strict=True)
    ]
    (pair,) = score(frame(rows, *columns), keep_all=True).to_dict()["pairs"]
    assert (pair["wins"], pair["ties"], pair["losses"]) == (0.6, 0.2, 0.2)


def test_a_screen_of_two_videos_is_refused():
    rows = [("a", 1, "A", "v1", "system", 9, 1), ("a", 1, "B", "v2", "system", 50, 1)]
    with pytest.raises(UserError, match="rename that column"):
        score(frame(rows, "screen"))


def test_a_pilot_recovers_the_spread_that_made_it():
    ratings = rated(1500, (0.2, 0, 0, -0.2), 4)
    own = ratings[ratings["kind"] == "system"]
    # In the simulation's own units, where one z is 12 points.
    spread = measured_spread(own.assign(z=own["score"] / 12))
    assert spread.noise == pytest.approx(USUAL_SPREAD.noise, rel=0.05)
    assert spread.taste == pytest.approx(USUAL_SPREAD.taste, abs=0.05)
