import numpy as np
import pytest

from captioning.networks.training.consensus import consensus_weights

VIDEOS = [
    ["a dog runs on grass", "a dog runs on grass", "a dog sleeps", "sunny weather"],
    ["a cook cuts onions"],
    ["red car", "someone is driving along"],
]
REFERENCES = [[text.split() for text in video] for video in VIDEOS]


def test_references_weigh_by_agreement_and_every_video_keeps_its_share():
    twin, other_twin, partial, outlier, *rest = consensus_weights(REFERENCES, 1)
    assert twin == pytest.approx(other_twin)
    assert twin > 1 > partial > 0.01
    assert outlier == pytest.approx(0, abs=1e-5)
    assert twin + other_twin + partial + outlier == pytest.approx(4)
    assert rest == pytest.approx([1, 1, 1])


def test_the_power_sharpens_and_zero_turns_it_off():
    plain, squared = consensus_weights(REFERENCES, 1), consensus_weights(REFERENCES, 2)
    assert squared[2] / squared[0] == pytest.approx((plain[2] / plain[0]) ** 2)
    assert np.array_equal(consensus_weights(REFERENCES, 0), np.ones(7))
