"""What the commands share: choosing a scorer, and showing progress."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress as Bars

from xai_core.files.plain import read_text
from xai_core.progress import Listener
from xai_core.rubric import Rubric
from xai_core.scorers import load_scorer
from xai_core.scorers.base import Scorer

RubricFile = Annotated[Path, typer.Option("--rubric", help="The rubric, as a text file.")]
Question = Annotated[str, typer.Option(help="The interview question, if the rubric lacks it.")]
Model = Annotated[str | None, typer.Option(help="A hub id or a folder.")]
DimensionName = Annotated[str | None, typer.Option("--dimension", help="Default: the first.")]


def say(message: str) -> None:
    print(message, file=sys.stderr)


def open_scorer(path: Path, question: str, model: str | None, dimension: str | None) -> Scorer:
    rubric = Rubric.from_text(read_text(path), question=question)
    for note in rubric.notes:
        say(f"Note: {note}")
    if dimension is None and len(rubric.dimensions) > 1:
        first, *others = (d.name for d in rubric.dimensions)
        say(f"Note: scoring “{first}”. Use --dimension for: {', '.join(others)}.")
    return load_scorer(rubric, model, dimension=dimension)


@contextmanager
def progress_bar(title: str) -> Iterator[Listener]:
    with Bars(console=Console(stderr=True), redirect_stdout=False) as bars:
        task = bars.add_task(title, total=None)
        yield lambda progress: bars.update(task, completed=progress.done, total=progress.total)
