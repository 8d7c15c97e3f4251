"""A column gets a role only where the rows bear it out."""

import json

import pytest

from xai_core import Rubric, XaiError
from xai_core.base import limits
from xai_core.files.existing_items import ExistingItems
from xai_core.files.incoming import ImportChoices, Incoming

RANG = "I rang the depot at once and asked them for news"
WAITED = "I waited by the gate until the van came at last"


@pytest.fixture
def read(tmp_path):
    def incoming(text, dimensions=("Overall",), **columns):
        (tmp_path / "a.csv").write_text(text)
        levels = "".join(
            f"# Dimension: {name}\n5 = Does it.\n1 = Does not.\n" for name in dimensions
        )
        choices = ImportChoices(columns, rubric=Rubric.from_text(levels) if levels else None)
        return Incoming.read(tmp_path / "a.csv", choices, ExistingItems())

    return incoming


def used(incoming):
    assert incoming.intake.problems == []
    return {name: r.kind for name, r in incoming.layouts["a.csv"].items() if r.kind != "ignored"}


def test_raters_remarks_are_no_answers(read):
    text = f"candidate,rater,Tact,Seen\nA,Ann,4,{RANG}\nA,Bo,3,{WAITED}\n"
    assert used(read(text, ["Tact"])) == {
        "candidate": "candidate",
        "rater": "rater",
        "Tact": "rating",
    }
    assert used(read("id,Tact,notes\nA,4,Clear and right.\nB,2,A bit vague here.\n", ["Tact"])) == {
        "id": "candidate",
        "Tact": "rating",
    }


def test_a_judge_beside_a_human_is_a_machine(read):
    header = "reference_answer,model_answer,human_score,judge_score"
    assert used(read(f"{header}\n{RANG},{WAITED},2,4\n{WAITED},{RANG},3,5\n")) == {
        "model_answer": "answer",
        "human_score": "rating",
        "judge_score": "outside",
    }


def test_a_candidates_total_is_no_rating_of_each_answer(read):
    rows = f"A,Q1,{RANG},4,3\nA,Q2,{WAITED},2,3\n"
    incoming = read("candidate,question,answer,score,overall score\n" + rows)
    assert [rating.score for rating in incoming.intake.ratings] == [4, 2]


def test_an_id_that_numbers_the_questions_is_no_candidates(read):
    rows = f"1.1,Why us?,{RANG}\n1.1,Why us?,{WAITED}\n1.2,Why now?,{RANG}\n"
    assert len(read("id,question,answer\n" + rows).intake.answers) == 3


def test_a_numbered_score_belongs_to_the_answer_before_it(read):
    incoming = read(f"id,Answer 1,Score 1,Answer 2,Score 2\nA,{RANG},4,{WAITED},2\n")
    scores = [(rating.item, rating.score) for rating in incoming.intake.ratings]
    assert scores == [("Answer 1", 4), ("Answer 2", 2)]
    with pytest.raises(XaiError, match="Which item"):
        used(read(f"id,Answer 1,Answer 2,Score 1,Score 2\nA,{RANG},{WAITED},4,2\n"))


def test_an_interview_without_names_is_no_list_of_answers(read):
    with pytest.raises(XaiError, match="rows are questions"):
        used(read(f"What did you do?\n{RANG}\nAnd then?\n{WAITED}\nWhy was that?\n{RANG} again\n"))


def test_too_many_answers_are_refused_before_they_are_read(read, monkeypatch):
    monkeypatch.setattr(limits, "RESPONSES", 1_100)
    rows = [f"C{number},{rater},{RANG},3\n" for number in range(1_101) for rater in "AB"]
    assert len(read("id,rater,answer,score\n" + "".join(rows[2:])).tables["a.csv"].rows) == 2_200
    with pytest.raises(XaiError, match="1,101, where the limit is 1,100"):
        read("id,rater,answer,score\n" + "".join(rows))


def test_answers_to_different_prompts_are_not_pooled(read):
    answers = read(f"prompt,essay\nWhy us?,{RANG}\nWhy now?,{WAITED}\n").intake.answers
    assert [answer.item for answer in answers] == ["Why us?", "Why now?"]


