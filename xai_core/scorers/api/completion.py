"""A server's answer, in any of the shapes that compatible servers give, and what is kept of it."""

import math
import re
from typing import Any

from pydantic import BaseModel

from xai_core.base.frozen import Frozen
from xai_core.scorers.spending import Usage

# Servers list -9999 for a token that they did not rank.
_UNRANKED = -9000
# End tokens and escaped bytes are among the tokens, and not in the text.
_NOT_TEXT = re.compile(r"<[^<>]+>|\[/?[A-Z_]+\]|(?:bytes:)?\s*(?:\\x[0-9a-f]{2})+")


class Reply(Frozen):
    text: str = ""
    # Why no score may be read from it, whatever its text.
    failure: str = ""
    # The limit of tokens at which it was cut off.
    cut_at: int | None = None
    model: str = ""
    fingerprint: str = ""
    # For each whole number that is one token, by its place in the text: what else it might be.
    chances: dict[int, dict[int, float]] = {}
    usage: Usage = Usage()
    # False where the server gave no count, and `usage` holds the most that it could be.
    prompt_is_counted: bool = False
    seconds: float = 0.0
    # The model that had answered the trial when this was bought.
    tried_model: str = ""

    @property
    def served(self) -> str:
        return f"{self.model} ({self.fingerprint})" if self.fingerprint else self.model


class _Token(BaseModel):
    token: str
    logprob: float | None = None
    top_logprobs: list["_Token"] | None = None


class _Logprobs(BaseModel):
    content: list[_Token] | None = None


class _Message(BaseModel):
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
        called = (
            str((c.get("function") or {}).get("arguments", "")) for c in self.tool_calls or ()
        )
        return "\n".join(filter(None, [said, *called])).encode(errors="replace").decode()


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None
    error: Any = None


class _Counts(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class Completion(BaseModel):
    choices: list[_Choice] | None = None
    usage: _Counts | None = None
    model: str | None = None
    system_fingerprint: str | None = None
    error: Any = None

    @property
    def first(self) -> _Choice:
        return self.choices[0] if self.choices else _Choice()

    @property
    def fault(self) -> Any:
        """A failure that is reported beside part of a reply."""
        first = self.first
        return self.error or first.error or "It broke off." * (first.finish_reason == "error")

    def billed_tokens(self, most_sent: int, most_received: int) -> tuple[int, int]:
        """What is not counted is taken at its most. Thinking may show in the total alone."""
        counts = self.usage or _Counts()
        sent, received, total = counts.prompt_tokens, counts.completion_tokens, counts.total_tokens
        if total and sent:
            return sent, max(received or 0, total - sent)
        if total and received:
            return total - received, received
        most_sent, most_received = (min(most, total or most) for most in (most_sent, most_received))
        return sent or most_sent, received or most_received

    def as_reply(self, usage: Usage, seconds: float, limit: int) -> Reply:
        choice = self.first
        message, is_cut = choice.message or _Message(), choice.finish_reason == "length"
        failures = {
            f"The model refused: “{(message.refusal or '')[:120]}”": message.refusal,
            "The server's content filter blocked the reply.": "content_filter"
            in (choice.finish_reason or ""),
            "The reply was cut off at its length limit. Raise the reply's tokens.": is_cut,
        }
        return Reply(
            text=message.text,
            failure=next((why for why, applies in failures.items() if applies), ""),
            cut_at=limit if is_cut else None,
            model=self.model or "",
            fingerprint=self.system_fingerprint or "",
            chances=_chances(message.text, (choice.logprobs and choice.logprobs.content) or []),
            usage=usage,
            prompt_is_counted=bool(self.usage and self.usage.prompt_tokens),
            seconds=seconds,
        )


def _chances(text: str, tokens: list[_Token]) -> dict[int, dict[int, float]]:
    """Matched by their digits, from the end: reasoning may come first, and other characters may
    be split between tokens.
    """
    digits, found = [match.start() for match in re.finditer("[0-9]", text)], {}
    for token in reversed(tokens):
        own = re.findall("[0-9]", token.token)
        if not own or _NOT_TEXT.fullmatch(token.token):
            continue
        places, digits = digits[-len(own) :], digits[: -len(own)]
        if [text[place] for place in places] != own:
            break
        number = re.compile(r"[0-9]+(?:[.,][0-9]+)?").match(text, places[0])
        if number and number[0] == token.token.strip():
            found[places[0]] = _whole_numbers(token.top_logprobs or [])
    return found


def _whole_numbers(alternatives: list[_Token]) -> dict[int, float]:
    points: dict[int, float] = {}
    for other in alternatives:
        is_ranked = other.logprob is not None and _UNRANKED < other.logprob < 1
        if is_ranked and re.fullmatch(r"\s*(0|[1-9][0-9]{0,8})\s*", other.token):
            point = int(other.token)
            points[point] = points.get(point, 0) + math.exp(other.logprob or 0)
    return points
