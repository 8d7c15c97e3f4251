"""What taking out whole passages does to a score."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xai_core.attribution.explanation import width_of
from xai_core.attribution.findings import stands_out
from xai_core.attribution.methods.base import widened
from xai_core.attribution.perturbation import Game, Masks
from xai_core.attribution.rescoring import DRAWS
from xai_core.base.arrays import Floats
from xai_core.base.errors import XaiError
from xai_core.scorers.base import Scorer
from xai_core.text.response import Response
from xai_core.text.units import Span, split


class RemovalEffect(NamedTuple):
    """How far the score falls without a passage, and whether that is beyond noise."""

    value: float
    # Widened, so that 1.96 of them make a 95% interval.
    stderr: float
    is_clear: bool


class Removals:
    """A noisy scorer is asked afresh, as the passages may have been chosen from its replies."""

    def __init__(self, response: Response, scorer: Scorer, column: int = 0) -> None:
        self.words = split(response, "word")
        if not self.words:
            raise XaiError("The response is empty. Paste or type an answer.")
        repeats = 1 if scorer.info.repeatable else DRAWS
        self.game = Game(response, self.words, scorer, column=column, repeats=repeats, fresh=True)
        self.score = float(self.game(np.ones((1, len(self.words)), dtype=bool))[0])
        scale = (0, 1) if column else scorer.info.scale
        self.width = width_of(scale, self.score, 0)
        self.repeats = repeats

    def within(self, spans: Sequence[Span]) -> Masks:
        return np.array([any(map(word.overlap, spans)) for word in self.words])

    def variance(self, draws: float) -> float:
        """Of a mean of so many."""
        noise = self.game.noise
        return float(widened(np.array(noise.variance / draws), noise.freedom))

    def scores_without(self, removed: Sequence[Masks]) -> Floats:
        return self.game(~np.array(removed).reshape(-1, len(self.words)).astype(bool))

    def falls(self, removed: Sequence[Masks]) -> list[RemovalEffect]:
        return self.as_falls(self.score - self.scores_without(removed))

    def as_falls(self, values: Floats) -> list[RemovalEffect]:
        """Of differences between two texts' scores."""
        if not len(values):
            return []
        stderr = (2 * self.variance(self.repeats)) ** 0.5
        freedom = self.game.noise.freedom or 1e6
        clear = stands_out(values, np.full(len(values), stderr), self.width, freedom)
        return [
            RemovalEffect(float(value), stderr, bool(is_clear))
            for value, is_clear in zip(values, clear, strict=True)
        ]
