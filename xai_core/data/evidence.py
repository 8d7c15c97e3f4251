"""One scorer's scores on some of an interview's dimensions, beside the raters'."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from xai_core.base.arrays import Floats
from xai_core.base.errors import XaiError
from xai_core.base.names import counted, folded
from xai_core.base.shuffling import lot_of
from xai_core.data.cohort import Interview
from xai_core.data.findings import Place
from xai_core.data.interview import ItemDimension, SavedScorer
from xai_core.data.outside_scores import failure_codes, scale_of_column
from xai_core.data.records import Records
from xai_core.data.results import SCORING, ResultTally, SavedResult
from xai_core.metrics.validity import Validity, validity
from xai_core.scorers.labels import Scale
from xai_core.scorers.versions import distinct

Figure = TypeVar("Figure")
PLACE = ["dimension_id", "candidate"]
WORKING = "working"
SET_ASIDE = "set aside"
_TEXTS = ("error", "served", "rationale")
_EXAMPLES = 5


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that a check is given."""

    interview: Interview
    # A saved scorer, or the name of scores that were made elsewhere.
    source: SavedScorer | str
    dimensions: Sequence[ItemDimension]
    # One for each response and dimension: the response's columns, `response_id` (0 for a score
    # without a text), `score`, `error`, `stale`, `served`, `rationale`, `human` (the raters' mean)
    # and `seen` (in training).
    rows: pd.DataFrame
    # The raters', with the columns of `Interview.human`.
    ratings: pd.DataFrame
    records: Records
    # That of the scores, by dimension id. It need not be the rubric's.
    scales: dict[int, Scale | None]
    # Where it is of the results that were made up to an earlier version of the rubrics.
    rubric_version: int | None = None

    @property
    def scorer(self) -> SavedScorer | None:
        return None if isinstance(self.source, str) else self.source

    @property
    def name(self) -> str:
        name = self.source if isinstance(self.source, str) else self.source.title
        return f"{name}, rubric version {self.rubric_version}" if self.rubric_version else name

    @property
    def scope(self) -> str:
        items = {dimension.item for dimension in self.dimensions}
        names = {dimension.name for dimension in self.dimensions}
        on_items = items.pop() if len(items) == 1 else counted(len(items), "question")
        on_names = names.pop() if len(names) == 1 else counted(len(names), "competency")
        return f"{on_items}, {on_names}"

    def scale_of(self, dimension: ItemDimension) -> Scale | None:
        return self.scales[dimension.id]

    @property
    def scale(self) -> Scale | None:
        scales = set(map(self.scale_of, self.dimensions))
        if len(scales) > 1:
            raise XaiError(
                "The questions or competencies have different scales. Choose one of them."
            )
        return next(iter(scales), None)

    def dimension(self, dimension_id: int) -> ItemDimension:
        return next(dimension for dimension in self.dimensions if dimension.id == dimension_id)

    def on(self, dimensions: Iterable[ItemDimension]) -> Self:
        """Only those of these dimensions that it has."""
        ids = {dimension.id for dimension in dimensions}
        return replace(
            self,
            dimensions=[dimension for dimension in self.dimensions if dimension.id in ids],
            rows=self.rows[self.rows.dimension_id.isin(ids)],
            ratings=self.ratings[self.ratings.dimension_id.isin(ids)],
        )

    def among(self, candidates: Collection[str]) -> Self:
        return replace(
            self,
            rows=self.rows[self.rows.candidate.isin(candidates)],
            ratings=self.ratings[self.ratings.candidate.isin(candidates)],
        )

    def split(self, by: Callable[[ItemDimension], Hashable]) -> list[Self]:
        parts: dict[Hashable, list[ItemDimension]] = {}
        for dimension in self.dimensions:
            parts.setdefault(by(dimension), []).append(dimension)
        if len(parts) == 1:
            return [self]
        number_of = {d.id: number for number, part in enumerate(parts.values()) for d in part}
        rows = dict(iter(self.rows.groupby(self.rows.dimension_id.map(number_of))))
        ratings = dict(iter(self.ratings.groupby(self.ratings.dimension_id.map(number_of))))
        return [
            replace(
                self,
                dimensions=part,
                rows=rows.get(number, self.rows.iloc[:0]),
                ratings=ratings.get(number, self.ratings.iloc[:0]),
            )
            for number, part in enumerate(parts.values())
        ]

    def anonymised(self) -> Self:
        """Raters go by number. Why a score failed may quote the reply, and so the answer."""
        numbers = {name: f"Rater {number}" for number, name in enumerate(self.raters, 1)}
        errors = self.rows.error.where(self.rows.error == "", "The reason is left out.")
        ratings = self.ratings.assign(source=self.ratings.source.map(numbers))
        return replace(self, rows=self.rows.assign(error=errors), ratings=ratings)

    @cached_property
    def each(self) -> list[Self]:
        """One for each dimension of each item."""
        return self.split(lambda dimension: dimension.id)

    @cached_property
    def by_dimension(self) -> list[Self]:
        """Items that share a dimension's name and scale. Nothing wider is pooled by response."""
        return self.split(lambda d: (folded(d.name), d.scale, self.scale_of(d)))

    @cached_property
    def samples(self) -> dict[str, Self]:
        """Those who are worked on, and apart from them any who are set aside."""
        everyone = set(self.rows.candidate.unique())
        aside = everyone & self.interview.set_aside
        if not aside:
            return {WORKING: self}
        return {WORKING: self.among(everyone - aside), SET_ASIDE: self.among(aside)}

    @property
    def in_view(self) -> Self:
        """Candidates who are set aside count in figures. Every list and example comes from here."""
        return self.samples[WORKING]

    @cached_property
    def counted(self) -> pd.DataFrame:
        """Scored rows that the scorer was not trained, prompted or calibrated on."""
        return self.rows[self.rows.score.notna() & ~self.rows.seen]

    @cached_property
    def unseen(self) -> dict[int, str]:
        """From response id to candidate, for the responses that the scorer was not trained on."""
        rows = self.rows[~self.rows.seen & (self.rows.response_id > 0)]
        return dict(zip(rows.response_id.tolist(), rows.candidate, strict=True))

    def examples(self, rows: pd.DataFrame) -> tuple[Place, ...]:
        """The first few of these rows that may be shown."""
        can_show = (rows.response_id > 0) & ~rows.candidate.isin(self.interview.set_aside)
        shown = rows[can_show].head(_EXAMPLES)
        return tuple(map(Place, shown.dimension_id.tolist(), shown.response_id.tolist()))

    def askable(self, seed: int) -> pd.DataFrame:
        """The scored rows on which a check may spend calls: whole candidates in a random order."""
        rows = self.in_view.counted
        rows = rows[rows.words > 0].sort_values(["item", "dimension"])
        lots = {candidate: lot_of(candidate, seed) for candidate in rows.candidate.unique()}
        places = {
            candidate: place for place, candidate in enumerate(sorted(lots, key=lots.__getitem__))
        }
        return rows.iloc[np.argsort(rows.candidate.map(places).to_numpy(), kind="stable")]

    def unseen_results(self, results: Iterable[SavedResult]) -> list[SavedResult]:
        """What trained the scorer is no evidence on it."""
        return [result for result in results if result.response_id in self.unseen]

    @property
    def raters(self) -> list[str]:
        return list(self.ratings.source.unique())

    @cached_property
    def _ratings_in_turn(self) -> pd.DataFrame:
        """A column for each response's first rating, its second, and so on."""
        given = self.ratings[~self.ratings.stray]
        if given.empty:
            raise XaiError("There are no ratings by raters. Import them beside the answers.")
        turns = given.assign(turn=given.groupby(PLACE).cumcount())
        return turns.pivot(index=PLACE, columns="turn", values="score")

    def ratings_of(self, rows: pd.DataFrame) -> Floats:
        """[rows, ratings]"""
        places = pd.MultiIndex.from_frame(rows[PLACE])
        return np.asarray(self._ratings_in_turn.reindex(places), dtype=float)

    def validity_of(self, rows: pd.DataFrame, scores: pd.Series) -> Validity:
        if len(self.by_dimension) > 1:
            raise XaiError("Agreement is worked out for one competency at a time. Choose one.")
        ratings = self.ratings_of(rows)
        levels = self.dimensions[0].levels or self.scale
        return validity(
            scores.to_numpy(float), ratings, rows.words.to_numpy(), levels, rows.candidate
        )

    @cached_property
    def validity(self) -> Validity:
        return self.validity_of(self.counted, self.counted.score)

    @property
    def unscorable(self) -> list[str]:
        """The items that this scorer needs a rubric for."""
        return [d.item for d in self.dimensions if self.scorer and not self.scorer.can_score(d)]

    @cached_property
    def unscored(self) -> pd.DataFrame:
        """The rows that could have a score, and have neither one nor a failure."""
        rows = self.rows
        return rows[rows.score.isna() & (rows.error == "") & ~rows["item"].isin(self.unscorable)]

    @cached_property
    def tally(self) -> ResultTally:
        made = self.rows[self.rows.score.notna()]
        failed = int((self.rows.error != "").sum())
        return ResultTally(len(made) + failed, failed, int(made.stale.sum()), distinct(made.served))

    def require_scores(self) -> None:
        if self.rows.score.isna().all():
            raise XaiError("No answer has a score yet. Score the answers first.")

    def require_scorer(self, needs_it: str = "This") -> SavedScorer:
        if self.scorer is None:
            raise XaiError(
                f"{needs_it} cannot be tested on imported scores, as that needs calls to the "
                "model that gave them. Add that model as a scorer."
            )
        return self.scorer

    @cached_property
    def worked_out(self) -> dict[Hashable, Any]:
        """For `remembered`."""
        return {}


