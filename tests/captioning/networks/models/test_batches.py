from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from captioning.networks.models.batches import Corpus
from captioning.networks.models.packing import FrameTable
from captioning.networks.models.vocabulary import START

CAPTION = st.lists(st.integers(3, 5), min_size=1, max_size=6)
VIDEOS = st.lists(
    st.tuples(st.integers(1, 4), st.lists(CAPTION, min_size=1, max_size=5)), min_size=1, max_size=6
)


def corpus_of(videos):
    """Frame f of video v is the pair (v, f)."""
    frames = [torch.tensor([[v, f] for f in range(n)]).double() for v, (n, _) in enumerate(videos)]
    return Corpus(FrameTable(frames), [captions for _, captions in videos])


def beginnings(batch):
    """For each row, its video and the words that lead to it."""
    found, level = [], [(video,) for video in range(len(batch.clips.last))]
    words = batch.steps.split(batch.input_word[batch.input])
    for parents, read in zip(batch.steps.split(batch.steps.parents), words, strict=True):
        level = [(*level[p], w) for p, w in zip(parents.tolist(), read.tolist(), strict=False)]
        found += level
    return found


@given(VIDEOS, st.integers(1, 8), st.integers(1, 4))
def test_an_epoch_teaches_every_word_once_with_its_own_frames(videos, batch_size, together):
    corpus, rng = corpus_of(videos), np.random.default_rng(0)
    taught = Counter()
    for captions in corpus.shuffle(rng, batch_size, together):
        assert len(captions) <= batch_size
        batch = corpus.batch(captions, rng)
        rows = beginnings(batch)
        assert len(set(rows)) == len(rows)
        targets = zip(batch.target_row, batch.target_word, batch.target_weight, strict=True)
        for row, word, weight in targets:
            slot, start, *words = rows[row]
            frames = batch.clips.frames()[batch.clips.video == slot].tolist()
            video = int(frames[0][0])
            assert (start, slot) == (START, batch.video[row])
            assert frames == [[video, f] for f in range(videos[video][0])]
            assert batch.clips.frames()[batch.clips.last[slot]].tolist() == frames[-1]
            taught[video, *words, int(word)] += round(float(weight) * len(captions))
    assert taught == Counter(
        (video, *caption[: place + 1])
        for video, (_, own) in enumerate(videos)
        for caption in own
        for place in range(len(caption))
    )


def test_captions_share_rows_only_with_their_own_videos():
    corpus = corpus_of([(1, [[3, 4, 5], [3, 4, 6], [3, 7, 4, 5]]), (1, [[3, 4, 5]])])
    batch = corpus.batch(np.arange(4), np.random.default_rng(0))
    assert batch.steps.sizes == [2, 2, 3, 1]


def test_a_videos_references_come_in_runs():
    corpus = corpus_of([(1, [[3]] * 8)] * 30)
    order = np.concatenate(corpus.shuffle(np.random.default_rng(0), 16, together=4))
    runs = corpus.video[order].reshape(-1, 4)
    assert (runs == runs[:, :1]).all()
    assert (np.diff(runs[:, 0]) != 0).mean() > 0.9


def test_inputs_are_sampled_as_often_as_asked():
    corpus = corpus_of([(1, [[3] * 11] * 500)])
    batch = corpus.batch(np.arange(500), np.random.default_rng(0), sampling=0.4)
    assert [bool(len(step)) for step in batch.samples] == [True] * 10 + [False]
    assert sum(map(len, batch.samples)) / 5000 == pytest.approx(0.4, abs=0.02)


def test_weighted_captions_come_as_often_as_their_weights():
    corpus, rng = corpus_of([(1, [[3]] * 4), (1, [[3]] * 2)]), np.random.default_rng(0)
    weights = np.array([2.5, 1, 0.5, 0, 0.2, 1.8])
    epochs = [np.concatenate(corpus.shuffle(rng, 4, 2, weights)) for _ in range(400)]
    times = np.array([np.bincount(epoch, minlength=6) for epoch in epochs])
    assert (abs(times - weights) < 1).all()
    assert (times[:, :4].sum(1) == 4).all()
    assert times.mean(0) == pytest.approx(weights, abs=0.06)
