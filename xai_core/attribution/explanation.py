"""The result of explaining one score."""

from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from xai_core.attribution.findings import stands_out
from xai_core.attribution.methods.base import Z95
from xai_core.base.arrays import Floats
from xai_core.base.frozen import Frozen
from xai_core.base.ties import tied
from xai_core.scorers.base import ScorerInfo
from xai_core.scorers.spending import Usage
from xai_core.text.response import Response
from xai_core.text.units import Span

if TYPE_CHECKING:
    import pandas as pd


def width_of(scale: tuple[float, float] | None, score: float, baseline: float) -> float:
    return scale[1] - scale[0] if scale else max(abs(score), abs(baseline)) or 1.0


class Explanation(Frozen):
    """One value for each unit of the response, with all that is needed to make it again."""

    format: Literal[1, 2] = 2
    version: str
    response: Response
    spans: tuple[Span, ...]
    values: tuple[float, ...]
    # None where it is undefined; `warnings` then says why.
    stderr: tuple[float, ...] | None
    # Which values are findings. Format 1 did not say.
    findings: tuple[bool, ...] | None = None
    score: float
    baseline: float
    baseline_declared: bool = False
    calls: int
    # What this run bought, which is less than `calls` where results were already saved.
    billed: Usage | None = None
    exact: bool = False
    # False for a run that was stopped, or is still going.
    complete: bool = True

    scorer: ScorerInfo
    # From an API: its first reply to the whole response, the reasons in it, and how many calls
    # each version of its model answered.
    reply: str = ""
    rationale: str = ""
    served: dict[str, int] = {}
    method: str
    signed: bool = True
    unit: str
    budget: int
    seed: int
    target: str | None = None
    # The index of the one sentence whose units are explained, the others staying in place.
    sentence: int | None = None
    masked: bool = False
    repeats: int = 1

    noise_sd: float | None = None
    unreadable: tuple[Span, ...] = ()
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    details: dict[str, float] = {}

    @property
    def texts(self) -> list[str]:
        return [span.text_in(self.response) for span in self.spans]

    @property
    def scale(self) -> tuple[float, float] | None:
        """The range of `score`: the rubric's scale, or 0 to 1 for a class's probability."""
        return (0.0, 1.0) if self.target is not None else self.scorer.scale

    @property
    def scale_width(self) -> float:
        return width_of(self.scale, self.score, self.baseline)

    @property
    def tied_values(self) -> Floats:
        """For ranking: without the differences that are only rounding."""
        return tied(self.values, max(abs(self.score), abs(self.baseline)) * self.signed)

    @property
    def clear(self) -> NDArray[np.bool_]:
        """Which units are findings: beyond chance, given how many were tried, and not tiny."""
        if self.findings is not None:
            return np.array(self.findings)
        if self.stderr is None or not self.signed:
            return np.asarray(self.tied_values != 0)
        return stands_out(self.tied_values, np.array(self.stderr), self.scale_width)

    @property
    def margins(self) -> Floats | None:
        """Half the width of each value's 95% interval."""
        return None if self.stderr is None else Z95 * np.array(self.stderr)

    def to_frame(self) -> "pd.DataFrame":
        """One row a unit. `start` and `end` count code points in that segment's text."""
        import pandas as pd

        return pd.DataFrame(
            {
                "text": self.texts,
                "start": [span.start for span in self.spans],
                "end": [span.end for span in self.spans],
                "value": self.values,
                "stderr": np.nan if self.stderr is None else self.stderr,
                "segment": [self.response[span.segment].name for span in self.spans],
            }
        )
