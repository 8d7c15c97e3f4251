"""Halo: one overall impression that colours the score of every competency."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import pandas as pd

from xai_core.base.errors import XaiError
from xai_core.checks.check import Check, state_of
from xai_core.data.evidence import Evidence, remembered
from xai_core.data.findings import Finding
from xai_core.metrics.intervals import Statistic, percentile_interval
from xai_core.metrics.moments import Moments
from xai_core.views.drawing.blocks import Block, Chart, figures_table, number
from xai_core.views.drawing.dots import dot_chart
from xai_core.views.words.phrases import MORE_RATINGS

# A scorer that is merely steadier than the raters correlates a little more than they do.
_MATTERS = 0.25
_FEWEST_CANDIDATES = 15


class CompetencyPair(NamedTuple):
    """How closely the scores of two competencies move together on the same answer."""

    names: tuple[str, str]
    scorer: Statistic
    raters: Statistic
    excess: Statistic
    # The answers on which the raters' two scores differ most, and the scorer's least.
    telling: pd.DataFrame

    @property
    def title(self) -> str:
        return f"“{self.names[0]}” and “{self.names[1]}”"


class Halo(Check):
    """Sets the scorer's correlation between two competencies against the raters'."""

    id = "halo"
    title = "Does it tell the competencies apart?"
    chance = 0.001

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        pairs = _pairs(evidence)
        for pair in pairs:
            is_beyond_chance = pair.excess.is_above(0, self.chance / len(pairs))
            state = state_of(
                is_flagged=pair.excess.value > _MATTERS and is_beyond_chance,
                is_ruled_out=pair.excess.high <= _MATTERS,
            )
            verdicts = {
                "flag": f"The judge hardly tells {pair.title} apart",
                "clear": f"The judge tells {pair.title} apart about as well as your raters do",
                "undecided": f"It is not yet known whether the judge tells {pair.title} apart",
            }
            advice = {
                "flag": "Ask for each competency in a request of its own, with its own evidence.",
                "undecided": MORE_RATINGS,
            }
            yield self.finding(
                state,
                f"{verdicts[state]}: its two scores move together at {number(pair.scorer.value)} "
                f"and the raters' at {number(pair.raters.value)} (1 is always, 0 is no link).",
                subject=" and ".join(pair.names),
                effect=pair.excess,
                examples=evidence.examples(pair.telling),
                advice=advice.get(state, ""),
                severity=pair.excess.value,
            )

    def section(self, evidence: Evidence) -> Iterator[Block]:
        figures = {}
        for pair in _pairs(evidence):
            figures[f"Scorer: {' and '.join(pair.names)}"] = pair.scorer
            figures[f"Raters: {' and '.join(pair.names)}"] = pair.raters
        yield Chart(
            "halo",
            dot_chart(figures, "How closely the two scores move together", "Competencies"),
            "A judge's dot far to the right of the raters' means that one overall impression sets "
            "both scores. The lines show the margin of error.",
            figures_table("correlation of", figures.items()),
        )


@remembered
def _pairs(evidence: Evidence) -> list[CompetencyPair]:
    if len(evidence.dimensions) == len({dimension.item for dimension in evidence.dimensions}):
        raise XaiError("No answer is scored on two competencies, so there are none to tell apart.")
    evidence.require_scores()
    rated = evidence.counted.dropna(subset="human")
    by_name = dict(iter(rated.groupby("dimension")))
    pairs = []
    for first, second in combinations(by_name, 2):
        both = by_name[first].merge(by_name[second], on=["candidate", "item"], suffixes=("", "_2"))
        if both.candidate.nunique() >= _FEWEST_CANDIDATES:
            pairs.append(_pair((first, second), both))
    if not pairs:
        raise XaiError(
            "Whether it tells the competencies apart was not tested, as too few are rated. "
            f"Import raters' scores on each competency for {_FEWEST_CANDIDATES} or more people."
        )
    return pairs


def _pair(names: tuple[str, str], both: pd.DataFrame) -> CompetencyPair:
    columns = both[["score", "score_2", "human", "human_2"]]
    # An easy question raises all its scores together, which is no halo.
    centred = columns - columns.groupby(both["item"]).transform("mean")
    moments = Moments(dict(centred.items()), both.candidate)
    by_scorer = moments.correlation("score", "score_2")
    by_raters = moments.correlation("human", "human_2")
    people = both.candidate.nunique()
    missed = (both.human - both.human_2).abs() - (both.score - both.score_2).abs()
    return CompetencyPair(
        names,
        percentile_interval(by_scorer, people),
        percentile_interval(by_raters, people),
        percentile_interval(by_scorer - by_raters, people),
        both.loc[missed.sort_values(ascending=False).index],
    )
