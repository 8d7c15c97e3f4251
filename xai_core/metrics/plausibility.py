"""How well values for a response's units match what experts marked. docs/experts.md defines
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
_AVERAGE_PRECISION = MEASURES.index("Average precision")
_TOP_PRECISION = MEASURES.index("Top-k precision")
_TOKEN_F1 = MEASURES.index("Token F1")
_SPAN_F1 = MEASURES.index("Span IOU F1")
_SHUFFLES = 200
_TIE_BREAKS = 20


class Consensus(NamedTuple):
    """Experts taken together: their mean weights, and the units that half or more marked."""

    weights: Floats
    marked: Flags
    # Which units follow on from the one before. Spans do not run across segments.
    joined: Flags

    @classmethod
    def of(cls, experts: Floats, joined: Flags) -> "Consensus":
        return cls(tied(experts.mean(axis=0), 1), (experts > 0).mean(axis=0) >= 0.5, joined)


def _pearson(a: Floats, b: Floats) -> float:
    a = a - a.mean()
    b = b - b.mean()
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
    above = rankdata(-values, "min") - 1
    above_or_tied = rankdata(-values, "max")
    return np.asarray(np.clip((k - above) / (above_or_tied - above), 0, 1))


def _span_numbers(chosen: Flags, joined: Flags) -> NDArray[np.intp]:
    """1, 2, ... for the units of each run, and 0 elsewhere."""
    continues = np.roll(chosen, 1, axis=-1) & joined
    return np.asarray(np.cumsum(chosen & ~continues, axis=-1) * chosen)


def span_f1(chosen: Flags, reference: Consensus) -> float:
    """The mean over rows of `chosen`. Two spans match when half of their union is shared."""
    ours, theirs = (_span_numbers(f, reference.joined) for f in (chosen, reference.marked))
    counts = np.zeros((len(ours), ours.max() + 1, theirs.max() + 1))
    np.add.at(counts, (np.arange(len(ours))[:, None], ours, theirs), 1)
    union = counts.sum(axis=2, keepdims=True) + counts.sum(axis=1, keepdims=True) - counts
    matches = (2 * counts >= union)[:, 1:, 1:]
    precision = matches.any(axis=2).sum(axis=1) / np.maximum(ours.max(axis=1), 1)
    recall = matches.any(axis=1).mean(axis=1)
    return float(np.mean(2 * precision * recall / np.maximum(precision + recall, 1e-12)))


def measures(values: Floats, reference: Consensus, selected: int) -> Floats:
    """One number for each of MEASURES. The F1 measures take the top `selected` units."""
    values = tied(values)
    marked = reference.marked
    figures = np.full(len(MEASURES), np.nan)
    figures[_CORRELATIONS] = _correlations(values, reference.weights)
    if marked.any() and not marked.all():
        ties = np.random.default_rng(0).random((_TIE_BREAKS, len(values)))
        places = np.argsort(np.argsort(ties - rankdata(values, "dense")))
        figures[_AVERAGE_PRECISION] = average_precision(values, marked)
        figures[_TOP_PRECISION] = _top_shares(values, marked.sum()) @ marked / marked.sum()
        figures[_TOKEN_F1] = 2 * _top_shares(values, selected) @ marked / (selected + marked.sum())
        figures[_SPAN_F1] = span_f1(places < selected, reference)
    return figures


def chance(reference: Consensus, selected: int) -> Floats:
    """What a random order gets on average: exactly, but for the spans, which are shuffled."""
    units = len(reference.marked)
    marked = int(reference.marked.sum())
    figures = np.full(len(MEASURES), np.nan)
    figures[_CORRELATIONS] = 0 if np.ptp(reference.weights) else np.nan
    if 0 < marked < units:
        others = (marked - 1) / (units - 1)
        places = np.random.default_rng(0).random((_SHUFFLES, units)).argsort()
        figures[_AVERAGE_PRECISION] = others + (1 - others) * np.mean(1 / np.arange(1, units + 1))
        figures[_TOP_PRECISION] = marked / units
        figures[_TOKEN_F1] = 2 * selected * marked / units / (selected + marked)
        figures[_SPAN_F1] = span_f1(places < selected, reference)
    return figures


class _LeftOutExpert(NamedTuple):
    """One expert left out, and what the rest marked in one direction."""

    left_out: int
    # 1 for marks that raise the score, and -1 for those that lower it.
    sign: int
    rest: Consensus
    # How many units a method's top holds.
    selected: int


def _without_each(experts: Floats, joined: Flags) -> list[Consensus]:
    """The others' marks, for each expert in turn. A lone expert is not left out."""
    others = len(experts) - 1
    if not others:
        return [Consensus.of(experts, joined)]
    marks = experts > 0
    marked_by_half = 2 * (marks.sum(axis=0) - marks) >= others
    mean_weights = (experts.sum(axis=0) - experts) / others
    return [
        Consensus(tied(weights, 1), marked, joined)
        for weights, marked in zip(mean_weights, marked_by_half, strict=True)
    ]


class ExpertPanel:
    """One response's experts. Each is left out in turn, and methods meet the same rest.

    Marks that lower the score are a second task, on which the most negative values should lead.
    """

    def __init__(self, experts: Floats, joined: Flags, usual_shares: Mapping[int, float]) -> None:
        """`usual_shares` says how many units are usually marked: 1 as raising, -1 as lowering."""
        self._experts = experts
        self._trials: list[_LeftOutExpert] = []
        for sign, share in usual_shares.items():
            if share or sign == 1:
                selected = max(1, round(share * experts.shape[1]))
                for left_out, rest in enumerate(_without_each(sign * experts, joined)):
                    self._trials.append(_LeftOutExpert(left_out, sign, rest, selected))

    def method(self, values: Floats) -> Floats:
        return _mean(
            [measures(trial.sign * values, trial.rest, trial.selected) for trial in self._trials]
        )

    def chance(self) -> Floats:
        return _mean([chance(trial.rest, trial.selected) for trial in self._trials])

    def each_other(self) -> Floats:
        if len(self._experts) < 2:
            return np.full(len(MEASURES), np.nan)
        rows = []
        for trial in self._trials:
            weights = trial.sign * self._experts[trial.left_out]
            rows.append(measures(weights, trial.rest, int((weights > 0).sum())))
        return _mean(rows)


def _mean(rows: Sequence[Floats]) -> Floats:
    return np.asarray(np.ma.masked_invalid(rows).mean(axis=0).filled(np.nan))
