"""A reading must show that it scores the right things, and not only that it has their levels."""

import pytest

from xai_core import Rubric
from xai_core.rubric.audit import doubts_about, doubts_about_the_whole
from xai_core.rubric.draft import Draft
from xai_core.rubric.reading import best_reading
from xai_core.rubric.unclear import UnclearRubric

CARE = "3 = Checks every figure.\n2 = Checks the totals.\n1 = Checks nothing."
PACE = "3 = Finishes early.\n2 = Finishes on time.\n1 = Runs late."
KEY = "## Scale\n3 = Strong\n2 = Fair\n1 = Weak\n"
BOTH = [("Care", 1, 3, 3), ("Pace", 1, 3, 3)]


def form(*names):
    return "| Rating | Skill | Notes |\n|-|-|-|\n" + "".join(f"| | {name} | |\n" for name in names)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            f"| Field | Value |\n|-|-|\n| Name | Ann |\n| Post | Clerk |\n\n"
            f"{KEY}\n{form('Care', 'Pace')}",
            BOTH,
        ),
        (
            f"## Care\n{CARE}\n\n## Pace\n{PACE}\n\n## Total\n"
            "| Sum | Verdict | Next step |\n|-|-|-|\n"
            "| 5-6 | Ready for the job | Make an offer now |\n"
            "| 2-4 | Not ready for it | Write and say so |",
            BOTH,
        ),
        (
            f"## Tact\n{CARE}\n\n## Work\n### Care\n{CARE}\n\n### Pace\n{PACE}",
            [("Tact", 1, 3, 3), *BOTH],
        ),
        (
            '---\ntitle: Clerks\n---\n<table><tr><th rowspan="2">Skill</th>'
            '<th colspan="3">Marks</th></tr>'
            "<tr><th>1</th><th>2</th><th>3</th></tr><tr><td>Care</td><td>Checks nothing.</td>"
            "<td>Checks the totals.</td><td><p>Checks every</p><p>figure.</p></td></tr></table>",
            BOTH[:1],
        ),
        ("Care: 1-3\nPace: 0-4", [("Care", 1, 3, 0), ("Pace", 0, 4, 0)]),
        ("- Care: 3 = all; 2 = some; 1 = none.\n- Pace: 3 = early; 2 = on time; 1 = late.", BOTH),
        (
            '{"weak": {"score": 1, "text": "Late."}, "good": {"score": 2, "text": "On time."},'
            ' "elite": {"score": 3, "text": "Early."}}',
            [("Overall", 1, 3, 3)],
        ),
        ("Score 5 for a full plan, 3 for a part of one, and 1 for none.", [("Overall", 1, 5, 3)]),
        (
            "## Dimensions\n- Care (1-5): checks figures.\n- Pace (1-5): keeps time.\n\n"
            "## Overall score\n- Pass (4-5): make an offer.\n- Fail (1-3): do not.",
            [("Care", 1, 5, 0), ("Pace", 1, 5, 0)],
        ),
    ],
)
def test_forms_totals_and_groups_are_no_dimensions(text, expected):
    read = Rubric.from_text(text).dimensions
    assert [(d.name, d.low, d.high, len(d.levels)) for d in read] == expected


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"Score on four dimensions.\n\n## Care\n{CARE}\n\n## Pace\n{PACE}", "speaks of 4"),
        (f"Score each competency.\n{CARE}", "only one was found"),
        (
            f"Facts, for 60%, and pace, for the rest.\nPace counts 40%.\n{CARE}",
            "only one was found",
        ),
        (f"- Tact: is polite.\n- Calm: keeps cool.\n- Pace: is quick.\n\n{KEY}", "separately"),
        ("Good: Checks it all.\nMiddling: Checks a few lines.\nPoor: Checks none.", "among levels"),
        ("Poor: Checks none.\nGood: Checks it all.\nElite: Checks it all twice.", "among levels"),
        (f"## Care\n{CARE}\n\n## Risk\nLow: Is safe.\nHigh: Is rash.", "have no scores"),
        ("Rate their care from 1 to 5.\nGive a score from 0 to 10.", "more than one scale"),
    ],
)
def test_what_the_text_says_of_itself_must_hold(text, reason):
    with pytest.raises(UnclearRubric, match=reason):
        Rubric.from_text(text)


def test_the_audit_sees_names_that_a_reader_loses_or_adds():
    text = f"# Clerks\n{KEY}\n## Desk\n{form('Care', 'Pace')}\n## Phone\n{form('Tact', 'Calm')}"
    reading = best_reading(text, {})
    assert [draft.name for draft in reading.drafts] == ["Care", "Pace", "Tact", "Calm"]
    assert reading.is_sound
    (lost,) = doubts_about_the_whole(text, reading.drafts[:2])
    assert [text.split("\n")[n - 1] for n in lost.lines] == ["| | Tact | |", "| | Calm | |"]
    title = Draft("Clerks", levels=reading.drafts[0].levels)
    assert [doubt.lines for doubt in doubts_about(text, [*reading.drafts, title], [])] == [(1,)]


def test_the_audit_sees_a_total_that_is_read_as_a_dimension():
    bands = "## Fit\n5-6 = Make an offer.\n2-4 = Write and say no."
    drafts = [
        draft
        for part in (f"## Care\n{CARE}\n\n## Pace\n{PACE}", bands)
        for draft in best_reading(part, {}).drafts
    ]
    doubts = doubts_about(f"## Care\n{CARE}\n\n## Pace\n{PACE}\n\n{bands}", drafts, [])
    assert [doubt.lines for doubt in doubts if "Is it a total?" in doubt.reason] == [(12, 13)]
