"""A study's examples, divided into those to train on and those to test on."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from xai_core.base.errors import XaiError
from xai_core.files.annotations import read_annotations
from xai_core.metrics.plausibility import Consensus
from xai_core.text.response import fingerprint
from xai_core.text.units import split
from xai_core.training.examples import Example, TrainingTask, interleaved

_TEST_SHARE = 0.25


class DataSet(NamedTuple):
    """The examples of one task. No text is on both sides."""

    task: TrainingTask
    train: list[Example]
    test: list[Example]

    def digest(self) -> str:
        """It changes with any text, rating or mark that a run can read."""
        digest = hashlib.sha256(repr((self.task.classes, len(self.train))).encode())
        for example in [*self.train, *self.test]:
            texts = [segment.text for segment in example.response]
            digest.update(repr((texts, example.label)).encode())
        for example in self.test:
            reference = reference_of(example)
            marks = (reference.weights.tolist(), reference.marked.tolist()) if reference else None
            digest.update(repr(marks).encode())
        return digest.hexdigest()[:12]


def reference_of(example: Example) -> Consensus | None:
    """None where nothing is marked, or everything: no order is then better than another."""
    if not example.marks:
        return None
    words = split(example.response, "word")
    weights = [marks.values(example.response, words, signed=False) for marks in example.marks]
    reference = Consensus.of(np.array(weights), np.ones(len(words), dtype=bool))
    return reference if reference.marked.any() and not reference.marked.all() else None


def read_examples(paths: Sequence[Path], task: TrainingTask) -> list[Example]:
    """Texts of other classes, such as neutral tweets, are no part of the task."""
    examples: dict[str, Example] = {}
    for path in paths:
        annotations = read_annotations(path)
        directions = annotations.ways
        for sheet in annotations.sheets:
            label = (sheet.label or "").casefold()
            if label not in task.classes:
                continue
            key = fingerprint(sheet.response)
            example = examples.setdefault(key, Example(sheet.response, label))
            # A copy that is spaced differently has its marks at other places.
            if sheet.done and example.response == sheet.response:
                marks = (*example.marks, sheet.annotation(directions))
                examples[key] = example._replace(marks=marks)
    if not examples:
        names = ", ".join(path.name for path in paths)
        raise XaiError(f"No text in {names} is labelled {' or '.join(task.classes)}.")
    return list(examples.values())


def divided(
    task: TrainingTask, examples: list[Example], test: list[Example] | None = None
) -> DataSet:
    """Without test data, a quarter is set aside: marked responses first, the same every time."""
    if test is None:
        marked_first = sorted(interleaved(examples, task, 0), key=lambda each: not each.marks)
        test = marked_first[: max(1, round(_TEST_SHARE * len(examples)))]
    in_test = {fingerprint(example.response) for example in test}
    train = [example for example in examples if fingerprint(example.response) not in in_test]
    return DataSet(task, train, test)
