"""Evidence that some of a group of things have an effect, without knowing which."""

import numpy as np

from xai_core.base.arrays import Floats

# Keeps odds within what a float can hold. Nothing that is decided by them needs more.
_LARGEST_LOG = 200.0


def log_ratios(means: Floats, variances: Floats, size: Floats | float) -> Floats:
    """For each normal mean, the log likelihood ratio for an effect of `size` against none."""
    return np.asarray((means * size - np.square(size) / 2) / variances)


def mixture_odds(logs: Floats, share: Floats | float) -> Floats:
    """The likelihood ratio for "each has the effect with the chance `share`, and one at least
    does" against "none has". The things are along the last axis of `logs`, their log ratios.

    Where none has an effect its mean is 1, so it reaches k at most one time in k. Where some
    have, it falls to 1/k at most one time in k.
    """
    share = np.asarray(share)
    each = np.logaddexp(np.log1p(-share)[..., None], np.log(share)[..., None] + logs)
    with_none = np.exp(each.sum(axis=-1).clip(max=_LARGEST_LOG))
    chance_of_none = (1 - share) ** logs.shape[-1]
    return np.asarray((with_none - chance_of_none).clip(0) / (1 - chance_of_none))
