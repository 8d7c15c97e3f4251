"""Training a scorer for a project, and scoring the project with it."""

import re
from pathlib import PurePath

from xai_core.base.home import trained_folder
from xai_core.base.progress import Pace
from xai_core.cohort.executors import workers_at
from xai_core.cohort.plans import SCORING, plan_over, run_plan
from xai_core.store import projects, responses
from xai_core.training.lessons import Lesson, train
from xai_core.training.ways import WAYS


def train_in_project(
    project_id: int, item: str, dimension: str | None, lesson: Lesson, pace: Pace
) -> str:
    """Returns what to tell the user."""
    wanted = f"{WAYS[lesson.way].title} {PurePath(lesson.model).name} on {len(lesson.examples)}"
    taken = {folder.name for folder in trained_folder().glob("*")}
    folder = trained_folder() / projects.unused_name(re.sub(r"[^\w -]", "", wanted), taken)
    settings, _ = train(lesson, folder, pace)
    scorer = projects.save_scorer(project_id, settings.model_copy(update={"dimension": dimension}))
    pace.begin("Scoring the project")
    ids = [i for i, own in responses.listing(project_id) if own == item]
    with workers_at(None) as workers:
        run_plan(scorer, plan_over(ids, [SCORING]), workers, on_progress=pace.report)
    return f"“{scorer.name}” is trained. You can now pick it wherever a scorer is chosen."
