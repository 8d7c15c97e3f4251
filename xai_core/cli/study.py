"""rubric-lens study"""

from pathlib import Path
from typing import Annotated

import typer

from xai_core.cli.flags import Scheduler
from xai_core.cli.output import say, staged_progress_bar
from xai_core.files.plain import read_text


def study_command(
    config: Annotated[Path, typer.Argument(help="A study's TOML file. See docs/training.md.")],
    data: Annotated[
        Path | None,
        typer.Option(help="The folder of data files. Default: the study file's folder."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The CSV file to write. Default: where the dashboard looks.")
    ] = None,
    scheduler: Scheduler = None,
) -> None:
    """Train scorers in several ways, and compare their explanations. A stopped run resumes."""
    from xai_core.jobs.workers import workers_at
    from xai_core.study.config import Study
    from xai_core.study.running import run_study
    from xai_core.study.saved import save_study

    study = Study.from_toml(read_text(config))
    data = data or config.parent
    out = out or save_study(config.stem, study, data)
    with workers_at(scheduler) as workers, staged_progress_bar() as monitor:
        failures = run_study(study, data, out, workers, monitor)
    for failure in failures:
        say(f"Failed: {failure}")
    if out.exists():
        print(out)
    raise typer.Exit(bool(failures))
