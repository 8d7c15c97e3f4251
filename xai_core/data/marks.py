"""Experts and their marks, gathered by response."""

from collections.abc import Container
from typing import Literal, NamedTuple

import numpy as np

from xai_core.base.arrays import Floats
from xai_core.data.annotation import Annotation
from xai_core.data.interview import SavedResponse
from xai_core.text.units import Span, split

# Who made a set of marks: someone with a link, someone in an imported file, or a model.
Origin = Literal["link", "imported", "model"]


class Expert(NamedTuple):
    id: int
    project_id: int
    name: str
    origin: Origin
    has_link: bool


class Assignment(NamedTuple):
    """A place in an expert's queue. `annotation` is None until they touch it."""

    expert: Expert
    response: SavedResponse
    dimension_id: int
    dimension: str
    # The version that the marks were made under.
    rubric_version: int | None
    annotation: Annotation | None
    changed: str
    # False once the response has new text, or the dimension is no longer live.
    counts: bool
    earlier_wording: bool


class Ranking(NamedTuple):
    spans: tuple[Span, ...]
    values: tuple[float, ...]


class MarkedResponse(NamedTuple):
    response: SavedResponse
    by_expert: dict[str, Annotation]

    def units(self, unit: str) -> list[Span]:
        return split(self.response.text, unit)

    @property
    def is_signed(self) -> bool:
        return all(annotation.is_signed for annotation in self.by_expert.values())

    def weights(self, unit: str, *, signed: bool) -> Floats:
        """[experts, units]"""
        text, units = self.response.text, self.units(unit)
        return np.array([a.values(text, units, signed=signed) for a in self.by_expert.values()])

    def consensus(self, unit: str) -> Ranking:
        means = self.weights(unit, signed=self.is_signed).mean(axis=0)
        return Ranking(tuple(self.units(unit)), tuple(means.tolist()))


class Marks(NamedTuple):
    """The finished marks on one dimension, by response id. The numbers count sets of marks."""

    responses: dict[int, MarkedResponse]
    unfinished: int
    on_earlier_text: int
    earlier_wording: int
    # The names whose marks a model made.
    by_models: list[str]
    # Marked responses that are left out because the scorer was trained on them.
    seen: int = 0

    def among(self, response_ids: Container[int]) -> "Marks":
        return self._replace(
            responses={i: marked for i, marked in self.responses.items() if i in response_ids}
        )
