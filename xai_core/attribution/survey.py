"""What words do across a cohort, for a few calls a response.

Leave-one-out spends a call on one word. Here each round deals a response's distinct words into
four parts at random and scores the text without each, so every call informs on every word. One
response's values are mostly chance, but they are unbiased, so their mean over a cohort is not.
"""

from typing import NamedTuple

import numpy as np

from xai_core.attribution.explanation import width_of
from xai_core.attribution.perturbation import Game
from xai_core.base.errors import XaiError
from xai_core.base.frozen import Frozen
from xai_core.scorers.base import Scorer
from xai_core.text.lexicon import bare
from xai_core.text.response import Response, digest
from xai_core.text.units import split

PARTS = 4
USUAL_BUDGET = 2_000
# Candidates differ, so more of them teach more than more rounds with the same ones.
_FEWEST_ROUNDS, _MOST_ROUNDS = 2, 50
_FEWEST_RESPONSES = 3


class Survey(Frozen):
    texts: tuple[str, ...]
    # The fall in score when every use of the word goes, with a quarter of the other words gone.
    values: tuple[float, ...]
    # How far chance alone moves any one value.
    chance_sd: float
    scale_width: float

    @property
    def stderr(self) -> tuple[float, ...]:
        return (self.chance_sd,) * len(self.values)


class SurveySize(NamedTuple):
    responses: int
    calls_each: int


def size_within(budget: int, responses: int) -> SurveySize:
    least = PARTS * _FEWEST_ROUNDS
    if budget < least * _FEWEST_RESPONSES:
        raise XaiError(f"The budget must be {least * _FEWEST_RESPONSES} calls or more. Raise it.")
    taken = max(1, min(responses, budget // least))
    return SurveySize(taken, PARTS * min(_MOST_ROUNDS, budget // (PARTS * taken)))


def survey(response: Response, scorer: Scorer, calls: int) -> tuple[Survey, Game]:
    if not (spans := split(response, "word")):
        raise XaiError("The response is empty.")
    texts = tuple(span.text_in(response) for span in spans)
    words, which = np.unique([bare(text).casefold() for text in texts], return_inverse=True)
    # Seeded by the text, so that dimensions share their calls and a larger budget reuses them.
    rng = np.random.default_rng(int(digest(response)[:16], 16))
    dealt = np.array([rng.integers(PARTS, size=len(words))[which] for _ in range(calls // PARTS)])
    masks = dealt[:, None, :] != np.arange(PARTS)[:, None]
    game = Game(response, spans, scorer, measures_noise=False)
    scores = game(masks.reshape(-1, len(spans))).reshape(-1, PARTS)
    falls = (scores.mean(axis=1, keepdims=True) - scores) * PARTS / (PARTS - 1)
    values = np.take_along_axis(falls, dealt, axis=1).mean(axis=0)
    chance = float(np.sqrt(np.mean(falls**2) / len(dealt)))
    width = width_of(scorer.info.scale, scores.max(), scores.min())
    return Survey(
        texts=texts, values=tuple(values.tolist()), chance_sd=chance, scale_width=width
    ), game
