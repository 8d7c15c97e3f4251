"""A study as written in TOML. docs/training.md describes each key."""

import hashlib
import tomllib
from itertools import product
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import NonNegativeInt, PositiveInt, ValidationError

from xai_core.attribution.methods import method_named
from xai_core.base.errors import XaiError
from xai_core.base.frozen import Frozen
from xai_core.projects import Project
from xai_core.study.datasets import DataSet, divided, read_examples
from xai_core.training.examples import NLI, SENTIMENT
from xai_core.training.ways import STUDIED, TuningSettings


class FileData(Frozen):
    """A study's examples, from files of marks."""

    task: Literal["sentiment", "nli"]
    train: tuple[Path, ...]
    test: tuple[Path, ...] = ()

    def load(self, folder: Path) -> DataSet:
        task = NLI if self.task == "nli" else SENTIMENT
        train = read_examples([folder / path for path in self.train], task)
        test = read_examples([folder / path for path in self.test], task) if self.test else None
        return divided(task, train, test)


class ProjectData(Frozen):
    """A study's examples, from a project's ratings and marks."""

    project: str
    item: str | None = None
    dimension: str | None = None

    def load(self, folder: Path) -> DataSet:
        task, examples = Project.open(self.project).training.examples(self.item, self.dimension)
        if not any(example.marks for example in examples):
            raise XaiError(
                f"A study compares explanations with experts' marks, and “{self.project}” has none "
                "on these responses. Collect or import some under Experts."
            )
        return divided(task, examples)


class StudyGrid(TuningSettings):
    """One scorer is trained for each combination of these."""

    data: tuple[str, ...]
    models: tuple[str, ...]
    ways: tuple[str, ...]
    sizes: tuple[PositiveInt | Literal["all"], ...]
    seeds: tuple[NonNegativeInt, ...] = (0, 1, 2)


class EvaluationSettings(Frozen):
    """How each trained scorer is tested and explained."""

    methods: tuple[str, ...] = ("attention", "integrated_gradients", "shapley_sampling")
    # Test examples that are scored for macro-F1, and marked ones that are explained.
    tested: PositiveInt = 1000
    explained: PositiveInt = 200
    calls_per_unit: PositiveInt = 25
    gradient_passes: PositiveInt | None = None


class PlannedRun(NamedTuple):
    """The settings of one scorer that a study trains and measures."""

    data: str
    model: str
    way: str
    size: int | Literal["all"]
    seed: int
    recipe: TuningSettings
    evaluation: EvaluationSettings
    source: FileData | ProjectData

    @property
    def key(self) -> str:
        """It changes with any setting. Result tables hold it, so the fields must keep their order
        and their JSON.
        """
        parts = [part.model_dump_json() if isinstance(part, Frozen) else part for part in self]
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


class Study(EvaluationSettings):
    """Which scorers to train, on what, and how to measure them."""

    data: dict[str, FileData | ProjectData]
    grid: tuple[StudyGrid, ...]

    @classmethod
    def from_toml(cls, text: str) -> Self:
        try:
            study = cls(**tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            raise XaiError(f"The study is not valid TOML: {error}.") from None
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            raise XaiError(f"The study's “{place}” is wrong: {first['msg']}.") from None
        for method in study.methods:
            method_named(method)
        for grid in study.grid:
            _require_among(grid.ways, STUDIED)
            _require_among(grid.data, list(study.data))
        return study

    def runs(self) -> list[PlannedRun]:
        """Seed by seed, so that a study which is stopped early can still be compared."""
        evaluation = EvaluationSettings(
            **self.model_dump(include=set(EvaluationSettings.model_fields))
        )
        runs = []
        for grid in self.grid:
            recipe = TuningSettings(**grid.model_dump(include=set(TuningSettings.model_fields)))
            combinations = product(grid.data, grid.models, grid.ways, grid.sizes, grid.seeds)
            for data, model, way, size, seed in combinations:
                source = self.data[data]
                runs.append(PlannedRun(data, model, way, size, seed, recipe, evaluation, source))
        return sorted(dict.fromkeys(runs), key=lambda run: run.seed)


def _require_among(names: tuple[str, ...], choices: list[str]) -> None:
    for name in names:
        if name not in choices:
            raise XaiError(f"A grid names “{name}”. Choose from: {', '.join(choices)}.")
