"""Google's Gemini protocol, with an API key."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx2
from google import genai
from google.genai import errors, types

from xai_core.scorers.api.completion import Completion, Token, TokenCounts
from xai_core.scorers.api.endpoint import Endpoint
from xai_core.scorers.api.faults import Fault
from xai_core.scorers.api.providers.base import (
    ListedModel,
    Provider,
    VendorResponse,
    passed_through,
    present,
)
from xai_core.scorers.api.request_body import Body, reply_limit
from xai_core.scorers.settings import ScorerSettings

_ROLES = {"user": "user", "assistant": "model"}


@contextmanager
def _as_faults() -> Iterator[None]:
    try:
        yield
    except errors.APIError as error:
        # A wrong key comes with the status of a bad request.
        status = 401 if "API key not valid" in str(error.details) else error.code
        raise Fault(status, error.details, error.response.headers) from None
    except httpx2.TransportError as error:
        raise Fault.of_silence(error) from None


class Gemini(Provider):
    """It caches a shared opening without being asked."""

    def __init__(self, endpoint: Endpoint, settings: ScorerSettings) -> None:
        super().__init__(endpoint, settings)
        options = types.HttpOptions(
            base_url=endpoint.url,
            timeout=round(1000 * settings.timeout),
            httpx_client=self.connection(),
        )
        # Given any key, and told that this is not Vertex, the SDK looks for no other credentials.
        self._sdk = genai.Client(
            vertexai=False, api_key=endpoint.key or "none", http_options=options
        )

    @staticmethod
    def request(body: Body) -> Body:
        system = None
        contents = []
        for message in body["messages"]:
            parts = [{"text": message["content"]}]
            if message["role"] == "system":
                system = {"parts": parts}
            else:
                contents.append({"role": _ROLES[message["role"]], "parts": parts})
        typed = passed_through(body)
        generation = present(
            maxOutputTokens=reply_limit(body),
            temperature=body.get("temperature"),
            responseLogprobs=body.get("logprobs"),
            logprobs=body.get("top_logprobs"),
        )
        generation |= typed.pop("generationConfig", {})
        fields = present(systemInstruction=system, contents=contents, generationConfig=generation)
        return fields | typed

    def send(self, request: Body) -> VendorResponse:
        fields = {name: value for name, value in request.items() if name != "contents"}
        config = types.GenerateContentConfig(
            http_options=types.HttpOptions(extra_body=fields),
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
            should_return_http_response=True,
        )
        with _as_faults():
            response = self._sdk.models.generate_content(
                model=self.settings.served_as, contents=request["contents"], config=config
            ).sdk_http_response
        assert response
        return VendorResponse(json.loads(response.body or ""), response.headers or {})

    def read(self, content: Any) -> Completion:
        blocked = (content.get("promptFeedback") or {}).get("blockReason")
        candidate: Body = {"finishReason": "safety"} if blocked else content["candidates"][0]
        parts = (candidate.get("content") or {}).get("parts") or []
        said = "".join(part.get("text", "") for part in parts if not part.get("thought"))
        called = [json.dumps(p["functionCall"].get("args")) for p in parts if "functionCall" in p]
        usage = content.get("usageMetadata") or {}
        return Completion(
            "\n".join(filter(None, [said, *called])),
            candidate.get("finishReason", "").lower(),
            TokenCounts(
                usage.get("promptTokenCount"),
                usage.get("candidatesTokenCount", 0) + usage.get("thoughtsTokenCount", 0),
                usage.get("totalTokenCount"),
                cache_reads=usage.get("cachedContentTokenCount"),
            ),
            model=content.get("modelVersion") or "",
            tokens=_tokens(candidate.get("logprobsResult") or {}),
        )

    def models(self) -> list[ListedModel]:
        with _as_faults():
            names = [model.name or "" for model in self._sdk.models.list()]
        return [ListedModel(name.removeprefix("models/")) for name in names]


def _tokens(logprobs: Body) -> list[Token]:
    def token(candidate: Body, others: list[Body]) -> Token:
        # This protocol leaves out a field that is 0.
        return Token(
            token=candidate.get("token", ""),
            logprob=candidate.get("logProbability", 0.0),
            top_logprobs=[token(other, []) for other in others],
        )

    steps = zip(
        logprobs.get("chosenCandidates", []), logprobs.get("topCandidates", []), strict=False
    )
    return [token(chosen, top.get("candidates", [])) for chosen, top in steps]
