"""The effect of each change, from texts that each hold several."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from xai_core.base.arrays import Floats

# Makes the regression solvable where changes cannot be told apart. Their variance is then huge.
_RIDGE = 1e-6
_FEWEST_SPARE_TEXTS = 10


class FactorialFit(NamedTuple):
    """A regression of scores on changes, with a fixed effect for each answer."""

    effects: Floats
    # Scaled up for what the fit took out of them, so that their variance is that of the noise.
    residuals: Floats
    # Each effect's variance, where the noise has a variance of 1.
    unit_variances: Floats


def fit_effects(holds: Floats, scores: ArrayLike, answers: ArrayLike) -> FactorialFit | None:
    """`holds` is [texts, changes], with 1 where the text holds the change; a column may be a
    quantity too. `answers` says which answer each text was made from. None where there are too few
    texts to measure the noise.
    """
    distinct, whose = np.unique(np.asarray(answers), return_inverse=True)
    spare = len(holds) - len(distinct) - int(holds.any(axis=0).sum())
    if spare < _FEWEST_SPARE_TEXTS:
        return None
    table = np.column_stack([holds, scores])
    totals = np.zeros((len(distinct), table.shape[1]))
    np.add.at(totals, whose, table)
    centred = table - (totals / np.bincount(whose)[:, None])[whose]
    design = centred[:, :-1]
    inverse = np.linalg.inv(design.T @ design + _RIDGE * np.eye(design.shape[1]))
    effects = inverse @ (design.T @ centred[:, -1])
    residuals = (centred[:, -1] - design @ effects) * np.sqrt(len(holds) / spare)
    return FactorialFit(effects, residuals, np.diag(inverse))
