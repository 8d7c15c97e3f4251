import gzip
import io
import json
import sqlite3
import threading
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tests.conftest import AWKWARD, ROOT
from tests.support.projects import entries, entry, invite, mark_words, project_of, run
from xai_core import Explanation, Rubric, XaiError
from xai_core.base.home import data_folder
from xai_core.cohort.evidence import Cohort, Evidence
from xai_core.cohort.plans import SCORING, USUAL, Plan
from xai_core.data.entry import DEFAULT_ITEM
from xai_core.store import archive, database, experts, projects, responses, results
from xai_core.store.backup import back_up
from xai_core.store.tables import Row

EVERYTHING = Plan(steps=(SCORING, USUAL))
STORED = ROOT / "tests" / "stored"


def full_project():
    scorer, rows = project_of([*entries(3), entry("awkward", AWKWARD)])
    run(scorer, EVERYTHING)
    mark_words(rows, "A", ["listened", "said"])
    return scorer, rows


def contents(project_id):
    """All that an export holds, but for the numbers that the database gives out."""
    lines = gzip.decompress(archive.export_project(project_id)).splitlines()
    return [
        {key: cell for key, cell in json.loads(line).items() if not key.endswith("id")}
        for line in lines[2:]
    ]


def test_the_migrations_build_exactly_the_tables():
    with database.reading() as session:
        assert (
            compare_metadata(MigrationContext.configure(session.connection()), Row.metadata) == []
        )


def test_a_project_travels_whole_and_its_links_stay_behind():
    scorer, rows = full_project()
    invite(rows, "Linked")
    copy = archive.import_project(io.BytesIO(archive.export_project(scorer.project_id)))
    assert copy.name == "Service (2)"
    assert contents(copy.id) == contents(scorer.project_id)
    assert responses.responses_of(copy.id)[-1].entry.response[0].text == AWKWARD
    assert [expert.link_hash for expert in experts.experts_of(copy.id)] == [None, None]


@pytest.mark.parametrize("spoil", [lambda b: b[:-30], lambda b: b"id,response", lambda b: b""])
def test_a_damaged_project_file_imports_nothing(spoil):
    packed = archive.export_project(full_project()[0].project_id)
    with pytest.raises(XaiError, match="not a whole"):
        archive.import_project(io.BytesIO(spoil(packed)))
    assert len(projects.all_projects()) == 1


def assert_stored_project_is_whole():
    project = projects.project_named("Service")
    (scorer,) = projects.scorers_of(project.id)
    rows = responses.responses_of(project.id)
    assert [row.key for row in rows] == ["000", "001", "002", "awkward"]
    assert rows[-1].entry.response[0].text == AWKWARD
    assert Evidence(Cohort(project.id), scorer).rows.score.iloc[-1] == 2
    saved = results.results_of(scorer.id, results.EXPLANATION, USUAL.variant)
    assert len([Explanation.from_json(row.body) for row in saved]) == 4
    (mark,) = experts.assignments_of(project.id)[-1].assignment.annotation.marks
    assert mark.span.text_in(rows[-1].entry.response) == "said"


def test_a_project_file_of_format_1_opens():
    archive.import_project(io.BytesIO(gzip.compress((STORED / "project-1.jsonl").read_bytes())))
    assert_stored_project_is_whole()


def test_a_database_of_revision_1_opens():
    with closing(sqlite3.connect(data_folder() / database.FILE_NAME)) as connection:
        connection.executescript((STORED / "database-1.sql").read_text("utf-8"))
    assert_stored_project_is_whole()


def test_a_backup_made_during_writes_serves_as_a_data_folder(monkeypatch):
    scorer, _ = full_project()
    enough = threading.Event()

    def write():
        number = 0
        while not enough.is_set():
            pair = [entry(f"{half}{number}", "More.") for half in "ab"]
            responses.add_responses(scorer.project_id, pair)
            number += 1

    (writer := threading.Thread(target=write)).start()
    copies = [back_up(None) for _ in range(3)]
    enough.set()
    writer.join()
    for copy in copies:
        monkeypatch.setenv("RUBRIC_LENS_HOME", str(copy))
        count = len(responses.responses_of(scorer.project_id))
        assert count >= 4 and count % 2 == 0


def test_a_deleted_response_leaves_no_trace_on_the_disk():
    scorer, rows = project_of([entry("1", "I listened to Zanzibar."), entry("2", "I kept this.")])
    run(scorer, EVERYTHING)
    mark_words(rows, "A", ["Zanzibar"])
    (reworded,) = responses.add_responses(scorer.project_id, [entry("1", "Zanzibar again.")]).rows
    responses.delete_response(reworded.id)
    on_disk = b"".join(path.read_bytes() for path in data_folder().rglob("*") if path.is_file())
    assert b"Zanzibar" not in on_disk
    assert b"I kept this." in on_disk
    assert len(experts.assignments_of(scorer.project_id)) == 1


def test_a_changed_rubric_outdates_results_and_marks_without_losing_them():
    scorer, _ = full_project()
    projects.set_rubric(scorer.project_id, DEFAULT_ITEM, Rubric.from_text("1 = Poor\n3 = Fine"))
    assert not results.finished(scorer.id, "score", "")
    assert results.outdated_count(scorer.id) > 0
    assert [found.current for found in experts.assignments_of(scorer.project_id)] == [False] * 4


def test_a_corrupt_database_is_named():
    (data_folder() / database.FILE_NAME).write_bytes(b"not a database" * 100)
    with pytest.raises(XaiError, match="put a backup in its place"):
        projects.all_projects()
