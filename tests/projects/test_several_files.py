"""Files that are imported together, tables of items, and ids that look alike."""

import zipfile
from itertools import permutations

import pandas as pd
import pytest

from tests.conftest import RUBRIC
from tests.support import interviews
from tests.support.projects import answers
from xai_core import Project, Rubric, XaiError
from xai_core.files.incoming import ImportChoices

QUIZ = {
    "key.csv": pd.DataFrame(
        {
            "item": [1, 2],
            "question": ["Why do leaves look green?", "Name two prime numbers above ten."],
            "marking_criteria": [
                "Correct answers say that chlorophyll reflects green light.",
                "- The pupil names two numbers\n- Both are prime and above ten",
            ],
            "model_answer": ["Their chlorophyll reflects green light.", "They are 11 and 13."],
            "answer_length": ["Short", "Short"],
        }
    ),
    "marked.csv": pd.DataFrame(
        {
            "item": [1, 1, 2, 2],
            "response_id": [1, 2, 3, 4],
            "response": ["Chlorophyll.", "They are young.", "11, 13", "17 and 19"],
            "human_1": [1, 0, 1, 1],
            "human_2": [1, 0, 1, 1],
        }
    ),
    "machine.csv": pd.DataFrame(
        {"response_id": [4, 2, 3, 1], "item": [2, 1, 2, 1], "llm_1": [0, 0, 1, 1], "llm_2": 1}
    ),
}


@pytest.fixture
def project():
    return Project.open("Service", create=True)


def bring(project, sources, **choices):
    return project.imports.take_in_files(sources, ImportChoices(**choices))


def written(folder, tables):
    for name, table in tables.items():
        table.to_csv(folder / name, index=False, sep="\t" if name.endswith(".txt") else ",")
    return [folder / name for name in tables]


def rubrics_of(project):
    return {item.name: item.rubric for item in project.items.all()}


def assert_holds_the_quiz(project):
    rubrics = rubrics_of(project)
    assert [rubrics[name].question for name in "12"] == list(QUIZ["key.csv"].question)
    assert "chlorophyll" in rubrics["1"].dimension().description
    assert rubrics["2"].dimension().indicators[1] == "Both are prime and above ten"
    interview = project.interview.read()
    assert [dimension.scale for dimension in interview.dimensions] == [(0, 1), (0, 1)]
    assert sorted(interview.groups.index) == list("1234")
    assert len(project.ratings()) == 8
    assert project.scores("llm_1").set_index("candidate").score.to_dict() == dict(
        zip("1234", [1, 0, 1, 0], strict=True)
    )


@pytest.mark.parametrize("order", list(permutations(QUIZ)))
def test_answers_machine_scores_and_items_come_together_in_any_order(project, tmp_path, order):
    imported = bring(project, written(tmp_path, {name: QUIZ[name] for name in order}))
    assert imported.summary == "4 new candidates, 4 new answers, 16 new ratings, 2 new rubrics"
    assert imported.problems == []
    assert_holds_the_quiz(project)


def test_they_can_come_zipped_and_are_undone_as_one(project, tmp_path):
    with zipfile.ZipFile(tmp_path / "quiz.zip", "w") as packed:
        for path in written(tmp_path, QUIZ):
            packed.write(path, path.name)
    bring(project, tmp_path / "quiz.zip")
    assert_holds_the_quiz(project)
    assert not bring(project, list(QUIZ.values())).changes_anything
    assert [past.name for past in project.import_history.all()] == [
        "key.csv, machine.csv, marked.csv"
    ]
    project.import_history.undo()
    assert project.items.all() == []


def test_the_items_can_come_afterwards(project):
    for name in ("marked.csv", "machine.csv", "key.csv"):
        bring(project, QUIZ[name])
    assert_holds_the_quiz(project)


@pytest.mark.parametrize("criteria", ["Rate from 1 to 5 how clear it is.", RUBRIC])
def test_a_stated_scale_is_never_overruled_by_the_ratings(project, criteria):
    bring(project, [QUIZ["key.csv"].assign(marking_criteria=criteria), QUIZ["marked.csv"]])
    assert {dimension.scale for dimension in project.items.dimensions()} == {(1, 5)}


def test_a_table_of_items_replaces_no_rubric(project):
    project.set_rubric(Rubric.from_text(RUBRIC), item="1")
    imported = bring(project, QUIZ["key.csv"])
    assert rubrics_of(project)["1"].source == RUBRIC
    assert "the file's was not used: “1”" in imported.notes[-1]


def test_questions_alone_join_the_rubric_that_the_items_would_have_had(project):
    questions = QUIZ["key.csv"][["item", "question"]]
    assert "only with a rubric" in bring(project, questions).notes[-1]
    bring(project, [questions, QUIZ["marked.csv"]], rubric=Rubric.from_text(RUBRIC))
    assert [(r.question, r.source) for r in rubrics_of(project).values()] == [
        (question, RUBRIC) for question in questions.question
    ]


