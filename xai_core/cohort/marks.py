"""Finished marks, gathered by response."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from xai_core.base.arrays import Floats
from xai_core.cohort.steps import Ranking
from xai_core.data.annotation import Annotation
from xai_core.store import experts, projects
from xai_core.store.tables import ResponseVersion, SavedScorer
from xai_core.text.units import Span, split


class MarkedResponse(NamedTuple):
    row: ResponseVersion
    by_expert: dict[str, Annotation]

    def units(self, unit: str) -> list[Span]:
        return split(self.row.entry.response, unit)

    @property
    def is_signed(self) -> bool:
        return all(annotation.is_signed for annotation in self.by_expert.values())

    def weights(self, unit: str, *, signed: bool) -> Floats:
        """[experts, units]"""
        response, units = self.row.entry.response, self.units(unit)
        return np.array([a.values(response, units, signed=signed) for a in self.by_expert.values()])


class Marks(NamedTuple):
    responses: dict[int, MarkedResponse]
    unfinished: int
    outdated: int
    # The names whose marks a model made.
    by_models: list[str]

    def among(self, response_ids: Container[int]) -> "Marks":
        return self._replace(
            responses={i: marked for i, marked in self.responses.items() if i in response_ids}
        )


def marks_for(scorer: SavedScorer) -> Marks:
    return marks_on(scorer.project_id, scorer.settings.dimension)


def marks_on(project_id: int, dimension: str | None) -> Marks:
    """Those on this dimension, made on today's text and rubric."""
    rubrics = projects.current_rubrics(project_id)
    found: dict[int, MarkedResponse] = {}
    unfinished, outdated, by_models = 0, 0, set()
    for expert, task, row, _, current in experts.assignments_of(project_id):
        first = rubrics[row.item].rubric.dimensions[0].name if row.item in rubrics else ""
        wanted = dimension or first
        if task.annotation is None or (task.dimension and task.dimension != wanted):
            continue
        if not current:
            outdated += 1
        elif not task.annotation.done:
            unfinished += 1
        elif row.id in found or split(row.entry.response, "word"):
            found.setdefault(row.id, MarkedResponse(row, {})).by_expert[expert.name] = (
                task.annotation
            )
            by_models |= {expert.name} if expert.origin == "model" else set()
    return Marks(found, unfinished, outdated, sorted(by_models))


def consensus_rankings(scorer: SavedScorer, unit: str) -> dict[int, Ranking]:
    return {
        response_id: Ranking(
            tuple(marked.units(unit)),
            tuple(marked.weights(unit, signed=marked.is_signed).mean(axis=0).tolist()),
        )
        for response_id, marked in marks_for(scorer).responses.items()
    }
