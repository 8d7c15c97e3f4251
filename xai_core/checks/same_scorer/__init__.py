"""Whether a scorer is the one that made a column of imported scores, such as production's."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from xai_core.base.errors import XaiError
from xai_core.base.names import listed
from xai_core.checks.check import Allowance, Check
from xai_core.data.evidence import PLACE, Evidence, evidence_from, remembered
from xai_core.data.findings import Finding
from xai_core.data.results import RESCORING, SavedResult
from xai_core.jobs.task import Work, still_to_do, work_on
from xai_core.metrics.sameness import NEAR_ENOUGH, MatchRates, match_of
from xai_core.views.drawing.blocks import Block, Table, interval
from xai_core.views.words.phrases import MORE_CALLS

USUAL_SAMPLE = 60
_FEWEST_CANDIDATES = 5
_CHANCE = 0.002


class Sameness(NamedTuple):
    """Two runs of the scorer, beside one imported column."""

    column: str
    # By dimension. The last is over all of them.
    matches: dict[str, MatchRates]

    @property
    def overall(self) -> MatchRates:
        return next(reversed(self.matches.values()))

    @property
    def differs(self) -> bool:
        return any(m.p_value <= _CHANCE / len(self.matches) for m in self.matches.values())


class SameScorer(Check):
    """A review is only of use if it is of the scorer that is really run."""

    id = "same scorer"
    title = "Is this the judge that made your imported scores?"
    chance = _CHANCE
    weight = 4

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        """One, on the column that it matches best."""
        compared = _compared(evidence)
        best = min(
            compared, key=lambda c: (c.differs, round(c.overall.shortfall.value, 9), c.column)
        )
        match = best.overall
        figures = (
            f"it gives the same score as that column {match.with_operational:.0%} of the time, and "
            f"as its own second run {match.with_itself:.0%} of the time"
        )
        if best.differs:
            others = " or any other imported column" if len(compared) > 1 else ""
            yield self.finding(
                "flag",
                f"This is not the judge behind “{best.column}”{others}: {figures}.",
                effect=match.shortfall,
                advice=(
                    "This review therefore says nothing about the judge that made that column. "
                    "If the two should be the same, check the prompt, the model and the "
                    "request's fields."
                ),
            )
        elif match.shortfall.high <= NEAR_ENOUGH:
            text = f"This judge matches “{best.column}”: {figures}."
            yield self.finding("clear", text, effect=match.shortfall)
        else:
            text = f"This may or may not be the judge behind “{best.column}”: {figures}."
            yield self.finding("undecided", text, effect=match.shortfall, advice=MORE_CALLS)

    def section(self, evidence: Evidence) -> Iterator[Block]:
        return map(_table, _compared(evidence))

    def next_work(self, evidence: Evidence, allowance: Allowance) -> list[Work]:
        with_column = {
            i for rows in operational_columns(evidence).values() for i in rows.response_id
        }
        rows = evidence.askable(allowance.seed)
        rows = rows[rows.response_id.isin(with_column)]
        ids = rows.response_id.unique()

        def waiting_of(count: int) -> list[Work]:
            sample = rows[rows.response_id.isin(ids[:count])]
            return still_to_do(work_on(sample, evidence.dimensions, RESCORING), evidence.records)

        first = waiting_of(USUAL_SAMPLE)
        if first or next(self.findings(evidence)).state != "undecided":
            return first
        return waiting_of(3 * USUAL_SAMPLE)


@remembered
def operational_columns(evidence: Evidence) -> dict[str, pd.DataFrame]:
    """For each imported column of scores, the evidence's rows with its `operational` score."""
    interview = evidence.interview
    columns = {}
    for name in interview.ratings.source[interview.ratings.kind == "outside"].unique():
        imported = evidence_from(interview, name, evidence.dimensions, evidence.records).rows
        usable = imported[imported.score.notna() & ~imported.stale]
        rows = evidence.rows.merge(usable[PLACE].assign(operational=usable.score))
        if len(rows):
            columns[name] = rows
    return columns


@remembered
def _compared(evidence: Evidence) -> list[Sameness]:
    if evidence.scorer is None:
        raise XaiError("These are the imported scores themselves, so there is nothing to match.")
    if not (columns := operational_columns(evidence)):
        raise XaiError(
            "Whether this is the judge that you use for real candidates was not tested. "
            "Import that judge's scores beside the answers."
        )
    keys = ["response_id", "dimension_id"]
    results = evidence.records.results(RESCORING, evidence.dimensions)
    again = pd.DataFrame(results, columns=SavedResult._fields).astype(dict.fromkeys(keys, int))
    again = again[keys].assign(again=again.score.astype(float))
    compared = [
        Sameness(column, _matches(evidence, rows.merge(again).dropna(subset=["score", "again"])))
        for column, rows in columns.items()
    ]
    if not any(sameness.matches for sameness in compared):
        raise XaiError(
            f"Whether this judge made {listed(columns)} was not tested yet. Run a review."
        )
    return [sameness for sameness in compared if sameness.matches]


def _matches(evidence: Evidence, rows: pd.DataFrame) -> dict[str, MatchRates]:
    parts = {
        part.scope: rows[rows.dimension_id.isin([dimension.id for dimension in part.dimensions])]
        for part in evidence.by_dimension
    }
    if len(parts) > 1:
        parts["All together"] = rows
    return {
        name: match_of(part[["operational", "score", "again"]].to_numpy(float).T, part.candidate)
        for name, part in parts.items()
        if part.candidate.nunique() >= _FEWEST_CANDIDATES
    }


def _table(sameness: Sameness) -> Table:
    shown = pd.DataFrame(
        {
            "Of": name,
            "Candidates": f"{match.shortfall.n:,}",
            f"Equal to “{sameness.column}”": f"{match.with_operational:.0%}",
            "Equal to itself": f"{match.with_itself:.0%}",
            "Shortfall": interval(match.shortfall, ".0%"),
            "Shift, points": interval(match.shift, "+.2f"),
        }
        for name, match in sameness.matches.items()
    )
    data = pd.DataFrame(
        {"of": name, "operational": m.with_operational, "itself": m.with_itself, "p": m.p_value}
        | {f"shortfall {part}": value for part, value in m.shortfall._asdict().items()}
        | {f"shift {part}": value for part, value in m.shift._asdict().items()}
        for name, m in sameness.matches.items()
    )
    note = (
        "Each answer was scored twice. The shift is this judge's score less the imported one. "
        "Brackets hold 95% intervals."
    )
    return Table(f"same-as-{sameness.column}", shown, data, note)