def remembered(work_out: Callable[[Evidence], Figure]) -> Callable[[Evidence], Figure]:
    """Findings, sections and panels share one figure for as long as its evidence lives."""

    @wraps(work_out)
    def recall(evidence: Evidence) -> Figure:
        if work_out not in evidence.worked_out:
            evidence.worked_out[work_out] = work_out(evidence)
        figure: Figure = evidence.worked_out[work_out]
        return figure

    return recall


def evidence_from(
    interview: Interview,
    source: SavedScorer | str,
    dimensions: Sequence[ItemDimension],
    records: Records,
    seen: Iterable[str] = (),
) -> Evidence:
    """`seen` holds the fingerprints of the texts that the scorer was trained on."""
    names = [(d.id, d.item, d.name) for d in dimensions]
    places = pd.DataFrame(names, columns=["dimension_id", "item", "dimension"])
    places = places.astype({"dimension_id": int, "item": str})
    rows = places.merge(interview.responses.reset_index(names="response_id"), on="item")
    if isinstance(source, str):
        scores, scales = _outside_scores(interview, source, dimensions)
        rows = _with_outside_scores(rows, places.merge(scores, on="dimension_id"))
    else:
        scales = {d.id: source.scale_on(d) or interview.raters_scale(d) for d in dimensions}
        rows = _with_results(rows, records.results(SCORING, dimensions))
    ratings = interview.human[interview.human.dimension_id.isin(places.dimension_id)]
    means = ratings[~ratings.stray].groupby(PLACE, as_index=False).score.mean()
    rows = rows.merge(means.rename(columns={"score": "human"}), "left", PLACE)
    rows = rows.assign(
        **{name: rows[name].astype(str).fillna("") for name in _TEXTS},
        stale=rows.stale.eq(True),
        seen=rows.fingerprint.isin(set(seen)),
    )
    return Evidence(interview, source, dimensions, rows, ratings, records, scales)


