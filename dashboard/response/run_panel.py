"""Running an explanation: what it will take, its progress, and then its result."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.response.comparison_picker import note_scorer_in_use
from dashboard.response.explanation_panel import draw_card, draw_partial
from dashboard.response.result_views import draw_result
from dashboard.session.draft import kept_value
from dashboard.session.example import stored_result
from dashboard.session.explain_request import ExplainRequest
from dashboard.session.model_calls import Explained, ModelCalls
from dashboard.session.visitor_jobs import visitor_jobs
from dashboard.widgets.display import plain, show_error
from dashboard.widgets.job_progress import watch
from dashboard.widgets.preflight import allowance_of, cleared_to_run, download_notice
from xai_core.attribution.explained_answer import ExplainedAnswer, FollowUps
from xai_core.jobs.runner import Job
from xai_core.scorers import offers_of
from xai_core.scorers.base import Capability
from xai_core.scorers.kinds import is_remote
from xai_core.views.words.wording import scorer_name

_PRESSES = "explain presses"
# The number makes it another script, and so one that runs, at each press.
# On a busy computer the result's place is drawn some time after this.
_SCROLL = """<script>/* {} */ {{
    const waiting = setInterval(() => {{
        const result = document.querySelector(".st-key-result");
        if (!result?.innerText.trim()) return;
        clearInterval(waiting);
        result.scrollIntoView();
    }}, 300);
}}</script>"""


def draw_run(request: ExplainRequest, beside_button: DeltaGenerator, *, is_asked: bool) -> None:
    """No model is loaded, and so none is downloaded, until it `is_asked`."""
    note_scorer_in_use(request.scorer)
    jobs = visitor_jobs()
    job: Job[Explained] | None = jobs.get(request.key)
    if is_asked and job and job.ended and is_remote(request.scorer):
        # The server's model may have changed. If it has not, nothing is bought again.
        jobs.forget(request.key)
        job = None
    beside_button.caption(plain(_what_it_takes(request)), width="stretch")

    if presses := kept_value(_PRESSES, int) + is_asked:
        st.session_state[_PRESSES] = presses
        with st.container(key="unseen-scroll"):
            st.html(_SCROLL.format(presses), unsafe_allow_javascript=True)
    with st.container(key="result"):
        if not (job and (job.running or job.result)):
            _start_if_cleared(request, is_asked=is_asked)
        if job:
            _draw_job(job, request)
        elif stored := stored_result(request):
            draw_result(stored, request, is_live=False)


def _what_it_takes(request: ExplainRequest) -> str:
    name = scorer_name(request.scorer)
    calls = ""
    # Such a scorer reads each sentence once, however many selections are tried.
    if Capability.CRITERIA not in offers_of(request.scorer):
        calls = f", in about {allowance_of(request).calls:,} model calls"
    return f"It is scored by {name}{calls}. {download_notice([request.scorer])}"


def _start_if_cleared(request: ExplainRequest, *, is_asked: bool) -> None:
    if warning := allowance_of(request).warning:
        st.warning(plain(warning), icon=":material/warning:")
    is_cleared = cleared_to_run([request])
    if is_asked and not is_cleared:
        st.warning("Test the connection first, then press **Explain**.", icon=":material/cable:")
    elif is_asked:
        worker = ModelCalls()
        visitor_jobs().start(request.key, lambda job: worker.explain(request, job, live=True))
        st.rerun()


def _draw_job(job: Job[Explained], request: ExplainRequest) -> None:
    if job.running:
        with st.container(border=True):
            watch(job, draw_partial)
    elif job.error:
        show_error(job.error)
    elif job.result:
        answer = ExplainedAnswer(
            explanation=job.result.explanation,
            rubric=request.rubric,
            follow_ups=FollowUps(criteria=job.result.criteria),
        )
        draw_result(answer, request, job.result.prompts, is_live=True)
    else:
        st.info(
            "Stopped before the end. Press **Explain** to go on.", icon=":material/stop_circle:"
        )
        if job.partial:
            draw_card(ExplainedAnswer(explanation=job.partial))
