"""OpenAI's Responses protocol."""

from typing import Any

from xai_core.scorers.api.completion import Completion, Token, TokenCounts
from xai_core.scorers.api.providers.base import passed_through, present
from xai_core.scorers.api.providers.openai_sdk import OpenAiProvider, cache_fields, marked_messages
from xai_core.scorers.api.request_body import Body, reply_limit


class OpenAiResponses(OpenAiProvider):
    """The same models as in the chat protocol, and some that are offered only here."""

    path = "/responses"
    batch_path = "/v1/responses"

    @staticmethod
    def request(body: Body) -> Body:
        fields = present(
            model=body["model"],
            input=marked_messages(body, "input_text"),
            max_output_tokens=reply_limit(body),
            temperature=body.get("temperature"),
            top_logprobs=body.get("top_logprobs"),
            include=["message.output_text.logprobs"] if body.get("logprobs") else None,
            store=False,
        )
        return fields | cache_fields(body) | passed_through(body)

    def read(self, content: Any) -> Completion:
        items = content["output"]
        parts = [part for item in items if item["type"] == "message" for part in item["content"]]
        texts = [part for part in parts if part["type"] == "output_text"]
        said = "".join(part["text"] for part in texts)
        called = [item["arguments"] for item in items if item["type"] == "function_call"]
        usage = content.get("usage") or {}
        details = usage.get("input_tokens_details") or {}
        return Completion(
            "\n".join(filter(None, [said, *called])),
            (content.get("incomplete_details") or {}).get("reason") or content.get("status", ""),
            TokenCounts(
                usage.get("input_tokens"),
                usage.get("output_tokens"),
                usage.get("total_tokens"),
                details.get("cache_write_tokens"),
                details.get("cached_tokens"),
            ),
            model=content.get("model") or "",
            refusal="".join(part["refusal"] for part in parts if part["type"] == "refusal"),
            tokens=[Token(**token) for part in texts for token in part.get("logprobs") or ()],
            error=content.get("error"),
        )
