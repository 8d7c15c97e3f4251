"""A kind of result, and how it is made. All that differs between kinds lives in their tasks."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, NamedTuple

import pandas as pd

from xai_core.base.errors import Stopped, Unavailable, XaiError
from xai_core.base.progress import Listener, Progress, ignore
from xai_core.base.shuffling import lot_of
from xai_core.data.interview import ItemDimension, SavedResponse
from xai_core.data.records import Records
from xai_core.data.results import Done, ResultSpec
from xai_core.rubric import Rubric
from xai_core.scorers.base import Scorer
from xai_core.scorers.pool import ScorerPool
from xai_core.scorers.settings import ScorerSettings
from xai_core.text.response import Response


class Work(NamedTuple):
    """One result that is to be made."""

    spec: ResultSpec
    dimension: ItemDimension
    response_id: int
    candidate: str

    @property
    def identity(self) -> tuple[ResultSpec, int, int]:
        return self.spec, self.dimension.id, self.response_id


class Case(NamedTuple):
    """One piece of work, with all that it needs from the store."""

    spec: ResultSpec
    response_id: int
    response: Response
    # The true class, where the task is to classify.
    label: str | None = None
    # What `Task.cases` read for it, such as the explanation that is to be tested.
    given: Any = None


class Batch(NamedTuple):
    """Cases of one task on one dimension. It holds all that it needs to run on another machine."""

    task: "Task"
    dimension: ItemDimension
    settings: ScorerSettings
    pool: ScorerPool
    cases: list[Case]
    # Called between model calls. It may wait, or raise Stopped.
    between: Listener = ignore

    @property
    def rubric(self) -> Rubric | None:
        return self.dimension.rubric

    def perform(self) -> list[Done]:
        """One for each case, in their order."""
        scorer = self.pool.scorer(self.rubric, self.settings)
        self.between(Progress(0, 1))
        return self.task.perform(self, scorer)


class Task(ABC):
    """Makes the results whose spec has its `kind`."""

    kind: ClassVar[str]
    # What a page says while it runs.
    title: ClassVar[str]
    # Whether a case takes so few calls that many are best sent together.
    is_batched: ClassVar[bool] = False
    # Whether it asks about the same texts whatever the dimension, so that one reply can serve all.
    has_shared_texts: ClassVar[bool] = False

    @abstractmethod
    def expected_calls(self, spec: ResultSpec, response: Response, scorer: Scorer) -> int:
        """About how many one case takes."""

    @abstractmethod
    def perform(self, batch: Batch, scorer: Scorer) -> list[Done]:
        """A response's own failure is recorded. One that would befall every response is raised."""

    def cases(
        self, work: Sequence[Work], responses: dict[int, SavedResponse], records: Records
    ) -> list[Case]:
        """The work is on one dimension. A piece that cannot be done is left out."""
        return [
            Case(piece.spec, response.id, response.text, response.label)
            for piece in work
            if (response := responses.get(piece.response_id))
        ]


class OneAtATime(Task):
    """A task that makes many calls for one response."""

    @abstractmethod
    def perform_one(self, batch: Batch, scorer: Scorer, case: Case) -> Done: ...

    def perform(self, batch: Batch, scorer: Scorer) -> list[Done]:
        outcomes = []
        for case in batch.cases:
            try:
                outcomes.append(self.perform_one(batch, scorer, case))
            except (Stopped, Unavailable):
                raise
            except XaiError as error:
                outcomes.append(Done(case.response_id, error=str(error)))
        return outcomes


def work_on(
    rows: pd.DataFrame, dimensions: Iterable[ItemDimension], spec: ResultSpec
) -> list[Work]:
    """For rows with a `dimension_id`, a `response_id` and a `candidate`, in their order."""
    by_id = {dimension.id: dimension for dimension in dimensions}
    cells = zip(rows.dimension_id.tolist(), rows.response_id.tolist(), rows.candidate, strict=True)
    return [
        Work(spec, by_id[dimension_id], response_id, candidate)
        for dimension_id, response_id, candidate in cells
    ]


def still_to_do(work: Sequence[Work], records: Records) -> list[Work]:
    """A failure, or a result under an earlier wording, is tried again."""
    dimensions = list({piece.dimension.id: piece.dimension for piece in work}.values())
    response_ids = {piece.response_id for piece in work}
    only = response_ids.pop() if len(response_ids) == 1 else None
    finished = {
        (spec, result.dimension_id, result.response_id)
        for spec in {piece.spec for piece in work}
        for result in records.results(spec, dimensions, only)
        if not (result.error or result.stale)
    }
    return [piece for piece in work if piece.identity not in finished]


def in_lottery_order(work: Iterable[Work]) -> list[Work]:
    """Whole candidates in a random order, so that a run which ends early leaves a fair sample."""
    by_candidate: dict[str, list[Work]] = {}
    for piece in work:
        by_candidate.setdefault(piece.candidate, []).append(piece)
    return [piece for name in sorted(by_candidate, key=lot_of) for piece in by_candidate[name]]
