"""Ratings and ids are read right, or the import stops and says how to settle them."""

import json

import pytest

from xai_core import Project, Rubric, XaiError
from xai_core.base import limits

LEVELS = "3 = Strong: fixes it.\n2 = Fair: reports it.\n1 = Weak: notices it.\n0 = None: misses it."
TWO_DIMENSIONS = f"## Tact\n{LEVELS}\n\n## Pace\n{LEVELS}"
FIRST = "I rang the depot at once."
SECOND = "I waited for some news."


def imported(tmp_path, text, rubric=LEVELS, name="a.csv", **options):
    (tmp_path / name).write_text(text, encoding="utf-8")
    project = Project.open("Depot", create=True)
    project.set_rubric(Rubric.from_text(rubric))
    project.add_responses(tmp_path / name, **options)
    return project


def ratings(project, *fields):
    table = project.ratings()[["candidate", *fields, "score"]]
    return sorted(table.itertuples(index=False, name=None))


def sheet(first, second, header="id,answer,rating"):
    cells = [cell.replace('"', '""') for cell in (first, second)]
    return f'{header}\nA,{FIRST},"{cells[0]}"\nB,{SECOND},"{cells[1]}"\n'


@pytest.mark.parametrize(
    "cells",
    [
        ("Strong", "none"),
        ("3 - Strong", "0 - None"),
        ("3: very good", "0. Poor"),
        ("Strong (3)", "0 (None)"),
        ("3 stars", "0"),
        ("３", "０"),
        ('[{"rating": 3}]', '[{"rating": 0}]'),
        ('{"choices": ["Strong"]}', '{"choices": ["0 - None"]}'),
    ],
)
def test_ways_to_write_a_rating(tmp_path, cells):
    assert ratings(imported(tmp_path, sheet(*cells))) == [("A", 3), ("B", 0)]


def test_a_label_has_the_score_of_its_own_dimension(tmp_path):
    rubric = f"## Tact\n{LEVELS}\n\n## Pace\n2 = Strong: quick.\n1 = Fair: steady."
    rows = f"id,answer,dimension,rating\nA,{FIRST},Tact,Fair\nA,{FIRST},Pace,Fair"
    project = imported(tmp_path, rows, rubric)
    assert ratings(project, "dimension") == [("A", "Pace", 1), ("A", "Tact", 2)]


@pytest.mark.parametrize(
    "rows",
    [
        f"id,answer,Rater 1,,Rater 2,\n,,Tact,Pace,Tact,Pace\nA,{FIRST},0,1,2,3",
        f",,Rater 1,,Rater 2,\nid,answer,Tact,Pace,Tact,Pace\nA,{FIRST},0,1,2,3",
        f"id,answer,Tact,Tact,Pace,Pace\n,,Rater 1,Rater 2,Rater 1,Rater 2\nA,{FIRST},0,2,1,3",
        f"id,answer,Rater 1,Rater 2\nA,{FIRST},"
        '"{""Tact"":0,""Pace"":1}","{""Tact"":2,""Pace"":3}"',
    ],
)
def test_raters_over_dimensions(tmp_path, rows):
    assert ratings(imported(tmp_path, rows, TWO_DIMENSIONS), "rater", "dimension") == [
        ("A", "Rater 1", "Pace", 1),
        ("A", "Rater 1", "Tact", 0),
        ("A", "Rater 2", "Pace", 3),
        ("A", "Rater 2", "Tact", 2),
    ]


def test_an_id_under_a_tools_own_name(tmp_path):
    rows = f"submission_id,answer,annotator,rating\n71,{FIRST},x,3\n71,{FIRST},y,2\n72,{SECOND},x,1"
    assert ratings(imported(tmp_path, rows)) == [("71", 2), ("71", 3), ("72", 1)]


