"""What every scorer is: texts in, numbers out, and a declaration of what else it offers."""

import hashlib
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from functools import cached_property

import numpy as np

from xai_core.base.arrays import Floats
from xai_core.base.errors import ScoringError, XaiError
from xai_core.base.frozen import Frozen
from xai_core.scorers.cache import MemoryCache, ScoreCache
from xai_core.scorers.spending import Meter
from xai_core.text.response import Response, ResponseLike, as_response, digest
from xai_core.text.units import Span

# The score, then each class's probability; or why this text has none.
Outcome = Floats | ScoringError
# A text and the number of the repeat.
Draw = tuple[Response, int]
_evaluated = threading.local()


def evaluated_on_this_thread() -> int:
    """Texts that the cache did not have, so that a timing can say how much work it covers."""
    return getattr(_evaluated, "count", 0)


class Offer(StrEnum):
    TOKENS = "tokens"
    GRADIENTS = "gradients"
    ATTENTION = "attention"
    MASK = "mask"


class ScorerInfo(Frozen):
    """Everything that decides a score. It is stored with each result, so it holds no secret."""

    name: str
    kind: str
    scale: tuple[float, float] | None = None
    dimension: str = ""
    classes: tuple[str, ...] = ()
    repeatable: bool = True
    revision: str = ""
    precision: str = ""
    prompts: tuple[str, ...] = ()
    settings: dict[str, str] = {}


class Scorer(ABC):
    info: ScorerInfo
    offers: frozenset[Offer] = frozenset()
    # Texts between two progress reports.
    stride: int = 16
    # How often to score a text when a method cannot average noise out over more texts.
    advised_repeats: int = 1
    meter: Meter | None = None

    @abstractmethod
    def _evaluate(self, draws: Sequence[Draw]) -> Iterable[tuple[int, Outcome]]:
        """Each draw's index and outcome, as it is ready. Raises only if no more can be scored."""

    def score(self, texts: Iterable[ResponseLike]) -> Floats:
        """Each text's score on the scorer's scale. Raises if any text fails."""
        return self.outputs(texts)[:, 0]

    def probabilities(self, texts: Iterable[ResponseLike]) -> Floats:
        """A classifier's probabilities, one column for each of `info.classes`."""
        if not self.info.classes:
            raise XaiError(f"{self.info.name} is not a classifier. Use score() instead.")
        return self.outputs(texts)[:, 1:]

    def outputs(self, texts: Iterable[ResponseLike]) -> Floats:
        if isinstance(texts, str):
            raise XaiError("Pass a list of texts, as in scorer.score([text]).")
        rows = []
        outcomes = self.outcomes([(as_response(text), 0) for text in texts])
        for number, outcome in enumerate(outcomes, 1):
            if isinstance(outcome, ScoringError):
                place = f"Text {number} of {len(outcomes)} got no score. " * (len(outcomes) > 1)
                raise ScoringError(f"{place}{outcome}")
            rows.append(outcome)
        return np.array(rows, dtype=float).reshape(len(rows), 1 + len(self.info.classes))

    def outcomes(self, draws: Sequence[Draw], origin: Response | None = None) -> list[Outcome]:
        found = dict(self.as_ready(draws, origin))
        return [found[index] for index in range(len(draws))]

    def as_ready(
        self, draws: Sequence[Draw], origin: Response | None = None
    ) -> Iterator[tuple[int, Outcome]]:
        """The one way to a score: duplicates merged, the cache asked first, failures kept apart.

        `origin` is the response that the texts were made from, by which their scores are erased.
        """
        places: dict[str, list[int]] = {}
        for index, draw in enumerate(draws):
            places.setdefault(self._key(draw), []).append(index)
        for key, kept in self._cache.get(list(places)).items():
            yield from ((index, kept) for index in places.pop(key))
        keys, missing = list(places), [draws[indices[0]] for indices in places.values()]
        _evaluated.count = evaluated_on_this_thread() + len(missing)
        for number, outcome in self._evaluate(missing) if missing else ():
            if not isinstance(outcome, ScoringError):
                if np.isfinite(outcome).all():
                    self._cache.put(keys[number], outcome, origin or missing[number][0])
                else:
                    outcome = ScoringError(f"{self.info.name} returned {outcome[0]}, not a score.")
            yield from ((index, outcome) for index in places[keys[number]])

    @property
    def underlying(self) -> "Scorer":
        """The scorer that runs the model, where this one only maps its output."""
        return self

    @cached_property
    def _cache(self) -> ScoreCache:
        return MemoryCache()

    @cached_property
    def _fingerprint(self) -> str:
        return hashlib.sha256(self.info.model_dump_json().encode()).hexdigest()

    def _key(self, draw: Draw) -> str:
        response, repeat = draw
        return digest(response, f"{self._fingerprint} {repeat}")

    def unreadable(self, response: Response) -> list[Span]:
        """Characters that the model cannot tell apart."""
        return []

    def notes(self, response: Response) -> list[str]:
        """What a reader should know about how this response is scored."""
        return []

    def prompt_texts(self, response: Response) -> tuple[str, ...]:
        """Exactly what the model is given for this response."""
        return ()
