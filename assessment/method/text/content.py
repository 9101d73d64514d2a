"""The content words of many captions at once, as numbers, so that they are quick to compare."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray
from pyarrow import compute
from scipy.sparse import csr_array

from assessment.method.text.words import content_of

AT_ONCE = 2048  # captions that are split together, which bounds the memory

# Arrow's text cannot hold half of a surrogate pair, so it is given bytes.
_HALF_PAIRS = "surrogatepass"


class Vocabulary:
    """Numbers the content words in the order in which it meets them."""

    def __init__(self) -> None:
        self._numbers = defaultdict[str, int](count().__next__)

    def table(self, captions: Iterable[str]) -> csr_array:
        """A row for each caption, which is true in the columns of its `content_words`."""
        tokens, uses = _tokens_in(iter(captions))
        contents = [content_of(token.lower()) for token in tokens]
        numbers = np.fromiter(map(self._numbers.__getitem__, chain(*contents)), np.int32)
        return csr_array(uses @ _table(numbers, [*map(len, contents)], len(self._numbers)))

    def mask(self, numbers: NDArray[np.int32]) -> NDArray[np.bool_]:
        """For each word so far, whether it is one of these."""
        chosen = np.zeros(len(self._numbers), bool)
        chosen[numbers.astype(np.intp)] = True
        return chosen


def _tokens_in(captions: Iterator[str]) -> tuple[list[str], csr_array]:
    """Each distinct thing that stands between spaces, and a table of the captions that have it."""
    parts, sizes = [], list[NDArray[np.int32]]()
    pool = pa.system_memory_pool()  # Arrow's own would keep tens of megabytes afterwards
    while not sizes or len(sizes[-1]) == AT_ONCE:
        some = [text.encode("utf-8", _HALF_PAIRS) for text in islice(captions, AT_ONCE)]
        split = compute.split_pattern(
            pa.array(some, pa.binary(), memory_pool=pool), " ", memory_pool=pool
        )
        parts.append(compute.dictionary_encode(split.values, memory_pool=pool))
        sizes.append(np.diff(split.offsets))
    numbered = pa.concat_arrays(parts, pool)
    tokens = [token.decode("utf-8", _HALF_PAIRS) for token in numbered.dictionary.to_pylist()]
    return tokens, _table(numbered.indices.to_numpy(), np.concatenate(sizes), len(tokens))


def _table(columns: NDArray[np.int32], sizes: ArrayLike, width: int) -> csr_array:
    starts = np.cumsum(np.append(0, sizes), dtype=np.int32)
    return csr_array((np.ones(len(columns), bool), columns, starts), (len(starts) - 1, width))
