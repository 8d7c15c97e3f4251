import json

import pytest

from tests.support import interviews
from tests.support.pages import click, open_app, said
from tests.support.projects import answers, mark_words, project_of
from xai_core import Project

pytestmark = pytest.mark.slow


def widget(widgets, label):
    return next(each for each in widgets if each.label == label)


def test_a_sample_reopens_as_it_was_saved_and_grows_without_losing_an_answer():
    project_of(interviews.long_table(12), rubric=interviews.RUBRIC)
    study = Project.open("Service").study
    app = open_app("experts")
    widget(app.selectbox, "Competency").set_value("Teamwork").run()
    for label, number in {"Answers": 8, "Experts": 2, "Marked by every expert": 4}.items():
        widget(app.number_input, label).set_value(number).run()
    assert "Each expert marks up to 6 answers" in said(app)
    click(app, "Use this sample")
    saved = study.sample()
    assert [sampled.seat for sampled in saved] == [0, 0, 0, 0, 1, 2, 1, 2]

    app = open_app("experts", query={"view": "plan"})
    assert [box.value for box in app.number_input] == [8, 2, 4]
    assert widget(app.button, "Save the changes").disabled
    widget(app.number_input, "Answers").set_value(10).run()
    assert "keeps 8 answers of the saved sample, adds 2 and takes out 0" in said(app)
    click(app, "Save the changes")
    assert (study.sample()[:8], study.design().dimension) == (saved, "Teamwork")

    # As an earlier release saved it.
    study.set_sample(saved)
    app = open_app("experts", query={"view": "plan"})
    assert widget(app.button, "Save the changes").disabled and not app.error


def test_a_second_file_under_one_name_is_told_of_and_its_difference_is_settled():
    scorer, rows = project_of(answers("I listened and fixed it."))
    mark_words(scorer, rows, "Model", ["listened"])
    app = open_app("experts", query={"view": "files"})
    for start, end in ((2, 10), (15, 20)):
        record = {"text": rows[0].text[0].text, "label": [[start, end, "Raises"]]}
        app.file_uploader[0].set_value(("a.jsonl", json.dumps(record).encode(), "text/plain")).run()
        click(app, "Import the marks")
    assert "kept apart, under “a (2)”" in said(app)
    app = open_app("experts", query={"view": "settle"})
    click(app, "Start from what most of them marked")
    (mark,) = Project.open("Service").marks.assignments()[-1].annotation.marks
    assert mark.span.text_in(rows[0].text) == "listened"
    assert not open_app("experts", query={"view": "manage"}).error


def test_marks_can_be_seen_before_there_is_a_judge():
    scorer, rows = project_of(answers("I listened and fixed it."))
    mark_words(scorer, rows, "Model", ["listened"])
    project = Project.open("Service")
    project.scorers.delete(scorer)
    app = open_app("experts", query={"view": "findings"})
    assert len(widget(app.selectbox, "What they marked").options) == 1
    assert "This page needs a judge" in said(app) and not app.exception
