"""A scorer whose output is put on the human scale by a monotone map."""

import copy
from collections.abc import Iterator, Sequence

import numpy as np

from xai_core.base.arrays import Floats
from xai_core.base.errors import ScoringError, XaiError
from xai_core.scorers.base import Capability, Draw, Scorer, Verdict
from xai_core.scorers.call_counter import CallCounter
from xai_core.scorers.labels import Scale
from xai_core.scorers.settings import Calibration
from xai_core.text.response import Response, digest
from xai_core.text.units import Span

FEWEST = 20
_FOLDS = 5
# The map is flat past its ends and bends at its knots, which gradients would misread.
LOST = frozenset({Capability.GRADIENTS})


def _knots(outputs: Floats, human: Floats) -> tuple[Floats, Floats]:
    """Centred isotonic regression. Plain steps would hide small changes from every heatmap."""
    from sklearn.isotonic import IsotonicRegression

    fitted = IsotonicRegression().fit_transform(outputs, human)
    scores, step = np.unique(fitted, return_inverse=True)
    step_centres = np.bincount(step, outputs) / np.bincount(step)
    return step_centres, scores


def calibrate(
    outputs: Floats,
    human: Floats,
    texts: Sequence[str],
    scale: Scale,
    candidates: Sequence[str] = (),
) -> Calibration:
    """`texts` are the responses' fingerprints. A candidate's answers share a fold, and a copy of a
    text goes with its first.
    """
    distinct, first, text_number = np.unique(texts, return_index=True, return_inverse=True)
    if len(distinct) < FEWEST:
        raise XaiError(
            f"Calibration needs {FEWEST} different responses with a rating; "
            f"there are {len(distinct)}."
        )
    knot_outputs, knot_scores = _knots(outputs, human)
    if len(knot_outputs) < 2:
        raise XaiError(
            "The scorer cannot be calibrated, as its higher scores do not go with higher ratings."
        )
    people, whose = np.unique(np.array(candidates or texts)[first], return_inverse=True)
    if len(people) < _FOLDS:
        raise XaiError(f"Calibration needs {_FOLDS} candidates; there are {len(people)}.")
    fold_by_person = np.random.default_rng(0).permutation(len(people)) % _FOLDS
    folds = fold_by_person[whose][text_number]
    held_out = np.empty(len(outputs))
    for fold in range(_FOLDS):
        is_out = folds == fold
        held_out[is_out] = np.interp(outputs[is_out], *_knots(outputs[~is_out], human[~is_out]))
    return Calibration(
        outputs=tuple(knot_outputs.tolist()),
        scores=tuple(knot_scores.tolist()),
        scale=scale,
        held_out=dict(zip(texts, held_out.tolist(), strict=True)),
    )


class CalibratedScorer(Scorer):
    """Another scorer, with its scores mapped by a calibration."""

    def __init__(self, inner: Scorer, calibration: Calibration) -> None:
        self._inner = inner
        self._knots = (calibration.outputs, calibration.scores)
        self.offers = inner.offers - LOST
        self.stride = inner.stride
        self.meter = inner.meter
        self.advised_repeats = inner.advised_repeats
        made = f"{digest((), repr(self._knots))[:8]}, on {len(calibration.held_out)} responses"
        settings = inner.info.settings | {"calibration": made}
        self.info = inner.info.model_copy(
            update={"scale": calibration.scale, "classes": (), "settings": settings}
        )

    @property
    def underlying(self) -> Scorer:
        return self._inner.underlying

    @property
    def shares_calls_with(self) -> str:
        return self._inner.shares_calls_with

    def counted_by(self, counter: CallCounter) -> Scorer:
        counted = copy.copy(self)
        counted._inner = self._inner.counted_by(counter)
        return counted

    def as_ready(
        self, draws: Sequence[Draw], origin: Response | None = None
    ) -> Iterator[tuple[int, Verdict | ScoringError]]:
        for index, verdict in self._inner.as_ready(draws, origin):
            if isinstance(verdict, Verdict):
                verdict = verdict._replace(outputs=np.interp(verdict.outputs[:1], *self._knots))
            yield index, verdict

    def unreadable(self, response: Response) -> list[Span]:
        return self._inner.unreadable(response)

    def notes(self, response: Response) -> list[str]:
        return self._inner.notes(response)

    def prompt_texts(self, response: Response) -> tuple[str, ...]:
        return self._inner.prompt_texts(response)
