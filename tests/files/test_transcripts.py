import random
import zipfile
from contextlib import suppress

import pytest

from tests.support.documents import write_word
from tests.support.mutation import mutated
from xai_core import Project, Rubric, XaiError, read_responses
from xai_core.text.transcript import as_turns

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
WORDINGS = [
    [
        "Tell me about a time you missed a deadline.",
        "Thanks. Describe a time when you missed a deadline.",
    ],
    ["How do you handle an angry customer?", "Great. And how would you handle an angry customer?"],
]
WORDS = "we met at 10:30 & I said so, then the team fixed it R&D café".split()


def interview(seed, asker="Interviewer", candidate="Candidate"):
    rng = random.Random(seed)
    asked = [rng.choice(WORDINGS[0]), "What happened then?", rng.choice(WORDINGS[1])]
    said = ["So " + " ".join(rng.choices(WORDS, k=rng.randint(15, 200))) + "." for _ in asked]
    return [turn for q, a in zip(asked, said, strict=True) for turn in ((asker, q), (candidate, a))]


def cues(turns, template, mark="."):
    """Each turn in two cues, as subtitles are cut by time."""
    halves = [
        (name, " ".join(half))
        for name, text in turns
        for half in (text.split()[:2], text.split()[2:])
    ]
    return "\n\n".join(
        f"{n + 1}\n00:00:{n:02}{mark}000 --> 00:00:{n:02}{mark}900\n{template.format(*cue)}"
        for n, cue in enumerate(halves)
    )


def each(template, joint="\n"):
    return lambda turns: joint.join(template.format(*turn, n=n) for n, turn in enumerate(turns))


SHAPES = {
    "zoom.vtt": lambda turns: "WEBVTT\n\n" + cues(turns, "{}: {}"),
    "teams.vtt": lambda turns: (
        "WEBVTT\n\n" + cues([(n, t.replace("&", "&amp;")) for n, t in turns], "<v {}>{}</v>")
    ),
    "whisper.srt": lambda turns: cues(turns, "[{}]: {}", ",").replace("\n", " \n"),
    "otter.txt": each("{0}  0:{n:02}\n{1}\n"),
    "rev.txt": each("{0} (00:{n:02}):\n{1}\n"),
    "zoom.txt": each("[00:00:{n:02}] {0}: {1}"),
    "typed.txt": each("{0}: {1}", "\r\n\r\n"),
    "bars.txt": each("{0}: {1}", "|"),
    "teams.docx": lambda turns: (
        ["Call-Meeting Recording", "May 2, 2025, 9:00AM", "\nA Host started transcription"]
        + [f"\n{name}   1:{n:02}\n{text}" for n, (name, text) in enumerate(turns)]
        + ["\nA Host stopped transcription"]
    ),
    "older teams.docx": lambda turns: [
        f"0:0:{n}.0 --> 0:0:{n}.9\n{name}\n{text}" for n, (name, text) in enumerate(turns)
    ],
}


def written(folder, shape, turns):
    path, content = folder / shape, SHAPES[shape](turns)
    if isinstance(content, list):
        return write_word(path, content)
    path.write_bytes(content.encode())
    return path


@pytest.mark.parametrize(
    "names",
    [("Interviewer", "Candidate"), ("Ortiz, Sam", "Élodie van Dam"), ("Speaker 2", "Speaker 1")],
)
@pytest.mark.parametrize("shape", SHAPES)
def test_only_the_candidates_words_are_the_response(tmp_path, shape, names):
    for seed in range(4):
        turns = interview(seed, *names)
        (response,) = read_responses(written(tmp_path, shape, turns)).response
        assert response.split("\n") == [text for _, text in turns[1::2]]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_damaged_transcript_is_read_or_refused(tmp_path, shape):
    path = written(tmp_path, shape, [(name, text[:40]) for name, text in interview(0)])
    whole = path.read_bytes()
    for seed in range(40):
        path.write_bytes(mutated(whole, seed))
        with suppress(XaiError):
            assert len(read_responses(path))


