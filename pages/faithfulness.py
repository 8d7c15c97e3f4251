"""Is the explanation true to the model?"""

import streamlit as st

from dashboard.compute import Worker
from dashboard.display import show_error, start_page
from dashboard.faithfulness_panel import draw_faithfulness
from dashboard.jobs import visitor_jobs, watch
from dashboard.sidebar import request_or_stop
from xai_core import limits
from xai_core.metrics.faithfulness import quick_budget, texts_for_exact_limits
from xai_core.metrics.faithfulness_result import Direction

start_page(
    "Is the explanation true to the model?",
    "If the highlighted words really drove the score, removing them should move it more than "
    "removing words at random.",
)
request = request_or_stop()

exact = texts_for_exact_limits(request.unit_count)
with st.container(horizontal=True, vertical_alignment="bottom"):
    directions: list[Direction] = ["raised", "lowered"]
    direction = st.selectbox(
        "Test what", directions, format_func=lambda way: f"{way} the score", width=220
    )
    budget = st.number_input(
        "Most model calls",
        1,
        limits.BUDGET,
        quick_budget(request.unit_count),
        step=50,
        width=200,
        help=f"{exact:,} calls find the best order exactly." if exact else None,
    )
    asked = st.button("Run the test", type="primary")

jobs, worker = visitor_jobs(), Worker()
key = f"faithfulness {request.key} {direction} {budget}"
job = jobs.get(key)
if asked and not (job and job.running):
    job = jobs.start(key, lambda job: worker.test(request, direction, budget, job))

if job and job.running:
    watch(job)
elif job and job.error:
    show_error(job.error)
elif job and job.result:
    explanation, test = job.result
    draw_faithfulness(test, explanation)
else:
    st.info(
        "Press **Run the test**. The response is explained first, if that is not yet done.",
        icon=":material/play_circle:",
    )
