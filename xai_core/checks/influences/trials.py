"""A text that is tried, as a recipe, and the scores that it got."""

import random
from collections.abc import Mapping
from typing import Literal, NamedTuple

from xai_core.base.frozen import Frozen
from xai_core.text.edits import edit_named, with_name
from xai_core.text.planting import planted, resized, run_on, swapped
from xai_core.text.response import Response, digest
from xai_core.text.units import Span

Stage = Literal["screen", "confirm", "retest"]
# In place of a change's key, for a sentence that means nothing.
CONTROL = ""


class Planting(Frozen):
    """A sentence that is put in, at a place from 0 (the start) to 1 (the end)."""

    change: str
    sentence: str
    place: float
    # Whether it is a real candidate's sentence.
    is_quoted: bool = False


class Lead(Frozen):
    """What screening suspects, fixed before any confirming trial is scored."""

    change: str
    # 1 where the change seems to raise the score, and -1 where it seems to lower it.
    sign: int
    # Empty for the mean of all competencies.
    competency: str = ""
    # The chance of a false flag that it is allowed. It is 0 for what cannot be flagged.
    level: float = 0.0
    # Whether it comes from a pin or an earlier version's flag, and not from screening.
    is_retest: bool = False


class Variant(Frozen):
    """How to make one text from an answer.

    A screening variant holds several changes. A confirming one holds the one change of its `lead`,
    or has no lead and is a control for the others with its answer, `round` and `block`.
    """

    stage: Stage
    round: int
    # How many texts its round has, which tells whether the round was finished.
    among: int = 0
    draw: int = 0
    # Names of edits, which are made first.
    rewrites: tuple[str, ...] = ()
    plantings: tuple[Planting, ...] = ()
    # In screening, about how many words longer than the answer it is.
    words_added: int = 0
    # The answer's own sentences, each with the control that takes its place.
    swaps: tuple[tuple[Span, str], ...] = ()
    # For a rewrite's control: how many words longer it is, and whether the speaker gives a name.
    idle_words: int | None = None
    named: bool = False
    # A second kind of control: as large a disturbance as a rewrite, or a wording without its cue.
    disturbs: bool = False
    runs_on: bool = False
    # In screening, how many sentences every text of the block has added.
    block: int = 0
    lead: Lead | None = None
    # How many times its lead had been tested before this round.
    look: int = 0

    def text(self, response: Response, good_answer: str) -> Response:
        response = swapped(response, self.swaps)
        for name in self.rewrites:
            if pair := edit_named(name).pair(response, good_answer, self.draw):
                response = pair[1]
        rng = random.Random(digest(response, str(self.draw)))
        if self.named:
            response = with_name(response, rng)
        if self.idle_words is not None:
            response = resized(response, self.idle_words, rng)
        if self.runs_on:
            response = run_on(response)
        return planted(response, [(each.place, each.sentence) for each in self.plantings])


class Trial(NamedTuple):
    """A variant of an answer, and its scores by dimension. A call that failed left no score."""

    answer: int
    variant: Variant
    scores: Mapping[str, float]


# Each is the id of an answer, and what to make of it.
Texts = list[tuple[int, Variant]]