def test_a_guess_at_the_candidate_is_said_and_can_be_corrected(tmp_path):
    turns = interview(0, "Sam", "Kim")
    path = written(tmp_path, "otter.txt", turns)
    with pytest.warns(UserWarning, match="taken for the candidate.*Kim"):
        read_responses(path)
    assert read_responses(path, interviewers=["kim"]).response[0].startswith(turns[0][1])


def test_interviews_are_split_into_their_questions(tmp_path):
    every = {name: interview(n, "Sam", name) for n, name in enumerate(["Ana", "Bo", "Cy", "Di"])}
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for (name, turns), shape in zip(every.items(), SHAPES, strict=False):
            greeting = [("Sam", "Hello, how are you?"), (name, "Fine, thanks a lot.")]
            archive.write(written(tmp_path, shape, greeting + turns), shape)
    project = Project.open("Calls", create=True)
    project.set_rubric(
        Rubric.from_text("A good answer is calm.", question=WORDINGS[1][0]), item="Calm"
    )
    imported = project.add_responses(tmp_path / "all.zip")
    assert imported.added == 8 and any("Before the first question" in n for n in imported.notes)
    for saved in project.responses.all():
        turns = every[saved.candidate]
        expected = turns[5:] if saved.item == "Calm" else turns[1:4]
        assert [(s.text, s.context) for s in saved.text] == [(t, n == "Sam") for n, t in expected]


@pytest.mark.parametrize(
    "text",
    [
        "Situation: Why was it late?\nTask: Find out.\nAction: I rang.\nResult: It came.",
        "We met at\n10:30\nand left. Note: it rained.",
        "I told Sam: wait.\nSam: no.",
    ],
)
def test_one_persons_answer_is_no_transcript(text):
    assert [segment.text for segment in as_turns(text)] == [text]


def answers_in(path):
    project = Project.open("Calls", create=True)
    project.add_responses(path)
    return {saved.item: saved.text[0].text for saved in project.responses.all()}


@pytest.mark.parametrize("mark", ["", "{}. ", "## ", "Q{}: ", "**Question {}:** "])
def test_questions_on_lines_of_their_own_need_no_speakers(tmp_path, mark):
    said = {"Why did the van stop?": "It had no fuel.", "Why did the bus stop?": "It was full."}
    lines = [f"{mark.format(n)}{q}\n{a}\n" for n, (q, a) in enumerate(said.items(), 1)]
    (tmp_path / "ann.txt").write_text("\n".join(["Drivers\n", *lines]))
    assert answers_in(tmp_path / "ann.txt") == said


def test_a_first_answer_is_kept_whatever_led_to_it(tmp_path):
    answer = "I have driven vans for ten years, first for a bakery and then for the post in town."
    (tmp_path / "ann.txt").write_text(
        f"Tom: Hello, how are you?\nAnn: {answer}\nTom: Which route was hardest?\nAnn: The hills."
    )
    assert list(answers_in(tmp_path / "ann.txt").values()) == [answer, "The hills."]


def test_several_interviews_in_one_file_are_not_one_persons(tmp_path):
    (tmp_path / "all.txt").write_text(each("{0}: {1}")(interview(0) + interview(0)))
    with pytest.raises(XaiError, match="several interviews"):
        read_responses(tmp_path / "all.txt")


@pytest.mark.parametrize(
    "cue",
    [
        "- Interviewer: And you?\n- Ann: I rang.\nResult: it came.",
        "- Interviewer: And you? - Ann: I rang. - Result: it came.",
        "Interviewer: And you?\nAnn: I rang.\nResult: it came.",
        "<v Interviewer>And you?</v>\n<v Ann>I rang.\nResult: it came.</v>",
    ],
)
def test_one_cue_may_hold_several_speakers(cue):
    said = ["INTERVIEWER: What went wrong?", "ANN: The van was late.", cue]
    text = "WEBVTT\n\n" + "\n\n".join(
        f"00:00:0{n}.000 --> 00:00:0{n}.900\n{words}" for n, words in enumerate(said)
    )
    turns = [(turn.context, turn.text.replace("- ", "")) for turn in as_turns(text)]
    assert turns == [
        (True, "What went wrong?"),
        (False, "The van was late."),
        (True, "And you?"),
        (False, "I rang. Result: it came."),
    ]
