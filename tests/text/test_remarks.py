"""Only what the candidate said is credited, and whatever is taken out is named."""

import pytest

from xai_core.text.transcript import guesses_note, transcript_in

FIRST = "Q: What went wrong?\nA: The van broke down."
SECOND = "Q: What did you do?\nA: I hired another."
SAID = "The van broke down.\nI hired another."


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        (f"{FIRST}\nFeedback: Clear, 4 of 5.\nWell put.\n{SECOND}", ["Feedback: Clear, 4 of 5."]),
        (f"Turn 1\n{FIRST}\n\nTurn 2 [HR]\n{SECOND}", ["Turn 1", "Turn 2 [HR]"]),
        (f"# Drivers\n{FIRST}\n{SECOND}\n## Next steps\nRing her.", ["# Drivers", "## Next steps"]),
        (f"Post: Driver\nPlace: Leeds\n{FIRST}\n\n---\n{SECOND}", ["Post: Driver"]),
    ],
)
def test_headings_and_remarks_are_taken_out_and_named(text, left_out):
    transcript = transcript_in(text)
    assert transcript.candidates_words == SAID
    assert [turn.speaker for turn in transcript.turns] == ["Q", "A", "Q", "A"]
    assert list(transcript.left_out) == left_out
    assert left_out[0] in guesses_note([transcript])[0]


def test_an_answers_own_parts_stay_and_an_unknown_label_is_named():
    parts = "\n## My plan\nResult: It came.\nCustomer feedback: They were glad."
    transcript = transcript_in(f"{FIRST}\n{SECOND}{parts}")
    assert transcript.candidates_words == SAID + parts
    (note,) = guesses_note([transcript])
    assert note.startswith("Lines that open with “Customer feedback” count as the candidate's")


def test_a_list_of_those_present_is_not_the_interview():
    text = (
        "Interviewer: Tom Hall\nCandidate: Ann Lee\nTom: What went wrong?\n"
        "Ann: The van broke down.\nTom: What did you do?\nAnn: I hired another."
    )
    assert transcript_in(text).candidates_words == SAID


def test_speakers_are_told_apart_as_people():
    text = "Tom: Why?\nAnn (Driver): The van broke down.\nTom: And?\nAnn: I hired another.\n"
    assert transcript_in(text.replace("Tom", "Interviewer")).candidates_words == SAID
    group = transcript_in("Q: Why?\nStudent 1: The van broke down.\nQ: And?\nStudent 2: No idea.")
    assert (group.candidates_words, group.is_guess) == ("The van broke down.", True)


def test_a_terminals_colours_hide_no_speaker():
    coloured = FIRST.replace("A:", "\x1b[32mA:") + "\x1b[0m"
    assert transcript_in(f"{coloured}\n{SECOND}").candidates_words == SAID


@pytest.mark.parametrize(
    ("asker", "answerer"),
    [
        ("[2031-05-02 09:00:0{n}] Interviewer: ", "[2031-05-02 09:00:1{n}] Candidate: "),
        ("2031-05-02 09:00:0{n},120 - INFO - AI: ", "2031-05-02 09:00:1{n},120 - INFO - User: "),
        ("**Tom (Recruiter):**\n", "**Ann (Candidate):**\n"),
        ("🤖 Bot: ", "🙂 You: "),
        ("- **Question {n} (Teamwork):** ", "- **Candidate's answer:** "),
        ("Q{n}. ", "Ans. "),
        ("{n}) Question: ", "Your Answer [09:1{n}]: "),
        ("### Interviewer\n", "### Candidate\n"),
        ("[Interviewer] ", "[Candidate] "),
        ("Interviewer - ", "Candidate - "),
        ("[00:0{n} - 00:1{n}] EXAMINER (p: 0.9): ", "[00:1{n} - 00:2{n}] STUDENT (p: 0.8): "),
        ("面接官：", "候補者："),
        ("interviewer: ", "user_response: "),
    ],
)
@pytest.mark.parametrize(
    "after", ["", "Ideal answer: Ring the depot.\n", "Pace: 120 words a minute\n", "-----\nOK\n"]
)
def test_labels_are_read_whatever_stands_around_them(asker, answerer, after):
    exchanges = zip(["What went wrong?", "What did you do?"], SAID.split("\n"), strict=True)
    text = "Drivers, May\nCandidate: Ann Lee\nPost: Driver\n\n" + "".join(
        f"{asker.format(n=n)}{question}\n{answerer.format(n=n)}{answer}\n{after}"
        for n, (question, answer) in enumerate(exchanges, 1)
    )
    assert transcript_in(text).candidates_words == SAID


def test_one_who_asks_in_every_turn_is_no_candidate_however_much_they_say():
    preface = "That is a fine answer, and here is why it matters. " * 10
    text = f"AI: {preface}What went wrong?\nUser: The van broke down.\n"
    text += f"AI: {preface}What did you do?\nUser: I hired another."
    assert transcript_in(text).candidates_words == SAID
