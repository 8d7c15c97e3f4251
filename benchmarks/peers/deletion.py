"""Comprehensiveness of the default explanation, against each peer's at the same calls."""

from functools import cache, partial

import numpy as np
import pandas as pd

from benchmarks.peers import cases, estimators, games
from benchmarks.scoring_quality import items
from xai_core import Rubric, load_scorer
from xai_core.attribution import planning
from xai_core.attribution.methods import DEFAULT_METHOD, METHODS
from xai_core.metrics.intervals import mean_of, resampled
from xai_core.text.response import as_response

SIDES = {
    "ours": estimators.ours,
    "shap": estimators.shap_text,
    "lime": estimators.lime_text,
    "Captum": estimators.captum_sampling,
}


def _comprehensiveness(play: cases.Play, values: np.ndarray) -> float:
    depths = np.ceil(np.array([0, 0.01, 0.05, 0.1, 0.2, 0.5]) * len(values))
    scores = play(np.argsort(np.argsort(-values)) >= depths[:, None])
    return float(scores[0] - scores[1:].mean())


def deletion(model: str = cases.DEFAULT) -> None:
    """The four best answers to each of five rubrics, in their default units."""
    rows = []
    for number, item in enumerate(items("test")):
        rubric = Rubric.from_text(item["rubric"], question=item["question"])
        scorer = cache(partial(load_scorer, rubric, model))
        for _, text in sorted(item["answers"])[-4:]:
            response = as_response(text)
            spans = planning.units_of(response, planning.default_unit(response))
            units = len(spans)
            calls = planning.default_texts(METHODS[DEFAULT_METHOD], response, units)
            play = games.stored_play(
                f"{model} {number}", scorer, [s.text_in(response) for s in spans]
            )
            found = {side: run(play, units, calls, 0) for side, run in SIDES.items()}
            rows.append({side: _comprehensiveness(play, v) for side, v in found.items()})
            print(f"{len(rows)}: {units} units, {calls} calls", flush=True)
    table = pd.DataFrame(rows)
    for side in SIDES:
        lead = resampled(partial(mean_of, table.ours - table[side]), range(len(table)))[0]
        print(
            f"{side}: {table[side].mean():.3f}; ours less theirs {lead.value:+.3f} "
            f"({lead.low:+.3f} to {lead.high:+.3f})"
        )
