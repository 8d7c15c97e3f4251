"""Prompt caching: the opening that all of a judge's requests share is marked, and so is cheaper.

A mark falls between two parts of a message. No character is added, dropped or moved.
"""

import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from xai_core.scorers.api.conversation import Conversation, Messages
from xai_core.scorers.api.vendors import VENDORS
from xai_core.scorers.settings import ScorerSettings

# A field of our own in a body, which is never sent: how many of its characters are to be cached.
CACHED_OPENING = "cached_opening"
# No vendor caches fewer than about this many characters.
_SHORTEST = 2_000
# What OpenAI's models that take marks charge for a read, against an ordinary token.
_MARKED_READ_SHARE = 0.1


class MessagePart(NamedTuple):
    """Part of a message's text."""

    text: str
    ends_opening: bool = False


def needs_marks(settings: ScorerSettings) -> bool:
    pattern = VENDORS[settings.vendor].marked_models
    return pattern is not None and bool(re.search(pattern, settings.served_as))


def shared_opening(conversation: Conversation) -> int:
    """The characters before the answer, or 0 if they are too few to be cached."""
    first, second = (
        conversation.about(tuple(segment._replace(text=text) for segment in conversation.sample))
        for text in "ab"
    )
    length = 0
    for one, other in zip(first, second, strict=True):
        if one == other:
            length += len(one["content"])
            continue
        shared = os.path.commonprefix([one["content"], other["content"]])  # noqa: RUF071
        # Some vendors refuse a blank part, so a line stays with the answer, which may be empty.
        head = shared[: shared.rstrip().rfind("\n") + 1]
        length += len(head) if head.strip() else 0
        break
    return length if length >= _SHORTEST else 0


def in_pieces(messages: Messages, opening: int) -> list[tuple[str, list[MessagePart]]]:
    """Each message's role and text, which is in two pieces where the opening ends inside it."""
    split = []
    for message in messages:
        text = message["content"]
        pieces = [MessagePart(text, ends_opening=0 < opening == len(text))]
        if 0 < opening < len(text):
            pieces = [MessagePart(text[:opening], ends_opening=True), MessagePart(text[opening:])]
        split.append((message["role"], pieces))
        opening -= len(text)
    return split


def content_of(pieces: Sequence[MessagePart], part_type: str, mark: dict[str, Any]) -> Any:
    """A message's content as OpenAI and Anthropic take it: plain text, unless it is marked."""
    if not pieces[0].ends_opening:
        return pieces[0].text
    parts = [{"type": part_type, "text": piece.text} for piece in pieces]
    return [parts[0] | mark, *parts[1:]]


def cache_read_share(settings: ScorerSettings, *, is_marked: bool) -> float:
    """What a cached token is taken to cost where its price is not given."""
    return VENDORS[settings.vendor].cache_read_share or (_MARKED_READ_SHARE if is_marked else 1.0)
