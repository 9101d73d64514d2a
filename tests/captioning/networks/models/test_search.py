from itertools import product

import numpy as np
import pytest
import torch

from captioning.networks.models.search import search
from captioning.networks.models.vocabulary import END, START, UNKNOWN
from tests.captioning.networks.plain import PLAIN
from tests.captioning.networks.tiny import on_each_device, random_case

pytestmark = [
    pytest.mark.parametrize("model", ["s2vt", "scn"]),
    pytest.mark.usefixtures("one_thread"),
]
VIDEOS = np.arange(5)


def lively_case(model, **options):
    """Large weights, so that sentences differ by video and in length."""
    _, network, corpus = random_case(model, seed=1, **options)
    for weight in network.parameters():
        weight.data *= 3
    return network, corpus.table


def found(network, table, max_words, beam=1, videos=VIDEOS):
    rows = search(network, table.clips(videos), max_words, beam).tolist()
    return [[word for word in row if word != END] for row in rows]


@torch.no_grad()
def next_word_scores(plain, table, video, words):
    frames = table.clips(np.array([video])).frames()
    state = plain.start(frames[None], torch.tensor([len(frames)]))
    for word in (START, *words):
        output, state = plain.step(torch.tensor([word]), state)
    return plain.logits(output).log_softmax(1)[0]


def test_a_beam_of_one_is_the_plain_greedy_search(model):
    network, table = lively_case(model)
    plain = PLAIN[model](network)
    expected = []
    for video in VIDEOS:
        words = []
        while len(words) < 6 and END not in words:
            scores = next_word_scores(plain, table, video, words)
            scores[[START, UNKNOWN, *([] if words else [END])]] = -torch.inf
            words.append(int(scores.argmax()))
        expected.append([word for word in words if word != END])

    assert found(network, table, 6) == expected
    assert len(set(map(tuple, expected))) > 1


def test_a_beam_wide_enough_finds_the_best_of_all_sentences(model):
    network, table = lively_case(model, words=5)
    plain = PLAIN[model](network)
    sentences = [list(words) for size in (1, 2, 3) for words in product((3, 4), repeat=size)]

    def per_word(video, words):
        targets = [*words, END][:3]
        scores = [
            next_word_scores(plain, table, video, words[:t])[w] for t, w in enumerate(targets)
        ]
        return sum(scores) / len(scores)

    expected = [max(sentences, key=lambda words: per_word(video, words)) for video in VIDEOS]
    assert found(network, table, 3, beam=20) == expected


@pytest.mark.parametrize("beam", [1, 3, 40])
def test_markers_never_reach_a_caption_and_none_is_empty(model, beam):
    network, table = lively_case(model)
    network.word_bias.data[[UNKNOWN, START, END]] = torch.tensor([90.0, 80.0, 70.0]).double()
    assert [len(words) for words in found(network, table, 6, beam)] == [1] * 5
    assert min(min(found(network, table, 6, beam))) > UNKNOWN


@on_each_device
def test_a_caption_does_not_depend_on_the_device_or_the_other_videos_in_its_batch(model, device):
    network, table = lively_case(model)
    alone = [found(network, table, 6, 3, VIDEOS[[video]])[0] for video in VIDEOS]
    assert found(*lively_case(model, device=device), 6, 3) == alone
