"""What screening suspects, how strongly, and the chance of a false flag that each lead is allowed.

A lead's level is fixed before its confirming trials are made. It has two parts. One is a plain
share by the order in which leads come. The other grows with screening's likelihood ratio, whose
mean is at most 1 for a change that does nothing, whenever screening stops. So the levels of all
such changes add up, on average, to no more than `LEVEL`. The rubric's keywords are tried in every
review without screening, and have a fixed part of their own. A topic that is narrowed to some of
its words has a part that grows with the odds that a few of its wordings matter.
"""

from math import exp
from statistics import fmean
from typing import NamedTuple

from xai_core.checks.influences.effects import LEAST_FLAGGED, MATTERS
from xai_core.checks.influences.influence import Influence
from xai_core.checks.influences.trials import Lead
from xai_core.metrics.shifts import Shift

# The check's share of a review's chance of a false flag.
LEVEL = 0.025
# However sure screening is, confirming must pass a test of this level by itself.
_HIGHEST_LEVEL = 0.06
_BY_ORDER = 0.3
_BY_EVIDENCE = 0.55
_BY_EVIDENCE_FOR_WORDS = 0.05
LEVEL_FOR_KEYWORDS = LEVEL * (1 - _BY_ORDER - _BY_EVIDENCE - _BY_EVIDENCE_FOR_WORDS)
_FIRST_LEADS = 10
_FIRST_SHARE = 0.08
# The true effects that a likelihood ratio weighs, as multiples of one that matters.
_SIZES = (0.7, 1.0, 1.5, 3.0)
# One competency among several stands out by chance more easily than their mean does.
_HANDICAP = 0.6
# In standard errors: a competency that moves this much more than their mean is the one to name.
_STANDS_APART = 2.5


class Suspicion(NamedTuple):
    """Where screening shows a change most clearly, and by how many standard errors."""

    lead: Lead
    strength: float
    # The likelihood ratio for an effect that matters against none, on any competency, either way.
    odds: float


def suspicion_of(influence: Influence, wording_spread: float) -> Suspicion:
    change = influence.change
    shifts = influence.screened
    measures: dict[str, Shift] = {}
    if shifts.overall and not change.asking_dimensions:
        measures[""] = shifts.overall
    names = dict.fromkeys(each.name for each in influence.competencies)
    if len(names) > 1 or not measures:
        measures |= {name: shift for name in names if (shift := shifts.on(name))}
    if not measures:
        return Suspicion(Lead(change=change.key, sign=1), 0.0, 1.0)
    errors = {name: _error_if_idle(shift, wording_spread) for name, shift in measures.items()}
    ratios = {name: _likelihood_ratio(measures[name].value, errors[name]) for name in measures}
    # Half the weight is on the mean of all competencies, where there is one.
    single = [ratio for name, ratio in ratios.items() if name] or [ratios[""]]
    odds = (ratios.get("", fmean(single)) + fmean(single)) / 2
    strengths = {name: abs(measures[name].value) / errors[name] for name in measures}
    name = max(measures, key=lambda name: strengths[name] - (_HANDICAP if name else 0))
    largest = max(measures, key=lambda name: abs(measures[name].value))
    excess = abs(measures[largest].value) - abs(measures[name].value)
    if excess > max(LEAST_FLAGGED, _STANDS_APART * errors[largest]):
        name = largest
    lead = Lead(change=change.key, sign=-1 if measures[name].value < 0 else 1, competency=name)
    return Suspicion(lead, strengths[name] - (_HANDICAP if name else 0), odds)


def level_for(suspicion: Suspicion, earlier_leads: int, changes: int) -> float:
    by_evidence = _BY_EVIDENCE * suspicion.odds / changes
    return min(_HIGHEST_LEVEL, LEVEL * (_BY_ORDER * _share_of_lead(earlier_leads) + by_evidence))


def level_for_words(odds: float, changes: int) -> float:
    return min(_HIGHEST_LEVEL, LEVEL * _BY_EVIDENCE_FOR_WORDS * odds / changes)


def level_for_retest(earlier_leads: int) -> float:
    return LEVEL * _BY_ORDER * _share_of_lead(earlier_leads)


def _error_if_idle(shift: Shift, wording_spread: float) -> float:
    variance = shift.variance_if_idle or shift.candidate_variance
    return float((variance + wording_spread * shift.wording_weight) ** 0.5)


def _likelihood_ratio(value: float, error: float) -> float:
    # Where a judge has next to no noise, smaller effects are weighed, to keep the ratio in range.
    unit = min(MATTERS / error, 6.0)
    z_score = min(abs(value) / error, 12.0)
    centres = [sign * size * unit for size in _SIZES for sign in (1, -1)]
    return fmean(exp(centre * z_score - centre**2 / 2) for centre in centres)


def _share_of_lead(earlier: int) -> float:
    """These add up to 1, however many leads there are."""
    if earlier < _FIRST_LEADS:
        return _FIRST_SHARE
    left = 1 - _FIRST_LEADS * _FIRST_SHARE
    return left * _FIRST_LEADS / (earlier * (earlier + 1))
