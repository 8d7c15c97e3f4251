import io
import os
import signal
import subprocess
import sys
import time
from functools import partial

import pandas as pd
import pytest
from openpyxl import load_workbook

from tests.conftest import RESPONSE, RUBRIC
from tests.support import interviews
from tests.support.scripted_server import ScriptedServer, reply
from xai_core import Explanation, Project, Rubric, load_scorer
from xai_core.cli import main

pytestmark = pytest.mark.slow


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rubric.txt").write_text(RUBRIC)
    (tmp_path / "answer.txt").write_text(RESPONSE)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["rubric-lens", *arguments, "--rubric", "rubric.txt"])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return command


def test_explain_prints_json_and_writes_html(run, tiny, tmp_path):
    options = "--budget 40 --seed 3 --json --html o.html".split()
    code, out, _ = run("explain", "answer.txt", "--model", tiny("t5"), *options)
    e = Explanation.from_json(out)
    assert (code, e.seed, e.calls) == (0, 3, 40)
    assert "apologised" in (tmp_path / "o.html").read_text()


def test_score_records_a_failed_row_and_goes_on(run, tiny, tmp_path):
    (tmp_path / "all.csv").write_text(f"id,response\n007,NA\n2,{'so ' * 3000}\n3,=1+1\n")
    code, out, err = run("score", "all.csv", "--model", tiny("t5"))
    table = pd.read_csv(io.StringIO(out), dtype=str, keep_default_na=False)
    alone = load_scorer(Rubric.from_text(RUBRIC), tiny("t5")).score(["NA"])[0]
    assert list(table.id) == ["007", "2", "3"] and table.response[2] == "'=1+1"
    assert float(table.score[0]) == pytest.approx(alone, abs=1e-4)
    assert table.score[1] == "" and "too long" in table.error[1]
    assert code == 1 and "1 of 3" in err


def test_a_missing_file_is_one_line(run):
    code, out, err = run("explain", "nowhere.txt")
    assert (code, out) == (2, "") and err.startswith("Error: Cannot read nowhere.txt")


