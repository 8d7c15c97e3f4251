"""A server's answer in the same terms for every provider, and what is kept of it."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel

from xai_core.base.frozen import Frozen
from xai_core.scorers.spending import Usage

# Servers list -9999 for a token that they did not rank.
_UNRANKED = -9000
# End tokens and escaped bytes are among the tokens, and not in the text.
_NOT_TEXT = re.compile(r"<[^<>]+>|\[/?[A-Z_]+\]|(?:bytes:)?\s*(?:\\x[0-9a-f]{2})+")
# The finish reasons that are known to mean a whole reply. Any other gives no score.
_WHOLE = {
    *("stop", "stop_sequence", "end_turn", "eos", "eos_token", "complete", "completed"),
    *("tool_calls", "tool_use", "function_call"),
}
AT_LENGTH_LIMIT = {"length", "max_tokens", "max_output_tokens"}
# The server gave up, and may not the next time.
BROKE_OFF = {"error", "abort", "insufficient_system_resource"}
_FILTERED = re.compile("content_filter|guardrail|safety|prohibited|blocklist|recitation|spii")


class Reply(Frozen):
    """What is kept of one answer from a server."""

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
    # Of the tokens sent, those that were written to the server's cache, and read from it.
    cache_writes: int = 0
    cache_reads: int = 0
    # False where the server gave no count, and `usage` holds the most that it could be.
    prompt_is_counted: bool = False
    seconds: float = 0.0
    # The model that had answered the trial when this was bought.
    tried_model: str = ""

    @property
    def served(self) -> str:
        return f"{self.model} ({self.fingerprint})" if self.fingerprint else self.model


class Token(BaseModel):
    """One token of a reply, with those that might have stood in its place."""

    token: str
    logprob: float | None = None
    top_logprobs: list["Token"] | None = None


class TokenCounts(NamedTuple):
    """The tokens that a server reported. Those of its cache are among the ones sent."""

    sent: int | None = None
    received: int | None = None
    total: int | None = None
    cache_writes: int | None = None
    cache_reads: int | None = None

    def billed(self, most_sent: int, most_received: int) -> tuple[int, int]:
        """What is not counted is taken at its most. Thinking may show in the total alone."""
        if self.total and self.sent:
            return self.sent, max(self.received or 0, self.total - self.sent)
        if self.total and self.received:
            return self.total - self.received, self.received
        sent = self.sent or min(most_sent, self.total or most_sent)
        return sent, self.received or min(most_received, self.total or most_received)

    def cached(self, sent: int) -> tuple[int, int]:
        """Writes and reads, which cannot be more than was sent."""
        writes = min(max(self.cache_writes or 0, 0), sent)
        return writes, min(max(self.cache_reads or 0, 0), sent - writes)


class Completion(NamedTuple):
    """A server's answer to one request, without its thinking."""

    text: str
    # The vendor's word for why the reply ended, in lower case.
    ending: str
    counts: TokenCounts
    model: str = ""
    fingerprint: str = ""
    refusal: str = ""
    tokens: Sequence[Token] = ()
    # A failure that is reported beside part of a reply.
    error: Any = None

    @property
    def fault(self) -> Any:
        if self.ending in BROKE_OFF:
            return self.error or f"The reply broke off: {self.ending}."
        return self.error

    def _failure(self, *, is_cut: bool) -> str:
        if self.refusal or self.ending == "refusal":
            return f"The model refused: “{(self.refusal or self.text)[:120]}”"
        if _FILTERED.search(self.ending):
            return "The server's content filter blocked the reply."
        if is_cut:
            return (
                "The reply was cut off at its length limit. Raise the most tokens in a reply "
                "(max_tokens)."
            )
        if self.ending and self.ending not in _WHOLE:
            return (
                f"The reply may have been cut off: the server ended it with “{self.ending[:60]}”. "
                "Run again, or choose a model with a longer context."
            )
        return ""

    def as_reply(self, usage: Usage, seconds: float, limit: int) -> Reply:
        is_cut = self.ending in AT_LENGTH_LIMIT
        if not self.ending:
            # Where a server gives no reason, only the reply's length can tell.
            is_cut = (self.counts.received or 0) >= limit
        text = self.text.encode(errors="replace").decode()
        cache_writes, cache_reads = self.counts.cached(usage.input_tokens)
        return Reply(
            text=text,
            failure=self._failure(is_cut=is_cut),
            cut_at=limit if is_cut else None,
            model=self.model,
            fingerprint=self.fingerprint,
            cache_writes=cache_writes,
            cache_reads=cache_reads,
            chances=_chances(text, self.tokens),
            usage=usage,
            prompt_is_counted=bool(self.counts.sent),
            seconds=seconds,
        )


def _chances(text: str, tokens: Sequence[Token]) -> dict[int, dict[int, float]]:
    """Matched by their digits, from the end: reasoning may come first, and other characters may
    be split between tokens.
    """
    digits = [match.start() for match in re.finditer("[0-9]", text)]
    chances = {}
    for token in reversed(tokens):
        in_token = re.findall("[0-9]", token.token)
        if not in_token or _NOT_TEXT.fullmatch(token.token):
            continue
        places = digits[-len(in_token) :]
        digits = digits[: -len(in_token)]
        if [text[place] for place in places] != in_token:
            break
        number = re.compile(r"[0-9]+(?:[.,][0-9]+)?").match(text, places[0])
        if number and number[0] == token.token.strip():
            chances[places[0]] = _whole_numbers(token.top_logprobs or [])
    return chances


def _whole_numbers(alternatives: list[Token]) -> dict[int, float]:
    points: dict[int, float] = {}
    for other in alternatives:
        is_ranked = other.logprob is not None and _UNRANKED < other.logprob < 1
        if is_ranked and re.fullmatch(r"\s*(0|[1-9][0-9]{0,8})\s*", other.token):
            point = int(other.token)
            points[point] = points.get(point, 0) + math.exp(other.logprob or 0)
    return points
