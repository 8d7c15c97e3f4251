"""Leave-one-out: the score, less the score without one unit."""

import numpy as np

from xai_core.attribution.methods.base import (
    MethodEstimate,
    PerturbationMethod,
    ScoredMasks,
    widened,
)
from xai_core.attribution.perturbation import Masks


class LeaveOneOut(PerturbationMethod):
    """Scores the response once without each unit."""

    name = "leave_one_out"
    title = "Leave-one-out"
    tells = "How far the score moves when one part is removed and all the rest stays."
    misleads = (
        "When two parts say the same thing, removing either changes little, "
        "so both look unimportant."
    )
    anchored = True

    def fewest_texts(self, units: int) -> int:
        return units + 2 if units > 1 else 2

    def design(self, units: int, count: int, rng: np.random.Generator) -> Masks:
        return ~np.eye(units, dtype=bool)

    def estimate(self, sample: ScoredMasks) -> MethodEstimate:
        noise = sample.noise[0] + sample.noise[2:]
        return MethodEstimate(
            values=sample.scores[0] - sample.scores[2:],
            stderr=np.sqrt(widened(noise, sample.noise_freedom)),
            exact=not noise.any(),
            noise_variance=noise,
            freedom=sample.noise_freedom,
        )
