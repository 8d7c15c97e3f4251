import json

import pytest

from tests.support import interviews
from tests.support.projects import answers, project_of
from xai_core import Project, Rubric
from xai_core.data.annotation import Annotation, Mark
from xai_core.files.annotations import read_annotations
from xai_core.files.export import csv_bytes
from xai_core.projects import experts, items, responses
from xai_core.projects.marks_exchange import marks_jsonl, marks_table
from xai_core.projects.marks_import import import_marks
from xai_core.text.units import split


@pytest.fixture
def source():
    project = Project.open("Source", create=True)
    project.set_rubric(Rubric.from_text(interviews.RUBRIC))
    project.add_responses(interviews.long_table(3))
    rows, live = responses.responses_of(project.id), items.dimensions_of(project.id)
    for n, origin in enumerate(["link", "imported", "model"]):
        work = []
        for row, dimension in ((r, d) for r in rows for d in live if d.item == r.item):
            word = split(row.text, "word")[n + dimension.id]
            mark = Mark(span=word, way="lowers", strength=1 + n, criterion="Shares" * n)
            marks = Annotation(marks=(mark,), ranking=(word,), score=n + 1, comment="é", done=True)
            work.append((row.id, dimension, marks))
        experts.assign(experts.add_expert(project.id, f"Marker {n}", origin).id, work)
    return project


@pytest.fixture(params=["jsonl", "csv"])
def exported(request, source, tmp_path):
    is_csv, path = request.param == "csv", tmp_path / f"marks.{request.param}"
    path.write_bytes(
        csv_bytes(marks_table(source.id)) if is_csv else marks_jsonl(source.id).encode()
    )
    return read_annotations(path)


def test_a_projects_own_export_changes_nothing(source, exported):
    before = experts.assignments_of(source.id)
    done = import_marks(source.id, exported, item="Q1", unnamed="marks")
    assert (done.annotations, done.unchanged) == (0, 54)
    assert experts.assignments_of(source.id) == before


def test_another_project_gets_a_whole_copy(source, exported):
    copy = Project.open("Copy", create=True)
    import_marks(copy.id, exported, item="Item", unnamed="marks")
    tables = [marks_table(own.id).drop(columns="rubric_version") for own in (source, copy)]
    assert tables[0].equals(tables[1]) and set(tables[1].made_by) == {"person", "model"}


def test_a_text_matches_in_another_case_and_spacing(tmp_path):
    scorer, (row,) = project_of(answers("I listened, then  Fixed it."))
    record = {"text": " i LISTENED,\nthen fixed it.", "label": [[18, 23, "raises"]]}
    (path := tmp_path / "marks.jsonl").write_text(json.dumps(record))
    done = import_marks(scorer.project_id, read_annotations(path), item=row.item, unnamed="A")
    (marked,) = experts.assignments_of(scorer.project_id)
    assert not done.new_responses and marked.annotation.marks[0].span.text_in(row.text) == "Fixed"
