"""A regression that was trained here, as a scorer."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from safetensors import SafetensorError

from xai_core.base.errors import ScoringError, XaiError
from xai_core.base.names import model_title
from xai_core.base.progress import RunMonitor
from xai_core.scorers.base import ComputedScorer, Draw, Outcome, ScorerInfo
from xai_core.scorers.fitted.readers import Reader, reader_for
from xai_core.scorers.fitted.regression import Regression
from xai_core.scorers.kinds import REGRESSION
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.trained import record_of
from xai_core.text.response import Response, as_response

_PROBE = as_response("I listened to them first. Then we agreed on a plan, and it worked.")
# Another precision or processor stays well inside this.
_MOST_DRIFT = 0.05


def probe(reader: Reader) -> tuple[float, ...]:
    """Stored with a regression, to tell whether the model under it has changed."""
    return tuple(reader.read_all([_PROBE], RunMonitor()).vectors[0].round(4).tolist())


class RegressionScorer(ComputedScorer):
    """Scores with a saved regression, if the model under it has not changed."""

    stride = 32

    def __init__(self, settings: ScorerSettings) -> None:
        title = model_title(settings.model)
        record = record_of(settings.model)
        if record is None or record.options["kind"] != REGRESSION:
            raise XaiError(f"“{title}” is not a trained regression. Make one on the Training page.")
        try:
            self._regression = Regression.load(Path(settings.model).expanduser())
        except (OSError, SafetensorError) as error:
            raise XaiError(
                f"“{title}” is damaged ({type(error).__name__}). Train it again."
            ) from None
        self._reader = reader_for(record.way, record.base_model, record.rubric, record.dimension)
        now = probe(self._reader)
        base = model_title(record.base_model)
        if len(now) != len(record.probe) or not np.allclose(now, record.probe, 0, _MOST_DRIFT):
            raise XaiError(f"{base} has changed since “{title}” was fitted on it. Train it again.")
        self._scale = tuple(record.options["scale"])
        self.info = ScorerInfo(
            name=settings.model,
            kind=REGRESSION,
            scale=record.options["scale"],
            dimension=record.dimension,
            revision=hashlib.sha256(self._regression.weights.tobytes()).hexdigest()[:12],
            precision=self._reader.model.info.precision,
            settings={"fitted on": f"{len(record.trained_on):,} responses, through {base}"},
        )

    def _evaluate(self, draws: Sequence[Draw]) -> Iterable[tuple[int, Outcome]]:
        outcomes = dict(enumerate(self._reader.vectors([response for response, _ in draws])))
        read = [at for at, outcome in outcomes.items() if not isinstance(outcome, ScoringError)]
        if read:
            responses = [draws[at][0] for at in read]
            features = self._reader.features(responses, [outcomes[at] for at in read])
            scores = self._regression.predict(features).clip(*self._scale)
            outcomes |= zip(read, scores[:, None], strict=True)
        return outcomes.items()

    def notes(self, response: Response) -> list[str]:
        return [
            "This scorer learnt from one question's ratings, with any bias that they hold. It does "
            "not follow a later change of the rubric."
        ]
