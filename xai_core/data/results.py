"""What identifies a result."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

from pydantic import model_validator

from xai_core.attribution.methods import DEFAULT_METHOD
from xai_core.base.frozen import Frozen
from xai_core.scorers.base import ScorerInfo
from xai_core.scorers.versions import distinct

# In a deletion test, this stands in the place of a method for the experts' own marks.
EXPERTS = "experts"
# Of a review, in calls.
USUAL_BUDGET = 2_000


class ResultSpec(Frozen):
    """What is asked of a scorer. Fields left at their defaults are not stored, so a new field
    leaves older results as they are, and a default can never change.
    """

    # That of the task which makes it.
    kind: str
    method: str = ""
    unit: str | None = None
    budget: int | None = None
    seed: int = 0
    sentence: int | None = None
    target: str | None = None
    masked: bool = False
    repeats: int | None = None
    edit: str = ""

    def as_kind(self, kind: str) -> Self:
        return self.model_copy(update={"kind": kind})

    @property
    def title(self) -> str:
        chosen = self.model_dump(exclude={"kind", "method"}, exclude_defaults=True)
        return ", ".join([self.method, *(f"{name} {value}" for name, value in chosen.items())])


SCORING = ResultSpec(kind="score")
# A second draw, which shows how well the scorer matches itself.
RESCORING = ResultSpec(kind="score", seed=1)
BY_CRITERION = ResultSpec(kind="criteria")
USUAL = ResultSpec(kind="explanation", method=DEFAULT_METHOD)


def explaining(method: str, unit: str) -> ResultSpec:
    return ResultSpec(kind="explanation", method=method, unit=unit)


def deleting(method: str, unit: str) -> ResultSpec:
    return ResultSpec(kind="deletion", method=method, unit=unit)


class ScoreDetails(Frozen):
    """What is kept beside a score, or beside a reply that gave none."""

    rationale: str = ""
    reply: str = ""
    # The first of each batch records the prompt and revision, for reports.
    scorer: ScorerInfo | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_format_one(cls, body: Any) -> Any:
        return {"scorer": body} if isinstance(body, dict) and "kind" in body else body


class Done(NamedTuple):
    """What came of one response. `body` is the JSON of the value that the spec's kind gives."""

    response_id: int
    score: float | None = None
    body: str | None = None
    error: str | None = None
    # The versions of an API's model that answered, one a line.
    served: str = ""


def done_with(response_id: int, score: float | None, value: Frozen, served: Iterable[str]) -> Done:
    return Done(response_id, score, value.model_dump_json(), served="\n".join(sorted({*served})))


class SavedResult(NamedTuple):
    """A stored result, without its body."""

    id: int
    response_id: int
    dimension_id: int
    score: float | None
    error: str | None
    # Made under an earlier wording of its dimension.
    stale: bool
    served: str = ""
    rationale: str = ""


class ResultTally(NamedTuple):
    """How many results a figure rests on, and how many of them fall short."""

    tried: int = 0
    failed: int = 0
    # Made under an earlier wording.
    stale: int = 0
    # How many results each version of the model had a part in.
    versions: dict[str, int] = {}


def tally_of(results: Iterable[SavedResult]) -> ResultTally:
    every = list(results)
    made = [result for result in every if not result.error]
    stale = sum(result.stale for result in made)
    served = (name for result in made for name in set(result.served.split("\n")))
    return ResultTally(len(every), len(every) - len(made), stale, distinct(served))