def _with_results(rows: pd.DataFrame, results: Sequence[SavedResult]) -> pd.DataFrame:
    keys = {"response_id": int, "dimension_id": int}
    made = pd.DataFrame(results, columns=SavedResult._fields).drop(columns="id")
    return rows.merge(made.astype(keys | {"score": float}), "left", list(keys))


def _outside_scores(
    interview: Interview, source: str, dimensions: Sequence[ItemDimension]
) -> tuple[pd.DataFrame, dict[int, Scale | None]]:
    """With a failure in the place of each code for one, and the scale on each dimension."""
    scores = interview.outside(source).rename(columns={"on_earlier_text": "stale"})
    expected = {dimension.id: interview.raters_scale(dimension) for dimension in dimensions}
    failed = pd.Series(False, scores.index)
    scales: dict[int, Scale | None] = {}
    # One column has one scale and one code wherever the rubrics have one scale.
    for scale in set(expected.values()):
        ids = [dimension_id for dimension_id in expected if expected[dimension_id] == scale]
        values = scores.score[scores.dimension_id.isin(ids)]
        codes = failure_codes(values.to_numpy(), scale)
        failed[values.index] = codes
        scales |= dict.fromkeys(ids, scale_of_column(values.to_numpy()[~codes], scale))
    reasons = scores.score[failed].map("The file gives {:g}, which is off the scale.".format)
    return scores.assign(score=scores.score.mask(failed), error=reasons), scales


def _with_outside_scores(rows: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    shared = ["dimension_id", "item", "dimension", "candidate"]
    textless = scores[shared].merge(rows[shared], "left_anti", shared)
    rows = pd.concat([rows, textless.assign(response_id=0, response="", words=0)])
    rows = rows.merge(scores[[*PLACE, "score", "error", "stale"]], "left", PLACE)
    return rows.assign(served="", rationale="")
