import io
import zipfile

import openpyxl
import pandas as pd
import pytest

from xai_core import XaiError, read_responses
from xai_core.files.export import to_excel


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
