import pytest
from hypothesis import given
from hypothesis import strategies as st

from captioning.metrics.scores import OVERALL_OF
from captioning.networks.training.selection import (
    advice_on_beam,
    best_epoch,
    contenders,
    with_overall,
)


def curves(*epochs):
    return [
        {"epoch": n, **dict(zip(OVERALL_OF, row, strict=True))} for n, row in enumerate(epochs, 1)
    ]


def test_overall_picks_the_epoch_and_not_cider_alone():
    rows = curves((0.4, 0.3, 0.6, 0.45), (0.2, 0.3, 0.6, 0.5))
    assert [row["Overall"] for row in with_overall(rows)] == pytest.approx([3.9 / 4, 3.5 / 4])
    assert best_epoch(rows) == 1


def test_once_meteor_fails_no_epoch_is_judged_by_it():
    rows = curves((0.4, 0.9, 0.6, 0.4), (0.4, None, 0.6, 0.5))
    assert [row["Overall"] for row in with_overall(rows)] == pytest.approx([2.8 / 3, 1])


def test_without_validation_only_the_last_epoch_is_kept():
    rows = [{"epoch": 1}, {"epoch": 2}]
    assert (best_epoch(rows), contenders(rows, [1, 2])) == (2, [2])


@given(st.lists(st.tuples(*[st.integers(0, 4)] * 4), min_size=1, max_size=8), st.integers(0, 8))
def test_the_weights_of_the_best_epoch_are_never_thrown_away(epochs, meteor_fails_at):
    rows, kept = curves(*epochs), []
    for row in rows[meteor_fails_at:]:
        row["METEOR"] = None
    for epoch in range(1, len(rows) + 1):
        kept = contenders(rows[:epoch], [*kept, epoch])
        assert best_epoch(rows[:epoch]) in kept


def test_a_beam_is_advised_only_where_it_does_better():
    greedy = {"BLEU-4": 0.4, "METEOR": None, "ROUGE-L": 0.6, "CIDEr": 0.45}
    assert advice_on_beam(greedy, greedy | {"CIDEr": 0.5, "ROUGE-L": 0.59}) == (
        "On validation, a beam of 3 beats greedy decoding by Overall: BLEU-4 40.0 against 40.0, "
        "ROUGE-L 59.0 against 60.0, CIDEr 50.0 against 45.0. Caption with a beam of 3 (--beam)."
    )
    for beam in greedy, greedy | {"BLEU-4": 0.3, "CIDEr": 0.46}:
        assert advice_on_beam(greedy, beam).endswith("Keep to greedy.")
