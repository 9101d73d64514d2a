import pytest

from captioning.captioners.training_sets import prune, training_references
from captioning.datasets.importing import get_dataset, store_references
from captioning.datasets.queries import references_of
from captioning.errors import UserError
from captioning.metrics import sts
from tests import needs

pytestmark = pytest.mark.django_db

OUTLIER = "quarterly tax returns are due in april"
TRAIN = {
    "cook": [
        *["a man is slicing an onion"] * 6,
        "someone cooks dinner in a kitchen",
        OUTLIER,
    ],
    "dog": [
        "a dog runs on the beach",
        "a puppy plays in the sand",
        "an animal is running by the sea",
        "a pet chases waves",
        "a brown dog is having fun outside",
        "a dog splashes in the water",
        "a happy hound at the seaside",
        "a dog fetches a stick",
    ],
    "lone": ["a baby laughs"],
}


@pytest.fixture
def dataset():
    needs.model(sts.DEFAULT)
    dataset = get_dataset("d")
    splits = dict.fromkeys(TRAIN, "train") | {"held": "test"}
    store_references(dataset, TRAIN | {"held": ["a test sentence"] * 9}, splits)
    return dataset


def test_three_strategies_embed_the_train_split_once_and_change_no_reference(dataset, monkeypatch):
    embedded, embed = [], sts.embed
    monkeypatch.setattr(sts, "embed", lambda texts, model: embedded.extend(texts) or embed(texts))
    before = references_of(dataset)
    hom, div, rand = (prune(dataset, name) for name in ("homogeneous", "diverse", "random"))
    assert embedded == [text for texts in TRAIN.values() for text in texts]
    assert references_of(dataset) == before
    assert training_references(dataset) == training_references(dataset, "all") == TRAIN
    assert OUTLIER not in training_references(dataset, "homogeneous")["cook"]
    assert training_references(dataset, "homogeneous")["lone"] == TRAIN["lone"]
    assert rand.pruned == (hom.pruned + div.pruned + 1) // 2
    for made in (hom, div, rand):
        assert sum(map(len, training_references(dataset, made.name).values())) == 17 - made.pruned


def test_the_command(dataset, dacap):
    store_references(dataset, {"cook": [*TRAIN["cook"][1:], "a woman paints a fence"]}, {})
    output = dacap("prune", "d", "--strategy", "diverse", "--name", "thin")
    assert output.startswith("thin: 1 of 17 references pruned (5.9%)\n")
    assert training_references(dataset, "thin")["cook"].count("a man is slicing an onion") == 4


def test_a_training_set_outlives_the_same_import_but_not_another(dataset):
    prune(dataset, "homogeneous")
    kept = training_references(dataset, "homogeneous")
    store_references(dataset, dict(reversed(TRAIN.items())) | {"held": ["changed"]}, {})
    assert training_references(dataset, "homogeneous") == kept
    store_references(dataset, {"cook": TRAIN["cook"][::-1]}, {})
    with pytest.raises(UserError, match="have changed since the training set 'homogeneous'"):
        training_references(dataset, "homogeneous")
    prune(dataset, "homogeneous")
    assert training_references(dataset, "homogeneous")["cook"] == kept["cook"][::-1]


def test_a_name_keeps_its_meaning(dataset):
    assert [prune(dataset, "random", seed=seed).name for seed in (0, 7)] == ["random", "random-7"]
    for strategy, name, seed in [
        ("diverse", "random", 0),
        ("random", "random", 1),
        ("random", "all", 0),
    ]:
        with pytest.raises(UserError, match="already means another training set"):
            prune(dataset, strategy, name, seed)
    with pytest.raises(UserError, match="There are: random, random-7"):
        training_references(dataset, "diverse")


def test_mistakes_are_explained():
    with pytest.raises(UserError, match="no references in its train split"):
        prune(get_dataset("empty"), "diverse")
    with pytest.raises(UserError, match="'best' is not a strategy"):
        prune(get_dataset("empty"), "best")
