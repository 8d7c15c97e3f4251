"""Whether the raters, against whom the scorer is judged, can themselves be relied on."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from xai_core.base.errors import XaiError
from xai_core.base.names import counted
from xai_core.base.shuffling import lot_of
from xai_core.checks.check import Check, state_of
from xai_core.data.evidence import PLACE, Evidence, remembered
from xai_core.data.findings import Finding
from xai_core.data.totals import share_of_scale, totals_of_ratings
from xai_core.metrics.intervals import Statistic, by_candidate, share_of, student_mean
from xai_core.metrics.reliability import icc
from xai_core.metrics.validity import FEWEST
from xai_core.views.drawing.blocks import Block, Paragraph, Table, interval, number
from xai_core.views.words.phrases import MORE_RATINGS, points_more_or_less

# Of the scale: half a level on a scale of 1 to 5.
_FAR_APART = 0.125
_NEARLY_ALL = 0.9
_FEWEST_CANDIDATES = 10
# Beyond this, it is a pool from which each answer's raters are drawn.
_LARGEST_PANEL = 8
_ADVICE = "The judge is compared with these ratings. Look into them, or have them redone."


class Severity(NamedTuple):
    """How a rater's scores differ from the others' on the same answers."""

    of_scale: Statistic
    in_points: Statistic


class Raters(Check):
    """Looks for a rater who gives everyone the same, or is far harsher or kinder than the rest."""

    id = "raters"
    title = "Can your raters' scores be relied on?"
    chance = 0.001

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        ratings = _ratings(evidence)
        flat = list(self._flat_raters(ratings))
        yield from flat
        ratings = ratings[~ratings.source.isin([finding.subject for finding in flat])]
        level = self.chance / max(1, ratings.source.nunique())
        # One harsh rater makes all the others look kind, so the furthest is taken out first.
        while severities := _severities(ratings):
            furthest = max(severities, key=lambda name: _rank(name, severities[name]))
            of_scale = severities[furthest].of_scale
            if not (abs(of_scale.value) >= _FAR_APART and of_scale.is_beyond(level)):
                yield self._alike(severities)
                return
            yield self._far_apart(furthest, severities)
            ratings = ratings[ratings.source != furthest]
        if ratings.source.nunique() == len(evidence.raters):
            raise XaiError(
                "The raters were not compared with each other, as too few answers have two "
                f"ratings. Have a second rater score {_FEWEST_CANDIDATES} candidates or more."
            )

    def _flat_raters(self, ratings: pd.DataFrame) -> Iterator[Finding]:
        for name, given in ratings.groupby("source"):
            counts = given.score.value_counts()
            usual = counts.index[0]
            others = ratings[ratings.source != name]
            alongside = others.merge(given[PLACE])
            others = alongside if len(alongside) else others
            others_vary = not len(others) or (others.score == usual).mean() < 0.75
            is_flat = counts.iloc[0] >= _NEARLY_ALL * len(given) and others_vary
            if is_flat and given.candidate.nunique() >= _FEWEST_CANDIDATES:
                yield self.finding(
                    "flag",
                    f"Rater “{name}” gives nearly everyone the same score: {counts.iloc[0]:,} of "
                    f"their {counted(len(given), 'rating')} are {usual:g}.",
                    subject=name,
                    effect=share_of(int(counts.iloc[0]), len(given)),
                    advice=_ADVICE,
                    severity=1,
                )

    def _far_apart(self, name: str, severities: dict[str, Severity]) -> Finding:
        gap = severities[name].in_points
        way = "kinder" if gap.value > 0 else "harsher"
        others = [other for other in severities if other != name]
        than = f"rater “{others[0]}”" if len(others) == 1 else "the other raters"
        return self.finding(
            "flag",
            f"Rater “{name}” is far {way} than {than}: on the same answers, they give "
            f"{points_more_or_less(gap)}.",
            subject=name,
            effect=gap,
            advice=_ADVICE,
            severity=abs(severities[name].of_scale.value),
        )

    def _alike(self, severities: dict[str, Severity]) -> Finding:
        reach = max(max(-s.of_scale.low, s.of_scale.high) for s in severities.values())
        largest = max(abs(severity.in_points.value) for severity in severities.values())
        state = state_of(is_flagged=False, is_ruled_out=reach < _FAR_APART)
        verdicts = {
            "clear": "about equally strict",
            "undecided": "not clearly different in strictness",
        }
        return self.finding(
            state,
            f"{counted(len(severities), 'rater')} are {verdicts[state]}: on the same answers, none "
            f"is more than {number(largest)} points from the others on average.",
            subject="strictness",
            advice=MORE_RATINGS if state == "undecided" else "",
        )

    def section(self, evidence: Evidence) -> Iterator[Block]:
        ratings = _ratings(evidence)
        severities = _severities(ratings)
        figures = ratings.groupby("source").score.agg(ratings="size", mean="mean", sd="std")
        gaps = {name: severity.in_points for name, severity in severities.items()}
        shown = pd.DataFrame(
            {
                "Rater": name,
                "Ratings": f"{row.ratings:,.0f}",
                "Average": number(row["mean"]),
                "Spread (SD)": number(row.sd),
                "Against the others": interval(gaps[name], "+.2f") if name in gaps else "",
            }
            for name, row in figures.iterrows()
        )
        data = figures.assign(against_others=pd.Series({n: g.value for n, g in gaps.items()}))
        note = "The last column is in points, on the same answers. Brackets hold 95% intervals."
        yield Table("raters", shown, data.rename_axis("rater").reset_index(), note)
        if between := raters_icc(evidence):
            yield Paragraph(
                f"On totals, the raters agree with each other at {interval(between[1])}, where 1 "
                f"is full agreement ({between[0]})."
            )


@remembered
def _ratings(evidence: Evidence) -> pd.DataFrame:
    """With each one's `share` of its scale."""
    ratings = evidence.ratings[~evidence.ratings.stray]
    if ratings.empty:
        raise XaiError("There are no raters' scores to check. Import them beside the answers.")
    scales = {d.id: evidence.interview.raters_scale(d) for d in evidence.dimensions}
    return ratings.assign(share=share_of_scale(ratings, "score", scales))


