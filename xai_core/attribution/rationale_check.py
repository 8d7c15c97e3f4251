"""A judge's stated reasons, put to the test: is each cited passage there, and did it matter?"""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np

from xai_core.attribution.perturbation import Game, Masks, scored_twice_if_need_be
from xai_core.attribution.removals import RemovalEffect, Removals
from xai_core.attribution.rescoring import DRAWS
from xai_core.base.errors import ScoringError, XaiError
from xai_core.base.frozen import Frozen
from xai_core.base.progress import Listener, Progress, ignore
from xai_core.scorers.api.replies.fields import json_fields
from xai_core.scorers.base import Scorer
from xai_core.scorers.function import ScoreFunction, as_scorer
from xai_core.text.citations import Citation, Match, citations_in
from xai_core.text.response import Response, ResponseLike, as_response
from xai_core.text.units import Span, split

if TYPE_CHECKING:
    import pandas as pd

Outcome = Literal[
    "cited and it mattered", "cited, no effect", "mattered, not cited", "not in the answer"
]

# How many random stretches a passage is compared with, and how often each is scored.
_CONTROLS = 5
_CONTROL_DRAWS = 2
# Errors that are widened for a two-sided 95% interval, in a one-sided test at 5%.
_ONE_SIDED = 1.645
# Of the scale. Nearly any removal moves a continuous score a little.
_SMALLEST_EFFECT = 0.025
# For a forecast, before the reasons are known.
_USUAL_CITATIONS = 4
_HOLDS_QUOTES = re.compile(r"(?i)quot|evidence|excerpt|passage|citation")
_DESCRIBES = re.compile(
    r"""(?i)["“]|\b(?:the (?:candidate|speaker|response|answer)|n/?a|none)\b|^(?:no|they|s?he)\b"""
)


class CheckedPassage(Frozen):
    """A passage, whether the reasons cite it, and what it did to the score."""

    quote: str
    # None for one that is not cited.
    match: Match | None
    spans: tuple[Span, ...]
    outcome: Outcome
    # The fall in score without it, and the usual fall without as many words from elsewhere.
    effect: float | None = None
    stderr: float | None = None
    chance: float | None = None
    # Whether it matters only once the other cited passages are gone, as they say the same.
    is_redundant: bool = False


class RationaleCheck(Frozen):
    """A judge's reasons for one score, with the test of each passage."""

    format: Literal[1] = 1
    response: Response
    rationale: str
    passages: tuple[CheckedPassage, ...]
    # Without all the cited passages at once, and without as many words from elsewhere.
    together: float | None = None
    together_chance: float | None = None
    calls: int
    served: dict[str, int] = {}

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        rows = [
            (
                passage.quote,
                bool(passage.spans),
                passage.spans[0].start if passage.spans else None,
                passage.spans[-1].end if passage.spans else None,
                passage.effect,
                passage.stderr,
                passage.chance,
                passage.outcome,
                passage.match,
                passage.is_redundant,
                self.response[passage.spans[0].segment].name if passage.spans else "",
            )
            for passage in self.passages
        ]
        names = "quote found start end effect stderr chance outcome match redundant segment"
        types = {"found": bool, "start": "Int64", "end": "Int64"}
        types |= dict.fromkeys(("effect", "stderr", "chance"), float)
        return pd.DataFrame(rows, columns=names.split()).astype(types)


def check_rationale(
    response: ResponseLike,
    scorer: Scorer | ScoreFunction,
    *,
    rationale: str | None = None,
    uncited: bool = False,
    seed: int = 0,
) -> "pd.DataFrame":
    """A row for each passage that the scorer's reasons cite, or `rationale` does. With `uncited`,
    also for each other sentence that mattered.
    """
    segments = as_response(response)
    model = as_scorer(scorer, repeatable=True)
    return rationale_check(segments, model, rationale, uncited=uncited, seed=seed).to_frame()


def expected_calls(response: Response, repeatable: bool, *, uncited: bool = True) -> int:
    draws = 1 if repeatable else DRAWS
    control_draws = 1 if repeatable else _CONTROL_DRAWS
    texts = 2 + _USUAL_CITATIONS + (len(split(response, "sentence")) if uncited else 0)
    sizes = _USUAL_CITATIONS + (3 if uncited else 1)
    return 1 + draws * texts + control_draws * _CONTROLS * sizes


def rationale_check(
    response: Response,
    scorer: Scorer,
    rationale: str | None = None,
    *,
    uncited: bool = True,
    seed: int = 0,
    on_progress: Listener = ignore,
) -> RationaleCheck:
    verbatim: list[str] = []
    if rationale is None:
        rationale, verbatim = _reasons_of(response, scorer)
    citations = citations_in(rationale, response, verbatim, " ".join(scorer.info.prompts))
    located = [citation for citation in citations if citation.spans]
    sentences = split(response, "sentence") if uncited else []
    test = _PassageTest(response, scorer, located, np.random.default_rng(seed), on_progress)
    tested = iter(test.of_cited())
    passages = [
        next(tested)
        if citation.spans
        else CheckedPassage(**citation._asdict(), outcome="not in the answer")
        for citation in citations
    ]
    passages += test.of_others(sentences)
    return RationaleCheck(
        response=response,
        rationale=rationale,
        passages=tuple(passages),
        together=test.together.value if located else None,
        together_chance=test.chance(test.all_cited) if located else None,
        calls=test.calls,
        served=test.removals.game.served,
    )


