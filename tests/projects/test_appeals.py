"""Appeals, against judges whose truth is known."""

import io
import sys

import pandas as pd
import pytest

from tests.support import appeals
from tests.support.appeals import COSTLY, Judge, project_with
from tests.support.projects import evidence_named
from tests.support.scripted_server import ScriptedServer
from xai_core import Project, XaiError
from xai_core.base.home import data_folder
from xai_core.cli import main
from xai_core.projects import CandidateFile, ProjectScorer

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]
THEIRS = list(appeals.table().query("candidate == 'C0'").response)
WITHOUT = [text.replace(f"{COSTLY} ", "") for text in THEIRS]


def pages_of(project, candidate="C0", passage=None):
    return CandidateFile(evidence_named(project, "v1"), candidate).appeal(passage)


@pytest.mark.parametrize("passage", [COSTLY, None])
def test_the_costly_sentence_is_measured_within_300_calls(passage):
    judge = Judge()
    row = project_with(judge).appeal("v1", "c0", passage).iloc[0]
    total_with, chance_with = judge.truth(THEIRS, 3.25)
    total_without, chance_without = judge.truth(WITHOUT, 3.25)
    assert list(row.index) == ["item", "text", "effect", "low", "high", "pass_with", "pass_without"]
    assert (row["item"], row.text) == ("Q2", COSTLY)
    assert row.low < total_with - total_without < row.high < 0
    assert [row.pass_with, row.pass_without] == pytest.approx(
        [chance_with, chance_without], abs=0.1
    )
    assert len(judge.texts) <= 300


def test_equal_repeats_give_no_interval_of_zero_width():
    project = project_with(Judge(noise=0))
    row = project.appeal("v1", "C0", "it was my  THIRD week there").iloc[0]
    assert (row.text, row.effect) == ("It was my third week there.", 0)
    assert row.low < 0 < row.high


def test_the_smallest_change_is_a_removal_or_else_a_sentence_of_the_rubric():
    project = project_with(Judge(noise=0), cut=3)
    project.appeal("v1", "C0")
    turn = pages_of(project).appeal.turn
    assert turn.is_confirmed and [change.text for change in turn.changes] == [COSTLY]

    project.set_cut(2.1)
    project.appeal("v1", "C3")
    turn = pages_of(project, "C3").appeal.turn
    assert turn.is_confirmed and turn.gain.value == pytest.approx(0.1)
    (change,) = turn.changes
    assert change.text in {"I share the work.", "I rank the tasks."}

    project.set_cut(4.5)
    project.appeal("v1", "C3")
    assert "None of the small changes" in pages_of(project, "C3").letter()


def test_someone_who_passed_is_told_what_they_could_not_have_left_out():
    project = project_with(Judge(noise=0), cut=3.95)
    project.appeal("v1", "C2")
    turn = pages_of(project, "C2").appeal.turn
    assert turn.is_confirmed and turn.chance.value == 0 and len(turn.changes) == 1


def test_a_passage_is_taken_out_wherever_it_was_said_and_weights_count():
    rows = appeals.table(2, 3)
    rows.loc[2, "response"] += f" {COSTLY}"
    project = project_with(Judge(noise=0), rows)
    project.set_weights(items={"Q1": 0, "Q3": 3})
    for passage in (COSTLY, None):
        row = project.appeal("v1", "C0", passage).iloc[0]
        assert (row["item"], row.effect) == ("Q2, Q3", pytest.approx(-1))


def test_an_appeal_is_stored_travels_and_is_erased_with_its_answer():
    judge = Judge()
    project = project_with(judge)
    first = project.appeal("v1", "C0", COSTLY)
    recorded = project.scores("v1")
    calls = len(judge.texts)
    project.overrule("C0", 5, by="Ann", reason="Clear plan.", item="Q2", dimension="Planning")
    copy = Project.from_file(io.BytesIO(project.file.export()))
    assert pages_of(copy, passage=COSTLY).passages_table().data.equals(first)
    pd.testing.assert_frame_equal(project.appeal("v1", "C0", COSTLY), first)
    pd.testing.assert_frame_equal(project.scores("v1"), recorded)
    assert len(judge.texts) == calls
    assert CandidateFile(evidence_named(project, "v1"), "C0").disputed_passages() == [COSTLY]

    copy.delete()
    project.responses.delete(int(project.interview.read().responses.index[1]))
    stored = b"".join(path.read_bytes() for path in data_folder().rglob("*") if path.is_file())
    assert b"ADHD" not in stored and b"Clear plan" not in stored


