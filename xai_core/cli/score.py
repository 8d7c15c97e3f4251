"""rubric-lens score"""

from pathlib import Path
from typing import Annotated

import typer

from xai_core.cli.options import (
    DimensionName,
    DryRun,
    KindName,
    Model,
    PromptFile,
    Question,
    RubricFile,
    SettingsFile,
    announce,
    choose_scorer,
    progress_bar,
    say,
)
from xai_core.cohort.scoring import score_table
from xai_core.files.export import to_csv
from xai_core.files.responses import read_responses
from xai_core.scorers import build_scorer
from xai_core.text.response import PLAIN_SEGMENT, Segment
from xai_core.views import wording


def score_command(
    file: Annotated[Path, typer.Argument(help="Responses, as CSV, TSV, Excel or JSONL.")],
    rubric: RubricFile = None,
    question: Question = "",
    model: Model = None,
    dimension: DimensionName = None,
    kind: KindName = None,
    prompt: PromptFile = None,
    settings: SettingsFile = None,
    dry_run: DryRun = False,
    response_column: Annotated[str | None, typer.Option(help="Default: found by name.")] = None,
    id_column: Annotated[str | None, typer.Option(help="Default: found by name.")] = None,
) -> None:
    """Score a file of responses, and print it as CSV with the scores added."""
    responses = read_responses(file, response_column=response_column, id_column=id_column)
    chosen = choose_scorer(
        rubric, question, prompt, settings, model=model, dimension=dimension, kind=kind
    )
    scorer = build_scorer(*chosen)
    texts = [(Segment(PLAIN_SEGMENT, text),) for text in dict.fromkeys(responses["response"])]
    announce(chosen, scorer, list(texts), len(texts), dry_run=dry_run)
    with progress_bar("Scoring") as listener:
        scored = score_table(responses, scorer, listener)
    print(to_csv(scored), end="")
    if scorer.meter:
        say(f"Calls: {wording.bill(scorer.meter.used)}.")
    if failed := int(scored["score"].isna().sum()):
        say(f"{failed} of {len(scored)} responses got no score. The error column says why.")
        raise typer.Exit(1)
