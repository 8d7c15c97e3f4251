"""The ways to train a scorer. Prompts and settings are those of Zhou et al. (2024)."""

from itertools import product
from typing import NamedTuple

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from xai_core.base.errors import XaiError
from xai_core.base.frozen import Frozen
from xai_core.rubric import Rubric
from xai_core.scorers.kinds import CRITERIA, REGRESSION
from xai_core.scorers.trained import EMBEDDINGS, EVIDENCE
from xai_core.training.examples import TrainingTask

LEARNING_RATES = (1e-5, 5e-5, 1e-4, 5e-4)
ACCUMULATIONS = (1, 2, 4)
SHOWN_EXAMPLES = 8
BFF = "bff"
BFF_PRESET = "bff_preset"
IN_CONTEXT = "in_context"
_QUALITY_WORDS = ("terrible", "bad", "poor", "okay", "good", "great", "excellent")


class TrainingWay(NamedTuple):
    """One way to train a scorer, as it is offered to the user."""

    title: str
    about: str
    # The kind of scorer that it makes.
    kind: str
    # The kind of scorer whose models it starts from.
    base: str = "cloze"
    # Where none is given and none is searched for.
    usual_learning_rate: float = 5e-5

    @property
    def tunes_weights(self) -> bool:
        return self.base == "cloze"


WAYS = {
    EMBEDDINGS: TrainingWay(
        "Meaning and wording",
        "Learns which meanings and phrases go with high ratings. It takes seconds.",
        REGRESSION,
        "similarity",
    ),
    EVIDENCE: TrainingWay(
        "Evidence for the criteria",
        "Learns how much your raters value each of the rubric's criteria. It takes minutes.",
        REGRESSION,
        CRITERIA,
    ),
    "fine_tuning": TrainingWay(
        "Fine-tuning",
        "Retrains a whole language model to give your ratings. It needs hundreds of examples.",
        "classifier",
    ),
    "manual_prompt": TrainingWay(
        "Manual prompt",
        "Retrains a whole language model to finish “It was …” with a word such as “poor” or "
        "“great”.",
        "cloze",
    ),
    "bitfit": TrainingWay(
        "BitFit",
        "Like the manual prompt, but retrains only a small part of the model.",
        "cloze",
        usual_learning_rate=5e-4,
    ),
    BFF: TrainingWay(
        "BFF",
        "Searches for the best prompt, then retrains the whole model with it. It is the slowest.",
        "cloze",
    ),
    BFF_PRESET: TrainingWay(
        "BFF, paper's prompt",
        "Retrains the whole model with a prompt that Zhou et al. (2024) found by searching.",
        "cloze",
    ),
    IN_CONTEXT: TrainingWay(
        "Examples in the prompt",
        f"Shows a chat model {SHOWN_EXAMPLES} rated examples. Nothing is retrained.",
        "decoder",
        "decoder",
    ),
}
# A study needs class probabilities, gradients and attention, which a regression lacks.
STUDIED = [name for name, way in WAYS.items() if way.kind != REGRESSION]


def why_unsuited(way: str, task: TrainingTask, rubric: Rubric | None) -> str | None:
    """None if this way can learn the task."""
    if way == BFF_PRESET and task.name != "nli" and len(task.classes) != 2:
        return "its prompt has words for a scale of two points only"
    if way == EVIDENCE and rubric is None:
        return "it needs a rubric"
    return None


def suited_ways(task: TrainingTask, rubric: Rubric | None) -> list[str]:
    return [way for way in WAYS if not why_unsuited(way, task, rubric)]


def require_suited(way: str, task: TrainingTask, rubric: Rubric | None) -> None:
    if reason := why_unsuited(way, task, rubric):
        raise XaiError(
            f"“{WAYS[way].title}” cannot learn these ratings: {reason}. Choose another way."
        )


class ClozePrompt(NamedTuple):
    """A text with a gap, and the words that may fill it."""

    template: str
    # One for each class, lowest first.
    words: tuple[str, ...]


class Hyperparameters(NamedTuple):
    """The settings of one pass of tuning."""

    learning_rate: float
    accumulation: int
    batch_size: int
    epochs: int


class TuningSettings(Frozen):
    """The user's settings for tuning. A learning rate or accumulation left out is searched for."""

    learning_rate: PositiveFloat | None = None
    accumulation: PositiveInt | None = None
    batch_size: PositiveInt | None = None
    epochs: PositiveInt | None = None
    # BFF tunes this many templates, then this many sets of label words.
    candidates: PositiveInt = 10
    template_model: str = "google-t5/t5-base"

    def choices(self, task: TrainingTask, size: int) -> list[Hyperparameters]:
        batch_size, epochs = _usual_batch_size_and_epochs(task, size)
        rates = [self.learning_rate] if self.learning_rate else LEARNING_RATES
        accumulations = [self.accumulation] if self.accumulation else ACCUMULATIONS
        return [
            Hyperparameters(rate, steps, self.batch_size or batch_size, self.epochs or epochs)
            for rate, steps in product(rates, accumulations)
        ]


def _usual_batch_size_and_epochs(task: TrainingTask, size: int) -> tuple[int, int]:
    if size <= 128:
        return 2, 30
    if size <= 1024:
        return 4, 15
    return (32, 3) if task.name == "nli" else (8, 5)


def manual_prompt(task: TrainingTask) -> ClozePrompt:
    if task.name == "nli":
        return ClozePrompt("{premise} ? {mask} , {hypothesis}", ("no", "maybe", "yes"))
    best_word = "excellent" if len(task.classes) > 3 else "great"
    places = np.linspace(0, _QUALITY_WORDS.index(best_word), len(task.classes))
    words = tuple(_QUALITY_WORDS[int(place + 0.5)] for place in places)
    return ClozePrompt("{response} It was {mask}.", words)


def preset_prompts(task: TrainingTask) -> list[ClozePrompt]:
    """The prompts that the paper's search chose."""
    if task.name == "nli":
        words = ("except", "watch", "alright")
        return [ClozePrompt("{premise} . {mask} , no , {hypothesis}", words)]
    # The paper does not say which word is which, so held-out examples decide.
    template = "This is {mask}. {response}"
    return [
        ClozePrompt(template, ("ragged", "soldiers")),
        ClozePrompt(template, ("soldiers", "ragged")),
    ]


def instruction(task: TrainingTask) -> str:
    """What a chat model is asked."""
    reply_format = f"Reply with the label alone: {', '.join(task.classes)}.\n\n"
    if task.name == "nli":
        pair = "Premise: {premise}\nHypothesis: {hypothesis}"
        return f"How does the premise bear on the hypothesis? {reply_format}{pair}"
    quality = "sentiment" if task.name == "sentiment" else "score"
    return f"What is the {quality} of this text? {reply_format}Text: {{response}}"
