"""Anthropic's Messages protocol."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import anthropic
import httpx2

from xai_core.scorers.api.caching import CACHED_OPENING, content_of, in_pieces
from xai_core.scorers.api.completion import Completion, TokenCounts
from xai_core.scorers.api.endpoint import Endpoint, is_configured
from xai_core.scorers.api.faults import Fault
from xai_core.scorers.api.providers.base import (
    BatchProvider,
    ListedModel,
    VendorResponse,
    passed_through,
    present,
)
from xai_core.scorers.api.request_body import Body, reply_limit
from xai_core.scorers.settings import ScorerSettings

_MARK = {"cache_control": {"type": "ephemeral"}}
_BATCHES = "/v1/messages/batches"


class _AnthropicWithoutEnvironment(anthropic.Anthropic):
    """Leaves out ANTHROPIC_CUSTOM_HEADERS, which the SDK would send to any address."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._custom_headers = options["default_headers"]


@contextmanager
def _as_faults() -> Iterator[None]:
    try:
        yield
    except anthropic.APIStatusError as error:
        raise Fault.of_response(error.response) from None
    except anthropic.APIConnectionError as error:
        raise Fault.of_silence(error) from None


class Anthropic(BatchProvider):
    """Claude, which gives no probabilities."""

    def __init__(self, endpoint: Endpoint, settings: ScorerSettings) -> None:
        super().__init__(endpoint, settings)
        is_own = is_configured(endpoint.url, "anthropic")
        sdk_class = anthropic.Anthropic if is_own else _AnthropicWithoutEnvironment
        # Given any key, the SDK looks for no other credentials.
        key = endpoint.key or "none"
        self._sdk = sdk_class(
            base_url=endpoint.url,
            api_key=key,
            default_headers={"Authorization": f"Bearer {key}"},
            http_client=self.connection(),
            timeout=settings.timeout,
            max_retries=0,
        )

    @staticmethod
    def request(body: Body) -> Body:
        messages = [
            {"role": role, "content": content_of(pieces, "text", _MARK)}
            for role, pieces in in_pieces(body["messages"], body.get(CACHED_OPENING, 0))
        ]
        system = messages.pop(0)["content"] if messages[0]["role"] == "system" else None
        fields = present(
            model=body["model"],
            system=system,
            messages=messages,
            max_tokens=reply_limit(body),
            temperature=body.get("temperature"),
        )
        return fields | passed_through(body)

    def send(self, request: Body) -> VendorResponse:
        with _as_faults():
            response = self._sdk.post("/v1/messages", body=request, cast_to=httpx2.Response)
        return VendorResponse(response.json(), response.headers)

    def read(self, content: Any) -> Completion:
        blocks = content["content"]
        said = "".join(block["text"] for block in blocks if block["type"] == "text")
        called = [json.dumps(block["input"]) for block in blocks if block["type"] == "tool_use"]
        usage = content.get("usage") or {}
        writes = usage.get("cache_creation_input_tokens") or 0
        reads = usage.get("cache_read_input_tokens") or 0
        sent = (usage.get("input_tokens") or 0) + writes + reads
        return Completion(
            "\n".join(filter(None, [said, *called])),
            content.get("stop_reason") or "",
            TokenCounts(sent, usage.get("output_tokens"), None, writes, reads),
            model=content.get("model") or "",
        )

    def models(self) -> list[ListedModel]:
        with _as_faults():
            return [ListedModel(model.id) for model in self._sdk.models.list()]

    def submit(self, name: str, requests: Mapping[str, Body]) -> str:
        listed: Any = [{"custom_id": key, "params": params} for key, params in requests.items()]
        with _as_faults():
            return self._sdk.messages.batches.create(requests=listed).id

    def search(self, name: str, size: int, since: float) -> list[str]:
        """A batch has no name here, so only its time and size can tell."""
        alike = []
        with _as_faults():
            for batch in self._sdk.messages.batches.list(limit=100):
                if batch.created_at.timestamp() < since:
                    break
                if sum(batch.request_counts.model_dump().values()) == size:
                    alike.append(batch.id)
        return alike

    def has_ended(self, batch_id: str) -> bool:
        with _as_faults():
            return self._sdk.messages.batches.retrieve(batch_id).processing_status == "ended"

    def results(self, batch_id: str) -> Iterable[tuple[str, Any | Fault]]:
        # The SDK's own method would take the key to whatever address the batch names.
        with _as_faults():
            response = self._sdk.get(f"{_BATCHES}/{batch_id}/results", cast_to=httpx2.Response)
        for line in filter(bytes.strip, response.content.splitlines()):
            entry = json.loads(line)
            result = entry["result"]
            if result["type"] == "succeeded":
                yield entry["custom_id"], result["message"]
            else:
                yield entry["custom_id"], Fault(None, result.get("error") or result["type"])

    def cancel(self, batch_id: str) -> None:
        with _as_faults():
            self._sdk.messages.batches.cancel(batch_id)

    def delete(self, batch_id: str) -> None:
        with _as_faults():
            self._sdk.messages.batches.delete(batch_id)
