import json

import pytest

from tests.conftest import ROOT
from tests.support.projects import answers, mark_words, project_of
from xai_core.files.annotations import read_annotations
from xai_core.files.export import to_csv
from xai_core.projects import experts
from xai_core.projects.marks_exchange import import_marks, marks_jsonl, marks_table

TEXT = "😀 I listened and then fixed it"
FILES = {
    "studio.json": [
        {
            "data": {"text": TEXT},
            "annotations": [
                # A browser counts the emoji as two characters.
                {"result": [{"to_name": "t", "value": {"start": 5, "end": 13, "text": "listened"}}]}
            ],
        }
    ],
    "doccano.jsonl": {"text": TEXT, "label": [[4, 12, "Raises"]]},
    "doccano-entities.jsonl": {
        "text": TEXT,
        "entities": [{"start_offset": 4, "end_offset": 12, "label": "Raises"}],
    },
    "prodigy.jsonl": {"text": TEXT, "spans": [{"start": 4, "end": 12}], "answer": "accept"},
    "selected.csv": f"Our marks\n\nText;Selected Text\n{TEXT};LISTENED\n;\n",
    "offsets.tsv": f"response\tstart\tend\n{TEXT}\t4\t12\n",
    "esnli.csv": f"Sentence1,Sentence2,Sentence1_marked_1,Sentence2_marked_1\n"
    f"{TEXT},No.,{TEXT.replace('listened', ' *listened*')},No.\n",
}


def read(folder, name, content, known=None):
    (folder / name).write_text(
        content if isinstance(content, str) else json.dumps(content), "utf-8"
    )
    return read_annotations(folder / name, known)


def marked_words(found):
    return [mark.span.text_in(sheet.response) for sheet in found.sheets for mark in sheet.spans]


@pytest.mark.parametrize("name", FILES)
def test_each_format_lands_on_the_same_word(tmp_path, name):
    found = read(tmp_path, name, FILES[name])
    assert (marked_words(found), found.problems) == (["listened"], [])


def test_eraser_finds_its_texts_beside_it(tmp_path):
    (tmp_path / "docs.jsonl").write_text(json.dumps({"docid": "d", "document": TEXT}))
    evidence = {"docid": "d", "start_token": 2, "end_token": 3, "text": "listened"}
    found = read(tmp_path, "val.jsonl", {"annotation_id": "1", "evidences": [[evidence]]})
    assert marked_words(found) == ["listened"]


def test_spans_that_do_not_fit_are_listed_and_their_sheet_is_not_done(tmp_path):
    table = "text,selected_text\na b a,a\nc d,e\nf g,g\n"
    found = read(tmp_path, "a.csv", table)
    assert found.problems == [
        ("Row 2", "“a” appears 2 times. Give its start and end."),
        ("Row 3", "“e” is not in the text."),
    ]
    assert [sheet.done for sheet in found.sheets] == [False, False, True]


def annotations_of(project_id):
    return [(m.response.candidate, m.annotation) for m in experts.assignments_of(project_id)]


@pytest.mark.parametrize("name", ["marks.csv", "marks.jsonl"])
def test_exported_marks_come_back_the_same_however_often(tmp_path, name):
    listed = answers(TEXT, "=cmd was typed", "Nothing").assign(id=["007", "8", "9"])
    source, rows = project_of(listed)
    mark_words(source, rows, "A", ["listened", "fixed", "=cmd"])
    target, rows = project_of(listed, "Other")
    table, lines = to_csv(marks_table(source.project_id)), marks_jsonl(source.project_id)
    known = {(row.item, row.candidate): row.text for row in rows}
    found = read(tmp_path, name, table if name.endswith("csv") else lines, known)
    for _ in range(2):
        import_marks(target.project_id, found, item="Item 1", unnamed="Unnamed")
    assert annotations_of(target.project_id) == annotations_of(source.project_id)


def test_marks_of_format_1_open():
    found = read_annotations(ROOT / "tests/stored/marks-1.jsonl")
    assert (marked_words(found)[-1], len(found.sheets), found.problems) == ("said", 4, [])


@pytest.mark.parametrize(
    "name",
    [
        "formats/label_studio/named_entity_task.json",
        "formats/prodigy/ner_manual.jsonl",
        "formats/doccano/import_overlapping.jsonl",
        "formats/doccano/export_sequence_labeling.jsonl",
        "esnli/original_format_sample.csv",
        "esnli/ye_durrett_dev.json",
    ],
)
def test_real_exports(public_data, name):
    found = read_annotations(public_data / name)
    assert marked_words(found)
    assert len(found.problems) <= len(found.sheets) / 20
