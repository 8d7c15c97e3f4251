"""Charts and tables of several explanations of one response."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from xai_core.attribution.explanation import Explanation
from xai_core.attribution.faithfulness_result import Faithfulness
from xai_core.scorers.versions import distinct, mixed_warning
from xai_core.views.answer.charts import as_label, chance_band, framed, score_title
from xai_core.views.drawing import palette
from xai_core.views.words import wording

Matrix = Sequence[Sequence[float | None]]
_DASHES = ("solid", "dash", "dashdot", "longdash")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "star", "hexagon")
# A larger matrix has no room for a number in each cell.
_MOST_NUMBERED = 16


class Compared(NamedTuple):
    name: str
    explanation: Explanation
    test: Faithfulness
    # None for a stored result.
    seconds: float | None = None
    new_texts: int | None = None


def series_style(index: int) -> dict[str, object]:
    colour = palette.SERIES[index % len(palette.SERIES)]
    return {
        "line": {"color": colour, "dash": _DASHES[index % len(_DASHES)], "width": 2.5},
        "marker": {"color": colour, "symbol": _SYMBOLS[index % len(_SYMBOLS)], "size": 8},
    }


def deletion_chart(runs: Sequence[Compared]) -> go.Figure:
    first = runs[0].explanation
    one_scorer = all(
        (r.explanation.scorer, r.explanation.target) == (first.scorer, first.target) for r in runs
    )
    lines = chance_band(runs[0].test.deletion) if one_scorer else []
    for index, (name, e, test, *_) in enumerate(runs):
        scores = np.array(test.deletion.scores)
        lines.append(
            go.Scatter(
                x=test.deletion.depths,
                y=scores if one_scorer else 100 * (scores - e.score) / e.scale_width,
                name=as_label(name),
                mode="lines+markers",
                **series_style(index),
            )
        )
    y_title = score_title(first) if one_scorer else "Change, as % of each judge's scale"
    return framed(go.Figure(lines), f"Top {first.unit}s removed", y_title, 420)


def deletion_table(runs: Sequence[Compared]) -> pd.DataFrame:
    lines = {
        run.name: pd.Series(run.test.deletion.scores, run.test.deletion.depths) for run in runs
    }
    return pd.DataFrame(lines).rename_axis("units removed").reset_index()


def _cell_text(value: float | None) -> str:
    return wording.UNDEFINED if value is None else f"{value:.2f}".replace("-", "−")


def matrix_chart(names: Sequence[str], matrix: Matrix, measure: str) -> go.Figure:
    places, labels = list(range(len(names))), [as_label(name, 28) for name in names]
    ends = (palette.rgba(palette.LOWERED, 0.7), palette.rgba(palette.RAISED, 0.7))
    is_small = len(names) <= _MOST_NUMBERED
    cells = go.Heatmap(
        z=matrix,
        zmin=-1,
        zmax=1,
        colorscale=[[0, ends[0]], [0.5, palette.rgba(palette.NEUTRAL, 0.08)], [1, ends[1]]],
        colorbar={"title": {"text": measure, "side": "right"}, "thickness": 10},
        hoverinfo="skip" if is_small else "z",
        xgap=3 * is_small,
        ygap=3 * is_small,
    )
    figure = framed(go.Figure(cells), "", "", max(420, 40 * min(len(names), _MOST_NUMBERED)))
    figure.layout.annotations = [
        {"x": column, "y": row, "text": _cell_text(value), "showarrow": False}
        for row, values in enumerate(matrix if is_small else ())
        for column, value in enumerate(values)
    ]
    axis = {"tickvals": places, "ticktext": labels, "showgrid": False, "zeroline": False}
    return figure.update_xaxes(axis).update_yaxes(axis, autorange="reversed")


def matrix_table(names: Sequence[str], matrix: Matrix) -> pd.DataFrame:
    return pd.DataFrame(matrix, names, names).rename_axis("").reset_index()


def summary_table(runs: Sequence[Compared]) -> pd.DataFrame:
    verdicts = {True: "yes", False: "not clearly", None: "no verdict"}
    table = pd.DataFrame(
        {
            "Run": run.name,
            "Comprehensiveness": run.test.comprehensiveness,
            "Its chance level": run.test.removing.chance,
            "Normalised": run.test.removing.normalised,
            "Sufficiency": run.test.sufficiency,
            "Beats chance": verdicts[run.test.beats_chance],
            "Calls": run.explanation.calls,
            "New texts": run.new_texts,
            "Seconds": run.seconds and round(run.seconds, 1),
        }
        for run in runs
    ).round(3)
    # Stored runs have no timing.
    return table.drop(columns=["New texts", "Seconds"]) if table.Seconds.isna().all() else table


def version_warnings(runs: Sequence[Compared]) -> list[str]:
    """For each model whose version differs within the runs, or between them."""
    served: dict[str, Counter[str]] = {}
    for _, explanation, test, *_ in runs:
        own = served.setdefault(explanation.scorer.title, Counter())
        own += Counter(explanation.served) + Counter(test.served)
    found = (mixed_warning(distinct(own.elements()), "calls") for own in served.values())
    return list(filter(None, found))