def test_a_row_for_each_competency_tells_a_wide_files_columns_apart(project):
    long = interviews.long_table(4, 2)
    key = pd.DataFrame(
        {"item": item, "competency": name, "rubric": f"5 = Shows much {name}.\n1 = Shows none."}
        for item in ("Q1", "Q2")
        for name in interviews.CUES
    )
    bring(project, [interviews.wide_table(long), key])
    interviews.assert_same_ratings(project.ratings(), long)


@pytest.mark.parametrize("answer", ["response", "pupil answer"])
def test_one_persons_answers_beside_the_questions_are_still_answers(project, answer):
    table = QUIZ["key.csv"][["item", "question", "marking_criteria"]]
    table = table.assign(**{answer: ["It is the light, I think.", "I would say 11 and 13."]})
    assert bring(project, table).added == 2


def test_the_columns_of_a_table_of_items_can_be_named(project):
    table = QUIZ["key.csv"].set_axis(["Nr", "Frage", "Kriterien", "Muster", "Länge"], axis=1)
    bring(project, table, columns={"Nr": "item", "Frage": "question", "Kriterien": "rubric"})
    assert rubrics_of(project)["1"].question == "Why do leaves look green?"


def test_a_file_for_each_question_makes_an_item_of_each(project, tmp_path):
    files = {"Q1.txt": answers("a", "b"), "Q2.txt": answers("c", "d")}
    bring(project, written(tmp_path, files))
    saved = [(r.candidate, r.item, r.text[0].text) for r in project.responses.all()]
    assert saved == [("1", "Q1", "a"), ("2", "Q1", "b"), ("1", "Q2", "c"), ("2", "Q2", "d")]


def test_rows_without_ids_in_two_files_are_different_people(project):
    tables = [pd.DataFrame({"response": texts}) for texts in (["a", "b"], ["c"])]
    assert bring(project, tables).new_candidates == 3


def test_where_files_disagree_the_first_is_kept_and_the_second_reported(project, tmp_path):
    first = answers("a", "b", "c").assign(score=[1, 2, 3], gender="Man")
    second = answers("x", "b", "c").assign(score=[5, 4, 3], gender=["Man", "man", "Woman"])
    imported = bring(project, written(tmp_path, {"one.csv": first, "two.csv": second}))
    assert [place for place, _ in imported.problems] == ["two.csv"] * 3
    assert list(project.ratings().score) == [1, 2, 3]
    assert list(project.interview.read().groups.gender) == ["Man", "Man", ""]


def test_a_fault_in_one_file_names_it_and_imports_none(project, tmp_path):
    files = {"good.csv": answers("a"), "bad.csv": pd.DataFrame({"site": ["N"], "score": [3]})}
    with pytest.raises(XaiError, match=r"bad\.csv: Without answers"):
        bring(project, written(tmp_path, files))
    assert project.responses.all() == []


@pytest.mark.parametrize(
    ("saved", "new"), [("{:03}", "{}"), ("{}", "{:03}"), ("{}", "{}.0"), ("C-{:02}", "c{}")]
)
def test_ids_that_look_alike_add_nobody_unasked(project, saved, new):
    table = answers(*"abcde")
    bring(project, table.assign(id=table.id.map(saved.format)))
    ratings = pd.DataFrame({"id": table.id.map(new.format), "score": [1, 2, 3, 4, 5]})
    named = f"“{new.format(1)}” and “{saved.format(1)}”.*2 more pairs.*similar_ids="
    with pytest.raises(XaiError, match=named):
        bring(project, ratings)
    assert len(project.interview.read().groups) == 5
    assert bring(project, ratings, similar_ids="same").new_candidates == 0
    assert list(project.ratings().candidate) == list(table.id.map(saved.format))
    assert bring(project, ratings, similar_ids="different").new_candidates == 5
    assert not bring(project, ratings).changes_anything


def test_ids_that_look_alike_in_files_that_come_together_are_asked_about_too(project):
    tables = [answers("a").assign(id="007"), pd.DataFrame({"id": [7], "score": [4]})]
    with pytest.raises(XaiError, match="“7” and “007”"):
        bring(project, tables)
    assert bring(project, tables, similar_ids="same").summary.startswith("1 new candidate,")
    assert project.ratings()[["candidate", "score"]].to_numpy().tolist() == [["007", 4]]


def test_an_id_that_looks_like_two_peoples_is_matched_to_neither(project):
    bring(project, answers("a", "b").assign(id=["01", "001"]), similar_ids="different")
    with pytest.raises(XaiError, match="could be any of"):
        bring(project, answers("c"), similar_ids="same")
    with pytest.raises(XaiError, match="got 'yes'"):
        bring(project, answers("c"), similar_ids="yes")


def test_a_table_of_items_is_found_under_a_row_of_headings(project, tmp_path):
    text = "About,,Marking,,\n" + QUIZ["key.csv"].to_csv(index=False)
    (tmp_path / "key.csv").write_text(text)
    assert bring(project, tmp_path / "key.csv").summary == "2 new rubrics"
