import csv
import io

import pytest

from assessment.campaigns.administration import change_settings, erase_assessor
from assessment.results.findings import campaign_result, ratings_csv
from captioning.errors import UserError
from captioning.support.cache import recall
from tests.fixtures import do_hit


def test_erasing_leaves_no_earlier_result_on_disk(make_campaign):
    campaign = make_campaign()
    assessor = do_hit(campaign).assessor
    campaign_result(campaign)
    key = f"ratings/{campaign.revision}/guarded"
    assert recall(key)[0].assessors[0].id == assessor.pseudonym
    erase_assessor(assessor)
    assert recall(key) is None


def test_the_time_to_watch_is_a_number(make_campaign):
    with pytest.raises(UserError, match="0 seconds or more"):
        change_settings(make_campaign(), min_watch=float("nan"))


def test_the_ratings_file_flags_by_the_time_to_watch_then_in_force(make_campaign):
    campaign = make_campaign(min_watch=0.4, ratings=2)
    campaign.clips.update(seconds=10)
    do_hit(campaign)
    change_settings(campaign, min_watch=5)
    do_hit(campaign)
    rows = csv.DictReader(io.StringIO(ratings_csv(campaign)))
    assert [row["too_fast"] for row in rows] == ["0"] * 54 + ["1"] * 54
