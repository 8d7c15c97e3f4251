"""Scorers kept ready for the dashboard, the commands and jobs."""

import copy
import threading
from contextlib import AbstractContextManager

from cachetools import LRUCache

from xai_core.base import limits
from xai_core.base.errors import Unavailable, XaiError
from xai_core.rubric import Rubric
from xai_core.scorers import build_scorer, memory
from xai_core.scorers.api.endpoint import Endpoint, endpoint_of
from xai_core.scorers.api.gathering import gathering
from xai_core.scorers.base import Scorer
from xai_core.scorers.calibrated import CalibratedScorer
from xai_core.scorers.hub import DownloadListener
from xai_core.scorers.kept_function import JudgeFunction, KeptFunction, KeptFunctionScorer
from xai_core.scorers.kinds import CRITERIA, FUNCTION, is_remote, matcher_for, why_it_cannot_run
from xai_core.scorers.protocols import BilledScorer
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.spending import Meter

# Scorers of one model share its weights, so an entry costs little.
_KEPT = 32
_lock = threading.Lock()
_local: LRUCache[tuple[str, ...], Scorer] = LRUCache(_KEPT)


def _release_local() -> None:
    with _lock:
        _local.clear()


memory.releases.append(_release_local)


def _function_key(settings: ScorerSettings) -> tuple[str, str]:
    return settings.model, settings.function_digest


class ScorerPool:
    """One user's way to scorers. Local models are shared by the process. Scorers behind an API
    stay here, with this user's keys, functions and what they have spent.
    """

    def __init__(self, meter: Meter | None = None) -> None:
        self.meter = meter or Meter()
        # By address, so that changing the address never sends a key somewhere new.
        self.keys: dict[str, str] = {}
        self._remote: LRUCache[tuple[str, ...], Scorer] = LRUCache(_KEPT)
        # By name and digest, so that each version of a scorer is served by its own function.
        self._functions: dict[tuple[str, str], KeptFunction] = {}

    def __reduce__(self) -> tuple[type["ScorerPool"], tuple[()]]:
        """Another machine gets an empty pool, so no key travels."""
        return ScorerPool, ()

    @property
    def calls(self) -> int:
        """How many texts this pool's scorers have sent to a model. Cached ones do not count."""
        return self.meter.counter.count

    def limited_to(self, calls: int) -> AbstractContextManager[None]:
        """Inside it, on any thread, a call beyond so many more raises `OutOfCalls` unmade."""
        return self.meter.counter.limited_to(calls)

    def keep_function(self, name: str, function: JudgeFunction) -> ScorerSettings:
        """Returns settings that a project can store. The function itself stays in this pool."""
        if not callable(function):
            raise XaiError("Pass a function that takes a list of texts and returns their scores.")
        kept = KeptFunction(str(name).strip(), function, self.meter.counter)
        key = _function_key(kept.settings)
        with _lock:
            earlier = self._functions.get(key)
            if earlier is None or earlier.function != function:
                self._functions[key] = kept
        return kept.settings

    def can_run(self, settings: ScorerSettings) -> bool:
        """False also for a function that was given to another pool, as by an earlier program."""
        if settings.is_superseded:
            return False
        return settings.kind != FUNCTION or _function_key(settings) in self._functions

    def endpoint(self, settings: ScorerSettings) -> Endpoint:
        url = endpoint_of(settings).url
        return endpoint_of(settings, self.keys.get(url))

    def matcher(
        self,
        rubric: Rubric | None,
        settings: ScorerSettings,
        on_download: DownloadListener | None = None,
    ) -> Scorer:
        """What matches sentences to criteria for this scorer: itself, if it can."""
        if settings.kind != CRITERIA or settings.is_superseded:
            settings = matcher_for(settings.dimension)
        return self.scorer(rubric, settings, on_download).underlying

    def scorer(
        self,
        rubric: Rubric | None,
        settings: ScorerSettings,
        on_download: DownloadListener | None = None,
    ) -> Scorer:
        if settings.kind == FUNCTION:
            return self._function_scorer(rubric, settings)
        scorer = self._model_scorer(rubric, settings, on_download).counted_by(self.meter.counter)
        if gathering.get():
            # Each stride would wait for a batch of its own.
            scorer = copy.copy(scorer)
            scorer.stride = limits.BUDGET
        return scorer

    def _function_scorer(self, rubric: Rubric | None, settings: ScorerSettings) -> Scorer:
        if not self.can_run(settings):
            raise Unavailable(why_it_cannot_run(settings))
        kept = self._functions[_function_key(settings)]
        scorer = KeptFunctionScorer(kept, rubric, settings.dimension)
        return CalibratedScorer(scorer, settings.calibration) if settings.calibration else scorer

    def _model_scorer(
        self, rubric: Rubric | None, settings: ScorerSettings, on_download: DownloadListener | None
    ) -> Scorer:
        ready = self._remote if is_remote(settings) else _local
        api_key = self.endpoint(settings).key if is_remote(settings) else ""
        key = (rubric.model_dump_json() if rubric else "", settings.model_dump_json(), api_key)
        with _lock:
            scorer: Scorer | None = ready.get(key)
        if (
            scorer
            and isinstance(scorer.underlying, BilledScorer)
            and scorer.underlying.is_outdated()
        ):
            with _lock:
                ready.pop(key, None)
            scorer = None
        if scorer is None:
            built = build_scorer(
                rubric, settings, api_key=api_key, meter=self.meter, on_download=on_download
            )
            with _lock:
                scorer = ready.setdefault(key, built)
        return scorer
