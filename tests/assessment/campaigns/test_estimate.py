from decimal import Decimal
from functools import partial

import pytest

from assessment.campaigns.creating import draft_campaign
from assessment.campaigns.estimate import estimate_campaign
from assessment.method import plan
from captioning.datasets.importing import store_captions
from captioning.datasets.queries import captions_of
from captioning.errors import UserError
from captioning.models import Reference


@pytest.fixture
def dataset(make_dataset):
    """One system repeats half of another's captions, and lacks two videos."""
    dataset = make_dataset(videos=60)
    good = list(captions_of(dataset)["good"].items())[2:]
    store_captions(dataset, "twin", {v: text + " too" * (int(v[1:]) % 2) for v, text in good})
    return dataset


@pytest.mark.parametrize(
    "options",
    [{}, {"videos": 25, "seed": 3}, {"systems": ["good", "poor"], "hit_size": 40}],
)
def test_the_estimate_is_what_gets_laid_out(dataset, options):
    estimate, draft = estimate_campaign(dataset, **options), draft_campaign(dataset, **options)
    captions = sum(item.kind == "system" for hit in draft.hits for item in hit)
    assert (estimate.videos, estimate.captions) == (draft.campaign.videos, captions)
    assert (estimate.hits, estimate.hit_items) == (len(draft.hits), max(map(len, draft.hits)))


def test_hours_and_cost_count_every_rating(dataset):
    estimate = estimate_campaign(dataset, systems=["good"], ratings=3, reward=Decimal("1.50"))
    # 60 captions and 27 controls, each 0.4 s to watch, 1.5 s to read and 4 s to answer.
    assert estimate.minutes_per_hit == pytest.approx(87 * 5.9 / 60)
    assert estimate.hours == pytest.approx(3 * 87 * 5.9 / 3600)
    assert (estimate.assignments, estimate.cost) == (3, Decimal("4.50"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"videos": 59}, "58 can be rated"), ({"split": "test"}, "no captions")],
)
def test_what_cannot_be_built_is_refused(dataset, options, cause):
    with pytest.raises(UserError, match=cause):
        estimate_campaign(dataset, **options)


def test_a_caption_without_spaces_takes_time_to_read(dataset):
    store_captions(dataset, "zh", {f"v{n}": "一个男人在厨房切菜" * 10 for n in range(60)})
    # 90 characters take 27 s to read, beside 0.4 s to watch and 4 s to answer.
    estimate = estimate_campaign(dataset, systems=["zh"], videos=20)
    assert estimate.minutes_per_hit == pytest.approx(38 * 31.4 / 60)


def test_the_gap_follows_the_limit_on_hits(make_dataset):
    estimate = partial(estimate_campaign, make_dataset(videos=280), reward=Decimal(2))
    one, four, unlimited = (estimate(hits_per_assessor=limit) for limit in (1, 4, None))
    assert (one.assessors, four.assessors, one.most_cost) == (12, 3, 96)
    for each, found in ((1, one), (4, four)):
        planned = plan(3, 0.4, 5, 12, videos=280, hits_each=each)
        assert found.detectable_gap == pytest.approx(planned.detectable_gap)
    assert estimate(hits_per_assessor=12).detectable_gap is None
    assert "nothing stops a few" in unlimited.notes[-1] and not one.notes


@pytest.mark.parametrize(
    ("references", "options"),
    [
        (0, {}),
        (0, {"anchor": "good"}),
        (5, {}),
        (12, {"videos": 3}),
        (60, {"anchor": "nobody"}),
        (60, {"controls": 70, "hit_size": 400}),
    ],
)
def test_the_estimate_refuses_just_what_creating_refuses(dataset, references, options):
    Reference.objects.filter(video__name__in=[f"v{n}" for n in range(references, 60)]).delete()

    def outcome(hits):
        try:
            return hits()
        except UserError as error:
            return str(error)

    drafted = outcome(lambda: len(draft_campaign(dataset, **options).hits))
    assert outcome(lambda: estimate_campaign(dataset, **options).hits) == drafted
