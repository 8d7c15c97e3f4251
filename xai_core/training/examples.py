"""Labelled responses, and seeded, stratified ways to divide them."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from xai_core.base.arrays import Floats
from xai_core.base.errors import XaiError
from xai_core.data.annotation import Annotation
from xai_core.scorers.labels import Scale
from xai_core.text.response import Response

TaskName = Literal["sentiment", "nli", "scores"]
FOLDS = 4
_MOST_SCORE_CLASSES = 7
_CLASSES_OF_A_LONG_SCALE = 5


class Example(NamedTuple):
    """A response, with what people made of it."""

    response: Response
    # A class, or a human score.
    label: str | float
    marks: tuple[Annotation, ...] = ()
    # Each rater's score, of which the label is the mean.
    ratings: tuple[float, ...] = ()


class Fold(NamedTuple):
    """One division of the examples in a cross-validation."""

    training: list[Example]
    held_out: list[Example]


class TrainingTask(NamedTuple):
    """What a scorer learns to tell apart."""

    name: TaskName
    # Lowest first. For scores they are evenly spaced points of the scale.
    classes: tuple[str, ...]

    @property
    def scale(self) -> Scale:
        return float(self.classes[0]), float(self.classes[-1])

    def shares(self, example: Example) -> Floats:
        """A score between two points is shared by them, so that its expectation is kept."""
        if isinstance(example.label, str):
            return np.array([float(name == example.label) for name in self.classes])
        points = [float(name) for name in self.classes]
        return np.array([np.interp(example.label, points, row) for row in np.eye(len(points))])

    def class_of(self, example: Example) -> int:
        return int(self.shares(example).argmax())


SENTIMENT = TrainingTask("sentiment", ("negative", "positive"))
NLI = TrainingTask("nli", ("contradiction", "neutral", "entailment"))


def scoring_task(scores: Sequence[float], scale: Scale | None = None) -> TrainingTask:
    """Over the whole scale, whether or not a rater gave each point."""
    if len(set(scores)) < 2:
        raise XaiError("Training needs responses with at least two different ratings.")
    low, high = scale or (np.floor(min(scores)), np.ceil(max(scores)))
    count = max(2, int(high - low) + 1)
    if count > _MOST_SCORE_CLASSES:
        count = _CLASSES_OF_A_LONG_SCALE
    return TrainingTask("scores", tuple(f"{point:g}" for point in np.linspace(low, high, count)))


def interleaved(examples: Sequence[Example], task: TrainingTask, seed: int) -> list[Example]:
    """Shuffled so that every beginning has each class in its proportion, and at least once."""
    rng = np.random.default_rng(seed)
    classes = np.array([task.class_of(example) for example in examples])
    places = np.empty(len(examples))
    for label in np.unique(classes):
        members = np.flatnonzero(classes == label)
        ranks = rng.permutation(len(members))
        # A class is spread evenly from 0 to 1, and one of its members stands at the very front.
        places[members] = np.where(ranks == 0, 0, (ranks + 0.5) / len(members))
    tie_breaks = rng.random(len(examples))
    return [examples[index] for index in np.lexsort((tie_breaks, places))]


def subsample(
    examples: Sequence[Example], task: TrainingTask, size: int, seed: int
) -> list[Example]:
    if size > len(examples):
        raise XaiError(
            f"There are only {len(examples):,} examples, too few to train on {size:,}. Choose a "
            "smaller size."
        )
    return interleaved(examples, task, seed)[:size]


def folds(examples: Sequence[Example], task: TrainingTask) -> list[Fold]:
    """There are fewer folds where a class is rare."""
    class_sizes = np.bincount([task.class_of(example) for example in examples])
    rarest = class_sizes[class_sizes > 0].min()
    count = int(np.clip(rarest, 2, FOLDS))
    ordered = sorted(examples, key=task.class_of)
    return [
        Fold(
            training=[example for index, example in enumerate(ordered) if index % count != fold],
            held_out=ordered[fold::count],
        )
        for fold in range(count)
    ]
