"""Which of an explanation's values are findings, and not chance or too small to matter."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit
from scipy.stats import false_discovery_control

from xai_core.attribution.methods.base import Z95
from xai_core.attribution.noise import LEVEL
from xai_core.base.arrays import Floats

# Of the scale. A smaller estimate is no finding, however sure it is.
SMALLEST_EFFECT = 0.005
_ROUNDING = 1e-8


def stands_out(
    values: Floats, stderr: Floats, width: float, freedom: float | Floats = 1e6
) -> NDArray[np.bool_]:
    """Benjamini and Hochberg's control of false discoveries. The errors were widened for a 95%
    interval, and Student's tails, which matter here, are heavier still.
    """
    freedom = np.maximum(freedom, 1)
    sizes = np.abs(values) / np.maximum(stderr, 1e-12 * width) * stdtrit(freedom, 0.975) / Z95
    is_sure = false_discovery_control(2 * stdtr(freedom, -sizes)) <= LEVEL
    floor = np.where(stderr > 0, SMALLEST_EFFECT, _ROUNDING) * width
    return np.asarray(is_sure & (np.abs(values) > np.maximum(Z95 * stderr, floor)))
