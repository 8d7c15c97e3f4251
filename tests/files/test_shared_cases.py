"""The answers and ratings in the shared cases, read in place."""

import json

import pytest

from xai_core import Rubric, XaiError, read_responses
from xai_core.files.existing_items import ExistingItems
from xai_core.files.incoming import ImportChoices, Incoming

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def cases(public_data):
    folder = public_data.parent / "cases"

    def of_kind(kind):
        every = json.loads((folder / "cases.json").read_bytes())
        chosen = [(folder / case["file"], case) for case in every if case["kind"] == kind]
        assert chosen
        return chosen

    return of_kind


def test_every_shared_file_of_answers_reads_right(cases):
    for path, case in cases("responses"):
        try:
            table = read_responses(path)
        except XaiError:
            assert case.get("or_refuse"), path.name
            continue
        said = " ".join(table.response)
        unwanted = [*case.get("lacks", []), *case.get("not_credited", [])]
        assert sorted(table.response) == sorted(case.get("responses", table.response)), path.name
        assert [text for text in case.get("contains", []) if text not in said] == [], path.name
        assert [text for text in unwanted if text in said] == [], path.name
        for name, cells in case.get("columns", {}).items():
            assert list(table[name]) == cells, path.name


def test_every_shared_file_of_ratings_reads_right(cases):
    for path, case in cases("ratings"):
        choices = ImportChoices(rubric=Rubric.from_text(case["rubric"]))
        ratings = Incoming.read(path, choices, ExistingItems()).intake.ratings
        _, has_item, has_dimension, _ = case["ratings"][0]
        read = [
            [who, has_item and item, has_dimension and dimension, score]
            for who, item, dimension, _, score in ratings
        ]
        assert sorted(read, key=str) == sorted(
            ([*place, float(score)] for *place, score in case["ratings"]), key=str
        ), path.name
