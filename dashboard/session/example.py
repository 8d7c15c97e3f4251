"""The example project, whose results are stored and need no model."""

import streamlit as st

from dashboard.session import workspace
from dashboard.session.explain_request import Request
from dashboard.widgets.display import ASSETS, select_next
from xai_core import Explanation, Faithfulness
from xai_core.store import archive, projects, responses, results
from xai_core.store.tables import Project

FILE = ASSETS / f"example{archive.SUFFIX}"
CREDIT = (
    "Example project. Its responses are model-written; its scores by raters, groups and marks are "
    "model-labelled. Its results are stored from real runs."
)


def example_project() -> Project | None:
    return next((p for p in projects.all_projects() if p.credit == CREDIT), None)


def open_example() -> None:
    with FILE.open("rb") as file:
        project = example_project() or archive.import_project(file)
    select_next("project", project.id)
    # Nothing that was typed is replaced.
    if "response" not in st.session_state or workspace.shows_an_example():
        workspace.load_example(next(iter(workspace.examples())))


def draw_example_button(key: str, *, primary: bool = False) -> None:
    st.button(
        "Open the example project",
        f"example {key}",
        "Fills every page with stored results. It needs no model and no network.",
        on_click=open_example,
        type="primary" if primary else "secondary",
        icon=":material/auto_awesome:",
    )


def _stored(request: Request, kind: str) -> str | None:
    project = example_project()
    if project is None:
        return None
    rubrics = projects.current_rubrics(project.id)
    for row in responses.responses_of(project.id):
        rubric = rubrics[row.item].rubric if row.item in rubrics else None
        if (row.entry.response, rubric) == (request.response, request.rubric):
            for scorer in projects.scorers_of(project.id):
                found = results.result_for(scorer.id, row.id, kind, request.variant)
                if found and scorer.settings.scores_like(request.scorer):
                    return found.body
    return None


def stored_explanation(request: Request) -> Explanation | None:
    body = _stored(request, results.EXPLANATION)
    return Explanation.from_json(body) if body else None


def stored_test(request: Request) -> tuple[Explanation, Faithfulness] | None:
    explanation, body = stored_explanation(request), _stored(request, "curves")
    return (explanation, Faithfulness.from_json(body)) if explanation and body else None
