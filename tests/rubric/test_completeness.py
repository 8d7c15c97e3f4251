"""A reading is taken unasked only where it shows that it is the whole rubric."""

import random

import pytest

from xai_core import Rubric
from xai_core.rubric.audit import doubts_about_the_whole
from xai_core.rubric.reading import best_reading
from xai_core.rubric.unclear import UnclearRubric

CARE = "3 = Checks every figure.\n2 = Checks the totals.\n1 = Checks nothing."
PACE = "3 = Finishes early.\n2 = Finishes on time.\n1 = Runs late."
TALK = "We ask every panel to read this page before the day, and to bring a copy along. " * 6
NAMES = ["Care", "Pace", "Tact", "Calm", "Humour", "Thrift"]


def outline(text, **options):
    dimensions = Rubric.from_text(text, **options).dimensions
    return [(d.name, d.low, d.high, len(d.levels)) for d in dimensions]


@pytest.mark.parametrize(
    ("text", "reason", "offered"),
    [
        (f"# Care\n{TALK}\n\n{CARE}", "most of the text", [("Care", 1, 3, 3)]),
        (
            f"# Care\n{CARE}\n\n{TALK}\n\n## To copy\n- Tact:\n- Calm:\n- Thrift:",
            "each may be a thing to score",
            [("Care", 1, 3, 3)],
        ),
        (
            "# Form\n## Part one\n### Tact: ___/3\nNotes:\n### Calm: ___/3\nNotes:\n"
            f"## Part two\n### Care\n{CARE}\n### Pace\n{PACE}",
            "Tact",
            None,
        ),
    ],
)
def test_a_reading_that_may_be_partial_is_offered_and_not_taken(text, reason, offered):
    with pytest.raises(UnclearRubric, match=reason) as refusal:
        Rubric.from_text(text)
    if offered:
        assert "Care: 1 to 3, with 3 levels" in str(refusal.value)
        assert "accept=True" in str(refusal.value)
        assert outline(text, accept=True) == offered


@pytest.mark.parametrize(
    "text",
    [
        "5 = Leads it.\n4 = Shapes it.\n2 = Follows along.\n1 = Sits out.",
        "Planning\n1. Sets a goal.\n2. Lists the steps.\n3. Checks progress.",
        "Skill,Sprout,Sapling,Oak\n2.1: Care,Checks no sums at all,Checks a few of them,All\n"
        "3.1: Pace,Is late with every job,Is late now and then,Early\n",
    ],
)
def test_a_faulty_or_undecided_reading_cannot_be_accepted(text):
    with pytest.raises(UnclearRubric) as refusal:
        Rubric.from_text(text, accept=True)
    assert not refusal.value.offered


@pytest.mark.parametrize("line", ["- {name} (1-3): is shown.", "## {n}. {name} (1-3)\nIs shown."])
def test_any_dimension_that_a_reader_loses_from_a_list_is_seen(line):
    for seed in range(10):
        rng = random.Random(seed)
        names = rng.sample(NAMES, rng.randint(3, 6))
        text = "\n".join(line.format(n=n, name=name) for n, name in enumerate(names, 1))
        reading = best_reading(text, {})
        assert reading.is_sound
        assert [draft.name for draft in reading.drafts] == names
        kept = rng.sample(reading.drafts, rng.randint(1, len(names) - 1))
        assert doubts_about_the_whole(text, kept)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            f"## Care (1-3)\n{CARE}\n\n## Tact (1-3)\n- Is polite",
            [("Care", 1, 3, 3), ("Tact", 1, 3, 0)],
        ),
        (f"Judge the note.\n{CARE}\n\nLetter:\n%s\n\nNote:\n%s", [("Overall", 1, 3, 3)]),
        (
            "Care (1-3)\n  3 = checks it all. 2 = checks some.\n  1 = checks nothing.",
            [("Care", 1, 3, 3)],
        ),
        (
            "Name: ____\n\n1 – Poor  2 – Fair  3 – Good\n\n"
            + "".join(
                f"**{name}** - Did they show it\non the day?\n\nRating: 1 2 3\n\nComments:\n\n"
                for name in NAMES[:3]
            ),
            [(name, 1, 3, 3) for name in NAMES[:3]],
        ),
        ("Care\n1 – Poor   2 – Fair   3 – Good", [("Care", 1, 3, 3)]),
        (
            "Care\nExcellent: Checks all.\nGood to fair: Checks a few lines.\nPoor: Checks none.",
            [("Care", 1, 3, 3)],
        ),
        (
            "Care|Merit|Achieved\n-|-|-\n| |Checks it all.|Checks some.\n"
            "Pace|Merit|Achieved\n| |Ends early.|Ends on time.",
            [("Care", 1, 2, 2), ("Pace", 1, 2, 2)],
        ),
    ],
)
def test_what_is_plain_to_a_person_is_not_asked(text, expected):
    assert outline(text) == expected


def test_numbered_names_with_lists_under_a_scale_are_asked_about():
    text = "# Shop floor (score 1-3)\n\n" + "".join(
        f"{n}) {name}\n- Shows it all day.\n\n" for n, name in enumerate(NAMES, 1)
    )
    question = "Are “Care” and “Pace” scored separately?"
    with pytest.raises(UnclearRubric, match=question):
        Rubric.from_text(text)
    reading = best_reading(text, {question: True})
    assert reading.is_sound
    assert [(draft.name, draft.scale) for draft in reading.drafts] == [(n, (1, 3)) for n in NAMES]


def test_bare_numbered_names_under_a_scale_are_not_taken_for_one_dimension():
    text = "# Shop floor (score 1-3)\n" + "".join(f"{n}) {x}\n" for n, x in enumerate(NAMES, 1))
    with pytest.raises(UnclearRubric, match="each may be a thing to score"):
        Rubric.from_text(text)


def test_a_tables_other_numbers_are_neither_a_header_nor_a_scale():
    text = "criterion,points,min_words,max_words\nCare,4,30,90\nPace,6,0,0\nTact,5,0,0"
    assert outline(text) == [("Care", 0, 4, 0), ("Pace", 0, 6, 0), ("Tact", 0, 5, 0)]


@pytest.mark.parametrize(
    ("frame", "record", "joint"),
    [
        ("criterion,about,points\n%s", '%s,"Is seen, and often.",5', "\n"),
        ("criteria:\n%s", "  - name: %s\n    max_score: 5", "\n"),
        ('{"criteria": [\n%s\n]}', '  {"name": "%s", "max_score": 5}', ",\n"),
    ],
)
def test_any_record_that_a_reader_loses_is_seen(frame, record, joint):
    text = frame % joint.join(record % name for name in NAMES)
    reading = best_reading(text, {})
    assert reading.is_sound
    assert [draft.name for draft in reading.drafts] == NAMES
    for lost in reading.drafts:
        doubts = doubts_about_the_whole(text, [d for d in reading.drafts if d is not lost])
        lines = [text.split("\n")[number - 1] for doubt in doubts for number in doubt.lines]
        assert any(lost.name in line for line in lines)


def test_a_question_quotes_a_line_that_has_only_a_word_and_its_number():
    text = "Judge the plan.\n\nCaveat 1\nIt is a guide.\n\nCaveat 2\nRoles differ."
    with pytest.raises(UnclearRubric, match="lines from “Caveat 1”"):
        Rubric.from_text(text)
