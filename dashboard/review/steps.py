"""The steps from a file of answers to a signed report, and which of them is next."""

from typing import NamedTuple

import streamlit as st

from dashboard.project.import_flow import has_files_waiting
from dashboard.session.draft import kept_value
from dashboard.widgets.address import keep_in_address, take_from_address
from dashboard.widgets.display import select_next, switch
from xai_core.data.evidence import Evidence
from xai_core.data.findings import in_state
from xai_core.projects import Evaluation, ProjectScorer

DATA = "Data"
JUDGE = "Judge"
SCORES = "Scores"
REVIEW = "Review"
REVISE = "Revise"
SECOND_LOOK = "Second look"
REPORT = "Report"
# With fewer calls, a review leaves most things untested.
USEFUL_BUDGET = 300
_KEY = "step"
_WHAT_TO_DO = {
    DATA: "bring in the candidates' answers, with any raters' scores and groups",
    JUDGE: "choose the judge that you want to review",
    SCORES: "have the judge score the answers",
    REVIEW: "run the review, to find what really sways the judge",
    REVISE: "read the flags, then revise the judge, or go on to the report",
    SECOND_LOOK: "have a person rescore the candidates whose decision is in doubt",
    REPORT: "read the findings, then download the report and have it signed",
}


class Steps(NamedTuple):
    """How far a review has come."""

    done: list[str]

    @property
    def following(self) -> str:
        # A second look is for a judge that is in use, so the report does not wait for it.
        return next(step for step in _WHAT_TO_DO if step not in (*self.done, SECOND_LOOK))

    @property
    def opens_on(self) -> str:
        """The findings come first, as soon as there are any."""
        return REVIEW if SCORES in self.done else self.following


def steps_for(has_data: bool, evidence: Evidence | None) -> Steps:
    if not has_data:
        return Steps([])
    if evidence is None:
        return Steps([DATA])
    if evidence.scorer and (len(evidence.unscored) or evidence.rows.score.isna().all()):
        return Steps([DATA, JUDGE])
    if evidence.scorer and not _is_reviewed(evidence):
        return Steps([DATA, JUDGE, SCORES])
    # Imported scores cannot be revised here.
    if evidence.scorer and in_state(Evaluation(evidence).findings(), "flag"):
        return Steps([DATA, JUDGE, SCORES, REVIEW])
    return Steps([DATA, JUDGE, SCORES, REVIEW, REVISE])


def _is_reviewed(evidence: Evidence) -> bool:
    """A review that is under way, was stopped, or had only a few calls does not count."""
    if not Evaluation(evidence).has_had_calls:
        return False
    jobs = ProjectScorer(evidence.require_scorer()).jobs()
    finished_budgets = [job.budget or 0 for job in jobs if job.state == "done"]
    was_run_elsewhere = not any(job.budget for job in jobs)
    return was_run_elsewhere or max(finished_budgets, default=0) >= USEFUL_BUDGET


def go_to_step(step: str) -> None:
    select_next(_KEY, step)


def pick_step(steps: Steps, subject: object) -> str:
    """It opens afresh for another `subject`, and stays where it is through a reload."""
    take_from_address(_KEY, _KEY, {step: step for step in _WHAT_TO_DO})
    is_new_subject = kept_value("step of", lambda: subject) != subject
    st.session_state["step of"] = subject
    # A project that another tab has just made must not take this one from its import.
    is_importing = st.session_state.get(_KEY) == DATA and has_files_waiting()
    if (is_new_subject and not is_importing) or _KEY not in st.session_state:
        st.session_state[_KEY] = steps.opens_on

    def label(step: str) -> str:
        number = list(_WHAT_TO_DO).index(step) + 1
        # Revising is never done, but may be needless.
        is_ticked = step in steps.done and step != REVISE
        return f"{number}. {step} :material/check:" if is_ticked else f"{number}. {step}"

    step = switch("Step", list(_WHAT_TO_DO), _KEY, format_func=label, label_visibility="collapsed")
    keep_in_address(_KEY, step)
    # Someone who opens the Data step has come with new files, and nobody has to revise.
    is_own_choice = step == DATA or (step in (SECOND_LOOK, REPORT) and REVIEW in steps.done)
    following = step if is_own_choice else steps.following
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.markdown(f"**Next:** {_WHAT_TO_DO[following]}.", width="content")
        if step != following:
            st.button(
                f"Go to {following}",
                icon=":material/arrow_forward:",
                on_click=go_to_step,
                args=(following,),
            )
    return step
