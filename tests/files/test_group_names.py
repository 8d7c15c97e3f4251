"""A column of groups as people type it gives the groups of a clean one."""

import pytest

from xai_core import Project
from xai_core.data.group_names import usual_group_names

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("F|F|Female|M|m.", "F|F|F|M|M"),
        ("Female|female |f|Male", "Female|Female|Female|Male"),
        ("UK|UK|U.K.|u k", "UK|UK|UK|UK"),
        ("Y|N|NO|Yes", "Y|N|N|Y"),
        ("M|Male|Mixed", "M|Male|Mixed"),
        ("A|AB|C|C1|B|B+", "A|AB|C|C1|B|B+"),
        ("1.5|15|1 5", "1.5|15|1 5"),
    ],
)
def test_only_spellings_of_one_group_are_joined(typed, expected):
    names = usual_group_names(typed.split("|"))
    assert [names[name] for name in typed.split("|")] == expected.split("|")


def test_an_import_joins_them_in_a_file_and_across_files_and_says_so(tmp_path):
    def imported(*rows):
        path = tmp_path / "answers.csv"
        lines = [f"{row},I fixed the order for customer {row[:2]}." for row in rows]
        path.write_text("\n".join(["Candidate,Gender,Response", *lines]))
        return " ".join(project.add_responses(path).notes)

    project = Project.open("Typed", create=True)
    assert "“Female” and “F” are counted as one" in imported("C1,F", "C2,F", "C3,Female", "C4,M")
    assert "“Male” and “M” are counted as one" in imported("C5,Male", "C6,Missing")
    assert sorted(project.interview.read().groups.Gender) == ["", "F", "F", "F", "M", "M"]
