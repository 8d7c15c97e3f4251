"""What an estimate is held against: exact Shapley values, or a long run with its own error."""

from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from benchmarks.peers import cases, estimators
from tests.support.games import text_of
from xai_core import explain


class Reference(NamedTuple):
    values: np.ndarray
    variance: float = 0.0

    def error_of(self, estimates: np.ndarray) -> float:
        """The mean squared error, less the part that is the reference's own."""
        return float(np.mean((estimates - self.values) ** 2) - self.variance)

    @property
    def signal(self) -> float:
        return self.error_of(np.zeros(1))


def long_run(play: cases.Play, units: int, calls: int) -> Reference:
    """Random masks and a plain fit, so that it shares no bias with the estimator under test."""
    scorer = estimators.on_text(play, units)
    with (
        patch("xai_core.attribution.methods.balance._MOST_UNITS", 0),
        patch("xai_core.attribution.methods.kernel_shap._MOST_PAIRS_FOR_SURROGATE", 0),
        patch("xai_core.attribution.methods.kernel_shap._MOST_TEXTS_FOR_LEARNING", 0),
    ):
        e = explain(text_of(units), scorer, unit="word", budget=calls, seed=99)
    return Reference(np.array(e.values), float(np.mean(np.square(e.stderr))))
