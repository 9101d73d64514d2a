import pytest
import torch

from captioning.networks.settings import choose_settings
from captioning.networks.training.averaging import Average
from captioning.networks.training.examples import Examples
from captioning.networks.training.run import Training
from tests.captioning.networks.tiny import CPU, QUICK, examples

pytestmark = pytest.mark.usefixtures("one_thread")


@pytest.mark.parametrize(("horizon", "expected"), [(0, 12), (1, 12), (2, 8), (10, 20 / 3)])
def test_it_is_a_plain_mean_until_the_horizon_and_then_forgets(horizon, expected):
    weight = torch.nn.Parameter(torch.tensor(99.0))
    average = Average([weight], horizon)
    for steps, value in enumerate([2, 6, 12], 1):
        weight.data.fill_(value)
        average.update(steps)
    with average.in_use():
        assert weight.item() == pytest.approx(expected)
    assert weight.item() == 12


def test_the_average_is_what_is_kept_and_does_not_steer_learning():
    def training(averaging):
        settings = choose_settings("scn", options=QUICK | {"averaging": averaging})
        return Training(settings, examples("train"), Examples({}, {}), hardware=CPU)

    plain, path = training(0), []
    plain.run(pause=lambda: path.append(plain.network.word_vectors.detach().clone()))
    kept = training(1).run().network.word_vectors.detach()
    torch.testing.assert_close(kept, torch.stack(path).mean(0))
