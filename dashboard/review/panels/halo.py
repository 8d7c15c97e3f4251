"""Halo: an answer's scores on every competency, beside the raters'."""

import pandas as pd

from dashboard.review.answers import draw_answer, pick_example
from dashboard.widgets.blocks import draw_blocks
from dashboard.widgets.display import show_html
from xai_core.data.evidence import Evidence
from xai_core.data.findings import Finding
from xai_core.projects import Evaluation
from xai_core.views.drawing.blocks import number, table_html


def draw_finding(evidence: Evidence, finding: Finding) -> None:
    draw_blocks(Evaluation(evidence).detail(finding), "finding")
    if not (place := pick_example(evidence, finding.examples)):
        return
    rows = evidence.rows[evidence.rows.response_id == place.response_id]
    scores = {
        "Competency": rows.dimension,
        "Judge": rows.score.map(number),
        "Raters": rows.human.map(number),
    }
    show_html(table_html(pd.DataFrame(scores)), "halo example")
    draw_answer(evidence, place)
