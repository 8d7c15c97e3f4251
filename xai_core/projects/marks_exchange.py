"""Marks out of a project as tidy tables, and its sample as tasks for Label Studio."""

import json
from typing import TYPE_CHECKING

from xai_core.data.marks import Assignment
from xai_core.files.annotations.label_studio import task_for
from xai_core.projects import experts, items, responses
from xai_core.projects.expert_study import sample_in

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = (
    "item id response_version rubric_version dimension expert made_by done segment start end "
    "selected_text direction strength rank nothing_matters expert_score comment criterion "
    "practice response"
).split()


def _labels(marked: Assignment) -> dict[str, object]:
    return {
        "item": marked.response.item,
        "id": marked.response.candidate,
        "response_version": marked.response.version,
        "rubric_version": marked.rubric_version,
        "dimension": marked.dimension,
        "expert": marked.expert.name,
        "made_by": "person" if (origin := marked.expert.origin) in ("link", "imported") else origin,
        "practice": marked.practice,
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
        whole["response"] = response[0].text if len(response) == 1 else ""
        spans = [
            (m.span, {"direction": m.way, "strength": m.strength, "criterion": m.criterion})
            for m in a.marks
        ]
        spans += [(span, {"rank": rank}) for rank, span in enumerate(a.ranking, 1)]
        rows += [
            whole
            | {"segment": response[span.segment].name, "start": span.start, "end": span.end}
            | {"selected_text": span.text_in(response), **more}
            for span, more in spans
        ] or [whole]
    return pd.DataFrame(rows, columns=COLUMNS, dtype=object)


def marks_jsonl(project_id: int) -> str:
    """A line for each expert and response, with its text and rubric: it stands by itself."""
    rubrics = {item.name: item.rubric for item in items.items_of(project_id)}
    return "".join(
        json.dumps(
            {"format": 2, **_labels(marked)}
            | {
                "response": marked.response.text,
                "label": marked.response.label,
                "rubric": (own := rubrics[marked.response.item]) and own.model_dump(mode="json"),
            }
            | {"annotation": marked.annotation.model_dump(mode="json")},
            ensure_ascii=False,
        )
        + "\n"
        for marked in experts.assignments_of(project_id)
        if marked.annotation
    )


def label_studio_tasks(project_id: int) -> str:
    sample, live = sample_in(project_id), {d.id: d for d in items.dimensions_of(project_id)}
    rows = {row.id: row for row in responses.responses_of(project_id)}
    tasks = [task_for(rows[own.response_id], live[own.dimension_id]) for own in sample]
    return json.dumps(tasks, ensure_ascii=False, indent=1)
