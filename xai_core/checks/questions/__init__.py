"""How hard each question is, whether it tells candidates apart, and how dependable a total is."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from xai_core.base.errors import XaiError
from xai_core.base.names import counted
from xai_core.checks.check import Check, state_of
from xai_core.data.evidence import Evidence, remembered
from xai_core.data.findings import Finding
from xai_core.data.totals import Totals, raters_totals, scorer_decisions, scorer_totals
from xai_core.metrics.intervals import UNKNOWN, Statistic, percentile_interval
from xai_core.metrics.moments import Moments
from xai_core.metrics.reliability import alpha_and_error
from xai_core.metrics.validity import FEWEST
from xai_core.views.drawing.blocks import Block, Paragraph, Table, figures_table, interval, number
from xai_core.views.words.phrases import MORE_CANDIDATES

# The customary least for Cronbach's alpha, and for an item's correlation with the rest.
_LOWEST_ALPHA = 0.7
_LOWEST_DISCRIMINATION = 0.2


class QuestionFigures(NamedTuple):
    """One question, by one side's scores."""

    # Its mean score as a share of the scale, so that a low one is hard.
    difficulty: float
    # The correlation of its score with the total of the other questions.
    discrimination: Statistic


class Reliability(NamedTuple):
    """Of one side's totals."""

    alpha: Statistic
    # The standard error of measurement.
    error: Statistic


class Questions(Check):
    """Classical item analysis, for the scorer and for the raters."""

    id = "questions"
    title = "Do the questions add up to a dependable total?"
    chance = 0.001

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        evidence.require_scores()
        if not (reliability := _reliability(evidence).get("Scorer")):
            raise XaiError(
                "The questions were not compared, as that needs two or more that "
                f"{FEWEST} candidates all answered."
            )
        yield self._dependability(evidence, reliability)
        questions = _questions(evidence)["Scorer"]
        by_raters = _questions(evidence).get("Raters", {})
        for item, figures in questions.items():
            link = figures.discrimination
            state = state_of(
                is_flagged=link.is_below(_LOWEST_DISCRIMINATION, self.chance / len(questions)),
                is_ruled_out=link.low >= _LOWEST_DISCRIMINATION,
            )
            verdicts = {
                "flag": "say little about who does well on the other questions",
                "clear": "go with those on the other questions",
                "undecided": "may or may not go with those on the other questions",
            }
            advice = {
                "flag": "Read some answers to this question, and check its rubric.",
                "undecided": MORE_CANDIDATES,
            }
            theirs = by_raters[item].discrimination if item in by_raters else UNKNOWN
            for_raters = f", and {number(theirs.value)} for your raters" if theirs.n else ""
            if link.n:
                yield self.finding(
                    state,
                    f"Scores on question “{item}” {verdicts[state]}: the link is "
                    f"{number(link.value)} for the judge{for_raters} "
                    f"({_LOWEST_DISCRIMINATION:.2f} is the usual minimum).",
                    item=item,
                    subject="discrimination",
                    effect=link,
                    advice=advice.get(state, ""),
                )

    def _dependability(self, evidence: Evidence, reliability: Reliability) -> Finding:
        alpha = reliability.alpha
        state = state_of(
            is_flagged=alpha.high < _LOWEST_ALPHA, is_ruled_out=alpha.low >= _LOWEST_ALPHA
        )
        verdicts = {
            "flag": "Totals depend heavily on which questions are asked",
            "clear": "Totals depend little on which questions are asked",
            "undecided": "Totals may depend heavily on which questions are asked",
        }
        advice = {
            "flag": "Ask more questions, or have a person review everyone near the pass mark.",
            "undecided": MORE_CANDIDATES,
        }
        by_raters = _reliability(evidence).get("Raters")
        for_raters = f", and {number(by_raters.alpha.value)} for your raters" if by_raters else ""
        return self.finding(
            state,
            f"{verdicts[state]}: reliability is {number(alpha.value)} for the judge{for_raters} "
            f"({_LOWEST_ALPHA:.2f} is the usual minimum).",
            subject="reliability",
            effect=alpha,
            advice=advice.get(state, ""),
            severity=1,
        )

    def section(self, evidence: Evidence) -> Iterator[Block]:
        evidence.require_scores()
        if len({dimension.item for dimension in evidence.dimensions}) > 1:
            yield _questions_table(evidence)
        if reliability := _reliability(evidence).get("Scorer"):
            totals, mark = scorer_decisions(evidence)
            near = int(((totals.total - mark.value).abs() <= reliability.error.value).sum())
            yield Paragraph(
                "With other questions like these, a total would usually move by up to "
                f"{number(reliability.error.value)} points. The totals of "
                f"{counted(near, 'candidate')} are that near the pass mark."
            )
            yield _reliability_table(evidence)