def _reasons_of(response: Response, scorer: Scorer) -> tuple[str, list[str]]:
    """With the lines that its reply gives as quotations."""
    (verdict,) = scored_twice_if_need_be(scorer, [(response, 0)], response)
    if isinstance(verdict, ScoringError):
        raise verdict
    if not verdict.rationale:
        raise XaiError(
            f"{scorer.info.title} gave no reasons with its score. Ask for them in the prompt, or "
            "pass them as rationale=."
        )
    try:
        fields = json_fields(verdict.reply, [])[0]
    except ScoringError:
        return verdict.rationale, []
    lines = verdict.rationale.split("\n")
    quote_fields = [field for field in fields if _HOLDS_QUOTES.search(" ".join(field.path[-2:]))]
    values = [str(field.value).strip() for field in quote_fields]
    return verdict.rationale, [
        text for text in values if text in lines and not _DESCRIBES.search(text)
    ]


class _PassageTest:
    """Takes passages out of a response, and sets each fall against that of random words."""

    def __init__(
        self,
        response: Response,
        scorer: Scorer,
        cited: Sequence[Citation],
        rng: np.random.Generator,
        listener: Listener,
    ) -> None:
        self._response = response
        self._cited = cited
        self._rng = rng
        self._listener = listener
        self.removals = Removals(response, scorer)
        self._draws = min(self.removals.repeats, _CONTROL_DRAWS)
        self._controls = Game(
            response, self.removals.words, scorer, repeats=self._draws, fresh=True
        )
        self._masks = [self.removals.within(citation.spans) for citation in cited]
        self.all_cited = self.removals.within(
            [span for citation in cited for span in citation.spans]
        )
        (self.together,) = self.removals.falls([self.all_cited])
        self._chances: dict[int, float | None] = {}

    @property
    def calls(self) -> int:
        return self.removals.game.calls + self._controls.calls

    def _falls(self, masks: Sequence[Masks]) -> list[RemovalEffect]:
        for done, mask in enumerate(masks):
            self._listener(Progress(done, len(masks)))
            self.removals.scores_without([mask])
        return self.removals.falls(masks)

    def chance(self, mask: Masks) -> float | None:
        """The median, as a random stretch may hit something that matters. None where too few
        words are not cited.
        """
        size = int(mask.sum())
        free = np.flatnonzero(~self.all_cited)
        if size not in self._chances and size <= len(free):
            starts = self._rng.permutation(len(free) - size + 1)[:_CONTROLS]
            kept = np.ones((len(starts), len(mask)), dtype=bool)
            for row, start in zip(kept, starts, strict=True):
                row[free[start : start + size]] = False
            self._chances[size] = self.removals.score - float(np.median(self._controls(kept)))
        return self._chances.get(size)

    def _matters(self, fall: RemovalEffect, mask: Masks) -> bool:
        """It must go further than random words do, the same way."""
        floor = _SMALLEST_EFFECT * self.removals.width
        if not (fall.is_clear and abs(fall.value) > floor):
            return False
        beyond = (fall.value - (self.chance(mask) or 0)) * np.sign(fall.value)
        # A median of five is about as sure as a mean of three.
        variance = self.removals.variance(self.removals.repeats)
        variance += self.removals.variance(3 * self._draws)
        return bool(beyond > max(floor, _ONE_SIDED * variance**0.5))

    def of_cited(self) -> list[CheckedPassage]:
        falls = self._falls(self._masks)
        matter = [self._matters(fall, mask) for fall, mask in zip(falls, self._masks, strict=True)]
        shared = self._matter_together(matter)
        return [
            CheckedPassage(
                **citation._asdict(),
                outcome="cited and it mattered" if alone or jointly else "cited, no effect",
                effect=fall.value,
                stderr=fall.stderr,
                chance=self.chance(mask),
                is_redundant=jointly,
            )
            for citation, mask, fall, alone, jointly in zip(
                self._cited, self._masks, falls, matter, shared, strict=True
            )
        ]

    def _matter_together(self, alone: list[bool]) -> list[bool]:
        """Two passages that say the same each do nothing, until the other is gone."""
        together = [False] * len(alone)
        idle = [at for at, matters in enumerate(alone) if not matters]
        if len(idle) < 2:
            return together
        all_idle = np.any([self._masks[at] for at in idle], axis=0)
        if not self._matters(self._falls([all_idle])[0], all_idle):
            return together
        with_one_back = self.removals.scores_without([all_idle & ~self._masks[at] for at in idle])
        rises = self.removals.as_falls(with_one_back - self.removals.scores_without([all_idle]))
        for at, rise in zip(idle, rises, strict=True):
            together[at] = self._matters(rise, self._masks[at])
        return together

    def of_others(self, sentences: Sequence[Span]) -> list[CheckedPassage]:
        """A sentence that is partly cited is tested without that part."""
        mostly_uncited: dict[Span, Masks] = {}
        for sentence in sentences:
            words = self.removals.within([sentence])
            uncited = words & ~self.all_cited
            if 2 * uncited.sum() > words.sum():
                mostly_uncited[sentence] = uncited
        falls = self._falls(list(mostly_uncited.values()))
        return [
            CheckedPassage(
                quote=sentence.text_in(self._response),
                match=None,
                spans=(sentence,),
                outcome="mattered, not cited",
                effect=fall.value,
                stderr=fall.stderr,
                chance=self.chance(mask),
            )
            for (sentence, mask), fall in zip(mostly_uncited.items(), falls, strict=True)
            if self._matters(fall, mask)
        ]
