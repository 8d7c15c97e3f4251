"""From a file as people save it to answers, ratings and groups."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.interviews import CUES, long_table, wide_table
from xai_core import XaiError, read_responses
from xai_core.data.intake import Source
from xai_core.files.existing_items import ExistingItems
from xai_core.files.intake import intake_of
from xai_core.files.layout import guess_layout
from xai_core.files.roles import roles_from
from xai_core.files.sources import read_for_import

WITH_RUBRIC = ExistingItems(shared=list(CUES))
LONG = long_table(4, 11, words=12)
TEXT = "I heard both sides and then we agreed on a plan"


def read(source, known=None, columns=None, **options):
    table = read_for_import(source, **options)
    return intake_of(
        table, guess_layout(table, known or ExistingItems(), roles_from(table, columns or {}))
    )


@pytest.fixture
def typed(tmp_path):
    def saved(content, *arguments):
        (tmp_path / "a.csv").write_text(content, "utf-8")
        return read(tmp_path / "a.csv", *arguments)

    return saved


def ratings(intake):
    return {(*r[:3], r.source.name): r.score for r in intake.ratings}


def as_known(table):
    """Names without their spelling."""
    return {
        tuple(str(part).lower().replace(" ", "").replace("_", "") for part in key): v
        for key, v in table.items()
    }


EXPECTED = as_known(LONG.set_index(["candidate", "item", "dimension", "rater"]).score.to_dict())


@settings(max_examples=25)
@given(
    order=st.permutations(["{item}", "{dimension}", "{rater}"]),
    between=st.sampled_from([" ", "_", " - ", ": ", ".", " / "]),
    case=st.sampled_from([str, str.lower, str.upper]),
    answer=st.sampled_from(["{item}", "{item} answer", "Response: {item}", "{item}_text"]),
    known=st.sampled_from([ExistingItems(), WITH_RUBRIC]),
    shuffler=st.randoms(),
)
def test_any_naming_and_order_of_wide_columns_reads_back(
    order, between, case, answer, known, shuffler
):
    wide = wide_table(LONG, between.join(order), answer).rename(columns=case)
    intake = read(wide[shuffler.sample(list(wide), len(wide.columns))], known)
    assert as_known(ratings(intake)) == EXPECTED
    assert (len(intake.answers), intake.problems) == (44, [])


@pytest.mark.parametrize("known", [ExistingItems(), WITH_RUBRIC])
@pytest.mark.parametrize("spread", [[], ["rater"], ["dimension"], ["dimension", "rater"]])
def test_any_mix_of_long_and_wide_reads_back(spread, known):
    table = LONG.copy()
    if spread:
        table["column"] = table[spread].agg(" ".join, axis=1)
        kept = [name for name in LONG if name not in (*spread, "score")]
        table = table.pivot(index=kept, columns="column", values="score").reset_index()
    names = {"candidate": "Applicant ID", "item": "Question", "dimension": "Competency"}
    intake = read(table.rename(columns=names | {"rater": "Assessor"}), known)
    assert as_known(ratings(intake)) == EXPECTED
    assert (len(intake.answers), intake.problems) == (44, [])


def test_columns_are_guessed_and_problem_rows_are_numbered(typed):
    intake = typed(
        "Spring round\n"
        "ID;Answer;Rater 1;GPT score;Gender;Shoe size\n"
        "007;None;3,5;4;Female;5\n"
        "8;Fine;absent;2;female ;6\n"
        "8;Again;2;2;Female;7\n",
    )
    assert [(a.candidate, a.text[0].text) for a in intake.answers] == [
        ("007", "None"),
        ("8", "Fine"),
    ]
    outside = Source("GPT score", "outside")
    assert [(r.candidate, r.source, r.score) for r in intake.ratings] == [
        ("007", Source("Rater 1"), 3.5),
        ("007", outside, 4),
        ("8", outside, 2),
    ]
    assert intake.groups["8"] == {"Gender": "Female"}
    assert [place for place, _ in intake.problems] == ["Row 4", "Row 5"]
    assert "Not imported: “Shoe size”." in intake.notes


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        ("Rater ID,Score", "17,4", {"17": 4}),
        ("Rater,Score", "17,4", {"17": 4}),
        ("Rater", "4", {"Rater": 4}),
        ("Rater ID,Score1,Score2", "17,4,3", {"Score1": 4, "Score2": 3}),
        ("Rater 1 ID,Rater 1 score,Rating time", "17,4,55", {"Rater 1 score": 4}),
        ("human_1,human_2,human_avg", "4,3,3.5", {"human_1": 4, "human_2": 3}),
        ("Final score", "4", {"Final score": 4}),
    ],
)
def test_only_scores_are_taken_for_scores(typed, header, row, expected):
    intake = typed(f"id,response,{header}\n1,{TEXT},{row}\n")
    assert {r.source.name: r.score for r in intake.ratings} == expected


def test_what_says_no_group_is_none_and_a_contradiction_is_reported(typed):
    rows = [
        "1,Q1,a,N/A,None",
        "2,Q1,b,Prefer not to say,Sight",
        "3,Q1,c,F,",
        "3,Q2,d,M,",
        "3,Q3,e,F,",
    ]
    intake = typed("\n".join(["id,item,answer,gender,disability", *rows]))
    assert intake.groups == {"1": {"disability": "None"}, "2": {"disability": "Sight"}, "3": {}}
    assert [place for place, _ in intake.problems] == ["Row 5"]


@pytest.mark.parametrize(
    ("header", "known", "choices"),
    [
        (
            "Q1 answer,Q2 answer,Rater 1,Rater 2",
            ExistingItems(),
            "Which item does it rate: “Q1”, “Q2”",
        ),
        ("Q1 answer,Q2 answer,Q1 score,Q3 score", ExistingItems(), "“Q3 score” is ambiguous"),
        ("response,Comment,Rater 1,Rater 2", WITH_RUBRIC, "“Communication”, “Written comm"),
        (
            "response,Comment,Tact score,Pace score",
            ExistingItems(),
            "after a dimension or after a rater",
        ),
        ("Q1 answer,Q2 answer,Q1 R1,q1_r1", ExistingItems(), "How do “Q1 R1”, “q1_r1” differ"),
    ],
)
def test_an_ambiguous_column_names_the_choices(typed, header, known, choices):
    with pytest.raises(XaiError, match=choices):
        typed(f"id,{header}\n1,{TEXT},{TEXT} too,4,2\n", known)


def test_the_users_word_settles_it(typed):
    columns = {
        "a": "rating, item=Q1, dimension=Teamwork, rater=Lee, J.",
        "B": {"role": "outside", "item": "Q2", "dimension": "Communication", "name": "Vendor"},
        "Site": "group",
    }
    intake = typed(f"id,Q1,Q2,A,B,Site\n1,{TEXT},{TEXT} too,4,2,North\n", WITH_RUBRIC, columns)
    assert ratings(intake) == {
        ("1", "Q1", "Teamwork", "Lee, J."): 4,
        ("1", "Q2", "Communication", "Vendor"): 2,
    }
    assert intake.groups == {"1": {"Site": "North"}}


def test_an_item_that_nobody_has_answered_yet_is_still_an_item(typed):
    intake = typed(f"id,Q1 answer,Q2 answer,Q1 score,Q2 score\n1,{TEXT},,4,1\n")
    assert ratings(intake) == {("1", "Q1", None, "score"): 4, ("1", "Q2", None, "score"): 1}
    assert "Empty, and so missing: 1 answer." in intake.notes


def workbook(folder, hidden=(), **sheets):
    with pd.ExcelWriter(folder / "a.xlsx", engine="openpyxl") as writer:
        for name, table in sheets.items():
            table.to_excel(writer, sheet_name=name, index=False)
            writer.sheets[name].sheet_state = "hidden" if name in hidden else "visible"
    return folder / "a.xlsx"


def test_a_sheet_for_each_question_is_an_item_each(tmp_path):
    long = LONG.replace({"Q1": "Conflict", "Q2": "Change"})
    sheets = {
        name: long[long["item"] == name].drop(columns="item") for name in ("Conflict", "Change")
    }
    intake = read(workbook(tmp_path, **sheets))
    assert {(a.candidate, a.item) for a in intake.answers} == {
        (candidate, item) for candidate in LONG.candidate for item in sheets
    }
    assert len(intake.ratings) == 48


def test_sheets_on_the_same_people_join_and_the_rest_are_named(tmp_path):
    path = workbook(
        tmp_path,
        hidden=["Pilot"],
        Pilot=pd.DataFrame({"candidate": ["X"], "item": "Q1", "answer": "Do not use."}),
        Key=pd.DataFrame({"Column": ["candidate", "answer"], "Means": ["Who", "What was said"]}),
        Ratings=LONG[["candidate", "item", "dimension", "rater", "score"]],
        Answers=LONG[["candidate", "item", "answer"]].drop_duplicates(),
        People=LONG[["candidate", "gender"]].drop_duplicates(),
    )
    intake = read(path)
    assert as_known(ratings(intake)) == EXPECTED
    assert (len(intake.answers), intake.groups["C001"], intake.problems) == (
        44,
        {"gender": "Man"},
        [],
    )
    assert "left out: “Pilot (hidden)”, “Key”" in intake.notes[1]
    assert len(read(path, sheet="pilot").answers) == 1


def test_read_responses_takes_every_sheet_of_answers_and_says_so(tmp_path):
    sheets = {name: pd.DataFrame({"id": [name], "response": [TEXT]}) for name in ("May", "June")}
    with pytest.warns(match="read together: “May”, “June”"):
        assert read_responses(workbook(tmp_path, **sheets)).id.tolist() == ["May", "June"]


def test_an_interviewers_turns_are_context(typed):
    transcript = "Interviewer: What then?\nCandidate: I fixed it.\nInterviewer: Good."
    (answer,) = typed(f'id,response\n1,"{transcript}"\n').answers
    assert [s.text.strip() for s in answer.text if not s.context] == ["I fixed it."]


def test_the_extra_header_rows_of_qualtrics_are_no_responses(typed):
    (answer,) = typed(
        "StartDate,ResponseId,Q1\n"
        "Start Date,Response ID,Tell us about a time when you led a team\n"
        '"{""ImportId"":""startDate""}","{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}"\n'
        "2026-01-02 10:00:00,R_1,I led the stock count for a year\n",
    ).answers
    assert (answer.candidate, answer.text[0].text) == ("R_1", "I led the stock count for a year")


def test_a_row_of_totals_is_no_candidate_and_an_exponent_is_a_number(typed):
    intake = typed(f"id,answer,score\nA,{TEXT},4.00E+00\nB,{TEXT},2\nTotal,,6\n")
    assert [(rating[0], rating.score) for rating in intake.ratings] == [("A", 4), ("B", 2)]
    assert "sums up other rows" in intake.problems[0][1]
