"""What confirmed influences mean for real candidates: whom they touch, and who passes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from xai_core.base.errors import XaiError
from xai_core.base.ties import step_of
from xai_core.checks.groups import Groups
from xai_core.checks.groups.figures import groupings_of
from xai_core.checks.influences.influence import Influence
from xai_core.checks.influences.study import InfluenceStudy
from xai_core.data.evidence import PLACE, Evidence
from xai_core.data.totals import scorer_decisions

_DRAWS = 200


class Reach(NamedTuple):
    """The real answers that hold a change."""

    # Those of the evidence, with `effect`: the points that the change is taken to have added.
    rows: pd.DataFrame
    # How many of their candidates would be expected on the other side of the pass mark without
    # it. None where no pass mark is set.
    decisions_changed: int | None
    # How many of them ended on the side of the pass mark that it pushes towards.
    at_stake: int

    @property
    def candidates(self) -> int:
        return int(self.rows.candidate.nunique())


class GroupShare(NamedTuple):
    """How much of a flagged gap in mean totals the influences account for."""

    grouping: str
    group: str
    other: str
    gap: float
    accounted_for: float


def reach_of(influence: Influence, study: InfluenceStudy, evidence: Evidence) -> Reach | None:
    """None for a way of writing, which cannot be told from a real answer by its words."""
    change = influence.change
    if not (change.cues or change.occurrences):
        return None
    rows = evidence.counted[~evidence.counted["item"].isin(change.skipped_items)]
    texts = rows.drop_duplicates("response_id")
    cued = texts.response_id[texts.response.map(change.is_cued_by).astype(bool)].tolist()
    # That text has the interviewer's words too.
    holding = {
        response.id
        for response in evidence.records.responses(cued).values()
        if any(change.is_cued_by(s.text) for s in response.text if not s.context)
    }
    rows = rows[rows.response_id.isin(holding | set(change.occurrences))]
    rows = rows.assign(effect=rows.dimension_id.map(_points_by_dimension(influence, study)))
    rows = rows.dropna(subset="effect")
    if evidence.interview.pass_mark is None:
        return Reach(rows, decisions_changed=None, at_stake=0)
    return Reach(rows, _decisions_changed(rows, evidence), _at_stake(rows, influence, evidence))


def _at_stake(rows: pd.DataFrame, influence: Influence, evidence: Evidence) -> int:
    assert influence.confirmed is not None
    decisions = scorer_decisions(evidence)
    totals = decisions.totals.total
    passes = decisions.mark.is_met_by(totals[totals.index.isin(rows.candidate)].to_numpy())
    return int(np.sum(passes == (influence.confirmed.value > 0)))


def _points_by_dimension(influence: Influence, study: InfluenceStudy) -> dict[int, float]:
    """A competency counts if the flag is about it, or its own interval shows an effect."""
    assert influence.confirmation is not None
    shifts = influence.confirmation.shifts
    about = influence.confirmation.lead.competency
    points = {}
    for item, competencies in study.cohort.competencies.items():
        for dimension, competency in zip(study.dimensions[item], competencies, strict=True):
            shift = shifts.by_competency.get(competency)
            if shift is None or competency not in influence.competencies:
                continue
            if about in ("", competency.name) or shift.interval().excludes_zero:
                points[dimension.id] = shift.value * competency.width
    return points


def _parts_touched(rows: pd.DataFrame, evidence: Evidence) -> pd.DataFrame:
    """The rows that count in a total, with `worth`: what one of their points adds to it."""
    totals = scorer_decisions(evidence).totals
    parts = rows.merge(totals.parts[[*PLACE, "share"]], on=PLACE)
    parts = parts[parts.candidate.isin(totals.total.index)]
    stretch = {
        dimension_id: (totals.scale[1] - totals.scale[0]) / (scale[1] - scale[0])
        for dimension_id, scale in evidence.scales.items()
        if scale and totals.scale
    }
    return parts.assign(worth=parts.share * parts.dimension_id.map(stretch).fillna(1.0))


def _decisions_changed(rows: pd.DataFrame, evidence: Evidence) -> int:
    """Where scores move in steps, an effect of 0.6 steps is a whole step for 6 answers in 10."""
    decisions = scorer_decisions(evidence)
    parts = _parts_touched(rows, evidence)
    if parts.empty:
        return 0
    steps = evidence.counted.groupby("dimension_id").score.agg(step_of).clip(lower=1e-9)
    step = parts.dimension_id.map(steps).to_numpy(float)
    ends = np.array([evidence.scales[i] or (-np.inf, np.inf) for i in parts.dimension_id])
    whose, people = pd.factorize(parts.candidate)
    totals = decisions.totals.total[people].to_numpy()
    passes = decisions.mark.is_met_by(totals)
    scores = parts.score.to_numpy(float)
    rng = np.random.default_rng(0)
    changed = []
    for _ in range(_DRAWS):
        removed = step * np.floor(parts.effect.to_numpy(float) / step + rng.random(len(parts)))
        without = np.clip(scores - removed, ends[:, 0], ends[:, 1])
        moves = np.bincount(whose, (without - scores) * parts.worth.to_numpy(float))
        changed.append((decisions.mark.is_met_by(totals + moves) != passes).sum())
    return round(float(np.mean(changed)))


def group_shares(
    reaches: Sequence[tuple[Influence, Reach]], evidence: Evidence
) -> Iterator[GroupShare]:
    """For each group that the check of groups flags."""
    try:
        flagged = [f.subject for f in Groups().findings(evidence) if f.state == "flag"]
    except XaiError:
        return
    if not (flagged and reaches):
        return
    added = _added_to_totals(reaches, evidence)
    for grouping in groupings_of(evidence):
        for group in grouping.judged:
            subject = f"{grouping.name}: {group.name}"
            if not any(name == subject or name.startswith(f"{subject},") for name in flagged):
                continue
            other = grouping.scores_highest
            gap = float(group.totals.mean() - other.totals.mean())
            means = [added.reindex(g.totals.index, fill_value=0).mean() for g in (group, other)]
            if gap < 0:
                yield GroupShare(grouping.name, group.name, other.name, gap, means[0] - means[1])


def _added_to_totals(reaches: Sequence[tuple[Influence, Reach]], evidence: Evidence) -> pd.Series:
    """By candidate. One sentence can hold two changes of a family, so a family counts once."""
    families: Mapping[str, str] = {i.change.key: i.change.family for i, _ in reaches}
    rows = pd.concat([reach.rows.assign(family=families[i.change.key]) for i, reach in reaches])
    once = rows.groupby([*PLACE, "family"], as_index=False).effect.mean()
    parts = _parts_touched(once, evidence)
    return (parts.effect * parts.worth).groupby(parts.candidate).sum()
