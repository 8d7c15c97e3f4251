"""A response: one string, or named segments of which some are context."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

from xai_core.base import limits
from xai_core.base.errors import XaiError

PLAIN_SEGMENT = "response"


class Segment(NamedTuple):
    """Context is shown to the model, and never perturbed or credited."""

    name: str
    text: str
    context: bool = False


Response = tuple[Segment, ...]
ResponseLike = str | Mapping[str, str] | Sequence[Segment]


def as_response(value: ResponseLike) -> Response:
    if isinstance(value, str):
        segments = [Segment(PLAIN_SEGMENT, value)]
    elif isinstance(value, Mapping):
        segments = [Segment(name, text) for name, text in value.items()]
    else:
        segments = [*cast(Sequence[Segment], value)] if isinstance(value, Sequence) else []
    if not segments or not all(
        isinstance(s, Segment) and isinstance(s.text, str) for s in segments
    ):
        raise XaiError(
            "A response must be a string, a mapping of names to strings, or a list of Segments; "
            f"got {type(value).__name__}."
        )
    limits.refuse_above(
        limits.RESPONSE_CHARACTERS,
        sum(len(segment.text) for segment in segments),
        "characters in the response",
        "Take one answer at a time.",
    )
    return tuple(segment._replace(text=well_formed(segment.text)) for segment in segments)


def well_formed(text: str) -> str:
    """Half an emoji, as a cut-off export can hold, cannot be stored or sent. It becomes �."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def digest(response: Response, salt: str = "") -> str:
    hashed = hashlib.sha256(salt.encode())
    for name, text, _ in response:
        hashed.update(f" {len(name)} {len(text)} {name}{text}".encode(errors="surrogatepass"))
    return hashed.hexdigest()


def fingerprint(response: Response) -> str:
    """The same for copies that differ only in spacing or letter case."""
    words = " ".join(s.text for s in response if not s.context).casefold().split()
    return digest((Segment("", " ".join(words)),))[:20]


def lead_ins(response: Response) -> list[str]:
    """What stands before each segment when the response is read as one text."""
    if len(response) == 1:
        return [""]
    return [("\n" if i else "") + f"{segment.name}: " for i, segment in enumerate(response)]


def joined(response: Response) -> str:
    return "".join(lead + s.text for lead, s in zip(lead_ins(response), response, strict=True))
