"""Explanations that are kept in a project: saving one, and showing one."""

from collections.abc import Callable

import streamlit as st

from dashboard.project.job_panel import has_work, offer_job
from dashboard.response.explanation_panel import (
    draw_card,
    draw_downloads,
    draw_how_it_was_scored,
    draw_top_units,
    draw_words,
)
from dashboard.response.faithfulness_panel import draw_faithfulness
from dashboard.session.api_access import visitor_pool
from dashboard.session.draft import kept_value
from dashboard.session.explain_request import ExplainRequest
from dashboard.shell.page import link_to
from dashboard.widgets.display import errors_shown, plain
from dashboard.widgets.job_progress import outcome_of
from dashboard.widgets.preflight import download_notice
from xai_core import Project, XaiError
from xai_core.attribution.explained_answer import ExplainedAnswer
from xai_core.data.interview import PASTED, ItemDimension, SavedScorer
from xai_core.data.results import USUAL, ResultSpec
from xai_core.jobs.runner import Job
from xai_core.projects import ProjectScorer, plan_over, reopen_explanation
from xai_core.scorers.kinds import is_remote
from xai_core.text.response import joined
from xai_core.views.answer.charts import score_title
from xai_core.views.words import wording

_FIRST_PROJECT = "My project"
_LISTED_AT_FIRST = 20


def draw_save_button(
    answer: ExplainedAnswer, request: ExplainRequest, beside: Callable[[], None]
) -> None:
    projects = {project.id: project for project in Project.all() if not project.credit}
    newest = projects.get(max(projects, default=0))
    project = projects.get(st.session_state.get("project", 0), newest)
    name = project.name if project else _FIRST_PROJECT
    # The link is shown only while the screen holds just what was saved.
    saved_ids: dict[tuple[str, int], int] = kept_value("saved ids", dict)
    on_screen = (name, hash(answer.model_dump_json()))
    tip = "Everyone who can sign in to this server sees its projects."
    with st.container(horizontal=True):
        is_asked = st.button(f"Save to {plain(name)}", help=tip, icon=":material/bookmark_add:")
        beside()
    if is_asked:
        with errors_shown():
            project = project or Project.open(name, create=True)
            saved_ids[on_screen] = project.explanations.save(
                answer.explanation, request.rubric, request.scorer, request.spec, answer.follow_ups
            )
    if on_screen in saved_ids:
        st.caption("It is now under **Saved results**, and this link opens it:")
        st.code(link_to("saved", id=saved_ids[on_screen]), language=None)


def draw_saved_list() -> None:
    saved_in = {
        result_id: project
        for project in Project.all()
        for result_id in project.explanations.saved_ids()
    }
    if not saved_in:
        st.info("Nothing is saved yet. Explain an answer, and press **Save** below its result.")
        st.page_link("pages/explain.py", label="Explain an answer", icon=":material/arrow_forward:")
    listing = st.container()
    newest_first = sorted(saved_in, reverse=True)
    older = len(newest_first) - _LISTED_AT_FIRST
    if older > 0 and not st.toggle(f"Show {older:,} older"):
        newest_first = newest_first[:_LISTED_AT_FIRST]
    for result_id in newest_first:
        with listing.container(border=True, gap="xxsmall"):
            _draw_listed(result_id, saved_in[result_id])


def _draw_listed(result_id: int, project: Project) -> None:
    saved = reopen_explanation(result_id)
    explanation = saved.explanation
    st.page_link(
        "pages/saved.py",
        label=plain(f"“{wording.shortened(joined(explanation.response), 110)}”"),
        icon=":material/open_in_new:",
        query_params={"id": str(result_id)},
    )
    score = f"{score_title(explanation)}: {wording.points(explanation.score, explanation)}"
    facts = [score, saved.answer.question, saved.scorer.title, project.name]
    st.caption(plain(" · ".join(filter(None, facts))))


def draw_saved(result_id: int) -> None:
    saved = reopen_explanation(result_id)
    answer = saved.answer
    explanation = saved.explanation
    is_pasted = saved.response.item.startswith(PASTED)
    whose = "a pasted answer" if is_pasted else f"candidate {saved.response.candidate}"
    draw_card(answer, about=f"The stored result of “{saved.scorer.title}” for {whose}.")
    if not saved.is_current:
        st.warning("The answer or its rubric has changed since this was made.")
    with st.container(horizontal=True, vertical_alignment="center"):
        draw_downloads(answer)
        with st.popover("Link", icon=":material/link:"):
            st.code(link_to("saved", id=result_id), language=None)
        st.page_link(
            "pages/present.py",
            label="Present it",
            icon=":material/slideshow:",
            query_params={"result": str(result_id)},
        )
    with st.expander("What mattered most"):
        draw_top_units(explanation)
        draw_words(answer.follow_ups.words)
    if test := answer.follow_ups.deletion_test:
        with st.expander("The test of the explanation"):
            draw_faithfulness(test, explanation)
    with st.expander("The rubric, and how it was scored"):
        draw_how_it_was_scored(answer)


def saved_or_made(
    scorer: SavedScorer,
    dimension: ItemDimension,
    response_id: int,
    steps: tuple[ResultSpec, ...],
    label: str = "Explain this answer",
) -> bool:
    """Whether this response has these results. If not, draws the way to them."""
    if not scorer.can_score(dimension):
        raise XaiError(f"“{dimension.item}” needs a rubric first. Add it on the Projects page.")
    worker = ProjectScorer(scorer)
    # Nothing new can be made under an earlier rubric.
    if dimension.later:
        stored = (worker.records.result_for(step, dimension, response_id) for step in steps)
        if all(result and not (result.error or result.stale) for result in stored):
            return True
        st.caption("No heatmap of this answer was made with the earlier rubric.")
        return False
    plan = plan_over([dimension], steps, [response_id])
    pool = visitor_pool()
    if not has_work(scorer, plan):
        return True
    if is_remote(scorer.settings):
        offer_job(scorer, plan, label, busy=False)
        return False

    def work(job: Job[bool]) -> bool:
        job.begin("Working")
        if worker.run(plan, pool, between=job.report):
            made = (worker.records.result_for(s, dimension, response_id) for s in steps)
            raise XaiError(next(result.error for result in made if result and result.error))
        return True

    key = f"saved {scorer.id} {dimension.rubric_id} {hash(plan)}"
    asked = st.button(label, key, type="primary")
    waiting = f"This asks the model, and the result is kept. {download_notice([scorer.settings])}"
    has_run = bool(outcome_of(key, work, asked=asked, waiting=waiting))
    return has_run and not worker.waiting_work(plan)


def draw_heatmap_of(scorer: SavedScorer, dimension: ItemDimension, response_id: int) -> bool:
    """Whether there was one to draw."""
    records = ProjectScorer(scorer).records
    specs = [USUAL, *records.results_by_spec(USUAL.kind, [dimension])]
    made = (records.result_for(spec, dimension, response_id) for spec in specs)
    usable = sorted((r for r in made if r and not r.error), key=lambda result: result.stale)
    if (not usable or usable[0].stale) and saved_or_made(scorer, dimension, response_id, (USUAL,)):
        st.rerun()
    if usable:
        draw_saved(usable[0].id)
    return bool(usable)
