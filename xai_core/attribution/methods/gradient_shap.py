"""GradientSHAP (Lundberg and Lee 2017; Erion et al. 2021), through Captum."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from xai_core.attribution.methods.base import Method, MethodEstimate, Report, widened
from xai_core.attribution.methods.inside import GradientTarget, completeness, gap_warnings
from xai_core.attribution.perturbation import Game
from xai_core.base.arrays import Floats
from xai_core.scorers.base import Capability

# The noise added to the embeddings, as a share of their spread.
NOISE = 0.05
# The response whole and empty, and the two ends of the path.
_FIXED_PASSES = 4
_FEWEST_SAMPLES = 8
_DEFAULT_SAMPLES = 60
_seeding = threading.Lock()


class GradientShap(Method):
    """The mean of gradients at random points between the reference and the response."""

    name = "gradient_shap"
    title = "GradientSHAP"
    tells = (
        "How sharply the score reacts to each part, averaged over many faded and blurred copies "
        "of the answer."
    )
    misleads = (
        "Its margins of error are wide, and it only comes close to the fair shares that "
        "KernelSHAP finds."
    )
    needs = Capability.GRADIENTS
    random = True

    def fewest_texts(self, units: int) -> int:
        return _FIXED_PASSES + _FEWEST_SAMPLES

    def default_texts(self, units: int) -> int:
        return _FIXED_PASSES + _DEFAULT_SAMPLES

    def texts_used(self, units: int, allowed: int) -> int:
        return allowed

    def run(self, game: Game, texts: int, seed: int, report: Report) -> MethodEstimate:
        from captum import attr

        target = GradientTarget(game)
        view = target.view
        ends = (target.score_at(0), target.score_at(1))

        def estimate(samples: Floats) -> MethodEstimate:
            values = samples.mean(axis=0)
            count = len(samples)
            stderr = np.sqrt(widened(samples.var(axis=0, ddof=1) / count, count - 1))
            details = completeness(values, *ends) | {"steps": count}
            return MethodEstimate(
                values, stderr, warnings=gap_warnings(details), details=details, passes=count + 2
            )

        wanted = texts - _FIXED_PASSES
        drawn = np.empty((0, game.size))
        seeds = np.random.default_rng(seed)
        while len(drawn) < wanted:
            # A row for each sample keeps them apart, which gives the standard errors.
            rows = view.inputs.repeat(min(view.rows_per_pass, wanted - len(drawn)), 1, 1)
            with _seeded(int(seeds.integers(2**32))):
                attributions = attr.GradientShap(target).attribute(
                    rows, view.reference, n_samples=1, stdevs=NOISE * float(view.inputs.std())
                )
            drawn = np.vstack([drawn, target.by_unit(attributions)])
            so_far = partial(estimate, drawn) if len(drawn) >= _FEWEST_SAMPLES else None
            report(_FIXED_PASSES + len(drawn), texts, so_far)
        return estimate(drawn)


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Captum draws from the global generators, which belong to the caller."""
    import torch

    with _seeding, torch.random.fork_rng():
        before = np.random.get_state()
        np.random.seed(seed)
        torch.manual_seed(seed)
        try:
            yield
        finally:
            np.random.set_state(before)
