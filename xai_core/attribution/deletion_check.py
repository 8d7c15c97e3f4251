"""A deletion test cheap enough for every response of a project: AOPC beside chance."""

import numpy as np

from xai_core.attribution.orders import eraser_bins, top_masks
from xai_core.attribution.perturbation import Game
from xai_core.base.arrays import Floats
from xai_core.base.frozen import Frozen
from xai_core.base.ties import tied

# Experts' marks are full of ties. Chance is averaged over responses, so a few orders do.
_TIE_BREAKS = 3
_RANDOM_ORDERS = 3


class DeletionCheck(Frozen):
    """The mean fall in score without the top units, with only them, and without random units."""

    comprehensiveness: float
    sufficiency: float
    chance: float


def most_texts(units: int, *, has_ties: bool) -> int:
    orders = 2 * (_TIE_BREAKS if has_ties else 1) + _RANDOM_ORDERS
    return int(min(2**units, 1 + orders * len(set(eraser_bins(units)))))


def deletion_check(game: Game, values: Floats) -> DeletionCheck:
    bins = eraser_bins(game.size)
    full = game(np.ones((1, game.size), dtype=bool))[0]
    # Seeded by the text, so that every method meets the same random orders.
    rng = np.random.default_rng([game.size, *(span.end for span in game.spans)])
    random = [rng.permutation(game.size) for _ in range(_RANDOM_ORDERS)]
    ranked = [np.lexsort((rng.random(game.size), -tied(values))) for _ in range(_TIE_BREAKS)]

    def aopc(orders: list[np.ndarray], *, keep: bool) -> float:
        return float(
            full - game(np.vstack([top_masks(order, bins, keep=keep) for order in orders])).mean()
        )

    return DeletionCheck(
        comprehensiveness=aopc(ranked, keep=False),
        sufficiency=aopc(ranked, keep=True),
        chance=aopc(random, keep=False),
    )
