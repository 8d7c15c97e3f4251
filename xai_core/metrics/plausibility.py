"""How well values for a response's units match what experts marked. docs/agreement.md defines
each measure. NaN stands for undefined.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from xai_core.base.arrays import Floats
from xai_core.base.ties import tied

Flags = NDArray[np.bool_]
MEASURES = (
    "Average precision",
    "Spearman",
    "Pearson",
    "Kendall's tau-b",
    "Top-k precision",
    "Token F1",
    "Span IOU F1",
)
_CORRELATIONS = slice(1, 4)
CORRELATIONS = MEASURES[_CORRELATIONS]
_SHUFFLES = 200
_TIE_BREAKS = 20


class Reference(NamedTuple):
    """Experts taken together: their mean weights, and the units that half or more marked."""

    weights: Floats
    marked: Flags
    # Which units follow on from the one before. Spans do not run across segments.
    joined: Flags

    @classmethod
    def of(cls, experts: Floats, joined: Flags) -> "Reference":
        return cls(tied(experts.mean(axis=0), 1), (experts > 0).mean(axis=0) >= 0.5, joined)


def _pearson(a: Floats, b: Floats) -> float:
    a, b = a - a.mean(), b - b.mean()
    return float(a @ b / np.sqrt((a @ a) * (b @ b)))


def spearman(a: Floats, b: Floats) -> float:
    return _pearson(rankdata(a), rankdata(b)) if np.ptp(a) and np.ptp(b) else np.nan


def _correlations(a: Floats, b: Floats) -> list[float]:
    if not (np.ptp(a) and np.ptp(b)):
        return [np.nan] * 3
    first, second = (np.sign(x[:, None] - x).ravel() for x in (a, b))
    return [spearman(a, b), _pearson(a, b), _pearson(first, second)]


def average_precision(values: Floats, marked: Flags) -> Floats:
    """For each row of values. Tied units enter together, so a constant gets the prevalence."""
    at_least = values[..., None, :] >= values[..., marked, None]
    return np.asarray(((at_least & marked).sum(axis=-1) / at_least.sum(axis=-1)).mean(axis=-1))


def _top_shares(values: Floats, k: int) -> Floats:
    """Each unit's chance of being in the top k, when ties are broken at random."""
    above, level = rankdata(-values, "min") - 1, rankdata(-values, "max")
    return np.asarray(np.clip((k - above) / (level - above), 0, 1))


def _span_numbers(chosen: Flags, joined: Flags) -> NDArray[np.intp]:
    """1, 2, ... for the units of each run, and 0 elsewhere."""
    continues = np.roll(chosen, 1, axis=-1) & joined
    return np.asarray(np.cumsum(chosen & ~continues, axis=-1) * chosen)


def span_f1(chosen: Flags, reference: Reference) -> float:
    """The mean over rows of `chosen`. Two spans match when half of their union is shared."""
    ours, theirs = (_span_numbers(f, reference.joined) for f in (chosen, reference.marked))
    counts = np.zeros((len(ours), ours.max() + 1, theirs.max() + 1))
    np.add.at(counts, (np.arange(len(ours))[:, None], ours, theirs), 1)
    union = counts.sum(axis=2, keepdims=True) + counts.sum(axis=1, keepdims=True) - counts
    matches = (2 * counts >= union)[:, 1:, 1:]
    precision = matches.any(axis=2).sum(axis=1) / np.maximum(ours.max(axis=1), 1)
    recall = matches.any(axis=1).mean(axis=1)
    return float(np.mean(2 * precision * recall / np.maximum(precision + recall, 1e-12)))


def measures(values: Floats, reference: Reference, selected: int) -> Floats:
    """One number for each of MEASURES. The F1 measures take the top `selected` units."""
    values = tied(values)
    marked, found = reference.marked, np.full(len(MEASURES), np.nan)
    found[_CORRELATIONS] = _correlations(values, reference.weights)
    if marked.any() and not marked.all():
        ties = np.random.default_rng(0).random((_TIE_BREAKS, len(values)))
        places = np.argsort(np.argsort(ties - rankdata(values, "dense")))
        found[0] = average_precision(values, marked)
        found[4] = _top_shares(values, marked.sum()) @ marked / marked.sum()
        found[5] = 2 * _top_shares(values, selected) @ marked / (selected + marked.sum())
        found[6] = span_f1(places < selected, reference)
    return found


def chance(reference: Reference, selected: int) -> Floats:
    """What a random order gets on average: exactly, but for the spans, which are shuffled."""
    units, marked = len(reference.marked), int(reference.marked.sum())
    found = np.full(len(MEASURES), np.nan)
    found[_CORRELATIONS] = 0 if np.ptp(reference.weights) else np.nan
    if 0 < marked < units:
        others = (marked - 1) / (units - 1)
        places = np.random.default_rng(0).random((_SHUFFLES, units)).argsort()
        found[0] = others + (1 - others) * np.mean(1 / np.arange(1, units + 1))
        found[4] = marked / units
        found[5] = 2 * selected * marked / units / (selected + marked)
        found[6] = span_f1(places < selected, reference)
    return found


class Panel:
    """One response's experts. Each is left out in turn, and methods meet the same rest.

    Marks that lower the score are a second task, on which the most negative values should lead.
    """

    def __init__(self, experts: Floats, joined: Flags, usual_shares: Mapping[int, float]) -> None:
        """`usual_shares` says how many units are usually marked: 1 as raising, -1 as lowering."""
        self._experts, self._tasks = experts, []
        for sign, share in usual_shares.items():
            own, top = sign * experts, max(1, round(share * experts.shape[1]))
            rests = [Reference.of(own, joined)]
            if others := len(experts) - 1:
                marked = 2 * ((own > 0).sum(axis=0) - (own > 0)) >= others
                means = (tied(row, 1) for row in (own.sum(axis=0) - own) / others)
                rests = [Reference(*rest, joined) for rest in zip(means, marked, strict=True)]
            if share or sign == 1:
                self._tasks += [(left_out, sign, rest, top) for left_out, rest in enumerate(rests)]

    def method(self, values: Floats) -> Floats:
        return _mean([measures(sign * values, rest, top) for _, sign, rest, top in self._tasks])

    def chance(self) -> Floats:
        return _mean([chance(rest, top) for _, _, rest, top in self._tasks])

    def each_other(self) -> Floats:
        if len(self._experts) < 2:
            return np.full(len(MEASURES), np.nan)
        pairs = ((sign * self._experts[left_out], rest) for left_out, sign, rest, _ in self._tasks)
        return _mean([measures(own, rest, int((own > 0).sum())) for own, rest in pairs])


def _mean(rows: Sequence[Floats]) -> Floats:
    return np.asarray(np.ma.masked_invalid(rows).mean(axis=0).filled(np.nan))
