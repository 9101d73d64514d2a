import numpy as np
import pytest

from captioning.networks.models.tagger import choose_tags, mean_average_precision, true_tags

REFERENCES = [
    [["a", "dog", "is", "running"], ["the", "dog", "barks"]],
    [["a", "cat", "is", "running"]],
]


def test_tags_are_the_commonest_content_words_and_any_reference_turns_one_on():
    tags = choose_tags(REFERENCES, 3)
    assert tags == ["dog", "running", "barks"]
    assert true_tags(REFERENCES, tags).tolist() == [[1, 1, 1], [0, 1, 0]]


def test_map_ranks_videos_for_each_tag_that_occurs():
    scores = np.array([[0.9, 0.5, 0.1], [0.8, 0.5, 0.2], [0.7, 0.5, 0.3], [0.1, 0.5, 0.4]])
    truth = np.array([[1, 1, 0], [0, 0, 0], [1, 0, 0], [0, 0, 0]])
    # The first tag's videos rank 1st and 3rd. The second's scores are tied, and earn only chance.
    assert mean_average_precision(scores, truth) == pytest.approx(((1 + 2 / 3) / 2 + 1 / 4) / 2)
    assert mean_average_precision(scores, 0 * truth) is None
