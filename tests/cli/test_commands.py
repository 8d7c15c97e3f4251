import io
import os
import subprocess
import sys

import pandas as pd
import pytest
from openpyxl import load_workbook

from tests.conftest import RESPONSE, RUBRIC
from xai_core import Explanation, Rubric, load_scorer
from xai_core.cli import main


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
    assert "Not run" in report and 'src="http' not in report
    cells = [cell for sheet in load_workbook("t.xlsx") for row in sheet for cell in row]
    typed = [cell for cell in cells if "=I listened" in str(cell.value)]
    assert len(typed) >= 12 and {cell.data_type for cell in typed} == {"s"}
    assert run(*source, *"--response 001 --out one.html".split())[0] == 0
    assert "listened" in (tmp_path / "one.html").read_text("utf-8")
