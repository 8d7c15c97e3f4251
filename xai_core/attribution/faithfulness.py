"""Is an explanation true to its scorer? ERASER's deletion tests, with yardsticks."""

from collections import Counter
from math import comb
from typing import NamedTuple

import numpy as np

from xai_core.attribution import orders
from xai_core.attribution.explaining import game_of
from xai_core.attribution.explanation import Explanation
from xai_core.attribution.faithfulness_result import Aopc, Curve, Direction, Faithfulness
from xai_core.attribution.orders import Order, top_masks
from xai_core.attribution.perturbation import Game, Masks
from xai_core.attribution.planning import testing_repeats, whole_number
from xai_core.base import limits
from xai_core.base.arrays import Floats
from xai_core.base.errors import XaiError
from xai_core.base.progress import Listener, Progress, ignore
from xai_core.base.version import VERSION
from xai_core.scorers.base import Scorer
from xai_core.scorers.function import ScoreFunction
from xai_core.scorers.spending import usage_since_now
from xai_core.scorers.versions import distinct, mixed_warning

EXACT_UNITS = 12
SEARCH_TEXTS = 600
# With 19 random orders, beating them all is just significant at 5%.
_FEWEST_RANDOM = 19
_MOST_RANDOM = 199
_FEWEST_CHAINS = 100
_CURVE_POINTS = 16
# Noise under this share of the scale hardly moves the best and worst orders.
_QUIET = 0.01
# Streams of their own keep these orders apart from the masks that the explanation was fitted on.
_TIES = 1
_CHANCE = 2
_SEARCH = 3
# The values of `keep`: the top units are removed, or they alone are kept.
_SIDES = (False, True)
# What a search for an order aims at: the highest AOPC, or the lowest.
_HIGHEST = 1
_LOWEST = -1


