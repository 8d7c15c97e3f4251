"""Score a table of responses. One row's failure is recorded and the rest go on."""

from typing import TYPE_CHECKING

import numpy as np

from xai_core.base.errors import ScoringError, XaiError
from xai_core.base.progress import Listener, Progress, ignore
from xai_core.scorers.base import Outcome, Scorer
from xai_core.text.response import Response, as_response

if TYPE_CHECKING:
    import pandas as pd

_STRIDES_PER_STEP = 4


def score_table(
    responses: "pd.DataFrame", scorer: Scorer, on_progress: Listener = ignore
) -> "pd.DataFrame":
    """The table with `score` and `error` added. Its own columns of those names are renamed."""
    outcomes: dict[int, Outcome] = {}
    usable: dict[int, Response] = {}
    for row, text in enumerate(responses["response"]):
        try:
            usable[row] = as_response(text)
        except XaiError as error:
            outcomes[row] = ScoringError(str(error))
    # Like lengths share a batch, which saves padding.
    rows = sorted(usable, key=lambda row: len(usable[row][0].text))
    step = _STRIDES_PER_STEP * scorer.stride
    for start in range(0, len(rows), step):
        some = rows[start : start + step]
        outcomes.update(zip(some, scorer.outcomes([(usable[row], 0) for row in some]), strict=True))
        on_progress(Progress(len(outcomes), len(responses)))
    in_order = [outcomes[row] for row in range(len(responses))]
    return responses.rename(columns={"score": "score (file)", "error": "error (file)"}).assign(
        score=[np.nan if isinstance(o, ScoringError) else round(o[0], 6) for o in in_order],
        error=[str(o) if isinstance(o, ScoringError) else "" for o in in_order],
    )
