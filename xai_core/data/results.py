"""What identifies a result."""

from typing import Literal, NamedTuple, Self

from xai_core.attribution.methods import DEFAULT_METHOD
from xai_core.base.frozen import Frozen

SpecKind = Literal["score", "explanation", "deletion", "curves", "audit"]
# In a deletion test, this stands in the place of a method for the experts' own marks.
EXPERTS = "experts"


class Spec(Frozen):
    """What is asked of a scorer. Fields left at their defaults are not stored, so a new field
    leaves older results as they are, and a default can never change.
    """

    kind: SpecKind
    method: str = ""
    unit: str | None = None
    budget: int | None = None
    seed: int = 0
    sentence: int | None = None
    target: str | None = None
    masked: bool = False
    repeats: int | None = None
    edit: str = ""

    def as_kind(self, kind: SpecKind) -> Self:
        return self.model_copy(update={"kind": kind})

    @property
    def title(self) -> str:
        chosen = self.model_dump(exclude={"kind", "method"}, exclude_defaults=True)
        return ", ".join([self.method, *(f"{name} {value}" for name, value in chosen.items())])


SCORING = Spec(kind="score")
USUAL = Spec(kind="explanation", method=DEFAULT_METHOD)


def explaining(method: str, unit: str) -> Spec:
    return Spec(kind="explanation", method=method, unit=unit)


def deleting(method: str, unit: str) -> Spec:
    return Spec(kind="deletion", method=method, unit=unit)


class ResultKey(NamedTuple):
    """The scorer, response and rubric are each one version."""

    scorer_id: int
    response_id: int
    rubric_id: int | None
    dimension_id: int
    spec: Spec


class Done(NamedTuple):
    """What came of one response. `body` is the JSON of the value that the spec's kind gives."""

    response_id: int
    score: float | None = None
    body: str | None = None
    error: str | None = None


class SavedResult(NamedTuple):
    id: int
    response_id: int
    dimension_id: int
    score: float | None
    error: str | None
    # Made under an earlier wording of its dimension.
    stale: bool
