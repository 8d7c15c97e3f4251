"""What two units do together beyond what each does alone: the Shapley interaction index
(Grabisch and Roubens 1999). It is the pair's joint effect, averaged over selections of the rest.

Sampled masks stand for themselves exactly. For the unseen ones a fit with pair terms stands in,
corrected by how that fit misses masks that it was not fitted on.
"""

from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from xai_core.attribution.explaining import game_of
from xai_core.attribution.explanation import Explanation
from xai_core.attribution.methods.base import ScoredMasks, widened
from xai_core.attribution.methods.kernel_shap import KernelShap, pairs_at
from xai_core.attribution.noise import LEVEL
from xai_core.attribution.perturbation import texts_within
from xai_core.attribution.planning import testing_repeats
from xai_core.base import limits
from xai_core.base.arrays import Floats
from xai_core.base.errors import XaiError
from xai_core.base.frozen import Frozen
from xai_core.base.progress import Listener, Progress, ignore
from xai_core.base.ties import tied
from xai_core.scorers.base import Scorer
from xai_core.scorers.function import ScoreFunction
from xai_core.scorers.versions import mixed_warning

_TEXTS_PER_PAIR = 4
# The ridge leaks a little of a strong pair into the others, which their errors do not show.
_FIT_BIAS = 0.01
_RIDGES = (0.01, 0.1, 1.0, 10.0, 100.0)


class Interactions(Frozen):
    """The interaction index of each pair of units, with its standard error."""

    pairs: tuple[tuple[int, int], ...]
    values: tuple[float, ...]
    stderr: tuple[float, ...]
    exact: bool
    calls: int
    warnings: tuple[str, ...] = ()

    @property
    def clear(self) -> list[bool]:
        """The largest of many noisy values looks real by chance, so all pairs share that risk."""
        z = ndtri(1 - LEVEL / 2 / len(self.pairs))
        floor = 1e-9 if self.exact else _FIT_BIAS * max(map(abs, self.values)) + 1e-9
        estimates = zip(self.values, self.stderr, strict=True)
        return [abs(value) > z * stderr + floor for value, stderr in estimates]


def default_texts(units: int) -> int:
    if units < 2:
        raise XaiError(
            "This answer has only one part, so there are no pairs to test. Explain by smaller "
            "parts, such as phrases."
        )
    limits.refuse_above(limits.INTERACTING_UNITS, units, "parts for pairs", "Use sentences.")
    return int(min(2**units, max(256, _TEXTS_PER_PAIR * comb(units, 2))))


def interactions(
    explanation: Explanation,
    scorer: Scorer | ScoreFunction,
    *,
    budget: int | None = None,
    on_progress: Listener = ignore,
) -> Interactions:
    game = game_of(explanation, scorer, fresh=False)
    texts = default_texts(game.size)
    if budget is not None:
        texts = texts_within(
            budget, testing_repeats(explanation.repeats), explanation.scorer.repeatable
        )
    if texts < min(2**game.size, 4 * game.size):
        raise XaiError(f"The budget is too small for pairs of {game.size} parts. Raise it.")
    # KernelSHAP's masks, so that those it has scored come from the cache.
    sample = KernelShap().sample(
        game, texts, explanation.seed, lambda done, total, _: on_progress(Progress(done, total))
    )
    pairs = list(combinations(range(game.size), 2))
    values, variance = _estimate(sample, np.array(pairs))
    return Interactions(
        pairs=tuple(pairs),
        values=tuple(tied(values, float(np.abs(sample.scores).max())).tolist()),
        stderr=tuple(np.sqrt(variance).tolist()),
        exact=len(sample.masks) == 2**game.size and explanation.scorer.repeatable,
        calls=game.calls,
        warnings=tuple(filter(None, [mixed_warning(game.served, "calls")])),
    )


class _RidgeFit(NamedTuple):
    """A ridge regression's coefficients, and what it misses."""

    coefficients: Floats
    residuals: Floats
    # Each row's residual in a fit to the other rows.
    left_out: Floats


def _ridge_fit(rows: Floats, targets: Floats, ridge: float) -> _RidgeFit:
    solver = np.linalg.solve(rows.T @ rows + ridge * np.eye(rows.shape[1]), rows.T)
    coefficients = solver @ targets
    residuals = targets - rows @ coefficients
    leverage = np.einsum("ij,ji->i", rows, solver)
    return _RidgeFit(coefficients, residuals, residuals / (1 - leverage))


def _estimate(sample: ScoredMasks, pairs: NDArray[np.intp]) -> tuple[Floats, Floats]:
    # A mask and its complement have the same weight in the index, so only their sum matters.
    units = sample.size
    masks = sample.masks[::2]
    sums = sample.scores[::2] + sample.scores[1::2]
    sizes = masks.sum(axis=1)
    in_pair = masks[:, pairs].sum(axis=2)
    by_size = np.array([1 / ((units - 1) * comb(units - 2, s)) for s in range(units - 1)])
    weights = np.where(in_pair == 1, -1, 1) * by_size[sizes[:, None] - in_pair]
    strata = np.minimum(sizes, units - sizes)
    stands_for = np.array([pairs_at(units, int(s)) for s in strata]) / np.bincount(strata)[strata]

    # Scaled so that each coefficient is its pair's index. The constant is too large to be shrunk.
    terms = np.where(in_pair == 1, -0.5, 0.5)
    rows = np.column_stack([terms, np.full(len(masks), 100.0)])
    fits = (_ridge_fit(rows, sums, ridge) for ridge in _RIDGES)
    fitted, missed, left_out = min(fits, key=lambda fit: float(fit.left_out @ fit.left_out))

    values = fitted[:-1] + (missed + (stands_for - 1) * left_out) @ weights
    sampling = (stands_for * (stands_for - 1) * left_out**2) @ weights**2
    noise = (stands_for * (sample.noise[::2] + sample.noise[1::2])) @ weights**2
    return values, sampling + widened(noise, sample.noise_freedom)
