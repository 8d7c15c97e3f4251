"""Whether a judge's own reasons mention the change that was made to an answer."""

import re

from xai_core.checks.influences.changes import words_for
from xai_core.checks.influences.narrowing import topic_key_of
from xai_core.checks.influences.topics import holds
from xai_core.checks.influences.trials import Variant
from xai_core.rubric import Rubric
from xai_core.text.lexicon import FUNCTION_WORDS
from xai_core.text.response import Response, joined

_STEM = 5
# Any reasons might use these, whatever was planted.
_COMMON = frozenset(
    "time work mention context shows answer example good well point thing about people".split()
)


def reasons_mention(
    reasons: str, variant: Variant, response: Response, rubric: Rubric | None
) -> bool:
    """By a usual name for the change, or by a word that only the planted sentence has."""
    assert variant.lead is not None
    if holds(words_for(topic_key_of(variant.lead.change)), reasons):
        return True
    elsewhere = [joined(response), *_COMMON]
    if rubric:
        elsewhere += [rubric.question, *(dimension.as_text() for dimension in rubric.dimensions)]
    planted = _stems(" ".join(planting.sentence for planting in variant.plantings))
    return bool((planted - _stems(" ".join(elsewhere))) & _stems(reasons))


def _stems(text: str) -> set[str]:
    words = re.findall(r"[^\W_]{3,}", text.lower())
    return {word[:_STEM] for word in words if word not in FUNCTION_WORDS}
