"""One visitor's dealings with API servers. None of it is in a cache that others share."""

from typing import TYPE_CHECKING

import streamlit as st

from xai_core import Rubric
from xai_core.scorers.api.conversation import Conversation
from xai_core.scorers.api.endpoint import Endpoint
from xai_core.scorers.pool import ScorerPool
from xai_core.scorers.settings import ScorerSettings

# The SDK is slow to import, so it waits until an API is used.
if TYPE_CHECKING:
    from xai_core.scorers.api.probe import Probe


class ApiAccess:
    def __init__(self) -> None:
        self.pool = ScorerPool()
        self.models: dict[str, list[str]] = {}
        self._trials: dict[tuple[Endpoint, str, str], Probe] = {}

    def list_models(self, settings: ScorerSettings) -> None:
        from xai_core.scorers.api.client import Client

        endpoint = self.pool.endpoint(settings)
        self.models[endpoint.url] = Client(endpoint, settings, self.pool.meter).models()

    def test(self, rubric: Rubric | None, settings: ScorerSettings) -> None:
        from xai_core.scorers.api.client import Client
        from xai_core.scorers.api.probe import probe

        client = Client(self.pool.endpoint(settings), settings, self.pool.meter)
        self._trials.pop(self._connection(settings), None)
        trial = probe(client, Conversation(rubric, settings), settings)
        self._trials[self._connection(settings)] = trial

    def trial(self, settings: ScorerSettings) -> "Probe | None":
        return self._trials.get(self._connection(settings))

    def _connection(self, settings: ScorerSettings) -> tuple[Endpoint, str, str]:
        return self.pool.endpoint(settings), settings.model, settings.reading


def api_access() -> ApiAccess:
    if "api access" not in st.session_state:
        st.session_state["api access"] = ApiAccess()
    access: ApiAccess = st.session_state["api access"]
    return access


def visitor_pool() -> ScorerPool:
    """An API is called with this visitor's key, under this visitor's cap."""
    return api_access().pool