def test_failed_calls_never_become_numbers_and_the_appeal_resumes():
    judge = Judge(noise=0)
    broken = [True]

    def flaky(texts):
        scores = judge(texts)
        return [
            None if broken and text == WITHOUT[1] else s
            for text, s in zip(texts, scores, strict=True)
        ]

    project = project_with(flaky)
    with pytest.raises(XaiError, match=r"no result.*Q2.*calls failed"):
        project.appeal("v1", "C0", COSTLY)
    broken.clear()
    assert project.appeal("v1", "C0", COSTLY).effect[0] == pytest.approx(-0.2)


def test_the_pages_say_what_was_decided_and_keep_text_as_text(tmp_path):
    rows = appeals.table(2, 2).replace("ADHD", "ADHD <script>", regex=True)
    project = project_with(Judge(noise=0), rows, cut=3)
    project.appeal("v1", "C0", "I should mention that I have ADHD <script>.", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text("utf-8")
    for words in (
        "Your total is 2.50. The pass mark is 3, so you did not pass.",
        "A computer model read your answers and gave every score",
        "lowers your total by about 0.50 points",
        "Without it, you would pass almost every time",
        "Version 1 of the judge “v1”",
        "ADHD &lt;script&gt;",
    ):
        assert words in page
    assert "<script>" not in page


def test_a_repeatable_model_gives_exact_figures(tiny):
    project = project_with(rows=appeals.table(1, 2).assign(response=["We met. I led.", "Fine"]))
    project.add_scorer("v1", str(tiny("t5")), kind="statements")
    table = project.appeal("v1", "C0").set_index("text")
    assert set(table.index) == {"We met.", "I led."} and (table.low == table.high).all()
    before = project.totals("v1").total[0]
    project.add_responses(appeals.table(1, 1).assign(response="We met."))
    project.score("v1")
    assert table.effect["I led."] == pytest.approx(before - project.totals("v1").total[0], abs=1e-5)


def test_what_cannot_be_appealed_says_why_before_any_call():
    judge = Judge()
    project = project_with(judge, appeals.table(2, 2))
    for candidate, passage, why in [
        ("C9", None, "no candidate"),
        ("C0", "I never said this.", "word for word"),
        ("C0", "DHD", "word for word"),
        ("C0", " ", "as text"),
        ("C0", THEIRS[1], "whole answer"),
    ]:
        with pytest.raises(XaiError, match=why):
            project.appeal("v1", candidate, passage)
    project.set_cut(None)
    with pytest.raises(XaiError, match="Set the pass mark"):
        project.appeal("v1", "C0")
    assert judge.texts == []


def test_the_command_keeps_to_its_estimate_with_an_api(monkeypatch, capsys, tmp_path):
    judge = Judge(noise=0)
    project = project_with(rows=appeals.table(1, 2), cut=3)
    with ScriptedServer(judge.serve) as server:
        project.add_scorer(
            "v1", "openai:j", base_url=server.url, prompt=appeals.PROMPT, price=(0, 0)
        )
        project.score("v1")
        before = len(judge.texts)
        arguments = ["appeal", "Hiring", "C0", "--passage", COSTLY, "--out", tmp_path / "a.html"]
        monkeypatch.setattr(sys, "argv", ["rubric-lens", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
    out, err = capsys.readouterr()
    assert not ended.value.code and "C0 does not pass" in out and "Lowers it by 0.50" in out
    assert "at most 180 model calls" in err and len(judge.texts) - before <= 180
    assert "scripted-1" in (tmp_path / "a.html").read_text("utf-8")
    file = CandidateFile(evidence_named(project, "v1"), "C0")
    assert not ProjectScorer(file.evidence.scorer).has_work(file.appeal_plan(COSTLY))
