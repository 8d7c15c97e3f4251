"""The example answers that a rubric gives among its levels' descriptors."""

import re
from typing import NamedTuple

from xai_core.rubric.dimension import Dimension
from xai_core.rubric.length import word_count

_LEAD_IN = r"(?i:(?:for )?(?:example|sample|e\.g\.)(?: (?:answer|response|reply|quote))?s?[:,]? *)"
_QUOTED = r"[\"“][^\"”]+[\"”]"
_SPOKEN = r"(?:I|We|My|Our)\b[^\n]+"
# A lead-in alone is not enough, as in "Uses a visual aid, for example a chart".
_ANNOUNCED = re.compile(rf"\(?{_LEAD_IN}(?P<answer>{_QUOTED}|{_SPOKEN})\)?\.?")
# As a table's column of examples leaves them.
_OWN_LINE = re.compile(rf"\n[-*• ]*(?P<answer>{_QUOTED}|{_SPOKEN})(?=\n|$)")
_FEWEST_WORDS = 3


class Described(NamedTuple):
    """A level's descriptor, parted into what it asks for and the answers that illustrate it."""

    description: str
    examples: list[str]


def without_examples(descriptor: str) -> Described:
    examples = []

    def taken_out(match: re.Match[str]) -> str:
        answer = match["answer"].strip('"“”) ')
        if word_count(answer) < _FEWEST_WORDS:
            return match[0]
        examples.append(answer)
        return ""

    description = _ANNOUNCED.sub(taken_out, descriptor)
    # A rubric for rating oneself is in the first person throughout.
    if not re.match(_SPOKEN, description):
        description = _OWN_LINE.sub(taken_out, description)
    description = description.strip(" ,;\n")
    return Described(description, examples) if description else Described(descriptor, [])


def examples_of(dimension: Dimension) -> list[tuple[str, float]]:
    """Each with the score of its level."""
    return [
        (example, level.score)
        for level in dimension.levels
        for example in without_examples(level.descriptor).examples
    ]
