"""OpenAI's chat protocol, in any of the shapes that compatible servers give it."""

from typing import Any

from pydantic import BaseModel

from xai_core.scorers.api.caching import CACHED_OPENING
from xai_core.scorers.api.completion import (
    AT_LENGTH_LIMIT,
    BROKE_OFF,
    Completion,
    Token,
    TokenCounts,
)
from xai_core.scorers.api.providers.openai_sdk import OpenAiProvider, cache_fields, marked_messages
from xai_core.scorers.api.request_body import Body


class _Logprobs(BaseModel):
    """The reply's tokens, each with the likeliest alternatives."""

    content: list[Token] | None = None


class _Message(BaseModel):
    """What the model said, as one string or in parts."""

    content: str | list[dict[str, Any] | str] | None = None
    refusal: str | None = None
    tool_calls: list[dict[str, dict[str, Any] | Any]] | None = None

    @property
    def text(self) -> str:
        """Parts of other types hold reasoning. Scores may come as a tool's arguments."""
        parts = self.content if isinstance(self.content, list) else [self.content or ""]
        said = "".join(
            part if isinstance(part, str) else str(part.get("text") or "")
            for part in parts
            if isinstance(part, str) or part.get("type", "text") in ("text", "output_text")
        )
        functions = (call.get("function") or {} for call in self.tool_calls or ())
        called = (str(function.get("arguments", "")) for function in functions)
        return "\n".join(filter(None, [said, *called]))


class _Choice(BaseModel):
    """One reply, and why it ended. Only the first is read."""

    message: _Message | None = None
    finish_reason: str | None = None
    # The provider's own reason, where a router has put it in OpenAI's terms.
    native_finish_reason: str | None = None
    logprobs: _Logprobs | None = None
    error: Any = None

    @property
    def ending(self) -> str:
        native = (self.native_finish_reason or "").lower()
        if native in (*AT_LENGTH_LIMIT, *BROKE_OFF, "model_length"):
            return native
        return (self.finish_reason or "").lower()


class _PromptDetails(BaseModel):
    """How many of the prompt's tokens were read from or written to the server's cache."""

    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class _Usage(BaseModel):
    """The tokens that the server bills for."""

    prompt_tokens_details: _PromptDetails | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class _Answer(BaseModel):
    """The whole body of a response."""

    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    model: str | None = None
    system_fingerprint: str | None = None
    # Who served it, behind a router.
    provider: Any = None
    error: Any = None


class OpenAiChat(OpenAiProvider):
    """OpenAI, vLLM, llama.cpp, Ollama, OpenRouter and the like."""

    path = "/chat/completions"
    batch_path = "/v1/chat/completions"

    @staticmethod
    def request(body: Body) -> Body:
        fields = {name: value for name, value in body.items() if name != CACHED_OPENING}
        return cache_fields(body) | fields | {"messages": marked_messages(body, "text")}

    def read(self, content: Any) -> Completion:
        answer = _Answer.model_validate(content)
        choice = _Choice() if answer.error else (answer.choices or [])[0]
        message = choice.message or _Message()
        usage = answer.usage or _Usage()
        details = usage.prompt_tokens_details or _PromptDetails()
        served_by = answer.provider if isinstance(answer.provider, str) else None
        return Completion(
            message.text,
            choice.ending,
            TokenCounts(
                usage.prompt_tokens,
                usage.completion_tokens,
                usage.total_tokens,
                details.cache_write_tokens,
                details.cached_tokens,
            ),
            model=answer.model or "",
            fingerprint=", ".join(filter(None, [served_by, answer.system_fingerprint])),
            refusal=message.refusal or "",
            tokens=(choice.logprobs and choice.logprobs.content) or (),
            error=answer.error or choice.error,
        )
