"""Examples from the public data sets' own files, or from a project."""

from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from xai_core.base.errors import XaiError
from xai_core.cohort.evidence import Cohort
from xai_core.cohort.marks import marks_on
from xai_core.files.annotations import read_annotations
from xai_core.store.responses import responses_of
from xai_core.text.response import fingerprint
from xai_core.training.examples import NLI, SENTIMENT, Example, Task, interleaved, scoring_task

_TEST_SHARE = 0.25


class DataSet(NamedTuple):
    task: Task
    train: list[Example]
    test: list[Example]


def read_examples(paths: Sequence[Path], task: Task) -> list[Example]:
    """Texts of other classes, such as neutral tweets, are no part of the task."""
    examples: dict[str, Example] = {}
    for path in paths:
        found = read_annotations(path)
        ways = found.ways
        for sheet in found.sheets:
            if (label := (sheet.label or "").casefold()) in task.classes:
                key = fingerprint(sheet.response)
                known = examples.setdefault(key, Example(sheet.response, label))
                if sheet.done and known.response == sheet.response:
                    examples[key] = known._replace(marks=(*known.marks, sheet.annotation(ways)))
    if not examples:
        names = ", ".join(path.name for path in paths)
        raise XaiError(f"No text in {names} is labelled {' or '.join(task.classes)}.")
    return list(examples.values())


def project_examples(
    project_id: int, item: str | None, dimension: str | None, raters: Sequence[str] = ()
) -> tuple[Task, list[Example]]:
    """By the raters' mean score, or else by class. Copies of one text count once."""
    raters = raters or Cohort(project_id).raters_for(dimension)
    marks = marks_on(project_id, dimension).responses
    scored, labelled = {}, {}
    for row in responses_of(project_id):
        if item in (None, row.item):
            response, facts = row.entry.response, row.entry.facts
            marked = tuple(marks[row.id].by_expert.values()) if row.id in marks else ()
            if given := [facts.human[name] for name in raters if name in facts.human]:
                scored[fingerprint(response)] = Example(response, mean(given), marked)
            elif facts.label:
                labelled[fingerprint(response)] = Example(response, facts.label.casefold(), marked)
    if scored:
        return scoring_task([float(e.label) for e in scored.values()]), list(scored.values())
    for task in (NLI, SENTIMENT):
        if set(task.classes) <= {e.label for e in labelled.values()}:
            return task, [e for e in labelled.values() if e.label in task.classes]
    raise XaiError("These responses have no human scores. Import them in a column first.")


def divided(task: Task, examples: list[Example], test: list[Example] | None = None) -> DataSet:
    """Without test data, a quarter is set aside: marked responses first, the same every time."""
    if test is None:
        ordered = sorted(interleaved(examples, task, 0), key=lambda e: not e.marks)
        test = ordered[: max(1, round(_TEST_SHARE * len(examples)))]
    tested = {fingerprint(e.response) for e in test}
    return DataSet(task, [e for e in examples if fingerprint(e.response) not in tested], test)
