"""Scoring a fixed set of answers again. They have not changed, so only the scorer can have."""

import hashlib
from typing import NamedTuple

import pandas as pd

from xai_core.attribution.perturbation import FRESH
from xai_core.base.shuffling import lot_of
from xai_core.checks.drift.periods import periods_of
from xai_core.data.evidence import Evidence, remembered
from xai_core.data.results import ResultSpec
from xai_core.jobs.shared_tasks import Scoring
from xai_core.jobs.task import Work, still_to_do, work_on

# Of answers: the set, and what it grows to where that decides nothing.
SET_SIZES = (120, 360)
# Not the review's seed, so that every review has the same set.
_SEED = 0


class RescoringFixedSet(Scoring):
    """A score like any other, under a draw that no earlier look has used."""

    kind = "drift"
    title = "Scoring earlier answers again"


class LatestRescoring(NamedTuple):
    """The latest scoring of the fixed set."""

    # The evidence's rows, with the score `again`.
    rows: pd.DataFrame
    # False where answers have come since.
    is_current: bool


@remembered
def _current_spec(evidence: Evidence) -> ResultSpec:
    """New answers call for a new look. Replies are kept by their draw, so none can serve two."""
    answers = "".join(sorted(evidence.interview.responses.fingerprint))
    number = int.from_bytes(hashlib.sha256(answers.encode()).digest()[:4])
    return ResultSpec(kind=RescoringFixedSet.kind, seed=2 * FRESH + number)


def rescoring_work(evidence: Evidence, size: int) -> list[Work]:
    """One answer each of the candidates who come first in their period's lottery. Periods take
    turns, so that any start of the list is spread over all of them.
    """
    rows = evidence.askable(_SEED)
    rows = rows[~rows.stale]
    period_of = periods_of(evidence).of.reindex(rows.candidate.unique()).dropna()
    turns = period_of.groupby(period_of).cumcount().sort_values(kind="stable").head(size)
    rows = rows[rows.candidate.isin(turns.index)]
    lots = [lot_of(f"{who} {item}") for who, item in zip(rows.candidate, rows["item"], strict=True)]
    answers = rows.assign(lot=lots).sort_values("lot").drop_duplicates("candidate").response_id
    rows = rows[rows.response_id.isin(answers)]
    rows = rows.sort_values("candidate", key=lambda names: names.map(turns), kind="stable")
    work = work_on(rows, evidence.dimensions, _current_spec(evidence))
    return still_to_do(work, evidence.records)


@remembered
def latest_look(evidence: Evidence) -> LatestRescoring | None:
    if evidence.scorer is None:
        return None
    looks = evidence.records.results_by_spec(RescoringFixedSet.kind, evidence.dimensions)
    if not looks:
        return None
    current = _current_spec(evidence)
    spec = max(looks, key=lambda spec: (spec == current, max(r.id for r in looks[spec])))
    again = pd.DataFrame(
        [(r.dimension_id, r.response_id, r.score) for r in looks[spec] if not r.stale],
        columns=["dimension_id", "response_id", "again"],
    ).astype({"dimension_id": int, "response_id": int, "again": float})
    rows = evidence.counted[~evidence.counted.stale].merge(again.dropna())
    return LatestRescoring(rows, spec == current)
