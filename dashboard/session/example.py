"""The example answer and the example project, whose results are stored and need no model."""

from functools import cache

import streamlit as st

from dashboard.session import workspace
from dashboard.session.explain_request import ExplainRequest
from dashboard.shell.access import owner_only
from dashboard.widgets.display import ASSETS, select_next
from xai_core.attribution.explained_answer import ExplainedAnswer
from xai_core.data.results import USUAL
from xai_core.projects import PROJECT_SUFFIX, Project

FIRST_RESULT_FILE = ASSETS / "first_result.json"
FILE = ASSETS / f"example{PROJECT_SUFFIX}"
CREDIT = (
    "Example interview. Its answers are model-written; its ratings, groups and marks are "
    "model-labelled. Its results are stored from real runs."
)
MODEL_LABELLED = "“Model-labelled” means given by an AI model, and not by people."


def example_project() -> Project | None:
    return next((p for p in Project.all() if p.credit == CREDIT), None)


def reviewed_rubric_key(project_id: int) -> str:
    """Of the Review step's choice among the versions of a project's rubric."""
    return f"reviewed rubric {project_id}"


@owner_only
def open_example() -> None:
    with FILE.open("rb") as file:
        project = example_project() or Project.from_file(file)
    select_next("project", project.id)
    # Its story begins with the flag that its first rubric raised.
    select_next(reviewed_rubric_key(project.id), 1)
    select_next("step", "Review")


def draw_example_button(key: str, *, primary: bool = False) -> bool:
    """Whether it was pressed."""
    return st.button(
        "Open the example project",
        f"example {key}",
        "A finished review of a judge. It needs no model and no network.",
        on_click=open_example,
        type="primary" if primary else "secondary",
        icon=":material/auto_awesome:",
    )


@cache
def first_result() -> ExplainedAnswer:
    """Of the first example. `benchmarks/first_result.py` makes it."""
    return ExplainedAnswer.from_json(FIRST_RESULT_FILE.read_bytes())


def stored_result(request: ExplainRequest) -> ExplainedAnswer | None:
    """The first result, if that is just what is asked for."""
    if workspace.example_in_view() != workspace.first_example() or request.spec != USUAL:
        return None
    stored = first_result().explanation.scorer
    asked = request.scorer
    is_same = (asked.kind, asked.model, asked.prompt) == (stored.kind, stored.name, None)
    return first_result() if is_same else None
