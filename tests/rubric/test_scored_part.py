"""What stands beside a rubric changes nothing in it, and is said to be left out."""

import pytest

from xai_core import Rubric, XaiError

CARE = "3 = Checks every figure.\n2 = Checks the totals.\n1 = Checks nothing."
PACE = "3 = Finishes early.\n2 = Finishes on time.\n1 = Runs late."
RUBRICS = [
    f"## 1. Care\n{CARE}\n\n## 2. Pace\n{PACE}",
    "| Skill | Weak | Fair | Good |\n|-|-|-|-|\n| Care | Checks none | Checks sums | Checks all |"
    "\n| Pace | Runs late | Keeps to time | Ends early |",
    "## Skills\n- Care (0-5): checks the figures\n- Pace (0-5): keeps to time",
    "## Scale\n3 = Strong\n2 = Fair\n1 = Weak\n\n## Ratings\n| Skill | Score |\n|-|-|\n| Care | |\n"
    "| Pace | |",
]
BESIDE = {
    "Making the call": "- Strong hire: nothing is low.\n- Hire: mostly fine.\n- No hire: any low.",
    "Where the bar is": "| Mean | Advice |\n|-|-|\n| 2.5-3 | Make an offer |\n| 1.5-2.4 | Wait |",
    "Confidence": "- High: much evidence\n- Medium: some evidence\n- Low: a guess",
    "Deductions": "- Copying: -20 points\n- Lateness: -5 points",
    "Worked example": "| Skill | Score |\n|-|-|\n| Speed | 2 |\n| Tact | 3 |",
    "Output format": 'Reply with {"score": 1-10}.',
}


@pytest.mark.parametrize("heading", BESIDE)
@pytest.mark.parametrize("rubric", RUBRICS)
def test_a_section_beside_the_rubric_is_left_out_and_named(rubric, heading):
    alone = Rubric.from_text(f"# Clerks\n\n{rubric}")
    longer = Rubric.from_text(f"# Clerks\n\n{rubric}\n\n## {heading}\n{BESIDE[heading]}")
    assert [dimension.name for dimension in alone.dimensions] == ["Care", "Pace"]
    assert longer.dimensions == alone.dimensions
    assert f"not scored: “{heading}”" in longer.notes[-1]
    assert len(longer.unused) > len(alone.unused)


@pytest.mark.parametrize("name", ["Use of examples", "Overall", "Questions asked", "Tact"])
def test_levels_on_the_rubrics_scale_are_a_dimension_whatever_their_heading(name):
    third = "3 = Is always apt.\n2 = Is apt at times.\n1 = Is never apt."
    text = f"# Clerks\n\n## Care\n{CARE}\n\n## Pace\n{PACE}\n\n## {name}\n{third}"
    assert [each.name for each in Rubric.from_text(text).dimensions] == ["Care", "Pace", name]


def test_a_question_under_its_own_heading_is_kept():
    text = f"# Clerks\n\n## Care\n{CARE}\n\n## Pace\n{PACE}\n\n## Question\nWhy us?"
    assert Rubric.from_text(text).question == "Why us?"


def test_a_table_that_went_nowhere_is_not_excused_by_a_scale():
    rows = "| Care | Checks all of the figures |\n| Pace | Ends a good while early |\n"
    with pytest.raises(XaiError, match="rows of a table"):
        Rubric.from_text(
            f"Rate from 1 to 5.\n\n| One | Two |\n|-|-|\n{rows}| Tact | Is kind to all |"
        )


def test_like_headings_without_a_scale_may_be_levels_and_are_asked_about():
    bodies = ["- Checks nothing at all\n- Runs late", "- Checks every figure\n- Ends early"]

    def headed(*names):
        return "\n\n".join(f"## {name}\n{body}" for name, body in zip(names, bodies, strict=True))

    assert len(Rubric.from_text(headed("Accuracy", "Clarity")).dimensions) == 2
    with pytest.raises(XaiError, match="scored separately"):
        Rubric.from_text(headed("Seedling", "Oak"))


def test_a_grade_within_a_columns_heading_makes_it_a_level():
    text = (
        "| Skill | What a strong answer does | What a weak answer does |\n|-|-|-|\n"
        "| Care | Checks every figure | Checks nothing |\n| Pace | Ends early | Runs late |"
    )
    care = Rubric.from_text(text).dimension("Care")
    assert [level.descriptor for level in care.levels] == ["Checks nothing", "Checks every figure"]
