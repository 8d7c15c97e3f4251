"""The public Project, from a file to its tables."""

import subprocess
import sys

import pandas as pd
import pytest

from tests.conftest import RUBRIC
from tests.support import interviews
from tests.support.interviews import PROMPT, by_scikit_learn, judge, long_table, wide_table
from tests.support.projects import answers
from tests.support.scripted_server import ScriptedServer, asked, reply
from xai_core import Project, Rubric, XaiError
from xai_core.base.home import data_folder


@pytest.fixture
def project():
    project = Project.open("Hiring", create=True)
    project.set_rubric(Rubric.from_text(interviews.RUBRIC))
    return project


@pytest.fixture
def server():
    with ScriptedServer(judge) as running:
        yield running


def add_judge(project, server, name="v1", **options):
    project.add_scorer(name, "openai:judge", base_url=server.url, prompt=PROMPT, **options)


@pytest.mark.slow
def test_a_whole_interview_wide_or_long_gives_scikit_learns_table(server, tmp_path):
    long = long_table(candidates=200, items=5, words=200)
    wide_table(long).to_excel(tmp_path / "wide.xlsx", index=False)
    long.sample(frac=1, random_state=0).to_csv(tmp_path / "long.csv", index=False)
    for name in ("wide.xlsx", "long.csv"):
        project = Project.open(name, create=True)
        project.set_rubric(Rubric.from_text(interviews.RUBRIC))
        imported = project.add_responses(tmp_path / name)
        assert (imported.added, imported.ratings_added, imported.problems) == (1000, 6000, [])
        add_judge(project, server)
        project.score("v1")
        interviews.assert_same_ratings(project.ratings(), long)
        interviews.assert_same_agreement(project.agreement("v1"), by_scikit_learn(long))
    # The prompt gives one number, as the first trial shows. So each dimension has its own calls.
    assert len(server.bodies) == 3000 + 1 + 3


def test_scores_resume_and_a_failure_is_never_a_number(project, server):
    long = long_table()
    project.add_responses(long)
    add_judge(project, server, api_key="sk-typed-here")
    assert set(project.scores("v1").error) == {"It has not been scored."}
    server.script = lambda body: reply("No.") if long.answer[0] in asked(body) else judge(body)
    with pytest.warns(match="Failed scores are left out of the figures: 3 of 72"):
        project.score("v1")
        scores, table = project.scores("v1"), project.agreement("v1")
    assert list(scores) == ["candidate", "item", "dimension", "score", "rationale", "error"]
    assert list(scores.score.isna()) == list(scores.error != "")
    assert (list(table.n), list(table.failed)) == ([11] * 3 + [12] * 3, [1] * 3 + [0] * 3)
    server.script, before = judge, len(server.bodies)
    project.score("v1")
    assert len(server.bodies) == before + 3
    assert set(server.keys) == {"sk-typed-here"}
    assert b"sk-typed" not in b"".join(p.read_bytes() for p in data_folder().glob("*.sqlite*"))


def test_a_name_stands_for_scores_made_elsewhere(project):
    long = long_table(30)
    made = [interviews.judged(*cells) for cells in zip(long.answer, long.dimension, strict=True)]
    project.add_responses(long.assign(gpt_score=made))
    interviews.assert_same_agreement(project.agreement("gpt_score"), by_scikit_learn(long))
    with pytest.raises(XaiError, match="were imported, so there is no model"):
        project.score("gpt_score")
    with pytest.raises(XaiError, match="Choose one of: “gpt_score”"):
        project.scores("other")


def test_an_item_without_a_rubric_blocks_no_other(server):
    project = Project.open("Part", create=True)
    project.set_rubric(Rubric.from_text(interviews.RUBRIC), item="Q2")
    project.add_responses(long_table(6)[["candidate", "item", "answer"]])
    add_judge(project, server)
    with pytest.warns(match="they have no rubric: “Q1”|totals leave out") as said:
        project.score("v1")
        scores, totals = project.scores("v1"), project.totals("v1")
    assert scores.groupby("item").score.count().to_dict() == {"Q1": 0, "Q2": 18}
    assert set(scores.error[scores["item"] == "Q1"]) == {"Its item has no rubric."}
    assert totals.total.notna().all() and "totals leave out" in str(said[-1].message)


def test_the_report_holds_the_same_table(project, server, tmp_path):
    project.add_responses(long := long_table(20))
    add_judge(project, server)
    project.score("v1")
    project.report("v1", tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text("utf-8")
    assert all(f">{qwk:.2f} (" in html for qwk in interviews.kappa_with_all_raters(long))
    assert ">nan%<" not in html


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        (lambda p: Project.open("Other"), "no project “Other”.*“Hiring”"),
        (lambda p: Project.open(" ", create=True), "a name"),
        (lambda p: p.set_rubric(RUBRIC), "Pass a Rubric"),
        (lambda p: p.add_responses("nowhere.csv"), "Cannot read"),
        (lambda p: p.add_responses([1]), "a DataFrame, or a list"),
        (lambda p: p.add_responses(pd.DataFrame()), "no rows"),
        (lambda p: p.add_responses(answers("a"), columns={"x": "group"}), "no column “x”"),
        (lambda p: p.add_responses(answers("a"), columns={"id": "who"}), "no role “who”"),
        (lambda p: p.add_scorer("v", temperature=1), "takes no temperature"),
        (lambda p: p.add_scorer("v") or p.score("v"), "no responses yet"),
        (lambda p: p.set_weights(items={"Q9": 1}), "no item “Q9”"),
        (lambda p: p.set_weights(items={"Q9": -1}), "0 or more"),
    ],
)
def test_mistakes_name_their_cause(project, wrong, cause):
    with pytest.raises(XaiError, match=cause):
        wrong(project)


def test_creating_twice_opens_the_same_project(project):
    assert Project.open("hiring ", create=True) == project


def test_a_project_needs_no_torch():
    code = "import sys; from xai_core import Project; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
