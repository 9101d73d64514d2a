import pandas as pd
import pytest

from assessment.campaigns.administration import erase_assessor
from assessment.collection import dataframes
from tests.fixtures import do_hit


@pytest.mark.parametrize("options", [{}, {"mark_errors": True}])
def test_an_erasure_between_the_queries_leaves_no_part_of_a_hit(
    make_campaign, monkeypatch, options
):
    campaign = make_campaign(videos=60, hit_size=24, **options)
    _, last = do_hit(campaign), do_hit(campaign)
    whole, read_clips = dataframes.ratings_frame(campaign), dataframes._clips

    def after_an_erasure(*arguments):
        erase_assessor(last.assessor)
        return read_clips(*arguments)

    monkeypatch.setattr(dataframes, "_clips", after_an_erasure)
    pd.testing.assert_frame_equal(dataframes.ratings_frame(campaign), whole)
    assert campaign.assessors.count() == 1
