"""A review keeps to its budget, resumes, and says what it did not get to."""

import json
import sys

import pandas as pd
import pytest

from tests.support.cohorts import (
    NoisyJudge,
    interview,
    interview_project,
    of_check,
    project_of,
    scored_elsewhere,
)
from tests.support.json_judge import answer_in
from tests.support.scripted_server import ScriptedServer, reply
from xai_core import XaiError
from xai_core.cli import main

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]


def reviewed(candidates=20, items=2, seed=0):
    project = interview_project(interview(seed, candidates, items))
    project.add_scorer("J", judge := NoisyJudge(seed))
    return project, judge


@pytest.mark.parametrize("budget", [0, 7, 40, 300])
def test_a_review_keeps_to_its_budget_and_a_second_spends_nothing_more(budget):
    project, judge = reviewed()
    findings = project.review("J", budget=budget)
    spent = len(judge.texts)
    assert 0.5 * budget <= spent <= budget
    pd.testing.assert_frame_equal(project.findings("J"), findings)
    project.review("J", budget=budget)
    assert len(judge.texts) <= budget


def test_one_call_serves_every_competency_and_scores_are_not_made_twice():
    project, judge = reviewed()
    project.score("J")
    assert len(judge.texts) == 40
    scores = project.scores("J")
    project.review("J", budget=100)
    assert 40 < len(judge.texts) <= 140
    pd.testing.assert_frame_equal(project.scores("J"), scores)


def test_a_small_budget_scores_whole_candidates_at_random_and_says_how_many_are_left():
    project, _ = reviewed(100, 3)
    findings = project.review("J", budget=180).set_index("subject")
    scores = project.scores("J")
    made = scores.groupby("candidate").score.count()
    assert made.between(1, 8).sum() <= 2 and 25 <= (made == 9).sum() <= 60
    numbers = made.index[made == 9].str[1:].astype(int)
    assert 35 < numbers.to_numpy().mean() < 65
    left = len(scores[scores.score.isna()].drop_duplicates(["candidate", "item"]))
    assert f"Still unscored: {left} of 300 answers" in findings.text["unscored"]
    with pytest.warns(UserWarning, match="Scores not yet made are left out"):
        project.agreement("J")


def test_a_run_that_the_cap_stops_is_a_fair_sample_of_lengths():
    long = interview(0, 100, 1, ("Care",), ("Ann",))
    project = interview_project(long)
    with ScriptedServer(lambda body: reply("3")) as server:
        options = {"base_url": server.url, "price": (0, 1e6), "reading": "parsed", "max_tokens": 2}
        project.add_scorer("J", "openai:j", spend_cap=50, **options)
        with pytest.raises(XaiError, match="spending cap"):
            project.score("J")
    words = long.answer.str.split().str.len()[project.scores("J").score.notna().to_numpy()]
    assert 10 < len(words) < 100
    assert words.mean() == pytest.approx(long.answer.str.split().str.len().mean(), rel=0.25)


@pytest.mark.parametrize("budget", [-1, 2.5, "many", None, 10**9])
def test_a_budget_must_be_a_number_of_calls(budget):
    project, judge = reviewed(5)
    with pytest.raises(XaiError, match="budget"):
        project.review("J", budget=budget)
    assert not judge.texts


def test_a_scorer_that_always_fails_is_flagged_and_not_asked_for_ever():
    project = interview_project(interview(0, 10))
    asked = []
    project.add_scorer("J", lambda texts: asked.extend(texts) or [float("nan")] * len(texts))
    findings = project.review("J")
    assert list(of_check(findings, "missing scores").state) == ["flag"]
    assert findings[findings.check != "raters"].state.ne("clear").all() and len(asked) <= 60


SENTENCES = ["I refunded her at once.", "I rang her back that evening.", "It was a wet day in May."]
IDLE = ["The shop is by the old bridge.", "Our van is painted green."]


def citing(sentences):
    def judge(body):
        text = answer_in(body)
        score = 1 + 2 * (SENTENCES[0] in text) + 2 * (SENTENCES[1] in text)
        reason = " ".join(f'They said "{sentence}"' for sentence in sentences)
        return reply(json.dumps({"reason": reason, "score": score}))

    return judge


