"""Running a project's plans from a command, with the cost said first."""

from typing import TYPE_CHECKING

from xai_core.base.names import counted
from xai_core.cli.options import ChosenScorer, progress_bar, say, say_forecast
from xai_core.data.interview import SavedScorer
from xai_core.jobs.workers import workers_at
from xai_core.scorers.kinds import is_remote
from xai_core.scorers.pool import ScorerPool

if TYPE_CHECKING:
    from xai_core.projects.plans import Plan


def run_plans(scorer: SavedScorer, plans: "dict[str, Plan]", scheduler: str | None) -> None:
    from xai_core.projects import noise_check
    from xai_core.projects.plans import missing, run_plan
    from xai_core.projects.workload import workload

    # One pool, so that a spending cap covers the whole command.
    pool = ScorerPool()
    for title, plan in plans.items():
        if not (waiting := missing(scorer, plan)):
            continue
        if is_remote(scorer.settings):
            expected = workload(scorer, waiting, pool)
            tried = expected.dimension
            chosen = ChosenScorer(tried.rubric, scorer.settings_for(tried.name))
            say_forecast(chosen, expected.paid, pool.meter)
            if noise_check.can_check(expected):
                say(noise_check.noise_advice(scorer, expected, pool)[0])
        with workers_at(scheduler) as workers, progress_bar(title) as listener:
            if failed := run_plan(scorer, plan, pool, workers, on_progress=listener):
                say(f"{counted(failed, 'result')} could not be made.")