def test_no_network_says_what_to_do(run, tmp_path):
    done = subprocess.run(
        [
            sys.executable,
            "-c",
            "from xai_core.cli import main; main()",
            *"explain answer.txt --rubric rubric.txt".split(),
        ],
        env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert "Check the network" in done.stderr and "Traceback" not in done.stderr


def test_report_imports_scores_audits_and_writes_its_files(run, tiny, tmp_path):
    rows = [
        f"{n:03},=I listened {'and fixed it ' * n},{n % 5 + 1},{'NS'[n % 2]}" for n in range(12)
    ]
    (tmp_path / "all.csv").write_text("\n".join(["id,response,score,group", *rows]))
    source = ("report", "all.csv", "--model", tiny("t5"))
    code, out, _ = run(*source, *"--explain 2 --audit 2 --tables t.xlsx".split())
    assert (code, out.strip()) == (0, "report.html")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "What was not tested" in report and "The heatmaps " in report
    assert 'src="http' not in report
    cells = [cell for sheet in load_workbook("t.xlsx") for row in sheet for cell in row]
    typed = [cell for cell in cells if "=I listened" in str(cell.value)]
    assert len(typed) >= 12 and {cell.data_type for cell in typed} == {"s"}
    assert run(*source, *"--response 001 --out one.html".split())[0] == 0
    assert "listened" in (tmp_path / "one.html").read_text("utf-8")
    code, _, error = run(*source, "--response", "nobody")
    assert code == 2 and "No answer has the id “nobody”" in error
    assert len(Project.all()) == 1


@pytest.fixture
def judged(run, tmp_path):
    """The command, with a rubric of three dimensions and a judge behind an API."""
    (tmp_path / "rubric.txt").write_text(interviews.RUBRIC)
    (tmp_path / "prompt.txt").write_text(interviews.PROMPT)
    with ScriptedServer(interviews.judge) as server:
        (tmp_path / "api.toml").write_text(f'model = "openai:judge"\nbase_url = "{server.url}"')
        yield lambda *given: run(*given, "--settings", "api.toml", "--prompt", "prompt.txt")


def sheet_named(path, part):
    (found,) = (
        table for name, table in pd.read_excel(path, sheet_name=None).items() if part in name
    )
    return found


def test_report_gives_scikit_learns_table_and_takes_the_users_word_on_columns(judged):
    long = interviews.long_table(20)
    wide = interviews.wide_table(long).rename(columns={"Q2 Teamwork Rater 1": "X=1"})
    wide.to_csv("wide.csv", index=False)
    said = "X=1=rating, item=Q2, dimension=Teamwork, rater=Rater 1"
    assert judged("report", "wide.csv", "--column", said, "--tables", "t.xlsx")[0] == 0
    found = sheet_named("t.xlsx", "agreement by item")
    interviews.assert_same_agreement(found, interviews.by_scikit_learn(long))
    assert len(sheet_named("t.xlsx", "totals")) == 20


def test_report_never_guesses_a_ratings_dimension(judged):
    interviews.long_table(6, 1).query("dimension == 'Teamwork'").drop(columns="dimension").to_csv(
        "a.csv"
    )
    code, _, err = judged("report", "a.csv")
    assert code == 0 and "leave out 12 ratings whose competency is not known" in err
    assert judged("report", "a.csv", "--dimension", "teamwork", "--tables", "t.xlsx")[0] == 0
    assert sheet_named("t.xlsx", "agreement with").n[0] == 6


def test_report_on_a_project_replaces_no_rubric_unless_its_item_is_named(run, tiny):
    project = Project.open("Hiring", create=True)
    project.add_responses(interviews.long_table(2, 3)[["candidate", "item", "answer"]])
    for item in ("Q1", "Q2"):
        project.set_rubric(Rubric.from_text("3 = Good.\n1 = Bad."), item=item)

    def highs():
        return [item.rubric.dimensions[0].high for item in project.items.all()]

    code, _, err = run("report", "Hiring", "--model", tiny("t5"))
    assert (code, highs()) == (0, [3, 3, 5]) and "keep their own rubric: “Q1”, “Q2”" in err
    assert (run("report", "Hiring", "--model", tiny("t5"), "--item", "q2")[0], highs()) == (
        0,
        [3, 5, 5],
    )


def test_score_takes_wide_and_long_files(judged):
    long = interviews.long_table(3)
    long.to_csv("long.csv", index=False)
    found = pd.read_csv(io.StringIO(judged("score", "long.csv")[1]))
    assert list(found.score) == list(map(interviews.judged, long.answer, long.dimension))
    wide = interviews.wide_table(long)
    wide.loc[0, "Q2 answer"] = "-99"
    wide.to_csv("wide.csv", index=False)
    code, out, _ = judged("score", "wide.csv", "--dimension", "Teamwork", "--missing", "-99")
    found = pd.read_csv(io.StringIO(out))
    assert list(found["Q1 answer score"]) == [
        interviews.judged(t, "Teamwork") for t in wide["Q1 answer"]
    ]
    assert code == 0 and list(found["Q2 answer score"].isna()) == [True, False, False]


@pytest.mark.skipif(sys.platform == "win32", reason="It has no SIGINT to send.")
def test_ctrl_c_prints_the_rows_that_are_done(run, tmp_path):
    pd.DataFrame({"response": [f"Answer {n:02}." for n in range(40)]}).to_csv("a.csv", index=False)

    def script(body):
        # The trial call and ten rows are in.
        if len(server.bodies) == 12:
            process.send_signal(signal.SIGINT)
            time.sleep(0.5)
        return reply("4")

    with ScriptedServer(script) as server:
        options = f'model = "openai:j"\nbase_url = "{server.url}"\nconcurrency = 1'
        (tmp_path / "api.toml").write_text(options)
        command = "-m xai_core.cli score a.csv --rubric rubric.txt --settings api.toml".split()
        # A suite that was started in the background would pass on its deafness to SIGINT.
        hearing = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        process = subprocess.Popen(
            [sys.executable, *command], stdout=subprocess.PIPE, text=True, preexec_fn=hearing
        )
        found = pd.read_csv(io.StringIO(process.communicate()[0]))
    assert (process.returncode, len(found), list(found.score.dropna())) == (130, 40, [4] * 10)
    assert set(found.error.dropna()) == {"The run was stopped before this row."}


def test_score_keeps_other_columns_as_typed_and_credits_only_the_candidate(run, tiny, tmp_path):
    spoken = "Interviewer: Why?|Candidate: I listened."
    (tmp_path / "all.csv").write_text(f"id,response,version,change\n1,{spoken},1.10,-2\n")
    (row,) = pd.read_csv(
        io.StringIO(run("score", "all.csv", "--model", tiny("t5"))[1]), dtype=str
    ).itertuples()
    assert (row.response, row.version, row.change) == (spoken, "1.10", "-2")
    (tmp_path / "answer.txt").write_text(spoken)
    e = Explanation.from_json(run("explain", "answer.txt", "--model", tiny("t5"), "--json")[1])
    assert list(e.texts) == ["I", "listened."]
    assert float(row.score) == pytest.approx(e.score, abs=1e-4)


def test_a_long_answer_is_explained_by_sentence(run, tmp_path):
    (tmp_path / "answer.txt").write_text(f"{RESPONSE} " * 200)
    with ScriptedServer(lambda request: reply("3")) as server:
        (tmp_path / "api.toml").write_text(f'model = "openai:judge"\nbase_url = "{server.url}"')
        code, _, err = run("explain", "answer.txt", "--settings", "api.toml", "--dry-run")
    assert code == 0, err
