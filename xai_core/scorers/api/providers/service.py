"""A team's own scoring service: JSON is posted to an address, and JSON comes back."""

import json
from typing import Any

import httpx2

from xai_core.base.errors import XaiError
from xai_core.scorers.api.completion import Completion, TokenCounts
from xai_core.scorers.api.endpoint import Endpoint
from xai_core.scorers.api.faults import Fault
from xai_core.scorers.api.providers.base import Provider, VendorResponse
from xai_core.scorers.api.request_body import Body
from xai_core.scorers.settings import KEY_PLACE, ScorerSettings


class Service(Provider):
    """Its one message is the filled-in JSON body, and its reply is the whole response."""

    def __init__(self, endpoint: Endpoint, settings: ScorerSettings) -> None:
        super().__init__(endpoint, settings)
        headers = dict(settings.headers)
        has_place = any(KEY_PLACE in value for value in headers.values())
        if has_place and not endpoint.key:
            raise XaiError(f"A header has a place for the key, {KEY_PLACE}. Enter the key.")
        if endpoint.key and not has_place:
            headers["Authorization"] = f"Bearer {KEY_PLACE}"
        self._headers = {n: value.replace(KEY_PLACE, endpoint.key) for n, value in headers.items()}
        self._connection = self.connection()

    @staticmethod
    def request(body: Body) -> Body:
        request: Body = json.loads(body["messages"][-1]["content"])
        return request

    def send(self, request: Body) -> VendorResponse:
        try:
            response = self._connection.post(self.endpoint.url, json=request, headers=self._headers)
        except httpx2.RequestError as error:
            raise Fault.of_silence(error) from None
        if not response.is_success:
            raise Fault.of_response(response)
        return VendorResponse(response.json(), response.headers)

    def read(self, content: Any) -> Completion:
        fields = content if isinstance(content, dict) else {}
        text = json.dumps(content, ensure_ascii=False)
        if self.endpoint.key:
            # A service may echo its request, and replies are stored.
            text = text.replace(self.endpoint.key, "[key]") if len(self.endpoint.key) > 7 else text
        model = fields.get("model")
        return Completion(
            text,
            "stop",
            TokenCounts(),
            model=model if isinstance(model, str) else "",
            error=fields.get("error"),
        )
