"""Prompts as parts, so that a user's text is never read as template or control tokens."""

import re
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from xai_core.base.errors import XaiError
from xai_core.rubric import Rubric
from xai_core.text.response import PLAIN_SEGMENT, Response, Segment, lead_ins

# {name}, and as other tools write it: ${name}, {{ name }} or {{{name}}}. A backslash before one
# keeps it as typed.
_PLACE = re.compile(
    r"(?P<escape>\\)?(?P<typed>\$?(?P<three>\{(?=\{\{))?(?P<two>\{)?"
    r"\{ *(?P<name>[^\W\d][\w.]*) *\}(?(two)\})(?(three)\}))"
)
RUBRIC_PLACES = ("rubric", "question", "question_block", "low", "high")
# The places of a response that is a pair of texts.
PAIR = ("premise", "hypothesis")
# Stands in for the response wherever a prompt is shown or recorded.
PLACEHOLDER: Response = (Segment(PLAIN_SEGMENT, "{response}"),)


class PromptPart(NamedTuple):
    """A stretch of a prompt."""

    text: str
    # The index of the response's segment that this text is.
    segment: int | None = None
    # Only the model's own scaffolding may hold control tokens.
    control: bool = False
    # Where it starts in its segment.
    offset: int = 0


def text_of(parts: Sequence[PromptPart]) -> str:
    return "".join(part.text for part in parts)


def response_parts(response: Response) -> list[PromptPart]:
    leads = lead_ins(response)
    parts = []
    for number, segment in enumerate(response):
        parts += [PromptPart(leads[number]), PromptPart(segment.text, segment=number)]
    return parts


def fill(
    template: str, response: Response, fields: Mapping[str, str | PromptPart]
) -> list[PromptPart]:
    parts = filled(template, response, fields)
    require_shown(parts, response)
    return parts


def filled(
    template: str, response: Response, fields: Mapping[str, str | PromptPart]
) -> list[PromptPart]:
    """Fill `{response}`, `{<segment name>}` and `fields` in one pass. Other braces are kept."""
    places: dict[str, list[PromptPart]] = {
        name: [value if isinstance(value, PromptPart) else PromptPart(value)]
        for name, value in fields.items()
    }
    places |= {
        segment.name: [PromptPart(segment.text, segment=i)] for i, segment in enumerate(response)
    }
    places["response"] = response_parts(response)
    parts: list[PromptPart] = []
    cursor = 0
    for match in _PLACE.finditer(template):
        if match["escape"]:
            parts.append(PromptPart(template[cursor : match.start()] + match["typed"]))
            cursor = match.end()
        elif match["name"] in places:
            parts += [PromptPart(template[cursor : match.start()]), *places[match["name"]]]
            cursor = match.end()
    return [*parts, PromptPart(template[cursor:])]


def places_in(template: str) -> list[str]:
    """Their names, in order. The braces of "\\boxed{score}" are none, as they follow a command."""
    names = (
        match["name"]
        for match in _PLACE.finditer(template)
        if not match["escape"] and not re.search(r"\\[a-z]+$", template[: match.start()][-20:])
    )
    return list(dict.fromkeys(names))


def unknown_places(template: str, fields: Container[str]) -> list[str]:
    known = (PLAIN_SEGMENT, *PAIR)
    return [name for name in places_in(template) if name not in known and name not in fields]


def require_known_places(template: str, fields: Container[str]) -> None:
    """Sent as it stands, a place such as {output} would leave the judge without the answer."""
    if unknown := unknown_places(template, fields):
        typed = ", ".join(f"{{{name}}}" for name in unknown)
        raise XaiError(
            f"Rubric Lens cannot fill in the prompt's {typed}. Write {{response}} for the answer, "
            "{rubric} for the rubric or {question} for the question, or type the text itself. To "
            f"send the braces as they stand, write \\{{{unknown[0]}}}."
        )


def with_places_settled(template: str, meanings: Mapping[str, str | None]) -> str:
    """Each named place becomes the one that it stands for, or with None stays as typed."""

    def settled(match: re.Match[str]) -> str:
        if match["escape"] or match["name"] not in meanings:
            return match[0]
        meaning = meanings[match["name"]]
        return f"{{{meaning}}}" if meaning else f"\\{match[0]}"

    return _PLACE.sub(settled, template)


def require_shown(parts: Sequence[PromptPart], response: Response) -> None:
    shown = {part.segment for part in parts}
    hidden = [s.name for i, s in enumerate(response) if i not in shown and not s.context]
    if hidden and response != PLACEHOLDER:
        raise XaiError(
            f"The prompt has no place for the {hidden[0]}. Put {{{hidden[0]}}} where it belongs."
        )


def sample_for(template: str, text: str, fields: Container[str]) -> Response:
    """`text` as a response that fits this prompt, for trying a model out."""
    names = [name for name in places_in(template) if name not in fields]
    wanted = [PLAIN_SEGMENT] if PLAIN_SEGMENT in names or not names else names
    return tuple(Segment(name, text) for name in wanted)


def rubric_fields(
    rubric: Rubric | None, dimension: str | None, scale: tuple[float, float], *, verbatim: bool
) -> dict[str, str]:
    """A user's own prompt gets a one-dimension rubric exactly as it was pasted."""
    fields = {"low": f"{scale[0]:g}", "high": f"{scale[1]:g}", "question_block": ""}
    if rubric is not None:
        as_pasted = verbatim and rubric.source and len(rubric.dimensions) == 1
        fields["rubric"] = rubric.source if as_pasted else rubric.dimension(dimension).as_text()
        fields["question"] = rubric.question
        fields["question_block"] = f"Question:\n{rubric.question}\n\n" if rubric.question else ""
    return fields
