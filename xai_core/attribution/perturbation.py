"""Masks over units to scores: deduplicated, cached and counted."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from xai_core.attribution.noise import Noise
from xai_core.base.arrays import Floats
from xai_core.base.errors import ScoringError, XaiError
from xai_core.scorers.base import Capability, Draw, Scorer, Verdict
from xai_core.scorers.protocols import offered
from xai_core.scorers.versions import distinct
from xai_core.text.removal import HIDDEN, Remover
from xai_core.text.response import Response
from xai_core.text.units import Span

Masks = NDArray[np.bool_]

# A scorer that is not repeatable scores its first few texts several times, to measure its noise.
NOISE_TEXTS = 8
NOISE_DRAWS = 3
# Draws are numbered. A test of a ranking starts here, past all that can have made the ranking.
FRESH = 1_000_000


def calls_for(texts: int, repeats: int, repeatable: bool) -> int:
    probes = 0 if repeatable else min(texts, NOISE_TEXTS) * max(0, NOISE_DRAWS - repeats)
    return texts * repeats + probes


def texts_within(budget: int, repeats: int, repeatable: bool) -> int:
    texts = budget // repeats
    while texts and calls_for(texts, repeats, repeatable) > budget:
        texts -= 1
    return texts


def scored_twice_if_need_be(
    scorer: Scorer, wanted: Sequence[Draw], origin: Response
) -> list[Verdict | ScoringError]:
    outcomes = scorer.verdicts(wanted, origin)
    failed = [at for at, outcome in enumerate(outcomes) if isinstance(outcome, ScoringError)]
    second_tries = scorer.verdicts([wanted[at] for at in failed], origin)
    for at, outcome in zip(failed, second_tries, strict=True):
        outcomes[at] = outcome
    return outcomes


class Game:
    """The score of a response as a function of which of its units are kept."""

    def __init__(
        self,
        response: Response,
        spans: Sequence[Span],
        scorer: Scorer,
        *,
        column: int = 0,
        masked: bool = False,
        repeats: int = 1,
        declared_baseline: float | None = None,
        extra: int = 0,
        fresh: bool = False,
    ) -> None:
        """`extra` draws go to the whole response. A `fresh` game shares no noisy draw with one
        that is not, and scores every text equally often.
        """
        self.response = response
        self.spans = list(spans)
        self.scorer = scorer
        self.column = column
        self.size = len(spans)
        self.masked = masked
        self.baseline_declared = False
        # What the scorer said of the whole response, the first time.
        self.first_verdict: Verdict | None = None
        self._served: list[str] = []
        self._repeats = repeats
        self._extra = extra
        self._probes = not (fresh or scorer.info.repeatable)
        self._first_draw = FRESH if fresh and not scorer.info.repeatable else 0
        self._declared_baseline = declared_baseline
        self._remover = Remover(response, spans, self._fillers() if masked else None)
        self._empty = self._remover.keeping(np.zeros(self.size))
        self._draws: dict[Response, list[float]] = {}

    def _fillers(self) -> list[str]:
        """One mask token for each token hidden, so that the other tokens keep their places."""
        tokens = offered(self.scorer, Capability.MASK).tokens(self.response)
        return [HIDDEN * max(1, sum(span.overlap(t) > 0 for t in tokens)) for span in self.spans]

    @property
    def calls(self) -> int:
        """Texts scored, each repeat counted, whether or not the cache had them."""
        return sum(map(len, self._draws.values()))

    @property
    def noise(self) -> Noise:
        return Noise.of(self._draws.values())

    @property
    def served(self) -> dict[str, int]:
        """How many calls each version of an API's model answered."""
        return distinct(self._served)

    def text(self, mask: Masks) -> Response:
        return self._remover.keeping(mask)

    def ends(self) -> tuple[float, float]:
        """The score with every unit kept, and with none."""
        full = self(np.ones((1, self.size), dtype=bool))[0]
        return float(full), float(self(np.zeros((1, self.size), dtype=bool))[0])

    def __call__(self, masks: Masks) -> Floats:
        return self.measure(masks)[0]

    def measure(self, masks: Masks) -> tuple[Floats, Floats, Floats]:
        """Each mask's mean score, the number of draws behind it, and their variance."""
        texts = [self.text(mask) for mask in masks]
        self._score([text for text in dict.fromkeys(texts) if text not in self._draws])
        draws = [self._draws[text] for text in texts]
        counts = np.array([len(values) for values in draws], dtype=float)
        spreads = np.array([np.var(values, ddof=1) if len(values) > 1 else 0.0 for values in draws])
        return np.array([sum(values) for values in draws]) / counts, counts, spreads

    def _draws_for(self, new_texts: list[Response]) -> list[Draw]:
        draws: list[Draw] = []
        for position, text in enumerate(new_texts, len(self._draws)):
            count = self._repeats
            if self._probes and position < NOISE_TEXTS:
                count = max(count, NOISE_DRAWS)
            if text == self.response:
                count += self._extra
            draws += [(text, self._first_draw + number) for number in range(count)]
        return draws

    def _score(self, texts: list[Response]) -> None:
        wanted = self._draws_for(texts)
        outcomes = scored_twice_if_need_be(self.scorer, wanted, self.response)
        scored: dict[Response, list[float]] = {text: [] for text in texts}
        failures = []
        for (text, _), outcome in zip(wanted, outcomes, strict=True):
            if not isinstance(outcome, ScoringError):
                scored[text].append(float(outcome.outputs[self.column]))
                self._served.append(outcome.served)
                if text == self.response:
                    self.first_verdict = self.first_verdict or outcome
            elif text != self._empty:
                failures.append(outcome)
        if failures and texts == [self.response]:
            raise failures[0]
        if failures:
            raise ScoringError(
                f"{len(failures)} of {len(wanted)} shortened texts got no score in two tries, so "
                f"there is no result. The first failure: {failures[0]}"
            )
        if scored.get(self._empty) == []:
            scored[self._empty] = [self._declare_baseline()]
        self._draws.update(scored)

    def _declare_baseline(self) -> float:
        self.baseline_declared = True
        if self._declared_baseline is not None:
            return self._declared_baseline
        if self.column:
            return 1 / len(self.scorer.info.classes)
        if self.scorer.info.scale:
            return self.scorer.info.scale[0]
        raise XaiError(
            f"{self.scorer.info.title} gives no score for an empty text. "
            "Say what an empty text is worth with baseline=."
        )
