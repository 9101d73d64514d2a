import pytest

from captioning.datasets.queries import default_split, scored_split, usual_split
from captioning.models import Dataset


@pytest.mark.parametrize(
    ("split", "described", "to_rate", "to_score", "to_caption"),
    [
        ("", True, "all", "all", "all"),
        ("train", True, "all", "all", "test"),
        ("test", False, "test", "all", "test"),
        ("test", True, "test", "test", "test"),
    ],
)
def test_each_use_has_its_default_split(db, split, described, to_rate, to_score, to_caption):
    dataset = Dataset.objects.create(name="clips")
    video = dataset.videos.create(name="v", split=split)
    if described:
        video.references.create(text="a dog runs")
    chosen = [rule(dataset) for rule in (default_split, scored_split, usual_split)]
    assert chosen == [to_rate, to_score, to_caption]
