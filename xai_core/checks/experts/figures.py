"""How well each method's explanations of a project agree with its experts."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from xai_core.attribution.deletion_check import DeletionCheck
from xai_core.attribution.explanation import Explanation
from xai_core.attribution.methods import METHODS
from xai_core.base.arrays import Floats
from xai_core.base.errors import XaiError
from xai_core.data.evidence import Evidence
from xai_core.data.marks import MarkedResponse, Marks
from xai_core.data.results import (
    EXPERTS,
    USUAL,
    ResultSpec,
    ResultTally,
    SavedResult,
    deleting,
    explaining,
    tally_of,
)
from xai_core.metrics import rater_agreement
from xai_core.metrics.intervals import Statistic, by_candidate, student_mean
from xai_core.metrics.plausibility import CORRELATIONS, MEASURES, ExpertPanel

CHANCE = "chance"
# A method that has explained fewer of the marked responses than this share of the most explained
# would leave the others few to be compared on.
_NEARLY_ALL = 0.8
UNITS = ("word", "phrase", "sentence")


class MarksAgreement(NamedTuple):
    """Methods and CHANCE are measured on the same responses, and EXPERTS on those of them that
    several marked. To set a method beside EXPERTS, take `where_markers_meet` first.
    """

    unit: str
    methods: list[str]
    # Whose each response is.
    candidates: list[str]
    # [responses, measures], NaN where undefined.
    plausibility: dict[str, Floats]
    # Each response's comprehensiveness, NaN where it is not yet tested.
    faithfulness: dict[str, Floats]
    alpha: Statistic
    experts: list[str]
    pairwise: Floats
    # Of the explanations and their tests.
    tally: ResultTally = ResultTally()

    def where_markers_meet(self) -> "MarksAgreement":
        """Each measure only on the responses where the markers and every method have one."""
        is_shared = np.isfinite(list(self.plausibility.values())).all(axis=0)
        plausibility = {
            name: np.where(is_shared, values, np.nan) for name, values in self.plausibility.items()
        }
        return self._replace(plausibility=plausibility)

    def is_all_shared(self, measure: str) -> bool:
        """Whether the markers' figure rests on the very responses that the methods' do."""
        is_defined = np.isfinite(list(self.plausibility.values()))[:, :, MEASURES.index(measure)]
        return bool((is_defined == is_defined[0]).all())

    def column(self, name: str, measure: str) -> Floats:
        """One number a candidate."""
        return by_candidate(self.plausibility[name][:, MEASURES.index(measure)], self.candidates)

    def comprehensiveness(self, name: str) -> Statistic:
        return student_mean(by_candidate(self.faithfulness[name], self.candidates))

    def figure(self, name: str, measure: str) -> Statistic:
        mean = student_mean(self.column(name, measure))
        lowest = -1.0 if measure in CORRELATIONS else 0.0
        return mean._replace(low=max(mean.low, lowest), high=min(mean.high, 1.0))

    def above_chance(self, name: str, measure: str) -> Statistic:
        return student_mean(self.column(name, measure) - self.column(CHANCE, measure))

    def beats_chance(self, method: str, measure: str) -> bool:
        """The best of several methods is partly the luckiest, so they share the 5%."""
        return self.above_chance(method, measure).is_above(0, 0.025 / len(self.methods))


def comparable(e: Explanation, *, signed: bool) -> Floats:
    return e.tied_values if signed else np.abs(e.tied_values)


def panel_for(
    marked: MarkedResponse, unit: str, usual_shares: Mapping[int, float], *, signed: bool
) -> ExpertPanel:
    segments = np.array([span.segment for span in marked.units(unit)])
    weights = marked.weights(unit, signed=signed)
    return ExpertPanel(weights, np.diff(segments, prepend=-1) == 0, usual_shares)


def agreement(
    marks: Marks,
    explained: Mapping[str, Mapping[int, Explanation]],
    checks: Mapping[str, Mapping[int, DeletionCheck]],
    unit: str,
    *,
    signed: bool,
) -> MarksAgreement:
    """Results are by method, then by response. With `signed`, "raises" and "lowers" meet signed
    values. Otherwise sizes meet sizes.
    """
    usable = {i: m for i, m in marks.responses.items() if m.is_signed or not signed}
    if not usable:
        which = "finished marks with a direction" if signed else "finished marks"
        raise XaiError(f"No response has {which} yet.")
    explained = {
        method: heatmaps
        for method, heatmaps in explained.items()
        if heatmaps and (METHODS[method].signed or not signed)
    }
    ids = []
    for response_id, marked in list(usable.items()):
        if all(response_id in heatmaps for heatmaps in explained.values()):
            cuts = {heatmaps[response_id].spans for heatmaps in explained.values()}
            # Methods that cut the response in different places cannot be compared on it.
            if len(cuts) <= 1:
                ids.append(response_id)
                usable[response_id] = marked._replace(stored_units=next(iter(cuts), ()))
    if not ids:
        raise XaiError("No marked response is explained by all of these methods yet.")
    weights = {i: marked.weights(unit, signed=signed) for i, marked in usable.items()}
    shares = {s: float(np.mean([(s * w > 0).mean() for w in weights.values()])) for s in (1, -1)}
    panels = {i: panel_for(usable[i].standard, unit, shares, signed=signed) for i in ids}
    plausibility = {
        method: np.array([panels[i].method(comparable(heatmaps[i], signed=signed)) for i in ids])
        for method, heatmaps in explained.items()
    }
    # Settling changes what a method is held to, and never how well the experts agreed.
    unsettled = (
        panel_for(usable[i], unit, shares, signed=signed) if usable[i].settled else panels[i]
        for i in ids
    )
    plausibility[EXPERTS] = np.array([panel.each_other() for panel in unsettled])
    plausibility[CHANCE] = np.array([panel.chance() for panel in panels.values()])
    checks = {name: checks[name] for name in [*explained, EXPERTS]}
    faithfulness = {
        name: np.array([tests[i].comprehensiveness if i in tests else np.nan for i in ids])
        for name, tests in checks.items()
    }
    tested = {i: check for tests in checks.values() for i, check in tests.items()}
    faithfulness[CHANCE] = np.array([tested[i].chance if i in tested else np.nan for i in ids])
    by_name = [dict(zip(usable[i].by_expert, weights[i], strict=True)) for i in usable]
    return MarksAgreement(
        unit,
        list(explained),
        [usable[i].response.candidate for i in ids],
        plausibility,
        faithfulness,
        rater_agreement.krippendorff_alpha(
            list(weights.values()), [m.response.candidate for m in usable.values()]
        ),
        *rater_agreement.pairwise(by_name),
    )


def marks_for(evidence: Evidence) -> Marks:
    """Here and below, the evidence is on one dimension, and what trained the scorer is none."""
    every = evidence.records.marks(evidence.dimensions)
    unseen = every.among(evidence.unseen)
    return unseen._replace(seen=len(every.responses) - len(unseen.responses))


def agreement_with_marks(
    evidence: Evidence, marks: Marks, methods: Sequence[str], unit: str, *, signed: bool
) -> MarksAgreement:
    records = evidence.records

    def on_marked(spec: ResultSpec) -> list[SavedResult]:
        results = records.results(spec, evidence.dimensions)
        return [result for result in results if result.response_id in marks.responses]

    heatmaps = {method: on_marked(explaining(method, unit)) for method in methods}
    tests = {name: on_marked(deleting(name, unit)) for name in [*methods, EXPERTS]}
    explained = {
        method: {result.response_id: e for result, e in records.values(results, Explanation)}
        for method, results in heatmaps.items()
    }
    checks = {
        name: {result.response_id: c for result, c in records.values(results, DeletionCheck)}
        for name, results in tests.items()
    }
    every = [result for results in [*heatmaps.values(), *tests.values()] for result in results]
    return agreement(marks, explained, checks, unit, signed=signed)._replace(tally=tally_of(every))


def usual_agreement(evidence: Evidence, marks: Marks) -> MarksAgreement:
    """By the unit that has been explained most, of the methods that have nearly kept up."""
    counts = {}
    for spec, results in evidence.records.results_by_spec(USUAL.kind, evidence.dimensions).items():
        if spec.unit in UNITS and spec == explaining(spec.method, spec.unit):
            made = (result for result in results if not result.error)
            counts[spec.method, spec.unit] = sum(r.response_id in marks.responses for r in made)

    def how_explained(unit: str) -> tuple[int, int]:
        by_method = [counts.get((method, unit), 0) for method in METHODS]
        return max(by_method), sum(by_method)

    unit = max(UNITS, key=how_explained)
    enough = _NEARLY_ALL * how_explained(unit)[0]
    methods = [method for method in METHODS if counts.get((method, unit), 0) >= enough]
    return agreement_with_marks(evidence, marks, methods, unit, signed=False)


def by_criterion(
    evidence: Evidence, marks: Marks, methods: Sequence[str], unit: str
) -> dict[str, MarksAgreement]:
    agreements = {}
    for criterion in marks.criteria:
        with suppress(XaiError):
            agreements[criterion] = agreement_with_marks(
                evidence, marks.on(criterion), methods, unit, signed=False
            )
    return agreements
