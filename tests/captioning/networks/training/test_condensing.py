import numpy as np
import pytest
import torch

from captioning.networks.models.captioner import Model
from captioning.networks.settings import MODELS, choose_settings
from captioning.networks.training.condensing import fit_condenser, word_shares
from captioning.networks.training.run import Training
from tests.captioning.networks.tiny import CPU, SMALL, examples

pytestmark = pytest.mark.usefixtures("one_thread")


def test_a_word_counts_once_for_each_reference_that_has_it():
    references = [[["a", "dog", "a"], ["a", "cat"]], [["dog"]]]
    assert word_shares(references).tolist() == [[1, 0.5, 0.5], [0, 1, 0]]


@pytest.mark.parametrize("count", [50, 7])
def test_it_spans_the_strongest_predictions_of_a_plain_ridge_regression(count):
    rng = np.random.default_rng(0)
    videos, shares = rng.normal(size=(count, 12)), rng.random((count, 9))
    videos -= videos.mean(0)
    weights = np.linalg.solve(videos.T @ videos + 12 * np.eye(12), videos.T @ np.sqrt(shares))
    scores, strengths, _ = np.linalg.svd(videos @ weights, full_matrices=False)
    expected = scores[:, :3] * np.sqrt(strengths[:3])
    expected /= np.sqrt(np.mean(expected**2))

    found = videos @ fit_condenser(torch.tensor(videos), torch.tensor(shares), 3).numpy()

    assert found * np.sign(found[0] * expected[0]) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("alike", ["videos", "shares"])
def test_videos_that_do_not_differ_give_finite_numbers(alike):
    rng = torch.Generator().manual_seed(0)
    given = {name: torch.rand(20, 8, generator=rng) for name in ("videos", "shares")}
    given[alike][:] = given[alike][0]
    condenser = fit_condenser(**given, size=4)
    assert (torch.ones(8) @ condenser).abs().max() < 100


def training(model="s2vt", copies=40, **options):
    """40 copies of the scenes give 2,106 references."""
    settings = choose_settings(model, options=SMALL | {"condensed_size": 8} | options)
    return Training(settings, examples("train", copies), examples("validate", copies), hardware=CPU)


@pytest.mark.parametrize("model", MODELS)
def test_condensed_features_describe_new_videos_also_after_resuming_and_saving(model, tmp_path):
    options = {"steps": 120, "learning_rate": 0.02, "tagger_epochs": 5}
    straight, resumed = training(model, **options), training(model, **options)
    finished = straight.run(pause=lambda: straight.step == 100 and straight.save(tmp_path / "100"))
    resumed.restore(tmp_path / "100")
    stages = set()
    resumed.run(lambda stage, *_: stages.add(stage.split()[0])).save(tmp_path)
    loaded, test = Model.load(tmp_path), examples("test", 40)

    assert stages == {"Training,"}
    assert loaded.network.condenser.shape == (40, 8)
    torch.testing.assert_close(
        loaded.network.cpu().state_dict(), finished.network.state_dict(), rtol=0, atol=0
    )
    captions = loaded.caption({video: test.features[video] for video in test.videos})
    assert [text.split()[1:4] for text in captions.values()] == [
        video.split("-")[:3] for video in test.videos
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"standardise": False}, "standardise is off"),
        ({"copies": 38}, "there are under 2,000 references"),
        # The references use 12 words, so there cannot be more directions than that.
        ({"condensed_size": 12}, "12 is not below the number of features, videos and words"),
    ],
)
def test_a_size_that_cannot_be_used_is_explained(options, cause):
    run = training(**options)
    assert run.settings.condensed_size == 0
    assert f"The features are not condensed: {cause}." in run.notes
    assert run.network.prepare(torch.ones(3, 40)).shape == (3, 40)
