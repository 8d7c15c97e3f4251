"""Marks into a project from a file, and out of it as tidy tables."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from xai_core.data.annotation import Annotation, Way
from xai_core.data.entry import Entry, Facts
from xai_core.files.annotations.found import FoundMarks
from xai_core.store import experts, projects, responses
from xai_core.store.tables import Origin, ResponseVersion

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = (
    "item id response_version rubric_version dimension expert made_by done segment start end "
    "selected_text direction strength rank nothing_matters expert_score comment"
).split()


class Imported(NamedTuple):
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
) -> Imported:
    """Marks join the response with the same text, or bring it into `item`. Importing a file
    again replaces its marks, and never those made through a link.
    """
    ways, rows = ways or found.ways, responses.responses_of(project_id)
    by_text = {row.entry.response: row for row in sorted(rows, key=lambda row: row.item == item)}
    by_key = {(row.key, row.entry.response): row for row in rows}
    taken, new = {row.key for row in rows if row.item == item}, {}
    for sheet in found.sheets:
        if sheet.response not in by_text and sheet.response not in new:
            taken.add(key := projects.unused_name(sheet.key or str(len(taken) + 1), taken))
            facts = Facts(label=sheet.label)
            new[sheet.response] = Entry(key=key, item=item, response=sheet.response, facts=facts)
    added = responses.add_responses(project_id, list(new.values())).rows
    by_text |= {row.entry.response: row for row in added}

    known = {expert.name: expert for expert in experts.experts_of(project_id)}
    others = {name for name, expert in known.items() if expert.origin != origin}
    work: dict[str, list[tuple[ResponseVersion, Annotation]]] = {}
    names_on: dict[int, set[str]] = {}
    for sheet in found.sheets:
        row = by_key.get((sheet.key, sheet.response)) or by_text[sheet.response]
        # The same name on one text twice is taken for two people.
        name = projects.unused_name(
            sheet.annotator.strip() or unnamed, others | names_on.setdefault(row.id, set())
        )
        names_on[row.id].add(name)
        work.setdefault(name, []).append((row, sheet.annotation(ways)))
    for name, done in work.items():
        expert = known.get(name) or experts.add_expert(project_id, name, origin)
        experts.assign(expert.id, [row for row, _ in done], dimension, [a for _, a in done])
    return Imported(len(found.sheets), len(work), len(new))


def _labels(marked: experts.Marked) -> dict[str, object]:
    return {
        "item": marked.response.item,
        "id": marked.response.key,
        "response_version": marked.response.version,
        "rubric_version": marked.rubric_version,
        "dimension": marked.assignment.dimension,
        "expert": marked.expert.name,
        "made_by": "model" if marked.expert.origin == "model" else "person",
    }


def marks_table(project_id: int) -> "pd.DataFrame":
    """A row for each mark and each ranked word, or one row where there is neither."""
    import pandas as pd

    rows = []
    for marked in experts.assignments_of(project_id):
        if (a := marked.assignment.annotation) is None:
            continue
        response = marked.response.entry.response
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
                "response": marked.response.entry.response,
                "label": marked.response.entry.facts.label,
            }
            | {"annotation": marked.assignment.annotation.model_dump(mode="json")},
            ensure_ascii=False,
        )
        + "\n"
        for marked in experts.assignments_of(project_id)
        if marked.assignment.annotation
    )
