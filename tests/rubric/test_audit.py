"""A reading accounts for the text, or is refused with the lines that it could not place."""

import random

import pytest

from xai_core import Rubric, XaiError
from xai_core.rubric.audit import doubts_about
from xai_core.rubric.plain_form import TEMPLATE
from xai_core.rubric.reading import best_reading
from xai_core.rubric.unclear import UnclearRubric

CARE = "3 = Checks every figure.\n2 = Checks the totals.\n1 = Checks nothing."
PACE = "3 = Finishes early.\n2 = Finishes on time.\n1 = Runs late."


def outline(text):
    return [(d.name, d.low, d.high, len(d.levels)) for d in Rubric.from_text(text).dimensions]


@pytest.mark.parametrize(
    ("text", "reason", "lines"),
    [
        (
            "5 = Leads it.\n4 = Shapes it.\n2 = Follows along.\n1 = Sits out.",
            "3 is missing",
            (1, 2, 3, 4),
        ),
        ("Rate from 1 to 5.\n" + CARE, "goes up to 5", (2, 3, 4)),
        ("1 = Excellent\n2 = Fair\n3 = Poor", "lowest score", (1, 2, 3)),
        (
            f"## Care (1-3)\n{CARE}\n\n## Tact (0-9)\n- Is polite\n\n## Humour (0-9)\n- Smiles",
            "“Tact” has no levels",
            (6, 9),
        ),
        (f"## Care\n{CARE}\n\n{PACE}\n\n## Tact\n{CARE}", "no name", (6, 7, 8)),
        (
            "Score,Text\nn/a,Checks each line.\n2,Checks the totals.\n1,Checks not much.",
            "not used",
            (2,),
        ),
        ("A clear plan earns up to 4 points.", "No scale was found", (1,)),
        (
            "Care|Checks not a thing|Checks the totals only|Checks every figure twice\n"
            "Pace|Runs late each time|Is mostly on time|Is early every single time",
            "may be levels",
            (1, 2),
        ),
        (
            "| Dimension | Weight |\n|---|---|\n| Care | 40% |\n| Pace | 40% |\n| Tact | 20% |\n\n"
            f"## Care\n{CARE}\n\n## Pace\n{PACE}",
            "may be scored too",
            (5,),
        ),
    ],
)
def test_a_doubt_names_its_lines(text, reason, lines):
    with pytest.raises(UnclearRubric, match=reason) as refusal:
        Rubric.from_text(text)
    assert [doubt.lines for doubt in refusal.value.doubts if reason in doubt.reason] == [lines]
    assert f"Line {lines[0]}:" in str(refusal.value)
    assert TEMPLATE in str(refusal.value)


@pytest.mark.parametrize(
    "text",
    [
        f"## Care\n{CARE}\n\n## Pace\n{PACE}",
        "| | 1 | 2 | 3 |\n|-|-|-|-|\n"
        "| Care | Checks not a thing | Checks the totals only | Checks every figure twice |\n"
        "| Pace | Runs late each week | Is mostly on time | Delivers early without fail |",
    ],
)
def test_the_audit_sees_any_level_that_a_reader_loses(text):
    assert best_reading(text, {}).is_sound
    for dimension in range(2):
        for level in range(3):
            drafts = best_reading(text, {}).drafts
            del drafts[dimension].levels[level]
            assert doubts_about(text, drafts, [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            f"## Scale\n3 = Strong\n2 = Fair\n1 = Weak\n\n## Care\n{CARE}\n\n## Pace\n{PACE}\n\n"
            "## Hiring decision\n5-6: Make an offer.\n2-4: Do not.",
            [("Care", 1, 3, 3), ("Pace", 1, 3, 3)],
        ),
        (
            "## Care (30 points)\n- 20 points: Checks figures\n- 10 points: Checks names\n\n"
            "## Pace (10 points)\n- Is on time",
            None,
        ),
        (
            "Care (30 points): checks the figures.\nPace (20 points): keeps to time.",
            [("Care", 0, 30, 0), ("Pace", 0, 20, 0)],
        ),
        (
            "## Care\n### Band A\nChecks all.\n### Band B\nChecks some.\n### Band C\nChecks none.",
            [("Care", 1, 3, 3)],
        ),
        (
            "Rate its care.\n- 0 is a careless answer\n- 1 is a careful answer",
            [("Overall", 0, 1, 2)],
        ),
        (
            '{"criteria": {"Care": {"max_points": 4, "desc": "Checks figures."},'
            ' "Pace": {"max_points": 2, "desc": "Keeps to time."}}}',
            [("Care", 0, 4, 0), ("Pace", 0, 2, 0)],
        ),
        (
            "| Area | Weak | Good |\n|-|-|-|\n| Care | 0 pts - Careless | 2 pts - Careful |\n"
            "| Pace | 0 pts - Late | 1 pt - On time |",
            [("Care", 0, 2, 2), ("Pace", 0, 1, 2)],
        ),
    ],
)
def test_keys_totals_and_points_are_told_from_levels(text, expected):
    if expected is None:
        with pytest.raises(UnclearRubric):
            Rubric.from_text(text)
    else:
        assert outline(text) == expected


def test_the_template_works_whatever_its_words_are():
    names = ["Score", "Red flags", "Overall", "Good", "Weak", "Notes", "Level 2", "Use of Evidence"]
    texts = ["Poor", "Gives 2 examples.", "Scores 3 points or more: see notes", "No", "Is on time"]
    texts += ["1 to 5 ideas, then stops", "Red flags only", "Says a = b, 2 = c", "Excellent work"]
    for seed in range(200):
        rng = random.Random(seed)
        scores = sorted(rng.sample(range(8), rng.randint(2, 5)), reverse=rng.random() < 0.5)
        written = {
            name: dict(zip(scores, rng.sample(texts, len(scores)), strict=True))
            for name in rng.sample(names, rng.randint(1, 3))
        }
        text = "Question: Why us?\n\n" + "\n\n".join(
            f"# Dimension: {name}\n" + "\n".join(f"{n} = {words}" for n, words in levels.items())
            for name, levels in written.items()
        )
        rubric = Rubric.from_text(text)
        read = {d.name: {v.score: v.descriptor for v in d.levels} for d in rubric.dimensions}
        assert (rubric.question, read) == ("Why us?", written)
    assert outline(TEMPLATE) == [("Listening", 1, 3, 3), ("Following up", 1, 3, 3)]


def test_a_stored_rubric_is_not_read_anew():
    stored = (
        '{"source": "1. Sets a goal.\\n2. Lists the steps.", "dimensions": [{"low": 1, "high": 2,'
        ' "levels": [{"score": 1, "descriptor": "Sets a goal."}]}]}'
    )
    rubric = Rubric.from_json(stored)
    assert rubric.dimension().as_text() == "1 = Sets a goal."
    with pytest.raises(XaiError, match="certainty"):
        Rubric.from_text(rubric.source)
