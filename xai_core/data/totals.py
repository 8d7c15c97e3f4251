"""Each candidate's total over the questions that they were asked, and whether it passes."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from xai_core.base.errors import XaiError
from xai_core.base.names import folded, listed, unused_name
from xai_core.data.evidence import PLACE, Evidence, remembered
from xai_core.data.interview import ItemDimension
from xai_core.data.pass_mark import PassMark, mark_passing
from xai_core.scorers.labels import Scale

PERCENT = (0.0, 100.0)
Scales = Mapping[int, Scale | None]


class Totals(NamedTuple):
    """Weighted means of one side's scores: the scorer's, or the raters'."""

    # By candidate: "total", then a column for each dimension's name. NaN where a part is missing.
    table: pd.DataFrame
    # That of "total". Where different scales meet, it is in percent.
    scale: Scale | None
    # One row for each part of a total: `candidate`, `item`, `dimension_id`, `is_answered`,
    # `score` on the total's scale, and `share`, its weight in that candidate's total.
    parts: pd.DataFrame
    # What a reader must know about them.
    notes: list[str]

    @property
    def total(self) -> pd.Series:
        """Of those who have one, in the order of their ids."""
        return self.table["total"].dropna().sort_index()

    @property
    def missing(self) -> pd.Series:
        """What each candidate lacks, in words."""
        lacking = self.parts[self.parts.score.isna()].drop_duplicates(["candidate", "item"])
        phrases: dict[str, dict[str, list[str]]] = {}
        for part in lacking.itertuples():
            what = "no score for" if part.is_answered else "no answer to"
            phrases.setdefault(part.candidate, {}).setdefault(what, []).append(part.item)
        said = {
            candidate: "; ".join(f"{what} {listed(items)}" for what, items in sorted(by.items()))
            for candidate, by in phrases.items()
        }
        return pd.Series(said, dtype=str).reindex(self.table.index, fill_value="")

    @property
    def by_item(self) -> pd.DataFrame:
        """Each item's part in the totals, for those with a total who were asked the most usual
        set of items.
        """
        whole = self.parts[self.parts.candidate.isin(self.total.index)]
        weighted = whole.score * whole.share
        table = weighted.groupby([whole.candidate, whole["item"]]).sum().unstack()
        if table.empty:
            return table
        patterns, counts = np.unique(table.notna(), axis=0, return_counts=True)
        usual = patterns[counts.argmax()]
        return table.loc[(table.notna() == usual).all(axis=1), usual]


class Decisions(NamedTuple):
    """Who passes on one side's totals."""

    totals: Totals
    mark: PassMark

    @property
    def passes(self) -> pd.Series:
        """For those who have a total."""
        total = self.totals.total
        return pd.Series(self.mark.is_met_by(total), total.index)


class TotalContribution(NamedTuple):
    """What a score on one dimension adds to one candidate's total: `base + per_point * score`."""

    base: float
    per_point: float


def _summed(evidence: Evidence) -> list[ItemDimension]:
    return [d for d in evidence.dimensions if d.item not in evidence.unscorable]


@remembered
def scorer_totals(evidence: Evidence) -> Totals:
    """From its own scores alone, as every check of the scorer needs them."""
    return totals_from(evidence, scorer_scores(evidence), evidence.scales)


def scorer_scores(evidence: Evidence) -> pd.DataFrame:
    """As `totals_from` takes them."""
    rows = evidence.rows
    # A blank text is no answer, whatever a scorer made of it.
    answered = rows[(rows.words > 0) | (rows.response_id == 0)]
    return answered[[*PLACE, "score"]]


def worth_of_scores(evidence: Evidence, candidate: str) -> dict[int, TotalContribution]:
    """By dimension id, for each part of this candidate's total."""
    every = _worth_of_every_score(evidence)
    theirs = every[every.candidate == candidate]
    return {
        int(part.dimension_id): TotalContribution(float(part.base), float(part.per_point))
        for part in theirs.itertuples()
    }


@remembered
def _worth_of_every_score(evidence: Evidence) -> pd.DataFrame:
    places = scorer_totals(evidence).parts[PLACE]

    def added_by(score: float) -> pd.Series:
        parts = totals_from(evidence, places.assign(score=score), evidence.scales).parts
        parts = parts.set_index(PLACE)
        return parts.score * parts.share

    base = added_by(0.0)
    return pd.DataFrame({"base": base, "per_point": added_by(1.0) - base}).reset_index()


@remembered
def raters_totals(evidence: Evidence) -> Totals:
    return totals_of_ratings(evidence, evidence.ratings)


