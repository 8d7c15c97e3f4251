"""Train a scorer on a project's human scores."""

import streamlit as st

from dashboard.project.job_panel import watch_run
from dashboard.project.project_picker import cohort_of, pick_dimension, project_or_stop
from dashboard.shell.page import owner_page
from dashboard.training.training_picker import pick_base_model, pick_recipe
from dashboard.widgets.blocks import draw_blocks
from dashboard.widgets.display import choose, plain
from xai_core import XaiError
from xai_core.cohort.background import background
from xai_core.cohort.evidence import Evidence
from xai_core.metrics.validity import FEWEST as FEWEST_HELD_OUT
from xai_core.scorers.trained import record_of
from xai_core.store import projects, responses
from xai_core.study.datasets import project_examples
from xai_core.study.in_project import train_in_project
from xai_core.training.examples import subsample
from xai_core.training.lessons import FEWEST, Lesson
from xai_core.training.ways import IN_CONTEXT, SHOWN_EXAMPLES, WAYS
from xai_core.views.validity import validity_section

with owner_page(
    "Train a scorer", "From a few scored responses. The rest are held out to judge it."
):
    project = project_or_stop()
    with st.sidebar:
        item = choose("Item", list(responses.item_counts(project.id)), f"trained item {project.id}")
        dimension = pick_dimension(project, "training")
    cohort = cohort_of(project)
    raters = cohort.raters_for(dimension)
    task, examples = project_examples(project.id, item, dimension, raters)
    most = len(examples) - FEWEST_HELD_OUT
    if most < FEWEST or task.name != "scores":
        raise XaiError(
            f"Training needs {FEWEST + FEWEST_HELD_OUT} responses with a human score, so that some "
            "can be held out. Import more."
        )
    with st.container(border=True):
        left, middle, right = st.columns(3)
        way = left.selectbox("Way", WAYS, format_func=lambda name: WAYS[name].title)
        with middle:
            model = pick_base_model(WAYS[way].kind)
        most = min(most, SHOWN_EXAMPLES) if way == IN_CONTEXT else most
        size = right.number_input("Examples", FEWEST, most, min(most, 128, len(examples) * 2 // 3))
        st.caption(f"{WAYS[way].about} {len(examples) - size:,} scored responses are held out.")
        recipe = pick_recipe([way])
        name = f"training {project.id}"
        run = background().runs.get(name)
        if st.button("Train", type="primary", disabled=bool(run and run.state == "running")):
            lesson = Lesson(model, way, task, subsample(examples, task, size, 0), recipe)
            run = background().start(
                name, lambda run: train_in_project(project.id, item, dimension, lesson, run)
            )
    if run and run.state == "running":
        watch_run(run, name)
        st.stop()
    if run:
        (st.success if run.state == "done" else st.error)(plain(run.message or "Cancelled."))
    trained = {s.name: s for s in projects.scorers_of(project.id)[::-1] if s.settings.trained_on}
    if not trained:
        st.caption("Once trained, a scorer is judged here, and appears in every scorer list.")
        st.stop()
    st.subheader("Held-out agreement with the human scores", anchor=False)
    scorer = trained[st.selectbox("Trained scorer", trained, width=480)]
    if record := record_of(scorer.settings.model):
        settings = ", ".join(
            f"{k.replace('_', ' ')} {v:g}" for k, v in record.hyperparameters.items()
        )
        st.caption(plain(" ".join([f"From {record.base_model}: {settings}.", *record.notes])))
    draw_blocks(validity_section(Evidence(cohort, scorer, item, raters)))
