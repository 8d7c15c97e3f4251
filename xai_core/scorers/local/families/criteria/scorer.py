"""An NLI model reads each sentence against each of the rubric's criteria."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from xai_core.base.arrays import Floats
from xai_core.base.errors import ScoringError, XaiError
from xai_core.rubric import Rubric
from xai_core.rubric.criteria import as_described, asks_for_facts, criteria_of, lean, words_of
from xai_core.rubric.examples import examples_of
from xai_core.rubric.statements import judged_plan, plan_for
from xai_core.scorers.base import Capability, Draw, Outcome
from xai_core.scorers.criteria_table import CriteriaTable
from xai_core.scorers.local.families.criteria.formula import TEMPERATURE, Formula
from xai_core.scorers.local.families.criteria.memory import memory_of
from xai_core.scorers.local.families.criteria.shapley import MOST_PASSAGES, shapley_values
from xai_core.scorers.local.families.entailment import NliScorer
from xai_core.scorers.local.families.statement_judge import on_scale
from xai_core.scorers.local.runtime.checkpoint import Checkpoint
from xai_core.scorers.local.runtime.embedding_view import EmbeddingView
from xai_core.scorers.local.runtime.encoding import Encoded, Prompt
from xai_core.scorers.scale_fit import ScaleFit, scale_key
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.template import PromptPart
from xai_core.text.echoes import echo_of, stems_in
from xai_core.text.removal import Remover
from xai_core.text.response import Response, as_response, fingerprint
from xai_core.text.units import Span, passages

# Some criteria sound true of almost any sentence. These, which are model-written, show which.
_PLAIN_SENTENCES = (
    "So I went and asked her about it.",
    "I checked it and made a note.",
    "I just carried on as usual.",
    "We changed it the next week.",
)
# Their log-odds on a usual criterion, and how much of a criterion's excess over that is taken off.
_USUAL_PLAIN_ODDS = -5.1
_EXCESS_TAKEN_OFF = 0.6
# The log-odds at which a passage shows a usual criterion with half its strength.
_HALF_STRENGTH_ODDS = 2.0


def _passages_of(response: Response) -> list[Span]:
    return [
        Span(number, start, end)
        for number, segment in enumerate(response)
        if not segment.context
        for start, end in passages(segment.text)
    ]


def _texts_of(response: Response) -> list[str]:
    return [span.text_in(response) for span in _passages_of(response)]


class CriteriaScorer(NliScorer):
    """A passage is read once, whichever texts hold it, so a score follows from a small table."""

    def __init__(self, checkpoint: Checkpoint, rubric: Rubric, settings: ScorerSettings) -> None:
        super().__init__(checkpoint, settings)
        self.offers |= {Capability.CRITERIA}
        dimension = rubric.dimension(settings.dimension)
        self._dimension = dimension
        self._criteria = criteria_of(dimension)
        self._formula = self._usual_formula(rubric.question)
        echoed = "" if asks_for_facts(dimension, rubric.question) else words_of(dimension)
        self._rubric_stems = frozenset(stems_in(echoed))
        self._memory = memory_of(checkpoint)
        self._thresholds = self._find_thresholds()

        if fit := settings.scale_fits.get(scale_key(dimension)):
            self._formula = replace(self._formula, gain=fit.gain, penalty=fit.penalty)
        elif examples := examples_of(dimension):
            self._formula = self._fitted([(as_response(text), score) for text, score in examples])
        scale = (dimension.low, dimension.high)
        self._declare(
            settings, "criteria", scale=scale, dimension=dimension.name, settings=self._stated()
        )

    def scale_fit(self, rated: Sequence[tuple[Response, float]]) -> ScaleFit:
        """What would put its scores for these answers nearest to their ratings.

        One that it cannot read is passed over, so that it fails alone when it is scored.
        """
        read = zip(rated, self.log_odds([response for response, _ in rated]), strict=True)
        rated = [answer for answer, odds in read if not isinstance(odds, ScoringError)]
        formula = self._fitted(rated) if rated else self._formula
        answers = tuple(fingerprint(response) for response, _ in rated)
        return ScaleFit(gain=formula.gain, penalty=formula.penalty, answers=answers)

    def log_odds(self, responses: Sequence[Response]) -> list[Tensor | ScoringError]:
        """The model's own verdicts: [passages, criteria] for each response."""
        texts = list(map(_texts_of, responses))
        rows = self._read([text for response_texts in texts for text in response_texts])
        return [self._stacked([rows[text] for text in response_texts]) for response_texts in texts]

    def table(self, response: Response) -> CriteriaTable:
        strengths = self._strengths_in(response)
        met = self._formula.credits_in(strengths).sqrt()
        against = self._formula.against.tolist()
        spans = _passages_of(response)
        return CriteriaTable(self._criteria, against, spans, strengths.numpy(), met.numpy())

    def known_shapley(self, response: Response, units: Sequence[Span]) -> Floats | None:
        if len(units) > MOST_PASSAGES or not _are_separable(response, units):
            return None
        points = self._dimension.high - self._dimension.low
        return points * shapley_values(self._formula, self._strengths_in(response))

    def prompt_texts(self, response: Response) -> tuple[str, ...]:
        return super().prompt_texts(as_response("{sentence}"))

    def notes(self, response: Response) -> list[str]:
        notes = super().notes(response)
        if any(echo_of(self._rubric_stems, text) == 1 for text in _texts_of(response)):
            notes.append("A sentence that only repeats the rubric's words earns nothing.")
        if any(segment.context for segment in response):
            notes.append("Each sentence is read by itself, so the model does not see the context.")
        return notes

    def embedding_view(
        self, response: Response, units: Sequence[Span]
    ) -> tuple[list[Span], EmbeddingView]:
        prompts, places, tokens = self._inspected(response, units)
        strengths = self._strengths_in(response)
        inside, deciding = self._deciding(response, units)
        # Which side a passage takes, and how far it is an echo, stay as they are in the response.
        (odds,) = self.log_odds([response])
        ceilings = self._formula.ceilings(self._matches(_raised(odds))).gather(0, deciding)
        allowances = self._allowances(_texts_of(response)).gather(0, deciding)

        def readout(features: Tensor) -> Tensor:
            odds = self._log_odds(features).unflatten(1, deciding.shape)
            varied = torch.minimum(self._matches(odds) * allowances.to(odds), ceilings.to(odds))
            fixed = strengths[~inside].to(odds).expand(len(odds), -1, -1)
            return self._scores(torch.cat([varied, fixed], dim=1))

        return tokens, EmbeddingView(self._checkpoint, prompts, places, self.features_of, readout)

    def _usual_formula(self, question: str) -> Formula:
        dimension = as_described(self._dimension)
        plan = plan_for(dimension) if dimension.criteria else judged_plan(dimension, question)
        leans = tuple(lean(dimension, criterion.level) for criterion in self._criteria)
        earning = sum(each >= 0 for each in leans)
        if not earning:
            raise XaiError(f"“{dimension.name}” needs a criterion in the upper half of its scale.")
        counting = plan._replace(needed=min(plan.needed, earning)) if plan.needed else None
        return Formula(leans, counting)

    def _find_thresholds(self) -> Tensor:
        """For each criterion, the log-odds at which a passage has half its strength."""
        if self._formula.counting:
            return torch.zeros(len(self._criteria), dtype=torch.float64)
        plain = _raised(self._stacked(list(self._read(_PLAIN_SENTENCES).values())))
        return _HALF_STRENGTH_ODDS + _EXCESS_TAKEN_OFF * (plain.mean(0) - _USUAL_PLAIN_ODDS)

    def _stated(self) -> dict[str, str]:
        stated = {"levels": ", ".join(f"{criterion.level:g}" for criterion in self._criteria)}
        if self._formula.counting:
            return stated | {"criteria needed": str(self._formula.counting.needed)}
        return stated | {"gain": f"{self._formula.gain:g}", "penalty": f"{self._formula.penalty:g}"}

    def _fitted(self, rated: Sequence[tuple[Response, float]]) -> Formula:
        low = self._dimension.low
        high = self._dimension.high
        credits = [self._formula.credits_in(self._strengths_in(text)) for text, _ in rated]
        shares = [(score - low) / (high - low) for _, score in rated]
        return self._formula.fitted_to(torch.stack(credits), shares)

    def _read(self, texts: Sequence[str]) -> dict[str, Tensor | ScoringError]:
        """Each passage's log-odds on every criterion. Only new pairs go to the model."""
        claims = [criterion.text for criterion in self._criteria]
        known = {text: self._memory.of(text, self._reduced) for text in texts}
        failed: dict[str, ScoringError] = {}
        new: dict[tuple[str, str], Encoded] = {}
        for text, odds in known.items():
            unread = [claim for claim in claims if claim not in odds]
            pairs = [
                self._encoded(([PromptPart(text, 0)], [PromptPart(claim)])) for claim in unread
            ]
            try:
                self._within_context(pairs)
            except ScoringError as error:
                failed[text] = error
            else:
                new |= {(text, claim): pair for claim, pair in zip(unread, pairs, strict=True)}
        if new:
            with torch.inference_mode():
                read = self._log_odds(self.features_of(list(new.values()))).tolist()
            for (text, claim), value in zip(new, read, strict=True):
                known[text].setdefault(claim, value)
        return {
            text: failed.get(text) or torch.tensor([odds[claim] for claim in claims]).double()
            for text, odds in known.items()
        }

    def _stacked(self, rows: list[Tensor | ScoringError]) -> Tensor | ScoringError:
        read = [torch.empty(0, len(self._criteria), dtype=torch.float64)]
        for row in rows:
            if isinstance(row, ScoringError):
                return row
            read.append(row[None])
        return torch.cat(read)

    def _matches(self, odds: Tensor) -> Tensor:
        return torch.sigmoid((odds - self._thresholds.to(odds)) / TEMPERATURE)

    def _allowances(self, texts: Sequence[str]) -> Tensor:
        """[passages, criteria]: an echo of the rubric earns nothing, but can count against."""
        echoes = torch.tensor([echo_of(self._rubric_stems, text) for text in texts]).double()
        return 1 - echoes[:, None] * ~self._formula.against

    def _strengths(self, odds: Tensor, texts: Sequence[str]) -> Tensor:
        matches = self._matches(odds)
        return torch.minimum(matches * self._allowances(texts), self._formula.ceilings(matches))

    def _strengths_in(self, response: Response) -> Tensor:
        (odds,) = self.log_odds([response])
        return self._strengths(_raised(odds), _texts_of(response))

    def _scores(self, strengths: Tensor) -> Tensor:
        """[responses, passages, criteria] -> [responses, 1]"""
        return on_scale(self._formula.share(self._formula.credits_in(strengths)), self._dimension)

    def _evaluate(self, draws: Sequence[Draw]) -> Iterable[tuple[int, Outcome]]:
        responses = [response for response, _ in draws]
        for index, odds in enumerate(self.log_odds(responses)):
            if isinstance(odds, ScoringError):
                yield index, odds
            else:
                strengths = self._strengths(odds, _texts_of(responses[index]))
                yield index, self._scores(strengths[None])[0].numpy()

    def _prompts(self, response: Response) -> list[Prompt]:
        return [
            (
                [PromptPart(span.text_in(response), span.segment, offset=span.start)],
                [PromptPart(criterion.text)],
            )
            for span in _passages_of(response)
            for criterion in self._criteria
        ]

    def _readout(self, features: Tensor) -> Tensor:
        """Only to compare precisions, which needs no more than the matches."""
        odds = self._log_odds(features).unflatten(1, (-1, len(self._criteria)))
        return self._scores(self._matches(odds))

    def _deciding(self, response: Response, units: Sequence[Span]) -> tuple[Tensor, Tensor]:
        """Which passages hold a unit, and the best two of those for each criterion."""
        inside = torch.tensor([any(map(span.overlap, units)) for span in _passages_of(response)])
        among_units = self._strengths_in(response).masked_fill(~inside[:, None], -1)
        return inside, among_units.topk(min(2, int(inside.sum())), dim=0).indices

    def _inspected_prompts(self, response: Response, units: Sequence[Span]) -> list[Encoded]:
        prompts = self._prompts(response)
        _, deciding = self._deciding(response, units)
        places = deciding * len(self._criteria) + torch.arange(len(self._criteria))
        return [self._encoded(prompts[place]) for place in places.flatten().tolist()]

    def _covering(self, encoded: list[Encoded]) -> list[Encoded]:
        return encoded[:: len(self._criteria)]


def _raised(odds: Tensor | ScoringError) -> Tensor:
    if isinstance(odds, ScoringError):
        raise odds
    return odds


def _are_separable(response: Response, units: Sequence[Span]) -> bool:
    """Whether the units are the passages, and stay so. Without its neighbours, one that has no
    full stop would run into another.
    """
    if list(units) != _passages_of(response):
        return False
    texts = np.array(_texts_of(response), object)
    remover = Remover(response, units)
    places = np.arange(len(units))
    selections = [places % step == start for step in (2, 3) for start in range(step)]
    return all(_texts_of(remover.keeping(kept)) == list(texts[kept]) for kept in selections)