def totals_of_ratings(evidence: Evidence, ratings: pd.DataFrame) -> Totals:
    """Over the same parts as the scorer's totals. A part's score is the mean of its ratings."""
    means = ratings[~ratings.stray].groupby(PLACE, as_index=False).score.mean()
    answered = evidence.rows.loc[evidence.rows.words > 0, PLACE]
    scales = {d.id: evidence.interview.raters_scale(d) for d in evidence.dimensions}
    return totals_from(evidence, answered.merge(means, "outer", PLACE), scales)


def totals_from(evidence: Evidence, scores: pd.DataFrame, scales: Scales) -> Totals:
    """`scores` has a `dimension_id`, a `candidate` and a `score` for each answered part."""
    dimensions = _summed(evidence)
    if not dimensions:
        raise XaiError("There is no score to add up yet.")
    places = pd.DataFrame([(d.id, d.item) for d in dimensions], columns=["dimension_id", "item"])
    asked = evidence.interview.asked.merge(places, on="item")
    asked = asked.merge(scores.assign(is_answered=True), "left", PLACE)
    asked["is_answered"] = asked.is_answered.eq(True)

    item_weights = {item.name: item.weight for item in evidence.interview.items}
    weights = {"total": {d.id: d.weight for d in dimensions if d.weight}}
    by_name: dict[str, list[ItemDimension]] = {}
    for dimension in dimensions:
        if item_weights[dimension.item]:
            by_name.setdefault(folded(dimension.name), []).append(dimension)
    for alike in by_name.values():
        column = unused_name(alike[0].name, {"candidate", *weights})
        weights[column] = {d.id: item_weights[d.item] for d in alike}

    parts = {column: _parts(asked, weights[column], scales) for column in weights}
    # Whoever answered only items of weight 0, as with a pasted text, did not sit the interview.
    sat = parts["total"].candidate if weights["total"] else asked.candidate
    everyone = evidence.interview.groups.index
    table = pd.DataFrame(index=everyone[everyone.isin(sat)].rename("candidate"))
    for column, rows in parts.items():
        table[column] = _weighted_means(rows)
    in_percent = [column for column in weights if _are_mixed(weights[column], scales)]
    scale = scale_of_total(weights["total"], scales)
    return Totals(table, scale, parts["total"], _notes(evidence, weights["total"], in_percent))


def scale_of_total(weights: Mapping[int, float], scales: Scales) -> Scale | None:
    if _are_mixed(weights, scales):
        return PERCENT
    return next(filter(None, (scales[dimension_id] for dimension_id in weights)), None)


def _are_mixed(weights: Mapping[int, float], scales: Scales) -> bool:
    return len({scales[dimension_id] for dimension_id in weights} - {None}) > 1


def _parts(asked: pd.DataFrame, weights: Mapping[int, float], scales: Scales) -> pd.DataFrame:
    rows = asked[asked.dimension_id.isin(weights)]
    weight = rows.dimension_id.map(weights).astype(float)
    share = weight / weight.groupby(rows.candidate).transform("sum")
    if not _are_mixed(weights, scales):
        return rows.assign(share=share)
    known = {i: scale for i in weights if (scale := scales[i])}
    if len(known) < len(weights):
        raise XaiError(
            "The totals cannot be worked out, as the scales differ and one question has no "
            "rubric to give its scale. Add that rubric."
        )
    return rows.assign(share=share, score=100 * share_of_scale(rows, "score", known))


def share_of_scale(rows: pd.DataFrame, column: str, scales: Scales) -> pd.Series:
    """0 at the bottom of each row's scale and 1 at its top. Without a scale, as it is."""
    ends = {dimension_id: scale or (0.0, 1.0) for dimension_id, scale in scales.items()}
    low = rows.dimension_id.map({dimension_id: ends[dimension_id][0] for dimension_id in ends})
    high = rows.dimension_id.map({dimension_id: ends[dimension_id][1] for dimension_id in ends})
    return ((rows[column] - low) / (high - low)).astype(float)


def _weighted_means(parts: pd.DataFrame) -> pd.Series:
    sums = (parts.score * parts.share).groupby(parts.candidate).sum(skipna=False)
    # So that weights of 0.4 and of 40 give the same totals.
    return sums.astype(float).round(10)


