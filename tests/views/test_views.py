from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from tests.conftest import AWKWARD
from tests.support.games import additive, text_of
from xai_core import explain
from xai_core.attribution.explained_answer import ExplainedAnswer
from xai_core.data.findings import Finding
from xai_core.views.answer.charts import top_units_chart
from xai_core.views.answer.explanation_page import explanation_page
from xai_core.views.answer.heatmap import full_colour, heatmap_html
from xai_core.views.report.first_page import main_findings, verdict_on
from xai_core.views.words import wording


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.tags = "", set()
        self.feed(str(html))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def length(texts):
    return [len(text) for text in texts]


@given(st.lists(st.sampled_from([*AWKWARD.split(" "), " ", "&amp;"]), max_size=12).map(" ".join))
def test_the_heatmap_shows_the_text_as_typed(middle):
    text = f"A {middle} z"
    page = Page(heatmap_html(explain(text, length, "leave_one_out"), struck={0}, legend=False))
    assert page.text.strip() == text and page.tags == {"div", "span"}


def test_exports_and_charts_hold_no_markup_from_the_response():
    e = explain("<script>x</script> <b>y</b>", length)
    assert "script" not in Page(explanation_page(ExplainedAnswer(explanation=e))).tags
    assert all("<" not in label for label in top_units_chart(e).layout.yaxis.ticktext)


def test_small_or_uncertain_values_are_not_played_up():
    e = explain(text_of(2), additive([0.01, -0.02], intercept=4))
    assert full_colour(e) > 0.39
    assert wording.summary(e) == "“w0” raised the score most, and “w1” lowered it most."
    assert heatmap_html(e, legend=False).count("unit lowered") == 1
    unsure = e.model_copy(
        update={"values": (1.0, -1.0), "stderr": (1.0, 1.0), "exact": False, "findings": None}
    )
    assert wording.summary(unsure) == "No word clearly moved the score."
    assert heatmap_html(unsure, legend=False).count("unit muted") == 2


def test_topics_that_only_need_more_calls_count_as_one():
    def undecided(subject, severity, advice="More calls."):
        return Finding("influences", "undecided", "", subject, advice=advice, severity=severity)

    shown = [
        undecided("probably moves scores", 2.1),
        undecided("all that is undecided", 1),
        undecided("for a person", 0.1, "Read it."),
    ]
    topics = [undecided(f"topic {number}", 0.2) for number in range(60)]
    assert main_findings(shown + topics) == shown
    assert main_findings(topics) == topics
    assert "3 things could not be decided" in verdict_on(shown + topics)
