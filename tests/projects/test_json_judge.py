"""A whole interview, scored by a judge that rates five competencies in one reply."""

import warnings

import pytest

from tests.support.json_judge import (
    CUES,
    PROMPT,
    RUBRIC,
    SYSTEM,
    JsonJudge,
    answer_in,
    answers,
    true_score,
)
from tests.support.projects import evidence_of, finding_on
from tests.support.scripted_server import ScriptedServer, reply
from xai_core import Project, Rubric, XaiError
from xai_core.checks.same_scorer import SameScorer
from xai_core.data.results import RESCORING, SCORING
from xai_core.projects import Plan, ProjectScorer
from xai_core.scorers.pool import ScorerPool

pytestmark = pytest.mark.slow


@pytest.fixture
def server():
    with ScriptedServer(judge := JsonJudge()) as server:
        server.judge = judge
        yield server


def hiring(server, table, **options):
    project = Project.open("Hiring", create=True)
    project.set_rubric(Rubric.from_text(RUBRIC))
    project.add_responses(table)
    options = {"prompt": PROMPT, "system": SYSTEM} | options
    project.add_scorer("v1", "openai:j", base_url=server.url, **options)
    return project, project.scorers.all()[0]


def with_columns(table, name, scores_of):
    given = [scores_of(text) for text in table.answer]
    return table.assign(**{f"{d} {name}": [own[d] for own in given] for d in CUES})


def test_200_answers_take_200_requests_and_one_trial(server):
    table = answers(40, items=5)
    project, scorer = hiring(server, table, system="{question}\n{rubric}")
    for item in table["item"].unique():
        project.set_rubric(Rubric.from_text(RUBRIC, question=f"What of {item}?"), item=item)
    assert ProjectScorer(scorer).estimate(Plan(steps=(SCORING,)), ScorerPool()).calls == 200
    with warnings.catch_warnings(action="error", category=UserWarning):
        project.score("v1")
        rows = project.scores("v1").merge(table)
    assert len(rows) == 1000 and len(server.bodies) == 201
    assert rows.score.tolist() == list(map(true_score, rows.answer, rows.dimension))
    assert all(CUES[row.dimension] in row.rationale for row in rows.itertuples())
    reopened = Project.open("Hiring")
    reopened.add_scorer(
        "v2", "openai:j", base_url=server.url, prompt=PROMPT, system="{question}\n{rubric}"
    )
    reopened.score("v2")
    assert len(server.bodies) == 201


def test_failed_rows_stand_beside_every_figure_and_are_bought_once_a_run(server):
    table = with_columns(answers(30), "rater 1", JsonJudge(0.3).scores).assign(
        gender=["F", "M"] * 15
    )
    project, _ = hiring(server, table)
    bad = set(table.answer[:12])
    server.script = lambda b: (
        reply("Hm.", model="judge-1") if answer_in(b) in bad else server.judge(b)
    )
    with pytest.warns(UserWarning, match="left out of the figures: 60 of 150"):
        project.score("v1")
    findings = project.findings("v1")
    assert "12 of 30 answers" in finding_on(findings, "missing scores", "failed").text
    assert "12 of 30 candidates" in finding_on(findings, "decisions", "no total").text
    assert "clear" not in set(findings.state[findings.subject.str.fullmatch("gender: [FM]")])
    with pytest.warns(UserWarning, match="left out of the figures: 60 of 150"):
        assert project.totals("v1").total.count() == 18
    with pytest.warns(UserWarning, match="left out of the figures: 60 of 150"):
        agreement = project.agreement("v1")
    assert agreement[["n", "failed"]].to_numpy().tolist() == [[18, 12]] * 5
    server.script = server.judge
    project.score("v1")
    assert len(server.bodies) == 1 + 30 + 12


def test_scores_from_two_versions_of_a_model_are_marked_and_can_be_made_alike(server):
    project, _ = hiring(server, answers(6))
    project.score("v1")
    server.judge.model = "judge-2"
    project.add_responses(answers(8))
    with pytest.warns(UserWarning, match=r"judge-1 \(fp_a\): 30; judge-2 \(fp_a\): 10"):
        project.score("v1")
    mixed = finding_on(project.findings("v1"), "set-up", "mixed versions")
    assert mixed.state == "flag" and "mix 2 versions" in mixed.text
    project.add_scorer("v2", "openai:j", base_url=server.url, prompt=PROMPT, system=SYSTEM)
    project.score("v2")
    assert evidence_of(project.scorers.all()[1]).tally.versions == {"judge-2 (fp_a)": 40}
    assert len(server.bodies) == (1 + 6 + 2) + (1 + 6)


def test_one_number_for_every_dimension_is_refused_after_the_trial(server):
    server.script = lambda body: reply(str(true_score(answer_in(body), "Teamwork")))
    project, _ = hiring(server, answers(12), system=None)
    with pytest.raises(XaiError, match="each would get the same number"):
        project.score("v1")
    assert len(server.bodies) == 1


def test_rewording_one_competency_outdates_all_that_were_rated_beside_it(server):
    project, scorer = hiring(server, answers(2))
    project.score("v1")
    project.set_rubric(Rubric.from_text(RUBRIC.replace("never shared", "not shared")))
    assert evidence_of(scorer).tally.stale == 10


@pytest.mark.parametrize(("added", "state"), [(0, "clear"), (1, "flag")])
def test_is_this_the_same_scorer(server, added, state):
    production, server.judge.slips = JsonJudge(0.1, seed=1), 0.1

    def operational(text):
        return (own := production.scores(text)) | {"Planning": min(5, own["Planning"] + added)}

    project, scorer = hiring(
        server, with_columns(answers(60, words=40), "GPT", operational), concurrency=1
    )
    assert "was not tested yet" in finding_on(project.findings("v1"), "same scorer", "").text
    ProjectScorer(scorer).run(Plan(steps=(SCORING, RESCORING)), ScorerPool())
    assert finding_on(project.findings("v1"), "same scorer", "").state == state
    (table,) = SameScorer().section(evidence_of(scorer))
    assert list(table.data.of[table.data.p < 0.01][:1]) == ["Q1, Planning"] * added
    assert len(server.bodies) == 121
