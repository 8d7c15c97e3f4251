"""A noisy scorer's first few calls, which say whether the rest are enough."""

from math import ceil
from typing import NamedTuple

import numpy as np

from xai_core.attribution.methods.base import Method, PerturbationMethod, ScoredMasks
from xai_core.attribution.noise import errors_to_find, one_point
from xai_core.attribution.perturbation import NOISE_TEXTS, Game
from xai_core.attribution.planning import CallPlan


class BudgetShortfall(NamedTuple):
    """How far a budget is from finding an effect that matters through a scorer's noise."""

    noise_sd: float
    # The smallest effect that the run is likely to find, and the one that it should.
    finds: float
    wanted: float
    calls: int
    enough: int

    @property
    def warning(self) -> str:
        return (
            "This scorer is too noisy for the budget: its scores of the same text typically vary "
            f"by {self.noise_sd:.2g}. So {self.calls:,} calls are likely to find only effects "
            f"above {self.finds:.2g}. About {self.enough:,} would find one of {self.wanted:.2g}. "
            "Raise the budget, or explain by larger parts such as sentences."
        )


def shortfall_of(
    noise_sd: float, error: float, tests: int, width: float, calls: int
) -> BudgetShortfall | None:
    """`error` is the standard error that noise alone gives each of `tests` values."""
    finds = errors_to_find(tests) * error
    wanted = one_point(width)
    if finds <= wanted:
        return None
    enough = ceil(calls * (finds / wanted) ** 2 / 10) * 10
    return BudgetShortfall(noise_sd, finds, wanted, calls, enough)


def pilot(game: Game, method: Method, plan: CallPlan, seed: int) -> BudgetShortfall | None:
    """`game` makes the fewest repeats. They are among the run's own, so they cost nothing more."""
    if game.scorer.info.repeatable or not isinstance(method, PerturbationMethod):
        return None
    method = method.at(game.size, plan.texts, seed)
    masks = method.masks(game.size, plan.texts, seed)
    game.ends()
    scores = game(masks[:NOISE_TEXTS])
    variance = game.noise.measured
    if not variance:
        return None
    draws = np.full(len(masks), float(plan.repeats))
    draws[0] += plan.extra
    noise = method.estimate(
        ScoredMasks(masks, np.zeros(len(masks)), variance / draws)
    ).noise_variance
    scale = (0, 1) if game.column else game.scorer.info.scale
    width = float(np.ptp(scale)) if scale else max(float(np.ptp(scores)), 4 * game.noise.step)
    error = float(np.median(0 if noise is None else noise)) ** 0.5
    return shortfall_of(variance**0.5, error, game.size, width, plan.calls) if width else None
