"""Experts: a theme's examples, and sending it to the check of influences."""

import streamlit as st

from dashboard.review.panels import draw_usual
from dashboard.widgets.blocks import draw_blocks
from dashboard.widgets.display import KEPT, errors_shown, plain
from xai_core.base.names import unused_name
from xai_core.checks.experts import parting_of
from xai_core.data.evidence import Evidence
from xai_core.data.findings import Finding
from xai_core.projects import Evaluation, Project


def draw_finding(evidence: Evidence, finding: Finding) -> None:
    if not (parting := parting_of(evidence, finding)):
        draw_usual(evidence, finding)
        return
    if not parting.is_finding:
        st.markdown(plain(f"The likeliest to move the judge are sentences like {parting.name}"))
    # A topic is something that should not move the score, which is not so of what experts marked.
    if parting.is_unmarked:
        _draw_sending(evidence, parting.wordings)
    draw_blocks(Evaluation(evidence).detail(finding), "finding")


def _draw_sending(evidence: Evidence, wordings: list[str]) -> None:
    project = Project.of(evidence.interview)
    topics = project.topics.all()
    for name, sentences in topics.items():
        if set(sentences) & set(wordings):
            st.success(plain(f"Every review now tests it, as the topic “{name}”."))
            st.page_link(
                "pages/review.py",
                label="Go to the review",
                icon=":material/arrow_forward:",
                query_params={"step": "Review"},
            )
            return
    key = f"theme {project.id} {hash(tuple(wordings))}"
    with st.popover("Have the next review test it", type="primary"):
        # The name appears in anonymous reports, so it does not start as a candidate's words.
        usual_name = unused_name("What the experts passed over", topics)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Topic", usual_name, key=f"{key} name", width=400, **KEPT)
            is_asked = st.button("Add the topic", f"{key} add", type="primary")
        outcome = st.container()
        st.caption(
            "The review puts these sentences into other answers. They stay in the project if their "
            "candidates are deleted, so take out any names."
        )
        lines = "\n".join(wordings)
        typed = st.text_area("Sentences, one a line", lines, 150, key=f"{key} sentences", **KEPT)
        if is_asked:
            with outcome, errors_shown():
                project.topics.add(name, typed)
                st.rerun()
