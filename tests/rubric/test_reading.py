import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from xai_core import Rubric, XaiError
from xai_core.rubric.statements import plan_for

BEST, MIDDLE, WORST = "Listens to both sides.", "Hears one side.", "Ignores the dispute."


def levels(dimension):
    return [(level.score, level.descriptor) for level in dimension.levels]


@pytest.mark.parametrize(
    "text",
    [
        f"3 = {BEST}\n2 = {MIDDLE}\n1 = {WORST}",
        f"1 = {WORST} 2 = {MIDDLE} 3 = {BEST}",
        f"LEVEL 1: {WORST}\r\n\r\nlevel 2: {MIDDLE}\r\n\r\nLevel 3: {BEST}",
        f"3 points\n{BEST}\n2 points\n{MIDDLE}\n1 point\n{WORST}",
        f"Excellent - {BEST}\nFair - {MIDDLE}\nPoor - {WORST}",
        f"Poor: {WORST}\nGood: {MIDDLE}\nExcellent: {BEST}",
        f"Strong (3): {BEST}\nAdequate (2): {MIDDLE}\nWeak (1): {WORST}",
        f"3 (Strong) – {BEST}\n2 (Adequate) – {MIDDLE}\n1 (Weak) – {WORST}",
        f"1. {WORST}\n2. {MIDDLE}\n3. {BEST}",
        f"Conflict\n\n• 3 - {BEST}\n• 2 - {MIDDLE}\n• 1 - {WORST}",
        f"3\t{BEST}\n2\t{MIDDLE}\n1\t{WORST}",
        f"A title\n\nScore\tRating\tDescription\n3\tGood\t{BEST}\n\t\t\n2\tFair\t{MIDDLE}\n"
        f"1\tPoor\t{WORST}",
        f"| Score | Description |\n|---|---|\n| 3 | {BEST} |\n| 2 | {MIDDLE} |\n| 1 | {WORST} |",
        f"Criterion\t1\t2\t3\nConflict\t{WORST}\t{MIDDLE}\t{BEST}",
        f'Score\tText\n3\t"Listens to\nboth sides."\n2\t{MIDDLE}\n1\t{WORST}',
    ],
)
def test_every_layout_gives_the_same_levels(text):
    (dimension,) = Rubric.from_text(text).dimensions
    assert (dimension.low, dimension.high) == (1, 3)
    assert levels(dimension) == [(1, WORST), (2, MIDDLE), (3, BEST)]


@pytest.mark.parametrize(
    ("text", "scale"),
    [
        ("1 = Names the cause.\n0 = Does not.", (0, 1)),
        ("90-100: Superb work.\n50-89: Sound work.\n0-49: Thin work.", (0, 100)),
        ("Rate from 0 to 100 how well the candidate handles conflict.", (0, 100)),
        ("Score out of 10.\n- Listens well\n- Acts fast", (0, 10)),
        ("Pass - Names the cause.\nFail - Does not.", (0, 1)),
        ("+2 = Very warm tone.\n-2 = Very cold tone.", (-2, 2)),
    ],
)
def test_scales(text, scale):
    dimension = Rubric.from_text(text).dimension()
    assert (dimension.low, dimension.high) == scale


def test_an_assumed_scale_is_said():
    assert "1 to 5 is assumed" in Rubric.from_text("A strong answer listens.").notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "Empathy\n2 = Hears them.\n1 = Does not.\n\nAction\n2 = Fixes it.\n1 = Leaves it.",
        "1. Empathy\n2 = Hears them.\n1 = Does not.\n2. Action\n2 = Fixes it.\n1 = Leaves it.",
        "Score\tEmpathy\tAction\n2\tHears them.\tFixes it.\n1\tDoes not.\tLeaves it.",
        "\tPoor\tGood\nEmpathy\tDoes not.\tHears them.\nAction\tLeaves it.\tFixes it.",
        "Area\tScore\tText\nEmpathy\t2\tHears them.\n\t1\tDoes not.\nAction\t2\tFixes it.\n"
        "\t1\tLeaves it.",
    ],
)
def test_several_dimensions(text):
    rubric = Rubric.from_text(text)
    assert [d.name for d in rubric.dimensions] == ["Empathy", "Action"]
    assert levels(rubric.dimension("action")) == [(1, "Leaves it."), (2, "Fixes it.")]
    with pytest.raises(XaiError, match="Empathy, Action"):
        rubric.dimension("Speed")


def test_the_question_and_red_flags_are_no_criteria():
    rubric = Rubric.from_text(
        "Question: Tell me about a time you led.\n"
        "Look for:\n- Sets a goal\nRed flags:\n- Blames others"
    )
    assert rubric.question == "Tell me about a time you led."
    assert rubric.dimension().indicators == ("Sets a goal",)
    assert rubric.unused == ("Blames others",)


@pytest.mark.parametrize(
    ("text", "statements"),
    [
        (
            "5 = Listens to others, weighs costs and benefits, and follows up.\n1 = Does not.",
            ["listens to others, weighs costs and benefits, and follows up"],
        ),
        (
            "Rate from 1 to 5. A strong answer admits fault. A weak answer hides it.",
            ["admits fault"],
        ),
    ],
)
def test_statements_come_from_what_a_good_answer_does(text, statements):
    plan = plan_for(Rubric.from_text(text).dimension())
    assert plan.statements == tuple(f"The speaker {act}." for act in statements)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Tell me about a time you led.", True),
        ("How would you calm a customer?", False),
        ("What is osmosis?", False),
    ],
)
def test_an_example_is_needed_only_where_one_was_asked_for(question, expected):
    dimension = Rubric.from_text(f"2 = {BEST}\n1 = {WORST}").dimension()
    assert plan_for(dimension, question).needs_example is expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n", "empty"), ("3 = A b.\n3 = C d.", "twice"), ("x" * 60_000, "limit is 50,000")],
)
def test_bad_rubrics_name_the_cause(text, cause):
    with pytest.raises(XaiError, match=cause):
        Rubric.from_text(text)


FRAGMENTS = [
    "1",
    "5",
    "0-3",
    " = ",
    "\t",
    "|",
    "\n",
    "- ",
    "Good",
    "Poor",
    "Listens",
    ":",
    '"',
    " ",
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_any_text_is_read_or_refused_clearly(text):
    try:
        rubric = Rubric.from_text(text)
    except XaiError:
        return
    assert Rubric.from_json(rubric.to_json()) == rubric
    is_said = any("only labels" in note for note in rubric.notes)
    assert is_said or all(plan_for(dimension).statements for dimension in rubric.dimensions)


def test_published_rubrics(public_data):
    asap = Rubric.from_text((public_data / "asap_sas/set6_rubric.txt").read_text())
    plan = plan_for(asap.dimension(), asap.question)
    assert asap.question.startswith("List and describe three")
    assert (len(plan.statements), plan.needed, asap.dimension().high) == (11, 3, 3)

    ellipse = Rubric.from_text((public_data / "ellipse/rubric.txt").read_text())
    assert [len(d.levels) for d in ellipse.dimensions] == [5] * 7
    assert levels(ellipse.dimension("Grammar"))[1] == (2, "Many errors in grammar and usage.")

    for criteria in pd.read_csv(public_data / "khan_saq/items.csv").criteria_for_scoring:
        (dimension,) = Rubric.from_text(criteria).dimensions
        assert criteria.split()[-1] in dimension.as_text()
