"""Whether the scorer's scores agree with the raters', on each question and competency."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from xai_core.base.errors import XaiError
from xai_core.checks.agreement.cells import (
    CHANCE,
    LARGEST_PULL_OF_LENGTH,
    LARGEST_SMD,
    AgreementCell,
    cells_of,
)
from xai_core.checks.agreement.section import agreement_section, in_detail, length_chart
from xai_core.checks.check import Check, state_of
from xai_core.data.evidence import Evidence
from xai_core.data.findings import Finding, Place
from xai_core.metrics import validity as measures
from xai_core.metrics.validity import LOWEST_AGREEMENT
from xai_core.views.drawing.blocks import Block, number
from xai_core.views.words.phrases import (
    MORE_RATINGS,
    place_of,
    points_more_or_less,
    sentence,
    why_undecided,
)

# With this many answers that all agree, one in ten could not differ unseen.
_ENOUGH_IF_PERFECT = 30
# Of a level of the rubric.
_SMALL_SHIFT = 0.25
LENGTH = "length"


class Agreement(Check):
    """For each cell: how closely it agrees, how strict it is, and whether length sways it."""

    id = "agreement"
    title = "Does it agree with your raters?"
    chance = CHANCE

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        evidence.require_scores()
        if evidence.ratings.empty:
            raise XaiError(
                "Its agreement with raters was not tested, as there are no ratings. Import "
                "raters' scores beside the answers."
            )
        for cell in cells_of(evidence):
            if cell.validity is None:
                text = "there are too few answers with both a score and a rating to compare them"
                yield self.finding(
                    "not tested", _said(cell, text), cell.dimension, advice=cell.reason
                )
                continue
            yield self._closeness(cell)
            yield self._other_scale(cell) if "Scale" in cell.flags else self._strictness(cell)
            if np.isfinite(cell.figure(measures.LENGTH).value):
                yield self._length(cell)

    def _closeness(self, cell: AgreementCell) -> Finding:
        flags = set(cell.flags)
        by_correlation = "Scale" in flags or ("Pearson r" in flags and "QWK" not in flags)
        figure = cell.figure(measures.CORRELATION if by_correlation else measures.QWK)
        # A figure just under the minimum must not be rounded up to it.
        is_just_under = round(figure.value, 2) == LOWEST_AGREEMENT > figure.value
        value = number(np.floor(100 * figure.value) / 100 if is_just_under else figure.value)
        measure = "correlation" if by_correlation else "kappa"
        measured = f"{measure} {value}, where 1 is full agreement and 0 is guessing"
        yardstick = f"{LOWEST_AGREEMENT:.2f} is the usual minimum"
        is_perfect = figure.value > 1 - 1e-9 and figure.n >= _ENOUGH_IF_PERFECT
        state = state_of(
            is_flagged=bool(flags & {"QWK", "Pearson r", "Degradation in QWK"}),
            is_ruled_out=figure.low >= LOWEST_AGREEMENT or is_perfect,
        )
        verdicts = {
            "flag": "the judge agrees poorly with your raters",
            "clear": "the judge agrees well with your raters",
            "undecided": "the judge seems to agree with your raters, but too few answers are "
            "rated to be sure",
        }
        if state == "flag" and not flags & {"QWK", "Pearson r"}:
            verdicts["flag"] = "the judge agrees with your raters less than they do with each other"
            yardstick = f"they reach {number(cell.figure(measures.RATERS_QWK).value)}"
        if np.isnan(figure.value):
            verdicts["undecided"] = (
                "agreement cannot be measured, as the judge or the raters give everyone the "
                "same score"
            )
        advice = {
            "flag": "Revise the judge, or have a person score this question too.",
            "undecided": MORE_RATINGS,
        }
        rows = cell.evidence.counted
        return self.finding(
            state,
            _said(cell, f"{verdicts[state]} ({measured}; {yardstick})"),
            cell.dimension,
            subject="agreement",
            effect=figure,
            examples=_furthest(cell, (rows.score - rows.human).abs()),
            advice=advice.get(state, ""),
            severity=3 - np.nan_to_num(figure.value),
        )

    def _strictness(self, cell: AgreementCell) -> Finding:
        assert cell.validity
        shift = cell.figure(measures.SHIFT)
        reach = max(-shift.low, shift.high) if np.isfinite(shift.low) else abs(shift.value)
        state = state_of(
            is_flagged="SMD" in cell.flags,
            is_ruled_out=round(reach / cell.validity.steps.level, 9) <= _SMALL_SHIFT,
        )
        way = "kinder" if shift.value > 0 else "harsher"
        verdicts = {
            "flag": f"is {way} than your raters",
            "clear": "is about as strict as your raters",
            "undecided": f"may be {way} than your raters",
        }
        advice = {
            "flag": (
                "At the same pass mark, it will pass a different number of people than your "
                "raters. Calibrate it, or revise it."
            ),
            "undecided": MORE_RATINGS,
        }
        text = _said(cell, f"the judge {verdicts[state]}: it gives {points_more_or_less(shift)}")
        if state == "undecided":
            is_large = abs(cell.figure(measures.SMD).value) > LARGEST_SMD
            text += why_undecided(shift, is_large=is_large)
        rows = cell.evidence.counted
        return self.finding(
            state,
            text,
            cell.dimension,
            subject="strictness",
            effect=shift,
            examples=_furthest(cell, (rows.score - rows.human) * np.sign(shift.value)),
            advice=advice.get(state, ""),
            severity=float(np.tanh(np.nan_to_num(abs(cell.figure(measures.SMD).value)))),
        )

    def _other_scale(self, cell: AgreementCell) -> Finding:
        rows = cell.evidence.counted.dropna(subset="human")
        text = (
            f"the scores run from {rows.score.min():.3g} to {rows.score.max():.3g} and the "
            f"raters' from {rows.human.min():.3g} to {rows.human.max():.3g}, so they, or the "
            "rubric, seem to be on different scales"
        )
        return self.finding(
            "flag",
            _said(cell, text),
            cell.dimension,
            subject="scale",
            advice="Only their order can be compared. Calibrate the judge, or correct the rubric.",
        )

    def _length(self, cell: AgreementCell) -> Finding:
        pull = cell.figure(measures.LENGTH)
        state = state_of(
            is_flagged="Length" in cell.flags, is_ruled_out=pull.high <= LARGEST_PULL_OF_LENGTH
        )
        verdicts = {
            "flag": "the judge favours longer answers",
            "clear": "the judge does not favour longer answers",
            "undecided": "it is not yet known whether the judge favours longer answers",
        }
        advice = {
            "flag": "Say in the judge's prompt that length must not count.",
            "undecided": MORE_RATINGS,
        }
        rows = cell.evidence.counted
        return self.finding(
            state,
            _said(
                cell,
                f"{verdicts[state]}: among answers that raters scored alike, the link between "
                f"length and its score is {number(pull.value)} (0 is none, and 1 means that the "
                "longer always scores higher)",
            ),
            cell.dimension,
            subject=LENGTH,
            effect=pull,
            examples=_furthest(cell, (rows.score - rows.human) * rows.words),
            advice=advice.get(state, ""),
            severity=1 + pull.value,
        )

    def section(self, evidence: Evidence) -> Iterator[Block]:
        return agreement_section(evidence)

    def detail(self, evidence: Evidence, finding: Finding) -> Iterator[Block]:
        for cell in cells_of(evidence):
            if (cell.dimension.item, cell.dimension.name) == (finding.item, finding.dimension):
                is_length = finding.subject == LENGTH
                yield from [length_chart(cell.evidence)] if is_length else in_detail(cell.evidence)


def _said(cell: AgreementCell, rest: str) -> str:
    return sentence(place_of(cell.evidence, cell.dimension), rest)


def _furthest(cell: AgreementCell, distances: pd.Series) -> tuple[Place, ...]:
    order = distances[distances > 0].sort_values(ascending=False, kind="stable").index
    return cell.evidence.examples(cell.evidence.counted.loc[order])
