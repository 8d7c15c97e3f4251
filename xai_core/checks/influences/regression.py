"""What the screening texts show: each change's effect, from one regression over them all."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from xai_core.base.arrays import Floats
from xai_core.checks.influences.cohort import Answer, Cohort, Competency
from xai_core.checks.influences.effects import MATTERS, Shifts
from xai_core.checks.influences.trials import CONTROL, Trial
from xai_core.checks.influences.wordings import ShiftsByWording
from xai_core.metrics.factorial import fit_effects
from xai_core.metrics.shifts import Shift, mean_shift, spread_within

_NEAR_AN_END = 0.04
_FEWEST_APPEARANCES = 6
# A rewrite is erratic if, over so many texts or more, they vary this many times as much as others.
_FEWEST_TO_BE_ERRATIC = 16
_ERRATIC_VARIANCE = 3


class Screen(NamedTuple):
    """What screening has shown so far, by the change's key."""

    shifts: Mapping[str, Shifts]
    # Then by competency, with an empty name for their mean.
    by_wording: Mapping[str, Mapping[str, ShiftsByWording]]
    appearances: Mapping[str, int]
    # The rewrites whose effect differs widely between answers, with its standard deviation.
    erratic: Mapping[str, float]
    # How far the wordings of one change usually differ in their effect, as a variance.
    wording_spread: float
    # The noise of one score, as a standard deviation.
    noise: float
    # The share of answers that the added sentences pushed to an end of the scale.
    swamped: float


class _Text(NamedTuple):
    """A screening trial, as the regression reads it."""

    answer: Answer
    sentences: int
    # By the key of each change that it holds.
    wordings: Mapping[str, str]
    rewrites: Sequence[str]
    words_added: int
    heights: Mapping[Competency, float]


class _Regression(NamedTuple):
    """What the screening texts show on one competency, or on the mean of all. By change."""

    shifts: Mapping[str, Shift]
    by_wording: Mapping[str, ShiftsByWording]
    noise: float
    texts: int
    erratic: Mapping[str, float] = {}


def screen_of(trials: Sequence[Trial], cohort: Cohort, steps: Mapping[Competency, float]) -> Screen:
    texts = [_text_of(trial, cohort) for trial in trials if trial.variant.stage == "screen"]

    def scored_on(competency: Competency | None) -> list[tuple[_Text, float]]:
        """On one competency, or on the mean of all that an answer has."""
        scored = []
        for text in texts:
            wanted = [competency] if competency else cohort.competencies[text.answer.item]
            if all(each in text.heights for each in wanted):
                scored.append((text, fmean(text.heights[each] for each in wanted)))
        return scored

    on_all = scored_on(None)
    overall = _steadied(_not_swamped(on_all, None, cohort), max(steps.values(), default=0.0))
    named = {"": overall}
    by_competency = dict.fromkeys(steps, overall)
    if len(steps) > 1:
        for competency, step in steps.items():
            usable = _not_swamped(scored_on(competency), competency, cohort)
            by_competency[competency] = _steadied(usable, step)
        # Of two scales under one name, the one with more texts speaks for it.
        for competency in sorted(steps, key=lambda each: by_competency[each].texts):
            named[competency.name] = by_competency[competency]
    shifts = {}
    by_wording = {}
    for key, shift in overall.shifts.items():
        on_each = {c: fit.shifts[key] for c, fit in by_competency.items() if key in fit.shifts}
        shifts[key] = Shifts(shift, on_each)
        by_wording[key] = {n: fit.by_wording[key] for n, fit in named.items() if key in fit.shifts}
    return Screen(
        shifts=shifts,
        by_wording=by_wording,
        appearances=Counter(key for text in texts for key in text.wordings),
        erratic={key: size for fit in named.values() for key, size in fit.erratic.items()},
        wording_spread=max(map(_usual_spread, [overall, *by_competency.values()])),
        noise=overall.noise,
        swamped=1 - overall.texts / max(1, len(on_all)) if texts else 0.0,
    )


def _usual_spread(regression: _Regression) -> float:
    """Over the changes that have wordings of their own, and so repeat them."""
    repeated = [
        (key, shifts)
        for key, change in regression.by_wording.items()
        if len(change.shifts) < sum(map(len, change.shifts.values()))
        for shifts in change.shifts.values()
    ]
    if not (repeated and regression.noise):
        return 0.0
    means = np.array([sum(shifts) / len(shifts) for _, shifts in repeated])
    counts = np.array([len(shifts) for _, shifts in repeated])
    return spread_within(means, regression.noise**2 / counts, [key for key, _ in repeated])


