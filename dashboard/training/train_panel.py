"""Training one scorer on a project's ratings, and seeing how well it does."""

import streamlit as st

from dashboard.project.project_picker import (
    interview_for,
    pick_dimension,
    pick_item,
    project_or_stop,
)
from dashboard.training.curve_panel import draw_curve
from dashboard.training.training_picker import pick_base_model, pick_recipes
from dashboard.widgets.blocks import draw_blocks
from dashboard.widgets.display import KEPT, choose, plain, show_error
from dashboard.widgets.job_progress import watch_queued
from xai_core import XaiError
from xai_core.base import limits
from xai_core.base.names import counted, model_title
from xai_core.data.interview import ItemDimension
from xai_core.jobs.runner import Job, runner
from xai_core.metrics.validity import FEWEST as FEWEST_HELD_OUT
from xai_core.projects import Evaluation, Project, ScoreSource
from xai_core.scorers.kinds import REGRESSION
from xai_core.scorers.trained import TrainingRecord, record_of
from xai_core.training.examples import Example, TrainingTask, subsample
from xai_core.training.trainer import FEWEST_EXAMPLES, TrainingRequest
from xai_core.training.ways import IN_CONTEXT, SHOWN_EXAMPLES, WAYS, suited_ways
from xai_core.views.drawing.blocks import Paragraph

# Tuning on more than this takes long on an ordinary computer.
_USUAL_MOST_TO_TUNE_ON = 128


def draw_training() -> None:
    project = project_or_stop()
    interview = interview_for(project)
    with st.sidebar:
        item = pick_item(list(interview.responses["item"].unique()), f"trained item {project.id}")
        name = pick_dimension(interview.choose(item, None), f"trained dimension {project.id}")
    dimension = interview.choose(item, name)[0]
    task, examples = project.training.examples(item, dimension.name)
    fewest = FEWEST_EXAMPLES + FEWEST_HELD_OUT
    if len(examples) < fewest or task.name != "scores":
        raise XaiError(
            f"Training needs {fewest} rated responses: some to learn from, and some to test the "
            "scorer on. Import more ratings."
        )

    st.subheader("Which way of training suits your ratings?", anchor=False)
    best_way = draw_curve(project, dimension, examples)

    st.subheader("Train a judge to rate as your raters do", anchor=False)
    key = f"training {project.id}"
    job: Job[str] | None = runner().queued.get(key)
    with st.container(border=True):
        request = _pick_request(dimension, task, examples, best_way)
        if st.button("Train", type="primary", disabled=bool(job and not job.ended)):
            runner().enqueue(key, Job(lambda job: project.training.train(dimension, request, job)))
            st.rerun()
    if job and not job.ended:
        watch_queued(job, key)
        return
    if job:
        _draw_outcome(job)
    _draw_trained_scorers(project, dimension)


def _pick_request(
    dimension: ItemDimension, task: TrainingTask, examples: list[Example], best_way: str
) -> TrainingRequest:
    way_column, model_column, size_column = st.columns(3)
    with way_column:
        ways = sorted(suited_ways(task, dimension.rubric), key=lambda way: way != best_way)
        # A new recommendation is a new choice, which starts from it.
        key = f"training way {dimension.id} {best_way}"
        way = choose("Way", ways, key, format_func=lambda way: WAYS[way].title)
    with model_column:
        model = pick_base_model(way)
    with size_column:
        size = _pick_size(way, len(examples), f"training size {dimension.id} {way}")
    held_out = counted(len(examples) - size, "rated response")
    st.caption(f"{WAYS[way].about} The other {held_out} will test the scorer.")
    recipe = pick_recipes([way], "training")[way]
    return TrainingRequest(model, way, task, subsample(examples, task, size, 0), recipe)


def _pick_size(way: str, rated_count: int, key: str) -> int:
    most = rated_count - FEWEST_HELD_OUT
    usual = min(_USUAL_MOST_TO_TUNE_ON, rated_count * 2 // 3)
    if way == IN_CONTEXT:
        most = min(most, SHOWN_EXAMPLES)
    elif WAYS[way].kind == REGRESSION:
        most = min(most, limits.FITTED_EXAMPLES)
        usual = rated_count * 4 // 5
    size: int = st.number_input(
        "Responses to learn from", FEWEST_EXAMPLES, most, min(most, usual), key=key, **KEPT
    )
    return size


def _draw_outcome(job: Job[str]) -> None:
    if job.result:
        st.success(plain(f"“{job.result}” is trained, and is now in every list of scorers."))
    elif job.error:
        show_error(job.error)
    else:
        st.info("Training was cancelled.")


def _draw_trained_scorers(project: Project, dimension: ItemDimension) -> None:
    trained = {
        scorer.title: scorer
        for scorer in reversed(project.scorers.all())
        if scorer.settings.trained_on and scorer.covers(dimension.name)
    }
    if not trained:
        return
    st.subheader("How well it scores responses that it has not seen", anchor=False)
    # A newly trained scorer is a new choice, which starts from it.
    key = f"trained scorer {dimension.id} {len(trained)}"
    scorer = trained[choose("Trained scorer", list(trained), key, width=480)]
    evidence = ScoreSource(scorer).evidence(interview_for(project), dimension.item, dimension.name)
    evaluation = Evaluation(evidence)
    draw_blocks(Paragraph(warning, "flag") for warning in evaluation.warnings())
    for finding in evaluation.findings_of("agreement"):
        draw_blocks([Paragraph(finding.text, "flag" if finding.state == "flag" else "lead")])
    with st.expander("All figures, and how it was trained"):
        if record := record_of(scorer.settings.model):
            st.caption(plain(_how_it_was_trained(record)))
        draw_blocks(evaluation.section("agreement"))


def _how_it_was_trained(record: TrainingRecord) -> str:
    settings = ", ".join(
        f"{name.replace('_', ' ')} {value:g}" for name, value in record.hyperparameters.items()
    )
    origin = f"Trained from {model_title(record.base_model)}, with {settings}."
    return " ".join([origin, *record.notes])
