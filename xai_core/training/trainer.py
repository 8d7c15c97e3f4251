"""From examples and a way to a scorer. Every choice is made on the training examples alone."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from safetensors import SafetensorError

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.base.progress import RunMonitor
from xai_core.base.version import VERSION
from xai_core.data.interview import ItemDimension
from xai_core.rubric import Rubric
from xai_core.rubric.criteria import criteria_of
from xai_core.scorers.fitted.readers import reader_for
from xai_core.scorers.fitted.regression import Regression
from xai_core.scorers.fitted.scorer import probe
from xai_core.scorers.kinds import REGRESSION
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.trained import RECORD_FILE, TrainingRecord
from xai_core.text.response import fingerprint, joined
from xai_core.training import ways
from xai_core.training.examples import FOLDS, Example, Fold, TrainingTask, folds
from xai_core.training.ways import ClozePrompt, Hyperparameters, TuningSettings

if TYPE_CHECKING:
    from xai_core.training.tuning import Tuner

Choice = TypeVar("Choice")
FEWEST_EXAMPLES = 4
# Prompts are compared under one setting, as in Gao et al.
_PROMPT_SEARCH_RATE = 1e-5


class RatedDimension(NamedTuple):
    """The item and dimension whose ratings a scorer learns."""

    item: str = ""
    dimension: str = ""
    rubric: Rubric | None = None

    @classmethod
    def of(cls, dimension: ItemDimension) -> "RatedDimension":
        """Its criteria are spelled out, as a later release may derive others from its words."""
        rubric = dimension.rubric
        if rubric:
            as_worded = rubric.dimension(dimension.name)
            spelled_out = as_worded.model_copy(update={"criteria": criteria_of(as_worded)})
            rubric = rubric.model_copy(update={"dimensions": (spelled_out,)})
        return cls(dimension.item, dimension.name, rubric)

    @property
    def wording(self) -> str:
        return self.rubric.dimension(self.dimension or None).as_text() if self.rubric else ""


class TrainingRequest(NamedTuple):
    """Everything that decides which scorer is trained."""

    model: str
    way: str
    task: TrainingTask
    examples: list[Example]
    recipe: TuningSettings
    seed: int = 0
    rated: RatedDimension = RatedDimension()


class _TrainedModel(NamedTuple):
    """A model in memory, and the fields that it adds to its training record."""

    save: Callable[[Path], None]
    record_fields: dict[str, Any]


def train(
    request: TrainingRequest, folder: Path, monitor: RunMonitor
) -> tuple[ScorerSettings, tuple[str, ...]]:
    """The scorer, and notes on what was chosen. What was learnt is saved in `folder`."""
    count = len(request.examples)
    if count < FEWEST_EXAMPLES:
        raise XaiError(f"Training needs at least {FEWEST_EXAMPLES} examples; there are {count}.")
    ways.require_suited(request.way, request.task, request.rated.rubric)
    if request.way == ways.IN_CONTEXT:
        return _scorer_with_examples_in_prompt(request), ()

    monitor.begin("Loading the model")
    if ways.WAYS[request.way].kind == REGRESSION:
        model = _fit_regression(request, monitor)
    else:
        model = _tune(request, monitor)
    record = TrainingRecord(
        version=VERSION,
        way=request.way,
        base_model=request.model,
        seed=request.seed,
        trained_on=tuple(fingerprint(example.response) for example in request.examples),
        **request.rated._asdict(),
        **model.record_fields,
    )
    _save(model, record, folder)
    settings = ScorerSettings(model=str(folder), trained_on=record.trained_on, **record.options)
    return settings, record.notes


def _save(model: _TrainedModel, record: TrainingRecord, folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        model.save(folder)
        # The record comes last, so that a folder which has one is whole.
        (folder / RECORD_FILE).write_text(record.to_json(), encoding="utf-8")
    except (OSError, SafetensorError) as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise XaiError(f"Cannot save the model ({error}). Free some disk space.") from None


def _fit_regression(request: TrainingRequest, monitor: RunMonitor) -> _TrainedModel:
    examples = request.examples
    rated = request.rated
    limits.refuse_above(limits.FITTED_EXAMPLES, len(examples), "examples to fit", "Train on fewer.")
    reader = reader_for(request.way, request.model, rated.rubric, rated.dimension)

    monitor.begin("Reading the examples")
    features = reader.read_all([example.response for example in examples], monitor)
    scores = np.array([example.label for example in examples], dtype=float)
    regression = Regression.fit(features, scores, rated.wording)
    record_fields = {
        "base_revision": reader.model.info.revision,
        "hyperparameters": {"penalty": regression.penalty},
        "options": {"kind": REGRESSION, "scale": request.task.scale},
        "probe": probe(reader),
    }
    return _TrainedModel(regression.save, record_fields)


def _tune(request: TrainingRequest, monitor: RunMonitor) -> _TrainedModel:
    from xai_core.training.tuning import Tuner

    tuner = Tuner(request.model, request.way, request.task, request.seed, monitor)
    all_folds = folds(request.examples, request.task)
    choices = request.recipe.choices(request.task, len(request.examples))
    notes = []

    search_setting = min(choices, key=lambda each: abs(each.learning_rate - _PROMPT_SEARCH_RATE))
    prompt = _chosen_prompt(request, tuner, all_folds[0], search_setting, monitor)
    if prompt:
        notes.append(f"Prompt: {prompt.template} Words, lowest first: {', '.join(prompt.words)}.")

    def error_of(setting: Hyperparameters) -> float:
        return tuner.held_out_error(all_folds, prompt, setting)

    best = _with_least_error(choices, error_of, "setting", monitor)
    if len(choices) > 1 and len(all_folds) < FOLDS:
        notes.append(
            f"The settings were tested on {len(all_folds)} folds of the examples, because one "
            f"rating has fewer than {FOLDS} examples."
        )

    monitor.begin("Training")
    tuner.fit(request.examples, prompt, best)
    record_fields = {
        "base_revision": tuner.checkpoint.revision,
        "hyperparameters": best._asdict(),
        "options": tuner.options(prompt),
        "notes": tuple(notes),
    }
    return _TrainedModel(tuner.save, record_fields)


def _with_least_error(
    choices: Sequence[Choice], error_of: Callable[[Choice], float], noun: str, monitor: RunMonitor
) -> Choice:
    if len(choices) == 1:
        return choices[0]
    errors = []
    for number, choice in enumerate(choices, 1):
        monitor.begin(f"Trying {noun} {number} of {len(choices)}")
        errors.append(error_of(choice))
    return choices[errors.index(min(errors))]


def _chosen_prompt(
    request: TrainingRequest,
    tuner: "Tuner",
    fold: Fold,
    setting: Hyperparameters,
    monitor: RunMonitor,
) -> ClozePrompt | None:
    """None for fine-tuning, which has no prompt."""
    from xai_core.scorers.local.families.cloze import ClozeScorer
    from xai_core.training.prompt_search import generated_templates, searched_words

    def error_of(prompt: ClozePrompt) -> float:
        return tuner.held_out_error([fold], prompt, setting)

    task = request.task
    if ways.WAYS[request.way].kind != "cloze":
        return None
    if request.way == ways.BFF_PRESET:
        return _with_least_error(ways.preset_prompts(task), error_of, "prompt", monitor)
    manual = ways.manual_prompt(task)
    if request.way != ways.BFF:
        return manual

    monitor.begin("Writing prompts")
    count = request.recipe.candidates
    writer = request.recipe.template_model
    templates = generated_templates(writer, fold.training, task, manual.words, count)
    with_templates = [manual._replace(template=template) for template in templates]
    best_template = _with_least_error(with_templates, error_of, "prompt", monitor)

    tuner.reset()
    scorer = tuner.scorer(best_template)
    assert isinstance(scorer, ClozeScorer)
    with_words = searched_words(scorer, fold.training, task, count)
    return _with_least_error(with_words, error_of, "label words", monitor)


def _scorer_with_examples_in_prompt(request: TrainingRequest) -> ScorerSettings:
    task = request.task
    examples = request.examples[: ways.SHOWN_EXAMPLES]

    def text_of(example: Example) -> str | dict[str, str]:
        if task.name == "nli":
            return {segment.name: segment.text for segment in example.response}
        return joined(example.response)

    return ScorerSettings(
        model=request.model,
        kind="decoder",
        prompt=ways.instruction(task),
        labels={name: name for name in task.classes},
        examples=tuple((text_of(each), task.classes[task.class_of(each)]) for each in examples),
        trained_on=tuple(fingerprint(example.response) for example in examples),
    )
