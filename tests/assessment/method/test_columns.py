import numpy as np
import pandas as pd
import pytest
from scipy import stats

from assessment.method import columns
from assessment.method.bulk_tests import rank_sum_p

# Few values, sparse ones, negative ones, and ones whose combinations overflow 64 bits.
RANGES = [(0, 1), (0, 3), (0, 50), (-4, 4), (0, 2**25), (0, 2**61)]


@pytest.mark.parametrize("size", [0, 1, 2, 300])
@pytest.mark.parametrize(("low", "high"), RANGES)
def test_codes_are_numbered_and_ordered_as_python_would(size, low, high):
    rng = np.random.default_rng(size)
    first = rng.choice(rng.integers(low, high, 20), size)
    others = [rng.choice(rng.integers(0, min(high, 2**40), 4), size) for _ in range(3)]
    before = first.copy()
    for codes in ([first], [first, *others]):
        rows, seen = list(zip(*codes, strict=True)), {}
        assert columns.combine(*codes).tolist() == [seen.setdefault(row, len(seen)) for row in rows]
        in_order = sorted(range(size), key=rows.__getitem__)
        assert columns.in_order(columns.pack(*codes)).tolist() == in_order
    assert (first == before).all()


@pytest.mark.parametrize(
    ("cells", "differ"),
    [
        (["1", "2", "10"], True),
        ([3, 1, 2], True),
        (["1", "2", "1"], False),
        (["1", ""], False),
        (["1", None], False),
        ([1.0, np.nan], False),
        (["a", 1], False),
        (["9" * 30, "9" * 30], False),
    ],
)
@pytest.mark.parametrize("dtype", [None, object, "category"])
def test_only_whole_numbers_that_never_repeat_are_seen_to_differ(cells, differ, dtype):
    found = columns.all_differ(pd.Series(cells, dtype=dtype))
    # It may miss that they differ, which costs only time.
    assert found == differ or (differ and dtype is not None)


def test_medians_pass_over_nan_and_empty_groups():
    found = columns.medians(np.array([2, 0, 2, 2, 0]), np.array([1, 5, np.nan, 4, 7]), 4)
    np.testing.assert_array_equal(found, [6, np.nan, 2.5, np.nan])


@pytest.mark.parametrize("values", [2, 7, 1000])
def test_rank_sums_equal_scipys_with_any_share_of_ties(values):
    rng = np.random.default_rng(values)
    higher, lower = (rng.integers(values, size=(30, n)).astype(float) for n in (9, 14))
    test = stats.mannwhitneyu(higher, lower, alternative="greater", axis=1, method="asymptotic")
    np.testing.assert_allclose(rank_sum_p(higher, lower), test.pvalue, rtol=1e-12)
