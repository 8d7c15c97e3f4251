"""rubric-lens check"""

import io
from pathlib import Path
from typing import Annotated

import typer

from xai_core.base.errors import XaiError
from xai_core.base.names import one_named
from xai_core.cli.options import say
from xai_core.cli.running import run_plans
from xai_core.files.plain import read_bytes, read_text
from xai_core.scorers import with_kind


def check_command(
    project: Annotated[str, typer.Argument(help="A project's name, or its exported file.")],
    scorer: Annotated[str, typer.Option(help="The saved scorer.")],
    prompt: Annotated[
        Path | None, typer.Option(help="Check it with this prompt, as its next version.")
    ] = None,
) -> None:
    """Run the pinned cases. It exits with 1 if any fails."""
    from xai_core.projects import archive, scorers
    from xai_core.projects.evidence import evidence_on, interview_of, pinned
    from xai_core.projects.plans import Plan
    from xai_core.projects.project import Project
    from xai_core.views.pinned import pins_table

    is_file = project.endswith(archive.SUFFIX)
    project_id = (
        archive.import_project(io.BytesIO(read_bytes(project)))
        if is_file
        else Project.open(project).id
    )
    saved = one_named(scorer, {own.title: own for own in scorers.scorers_of(project_id)}, "scorer")
    if prompt:
        settings = saved.settings.model_copy(update={"prompt": read_text(prompt)})
        saved = scorers.add_scorer(project_id, saved.name, with_kind(settings, has_rubric=True))
    evidence = evidence_on(interview_of(project_id), saved)
    if not pinned(evidence):
        raise XaiError(
            f"No case is pinned on what “{saved.title}” scores. Pin one on the Cohort page."
        )
    run_plans(saved, {"Checking": Plan(steps=(), pins=True)}, None)
    outcomes = pinned(evidence)
    print(pins_table(outcomes).to_string(index=False))
    failing = sum(not own.holds for own in outcomes)
    say(f"Failing: {failing:,} of {len(outcomes):,}.")
    raise typer.Exit(bool(failing))
