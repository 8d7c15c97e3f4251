"""Scorers kept ready for the dashboard, the commands and jobs."""

import threading

from cachetools import LRUCache

from xai_core.rubric import Rubric
from xai_core.scorers import build_scorer, memory
from xai_core.scorers.api.endpoint import Endpoint, endpoint_for
from xai_core.scorers.base import Scorer
from xai_core.scorers.hub import DownloadListener
from xai_core.scorers.kinds import CRITERIA, is_remote, matcher_for
from xai_core.scorers.protocols import Billed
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


class ScorerPool:
    """One user's way to scorers. Local ones are shared by the process. Those behind an API stay
    here, with this user's keys and what they have spent.
    """

    def __init__(self, meter: Meter | None = None) -> None:
        self.meter = meter or Meter()
        # By address, so that changing the address never sends a key somewhere new.
        self.keys: dict[str, str] = {}
        self._remote: LRUCache[tuple[str, ...], Scorer] = LRUCache(_KEPT)

    def __reduce__(self) -> tuple[type["ScorerPool"], tuple[()]]:
        """Another machine gets an empty pool, so no key travels."""
        return ScorerPool, ()

    def endpoint(self, settings: ScorerSettings) -> Endpoint:
        url = endpoint_for(settings.base_url).url
        return endpoint_for(url, self.keys.get(url))

    def matcher(
        self,
        rubric: Rubric | None,
        settings: ScorerSettings,
        on_download: DownloadListener | None = None,
    ) -> Scorer:
        """What matches sentences to criteria for this scorer: itself, if it can."""
        own = settings if settings.kind == CRITERIA else matcher_for(settings.dimension)
        return self.scorer(rubric, own, on_download).underlying

    def scorer(
        self,
        rubric: Rubric | None,
        settings: ScorerSettings,
        on_download: DownloadListener | None = None,
    ) -> Scorer:
        remote = is_remote(settings)
        kept, key = (self._remote, self.endpoint(settings).key) if remote else (_local, "")
        wanted = (rubric.model_dump_json() if rubric else "", settings.model_dump_json(), key)
        with _lock:
            found: Scorer | None = kept.get(wanted)
        if found and isinstance(found.underlying, Billed) and found.underlying.is_outdated():
            with _lock:
                kept.pop(wanted, None)
            found = None
        if found is None:
            built = build_scorer(
                rubric, settings, api_key=key, meter=self.meter, on_download=on_download
            )
            with _lock:
                found = kept.setdefault(wanted, built)
        return found
