"""What every scorer is: texts in, numbers out, and a declaration of what else it offers."""

import hashlib
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from xai_core.errors import ScoringError, XaiError
from xai_core.frozen import Frozen
from xai_core.scorers.cache import MemoryCache, ScoreCache
from xai_core.scorers.spending import Meter
from xai_core.text.response import Response, ResponseLike, as_response, digest
from xai_core.text.units import Span

if TYPE_CHECKING:
    from xai_core.scorers.local.embedding_view import EmbeddingView

Floats = NDArray[np.float64]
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
        return self._outputs(texts)[:, 0]

    def probabilities(self, texts: Iterable[ResponseLike]) -> Floats:
        """A classifier's probabilities, one column for each of `info.classes`."""
        if not self.info.classes:
            raise XaiError(f"{self.info.name} is not a classifier. Use score() instead.")
        return self._outputs(texts)[:, 1:]

    def _outputs(self, texts: Iterable[ResponseLike]) -> Floats:
        if isinstance(texts, str):
            raise XaiError("Pass a list of texts, as in scorer.score([text]).")
        rows = []
        outcomes = self._outcomes([(as_response(text), 0) for text in texts])
        for number, outcome in enumerate(outcomes, 1):
            if isinstance(outcome, ScoringError):
                place = f"Text {number} of {len(outcomes)} got no score. " * (len(outcomes) > 1)
                raise ScoringError(f"{place}{outcome}")
            rows.append(outcome)
        return np.array(rows, dtype=float).reshape(len(rows), 1 + len(self.info.classes))

    def _outcomes(self, draws: Sequence[Draw], origin: Response | None = None) -> list[Outcome]:
        """The one way to a score: duplicates merged, the cache asked first, failures kept apart.

        `origin` is the response that the texts were made from, by which their scores are erased.
        """
        keys = [self._key(draw) for draw in draws]
        found: dict[str, Outcome] = dict(self._cache.get(keys))
        missing = list({k: d for k, d in zip(keys, draws, strict=True) if k not in found}.items())
        for index, outcome in self._evaluate([draw for _, draw in missing]) if missing else ():
            key, (text, _) = missing[index]
            if isinstance(outcome, ScoringError):
                found[key] = outcome
            elif np.isfinite(outcome).all():
                found[key] = outcome
                self._cache.put(key, outcome, origin or text)
            else:
                found[key] = ScoringError(f"{self.info.name} returned {outcome[0]}, not a score.")
        _evaluated.count = evaluated_on_this_thread() + len(missing)
        return [found[key] for key in keys]

    @cached_property
    def _cache(self) -> ScoreCache:
        return MemoryCache()

    @cached_property
    def _fingerprint(self) -> str:
        return hashlib.sha256(self.info.model_dump_json().encode()).hexdigest()

    def _key(self, draw: Draw) -> str:
        response, repeat = draw
        return digest(response, f"{self._fingerprint} {repeat}")

    def _tokens(self, response: Response) -> list[Span]:
        """Where the model's tokens fall in the response."""
        raise XaiError(f"{self.info.name} does not show its tokens. Use words or phrases.")

    def _embedding_view(
        self, response: Response, units: Sequence[Span]
    ) -> tuple[list[Span], "EmbeddingView"]:
        """The tokens of these units, and the scorer as a function of their embeddings."""
        raise XaiError(f"{self.info.name} gives no gradients.")

    def _attention(
        self, response: Response, units: Sequence[Span], *, rollout: bool
    ) -> tuple[list[Span], Floats]:
        """The tokens of these units, and their shares of the attention."""
        raise XaiError(f"{self.info.name} does not show its attention.")

    def _at_first_token(self, response: Response) -> tuple["Scorer", str | None]:
        """Where a model would not begin its reply with a label: a scorer that has its first
        token as one more class, and that class. Otherwise this scorer and None.
        """
        return self, None

    def _unreadable(self, response: Response) -> list[Span]:
        """Characters that the model cannot tell apart."""
        return []

    def _notes(self, response: Response) -> list[str]:
        """What a reader should know about how this response is scored."""
        return []

    def _prompt_texts(self, response: Response) -> tuple[str, ...]:
        """Exactly what the model is given for this response."""
        return ()