def test_json_under_another_name_is_not_read_as_lines(read):
    with pytest.raises(XaiError, match="holds JSON"):
        read(f'{{\n"responses": [\n"{RANG}",\n"{WAITED}"\n]}}')


def test_a_label_beside_ratings_is_not_taken_for_the_answer(read):
    with pytest.raises(XaiError, match="Is it the candidate's answer"):
        used(read("id,post,Tact\nA,Senior desk clerk,4\nB,Night shift porter,2\n", ["Tact"]))


def test_a_column_of_questions_is_the_item_whatever_its_name(read):
    rows = f"What did you do?,{RANG}\nWhy did you wait?,{WAITED}\n"
    assert used(read("interviewer,candidate\n" + rows, **{"file name": "ignored"})) == {
        "interviewer": "item",
        "candidate": "answer",
    }


def test_qualities_are_dimensions_and_never_raters(read):
    text = f"id,answer,clarity_score,Confidence\nA,{RANG},4,2\nB,{WAITED},3,5\n"
    ratings = read(text, []).intake.ratings
    assert {rating.dimension for rating in ratings} == {"clarity", "Confidence"}
    with pytest.raises(XaiError, match="Which dimension"):
        used(read(text.replace("Confidence", "teamwork_score")))


def test_a_record_that_lists_its_answers_is_one_persons(tmp_path):
    answers = [{"question": "Q1", "answer": RANG}, {"question": "Q2", "answer": WAITED}]
    (tmp_path / "a.json").write_text(json.dumps([{"answers": answers}] * 2))
    incoming = Incoming.read(tmp_path / "a.json", ImportChoices(), ExistingItems())
    assert [answer.candidate for answer in incoming.intake.answers] == ["1", "1", "2", "2"]


def test_two_people_interviewed_in_turn_are_not_one_interview(tmp_path):
    turns = f"Interviewer: Why?\nAnn Lee: {RANG}.\nInterviewer: When?\nBo Kim: {WAITED}.\n"
    (tmp_path / "a.txt").write_text(turns)
    with pytest.raises(XaiError, match="“Bo Kim” answers questions too"):
        Incoming.read(tmp_path / "a.txt", ImportChoices(), ExistingItems())


def test_the_name_of_a_recording_is_no_answer(read):
    text = f"id,answer audio,answer typed\nA,a/1.mp3,{RANG}\nB,a/2.mp3,{WAITED}\n"
    assert used(read(text)) == {"id": "candidate", "answer typed": "answer"}


def test_a_verdict_beside_ratings_is_no_rating(read):
    text = "id,Score,Recommendation\nA,4,Go on\nB,2,Hold\n"
    assert used(read(text)) == {"id": "candidate", "Score": "rating"}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("name,score\nAnn,4\nAnn,2\nAnn,3\nBo,1\n", "different ratings"),
        ("id,mark,score\nA,4,80\nB,2,40\n", "far above"),
        (f"id,answer,seen\nA,{RANG},Good\nB,{WAITED},Poor\n", "Are they ratings"),
        (f"id,Q1 answer,setting\nA,{RANG},{WAITED}\nB,{WAITED},{RANG}\n", "does not say what"),
        (f"id,answer,student reply\nA,{RANG},{WAITED}\nB,{WAITED},{RANG}\n", "or does"),
        (f"id,answer\nA,{RANG}\nB,{RANG},4\nC,{RANG},2\nD,{RANG},3\n", "more cells"),
        (f"09:01 {RANG}.\n09:02 {WAITED}.\n09:04 {RANG} again.\n", "lines of one text"),
        (
            f"Why did you ring?,{RANG}\nWhy wait?,{WAITED}\nWhy then?,{RANG}\n",
            "are questions",
        ),
        (f"who,a,b,c\nA,{RANG},{RANG},{WAITED}\nB,No,{WAITED},{RANG}\n", "sentences too"),
        (f"id,question no,question,answer\nA,1,Why?,{RANG}\nB,1,When?,{WAITED}\n", "different q"),
    ],
)
def test_a_layout_that_the_rows_belie_stops_the_import(read, text, reason):
    with pytest.raises(XaiError, match=reason):
        used(read(text))


def candidates(incoming):
    return len({who for who, *_ in incoming.intake.answers})


