"""A plan of work on a project, as a job stores it. Running it again does only what is missing."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Self

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.base.frozen import Frozen
from xai_core.base.shuffling import lot_of
from xai_core.checks.registry import TASKS
from xai_core.data.appeal import AppealRequest
from xai_core.data.interview import ItemDimension
from xai_core.data.results import EXPERTS, SCORING, ResultSpec, deleting, explaining
from xai_core.jobs.appeal.task import ScoringVersions


class Plan(Frozen):
    """The same steps on some responses; or a review or an appeal, which choose their own work."""

    steps: tuple[ResultSpec, ...] = ()
    # None for all.
    response_ids: tuple[int, ...] | None = None
    dimension_ids: tuple[int, ...] | None = None
    # Whether the pinned cases on these dimensions are run too.
    pins: bool = False
    # For a review: the most calls in all, and the only checks that are to have them, if not all.
    budget: int | None = None
    seed: int = 0
    checks: tuple[str, ...] = ()
    appeal: AppealRequest | None = None
    # Whether an API's calls go in the vendor's batches: at half price, and slowly.
    batches: bool = False

    def in_batches(self, batches: bool) -> Self:
        return self.model_copy(update={"batches": bool(batches)})

    @property
    def title(self) -> str:
        if self.appeal:
            return ScoringVersions.title
        if self.budget is not None:
            return "Reviewing the judge"
        titles = (TASKS[step.kind].title for step in self.steps if step.kind in TASKS)
        return next(titles, "Running the pinned cases")


def plan_over(
    dimensions: Iterable[ItemDimension],
    steps: Iterable[ResultSpec],
    response_ids: Iterable[int] | None = None,
    count: int | None = None,
) -> Plan:
    """With `count`, on a random sample. A larger sample holds every smaller one."""
    sample = None
    if response_ids is not None:
        sample = tuple(sorted(map(int, response_ids), key=lot_of)[:count])
    dimension_ids = tuple(dimension.id for dimension in dimensions)
    return Plan(steps=tuple(steps), response_ids=sample, dimension_ids=dimension_ids)


def scoring_plan(dimensions: Iterable[ItemDimension]) -> Plan:
    return plan_over(dimensions, [SCORING]).model_copy(update={"pins": True})


def review_plan(budget: int, seed: int = 0, checks: Iterable[str] = ()) -> Plan:
    if isinstance(budget, bool) or not isinstance(budget, Integral) or budget < 0:
        raise XaiError(f"The budget must be a whole number of calls, 0 or more; got {budget!r}.")
    if not isinstance(seed, Integral) or seed < 0:
        raise XaiError(f"The seed must be a whole number, 0 or more; got {seed!r}.")
    limits.refuse_above(limits.REVIEW_CALLS, int(budget), "calls in a review", "Lower the budget.")
    return Plan(budget=int(budget), seed=int(seed), checks=tuple(checks))


def explain_and_test_steps(methods: Sequence[str], unit: str) -> list[ResultSpec]:
    """EXPERTS, among the methods, is tested and needs no explaining."""
    explained = [explaining(method, unit) for method in methods if method != EXPERTS]
    return explained + [deleting(method, unit) for method in methods]