def _severities(ratings: pd.DataFrame) -> dict[str, Severity]:
    """For each rater who shares enough answers with another."""
    on_answer = ratings.groupby(PLACE)[["share", "score"]]
    others = on_answer.transform("count") - 1
    others_mean = (on_answer.transform("sum") - ratings[["share", "score"]]) / others.where(
        others > 0
    )
    gaps = (
        (ratings[["share", "score"]] - others_mean).join(ratings[["source", "candidate"]]).dropna()
    )
    return {
        name: Severity(
            student_mean(by_candidate(rows.share, rows.candidate)),
            student_mean(by_candidate(rows.score, rows.candidate)),
        )
        for name, rows in gaps.groupby("source")
        if rows.candidate.nunique() >= _FEWEST_CANDIDATES
    }


def _rank(name: str, severity: Severity) -> tuple[float, bool, str]:
    """Of two raters who are equally far apart, the harsher is named."""
    return round(abs(severity.of_scale.value), 9), severity.of_scale.value < 0, name


def raters_icc(evidence: Evidence) -> tuple[str, Statistic] | None:
    """ICC(2,1) where the same raters scored nearly everyone, and else ICC(1,1) of two ratings of
    each answer, drawn by lot.
    """
    ratings = _ratings(evidence)

    def totals_by(column: pd.Series) -> pd.DataFrame:
        sides = {
            name: totals_of_ratings(evidence, rows).total for name, rows in ratings.groupby(column)
        }
        return pd.DataFrame(sides).sort_index()

    places = {name: place for place, name in enumerate(sorted(set(ratings.source), key=lot_of))}
    turns = ratings.source.map(places).groupby([ratings[key] for key in PLACE]).rank()
    twice = totals_by(turns.where(turns <= 2, np.nan)).dropna()
    if len(places) <= _LARGEST_PANEL:
        panel = totals_by(ratings.source)
        panel = panel.loc[:, panel.count() >= 0.8 * len(twice)].dropna()
        if panel.shape[1] > 1 and len(panel) >= FEWEST:
            return "ICC(2,1)", icc(panel.to_numpy(), same_raters=True)
    if twice.shape[1] > 1 and len(twice) >= FEWEST:
        return "ICC(1,1)", icc(twice.to_numpy(), same_raters=False)
    return None