class RemovalDepths(NamedTuple):
    """How many top units are taken: for the AOPC, for the yardsticks, and for the curve."""

    bins: list[int]
    reference: list[int]
    curve: list[int]

    @classmethod
    def of(cls, units: int) -> "RemovalDepths":
        bins = orders.eraser_bins(units)
        reference = sorted({0, *bins, -(-3 * units // 4), units})
        even = np.linspace(0, units, min(units, _CURVE_POINTS) + 1).round().astype(int).tolist()
        return cls(bins, reference, sorted({*reference, *even}))


def texts_for_exact_limits(units: int) -> int | None:
    if units > EXACT_UNITS:
        return None
    depths = RemovalDepths.of(units)
    sizes = {size for depth in depths.reference for size in (depth, units - depth)}
    beyond = [
        depth for depth in depths.curve for size in (depth, units - depth) if size not in sizes
    ]
    return sum(comb(units, size) for size in sizes) + len(beyond)


def quick_budget(units: int) -> int:
    """Texts enough for a verdict and a short search, or for exact limits where that is no more."""
    quick = 200 if units <= EXACT_UNITS else 350
    return min(quick, texts_for_exact_limits(units) or quick)


def default_budget(explanation: Explanation) -> int:
    """The most calls that `faithfulness` makes when it is given no budget."""
    texts = texts_for_exact_limits(len(explanation.spans)) or SEARCH_TEXTS
    return texts * testing_repeats(explanation.repeats)


def faithfulness(
    explanation: Explanation,
    scorer: Scorer | ScoreFunction,
    *,
    budget: int | None = None,
    direction: Direction = "raised",
    seed: int = 0,
    on_progress: Listener = ignore,
) -> Faithfulness:
    """Test the units that `raised` the score, or those that `lowered` it, in `budget` calls."""
    sign = _sign_of(direction, explanation)
    budget = whole_number("budget", default_budget(explanation) if budget is None else budget, 1)
    limits.refuse_above(limits.BUDGET, budget, "calls", "Lower the budget.")
    game = game_of(explanation, scorer, fresh=True)
    test = _DeletionTest(game, explanation, budget, sign, on_progress)
    billed = usage_since_now(game.scorer.meter)
    seed = whole_number("seed", seed, 0)

    ranking = _ranking_of(explanation, sign, seed)
    chance, extremes, is_exact = test.score_orders(ranking, seed)
    # These may still score a text, so they come before the calls are counted.
    p_value, undecided = test.verdict(ranking, chance)
    deletion = test.curve(ranking, extremes[False, _HIGHEST], chance, keep=False)
    insertion = test.curve(ranking, extremes[True, _LOWEST], chance, keep=True)
    removing = test.summary(ranking, extremes, chance, keep=False)
    keeping = test.summary(ranking, extremes, chance, keep=True)
    return Faithfulness(
        version=VERSION,
        scorer=game.scorer.info,
        method=explanation.method,
        direction=direction,
        budget=budget,
        seed=seed,
        calls=game.calls,
        billed=billed(),
        order=tuple(ranking.tolist()),
        bins=tuple(test.depths.bins),
        deletion=deletion,
        insertion=insertion,
        removing=removing,
        keeping=keeping,
        limits_exact=is_exact,
        noisy=test.is_noisy,
        random_orders=len(chance),
        p_value=p_value,
        undecided=undecided,
        served=game.served,
        warnings=_version_warnings(game, explanation),
    )


def _ranking_of(explanation: Explanation, sign: int, seed: int) -> Order:
    """The units, the strongest first, with ties in a random order."""
    tie_breaks = np.random.default_rng([seed, _TIES]).random(len(explanation.spans))
    return np.lexsort((tie_breaks, -sign * explanation.tied_values))


def _version_warnings(game: Game, explanation: Explanation) -> tuple[str, ...]:
    served = Counter(game.served) + Counter(explanation.served)
    mixed = mixed_warning(distinct(served.elements()), "calls")
    return (mixed,) if mixed else ()


def _sign_of(direction: Direction, explanation: Explanation) -> int:
    if direction not in ("raised", "lowered"):
        raise XaiError(f"The direction must be “raised” or “lowered”, not “{direction}”.")
    if direction == "lowered" and not explanation.signed:
        raise XaiError(
            "This method does not say whether a part raised or lowered the score. Choose another "
            "to test what lowered it."
        )
    return 1 if direction == "raised" else -1


# (keep, _HIGHEST or _LOWEST) -> the order that reaches it
Extremes = dict[tuple[bool, int], Order]


class _DeletionTest:
    """Scores orders of units within a budget: the explanation's, random ones and the extremes."""

    def __init__(
        self, game: Game, explanation: Explanation, budget: int, sign: int, listener: Listener
    ) -> None:
        self.game = game
        self.depths = RemovalDepths.of(game.size)
        self._sign = sign
        self._listener = listener
        self._repeats = testing_repeats(explanation.repeats)
        self._allowed = budget // self._repeats
        # The best of many noisy orders is the luckiest, so no limits are sought for them.
        self.is_noisy = (explanation.noise_sd or 0) > _QUIET * explanation.scale_width
        self._scored: dict[bytes, float] = {}

    def _unscored(self, masks: Masks) -> list[bytes]:
        return [
            key
            for key in dict.fromkeys(mask.tobytes() for mask in masks)
            if key not in self._scored
        ]

    def _fits(self, masks: Masks, limit: float) -> bool:
        return len(self._scored) + len(self._unscored(masks)) <= limit

    def _scores(self, masks: Masks) -> Floats:
        unknown = self._unscored(masks)
        stride = self.game.scorer.stride
        for start in range(0, len(unknown), stride):
            keys = unknown[start : start + stride]
            self._scored.update(zip(keys, self.game(_as_masks(keys)).tolist(), strict=True))
            self._listener(Progress(len(self._scored), self._allowed))
        return np.array([self._scored[mask.tobytes()] for mask in masks])

    def _both_sides(self, order: Order, depths: list[int]) -> Masks:
        return np.vstack([top_masks(order, depths, keep=keep) for keep in _SIDES])

    def _drops(self, masks: Masks) -> Floats:
        return self._sign * (float(self._scores(np.ones_like(masks[:1]))[0]) - self._scores(masks))

    def _aopc(self, order: Order, *, keep: bool) -> float:
        return float(self._drops(top_masks(order, self.depths.bins, keep=keep)).mean())

    def score_orders(self, ranking: Order, seed: int) -> tuple[list[Order], Extremes, bool]:
        """Spends the budget. Returns the random orders, the extremes, and if those are exact."""
        self.score_ranking(ranking)
        is_exact = self.score_everything()
        chance = self.score_random(np.random.default_rng([seed, _CHANCE]))
        if is_exact:
            return chance, self.solved_extremes(), True
        rng = np.random.default_rng([seed, _SEARCH])
        return chance, self.searched_extremes([ranking, *chance], rng), False

    def score_ranking(self, ranking: Order) -> None:
        masks = self._both_sides(ranking, self.depths.curve)
        if not self._fits(masks, self._allowed):
            least = len(self._unscored(masks)) * self._repeats
            raise XaiError(f"The deletion test needs a budget of at least {least} calls. Raise it.")
        self._scores(masks)

    def score_everything(self) -> bool:
        needed = texts_for_exact_limits(self.game.size)
        if needed is None or needed > self._allowed or self.is_noisy:
            return False
        self._allowed = needed
        self._scores(orders.every_mask(self.game.size, self.depths.reference))
        return True

    def score_random(self, rng: np.random.Generator) -> list[Order]:
        """Chance may spend all to reach a verdict; after that it leaves some for the search."""
        drawn: list[Order] = []
        wanted = dict.fromkeys(self._scored)
        while len(drawn) < _MOST_RANDOM:
            order = rng.permutation(self.game.size)
            keys = dict.fromkeys(
                mask.tobytes() for mask in self._both_sides(order, self.depths.reference)
            )
            share = 1.0 if len(drawn) < _FEWEST_RANDOM or self.is_noisy else 0.75
            new = keys.keys() - wanted.keys()
            if new and len(wanted) + len(new) > share * self._allowed:
                break
            wanted |= keys
            drawn.append(order)
        self._scores(_as_masks(list(wanted)))
        return drawn

    def solved_extremes(self) -> Extremes:
        def solve(keep: bool, goal: int) -> Order:
            def worth(tops: Masks) -> Floats:
                return goal * self._drops(tops if keep else ~tops)

            return orders.highest_order(self.game.size, self.depths.bins, worth)

        return {(keep, goal): solve(keep, goal) for keep in _SIDES for goal in (_HIGHEST, _LOWEST)}

    def searched_extremes(self, tried: list[Order], rng: np.random.Generator) -> Extremes:
        """Climb from the best orders seen: first to a linear fit's order, then by swaps."""
        best: Extremes = {}
        for keep in _SIDES:
            by_aopc = sorted(tried, key=lambda order: self._aopc(order, keep=keep))
            best[keep, _LOWEST] = by_aopc[0]
            best[keep, _HIGHEST] = by_aopc[-1]
        if self.is_noisy:
            return best

        # Removing a helpful unit widens the drop; keeping it narrows the drop.
        widens = {keep: self._effects(keep) * (-1 if keep else 1) for keep in _SIDES}
        appeal = {(keep, goal): widens[keep] * goal for keep, goal in best}
        for step in range(self._allowed):
            if step == 0:
                proposals = {aim: np.argsort(-appeal[aim]) for aim in best}
            else:
                proposals = {
                    aim: orders.neighbour(order, self.depths.bins, appeal[aim], rng)
                    for aim, order in best.items()
                }
            if not self._score_if_they_fit(proposals):
                break
            for (keep, goal), order in proposals.items():
                gain = self._aopc(order, keep=keep) - self._aopc(best[keep, goal], keep=keep)
                if goal * gain > 0:
                    best[keep, goal] = order
        return best

    def _score_if_they_fit(self, proposals: Extremes) -> bool:
        depths = self.depths.reference
        masks = np.vstack(
            [top_masks(order, depths, keep=keep) for (keep, _), order in proposals.items()]
        )
        if not self._fits(masks, self._allowed):
            return False
        self._scores(masks)
        return True

    def _effects(self, keep: bool) -> Floats:
        masks = _as_masks(list(self._scored))
        scores = np.array(list(self._scored.values()))
        side = (masks.mean(axis=1) <= 0.5) if keep else (masks.mean(axis=1) >= 0.45)
        return self._sign * orders.fitted_effects(masks[side], scores[side])

    def verdict(self, ranking: Order, chance: list[Order]) -> tuple[float | None, str | None]:
        if orders.distinct_chains(self.game.size, self.depths.bins) < _FEWEST_CHAINS:
            return None, (
                "With so few parts, a random order is often the best one. Explain by smaller "
                "parts, such as words."
            )
        if len(chance) < _FEWEST_RANDOM:
            return (
                None,
                "The budget was too small to compare the explanation with chance. Raise it.",
            )
        merit = np.array(
            [
                self._aopc(order, keep=False) - self._aopc(order, keep=True)
                for order in [ranking, *chance]
            ]
        )
        if np.ptp(merit) < 1e-9:
            return None, (
                "The score falls the same way whichever parts are taken out first, so there is "
                "no order to test."
            )
        return float(np.mean(merit >= merit[0] - 1e-12)), None

    def curve(self, ranking: Order, best: Order, chance: list[Order], *, keep: bool) -> Curve:
        def along(order: Order, depths: list[int]) -> tuple[float, ...]:
            return tuple(self._scores(top_masks(order, depths, keep=keep)).tolist())

        band = {}
        if chance:
            random = np.array([along(order, self.depths.reference) for order in chance])
            low, high = np.quantile(random, [0.05, 0.95], axis=0)
            band = {"random_mean": random.mean(axis=0), "random_low": low, "random_high": high}
        return Curve(
            depths=tuple(self.depths.curve),
            scores=along(ranking, self.depths.curve),
            reference_depths=tuple(self.depths.reference),
            best=along(best, self.depths.reference),
            **{name: tuple(line.tolist()) for name, line in band.items()},
        )

    def summary(
        self, ranking: Order, extremes: Extremes, chance: list[Order], *, keep: bool
    ) -> Aopc:
        value = self._aopc(ranking, keep=keep)
        lower = self._aopc(extremes[keep, _LOWEST], keep=keep)
        upper = self._aopc(extremes[keep, _HIGHEST], keep=keep)
        has_range = upper - lower > 1e-9 and not self.is_noisy
        return Aopc(
            value=value,
            by_bin=tuple(self._drops(top_masks(ranking, self.depths.bins, keep=keep)).tolist()),
            chance=float(np.mean([self._aopc(order, keep=keep) for order in chance]))
            if chance
            else None,
            lower=lower,
            upper=upper,
            normalised=(value - lower) / (upper - lower) if has_range else None,
        )


def _as_masks(keys: list[bytes]) -> Masks:
    return np.frombuffer(b"".join(keys), dtype=bool).reshape(len(keys), -1)
