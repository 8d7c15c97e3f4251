import pytest

from xai_core import Rubric
from xai_core.rubric.claims import claims_in
from xai_core.rubric.criteria import asks_for_facts, criteria_of
from xai_core.rubric.examples import examples_of


@pytest.mark.parametrize(
    ("descriptor", "acts"),
    [
        (
            "Weighs costs, risks and benefits, quickly picks a route and tells the team.",
            ["weighs costs, risks and benefits", "quickly picks a route", "tells the team"],
        ),
        ("The candidate hides or denies the fault.", ["hides or denies the fault"]),
        ("Takes part in or conceals fraud.", ["takes part in or conceals fraud"]),
        ("Maps the route, and checks it.", ["maps the route", "checks it"]),
        ("Is rude; learns of faults late.", ["is rude", "learns of faults late"]),
        ("Highly effective. Ranks tasks and logs them.", ["ranks tasks", "logs them"]),
        ("Safe work\nChecks the guard\nLogs the fault", ["checks the guard", "logs the fault"]),
        (
            "Early warning of delays, and a written plan",
            ["describes early warning of delays", "describes a written plan"],
        ),
    ],
)
def test_a_descriptor_is_split_into_single_claims(descriptor, acts):
    texts = [claim.text for claim in claims_in(descriptor)]
    assert texts == [f"The speaker {act}." for act in acts]


def criteria_in(text):
    criteria = criteria_of(Rubric.from_text(text).dimension(None))
    return [(each.level, each.text.removeprefix("The speaker ").rstrip(".")) for each in criteria]


def test_a_high_level_gives_its_merits_and_a_low_one_its_shortfalls():
    assert criteria_in(
        "5 = Asks why and checks the result.\n4 = Asks why, tells others but does not check.\n"
        "3 = Does the task.\n2 = Sees the fault but hides it.\n1 = Blames others."
    ) == [
        (5, "asks why"),
        (5, "checks the result"),
        (4, "tells others"),
        (2, "hides it"),
        (1, "blames others"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        '2 = Checks it. Example: "I rang her to check."\n'
        '1 = Guesses at it (e.g., "I just assumed so.")',
        "2 = Checks it.\nSample answer: I rang her to check.\n"
        "1 = Guesses at it.\nSample answer: I just assumed so.",
        "| Score | Description | Example answer |\n|---|---|---|\n"
        "| 2 | Checks it | I rang her to check. |\n| 1 | Guesses at it | I just assumed so. |",
    ],
)
def test_example_answers_are_no_criteria(text):
    assert criteria_in(text) == [(2, "checks it"), (1, "guesses at it")]
    examples = examples_of(Rubric.from_text(text).dimension(None))
    assert examples == [("I just assumed so.", 1), ("I rang her to check.", 2)]


@pytest.mark.parametrize(
    "text",
    [
        "2 = Uses an aid, for example a chart of costs.\n1 = Uses jargon.",
        "2 = I check my work.\nI tell others about it.\n1 = I guess at things.",
    ],
)
def test_a_descriptor_is_not_taken_for_an_example(text):
    assert examples_of(Rubric.from_text(text).dimension(None)) == []


@pytest.mark.parametrize(
    ("text", "question", "is_factual"),
    [
        ("3 = Asks why, and checks the result.\n1 = Guesses at it.", "", False),
        ("3 = Helps the students.\n1 = Ignores them.", "What would you do if one fell?", False),
        ("Correct answers will say that the road carried goods and ideas.", "", True),
        (
            "Key elements:\n- Water boils.\n- Steam rises.\n2 = Two key elements\n0 = Other",
            "",
            True,
        ),
    ],
)
def test_which_rubrics_ask_for_facts(text, question, is_factual):
    assert asks_for_facts(Rubric.from_text(text).dimension(None), question) is is_factual


@pytest.mark.parametrize(
    "levels",
    [
        ["核对了每一个数字并说明原因。", "只核对了总数。", "没有核对任何数字。"],
        ["すべての数字を確認している。", "合計だけを確認している。", "何も確認していない。"],
    ],
)
def test_levels_without_spaces_are_no_bare_labels(levels):
    text = "\n".join(f"{3 - place} = {level}" for place, level in enumerate(levels))
    best, worst = criteria_of(Rubric.from_text(text).dimension())
    assert (best.level, worst.level) == (3, 1)
    assert levels[0] in best.text and levels[2] in worst.text
