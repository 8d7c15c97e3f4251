"""A reading that a language model proposes. It counts only where it copies the text exactly."""

import re

from pydantic import BaseModel, FiniteFloat, ValidationError

from xai_core.base.errors import XaiError
from xai_core.rubric.audit import doubts_about, doubts_about_the_whole
from xai_core.rubric.draft import Draft
from xai_core.rubric.letters import all_letters, letters_of, words_of
from xai_core.rubric.marks import LevelLine
from xai_core.rubric.pointing import pieces_of
from xai_core.rubric.reading import Reading, tidied

_PROMPT = """\
Below is a scoring rubric. Do not score anything. Say how it is built, in JSON of this form:

{"question": "", "dimensions": [{"name": "", "low": 1, "high": 5,
  "levels": [{"score": 5, "label": "", "descriptor": ""}], "indicators": [""]}]}

A dimension is one thing that gets a score of its own. Bands for a total, examples and advice to
the assessor are no dimensions. Where dimensions share levels, repeat the levels for each. Copy
every text word for word from the rubric, and leave empty what it does not give. Reply with the
JSON alone.

The rubric:
"""


class _Level(BaseModel):
    """A level, as the model is asked to give it."""

    score: FiniteFloat
    label: str = ""
    descriptor: str = ""


class _Dimension(BaseModel):
    """A dimension, as the model is asked to give it."""

    name: str = ""
    low: FiniteFloat
    high: FiniteFloat
    levels: list[_Level] = []
    indicators: list[str] = []


class _Proposal(BaseModel):
    """The whole reply."""

    question: str = ""
    dimensions: list[_Dimension]


def prompt_for(text: str) -> str:
    return _PROMPT + text


def proposed_reading(text: str, reply: str) -> Reading:
    """Its doubts are the audit's, for the user to weigh. Any word that is new is an error."""
    try:
        proposal = _Proposal.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
    except ValidationError:
        raise XaiError("The judge's reply is no reading. Point at the lines instead.") from None
    drafts = [_draft_of(dimension) for dimension in proposal.dimensions]
    if all(draft.is_empty and not draft.name for draft in drafts):
        raise XaiError("The judge found no dimension. Point at the lines instead.")
    passages = [proposal.question]
    for draft in drafts:
        passages += [draft.name, *draft.indicators]
        passages += [words for level in draft.levels for words in (level.label, level.text)]
    source = f" {' '.join(words_of(text))} "
    for passage in filter(str.strip, passages):
        if f" {' '.join(words_of(passage))} " not in source:
            raise XaiError(
                f"The judge's reading is not used, since “{passage[:80]}” is not in the rubric "
                "word for word. Point at the lines instead."
            )
    read = all_letters(drafts) + letters_of(proposal.question)
    descriptors = {letters_of(level.text) for draft in drafts for level in draft.levels} - {""}
    unused = tuple(
        piece
        for piece in pieces_of(text)
        if letters_of(re.sub(r"^\W*\w+ \d\W", "", piece)) not in read
        if not any(descriptor in letters_of(piece) for descriptor in descriptors)
    )
    doubts = doubts_about(tidied(text), drafts, []) + doubts_about_the_whole(tidied(text), drafts)
    return Reading(drafts, proposal.question, unused=unused, doubts=tuple(doubts))


def _draft_of(dimension: _Dimension) -> Draft:
    levels = [
        LevelLine((level.score,), level.label, level.descriptor) for level in dimension.levels
    ]
    indicators = list(filter(str.strip, dimension.indicators))
    return Draft(dimension.name.strip(), (dimension.low, dimension.high), levels, indicators)
