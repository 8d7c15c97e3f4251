import os
import subprocess
import sys
import threading

import pytest
from distributed import LocalCluster

from tests.conftest import ROOT
from tests.support.projects import by_keywords, entries, project_of, run
from xai_core import XaiError
from xai_core.cohort.background import background
from xai_core.cohort.executors import workers_at
from xai_core.cohort.plans import SCORING, Plan, estimate, run_plan
from xai_core.scorers.function import FunctionScorer
from xai_core.store import jobs, results

SCORES = Plan(steps=(SCORING,))
KILLED_MIDWAY = """
import os
from tests.support.projects import *
from xai_core.cohort.background import background
from xai_core.cohort.plans import SCORING, Plan

def dying(texts, calls=[]):
    calls.append(texts)
    return [-7] * len(texts) if len(calls) < 3 else os._exit(9)

scorer, _ = project_of(entries(40), model=os.environ["MODEL"])
background().start_job(scorer, Plan(steps=(SCORING,)), lambda *_: FunctionScorer(dying))
background().join()
"""


def scores(scorer):
    found = sorted(results.results_of(scorer.id, "score"), key=lambda row: row.response_id)
    return [row.score for row in found]


def test_one_failure_stops_nothing_and_alone_is_tried_again():
    def fussy(texts):
        if any("day 7." in text for text in texts):
            raise ValueError("no")
        return by_keywords(texts)

    scorer, _ = project_of(entries(20))
    assert run(scorer, SCORES, fussy) == 1
    assert [i for i, score in enumerate(scores(scorer)) if score is None] == [7]
    assert estimate(scorer, SCORES, lambda *_: FunctionScorer(by_keywords))[:2] == (1, 1)
    asked = []
    assert run(scorer, SCORES, lambda texts: asked.extend(texts) or by_keywords(texts)) == 0
    assert len(asked) == 1


def test_a_killed_job_resumes_without_repeating_finished_work(tiny):
    environment = os.environ | {"MODEL": str(tiny("regressor"))}
    killed = subprocess.run([sys.executable, "-c", KILLED_MIDWAY], env=environment, cwd=ROOT)
    assert killed.returncode == 9
    background().join()
    ((job, scorer),) = jobs.jobs_with()
    assert job.state == "done"
    assert (scores(scorer).count(-7), len(scores(scorer))) == (32, 40)


def test_a_job_waits_for_a_visitor_and_can_be_cancelled():
    scorer, _ = project_of(entries(20))
    called = threading.Event()
    model = FunctionScorer(lambda texts: called.set() or by_keywords(texts))
    with background().visitor_waiting():
        job = background().start_job(scorer, SCORES, lambda *_: model)
        assert not called.wait(0.3)
        job.stop()
    background().join()
    assert (job.state, scores(scorer)) == ("cancelled", [])


def test_two_dask_workers_give_the_scores_of_a_local_run(tiny):
    here, _ = project_of(entries(40), model=str(tiny("regressor")))
    there, _ = project_of(entries(40), model=str(tiny("regressor")))
    with workers_at(None) as workers:
        run_plan(here, SCORES, workers)
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(**options) as cluster, workers_at(cluster.scheduler_address) as workers:
        assert run_plan(there, SCORES, workers) == 0
        paid, _ = project_of(entries(1), model="openai:any")
        with pytest.raises(XaiError, match="spending cap"):
            run_plan(paid, SCORES, workers)
    assert len(set(scores(here))) > 1
    assert scores(there) == pytest.approx(scores(here), abs=1e-5)
