"""What an attribution method declares, and the loop that perturbation methods share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from scipy.special import ndtri, stdtrit

from xai_core.attribution.perturbation import Game, Masks
from xai_core.base.arrays import Floats
from xai_core.scorers.base import Capability

# An interval is the value plus or minus this many standard errors.
Z95 = float(ndtri(0.975))
# Below this, sampling error rivals the signal.
ADVISED_CALLS_PER_UNIT = 6
DEFAULT_CALLS_PER_UNIT = 10
LEAST_DEFAULT_CALLS = 128


@dataclass(frozen=True)
class MethodEstimate:
    """What a method gives: a value for each unit, and how sure each is."""

    values: Floats
    # None where there are too few samples to tell, or where the method has no such error.
    stderr: Floats | None
    exact: bool = False
    # The part of each value's variance that is the scorer's own noise.
    noise_variance: Floats | None = None
    warnings: tuple[str, ...] = ()
    details: dict[str, float] = field(default_factory=dict)
    # Runs of the model on something other than a text, which count as calls.
    passes: int = 0
    # How well the errors are known. It sets how heavy their tails are.
    freedom: float | Floats = 1e6
    # For deciding what is a finding, where a text's own repeats differ more than most do.
    cautious_stderr: Floats | None = None


@dataclass(frozen=True)
class ScoredMasks:
    """Scored masks. Row 0 keeps every unit and row 1 none."""

    masks: Masks
    scores: Floats
    # The variance of each score over repeats, and how well that is known.
    noise: Floats
    noise_freedom: int = 0
    # Whether any two repeats have differed.
    is_noisy: bool = False
    # `noise`, or that of the text's own repeats where it is more.
    cautious_noise: Floats | None = None

    @property
    def size(self) -> int:
        return int(self.masks.shape[1])


Report = Callable[[int, int, Callable[[], MethodEstimate] | None], None]


class Method(ABC):
    """A way to share a score out among units. `tells` and `misleads` describe it to users."""

    name: str
    title: str
    tells: str
    misleads: str
    needs: Capability | None = None
    signed = True
    # Whether it samples masks, so that the budget should grow with the units.
    sampled = False
    # Whether the seed matters.
    random = False
    # Whether every value is a difference from the whole response's score.
    anchored = False

    @abstractmethod
    def fewest_texts(self, units: int) -> int: ...

    def default_texts(self, units: int) -> int:
        return self.fewest_texts(units)

    def texts_used(self, units: int, allowed: int) -> int:
        """The most texts that a run scores when it is allowed this many."""
        return self.fewest_texts(units)

    @abstractmethod
    def run(self, game: Game, texts: int, seed: int, report: Report) -> MethodEstimate: ...


class PerturbationMethod(Method):
    """The seed alone lays out the masks, in an order whose every prefix is a usable sample."""

    @abstractmethod
    def design(self, units: int, count: int, rng: np.random.Generator) -> Masks:
        """At most `count` masks, besides the full and the empty one."""

    @abstractmethod
    def estimate(self, sample: ScoredMasks) -> MethodEstimate: ...

    def at(self, units: int, texts: int, seed: int) -> "PerturbationMethod":
        """The method that does a run of this size."""
        return self

    def finished(self, estimate: MethodEstimate, sample: ScoredMasks) -> MethodEstimate:
        """For work that is too slow to repeat for each partial result."""
        return estimate

    def masks(self, units: int, texts: int, seed: int) -> Masks:
        ends = np.array([[True], [False]]).repeat(units, axis=1)
        return np.vstack([ends, self.design(units, texts - 2, np.random.default_rng(seed))])

    def run(self, game: Game, texts: int, seed: int, report: Report) -> MethodEstimate:
        method = self.at(game.size, texts, seed)
        sample = method.sample(game, texts, seed, report)
        return method.finished(method._with_caution(sample), sample)

    def _with_caution(self, sample: ScoredMasks) -> MethodEstimate:
        estimate = self.estimate(sample)
        if sample.cautious_noise is None or not np.any(sample.cautious_noise > sample.noise):
            return estimate
        cautious = self.estimate(replace(sample, noise=sample.cautious_noise))
        return replace(estimate, cautious_stderr=cautious.stderr)

    def sample(self, game: Game, texts: int, seed: int, report: Report) -> ScoredMasks:
        masks = self.masks(game.size, texts, seed)
        measured = np.empty((3, len(masks)))
        scores, draws, spreads = measured

        def first(done: int) -> ScoredMasks:
            noise = game.noise
            pooled = noise.variance / draws[:done]
            if game.baseline_declared:
                pooled[1] = 0
            return ScoredMasks(
                masks=masks[:done],
                scores=scores[:done],
                noise=pooled,
                noise_freedom=noise.freedom,
                is_noisy=bool(noise.squares),
                cautious_noise=np.maximum(pooled, spreads[:done] / draws[:done]),
            )

        def estimate_from(done: int) -> MethodEstimate:
            return self._with_caution(first(done))

        for start in range(0, len(masks), game.scorer.stride):
            done = min(start + game.scorer.stride, len(masks))
            measured[:, start:done] = game.measure(masks[start:done])
            usable = self.sampled and done >= self.fewest_texts(game.size)
            report(done, len(masks), partial(estimate_from, done) if usable else None)
        return first(len(masks))


class SampledMethod(PerturbationMethod):
    """A method that scores random masks, and gains precision with its budget."""

    sampled = True
    random = True

    def default_texts(self, units: int) -> int:
        # Up to seven units, every subset costs little more than a sample would.
        return 2**units if units <= 7 else max(LEAST_DEFAULT_CALLS, DEFAULT_CALLS_PER_UNIT * units)

    def texts_used(self, units: int, allowed: int) -> int:
        return int(min(allowed, 2**units))


def widened(variance: Floats, freedom: float | Floats) -> Floats:
    """Scale a variance known from few samples, so that 1.96 errors still make a 95% interval."""
    return np.asarray(variance * (stdtrit(np.maximum(freedom, 1), 0.975) / Z95) ** 2)
