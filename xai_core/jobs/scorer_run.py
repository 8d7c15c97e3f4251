"""The one way in which a project's results are made: in batches, each saved as it ends."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from xai_core.base.errors import XaiError
from xai_core.base.progress import Listener, ignore
from xai_core.data.interview import ItemDimension, SavedScorer
from xai_core.data.records import WritableRecords
from xai_core.data.results import Done, ResultSpec
from xai_core.jobs.cost import CostEstimate, PlannedCalls, estimate
from xai_core.jobs.task import Batch, Task, Work
from xai_core.jobs.workers import HERE, Workers
from xai_core.scorers.api.gathering import Gathering, require_batches
from xai_core.scorers.base import Scorer
from xai_core.scorers.kinds import is_remote, require_fit_for_cluster
from xai_core.scorers.pool import ScorerPool
from xai_core.scorers.protocols import BilledScorer
from xai_core.text.response import Response

_CASES_IN_A_BATCH = 16
# How many responses stand for the rest, where a task's calls depend on their length.
_SAMPLED = 30


@dataclass(frozen=True)
class ScorerRun:
    """One scorer at work on its project."""

    scorer: SavedScorer
    records: WritableRecords
    tasks: Mapping[str, Task]
    pool: ScorerPool
    workers: Workers = HERE
    between: Listener = ignore
    # Whether an API's calls go in the vendor's batches, at half price.
    in_batches: bool = False

    def perform(self, work: Sequence[Work], on_saved: Callable[[list[Done]], None]) -> None:
        """Each kind in turn, since a test needs its explanation, and in the order given."""
        if self.workers.remote:
            require_fit_for_cluster(self.scorer.settings)
        if self.in_batches:
            require_batches(self.scorer.settings)
        for kind in dict.fromkeys(piece.spec.kind for piece in work):
            of_kind = [piece for piece in work if piece.spec.kind == kind]
            batches = self._batches(self._task(kind), of_kind)
            runner = self._gathering(of_kind[0].dimension) if self.in_batches else self.workers
            for batch, outcomes in runner.run(Batch.perform, batches):
                specs = [case.spec for case in batch.cases]
                self.records.save(batch.dimension, list(zip(specs, outcomes, strict=True)))
                on_saved(outcomes)

    def calls_for(self, work: Sequence[Work]) -> list[int]:
        """About how many each piece takes. One that an earlier piece's reply serves takes none."""
        return [0 if calls is None else calls.number for calls in self._planned(work)]

    def estimate(self, work: Sequence[Work]) -> CostEstimate:
        return estimate(filter(None, self._planned(work)))

    def model_for(self, dimension: ItemDimension) -> Scorer:
        return self.pool.scorer(dimension.rubric, self.scorer.settings_for(dimension.name))

    def _gathering(self, dimension: ItemDimension) -> Gathering:
        model = self.model_for(dimension).underlying
        assert isinstance(model, BilledScorer)
        return Gathering(model.batches)

    def _task(self, kind: str) -> Task:
        if kind not in self.tasks:
            raise XaiError("This job is of a kind that is no longer run. Start a review instead.")
        return self.tasks[kind]

    def _planned(self, work: Sequence[Work]) -> Iterator[PlannedCalls | None]:
        samples = self._samples(work)
        models: dict[int, tuple[Scorer, str]] = {}
        usual: dict[tuple[ResultSpec, str], PlannedCalls] = {}
        served = set()
        for spec, dimension, response_id, _ in work:
            task = self._task(spec.kind)
            if dimension.id not in models:
                model = self.model_for(dimension)
                models[dimension.id] = (model, model.underlying.shares_calls_with)
            model, sharing = models[dimension.id]
            if task.has_shared_texts and (spec, sharing, response_id) in served:
                yield None
                continue
            served.add((spec, sharing, response_id))
            if (spec, sharing) not in usual:
                sample = samples[spec]
                calls = sum(_calls_unless_refused(task, spec, text, model) for text in sample)
                each = -(-calls // max(1, len(sample)))
                usual[spec, sharing] = PlannedCalls(model, dimension.rubric, sample, each)
            yield usual[spec, sharing]

    def _samples(self, work: Sequence[Work]) -> dict[ResultSpec, list[Response]]:
        ids: dict[ResultSpec, set[int]] = {}
        for piece in work:
            if len(sampled := ids.setdefault(piece.spec, set())) < _SAMPLED:
                sampled.add(piece.response_id)
        responses = self.records.responses(sorted(set().union(*ids.values())))
        return {
            spec: [responses[i].text for i in sorted(sampled) if i in responses]
            for spec, sampled in ids.items()
        }

    def _batches(self, task: Task, work: Sequence[Work]) -> Iterator[Batch]:
        """Read a few at a time, so that memory does not grow with the project."""
        between = ignore if self.workers.remote else self.between
        size = self._batch_size(task)
        for group in _whole_candidates(work, size):
            responses = self.records.responses(sorted({piece.response_id for piece in group}))
            for dimension in {piece.dimension.id: piece.dimension for piece in group}.values():
                pieces = [piece for piece in group if piece.dimension.id == dimension.id]
                cases = task.cases(pieces, responses, self.records)
                settings = self.scorer.settings_for(dimension.name)
                for start in range(0, len(cases), size):
                    some = cases[start : start + size]
                    yield Batch(task, dimension, settings, self.pool, some, between)

    def _batch_size(self, task: Task) -> int:
        if not task.is_batched:
            return 1
        settings = self.scorer.settings
        return 2 * settings.concurrency if is_remote(settings) else _CASES_IN_A_BATCH


def _whole_candidates(work: Sequence[Work], size: int) -> Iterator[list[Work]]:
    """Enough candidates to fill a batch, with all their questions. A run that ends early has then
    finished whole interviews, and stored all that its replies hold.
    """
    group: list[Work] = []
    counts: Counter[int] = Counter()
    for _, pieces in groupby(work, lambda piece: piece.candidate):
        for piece in pieces:
            group.append(piece)
            counts[piece.dimension.id] += 1
        if max(counts.values()) >= size:
            yield group
            group = []
            counts.clear()
    if group:
        yield group


def _calls_unless_refused(task: Task, spec: ResultSpec, response: Response, model: Scorer) -> int:
    """A response that the task refuses takes no call."""
    try:
        return task.expected_calls(spec, response, model)
    except XaiError:
        return 0
