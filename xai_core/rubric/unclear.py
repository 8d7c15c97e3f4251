"""What a user is told when no reading of their rubric is sound."""

from textwrap import shorten

from xai_core.base.errors import XaiError
from xai_core.base.names import counted
from xai_core.rubric.audit import Doubt
from xai_core.rubric.choices import Choice
from xai_core.rubric.dimension import Dimension
from xai_core.rubric.plain_form import TEMPLATE

_DOUBTS_SHOWN = 3
_LINES_SHOWN = 4


class UnclearRubric(XaiError):
    """No reading accounts for the text. A page can put `choices` and `doubts` to the user.
    `offered` is the reading that they can accept, if any.
    """

    def __init__(
        self,
        text: str,
        doubts: list[Doubt],
        choices: tuple[Choice, ...],
        offered: tuple[Dimension, ...],
    ) -> None:
        self.doubts = doubts
        self.choices = choices
        self.offered = offered
        reasons = [choice.question for choice in choices if choice.answer is None]
        reasons += ["\n".join([doubt.reason, *quoted_lines(text, doubt)]) for doubt in doubts]
        super().__init__(
            "\n".join(
                [
                    "The rubric cannot be read with certainty.",
                    *reasons[:_DOUBTS_SHOWN],
                    *_how_to_accept(offered),
                    "Paste it into the dashboard and point at its lines, or write it in this form, "
                    f"which always works:\n\n{TEMPLATE}",
                ]
            )
        )


def _how_to_accept(offered: tuple[Dimension, ...]) -> list[str]:
    if not offered:
        return []
    return [
        "It can be read as:",
        *(f"  {in_brief(dimension)}" for dimension in offered),
        "If that is all that it scores, pass accept=True, or --accept-rubric to a command. If not:",
    ]


def in_brief(dimension: Dimension) -> str:
    levels = counted(len(dimension.levels), "level") if dimension.levels else "no levels"
    return f"{dimension.name}: {dimension.low:g} to {dimension.high:g}, with {levels}"


def quoted_lines(text: str, doubt: Doubt) -> list[str]:
    lines = text.split("\n")
    quoted = [
        f"  Line {number}: {shorten(lines[number - 1], 80, placeholder=' …')}"
        for number in doubt.lines[:_LINES_SHOWN]
    ]
    more = len(doubt.lines) - _LINES_SHOWN
    return [*quoted, f"  and {more} more"] if more > 0 else quoted