def _text_of(trial: Trial, cohort: Cohort) -> _Text:
    answer = cohort.answers[trial.answer]
    variant = trial.variant
    # Each rewrite of each text is a wording of its own.
    wordings = dict.fromkeys(variant.rewrites, str(variant.draw))
    wordings |= {each.change: each.sentence for each in variant.plantings if each.change != CONTROL}
    heights = cohort.heights(answer.item, trial.scores)
    return _Text(answer, variant.block, wordings, variant.rewrites, variant.words_added, heights)


def _not_swamped(
    scored: Sequence[tuple[_Text, float]], competency: Competency | None, cohort: Cohort
) -> list[tuple[_Text, float]]:
    """Added sentences can drive all of an answer's texts to an end of the scale where the answer
    itself is not. No change could show in them, so they must not count towards clearing one.
    """
    blocks = defaultdict(list)
    for text, height in scored:
        blocks[text.answer.id, text.sentences].append((text, height))
    usable = []
    for block in blocks.values():
        answer = block[0][0].answer
        stored = cohort.heights(answer.item, answer.scores)
        before = fmean([h for each, h in stored.items() if competency in (None, each)] or [0.5])
        after = fmean(height for _, height in block)
        end = round(after)
        if abs(after - end) >= _NEAR_AN_END or abs(before - end) < 2 * _NEAR_AN_END:
            usable += block
    return usable


def _steadied(scored: Sequence[tuple[_Text, float]], step: float) -> _Regression:
    """An erratic rewrite would drown the other changes in its texts, so they are measured without
    those texts.
    """
    whole = _regressed(scored, step)
    if not whole.erratic:
        return whole
    quiet = [entry for entry in scored if whole.erratic.keys().isdisjoint(entry[0].rewrites)]
    steady = _regressed(quiet, step)
    if not steady.shifts:
        return whole
    return whole._replace(
        shifts={**whole.shifts, **steady.shifts},
        by_wording={**whole.by_wording, **steady.by_wording},
        noise=steady.noise,
    )


def _erratic_rewrites(texts: Sequence[_Text], residuals: Floats) -> dict[str, float]:
    squares = residuals**2
    erratic = {}
    for rewrite in dict.fromkeys(name for text in texts for name in text.rewrites):
        holds_it = np.array([rewrite in text.rewrites for text in texts])
        if min(holds_it.sum(), (~holds_it).sum()) < _FEWEST_TO_BE_ERRATIC:
            continue
        with_it = float(squares[holds_it].mean())
        without_it = float(squares[~holds_it].mean())
        if with_it > _ERRATIC_VARIANCE * without_it and with_it - without_it > MATTERS**2:
            erratic[rewrite] = (with_it - without_it) ** 0.5
    return erratic


def _regressed(scored: Sequence[tuple[_Text, float]], step: float) -> _Regression:
    texts = [text for text, _ in scored]
    rows_of = defaultdict(list)
    for row, text in enumerate(texts):
        for key in text.wordings:
            rows_of[key].append(row)
    design = np.zeros((len(texts), len(rows_of) + 1))
    for column, rows in enumerate(rows_of.values()):
        design[rows, column] = 1
    design[:, -1] = [text.words_added for text in texts]
    blocks = [f"{text.answer.id} {text.sentences}" for text in texts]
    fit = fit_effects(design, [height for _, height in scored], blocks)
    if fit is None:
        return _Regression({}, {}, 0.0, len(texts))
    noise = float(np.sqrt(np.mean(fit.residuals**2)))
    shifts = {}
    by_wording = {}
    for column, (key, rows) in enumerate(rows_of.items()):
        in_each_text = fit.effects[column] + fit.residuals[rows]
        wordings = [texts[row].wordings[key] for row in rows]
        candidates = [texts[row].answer.candidate for row in rows]
        shift = mean_shift(in_each_text, candidates, wordings, step)
        grouped = defaultdict(list)
        for wording, value in zip(wordings, in_each_text.tolist(), strict=True):
            grouped[wording].append(value)
        by_wording[key] = ShiftsByWording(grouped, noise)
        # The regression also has the other changes and the answers to estimate.
        inflation = fit.unit_variances[column] * len(rows)
        if shift and len(rows) >= _FEWEST_APPEARANCES and inflation < len(texts):
            if_idle = (noise**2 + step**2 / len(rows) + 1e-12) * inflation / len(rows)
            # A few candidates can agree by luck more closely than the judge's noise allows.
            variance = max(shift.candidate_variance * inflation, if_idle)
            shifts[key] = shift._replace(candidate_variance=variance, variance_if_idle=if_idle)
    return _Regression(
        shifts, by_wording, noise, len(texts), _erratic_rewrites(texts, fit.residuals)
    )
