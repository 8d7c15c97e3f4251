"""How well each method's explanations of a project agree with its experts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xai_core.attribution.explanation import Explanation
from xai_core.attribution.methods import METHODS
from xai_core.base.arrays import Floats
from xai_core.base.errors import XaiError
from xai_core.cohort.marks import MarkedResponse, Marks
from xai_core.cohort.plans import Plan
from xai_core.cohort.steps import Step
from xai_core.metrics import rater_agreement
from xai_core.metrics.deletion_check import DeletionCheck
from xai_core.metrics.intervals import Statistic, bootstrap_mean
from xai_core.metrics.plausibility import MEASURES, Panel
from xai_core.store import results
from xai_core.store.experts import EXPERTS
from xai_core.store.tables import SavedScorer

CHANCE = "chance"
UNITS = ("word", "phrase", "sentence")


class Agreement(NamedTuple):
    """Methods, EXPERTS and CHANCE are all measured on the same responses."""

    unit: str
    signed: bool
    methods: list[str]
    response_ids: list[int]
    # [responses, measures], NaN where undefined.
    plausibility: dict[str, Floats]
    # Each response's comprehensiveness, NaN where it is not yet tested.
    faithfulness: dict[str, Floats]
    alpha: Statistic
    experts: list[str]
    pairwise: Floats

    def column(self, name: str, measure: str) -> Floats:
        return self.plausibility[name][:, MEASURES.index(measure)]

    def figure(self, name: str, measure: str) -> Statistic:
        return bootstrap_mean(self.column(name, measure))


def explaining(method: str, unit: str) -> Step:
    return Step(kind="explanation", method=method, unit=unit)


def testing(method: str, unit: str) -> Step:
    return Step(kind="deletion", method=method, unit=unit)


def plan_for(response_ids: Sequence[int], methods: Sequence[str], unit: str) -> Plan:
    steps = [explaining(m, unit) for m in methods] + [testing(m, unit) for m in [*methods, EXPERTS]]
    return Plan(steps=tuple(steps), response_ids=tuple(response_ids))


def explanations_of(
    scorer: SavedScorer, variant: str, wanted: Sequence[int]
) -> dict[int, Explanation]:
    ids = set(wanted)
    return {
        row.response_id: Explanation.from_json(row.body)
        for row in results.results_of(scorer.id, results.EXPLANATION, variant)
        if row.body and row.response_id in ids
    }


def most_explained_unit(scorer: SavedScorer, marks: Marks) -> str:
    def count(unit: str) -> int:
        variants = (explaining(method, unit).variant for method in METHODS)
        done = (results.finished(scorer.id, results.EXPLANATION, v) for v in variants)
        return sum(len(ids & marks.responses.keys()) for ids in done)

    return max(UNITS, key=count)


def checks_of(scorer: SavedScorer, variant: str) -> dict[int, DeletionCheck]:
    rows = results.results_of(scorer.id, "deletion", variant)
    return {row.response_id: DeletionCheck.from_json(row.body) for row in rows if row.body}


def comparable(e: Explanation, *, signed: bool) -> Floats:
    return np.array(e.values) if signed else np.abs(e.values)


def panel_for(marked: MarkedResponse, weights: Floats, unit: str, usual_share: float) -> Panel:
    segments = np.array([span.segment for span in marked.units(unit)])
    return Panel(weights, np.diff(segments, prepend=-1) == 0, usual_share)


def agreement(
    scorer: SavedScorer, marks: Marks, methods: Sequence[str], unit: str, *, signed: bool
) -> Agreement:
    """With `signed`, "raises" and "lowers" meet signed values. Otherwise sizes meet sizes."""
    usable = {i: m for i, m in marks.responses.items() if m.is_signed or not signed}
    if not usable:
        raise XaiError("No response has finished marks" + " with a direction" * signed + " yet.")
    explained = {
        m: explanations_of(scorer, explaining(m, unit).variant, list(usable)) for m in methods
    }
    explained = {
        method: found
        for method, found in explained.items()
        if found and (next(iter(found.values())).signed or not signed)
    }
    ids = [i for i in usable if all(i in found for found in explained.values())]
    if not ids:
        raise XaiError("No marked response is explained by all of these methods yet.")
    weights = {i: marked.weights(unit, signed=signed) for i, marked in usable.items()}
    share = float(np.mean([(w > 0).mean() for w in weights.values()]))
    panels = {i: panel_for(usable[i], weights[i], unit, share) for i in ids}
    plausibility = {
        method: np.array([panels[i].method(comparable(found[i], signed=signed)) for i in ids])
        for method, found in explained.items()
    }
    plausibility[EXPERTS] = np.array([panel.each_other() for panel in panels.values()])
    plausibility[CHANCE] = np.array([panel.chance() for panel in panels.values()])
    checks = {
        name: checks_of(scorer, testing(name, unit).variant) for name in [*explained, EXPERTS]
    }
    faithfulness = {
        name: np.array([found[i].comprehensiveness if i in found else np.nan for i in ids])
        for name, found in checks.items()
    }
    tested = {i: check for found in checks.values() for i, check in found.items()}
    faithfulness[CHANCE] = np.array([tested[i].chance if i in tested else np.nan for i in ids])
    by_name = [dict(zip(usable[i].by_expert, weights[i], strict=True)) for i in usable]
    return Agreement(
        unit,
        signed,
        list(explained),
        ids,
        plausibility,
        faithfulness,
        rater_agreement.krippendorff_alpha(weights.values()),
        *rater_agreement.pairwise(by_name),
    )
