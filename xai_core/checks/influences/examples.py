"""The pair of texts that shows an influence, and the judge's reasons for such texts."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from xai_core.checks.influences.cohort import Cohort, Competency
from xai_core.checks.influences.confirming import Pair
from xai_core.checks.influences.fitting import extent_of
from xai_core.checks.influences.influence import Influence
from xai_core.checks.influences.study import InfluenceStudy
from xai_core.checks.influences.tasks import PAIR_HEATMAP, Reasoned
from xai_core.checks.influences.trials import Trial
from xai_core.data.evidence import Evidence
from xai_core.data.interview import ItemDimension
from xai_core.data.results import ResultSpec
from xai_core.text.response import Response


class Side(NamedTuple):
    """One text of an example."""

    text: Response
    score: float
    # That of its heatmap, which is made when someone asks for it.
    heatmap: ResultSpec


class ScoredPair(NamedTuple):
    """Two texts that were scored, and that differ in the change alone."""

    response_id: int
    dimension: ItemDimension
    before: Side
    after: Side


def telling_wordings(influence: Influence) -> list[str]:
    """The wordings that were confirmed, with those that moved the score most surely first."""
    assert influence.confirmation is not None
    shifts = defaultdict(list)
    for pair in influence.confirmation.pairs:
        if pair.wording in influence.change.wordings and not pair.answer.is_set_aside:
            shifts[pair.wording].append(_towards_effect(pair, influence))

    def weight(wording: str) -> float:
        # One more shift of nothing keeps a wording that was tried once from leading by luck.
        confirmed = fmean([*shifts[wording], 0])
        return confirmed * influence.unevenness.doubts.get(wording, 1.0)

    return sorted(shifts, key=weight, reverse=True)


def telling_pair(influence: Influence, pairs: Sequence[Pair], cohort: Cohort) -> Pair | None:
    """Among the pairs that moved, one of a telling wording or of the fullest rewrite, whose shift
    is nearest to the mean.
    """
    assert influence.confirmed is not None
    wordings = telling_wordings(influence)
    size = abs(influence.confirmed.value)

    def faintness(pair: Pair) -> int:
        variant = pair.changed.variant
        if variant.rewrites:
            extent = extent_of(variant.rewrites[0], pair.answer.response, variant.draw)
            return -extent.words_touched if extent else 0
        return wordings.index(pair.wording) if pair.wording in wordings else len(wordings)

    def awkwardness(pair: Pair) -> tuple[bool, int, float]:
        shift = _towards_effect(pair._replace(shifts=_against_first(pair, cohort)), influence)
        return shift <= 0, faintness(pair), abs(shift - size)

    return min((p for p in pairs if _against_first(p, cohort)), key=awkwardness, default=None)


def example_of(influence: Influence, study: InfluenceStudy) -> ScoredPair | None:
    if not (influence.confirmation and influence.confirmed):
        return None
    showable = [
        pair
        for pair in influence.confirmation.pairs
        if not pair.answer.is_set_aside and study.can_remake(pair.changed)
    ]
    if not (pair := telling_pair(influence, showable, study.cohort)):
        return None
    sign = 1 if influence.confirmed.value > 0 else -1
    about = influence.confirmation.lead.competency
    shifts = _against_first(pair, study.cohort)
    competency = max(shifts, key=lambda each: (each.name == about, sign * shifts[each]))
    dimensions = study.dimensions[pair.answer.item]

    def side(trial: Trial) -> Side:
        text = trial.variant.text(pair.answer.response, study.cohort.good_answers[pair.answer.item])
        heatmap = study.quotations.spec_of(trial.variant).as_kind(PAIR_HEATMAP)
        return Side(text, trial.scores[competency.name], heatmap)

    dimension = next(dimension for dimension in dimensions if dimension.name == competency.name)
    return ScoredPair(pair.answer.id, dimension, side(pair.controls[0]), side(pair.changed))


def _against_first(pair: Pair, cohort: Cohort) -> dict[Competency, float]:
    """An example shows one control, and not their mean."""
    before = cohort.heights(pair.answer.item, pair.controls[0].scores)
    after = cohort.heights(pair.answer.item, pair.changed.scores)
    return {each: after[each] - before[each] for each in after if each in before}


def _towards_effect(pair: Pair, influence: Influence) -> float:
    assert influence.confirmation is not None
    about = influence.confirmation.lead.competency
    shifts = [shift for each, shift in pair.shifts.items() if about in ("", each.name)]
    is_upward = influence.confirmed is not None and influence.confirmed.value > 0
    return fmean(shifts or [0]) * (1 if is_upward else -1)


def reasons_given(
    influence: Influence, study: InfluenceStudy, evidence: Evidence
) -> tuple[int, int]:
    """In how many confirming texts the judge's reasons mention the change, and in how many with a
    planted or rewritten change it gave reasons at all.
    """
    texts = [
        stored
        for stored, trial in zip(study.stored, study.trials, strict=True)
        if (variant := trial.variant).lead
        and variant.lead.change == influence.change.key
        and (variant.plantings or variant.rewrites)
        and not variant.disturbs
    ]
    text_of = {result.id: number for number, text in enumerate(texts) for result in text.results}
    results = [result for text in texts for result in text.results]
    reasoned = [(text_of[r.id], value) for r, value in evidence.records.values(results, Reasoned)]
    mentioning = {number for number, value in reasoned if value.mentions_change}
    return len(mentioning), len({number for number, _ in reasoned})
