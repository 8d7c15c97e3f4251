"""What a second import does to the first."""

import pandas as pd
import pytest

from tests.conftest import RUBRIC
from tests.support import interviews
from tests.support.projects import answers, cohort
from xai_core import Project, Rubric, XaiError
from xai_core.files.existing_items import ExistingItems
from xai_core.files.intake import intake_of
from xai_core.files.layout import guess_layout
from xai_core.files.sources import read_for_import
from xai_core.projects import rehearse_in_new_project


@pytest.fixture
def project():
    project = Project.open("Service", create=True)
    project.set_rubric(Rubric.from_text(RUBRIC))
    return project


def test_a_second_file_without_ids_adds_and_the_same_file_again_does_not(project):
    first = pd.DataFrame({"response": ["One.", "No idea.", "No idea."], "score": [5, 1, 2]})
    second = pd.DataFrame({"response": ["Four.", "No idea.", "Six."], "score": [4, 3, 3]})
    assert [project.add_responses(table).added for table in (first, second, first)] == [3, 3, 0]
    found = project.ratings()
    assert dict(zip(found.candidate, found.score, strict=True)) == dict(
        zip("123456", [5, 1, 2, 4, 3, 3], strict=True)
    )


def test_a_corrected_answer_keeps_its_ratings_and_groups(project):
    project.add_responses(cohort(3))
    before = project.ratings()
    corrected = cohort(3).response[1].replace("with", "wiht")
    imported = project.add_responses(pd.DataFrame({"ID": ["001"], "Answer": [corrected]}))
    assert (imported.added, imported.changed, imported.summary) == (0, 1, "1 changed answer")
    pd.testing.assert_frame_equal(project.ratings(), before)
    interview = project.interview.read()
    assert interview.groups.Region["001"] == "South"
    assert interview.responses.set_index("candidate").response["001"] == corrected
    assert set(interview.human.candidate[interview.human.on_earlier_text]) == {"001"}


def test_ids_that_all_get_other_answers_are_suspected(project):
    project.add_responses(answers("a", "b", "c"))
    assert "other people" in project.add_responses(answers("d", "e", "f")).notes[-1]


def test_answers_ratings_and_groups_may_come_apart_in_any_order():
    long, project = interviews.long_table(), Project.open("Apart", create=True)
    project.add_responses(long[["candidate", "item", "dimension", "rater", "score"]])
    project.add_responses(
        long[["candidate", "gender"]].assign(candidate=long.candidate.str.lower())
    )
    project.add_responses(long[["candidate", "item", "answer"]])
    project.set_rubric(Rubric.from_text(interviews.RUBRIC))
    interviews.assert_same_ratings(project.ratings(), long)
    interview = project.interview.read()
    assert interview.groups.gender.value_counts().to_dict() == {"Woman": 6, "Man": 6}
    assert len(interview.responses) == 24


@pytest.mark.parametrize("has_rubric", [True, False])
def test_a_missing_value_code_is_no_score(has_rubric):
    project = Project.open("Coded", create=True)
    if has_rubric:
        project.set_rubric(Rubric.from_text(RUBRIC))
    imported = project.add_responses(answers(*"abcdef").assign(score=[1, 99, 5, -99, 3, 99]))
    assert list(project.ratings().score) == [1, 5, 3]
    assert "left out 3 ratings (“99”, “-99”)" in imported.notes[-1]


def test_99_is_a_score_on_a_scale_to_100_unless_it_is_named_as_missing():
    project, table = (
        Project.open("Percent", create=True),
        answers(*"abc").assign(score=[40, 99, 75]),
    )
    assert project.add_responses(table, missing=[99]).ratings_added == 2
    assert project.add_responses(table).ratings_added == 1


def test_ratings_on_another_scale_are_all_kept(project):
    assert project.add_responses(answers(*"abcdef").assign(score=range(3, 9))).ratings_added == 6


def test_a_dimension_that_the_rubric_lacks_is_kept_and_asked_about():
    project = Project.open("Short", create=True)
    project.set_rubric(Rubric.from_text(interviews.RUBRIC))
    imported = project.add_responses(interviews.long_table(3, 1).replace("Teamwork", "Team"))
    assert "no “Team”" in imported.notes[-1]
    with pytest.warns(match="Place 6 ratings"):
        assert project.ratings().dimension.isna().sum() == 6


def test_a_plain_file_must_say_which_of_several_items_it_answers(project):
    project.add_responses(answers("a", "b").assign(item=["Q1", "Q2"]))
    with pytest.raises(XaiError, match="Which item does it answer: “Q1”, “Q2”"):
        project.add_responses(answers("c"))
    assert project.add_responses(answers("c"), columns={"response": "answer, item=Q3"}).added == 1


def test_an_import_never_replaces_a_rubric_and_a_rehearsal_changes_nothing(project):
    project.add_responses(answers("a"))
    table, other = read_for_import(answers("b", "c")), Rubric.from_text("3 = Good.\n1 = Bad.")
    intake = intake_of(table, guess_layout(table, ExistingItems(), {}))
    assert rehearse_in_new_project(intake).added == 2
    would = project.imports.rehearse(intake, {"Item 1": other})
    assert (len(Project.all()), len(project.interview.read().responses)) == (1, 1)
    assert project.imports.take_in(intake, {"Item 1": other}, other) == would
    assert [v.rubric.source for v in project.items.all()[0].rubrics] == [RUBRIC]
