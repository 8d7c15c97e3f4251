"""What a plan would take, before it is run."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from xai_core.attribution.methods import METHODS
from xai_core.base.errors import XaiError
from xai_core.data.interview import ItemDimension, SavedScorer
from xai_core.data.results import Spec
from xai_core.jobs.batches import expected_calls
from xai_core.projects import responses
from xai_core.projects.plans import Missing, sample_of
from xai_core.scorers.api.forecast import Calls
from xai_core.scorers.api.judge import PARSED_REPEATS
from xai_core.scorers.base import Offer, Scorer
from xai_core.scorers.kinds import is_remote
from xai_core.scorers.pool import ScorerPool
from xai_core.scorers.protocols import Billed
from xai_core.text.response import Response

_SAMPLED = 50
_TIMED = 6
# A backward pass in full precision, against scoring one text.
_GRADIENT_COST = 5
# These ask about the same texts whatever the dimension.
_SAME_TEXTS = ("score", "explanation", "survey")


class Workload(NamedTuple):
    responses: int
    calls: int
    # None for an API, whose forecast comes from `paid`.
    seconds: float | None
    paid: list[Calls]
    # One to show the scorer on.
    dimension: ItemDimension
    # How many responses each step has on it.
    sizes: dict[Spec, int]


def workload(scorer: SavedScorer, waiting: Sequence[Missing], pool: ScorerPool) -> Workload:
    """A local scorer is tried on one dimension, which stands for the rest. An API makes the trial
    calls that it has not made before.
    """
    groups: dict[tuple[Spec, str, int], tuple[Scorer, list[int]]] = {}
    for spec, dimension, ids in waiting:
        tried = dimension if is_remote(scorer.settings) else waiting[0].dimension
        model = pool.scorer(tried.rubric, scorer.settings_for(tried.name))
        purchase = model.underlying.judge.purchase if isinstance(model.underlying, Billed) else ""
        is_shared = bool(purchase) and spec.kind in _SAME_TEXTS
        _, known = groups.setdefault((spec, purchase, 0 if is_shared else tried.id), (model, []))
        known += set(ids) - set(known) if is_shared else ids
    calls, weighted, paid = 0, 0, []
    for (spec, *_), (model, ids) in groups.items():
        sample = [row.text for row in responses.by_ids(sample_of(set(ids), _SAMPLED))]
        noise = (model.info.repeatable, model.advised_repeats)
        own = round(float(np.mean([_calls(spec, text, *noise) for text in sample])) * len(ids))
        slow = spec.kind == "explanation" and METHODS[spec.method].needs == Offer.GRADIENTS
        calls, weighted = calls + own, weighted + own * (_GRADIENT_COST if slow else 1)
        if isinstance(model.underlying, Billed):
            paid.append(Calls(model.underlying.judge, sample, own))
    seconds = None
    if not paid:
        began = time.perf_counter()
        # A repeat's number that no run uses, so that the cache cannot answer.
        model.outcomes([(response, -time.time_ns()) for response in sample[:_TIMED]])
        seconds = weighted * (time.perf_counter() - began) / len(sample[:_TIMED])
    touched = {i for part in waiting for i in part.response_ids}
    first, sizes = waiting[0].dimension, Counter[Spec]()
    for spec, dimension, ids in waiting:
        sizes[spec] += len(ids) * (dimension.name == first.name)
    return Workload(len(touched), calls, seconds, paid, first, dict(sizes))


def most_within(
    scorer: SavedScorer, steps: Sequence[Spec], response_ids: Iterable[int], budget: int
) -> int:
    """How many of a sample's first responses these steps can be run on. It makes no call."""
    noise, ordered = (not is_remote(scorer.settings), PARSED_REPEATS), sample_of(response_ids, None)
    for taken, response_id in enumerate(ordered):
        text = responses.response_by_id(response_id).text
        if (budget := budget - sum(_calls(spec, text, *noise) for spec in steps)) < 0:
            return taken
    return len(ordered)


def _calls(spec: Spec, response: Response, repeatable: bool, advised_repeats: int) -> int:
    try:
        return expected_calls(spec, response, repeatable, advised_repeats)
    except XaiError:
        return 0
