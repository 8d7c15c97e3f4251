"""A response with what is known about it. Only `response` ever reaches a model."""

from xai_core.base.frozen import Frozen
from xai_core.text.response import Response

DEFAULT_ITEM = "Item 1"


class Facts(Frozen):
    """Each mapping is from a column's name to its value."""

    human: dict[str, float] = {}
    # Machine scores that were produced elsewhere.
    outside: dict[str, float] = {}
    groups: dict[str, str] = {}
    # The true class, where the task is to classify.
    label: str | None = None


class Entry(Frozen):
    key: str
    response: Response
    item: str = DEFAULT_ITEM
    facts: Facts = Facts()
