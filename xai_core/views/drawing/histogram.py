"""How many got each total, on either side of the pass mark."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from xai_core.data.pass_mark import PassMark
from xai_core.scorers.labels import Scale
from xai_core.views.answer.charts import framed
from xai_core.views.drawing import palette
from xai_core.views.drawing.dots import GREY

_BARS = 20


def histogram(
    values: pd.Series, scale: Scale | None, x_title: str, y_title: str, mark: PassMark
) -> tuple[go.Figure, pd.DataFrame]:
    """No bar holds values from both sides of the line, and one at the mark is to its right."""
    low = min([values.min(), *(scale or ())])
    high = max([values.max(), *(scale or ())])
    tallies = values.value_counts().sort_index()
    line = mark.value
    if len(tallies) <= min(_BARS + 1, len(values) / 2):
        starts = ends = tallies.index.to_numpy()
        width = min(np.diff(starts), default=1)
        passing = mark.is_met_by(starts)
        line = min(line, starts[passing].min(initial=np.inf) - width / 2)
        line = max(line, starts[~passing].max(initial=-np.inf) + width / 2)
    else:
        width = (high - low) / _BARS or 1
        bars = np.floor((values - mark.value) / width)
        tallies = bars.mask(mark.is_met_by(values), bars.clip(0)).value_counts().sort_index()
        starts = mark.value + width * tallies.index.to_numpy()
        ends = starts + width
    counts = tallies.to_numpy()
    colour = palette.rgba(palette.RAISED)
    trace = go.Bar(x=(starts + ends) / 2, y=counts, width=0.9 * width, marker_color=colour)
    chart = framed(go.Figure(trace), x_title, y_title, 260)
    chart.update_xaxes(range=[min(low, mark.value) - width, max(high, mark.value) + width])
    name = "Trial pass mark" if mark.origin == "middle" else f"Pass mark: {mark.value:g}"
    label = {"text": name, "bgcolor": "white", "font_color": "black"}
    chart.add_vline(line, line_color=GREY, line_dash="dash", annotation=label)
    return chart, pd.DataFrame({"from": starts, "to": ends, y_title.lower(): counts})