@pytest.mark.parametrize(
    ("rows", "column", "role"),
    [
        (sheet("Strong", "Dire"), "rating", "rating, scores=Dire:0"),
        (sheet("1 - Strong", "0 - None"), "rating", {"scores": {"1 - Strong": 3}}),
        (sheet("A+", "A-", "id,answer,Grade"), "Grade", "rating, scores=A+:3|A-:0"),
        (sheet("3", "0", "id,answer,Ann"), "Ann", "rating"),
        (sheet("Strong", "0", "id,answer,Ann"), "Ann", "rating"),
        (
            f"user id,form id,answer,rating\nA,7,{FIRST},3\nB,8,{SECOND},0\nA,9,{FIRST},",
            "user id",
            "candidate",
        ),
        (
            f"id,user_id,answer,rater,rating\n1,A,{FIRST},x,3\n2,A,{FIRST},y,\n3,B,{SECOND},x,0",
            "user_id",
            "candidate",
        ),
        (
            f"id,answer,who,rating\nA,{FIRST},x,3\nA,{FIRST},y,\nB,{SECOND},x,0\nB,{SECOND},y,",
            "who",
            "rater",
        ),
        (
            f"id,answer,text,rating\nA,{FIRST},Read this first,3\nB,{SECOND},Then read this,0",
            "answer",
            "answer",
        ),
    ],
)
def test_what_is_not_understood_stops_the_import_until_it_is_settled(tmp_path, rows, column, role):
    with pytest.raises(XaiError, match=f"“{column}” is ambiguous.*--column"):
        imported(tmp_path, rows)
    assert ratings(imported(tmp_path, rows, columns={column: role})) == [("A", 3), ("B", 0)]


def test_one_text_under_two_questions_is_not_one_answer(tmp_path):
    rows = "answer,rating\nx,Why?,No idea,0\ny,How?,No idea,1"
    with pytest.raises(XaiError, match="“input” is ambiguous"):
        imported(tmp_path, f"rater,input,{rows}".replace("?", ""))
    rated = imported(tmp_path, f"rater,prompt,{rows}").ratings()
    assert dict(zip(rated["item"], rated.score, strict=True)) == {"Why?": 0, "How?": 1}


@pytest.mark.parametrize(
    ("name", "text", "column"),
    [
        ("a.csv", f"question_en,fr,answer\nWhy?,Où?,{FIRST}\nHow?,Qui?,{SECOND}", "question_en"),
        ("a.csv", "name,answer\n" + "\n".join(f"Ann,On day {n}." for n in range(4)), "name"),
        ("a.json", json.dumps([{"a": {"tip": FIRST}}, {"a": {"tip": SECOND}}]), "a.tip"),
    ],
)
def test_answers_are_not_pooled_dropped_or_made_up_unasked(tmp_path, name, text, column):
    with pytest.raises(XaiError, match=f"“{column}” is ambiguous"):
        imported(tmp_path, text, name=name)


def test_a_code_for_no_rating_is_no_unknown_word(tmp_path):
    project = imported(tmp_path, sheet("Strong", "Not seen"), missing=["not seen"])
    assert ratings(project) == [("A", 3)]


def test_a_tools_scores_are_no_persons(tmp_path):
    results = [
        {"id": key, "response": {"output": text, "tries": 2}, "score": n, "grading": {"score": n}}
        for key, text, n in [("A", FIRST, 3), ("B", SECOND, 0)]
    ]
    project = imported(tmp_path, json.dumps({"run": {"results": results}}), name="a.json")
    assert list(project.scores("score").score) == [3, 0]
    assert "rater" not in set(project.interview.read().ratings.kind)


def test_too_many_answers_are_refused_whatever_the_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "RESPONSES", 2)
    rows = f"id,answer,rater,rating\nA,{FIRST},x,3\nA,{FIRST},y,3\nB,{SECOND},x,0"
    assert len(imported(tmp_path, rows).ratings()) == 3
    with pytest.raises(XaiError, match="Too many responses for one project: 3"):
        imported(tmp_path, f"{rows}\nC,{SECOND},x,0")