@remembered
def _sides(evidence: Evidence) -> dict[str, Totals]:
    """Whoever helped to train or calibrate the scorer does not count."""
    seen = evidence.rows.candidate[evidence.rows.seen].unique()
    sides = {"Scorer": scorer_totals(evidence), "Raters": raters_totals(evidence)}
    return {
        side: totals._replace(parts=totals.parts[~totals.parts.candidate.isin(seen)])
        for side, totals in sides.items()
        if totals.parts.score.notna().any()
    }


@remembered
def _reliability(evidence: Evidence) -> dict[str, Reliability]:
    tables = {side: totals.by_item for side, totals in _sides(evidence).items()}
    return {
        side: Reliability(*alpha_and_error(table.to_numpy()))
        for side, table in tables.items()
        if len(table) >= FEWEST and table.shape[1] > 1
    }


@remembered
def _questions(evidence: Evidence) -> dict[str, dict[str, QuestionFigures]]:
    return {side: _figures_of(totals) for side, totals in _sides(evidence).items()}


def _figures_of(totals: Totals) -> dict[str, QuestionFigures]:
    parts = totals.parts.dropna(subset="score")
    weighted = pd.DataFrame({"points": parts.score * parts.share, "share": parts.share})
    answers = weighted.groupby([parts["item"], parts.candidate]).sum()
    others = answers.groupby("candidate").transform("sum") - answers
    scores = answers.points / answers.share
    rest = (others.points / others.share).where(others.share > 1e-9)
    low, high = totals.scale or (scores.min(), scores.max())
    figures = {}
    for item in scores.index.unique("item"):
        both = pd.DataFrame({"score": scores[item], "rest": rest[item]}).dropna().round(10)
        discrimination = UNKNOWN
        if len(both) >= FEWEST:
            link = Moments(dict(both.items()), both.index).correlation("score", "rest")
            discrimination = percentile_interval(link, len(both))
        difficulty = (scores[item].mean() - low) / ((high - low) or 1)
        figures[item] = QuestionFigures(float(difficulty), discrimination)
    return figures


def _questions_table(evidence: Evidence) -> Table:
    shown: dict[str, dict[str, str]] = {}
    data = []
    for side, questions in _questions(evidence).items():
        for item, (difficulty, discrimination) in questions.items():
            row = shown.setdefault(item, {"Question": item})
            row[f"{side}: average, of the scale"] = f"{difficulty:.0%}"
            row[f"{side}: link with the other questions"] = interval(discrimination)
            data.append(
                {"item": item, "by": side, "difficulty": difficulty}
                | {f"discrimination {k}": v for k, v in discrimination._asdict().items()}
            )
    note = (
        "A question with a low average is hard. One whose link is near 0 does not tell the same "
        "candidates apart as the others do. Brackets hold 95% intervals."
    )
    return Table("questions", pd.DataFrame(shown.values()).fillna(""), pd.DataFrame(data), note)


def _reliability_table(evidence: Evidence) -> Table:
    figures = {}
    for side, (alpha, error) in _reliability(evidence).items():
        figures[f"{side}: reliability over questions (alpha)"] = alpha
        figures[f"{side}: standard error of measurement"] = error
    shown = pd.DataFrame(
        {"Measure": name, "Value (95% interval)": interval(figure), "Candidates": figure.n}
        for name, figure in figures.items()
    )
    data = figures_table("measure", figures.items())
    return Table("reliability", shown, data, "1 is the best reliability.")
