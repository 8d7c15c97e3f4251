"""The steps of a presentation."""

from collections.abc import Callable
from typing import NamedTuple

from dashboard.widgets.blocks import draw_blocks
from dashboard.widgets.display import show_html
from xai_core import Explanation, Faithfulness, XaiError
from xai_core.cohort.evidence import Evidence
from xai_core.cohort.plans import USUAL
from xai_core.store import results
from xai_core.views import audit, tables, wording
from xai_core.views.blocks import Block, Chart, Say
from xai_core.views.charts import curve_chart
from xai_core.views.explanation_page import score_html
from xai_core.views.heatmap import heatmap_html, prose_html
from xai_core.views.report import expert_agreement

STEPS = (USUAL, USUAL.model_copy(update={"kind": "curves"}))
_TYPE_SIZE = 19


class Show(NamedTuple):
    evidence: Evidence
    response_id: int
    credit: str

    def stored(self, kind: str) -> str:
        scorer = self.evidence.scorer
        found = scorer and results.result_for(scorer.id, self.response_id, kind, USUAL.variant)
        if not (found and found.body):
            raise XaiError("This response or its rubric has changed. Exit, and start again.")
        return found.body

    @property
    def explanation(self) -> Explanation:
        return Explanation.from_json(self.stored(results.EXPLANATION))


def _draw_up_to_chart(blocks: list[Block]) -> None:
    end = next((i for i, block in enumerate(blocks) if isinstance(block, Chart)), len(blocks))
    for chart in (block for block in blocks[end : end + 1] if isinstance(block, Chart)):
        font = {"size": _TYPE_SIZE}
        chart.figure.update_layout(height=max(520, chart.figure.layout.height), legend_font=font)
        chart.figure.update_xaxes(tickfont=font, title_font=font)
        chart.figure.update_yaxes(tickfont=font, title_font=font)
    draw_blocks(blocks[: end + 1])


def _score(show: Show) -> None:
    e, cohort = show.explanation, show.evidence.cohort
    if rubric := cohort.rubrics.get(cohort.table["item"][show.response_id]):
        draw_blocks([Say(rubric.rubric.question)])
    show_html(prose_html(e.response, [], []), "text")
    show_html(score_html(e, with_summary=False), "score")


def _heatmap(show: Show) -> None:
    e = show.explanation
    show_html(score_html(e), "score")
    show_html(heatmap_html(e), "heatmap")
    draw_blocks([*(Say(w, "flag") for w in e.warnings), Say(wording.scope_caveat(e), "note")])


def _deletion(show: Show) -> None:
    test = Faithfulness.from_json(show.stored("curves"))
    reading = "The faster the blue line falls, the truer the explanation. The grey band is chance."
    figure = curve_chart(test, show.explanation, keep=False)
    chart = Chart("deletion", figure, reading, tables.curve_table(test.deletion))
    _draw_up_to_chart([Say(wording.verdict(test)), chart])


SLIDES: dict[str, Callable[[Show], None]] = {
    "The model gave this score": _score,
    "These words drove it": _heatmap,
    "Is that true to the model?": _deletion,
    "Do experts agree?": lambda show: _draw_up_to_chart(expert_agreement(show.evidence)),
    "Does it weigh what is irrelevant?": lambda show: _draw_up_to_chart(
        audit.headline(show.evidence)
    ),
}
