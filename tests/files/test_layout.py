import io
import zipfile

import openpyxl
import pandas as pd
import pytest

from xai_core import XaiError, read_responses
from xai_core.files.export import to_excel
from xai_core.files.responses import entries_in, read_with_layout


def imported(folder, content):
    (folder / "a.csv").write_text(content, "utf-8")
    return entries_in(*read_with_layout(folder / "a.csv"))


def test_columns_are_guessed_and_problem_rows_are_numbered(tmp_path):
    entries, problems = imported(
        tmp_path,
        "Spring round\n"
        "ID;Answer;Rater 1;GPT score;Gender\n"
        "007;None;3,5;4;Female\n"
        "8;Fine;absent;2;female \n"
        "8;Again;2;2;Female\n",
    )
    assert [(e.key, e.response[0].text) for e in entries] == [("007", "None"), ("8", "Fine")]
    assert entries[0].facts.human == {"Rater 1": 3.5}
    assert entries[1].facts.outside == {"GPT score": 2}
    assert entries[1].facts.groups == {"Gender": "Female"}
    assert [number for number, _ in problems] == [4, 5]


def test_an_interviewers_turns_are_context(tmp_path):
    transcript = "Interviewer: What then?\nCandidate: I fixed it.\nInterviewer: Good."
    (entry,), _ = imported(tmp_path, f'id,response\n1,"{transcript}"\n')
    assert [s.text.strip() for s in entry.response if not s.context] == ["I fixed it."]


def test_the_extra_header_rows_of_qualtrics_are_no_responses(tmp_path):
    (entry,), _ = imported(
        tmp_path,
        "StartDate,ResponseId,Q1\n"
        "Start Date,Response ID,Tell us about a time when you led a team\n"
        '"{""ImportId"":""startDate""}","{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}"\n'
        "2026-01-02 10:00:00,R_1,I led the stock count for a year\n",
    )
    assert (entry.key, entry.response[0].text) == ("R_1", "I led the stock count for a year")


def test_a_small_workbook_that_unpacks_to_a_huge_one_is_refused(tmp_path):
    with (
        zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as sheet,
    ):
        for _ in range(501):
            sheet.write(b" " * 1_000_000)
    with pytest.raises(XaiError, match="limit"):
        read_responses(tmp_path / "a.xlsx")


def test_two_far_apart_cells_do_not_fill_the_memory(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["XFD1000000"] = "response", "far"
    workbook.save(tmp_path / "a.xlsx")
    with pytest.raises(XaiError, match=r"memory|limit"):
        read_responses(tmp_path / "a.xlsx")


def test_formulas_stay_text_in_excel():
    texts = ["=1+1", "{=A1}", "https://example.org"]
    sheet = openpyxl.load_workbook(io.BytesIO(to_excel({"A": pd.DataFrame({"r": texts})}))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [(t, "s") for t in texts]
