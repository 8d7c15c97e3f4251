"""The steps of a presentation."""

from collections.abc import Callable
from typing import NamedTuple

from dashboard.widgets.blocks import draw_blocks
from dashboard.widgets.display import show_html
from xai_core import Explanation, Faithfulness, XaiError
from xai_core.analysis.evidence import Evidence
from xai_core.data.interview import ItemDimension
from xai_core.data.results import USUAL, SpecKind
from xai_core.projects import results
from xai_core.projects.evidence import audited, marks_for, usual_agreement
from xai_core.views import audit, tables, wording
from xai_core.views.blocks import Block, Chart, Say
from xai_core.views.charts import curve_chart
from xai_core.views.explanation_page import score_html
from xai_core.views.heatmap import heatmap_html, prose_html
from xai_core.views.report import expert_agreement

STEPS = (USUAL, USUAL.as_kind("curves"))
_TYPE_SIZE = 19


class Show(NamedTuple):
    evidence: Evidence
    dimension: ItemDimension
    response_id: int

    def stored(self, kind: SpecKind, value: type[results.Value]) -> results.Value:
        assert self.evidence.scorer
        place = (self.evidence.scorer.id, USUAL.as_kind(kind), self.dimension, self.response_id)
        if (found := results.value_for(*place, value)) is None:
            raise XaiError("This response has changed. Exit, and start again.")
        return found

    @property
    def explanation(self) -> Explanation:
        return self.stored("explanation", Explanation)


def _draw_up_to_chart(blocks: list[Block]) -> None:
    end = next((i for i, block in enumerate(blocks) if isinstance(block, Chart)), len(blocks))
    for chart in (block for block in blocks[end : end + 1] if isinstance(block, Chart)):
        font = {"size": _TYPE_SIZE}
        chart.figure.update_layout(height=max(520, chart.figure.layout.height), legend_font=font)
        chart.figure.update_xaxes(tickfont=font, title_font=font)
        chart.figure.update_yaxes(tickfont=font, title_font=font)
    draw_blocks(blocks[: end + 1])


def _score(show: Show) -> None:
    e = show.explanation
    if rubric := show.dimension.rubric:
        draw_blocks([Say(rubric.question)])
    show_html(prose_html(e.response, [], []), "text")
    show_html(score_html(e, with_summary=False), "score")


def _heatmap(show: Show) -> None:
    e = show.explanation
    show_html(score_html(e), "score")
    show_html(heatmap_html(e), "heatmap")
    draw_blocks([*(Say(w, "flag") for w in e.warnings), Say(wording.scope_caveat(e), "note")])


def _deletion(show: Show) -> None:
    test = show.stored("curves", Faithfulness)
    reading = "The faster the blue line falls, the truer the explanation. The grey band is chance."
    figure = curve_chart(test, show.explanation, keep=False)
    chart = Chart("deletion", figure, reading, tables.curve_table(test.deletion))
    _draw_up_to_chart([Say(wording.verdict(test)), *(Say(w, "flag") for w in test.warnings), chart])


def _experts(show: Show) -> None:
    marks = marks_for(show.evidence)
    _draw_up_to_chart(expert_agreement(marks, usual_agreement(show.evidence, marks)))


SLIDES: dict[str, Callable[[Show], None]] = {
    "The model gave this score": _score,
    "These words drove it": _heatmap,
    "Is that true to the model?": _deletion,
    "Do experts agree?": _experts,
    "Does it weigh what is irrelevant?": lambda show: _draw_up_to_chart(
        audit.headline(audited(show.evidence))
    ),
}
