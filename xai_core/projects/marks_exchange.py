"""Marks into a project from a file, and out of it as tidy tables."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from xai_core.base.errors import XaiError
from xai_core.base.names import folded, listed, unused_name
from xai_core.data.annotation import Way
from xai_core.data.intake import Answer, Intake
from xai_core.data.interview import ItemDimension, SavedResponse
from xai_core.data.marks import Assignment, Origin
from xai_core.files.annotations.found import FoundMarks
from xai_core.projects import experts, importing, items, responses

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = (
    "item id response_version rubric_version dimension expert made_by done segment start end "
    "selected_text direction strength rank nothing_matters expert_score comment"
).split()


class MarksImported(NamedTuple):
    annotations: int
    experts: int
    new_responses: int


def import_marks(
    project_id: int,
    found: FoundMarks,
    *,
    item: str,
    unnamed: str,
    ways: Mapping[str, Way | None] | None = None,
    dimension: str | None = None,
    origin: Origin = "imported",
) -> MarksImported:
    """Marks join the response with the same text, or bring it into `item`. Importing a file
    again replaces its marks, and never those made through a link.
    """
    ways, rows = ways or found.ways, responses.responses_of(project_id)
    known_texts, taken = {row.text for row in rows}, {row.candidate for row in rows}
    answered, new = {row.candidate for row in rows if row.item == item}, {}
    for sheet in found.sheets:
        if sheet.response not in known_texts and sheet.response not in new:
            wanted, used = (sheet.key, answered) if sheet.key else (str(len(taken) + 1), taken)
            key = unused_name(wanted, used)
            answered.add(key)
            taken.add(key)
            new[sheet.response] = Answer(key, item, sheet.response, sheet.label)
    if new:
        people = {answer.candidate: dict[str, str]() for answer in new.values()}
        importing.take_in(project_id, Intake(list(new.values()), groups=people))
        rows = responses.responses_of(project_id)
    by_text = {row.text: row for row in sorted(rows, key=lambda row: row.item == item)}
    by_key = {(row.candidate, row.text): row for row in rows}
    live = {known.name: known.dimensions for known in items.items_of(project_id)}

    known = {expert.name: expert for expert in experts.experts_of(project_id)}
    others = {name for name, expert in known.items() if expert.origin != origin}
    work: dict[str, list[experts.Work]] = {}
    names_on: dict[int, set[str]] = {}
    for sheet in found.sheets:
        row = by_key.get((sheet.key, sheet.response)) or by_text[sheet.response]
        # The same name on one text twice is taken for two people.
        here = names_on.setdefault(row.id, set(others))
        here.add(name := unused_name(sheet.annotator.strip() or unnamed, here))
        marked = _dimension_for(row, live[row.item], dimension)
        work.setdefault(name, []).append((row.id, marked, sheet.annotation(ways)))
    for name, done in work.items():
        experts.assign((known.get(name) or experts.add_expert(project_id, name, origin)).id, done)
    return MarksImported(len(found.sheets), len(work), len(new))


def _dimension_for(
    response: SavedResponse, live: Sequence[ItemDimension], name: str | None
) -> ItemDimension:
    fitting = [d for d in live if name is None or folded(d.name) == folded(name)]
    if len(fitting) != 1:
        raise XaiError(
            f"Some of these marks are on answers to “{response.item}”. Choose which of its "
            f"dimensions they are of: {listed(d.name for d in live)}."
        )
    return fitting[0]


def _labels(marked: Assignment) -> dict[str, object]:
    return {
        "item": marked.response.item,
        "id": marked.response.candidate,
        "response_version": marked.response.version,
        "rubric_version": marked.rubric_version,
        "dimension": marked.dimension,
        "expert": marked.expert.name,
        "made_by": "model" if marked.expert.origin == "model" else "person",
    }


def marks_table(project_id: int) -> "pd.DataFrame":
    """A row for each mark and each ranked word, or one row where there is neither."""
    import pandas as pd

    rows = []
    for marked in experts.assignments_of(project_id):
        if (a := marked.annotation) is None:
            continue
        response = marked.response.text
        whole = _labels(marked) | {"done": a.done, "nothing_matters": a.nothing_matters}
        whole |= {"expert_score": a.score, "comment": a.comment}
        spans = [(m.span, {"direction": m.way, "strength": m.strength}) for m in a.marks]
        spans += [(span, {"rank": rank}) for rank, span in enumerate(a.ranking, 1)]
        rows += [
            whole
            | {"segment": response[span.segment].name, "start": span.start, "end": span.end}
            | {"selected_text": span.text_in(response), **more}
            for span, more in spans
        ] or [whole]
    return pd.DataFrame(rows, columns=COLUMNS, dtype=object)


def marks_jsonl(project_id: int) -> str:
    """A line for each expert and response, with the text, so that it stands by itself."""
    return "".join(
        json.dumps(
            {"format": 1, **_labels(marked)}
            | {
                "response": marked.response.text,
                "label": marked.response.label,
            }
            | {"annotation": marked.annotation.model_dump(mode="json")},
            ensure_ascii=False,
        )
        + "\n"
        for marked in experts.assignments_of(project_id)
        if marked.annotation
    )
