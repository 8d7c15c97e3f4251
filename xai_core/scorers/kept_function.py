"""A user's function as a project's scorer: one call serves every item and dimension."""

import math
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from cachetools import LRUCache

from xai_core.base.errors import ScoringError, Stopped, Unavailable
from xai_core.base.names import folded, listed
from xai_core.rubric import Rubric
from xai_core.rubric.dimension import DEFAULT_NAME
from xai_core.scorers.base import (
    NOISY_REPEATS,
    Draw,
    Scorer,
    ScorerInfo,
    Verdict,
    count_evaluated,
)
from xai_core.scorers.call_counter import CallCounter
from xai_core.scorers.function_identity import identity_of, keeping_identity
from xai_core.scorers.kinds import FUNCTION
from xai_core.scorers.settings import FUNCTION_PREFIX, ScorerSettings
from xai_core.text.response import Response, as_response, digest, joined

# For each text: a number, or a mapping from the names of dimensions to numbers.
JudgeFunction = Callable[[list[str]], Any]
Reader = Callable[[object], Verdict | ScoringError]
_REMEMBERED_TEXTS = 100_000


@dataclass
class _CallResult:
    """What one call gave for one text, or the error that it raised."""

    value: object
    # The dimensions that have been told that it holds no score for them.
    failed_for: set[str] = field(default_factory=set)


class KeptFunction:
    """A function, with what it has returned for each text and repeat."""

    def __init__(self, name: str, function: JudgeFunction, counter: CallCounter) -> None:
        self.name = name
        self.settings = ScorerSettings(
            kind=FUNCTION, model=FUNCTION_PREFIX + name, function_digest=identity_of(function)
        )
        self.function = function
        self._counter = counter
        self._returned: LRUCache[str, list[_CallResult]] = LRUCache(_REMEMBERED_TEXTS)
        # A user's function need not be safe for threads, and no text may be sent twice.
        self._lock = threading.Lock()

    def verdicts(
        self, draws: Sequence[Draw], dimension: str, read: Reader
    ) -> list[Verdict | ScoringError]:
        keys = []
        texts = {}
        for response, repeat in draws:
            text = joined(response)
            key = digest(as_response(text), str(repeat))
            keys.append(key)
            texts[key] = text

        with self._lock:
            verdicts = {key: self._recall(key, dimension, read) for key in texts}
            missing = {key: text for key, text in texts.items() if verdicts[key] is None}
            count_evaluated(len(missing))
            for key, value in self._call(missing) if missing else ():
                self._returned.setdefault(key, []).append(_CallResult(value))
                verdicts[key] = self._recall(key, dimension, read)
        return [verdict for key in keys if (verdict := verdicts[key]) is not None]

    def _recall(self, key: str, dimension: str, read: Reader) -> Verdict | ScoringError | None:
        """None where a call is needed. Each dimension is told of each failure once, so a failed
        text is tried again by the next run, and not by the next dimension.
        """
        history: list[_CallResult] = self._returned.get(key, [])
        verdicts = [read(returned.value) for returned in history]
        for verdict in verdicts:
            if isinstance(verdict, Verdict):
                return verdict
        if history and dimension not in history[-1].failed_for:
            history[-1].failed_for.add(dimension)
            return verdicts[-1]
        return None

    def _call(self, texts: dict[str, str]) -> Iterator[tuple[str, object]]:
        self._counter.take(len(texts))
        try:
            with keeping_identity(self.function):
                result = self.function(list(texts.values()))
                values = list(result) if isinstance(result, Iterator) else result
        except (Stopped, Unavailable):
            raise
        except Exception as error:
            yield from self._after_error(texts, error)
        else:
            yield from zip(texts, self._one_for_each(values, len(texts)), strict=True)

    def _after_error(self, texts: dict[str, str], error: Exception) -> Iterator[tuple[str, object]]:
        """One text may have spoilt the call for the rest, so each is sent by itself."""
        for key, text in texts.items():
            if len(texts) > 1:
                yield from self._call({key: text})
            else:
                yield key, ScoringError(f"“{self.name}” raised {type(error).__name__}: {error}")

    def _one_for_each(self, values: Any, count: int) -> list[object]:
        if hasattr(values, "columns"):
            values = values.to_dict("records")
        elif hasattr(values, "tolist"):
            values = values.tolist()
        if not isinstance(values, list | tuple) or len(values) != count:
            raise Unavailable(
                f"“{self.name}” must return a list with one entry for each of the {count} texts "
                "that it is given: a number, or a dict from the names of dimensions to numbers."
            )
        # A function may fill the same dict again on its next call.
        return [dict(value) if isinstance(value, Mapping) else value for value in values]


class KeptFunctionScorer(Scorer):
    """Reads one dimension's score from what a kept function returns."""

    stride = 64
    advised_repeats = NOISY_REPEATS

    def __init__(self, kept: KeptFunction, rubric: Rubric | None, dimension: str | None) -> None:
        self._kept = kept
        scale = None
        if rubric:
            chosen = rubric.dimension(dimension)
            dimension = chosen.name
            scale = (chosen.low, chosen.high)
        self.info = ScorerInfo(
            name=kept.name,
            kind=FUNCTION,
            scale=scale,
            dimension=dimension or "",
            repeatable=False,
            revision=kept.settings.function_digest,
        )

    @property
    def shares_calls_with(self) -> str:
        return f"{self.info.name} {self.info.revision}"

    def as_ready(
        self, draws: Sequence[Draw], origin: Response | None = None
    ) -> Iterator[tuple[int, Verdict | ScoringError]]:
        return enumerate(self._kept.verdicts(draws, self.info.fingerprint, self._read))

    def _read(self, value: object) -> Verdict | ScoringError:
        if isinstance(value, ScoringError):
            return value
        name = self.info.name
        if isinstance(value, Mapping):
            dimension = self.info.dimension or DEFAULT_NAME
            by_dimension = {folded(str(key)): score for key, score in value.items()}
            if folded(dimension) not in by_dimension:
                return ScoringError(
                    f"“{name}” gave no score for “{dimension}”, only for "
                    f"{listed(map(str, value)) or 'nothing'}. Use the rubric's names."
                )
            value = by_dimension[folded(dimension)]
        try:
            score = np.asarray(value, dtype=float).item()
        except (TypeError, ValueError):
            score = math.nan
        if not math.isfinite(score):
            return ScoringError(f"“{name}” returned {value!r:.60}, which is not a score.")
        low, high = self.info.scale or (-math.inf, math.inf)
        # A weighted mean of top marks can come out a rounding error above the top.
        if not low <= round(score, 9) <= high:
            return ScoringError(
                f"“{name}” returned {score:g}, which is outside the scale of {low:g} to {high:g}."
            )
        return Verdict(np.array([score]).clip(low, high))
