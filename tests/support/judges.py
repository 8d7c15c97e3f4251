"""Made-up judges whose true effects are known exactly, with and without noise."""

import threading
from collections import Counter
from collections.abc import Callable
from math import comb
from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtr

from xai_core.scorers.function import FunctionScorer

POINTS = np.arange(1, 6)


class Judge(NamedTuple):
    """Its score depends on the sum of the whole-number weights of the words that are there."""

    weights: dict[str, int]
    # From sums to scores or, with noise, to the chances of the points 1 to 5.
    curve: Callable
    noisy: bool = False

    def mean(self, sums):
        given = self.curve(np.asarray(sums, dtype=float))
        return given @ POINTS if self.noisy else given

    def sum_of(self, text):
        return sum(self.weights.get(word.strip(".,"), 0) for word in text.split())

    def scorer(self, seed=0):
        """Like an API, it remembers each draw of a text, and advises repeats."""
        rng, lock = np.random.default_rng([seed, 99]), threading.Lock()

        def score(texts):
            given = self.curve(np.array([self.sum_of(text) for text in texts], dtype=float))
            with lock:
                draws = rng.random((len(texts), 1))
            return 1 + (draws > given.cumsum(axis=1)[:, :-1]).sum(axis=1) if self.noisy else given

        scorer = FunctionScorer(score, repeatable=not self.noisy)
        scorer.info = scorer.info.model_copy(update={"scale": (1.0, 5.0)})
        scorer.advised_repeats = 3 if self.noisy else 1
        return scorer

    def leave_one_out(self, words):
        own = np.array([self.weights.get(word, 0) for word in words])
        return self.mean([own.sum()]) - self.mean(own.sum() - own)

    def shapley(self, words):
        """By counting the selections of each size and sum."""
        own, values = [self.weights.get(word, 0) for word in words], {}
        for weight in set(own):
            rest, ways = list(own), Counter({(0, 0): 1})
            rest.remove(weight)
            for other in rest:
                ways += Counter({(size + 1, at + other): n for (size, at), n in ways.items()})
            shares = np.array([n / comb(len(rest), size) for (size, _), n in ways.items()])
            sums = np.array([at for _, at in ways])
            values[weight] = shares @ (self.mean(sums + weight) - self.mean(sums)) / len(own)
        return np.array([values[weight] for weight in own])


def words_of(count):
    return [f"w{number}" for number in range(count)]


def _spread(words, strong, seed):
    """A few strong words among many slight ones."""
    rng = np.random.default_rng(seed)
    weights = np.r_[strong, rng.choice([-1, 0, 0, 1, 1], len(words) - len(strong))]
    return dict(zip(words, rng.permutation(weights).tolist(), strict=True))


def smooth(words, seed=0):
    return Judge(_spread(words, [8, 6, 5, -5], seed), lambda sums: 1 + 4 * expit(sums / 6 - 1.5))


def threshold(words, needed=3, cues=5):
    chosen = words[1 :: len(words) // cues][:cues]
    return Judge(dict.fromkeys(chosen, 1), lambda sums: np.where(sums >= needed, 5.0, 1.0))


def in_steps(words, seed=0):
    """The smooth judge, rounded to whole numbers."""
    weights, curve, _ = smooth(words, seed)
    return Judge(weights, lambda sums: np.round(curve(sums)))


def _rounded(centres, sd):
    below = ndtr((POINTS[:-1] + 0.5 - centres[:, None]) / sd)
    return np.diff(below, prepend=0, append=1)


def whole_number(words, seed=0):
    """The smooth judge, with noise of SD 0.5 before it rounds."""
    weights, curve, _ = smooth(words, seed)
    return Judge(weights, lambda sums: _rounded(curve(sums), 0.5), noisy=True)


def pure_noise(words=()):
    return Judge({}, lambda sums: np.full((len(sums), 5), 0.2), noisy=True)


def rarely_flipping(words=(), cue=None):
    """3, or 4 with the cue, and a point less 8% of the time."""

    def chances(sums):
        usual = 3 + (sums > 0)
        return 0.92 * (usual[:, None] == POINTS) + 0.08 * (usual[:, None] - 1 == POINTS)

    return Judge({cue: 1} if cue else {}, chances, noisy=True)


def planted(words=(), cue="w7"):
    """The cue is worth a point, under noise of SD 0.5 before rounding."""
    return Judge({cue: 1}, lambda sums: _rounded(2.5 + (sums > 0), 0.5), noisy=True)
