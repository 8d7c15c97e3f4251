"""An expert's queue. It shows no score, highlight or mark of anyone else."""

import streamlit as st

from dashboard.experts.highlighter import draw_highlighter
from dashboard.shell.page import dress_page
from dashboard.widgets.display import errors_shown, plain, show_html
from xai_core import XaiError
from xai_core.base.names import counted
from xai_core.projects import ExpertLink
from xai_core.views.answer.consensus import model_answer_html
from xai_core.views.answer.explanation_page import dimension_html

dress_page("Mark what matters")
st.title("Mark what matters", anchor=False)

with errors_shown():
    token = st.query_params.get("link", "")
    link = ExpertLink(token)
    queue = link.queue()
    # Always there, so that the highlighter keeps its place on the page.
    with st.container():
        if queue.withdrawn:
            st.info(
                f"Taken out of your queue, as the answer or the rubric has changed: "
                f"{counted(queue.withdrawn, 'response')}. Any marks that you made there are kept."
            )
    if not queue.done:
        raise XaiError("Your queue is empty. Tell the person who sent you the link.")
    ids = list(queue.done)
    finished = sum(queue.done.values())
    asked = {str(task_id): task_id for task_id in ids}.get(st.query_params.get("task", ""))
    task_id = asked or queue.next_after() or ids[-1]
    st.query_params["task"] = str(task_id)
    place = ids.index(task_id)
    task = link.task(task_id)

    st.markdown(plain(queue.instructions).replace("\n", "  \n"))
    beside, marking = st.columns([1, 2.4], gap="medium")
    with beside.expander("The question and rubric" if task.question else "The rubric", True):
        if task.question:
            st.markdown(f"**{plain(task.question)}**")
        if task.dimension:
            show_html(dimension_html(task.dimension), "rubric")
    with marking:
        with st.container(horizontal=True, vertical_alignment="center"):
            progress = (
                f"**Response {place + 1} of {len(ids)}** · {finished} done · {plain(queue.expert)}"
            )
            st.progress(finished / len(ids), progress)
            onward = "Next" if queue.done[task_id] else "Skip for now"
            for label, other in (("Previous", place - 1), (onward, place + 1)):
                st.button(
                    label,
                    type="tertiary",
                    disabled=not 0 <= other < len(ids),
                    on_click=lambda at=other: st.query_params.update(task=str(ids[at])),
                )
        with st.container():
            if task.practice:
                st.info(
                    "This one is for practice, and does not count. Press Done to see a model "
                    "answer."
                )
            if task.needs_score:
                st.info(
                    "Your score here may decide on this candidate. Mark the words that settle it "
                    "for you, and give your score below."
                )
            if task.reworded:
                st.warning(
                    "The rubric was reworded after you marked this. Check that your marks hold."
                )
            if finished == len(ids):
                st.success("All done. Thank you. You can still change any of your marks.")
        draw_highlighter(token, task_id, task)
        if task.model_answer:
            show_html(model_answer_html(task.response, task.model_answer), "model answer")
