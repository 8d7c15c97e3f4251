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
from tests.support.projects import evidence_of
from tests.support.scripted_server import ScriptedServer, reply
from xai_core import Project, Rubric
from xai_core.data.results import RESCORING, SCORING
from xai_core.projects import scorers
from xai_core.projects.dossier import dossier_of
from xai_core.projects.evidence import rewarded, same_as
from xai_core.projects.noise_check import noise_advice
from xai_core.projects.plans import Plan, audit_steps, missing, run_plan, survey_plan
from xai_core.projects.workload import workload
from xai_core.scorers.pool import ScorerPool
from xai_core.views.blocks import Say
from xai_core.views.report import sections_of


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
    return project, scorers.scorers_of(project.id)[0]


def with_columns(table, name, scores_of):
    given = [scores_of(text) for text in table.answer]
    return table.assign(**{f"{d} {name}": [own[d] for own in given] for d in CUES})


def sentences(scorer):
    sections = sections_of(dossier_of(evidence_of(scorer)))
    return {t: " ".join(b.text for b in own if isinstance(b, Say)) for t, own in sections.items()}


def test_200_answers_take_200_requests_and_one_trial(server):
    table = answers(40, items=5)
    project, scorer = hiring(server, table, system="{question}\n{rubric}")
    for item in table["item"].unique():
        project.set_rubric(Rubric.from_text(RUBRIC, question=f"What of {item}?"), item=item)
    assert workload(scorer, missing(scorer, Plan(steps=(SCORING,))), ScorerPool()).calls == 200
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
    project, scorer = hiring(server, table)
    bad = set(table.answer[:12])
    server.script = lambda b: (
        reply("Hm.", model="judge-1") if answer_in(b) in bad else server.judge(b)
    )
    with pytest.warns(UserWarning, match="60 scores of 150"):
        project.score("v1")
    said = sentences(scorer)
    for title in ("Data", "Agreement with raters", "Totals", "Groups"):
        assert "60 of 150 scores, which failed" in said[title]
    assert "over 18 responses. Not in it: 12 of 30" in said["Agreement with raters"]
    server.script = server.judge
    project.score("v1")
    assert len(server.bodies) == 1 + 30 + 12


def test_scores_from_two_versions_of_a_model_are_marked_and_can_be_made_alike(server):
    project, scorer = hiring(server, answers(6))
    project.score("v1")
    server.judge.model = "judge-2"
    project.add_responses(answers(8))
    with pytest.warns(UserWarning, match=r"judge-1 \(fp_a\): 30; judge-2 \(fp_a\): 10"):
        project.score("v1")
    assert "mix 2 versions" in sentences(scorer)["Data"]
    project.add_scorer("v2", "openai:j", base_url=server.url, prompt=PROMPT, system=SYSTEM)
    project.score("v2")
    assert evidence_of(scorers.scorers_of(project.id)[1]).basis.versions == {"judge-2 (fp_a)": 40}
    assert len(server.bodies) == (1 + 6 + 2) + (1 + 6)


def test_one_number_read_for_every_dimension_is_flagged(server):
    server.script = lambda body: reply(str(true_score(answer_in(body), "Teamwork")))
    project, _ = hiring(server, answers(12), system=None)
    with pytest.warns(UserWarning, match="same score on every response"):
        project.score("v1")


def test_rewording_one_competency_outdates_all_that_were_rated_beside_it(server):
    project, scorer = hiring(server, answers(2))
    project.score("v1")
    project.set_rubric(Rubric.from_text(RUBRIC.replace("never shared", "not shared")))
    assert evidence_of(scorer).basis.stale == 10


@pytest.mark.parametrize(("added", "verdict"), [(0, "same"), (1, "differs")])
def test_is_this_the_same_scorer(server, added, verdict):
    production, server.judge.slips = JsonJudge(0.1, seed=1), 0.1

    def operational(text):
        return (own := production.scores(text)) | {"Planning": min(5, own["Planning"] + added)}

    _, scorer = hiring(
        server, with_columns(answers(60, words=40), "GPT", operational), concurrency=1
    )
    assert "not yet checked" in sentences(scorer)["Is this the same scorer?"]
    run_plan(scorer, Plan(steps=(SCORING, RESCORING)), ScorerPool())
    (found,) = same_as(evidence_of(scorer))
    assert (found.verdict, found.differing[:1]) == (verdict, ["Q1, Planning"] * added)
    assert len(server.bodies) == 121


def test_a_survey_keeps_to_its_budget_and_serves_every_dimension(server):
    server.judge.slips = 0.3
    _, scorer = hiring(server, answers(40), concurrency=1)
    every = evidence_of(scorer)
    run_plan(scorer, survey_plan(every.dimensions, every.unseen, 500), ScorerPool())
    assert len(server.bodies) == 1 + 480
    for part, cue in zip(every.by_dimension, CUES.values(), strict=True):
        found = rewarded(part).rewards
        single = [term for term in found.terms if " " not in term.text]
        assert (single[0].text, single[0].clear) == (cue, True)
        truth = [n for text in part.rows.response if (n := text.count(cue))]
        assert single[0].mean.value == pytest.approx(sum(truth) / len(truth), abs=0.4)


@pytest.mark.parametrize(("responses", "is_enough"), [(8, False), (60, True)])
def test_an_audit_that_is_too_small_for_the_noise_is_told_before_it_runs(
    server, responses, is_enough
):
    server.judge.slips = 0.4
    _, scorer = hiring(server, answers(responses), concurrency=1)
    waiting = missing(scorer, Plan(steps=audit_steps(["Fillers", "Hedges"])))
    advice, verdict = noise_advice(scorer, workload(scorer, waiting, ScorerPool()), ScorerPool())
    assert (verdict, "calls would find 0.5" in advice) == (is_enough, not is_enough)
    assert len(server.bodies) == 1 + 24
