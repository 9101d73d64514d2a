"""What every significance test here shares."""

import numpy as np
from numpy.typing import NDArray

LEVEL = 0.05


def holm(p: NDArray[np.float64]) -> NDArray[np.float64]:
    """Holm's (1979) adjusted p-values, which bound the chance of any false finding among them."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1.0)