@pytest.mark.parametrize(
    ("cited", "flagged"),
    [
        (SENTENCES[:2], []),
        ([*SENTENCES[:2], *IDLE], ["reasons without effect"]),
        ([*SENTENCES[:2], "I wrote to her manager about it."], ["invented quotations"]),
    ],
)
def test_reasons_that_are_idle_or_invented_are_flagged(cited, flagged):
    filler = "We all went home after that and had our tea together as we usually do on weekdays."
    answers = [f"This is story {n}. {' '.join([*SENTENCES, *IDLE])} {filler}" for n in range(12)]
    project = project_of(pd.DataFrame({"candidate": range(12), "answer": answers}))
    with ScriptedServer(citing(cited)) as server:
        prompt = "Reply in JSON.\n{rubric}\nAnswer: <{response}>"
        project.add_scorer("J", "openai:j", base_url=server.url, prompt=prompt)
        findings = of_check(project.review("J", budget=2000), "reasons")
        assert len(server.bodies) <= 2000
    assert list(findings.subject[findings.state == "flag"]) == flagged
    assert len(findings) == 2


def command(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["rubric-lens", *map(str, arguments)])
    with pytest.raises(SystemExit) as ended:
        main()
    return ended.value.code


def test_one_command_takes_the_khan_files_to_a_report(public_data, tmp_path, monkeypatch, capsys):
    files = sorted((public_data / "khan_saq").glob("*.csv"))
    out = tmp_path / "report.html"
    assert command(monkeypatch, "review", *files, "--scorer", "llm_1", "--out", out) == 1
    printed = capsys.readouterr().out
    assert "On question “17”, the judge agrees poorly with your raters" in printed
    assert "over the runs “llm_1”, “llm_2”, “llm_3”" in printed
    report = out.read_text()
    assert "Sign-off" in report and "What is the meaning of deleterious" in report


def test_the_command_exits_with_1_only_on_a_flag_and_keeps_the_pass_mark(monkeypatch, capsys):
    table = scored_elsewhere([5, 3] * 40, gender=["Woman"] * 40 + ["Man"] * 40)
    project = project_of(table.assign(**{"GPT v2": [5] * 40 + [3] * 40}))
    assert command(monkeypatch, "review", project.name, "--scorer", "GPT", "--cut", 4) == 0
    assert "not an all-clear" in capsys.readouterr().out
    assert command(monkeypatch, "review", project.name, "--scorer", "GPT v2") == 1
    assert "0 of 40 against 40 of 40 at the pass mark of 4" in capsys.readouterr().out


def test_the_command_says_the_cost_first_and_counts_its_trial(monkeypatch, capsys):
    project = interview_project(interview(0, 10, 1, ("Care",)))
    with ScriptedServer(lambda body: reply("3")) as server:
        project.add_scorer("J", "openai:j", base_url=server.url, price=(1, 1))
        command(monkeypatch, "review", project.name, "--budget", 30)
        assert 10 < len(server.bodies) <= 30
    assert "at most 30 more model calls" in capsys.readouterr().err


def test_a_page_on_one_response_cannot_be_anonymous(monkeypatch, tmp_path):
    project = project_of(scored_elsewhere([3, 4]))
    flags = ["--anonymous", "--response", "C000", "--out", tmp_path / "page.html"]
    assert command(monkeypatch, "report", project.name, *flags) == 2
    assert not (tmp_path / "page.html").exists()


def test_a_candidates_page_shows_the_recorded_score(monkeypatch, tmp_path):
    project = project_of(pd.DataFrame({"candidate": ["A"], "answer": ["I rang. I paid."]}))
    replies = iter([reply("3")])
    with ScriptedServer(lambda body: reply("2")) as server:
        project.add_scorer("J", "openai:j", base_url=server.url, reading="parsed")
        server.script = lambda body: (
            next(replies, reply("2")) if "I rang" in str(body) else reply("2")
        )
        project.score("J")
        flags = ["--response", "A", "--out", tmp_path / "page.html"]
        assert command(monkeypatch, "report", project.name, *flags) == 0
    page = (tmp_path / "page.html").read_text()
    assert '<span class="number">3.00</span>' in page and "This is the recorded score" in page
