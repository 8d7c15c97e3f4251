"""Amazon Bedrock's Converse protocol, with an API key or else with AWS credentials."""

import json
import re
from typing import Any

import boto3
from botocore import UNSIGNED, exceptions
from botocore.config import Config

from xai_core.base.errors import XaiError
from xai_core.scorers.api.caching import CACHED_OPENING, MessagePart, in_pieces
from xai_core.scorers.api.completion import Completion, TokenCounts
from xai_core.scorers.api.endpoint import Endpoint, aws_region, is_configured
from xai_core.scorers.api.faults import Fault
from xai_core.scorers.api.providers.base import Provider, VendorResponse, passed_through, present
from xai_core.scorers.api.request_body import Body, reply_limit
from xai_core.scorers.settings import ScorerSettings

_OWN_ADDRESS = re.compile(
    r"https://bedrock-runtime(?:-fips)?\.([a-z]+(?:-[a-z]+)+-\d)\.amazonaws\.com"
)


class Bedrock(Provider):
    """Any model that Converse serves."""

    def __init__(self, endpoint: Endpoint, settings: ScorerSettings) -> None:
        super().__init__(endpoint, settings)
        at_amazon = _OWN_ADDRESS.fullmatch(endpoint.url)
        # The computer's AWS credentials, like a key, go only where they are meant for.
        may_sign = not endpoint.key and (at_amazon or is_configured(endpoint.url, "bedrock"))
        config = Config(
            signature_version="v4" if may_sign else UNSIGNED,
            retries={"total_max_attempts": 1},
            connect_timeout=settings.timeout,
            read_timeout=settings.timeout,
            max_pool_connections=settings.concurrency,
            proxies={} if endpoint.is_local else None,
            defaults_mode="legacy",
        )
        region = at_amazon[1] if at_amazon else aws_region() or "us-east-1"
        try:
            self._sdk = boto3.Session().client(
                "bedrock-runtime", region, endpoint_url=endpoint.url, config=config
            )
        except exceptions.BotoCoreError as error:
            raise _unusable(error) from None
        if endpoint.key:
            self._sdk.meta.events.register("before-send", self._add_key)

    def _add_key(self, request: Any, **_: Any) -> None:
        request.headers["Authorization"] = f"Bearer {self.endpoint.key}"

    @staticmethod
    def request(body: Body) -> Body:
        messages = [
            {"role": role, "content": _blocks(pieces)}
            for role, pieces in in_pieces(body["messages"], body.get(CACHED_OPENING, 0))
        ]
        system = messages.pop(0)["content"] if messages[0]["role"] == "system" else None
        typed = passed_through(body)
        inference = present(maxTokens=reply_limit(body), temperature=body.get("temperature"))
        inference |= typed.pop("inferenceConfig", {})
        fields = present(
            modelId=body["model"], system=system, messages=messages, inferenceConfig=inference
        )
        return fields | typed

    def send(self, request: Body) -> VendorResponse:
        try:
            content = self._sdk.converse(**request)
        except exceptions.ClientError as error:
            response = error.response["ResponseMetadata"]
            said = {name.lower(): value for name, value in error.response["Error"].items()}
            raise Fault(response["HTTPStatusCode"], said, response["HTTPHeaders"]) from None
        except (exceptions.ConnectionError, exceptions.HTTPClientError) as error:
            raise Fault.of_silence(error) from None
        except exceptions.ParamValidationError as error:
            raise Fault(400, str(error)) from None
        except exceptions.BotoCoreError as error:
            raise _unusable(error) from None
        return VendorResponse(content, content["ResponseMetadata"]["HTTPHeaders"])

    def read(self, content: Any) -> Completion:
        blocks = content["output"]["message"]["content"]
        said = "".join(block.get("text", "") for block in blocks)
        called = [json.dumps(block["toolUse"]["input"]) for block in blocks if "toolUse" in block]
        usage = content.get("usage") or {}
        writes = usage.get("cacheWriteInputTokens", 0)
        reads = usage.get("cacheReadInputTokens", 0)
        sent = usage.get("inputTokens", 0) + writes + reads
        return Completion(
            "\n".join(filter(None, [said, *called])),
            content.get("stopReason", ""),
            TokenCounts(sent, usage.get("outputTokens"), None, writes, reads),
        )


def _blocks(pieces: list[MessagePart]) -> list[Body]:
    blocks: list[Body] = []
    for piece in pieces:
        blocks.append({"text": piece.text})
        if piece.ends_opening:
            blocks.append({"cachePoint": {"type": "default"}})
    return blocks


def _unusable(error: Exception) -> XaiError:
    return XaiError(
        f"The AWS credentials cannot be used ({error}). Enter a Bedrock API key, or sign in to AWS."
    )
