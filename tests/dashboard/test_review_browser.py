"""A review by a local model, from the page, through a crash of the server."""

import sys

from playwright.sync_api import expect
from tenacity import retry, stop_after_delay, wait_fixed

from tests.conftest import ROOT
from tests.support import cohorts
from tests.support.browser import chromium, dashboard, new_page, press, settle
from xai_core.base.home import data_folder
from xai_core.projects import ProjectScorer

BUDGET = 400
# The dashboard, with a line in a file for each piece of work that it does. It can be made to hang,
# so that it is killed at a known point: after the scoring, and part of the way into the checks.
WATCHED_DASHBOARD = """
import os, threading
from xai_core.cli import main
from xai_core.jobs.task import Batch

perform = Batch.perform
after_scoring = []

def watched(batch):
    if batch.task.kind != "score":
        after_scoring.append(batch)
    if os.environ["HANGS"] and len(after_scoring) > 4:
        open("hanging", "w").close()
        threading.Event().wait()
    outcomes = perform(batch)
    with open("work.log", "a") as log:
        for case in batch.cases:
            print(repr((case.spec, batch.dimension.id, case.response_id)), file=log)
    return outcomes

Batch.perform = watched
main()
"""


def watched_dashboard(hangs):
    command = [sys.executable, "-c", WATCHED_DASHBOARD]
    return dashboard(data_folder(), command=command, HANGS=hangs, PYTHONPATH=str(ROOT))


def work_done():
    return (data_folder() / "work.log").read_text().splitlines()


def project_with(model):
    table = cohorts.interview(0, candidates=20, items=2, competencies=("",))
    # Longer ones would not fit the tiny model, and an answer that failed is rightly tried again.
    table["answer"] = table.answer.str[:150]
    project = cohorts.project_of(table.drop(columns=["truth", "dimension"]))
    project.add_scorer("Judge", model)
    return project


def test_a_review_resumes_after_the_server_is_killed_and_repeats_no_work(tiny):
    project = project_with(str(tiny("regressor")))
    with chromium() as browser:
        with watched_dashboard(hangs="yes") as server:
            page = new_page(browser)
            page.goto(f"{server.address}/review?step=Review")
            page.get_by_text("The budget, and other choices").click()
            budget = page.get_by_role("spinbutton", name="The most model calls")
            budget.fill(str(BUDGET))
            budget.blur()
            settle(page)
            press(page, "Run the review")
            patiently = retry(stop=stop_after_delay(240), wait=wait_fixed(0.2))
            patiently((data_folder() / "hanging").stat)()
        before_the_crash = work_done()

        with watched_dashboard(hangs="") as server:
            page.goto(f"{server.address}/review?step=Review")
            expect(page.get_by_role("button", name="Go on with the review")).to_be_visible()

    assert 40 < len(before_the_crash) < len(work_done())
    assert len(set(work_done())) == len(work_done())
    spent = sum(ProjectScorer(project.scorers.all()[0]).calls_spent().values())
    assert 0.9 * BUDGET <= spent <= BUDGET
    assert len(cohorts.of_check(project.findings("Judge"), "influences", "clear"))
