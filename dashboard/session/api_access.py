"""One visitor's dealings with API servers. None of it is in a cache that others share."""

import hashlib
from typing import TYPE_CHECKING

import streamlit as st
from cachetools import LRUCache

from xai_core import Rubric
from xai_core.scorers import build_scorer
from xai_core.scorers.api.conversation import Conversation
from xai_core.scorers.api.endpoint import Endpoint, endpoint_for
from xai_core.scorers.base import Scorer
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.spending import Meter

# The SDK is slow to import, so it waits until an API is used.
if TYPE_CHECKING:
    from xai_core.scorers.api.probe import Probe

_KEPT_SCORERS = 8


class Account:
    def __init__(self) -> None:
        self.meter = Meter()
        # By address, so that changing the address never sends a key somewhere new.
        self.typed_keys: dict[str, str] = {}
        self.models: dict[str, list[str]] = {}
        self._trials: dict[tuple[Endpoint, str, str], Probe] = {}
        self._scorers: LRUCache[str, Scorer] = LRUCache(_KEPT_SCORERS)

    def endpoint(self, settings: ScorerSettings) -> Endpoint:
        url = endpoint_for(settings.base_url).url
        return endpoint_for(url, self.typed_keys.get(url))

    def list_models(self, settings: ScorerSettings) -> None:
        from xai_core.scorers.api.client import Client

        endpoint = self.endpoint(settings)
        self.models[endpoint.url] = Client(endpoint, settings, self.meter).models()

    def test(self, rubric: Rubric | None, settings: ScorerSettings) -> None:
        from xai_core.scorers.api.client import Client
        from xai_core.scorers.api.probe import probe

        client = Client(self.endpoint(settings), settings, self.meter)
        self._trials.pop(self._connection(settings), None)
        trial = probe(client, Conversation(rubric, settings), settings)
        self._trials[self._connection(settings)] = trial

    def trial(self, settings: ScorerSettings) -> "Probe | None":
        return self._trials.get(self._connection(settings))

    def _connection(self, settings: ScorerSettings) -> tuple[Endpoint, str, str]:
        return self.endpoint(settings), settings.model, settings.reading

    def scorer(self, rubric: Rubric | None, settings: ScorerSettings) -> Scorer:
        key = self.endpoint(settings).key
        name = hashlib.sha256(f"{rubric!r} {settings!r} {key}".encode()).hexdigest()
        if name not in self._scorers:
            self._scorers[name] = build_scorer(rubric, settings, api_key=key, meter=self.meter)
        return self._scorers[name]


def visitor_account() -> Account:
    if "account" not in st.session_state:
        st.session_state["account"] = Account()
    account: Account = st.session_state["account"]
    return account
