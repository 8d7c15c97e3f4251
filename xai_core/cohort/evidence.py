"""One scorer's scores for a project, and all that is worked out from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from xai_core.attribution.explanation import Explanation
from xai_core.attribution.methods import METHODS
from xai_core.base.arrays import Floats
from xai_core.base.errors import XaiError
from xai_core.cohort.agreement import checks_of
from xai_core.metrics.audit import EditedPair, EditEffect, edit_effect
from xai_core.metrics.deletion_check import DeletionCheck
from xai_core.metrics.fairness import Subgroup, subgroups
from xai_core.metrics.rewards import Rewards, rewards
from xai_core.metrics.validity import Validity, raters_first, validity
from xai_core.scorers.base import ScorerInfo
from xai_core.scorers.calibrated import calibrate
from xai_core.scorers.labels import Scale, scale_for
from xai_core.scorers.settings import Calibration
from xai_core.scorers.trained import seen_by
from xai_core.store import projects, responses, results
from xai_core.store.tables import SavedScorer
from xai_core.text.edits import EDITS
from xai_core.text.response import fingerprint, joined

_SHORT_LIST = 10


class Cohort:
    """A project's responses as tables that share an index, the responses' ids."""

    def __init__(self, project_id: int) -> None:
        rows = responses.responses_of(project_id)
        ids, entries = [row.id for row in rows], [row.entry for row in rows]
        self.rubrics = projects.current_rubrics(project_id)
        self.table = pd.DataFrame(
            {
                "id": [e.key for e in entries],
                "item": [e.item for e in entries],
                "response": [joined(e.response) for e in entries],
                "words": [
                    sum(len(s.text.split()) for s in e.response if not s.context) for e in entries
                ],
                "fingerprint": [fingerprint(e.response) for e in entries],
            },
            ids,
        )
        self.human = pd.DataFrame([e.facts.human for e in entries], ids, dtype=float)
        self.outside = pd.DataFrame([e.facts.outside for e in entries], ids, dtype=float)
        self.groups = pd.DataFrame([e.facts.groups for e in entries], ids).fillna("")

    def raters_for(self, dimension: str | None) -> tuple[str, ...]:
        """The columns that name the dimension; or else those that name no other."""
        every = {d.name.casefold() for row in self.rubrics.values() for d in row.rubric.dimensions}
        firsts = [row.rubric.dimensions[0].name for row in self.rubrics.values()]
        wanted = (dimension or next(iter(firsts), "")).casefold()
        own = [name for name in self.human if wanted and wanted in name.casefold()]
        return tuple(own or [n for n in self.human if not any(d in n.casefold() for d in every)])


@dataclass
class Evidence:
    cohort: Cohort
    # A saved scorer, or the name of a column of scores that were produced elsewhere.
    source: SavedScorer | str
    # None for all items, which must then share a scale.
    item: str | None = None
    raters: tuple[str, ...] = ()
    chosen_cut: float | None = None

    @property
    def scorer(self) -> SavedScorer | None:
        return None if isinstance(self.source, str) else self.source

    @property
    def name(self) -> str:
        return self.source if isinstance(self.source, str) else self.source.name

    @cached_property
    def rows(self) -> pd.DataFrame:
        """With `score`, `error`, `human` (the raters' mean) and `seen` (in training)."""
        table = self.cohort.table
        table = table[table["item"] == self.item] if self.item else table
        if isinstance(self.source, str):
            scores, errors, seen = (
                self.cohort.outside[self.source],
                pd.Series(dtype=str),
                set[str](),
            )
        else:
            saved = {
                r.response_id: (r.score, r.error)
                for r in results.results_of(self.source.id, "score")
            }
            scores = pd.Series({i: score for i, (score, _) in saved.items()}, dtype=float)
            errors = pd.Series({i: error for i, (_, error) in saved.items() if error}, dtype=str)
            seen = seen_by(self.source.settings)
        return table.assign(
            score=scores.reindex(table.index),
            error=errors.reindex(table.index).fillna(""),
            human=self.cohort.human[list(self.raters)].mean(axis=1).reindex(table.index),
            seen=table.fingerprint.isin(seen),
        )

    @cached_property
    def counted(self) -> pd.DataFrame:
        """Scored rows that the scorer was not trained, prompted or calibrated on."""
        return self.rows[self.rows.score.notna() & ~self.rows.seen]

    @cached_property
    def scale(self) -> Scale | None:
        """The scale of the human scores, as far as the rubrics tell."""
        settings = self.scorer.settings if self.scorer else None
        if settings and settings.calibration:
            return settings.calibration.scale
        rubrics = [row.rubric for i, row in self.cohort.rubrics.items() if self.item in (None, i)]
        scales = {
            scale_for(r, settings) if settings else (r.dimension().low, r.dimension().high)
            for r in rubrics
        }
        if len(scales) > 1:
            raise XaiError("These items have different scales. Choose one item at a time.")
        return next(iter(scales), settings.scale if settings else None)

    @property
    def cut(self) -> float:
        return float(self.rows.score.median()) if self.chosen_cut is None else self.chosen_cut

    def ratings(self, rows: pd.DataFrame) -> Floats:
        if not self.raters:
            raise XaiError(
                "There are no human scores. Import them in a column beside the responses."
            )
        return np.asarray(self.cohort.human.loc[rows.index, list(self.raters)], dtype=float)

    def _validity_of(self, rows: pd.DataFrame, scores: pd.Series) -> Validity:
        return validity(
            scores.to_numpy(float), self.ratings(rows), rows.words.to_numpy(), self.scale
        )

    @cached_property
    def validity(self) -> Validity:
        return self._validity_of(self.counted, self.counted.score)

    def out_of_fold(self, calibration: Calibration) -> Validity:
        return self._validity_of(self.rows, self.rows.fingerprint.map(calibration.held_out))

    @cached_property
    def calibration(self) -> Calibration:
        rows = self.counted[self.counted.human.notna()]
        given = self.ratings(rows)
        low, high = (float(np.nanmin(given)), float(np.nanmax(given))) if len(rows) else (0, 1)
        fits = self.scale and self.scale[0] <= low and high <= self.scale[1]
        scale = self.scale if self.scale and fits else (low, high)
        return calibrate(
            rows.score.to_numpy(), rows.human.to_numpy(), list(rows.fingerprint), scale
        )

    @cached_property
    def fairness(self) -> dict[str, list[Subgroup] | XaiError]:
        rows = self.counted
        human = (
            raters_first(self.ratings(rows))[:, 0] if self.raters else np.full(len(rows), np.nan)
        )
        found: dict[str, list[Subgroup] | XaiError] = {}
        for column in self.cohort.groups if len(rows) else ():
            groups = list(self.cohort.groups.loc[rows.index, column])
            try:
                found[column] = subgroups(rows.score.to_numpy(), human, groups, self.cut)
            except XaiError as error:
                found[column] = error
        return found

    @property
    def disagreements(self) -> pd.DataFrame:
        rows = self.counted
        return rows.loc[(rows.score - rows.human).abs().dropna().nlargest(_SHORT_LIST).index]

    @property
    def near_cut(self) -> pd.DataFrame:
        return self.rows.loc[
            (self.rows.score - self.cut).abs().dropna().nsmallest(_SHORT_LIST).index
        ]

    def variants(self, kind: str) -> list[str]:
        return list(results.variants_of(self.scorer.id, kind)) if self.scorer else []

    @cached_property
    def infos(self) -> list[ScorerInfo]:
        """What the scorer said of itself, once for each rubric and revision that it ran with."""
        saved = results.results_of(self.scorer.id, "score") if self.scorer else ()
        found = dict.fromkeys(row.body for row in saved if row.response_id in self.rows.index)
        return [ScorerInfo.from_json(body) for body in found if body]

    @cached_property
    def counted_ids(self) -> dict[int, str]:
        """From id to key, for the responses that the scorer was not trained on."""
        return dict(self.rows["id"][~self.rows.seen])

    @cached_property
    def rewards(self) -> tuple[str, Rewards] | None:
        """From the signed method that has explained the most responses by word."""
        by_word = (v for v in self.variants(results.EXPLANATION) if v.split()[1] == "word")
        variant = next(
            (v for v in by_word if METHODS[v.split()[0]].signed and len(v.split()) == 4), None
        )
        if not (variant and self.scorer):
            return None
        saved = results.results_of(self.scorer.id, results.EXPLANATION, variant)
        return variant.split()[0], rewards(
            (self.counted_ids[row.response_id], Explanation.from_json(row.body))
            for row in saved
            if row.body and row.response_id in self.counted_ids
        )

    @cached_property
    def deletion_checks(self) -> dict[str, list[DeletionCheck]]:
        found = {
            variant: [
                check
                for i, check in checks_of(self.scorer, variant).items()
                if i in self.counted_ids
            ]
            for variant in self.variants("deletion")
            if self.scorer
        }
        return {variant: checks for variant, checks in found.items() if checks}

    @cached_property
    def audit(self) -> list[EditEffect]:
        run = self.variants("audit")
        names = [name for name in EDITS if name in run] + sorted(set(run) - set(EDITS))
        effects = []
        for name in names:
            assert self.scorer
            saved = results.results_of(self.scorer.id, "audit", name)
            rows = [row for row in saved if row.response_id in self.counted_ids]
            keys = (
                self.rows["id"]
                if self.item or len(self.cohort.rubrics) < 2
                else self.rows["item"] + ", " + self.rows["id"]
            )
            pairs = {
                keys[row.response_id]: EditedPair.from_json(row.body) if row.body else None
                for row in rows
                if not row.error
            }
            yardsticks = {"spread": float(self.counted.score.std()), "cut": self.cut}
            effects.append(
                edit_effect(
                    name, pairs, failed=len(rows) - len(pairs), edits=len(names), **yardsticks
                )
            )
        return effects
