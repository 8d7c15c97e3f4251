"""Putting a scorer's output on the raters' scale."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from xai_core.checks.agreement.section import measures_table
from xai_core.data.evidence import Evidence, remembered
from xai_core.metrics.validity import QWK
from xai_core.scorers.calibrated import calibrate
from xai_core.scorers.settings import Calibration
from xai_core.views.answer.charts import framed
from xai_core.views.drawing import palette
from xai_core.views.drawing.blocks import Block, Chart, Paragraph, interval, section


@remembered
def calibration_for(evidence: Evidence) -> Calibration:
    """The scorer's own, or one that is fitted to the candidates in view."""
    evidence.require_scores()
    if evidence.scorer and evidence.scorer.settings.calibration:
        return evidence.scorer.settings.calibration
    rows = evidence.in_view.counted.dropna(subset="human")
    given = evidence.ratings_of(rows)
    used = (float(np.nanmin(given)), float(np.nanmax(given))) if len(rows) else (0.0, 1.0)
    stated = evidence.dimensions[0].scale
    scale = stated if stated and stated[0] <= used[0] and used[1] <= stated[1] else used
    texts = list(rows.fingerprint)
    return calibrate(
        rows.score.to_numpy(), rows.human.to_numpy(), texts, scale, list(rows.candidate)
    )


@section
def calibration_section(evidence: Evidence) -> Iterator[Block]:
    calibration = calibration_for(evidence)
    colour = palette.rgba(palette.RAISED)
    line = go.Scatter(
        x=calibration.outputs, y=calibration.scores, mode="lines+markers", line_color=colour
    )
    yield Chart(
        "calibration-map",
        framed(go.Figure(line), "The judge's output", "Calibrated score", 300),
        "Calibration never reverses the order of two answers. Scores beyond the ends of the line "
        "count as its ends.",
        pd.DataFrame({"output": calibration.outputs, "score": calibration.scores}),
    )
    if not (evidence.scorer and evidence.scorer.settings.calibration):
        yield Paragraph(f"As it stands, kappa is {interval(evidence.validity.figures[QWK])}.")
    held_out = evidence.rows.fingerprint.map(calibration.held_out)
    validity = evidence.validity_of(evidence.rows, held_out)
    yield Paragraph(
        f"Calibrated, kappa is {interval(validity.figures[QWK])}. For this figure, each candidate "
        "was scored with a calibration made from the others."
    )
    yield measures_table("agreement-out-of-fold", validity)