def test_one_answer_for_all_is_doubted_beside_text_that_varies(read):
    rows = "".join(f"Call the depot.,I rang gate {n} first,{n}\n" for n in range(1, 5))
    with pytest.raises(XaiError, match="or does “Typed”"):
        used(read("Answers,Typed,Score\n" + rows))
    assert used(read("Answers,Typed,Score\n" + rows, Answers="ignored", Typed="answer")) == {
        "Typed": "answer",
        "Score": "rating",
    }


def test_a_text_as_long_as_the_answers_is_not_left_out_unasked(read):
    rows = f"A,{RANG},{WAITED}\nB,{WAITED} today,{RANG} again\n"
    with pytest.raises(XaiError, match="or does “Typed”"):
        used(read("id,answer,Typed\n" + rows))
    assert used(read("id,answer,Feedback\n" + rows)) == {"id": "candidate", "answer": "answer"}


def test_a_row_for_each_question_may_be_one_interview(read):
    rows = [f"What did you do?,{RANG}", f"Why did you wait?,{WAITED}"]
    numbered = "".join(f"\n{number},{row}" for number, row in enumerate(rows, 1))
    assert candidates(read("question number,question,answer" + numbered)) == 1
    text = "\n".join(["question,answer", *rows])
    with pytest.raises(XaiError, match="all one person's"):
        used(read(text))
    assert candidates(read(text, **{"file name": "candidate"})) == 1
    assert candidates(read(text, **{"file name": "ignored"})) == 2


def test_an_id_that_names_the_question_is_the_item(read):
    incoming = read(f"id,answer\nTask A,{RANG}\nTask A,{WAITED}\n")
    assert used(incoming) == {"id": "item", "answer": "answer"}
    assert candidates(incoming) == 2


def test_correct_and_incorrect_are_1_and_0_unless_the_rubric_has_another_scale(read):
    text = f"id,answer,score\nA,{RANG},Correct\nB,{WAITED},incorrect\n"
    assert [rating.score for rating in read(text, []).intake.ratings] == [1, 0]
    with pytest.raises(XaiError, match="Which score is meant"):
        used(read(text))


def subtitles(folder, lines, **choices):
    cues = (f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{line}\n" for n, line in enumerate(lines, 1))
    (folder / "talk.srt").write_text("\n".join(cues))
    return Incoming.read(folder / "talk.srt", ImportChoices(**choices), ExistingItems()).intake


def test_unlabelled_speech_with_questions_is_not_one_answer_unasked(tmp_path):
    lines = ["What did you do first?", f"{RANG}.", f"{WAITED}."]
    with pytest.raises(XaiError, match="names no speakers"):
        subtitles(tmp_path, lines)
    assert len(subtitles(tmp_path, lines, columns={"transcript": "answer"}).answers) == 1
    assert len(subtitles(tmp_path, ["Was it late?", *lines[1:]]).answers) == 1


def test_small_talk_among_several_speakers_has_no_candidate(tmp_path):
    lines = [f"Ann Lee: {RANG}.", "Bo Park: Good.", "Cy Diaz: Is it on?", "Ann Lee: Yes."]
    with pytest.raises(XaiError, match="does not show who is the candidate"):
        subtitles(tmp_path, lines)
    named = subtitles(tmp_path, lines, interviewers=["Ann Lee", "Cy Diaz"], split=False)
    assert [who for who, *_ in named.answers] == ["Bo Park"]


def test_long_criteria_in_a_table_of_items_are_one_dimension(read):
    criteria = "A good answer says who was told of the delay, and what they were told. " * 9
    (rubric,) = read(f'item,question,criteria\nQ1,Why?,"{criteria}"\n', []).intake.rubrics.values()
    assert rubric.dimension().description == criteria.strip()


@pytest.mark.parametrize(("name", "cell"), [("label", "correct"), ("human_label", "keep")])
def test_likely_ratings_stop_the_import_even_if_all_are_the_same(read, name, cell):
    text = f"id,answer,{name}\n" + "".join(f"c{n},{RANG} {n},{cell}\n" for n in range(6))
    with pytest.raises(XaiError, match=name):
        used(read(text))
