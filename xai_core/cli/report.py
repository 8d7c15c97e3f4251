"""rubric-lens report"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from xai_core.base.errors import XaiError
from xai_core.base.names import listed
from xai_core.cli import flags
from xai_core.cli.output import require_writable, say, say_warnings, write_report
from xai_core.cli.running import run_plans
from xai_core.cli.subject import open_subject
from xai_core.data.results import SCORING, USUAL
from xai_core.files.export import write_file
from xai_core.scorers.pool import ScorerPool

# The store and the charts are slow to import, so they wait until this command is run.
if TYPE_CHECKING:
    from xai_core.data.evidence import Evidence

_CALLS_AN_AUDITED_ANSWER = 40


def report_command(
    sources: flags.Sources,
    *,
    out: Annotated[Path, typer.Option(help="The HTML file to write.")] = Path("report.html"),
    tables: flags.TablesFile = None,
    scorer: flags.ScorerName = None,
    anonymous: flags.Anonymous = False,
    item: Annotated[str | None, typer.Option(help="Report on this item. Default: all.")] = None,
    cut: Annotated[float | None, typer.Option(help="A pass mark for this report alone.")] = None,
    explain: Annotated[
        int, typer.Option(min=0, help="Also explain this many answers, word by word.")
    ] = 0,
    audit: Annotated[
        int, typer.Option(min=0, help="Also look for influences, with 40 times this many calls.")
    ] = 0,
    rewards: Annotated[
        int,
        typer.Option(min=0, help="Also look for influences, with this many calls per dimension."),
    ] = 0,
    same_as: Annotated[
        str | None,
        typer.Option(help="Check that the scorer is the one that made this column of scores."),
    ] = None,
    response: Annotated[
        str | None, typer.Option(help="Write only one page, on this candidate's answer.")
    ] = None,
    scheduler: flags.Scheduler = None,
    scorer_flags: flags.ScorerFlags,
    import_flags: flags.ImportFlags,
) -> None:
    """Score the answers that have no score yet, and write a report on the scorer."""
    from xai_core.projects import Evaluation, ScoreSource

    if anonymous and response:
        raise XaiError("A page on one response shows its text, so it cannot be --anonymous.")
    require_writable(out, tables=tables)
    project, source = open_subject(sources, scorer, scorer_flags, import_flags, item)
    stored = project.interview
    interview = stored.read() if cut is None else stored.read_with_pass_mark(cut)
    evidence = ScoreSource(source).evidence(interview, item, scorer_flags.dimension)
    if response:
        write_file(out, _one_page(evidence, response, scheduler))
        print(out)
        return

    failed = _make_missing_results(evidence, explain, audit, rewards, same_as, scheduler)
    evidence = ScoreSource(source).evidence(interview, item, scorer_flags.dimension)
    write_report(Evaluation(evidence).report(anonymous=anonymous), out, tables)
    say_warnings(Evaluation(evidence).warnings())
    print(out)
    raise typer.Exit(bool(failed or evidence.tally.failed))


def _make_missing_results(
    evidence: "Evidence",
    explain: int,
    audit: int,
    rewards: int,
    same_as: str | None,
    scheduler: str | None,
) -> int:
    """Returns how many of them failed."""
    from xai_core.projects import (
        Evaluation,
        explain_and_test_steps,
        plan_over,
        review_plan,
        scoring_plan,
    )

    if evidence.scorer is None:
        if explain or audit or rewards or same_as:
            raise XaiError("Scores that were made elsewhere cannot be explained or audited.")
        return 0
    dimensions = evidence.dimensions
    plans = [scoring_plan(dimensions)]
    if same_as:
        plans.append(Evaluation(evidence).rescoring_plan(same_as))
    steps = explain_and_test_steps(["leave_one_out"], "word")
    plans.append(plan_over(dimensions, steps, evidence.unseen, explain))
    if calls := _CALLS_AN_AUDITED_ANSWER * audit + rewards * len(evidence.by_dimension):
        plan = review_plan(calls, checks=["influences"])
        plans.append(plan.model_copy(update={"dimension_ids": plans[0].dimension_ids}))
    return run_plans(evidence.scorer, plans, scheduler, ScorerPool())


def _one_page(evidence: "Evidence", candidate: str, scheduler: str | None) -> str:
    from xai_core.projects import ProjectScorer, plan_over, reopen_explanation
    from xai_core.views.answer.explanation_page import one_page

    rows = evidence.rows[evidence.rows.candidate == candidate]
    if not evidence.scorer:
        raise XaiError("Imported scores cannot be explained. Name a scorer with --scorer.")
    if rows.empty:
        raise XaiError(f"No answer has the id “{candidate}”. Give a candidate's id.")
    if rows.response_id.nunique() > 1:
        raise XaiError(f"“{candidate}” answered several questions. Choose one with --item.")
    response_id = int(rows.response_id.iloc[0])
    item = rows["item"].iloc[0]
    dimension, *others = (each for each in evidence.dimensions if each.item == item)
    if others:
        other_names = listed(other.name for other in others)
        say(f"Note: explaining “{dimension.name}”. Use --dimension for: {other_names}.")
    plan = plan_over([dimension], [SCORING, USUAL], [response_id])
    run_plans(evidence.scorer, [plan], scheduler, ScorerPool())

    result = ProjectScorer(evidence.scorer).records.result_for(USUAL, dimension, response_id)
    if result is None or result.error:
        reason = result.error if result else "It has no rubric."
        raise XaiError(f"“{candidate}” could not be explained. {reason}")
    return one_page(reopen_explanation(result.id).answer)
