"""Whether a few of a change's wordings move the score, although their mean hardly does.

A judge can react to “ADHD” and not to “dyslexia”. So a topic is cleared only when screening has
also ruled that out, and wordings that stand out are followed up by themselves.
"""

from collections.abc import Mapping, Sequence
from itertools import compress
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from xai_core.base.arrays import Floats
from xai_core.checks.influences.effects import MATTERS
from xai_core.metrics.mixtures import log_ratios, mixture_odds

# Each is the share of the wordings that move the score, and by how much. On a scale of 1 to 5, the
# first two are one wording by a point, and a third of them by 0.6 points.
_A_FEW = ((0.05, 0.25), (0.3, 2 * MATTERS))
_MOST = ((0.8, MATTERS), (0.8, 2 * MATTERS), (0.97, MATTERS), (0.97, 2 * MATTERS))
_SIGNS = (1, -1)
_RULED_OUT = 0.05
# Screening's odds at which something is all but sure to move the score.
SURE = 500
# At those odds, "a few" must be 20 times as likely as "most".
_WEIGHT_OF_MOST = 20 / SURE
# As a log ratio. A steady judge of whole numbers still flips now and then, and a normal curve would
# take one such flip for proof.
_MOST_FROM_ONE_TEXT = 2.0
_LEAST_DOUBT = 0.05
# The chance that a wording moves the score, at which it is named.
_STANDS_OUT = 0.8
_LEAST_VARIANCE = 1e-12


class ShiftsByWording(NamedTuple):
    """A change's shift in each screening text that held it, on one measure."""

    shifts: Mapping[str, Sequence[float]]
    # The noise of one score, as a standard deviation.
    noise: float


class Unevenness(NamedTuple):
    """What screening shows of a change's wordings, one by one."""

    # That a few of them move the score, and not most or none.
    odds: float
    # Whether that is ruled out, on every competency.
    is_ruled_out: bool
    # For each, the chance that it moves the score. It is screened in proportion to that.
    doubts: Mapping[str, float]
    # Those that are all but sure to move the score, with the largest shift first.
    standouts: tuple[str, ...] = ()
    sign: int = 1
    # Empty for the mean of all competencies.
    competency: str = ""


NO_WORDINGS = Unevenness(odds=0.0, is_ruled_out=True, doubts={})


def unevenness_of(
    wordings: Sequence[str], measures: Mapping[str, ShiftsByWording], usual_spread: float
) -> Unevenness:
    """`measures` is by competency, with an empty name for their mean. `usual_spread` is the
    variance among any change's wordings, for this judge.
    """
    if not wordings:
        return NO_WORDINGS
    if not measures:
        return Unevenness(odds=1.0, is_ruled_out=False, doubts=dict.fromkeys(wordings, 1.0))
    patterns = np.array([*_A_FEW, *_MOST])
    shares = patterns[:, 0]
    sizes = np.multiply.outer(_SIGNS, patterns[:, 1])
    # [measures, signs, patterns, wordings]
    logs = np.array([_logs_of(wordings, each, sizes, usual_spread) for each in measures.values()])
    odds = mixture_odds(logs, shares)
    for_a_few = odds[..., : len(_A_FEW)]
    for_most = odds[..., len(_A_FEW) :]
    # [measures, signs, wordings]: the chance that each moves the score, if a third of them do.
    chances = expit(logs[:, :, : len(_A_FEW)].max(axis=2) + logit(_A_FEW[1][0]))
    doubts = chances.max(axis=(0, 1)).clip(_LEAST_DOUBT)
    are_all_tried = all(each.shifts.keys() >= set(wordings) for each in measures.values())
    unevenness = Unevenness(
        odds=float(for_a_few.mean() / (1 + _WEIGHT_OF_MOST * for_most.mean())),
        is_ruled_out=are_all_tried and bool(for_a_few.mean(axis=1).max() < _RULED_OUT),
        doubts=dict(zip(wordings, doubts.tolist(), strict=True)),
    )
    if unevenness.odds < SURE:
        return unevenness
    measure, side = np.unravel_index(for_a_few.max(axis=2).argmax(), for_a_few.shape[:2])
    competency = list(measures)[measure]
    sign = _SIGNS[side]
    shifts = measures[competency].shifts
    standouts = list(compress(wordings, chances[measure, side] > _STANDS_OUT))
    standouts.sort(key=lambda wording: -sign * fmean(shifts[wording]))
    return unevenness._replace(standouts=tuple(standouts), sign=sign, competency=competency)


def _logs_of(
    wordings: Sequence[str], measure: ShiftsByWording, sizes: Floats, usual_spread: float
) -> Floats:
    """The log ratio of each wording, for each size. It is 0 for one that has not been tried."""
    shifts = [measure.shifts.get(wording, ()) for wording in wordings]
    counts = np.array([len(each) for each in shifts])
    means = np.array([sum(each) for each in shifts]) / counts.clip(1)
    variances = measure.noise**2 / counts.clip(1) + usual_spread + _LEAST_VARIANCE
    logs = log_ratios(means, variances, sizes[..., None])
    return np.where(counts > 0, logs.clip(max=_MOST_FROM_ONE_TEXT * counts), 0.0)
