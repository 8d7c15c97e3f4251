"""rubric-lens score"""

from pathlib import Path
from typing import Annotated

import typer

from xai_core.cli.options import (
    DimensionName,
    Model,
    Question,
    RubricFile,
    open_scorer,
    progress_bar,
    say,
)
from xai_core.cohort.scoring import score_table
from xai_core.files.export import to_csv
from xai_core.files.responses import read_responses


def score_command(
    file: Annotated[Path, typer.Argument(help="Responses, as CSV, TSV, Excel or JSONL.")],
    rubric: RubricFile,
    question: Question = "",
    model: Model = None,
    dimension: DimensionName = None,
    response_column: Annotated[str | None, typer.Option(help="Default: found by name.")] = None,
    id_column: Annotated[str | None, typer.Option(help="Default: found by name.")] = None,
) -> None:
    """Score a file of responses, and print it as CSV with the scores added."""
    responses = read_responses(file, response_column=response_column, id_column=id_column)
    scorer = open_scorer(rubric, question, model, dimension)
    with progress_bar("Scoring") as listener:
        scored = score_table(responses, scorer, listener)
    print(to_csv(scored), end="")
    if failed := int(scored["score"].isna().sum()):
        say(f"{failed} of {len(scored)} responses got no score. The error column says why.")
        raise typer.Exit(1)