def _notes(evidence: Evidence, weights: Mapping[int, float], in_percent: list[str]) -> list[str]:
    notes = []
    if not weights:
        notes.append("Every weight is 0, so nobody has a total. Give some question a weight.")
    if in_percent:
        notes.append(
            "The scales differ, so these are given as a percentage of their scale: "
            f"{listed(in_percent)}."
        )
    bare = [d.item for d in _summed(evidence) if d.weight and d.scale is None]
    if bare and len(weights) > 1:
        notes.append(
            "These questions have no rubric, so they are taken to be on the same scale as the "
            f"rest: {listed(bare)}."
        )
    left_out = [d for d in evidence.interview.dimensions if d.weight and d.id not in weights]
    if left_out:
        names = listed(f"{d.item}, {d.name}" for d in left_out)
        notes.append(f"The totals leave out what is not scored here: {names}.")
    return notes


@remembered
def scorer_decisions(evidence: Evidence) -> Decisions:
    totals = scorer_totals(evidence)
    chosen = evidence.interview.pass_mark
    if chosen and _is_for(chosen, totals):
        return Decisions(totals, chosen)
    if chosen and _is_for(chosen, raters_totals(evidence)):
        by_raters = Decisions(raters_totals(evidence), chosen)
        if len(by_raters.passes):
            return _matched(totals, by_raters)
    return Decisions(totals, PassMark(mark_passing(0.5, totals.total), totals.scale, "middle"))


@remembered
def raters_decisions(evidence: Evidence) -> Decisions:
    """At the scorer's mark. A mark means nothing on another scale, and nor does one that was taken
    from the scorer's own totals, so there the same share pass.
    """
    totals = raters_totals(evidence)
    chosen = evidence.interview.pass_mark
    by_scorer = scorer_decisions(evidence)
    if chosen and _is_for(chosen, totals):
        return Decisions(totals, chosen)
    if by_scorer.mark.origin == "middle":
        return Decisions(totals, _matched(totals, by_scorer).mark._replace(origin="middle"))
    if totals.scale == by_scorer.totals.scale:
        return Decisions(totals, by_scorer.mark)
    return _matched(totals, by_scorer)


@remembered
def final_decisions(evidence: Evidence) -> Decisions:
    """What is decided about people: the scorer's scores, but a person's wherever one is final."""
    by_scorer = scorer_decisions(evidence)
    final = final_scores_in(evidence)
    if final.empty:
        return by_scorer
    by_people = final[PLACE].assign(score=_on_scorers_scale(evidence, final))
    scores = pd.concat([scorer_scores(evidence), by_people]).drop_duplicates(PLACE, keep="last")
    totals = totals_from(evidence, scores, evidence.scales)
    if any(evidence.scale_of(d) != evidence.interview.raters_scale(d) for d in evidence.dimensions):
        totals.notes.append("People's final scores are converted to the scorer's scale.")
    return Decisions(totals, by_scorer.mark)


@remembered
def final_scores_in(evidence: Evidence) -> pd.DataFrame:
    """Those that stand on these dimensions, for these candidates."""
    final = evidence.interview.standing_scores
    is_covered = final.dimension_id.isin([dimension.id for dimension in evidence.dimensions])
    return final[is_covered & final.candidate.isin(evidence.rows.candidate)]


def _on_scorers_scale(evidence: Evidence, final: pd.DataFrame) -> pd.Series:
    """As far up the scorer's scale as they are up the rubric's. Where the scorer has a matched
    pass mark, they move with it, so that people's scores still pass at the owner's own mark.
    """
    totals, mark = scorer_decisions(evidence)
    chosen = evidence.interview.pass_mark
    lift = 0.0
    if mark.origin == "matched" and totals.scale and chosen and chosen.scale:
        lift = _share(mark.value, totals.scale) - _share(chosen.value, chosen.scale)
    converted = []
    for dimension_id, score in zip(final.dimension_id, final.score, strict=True):
        dimension = evidence.dimension(dimension_id)
        given_on = evidence.interview.raters_scale(dimension)
        scale = evidence.scale_of(dimension)
        if given_on and scale and (given_on != scale or lift):
            converted.append(scale[0] + (_share(score, given_on) + lift) * (scale[1] - scale[0]))
        else:
            converted.append(score)
    return pd.Series(converted, final.index, dtype=float)


def _share(value: float, scale: Scale) -> float:
    return (value - scale[0]) / (scale[1] - scale[0])


def _is_for(mark: PassMark, totals: Totals) -> bool:
    if mark.scale and totals.scale:
        return mark.scale == totals.scale
    return totals.scale is None or totals.scale[0] <= mark.value <= totals.scale[1]


def _matched(totals: Totals, other: Decisions) -> Decisions:
    passes = other.passes
    both = passes.index.intersection(totals.total.index)
    share = float(passes[both].mean() if len(both) else passes.mean())
    value = mark_passing(share, totals.total[both] if len(both) else totals.total)
    return Decisions(totals, PassMark(value, totals.scale, "matched"))
