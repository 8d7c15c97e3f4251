"""Whom a person should rescore, and what can be promised about everyone else."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp

from xai_core.base.errors import XaiError
from xai_core.checks.repeatability import runs_of
from xai_core.data.evidence import PLACE, Evidence, remembered
from xai_core.data.second_look import (
    AGREEMENTS,
    FAILED,
    INFLUENCED,
    NEAR,
    UNSTEADY,
    Obstacle,
    RescoringOption,
    SecondLook,
)
from xai_core.data.totals import (
    Decisions,
    final_decisions,
    raters_decisions,
    scorer_decisions,
    scorer_scores,
    totals_from,
    totals_of_ratings,
)
from xai_core.metrics.promise import boldest_cutoff, cutoffs_for

# Without a promise to go by, this share is taken to be near the pass mark.
_NEAR_WITHOUT_PROMISE = 0.2
# With fewer unrated candidates, the promise is about another cohort of this size instead.
_FEWEST_UNRATED = 20
# Rated and unrated candidates differ this much by chance once in a hundred cohorts.
_UNLIKE = 0.01


def second_look(evidence: Evidence, agreement: float, influenced: Collection[str]) -> SecondLook:
    """`influenced` holds those whose answers show a confirmed influence."""
    _require_answerable(evidence, agreement)
    people = _people(evidence)
    why = pd.Series("", people.index)
    why[people.margin < 0] = UNSTEADY
    why[people.index.isin(influenced)] = INFLUENCED
    why[people.margin.isna()] = FAILED

    others = people[why == ""]
    is_for_these = int(others.is_unrated.sum()) >= _FEWEST_UNRATED
    # Those who trained the scorer are no evidence on it, and no part of the promise.
    counted = others[others.is_rated | others.is_unrated]
    cutoffs = cutoffs_for(
        counted.margin.to_numpy(float),
        counted.is_rated.to_numpy(bool),
        counted.differs.to_numpy(bool),
        (counted.is_unrated | (not is_for_these)).to_numpy(bool),
    )
    obstacle = _obstacle(counted, is_for_these=is_for_these)

    def trade_at(level: float) -> RescoringOption:
        cutoff = None if obstacle else boldest_cutoff(cutoffs, level)
        line = cutoff.margin if cutoff else np.inf
        return RescoringOption(level, cutoff, 1 - int((others.margin >= line).sum()) / len(people))

    trades = {level: trade_at(level) for level in sorted({*AGREEMENTS, agreement})}
    cutoff = trades[agreement].cutoff
    is_near = others.margin < cutoff.margin if cutoff else _nearest(others.margin)
    why[others.index[is_near]] = NEAR
    chosen = people.assign(why=why)[why != ""]
    chosen = chosen.sort_values("margin", na_position="first", kind="stable")
    is_aside = chosen.index.isin(evidence.interview.set_aside)
    return SecondLook(
        candidates=_listed(evidence, chosen[~is_aside]),
        set_aside=int(is_aside.sum()),
        everyone=len(people),
        trade=trades[agreement],
        trades=list(trades.values()),
        obstacle=obstacle,
        rated=int(counted.is_rated.sum()),
        is_for_these=is_for_these,
    )


def _require_answerable(evidence: Evidence, agreement: float) -> None:
    if not (isinstance(agreement, float) and 0.5 <= agreement < 1):
        raise XaiError(
            f"Give the agreement as a share from 0.5 to under 1, such as 0.95; got {agreement!r}."
        )
    evidence.require_scores()
    if scorer_decisions(evidence).mark.origin == "middle":
        raise XaiError(
            "A second look needs a pass mark on the scale of these totals. Set it with set_cut(), "
            "or under Review › Scores."
        )


def _nearest(margins: pd.Series) -> pd.Series:
    """Equal margins stay together, so they are taken only where most of them are among these.
    The very nearest are taken however many they are, unless they are everyone.
    """
    is_near = (margins.rank(method="average") - 0.5) / len(margins) <= _NEAR_WITHOUT_PROMISE
    return is_near | ((margins == margins.min()) & (margins < margins.max()))


def _obstacle(people: pd.DataFrame, *, is_for_these: bool) -> Obstacle | None:
    if not people.is_rated.any():
        return "no ratings"
    margins = (people.margin[people.is_rated], people.margin[people.is_unrated])
    if is_for_these and ks_2samp(*margins, method="asymp").pvalue < _UNLIKE:
        return "unlike"
    return None


@remembered
def _people(evidence: Evidence) -> pd.DataFrame:
    """By candidate. The `margin` is how far their total is on its side of the pass mark, in the
    run that brings it nearest. It is below 0 where another run decided otherwise.
    """
    decisions = scorer_decisions(evidence)
    passes = decisions.passes
    runs = _totals_by_run(evidence).reindex(passes.index)
    total = decisions.totals.total
    # Halfway between the two sides, since a mark may sit on the very total of those who pass.
    middle = decisions.mark.value
    if passes.nunique() > 1:
        middle = (total[passes].min() + total[~passes].max()) / 2
    side = np.where(passes, 1, -1)[:, None]
    margins = np.round(np.min(side * (runs.to_numpy() - middle), axis=1), 9).clip(0)
    is_unsteady = np.any(decisions.mark.is_met_by(runs) != passes.to_numpy()[:, None], axis=1)
    margin = pd.Series(np.where(is_unsteady, -1.0, margins), passes.index)

    # Experts are sent the hard cases, so only imported ratings can stand for everyone.
    ratings = evidence.ratings[evidence.ratings.kind == "rater"]
    by_raters = Decisions(totals_of_ratings(evidence, ratings), raters_decisions(evidence).mark)
    everyone = decisions.totals.table.index
    is_rated = everyone.isin(by_raters.passes.index)
    is_seen = everyone.isin(evidence.rows.candidate[evidence.rows.seen])
    differs = by_raters.passes.reindex(everyone) != passes.reindex(everyone)
    return pd.DataFrame(
        {
            "margin": margin.reindex(everyone),
            "is_rated": is_rated & ~is_seen,
            "is_unrated": ~is_rated & ~is_seen,
            "differs": differs,
        }
    )


@remembered
def _totals_by_run(evidence: Evidence) -> pd.DataFrame:
    """The recorded totals, and those of any repeats. A recorded score fills in where a repeat
    lacks one.
    """
    recorded = scorer_scores(evidence).set_index(PLACE).score
    totals = [scorer_decisions(evidence).totals.total]
    try:
        runs = runs_of(evidence).values()
    except XaiError:
        return pd.concat(totals, axis=1)
    for run in runs:
        scores = run.reindex(recorded.index)
        if scores.notna().any():
            filled = scores.fillna(recorded).rename("score").reset_index()
            totals.append(totals_from(evidence, filled, evidence.scales).total)
    return pd.concat(totals, axis=1)


def _listed(evidence: Evidence, chosen: pd.DataFrame) -> pd.DataFrame:
    by_scorer = scorer_decisions(evidence)
    final = final_decisions(evidence)
    parts = by_scorer.totals.parts.merge(evidence.interview.standing_scores[[*PLACE, "id"]], "left")
    columns = {
        "why": chosen.why,
        "total": by_scorer.totals.table.total,
        "passes": by_scorer.passes.astype("boolean"),
        "rescored": parts.id.notna().groupby(parts.candidate).all(),
        "final_total": final.totals.table.total,
        "final_passes": final.passes.astype("boolean"),
    }
    table = pd.DataFrame({name: cells.reindex(chosen.index) for name, cells in columns.items()})
    return table.rename_axis("candidate").reset_index()
