"""How many got each score, on either side of the cut."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from xai_core.scorers.labels import Scale
from xai_core.views import palette
from xai_core.views.charts import framed
from xai_core.views.dots import GREY

_BARS = 20


def histogram(
    values: pd.Series, scale: Scale | None, x_title: str, y_title: str, cut: float
) -> tuple[go.Figure, pd.DataFrame]:
    """No bar holds scores from both sides of the line, and one at the cut does not pass."""
    low, high = min([values.min(), *(scale or ())]), max([values.max(), *(scale or ())])
    counted, line = values.value_counts().sort_index(), cut
    if len(counted) <= min(_BARS + 1, len(values) / 2):
        starts = ends = counted.index.to_numpy()
        counts, width = counted.to_numpy(), min(np.diff(starts), default=1)
        line = max(
            cut, min(starts[starts <= cut].max(initial=-np.inf) + width / 2, cut + width / 2)
        )
        line = min(line, starts[starts > cut].min(initial=np.inf) - width / 2)
    else:
        width = (high - low) / _BARS or 1
        bars = np.ceil((values - cut) / width).value_counts().sort_index()
        ends, counts = cut + width * bars.index.to_numpy(), bars.to_numpy()
        starts = ends - width
    trace = go.Bar(
        x=(starts + ends) / 2,
        y=counts,
        width=0.9 * width,
        marker_color=palette.rgba(palette.RAISED),
    )
    chart = framed(go.Figure(trace), x_title, y_title, 260)
    chart.update_xaxes(range=[min(low, cut) - width, max(high, cut) + width])
    label = {"text": f"Above {cut:.3g}", "bgcolor": "white", "font_color": "black"}
    chart.add_vline(line, line_color=GREY, line_dash="dash", annotation=label)
    return chart, pd.DataFrame({"from": starts, "to": ends, y_title.lower(): counts})
