"""The number in a model's reply. A reply that does not plainly give one is a failure."""

import math
import re
from typing import NamedTuple

from xai_core.base.errors import ScoringError
from xai_core.scorers.labels import Scale

_NUMBER = r"(?<![\w.])(?P<number>[-−+]?(?:\d+(?:\.\d+)?|\.\d+))(?!\w|\.\d|,\d)"
_OUT_OF = r"(?:\**\s*(?:/|out of)\s*(?P<top>\d+(?:\.\d+)?))?"
_VALUE = rf"{_NUMBER}(?![ \t]*(?:[-–]|to|or)[ \t]*\d){_OUT_OF}"
_LEAD = r"""(?:\s*\([^)\n]*\))?["'*\s]*(?:[:=>]|is|of|would be)?["'*\s\[]*(?:an? )?\**"""
_SCORE_WORDS = "score|rating|grade|mark|difficulty|discrimination"
_ALONE = rf"""^[ \t*#"'`(\[]*{_VALUE}(?: points?)?[ \t*"'`)\].%]*"""
# From the surest sign to the weakest. The first that is found decides.
_SIGNS = (
    rf"\b(?:final|overall|total) (?:{_SCORE_WORDS}){_LEAD}{_VALUE}",
    rf"""\b(?:{_SCORE_WORDS})(?:\s*\([^)\n]*\))?["'* ]*[:=>]["'*\s\[]*{_VALUE}""",
    rf"{_ALONE}$",
    rf"\b(?:{_SCORE_WORDS}){_LEAD}{_VALUE}",
    rf"\b(?:rate|score|give|award) (?:it|this|the)(?: \w+){{0,2}}? (?:as )?(?:an? )?\**{_VALUE}",
    rf"\A{_ALONE}(?: = | [-–—] |: )",
    rf"""\A[{{\s"*]*[a-z_ ]{{1,40}}["*]*:[\s"*]*{_VALUE}["*.\s}}]*\Z""",
)
_REFUSAL = re.compile(
    r"\W*(?:(?:I['’]m |I am )?sorry|I (?:can ?not|can['’]t|won['’]t|apologi[sz]e)"
    r"|I(?:['’]m| am) (?:unable|not able)|as an AI)\b",
    re.I,
)
_THINKING = re.compile(r"<think>.*?(?:</think>|\Z)", re.S)
# Servers list -9999 for a token that they did not rank.
_UNRANKED = -9000


class Token(NamedTuple):
    text: str
    # Each likely token in its place, with its log-probability.
    alternatives: list[tuple[str, float]]


class Found(NamedTuple):
    value: float
    start: int
    end: int


def find_score(reply: str, scale: Scale, label: str | None = None) -> Found:
    text = _THINKING.sub(lambda thought: "\n" * len(thought[0]), reply)
    quoted = "“" + " ".join(text.split())[:120] + "”"
    if not text.strip():
        raise ScoringError("The model's reply was empty.")
    if _REFUSAL.match(text):
        raise ScoringError(f"The model refused: {quoted}")
    signs = [rf"{re.escape(label.strip(' :'))}{_LEAD}{_VALUE}"] if label else _SIGNS
    matches = next(filter(None, (list(re.finditer(s, text, re.I | re.M)) for s in signs)), None)
    if not matches:
        raise ScoringError(f"The reply gives no score: {quoted}. Ask for the number alone.")
    values = sorted({float(match["number"].replace("−", "-")) for match in matches})
    if len(values) > 1:
        raise ScoringError(
            f"The reply gives several scores ({', '.join(f'{v:g}' for v in values)}). "
            "Set the score label to the words that stand before the right one."
        )
    last = matches[-1]
    if not scale[0] <= values[0] <= scale[1] or (last["top"] and float(last["top"]) != scale[1]):
        given = last["number"] + (f" out of {last['top']}" if last["top"] else "")
        raise ScoringError(
            f"The reply gives {given}, off the scale of {scale[0]:g} to {scale[1]:g}. "
            "Set the scale that the prompt asks for."
        )
    return Found(values[0], *last.span("number"))


def point_probabilities(
    reply: str, found: Found, tokens: list[Token], scale: Scale
) -> dict[int, float]:
    """Each scale point's probability at the score's token. Empty if the score is not one token."""
    # Counted from the end, since a reply's earlier characters may be split between tokens.
    after = len(reply.rstrip()) - found.end + _trailing_space(tokens)
    for token in reversed(tokens):
        after -= len(token.text)
        if after < 0:
            if token.text.strip() != reply[found.start : found.end]:
                break
            points: dict[int, float] = {}
            for text, logprob in token.alternatives:
                is_point = re.fullmatch(r"\s*(0|[1-9][0-9]*)\s*", text) and logprob > _UNRANKED
                if is_point and scale[0] <= int(text) <= scale[1]:
                    points[int(text)] = points.get(int(text), 0) + math.exp(logprob)
            return points
    return {}


def _trailing_space(tokens: list[Token]) -> int:
    spoken = "".join(token.text for token in tokens)
    return len(spoken) - len(spoken.rstrip())
