"""Whether the scorer uses the whole scale, or squeezes everyone toward its middle."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from xai_core.base.errors import XaiError
from xai_core.checks.check import Check, state_of
from xai_core.data.evidence import PLACE, Evidence, remembered
from xai_core.data.findings import Finding
from xai_core.metrics.intervals import Statistic, by_candidate, student_mean
from xai_core.metrics.levels import steps_of
from xai_core.views.answer.charts import framed
from xai_core.views.drawing import palette
from xai_core.views.drawing.blocks import Block, Chart
from xai_core.views.drawing.dots import GREY
from xai_core.views.words.phrases import MORE_RATINGS, competency_of, sentence

# Of the raters' share of scores at the ends. Raters' own slips put a few more of theirs there.
_LOWEST_RATIO = 0.7
# On a long scale, the ends are its outer eighths, as 1 and 5 are on a scale of 1 to 5.
_END_WIDTH = 0.125
_FEWEST_CANDIDATES = 15
_NEARLY_ALL = 0.95


class EndsUsed(NamedTuple):
    """The share of scores at the top or bottom of the scale, on the answers that both scored."""

    scorer: float
    raters: float
    difference: Statistic

    @property
    def matters(self) -> float:
        """The difference below which the scale counts as squeezed."""
        return -(1 - _LOWEST_RATIO) * self.raters


class ScaleUse(Check):
    """Sets the scorer's share of highest and lowest scores against the raters'."""

    id = "scale use"
    title = "Does it use the whole scale?"
    chance = 0.002

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        evidence.require_scores()
        yield from self._one_score_for_all(evidence)
        rows = _ends(evidence)
        parts = evidence.by_dimension
        # Most of the chance goes to the test of all the scores together, which is the strongest.
        overall = self._squeeze(evidence, rows, self.chance * (0.8 if len(parts) > 1 else 1))
        yield overall
        for part in parts if len(parts) > 1 and overall.state != "flag" else ():
            some = rows[rows.dimension_id.isin([dimension.id for dimension in part.dimensions])]
            finding = self._squeeze(part, some, 0.2 * self.chance / len(parts), is_part=True)
            if finding.state == "flag":
                yield finding

    def _one_score_for_all(self, evidence: Evidence) -> Iterator[Finding]:
        """This needs no raters."""
        for part in evidence.by_dimension:
            scores = part.counted.score
            if part.counted.candidate.nunique() < _FEWEST_CANDIDATES:
                continue
            shares = scores.value_counts(normalize=True)
            raters_agree = (part.counted.human == shares.index[0]).mean() >= _NEARLY_ALL / 2
            if shares.iloc[0] >= _NEARLY_ALL and not raters_agree:
                yield self.finding(
                    "flag",
                    sentence(
                        competency_of(evidence, part.dimensions[0]),
                        f"the judge gives {shares.iloc[0]:.0%} of the answers the same score, "
                        f"{shares.index[0]:g}",
                    ),
                    dimension=part.dimensions[0].name,
                    subject="one score for all",
                    advice=(
                        "Check that the judge is sent the rubric, and that the right number is "
                        "read from its reply."
                    ),
                    severity=1,
                )

    def _squeeze(
        self, evidence: Evidence, rows: pd.DataFrame, level: float, *, is_part: bool = False
    ) -> Finding:
        used = _ends_used(rows)
        is_beyond_chance = used.difference.is_below(0, level)
        state = state_of(
            is_flagged=used.difference.value < used.matters and is_beyond_chance,
            is_ruled_out=used.difference.low >= min(used.matters, -0.03),
        )
        verdicts = {
            "flag": "the judge avoids the ends of the scale",
            "clear": "the judge uses the ends of the scale as readily as your raters",
            "undecided": "it is not yet known whether the judge avoids the ends of the scale",
        }
        advice = {
            "flag": (
                "The best and the weakest answers look more alike than they are. Show the judge "
                "an example of each, or calibrate it."
            ),
            "undecided": MORE_RATINGS,
        }
        dimension = evidence.dimensions[0]
        return self.finding(
            state,
            sentence(
                competency_of(evidence, dimension) if is_part else "",
                f"{verdicts[state]}: {used.scorer:.0%} of its scores are at the top or bottom, "
                f"against {used.raters:.0%} of the raters'",
            ),
            dimension=dimension.name if is_part else "",
            subject="ends of the scale",
            effect=used.difference,
            examples=evidence.examples(rows[(rows.rater_at_end == 1) & (rows.at_end == 0)]),
            advice=advice.get(state, ""),
        )

    def section(self, evidence: Evidence) -> Iterator[Block]:
        evidence.require_scores()
        for part in evidence.split(
            lambda dimension: (dimension.scale, evidence.scale_of(dimension))
        ):
            if part.scale and len(part.counted):
                yield _distribution(part)


@remembered
def _ends(evidence: Evidence) -> pd.DataFrame:
    """The rated rows, with `at_end` for the score and `rater_at_end`, the share of its ratings."""
    tables = []
    for part in evidence.each:
        dimension = part.dimensions[0]
        scale = evidence.interview.raters_scale(dimension)
        rows = part.counted.dropna(subset="human")
        if rows.empty or not (scale and part.scale):
            continue
        ratings = part.ratings_of(rows)
        steps = steps_of(dimension.levels or scale, ratings[np.isfinite(ratings)])
        if steps.has_middle:
            width = max(_END_WIDTH, steps.grain / 2 / (scale[1] - scale[0]))
            rated_ends = _is_at_end(ratings, scale, width).sum(axis=1)
            tables.append(
                rows[[*PLACE, "response_id"]].assign(
                    at_end=_is_at_end(rows.score.to_numpy(), part.scale, width).astype(float),
                    rater_at_end=rated_ends / np.isfinite(ratings).sum(axis=1),
                )
            )
    if not tables and evidence.raters and len(evidence.counted.dropna(subset="human")):
        raise XaiError("Its use of the scale was not tested, as the scale has only two levels.")
    if not tables or pd.concat(tables).candidate.nunique() < _FEWEST_CANDIDATES:
        raise XaiError(
            "Its use of the ends of the scale was not tested, as too few answers are rated. "
            f"Import raters' scores for {_FEWEST_CANDIDATES} candidates or more."
        )
    return pd.concat(tables)


def _is_at_end(scores: np.ndarray, scale: tuple[float, float], width: float) -> np.ndarray:
    place = (scores - scale[0]) / (scale[1] - scale[0])
    return np.asarray(np.round(np.abs(place - 0.5) - (0.5 - width), 9) > 0)


def _ends_used(rows: pd.DataFrame) -> EndsUsed:
    by_scorer = by_candidate(rows.at_end, rows.candidate)
    by_raters = by_candidate(rows.rater_at_end, rows.candidate)
    step = len(by_scorer) / max(1, len(rows))
    difference = student_mean(by_scorer - by_raters, step=step)
    if not len(rows):
        return EndsUsed(np.nan, np.nan, difference)
    return EndsUsed(float(by_scorer.mean()), float(by_raters.mean()), difference)


def _distribution(evidence: Evidence) -> Chart:
    assert evidence.scale
    dimension = evidence.dimensions[0]
    rows = evidence.counted
    sides = {"Scorer": rows.score}
    levels = list(evidence.scale)
    if evidence.scale == evidence.interview.raters_scale(dimension):
        levels = dimension.levels or levels
        ratings = evidence.ratings[~evidence.ratings.stray].merge(rows[PLACE])
        sides |= {"Raters": ratings.score} if len(ratings) else {}
    steps = steps_of(levels, pd.concat(sides.values()).to_numpy())
    # Whole levels, and a long scale in tenths.
    width = steps.high - steps.low
    steps = steps._replace(grain=steps.level if width / steps.level <= 12 else width / 10)
    shares = {
        side: pd.Series(steps.rounded(scores.clip(*evidence.scale).to_numpy())).value_counts(True)
        for side, scores in sides.items()
    }
    table = pd.DataFrame(shares).fillna(0).sort_index().rename_axis("score")
    looks = {
        "Scorer": {"color": palette.rgba(palette.RAISED)},
        "Raters": {"color": GREY, "pattern": {"shape": "/"}},
    }
    chart = go.Figure([go.Bar(x=table.index, y=table[s], name=s, marker=looks[s]) for s in table])
    framed(chart, "Score", "Share of the answers", 280).update_yaxes(tickformat=".0%")
    return Chart(
        f"scale-use-{evidence.scope}",
        chart,
        f"How often each score is given, on {evidence.scope}.",
        table.reset_index(),
    )
