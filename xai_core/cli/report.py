"""rubric-lens report"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from xai_core.base.errors import XaiError
from xai_core.cli.options import (
    Chosen,
    DimensionName,
    KindName,
    Model,
    PromptFile,
    Question,
    RubricFile,
    Scheduler,
    SettingsFile,
    announce,
    choose_scorer,
    progress_bar,
    say,
)
from xai_core.files.export import to_csv_zip, to_excel, write_file
from xai_core.scorers import is_remote, with_kind

if TYPE_CHECKING:
    from xai_core.cohort.evidence import Evidence
    from xai_core.cohort.plans import Plan
    from xai_core.store.tables import Project, SavedScorer


def report_command(
    source: Annotated[
        str, typer.Argument(help="A project's name, or a file of responses to import as one.")
    ],
    out: Annotated[Path, typer.Option(help="The HTML file to write.")] = Path("report.html"),
    tables: Annotated[Path | None, typer.Option(help="Also write tables: .xlsx or .zip.")] = None,
    scorer: Annotated[
        str | None, typer.Option(help="A saved scorer, or a column of scores made elsewhere.")
    ] = None,
    item: Annotated[str | None, typer.Option(help="Default: all items.")] = None,
    cut: Annotated[float | None, typer.Option(help="The cut score. Default: the median.")] = None,
    explain: Annotated[int, typer.Option(min=0, help="Explain this many, word by word.")] = 0,
    audit: Annotated[int, typer.Option(min=0, help="Audit this many responses.")] = 0,
    response: Annotated[
        str | None, typer.Option(help="Write one page on the response with this id instead.")
    ] = None,
    rubric: RubricFile = None,
    question: Question = "",
    model: Model = None,
    dimension: DimensionName = None,
    kind: KindName = None,
    prompt: PromptFile = None,
    settings: SettingsFile = None,
    scheduler: Scheduler = None,
) -> None:
    """Score what is not yet scored, and write the evidence on a scorer. It resumes."""
    from xai_core.cohort.evidence import Cohort, Evidence
    from xai_core.store import projects
    from xai_core.views.report import report_html, report_tables, sections_of

    if tables and tables.suffix.lower() not in (".xlsx", ".zip"):
        raise XaiError("Name the tables' file .xlsx for Excel, or .zip for CSV files.")
    if lost := [path for path in (out, tables) if path and not path.parent.is_dir()]:
        raise XaiError(f"Cannot write {lost[0]}: its folder does not exist.")
    chosen = None
    if rubric or model or settings:
        flags = {"model": model, "dimension": dimension, "kind": kind}
        chosen = choose_scorer(rubric, question, prompt, settings, **flags)
    project = _project_for(source, chosen, item)
    cohort = Cohort(project.id)
    if cohort.table.empty or (item and item not in set(cohort.table["item"])):
        raise XaiError(f"{project.name} has no responses" + f" to “{item}”" * bool(item) + ".")
    sources: dict[str, SavedScorer | str] = {s.name: s for s in projects.scorers_of(project.id)}
    sources |= {name: name for name in cohort.outside}
    if chosen and not scorer:
        picked: SavedScorer | str = projects.save_scorer(project.id, with_kind(*chosen))
    elif scorer in sources or (len(sources) == 1 and not scorer):
        picked = sources[scorer or next(iter(sources))]
    else:
        names = "; ".join(sources) or "none yet"
        raise XaiError(f"Choose a scorer with --rubric or --model, or with --scorer from: {names}.")
    raters = cohort.raters_for(None if isinstance(picked, str) else picked.settings.dimension)

    def evidence() -> Evidence:
        return Evidence(cohort, picked, item, raters, cut)

    if response:
        write_file(out, _one_page(evidence(), response, scheduler))
    else:
        _complete(evidence(), explain, audit, scheduler)
        sections = sections_of(found := evidence())
        write_file(out, report_html(project, found, sections))
        if tables:
            pack = to_excel if tables.suffix.lower() == ".xlsx" else to_csv_zip
            write_file(tables, pack(report_tables(found, sections)))
    print(out)


def _project_for(source: str, chosen: Chosen | None, item: str | None) -> "Project":
    from xai_core.files.responses import entries_in, read_with_layout
    from xai_core.store import projects, responses

    if (path := Path(source)).is_file():
        entries, problems = entries_in(*read_with_layout(path))
        for row, problem in problems:
            say(f"Row {row}: {problem}")
        project = responses.project_holding(path.name, entries)
        say(f"Its responses and results are kept in the project “{project.name}”.")
    else:
        project = projects.project_named(source)
    if chosen and chosen.rubric:
        for name in [item] if item else responses.item_counts(project.id):
            projects.set_rubric(project.id, name, chosen.rubric)
    return project


def _complete(evidence: "Evidence", explain: int, audit: int, scheduler: str | None) -> None:
    from xai_core.cohort.agreement import explaining, testing
    from xai_core.cohort.plans import SCORING, audit_plan, plan_over
    from xai_core.text.edits import EDITS

    if evidence.scorer is None:
        if explain or audit:
            raise XaiError("Scores that were made elsewhere cannot be explained or audited.")
        return
    by_word = [explaining("leave_one_out", "word"), testing("leave_one_out", "word")]
    plans = {
        "Scoring": plan_over(evidence.rows.index, [SCORING]),
        "Explaining": plan_over(evidence.counted_ids, by_word, explain),
        "Auditing": audit_plan(evidence.counted_ids, list(EDITS), audit),
    }
    for title, plan in plans.items():
        _run(evidence, plan, title, scheduler)


def _run(evidence: "Evidence", plan: "Plan", title: str, scheduler: str | None) -> None:
    from xai_core.cohort.executors import workers_at
    from xai_core.cohort.plans import estimate, missing, run_plan
    from xai_core.cohort.steps import kept_scorer

    saved = evidence.scorer
    if not (saved and any(missing(saved, plan).values())):
        return
    if is_remote(saved.settings):
        expected = estimate(saved, plan)
        rubric = next((row.rubric for row in evidence.cohort.rubrics.values()), None)
        chosen = Chosen(rubric, saved.settings)
        announce(chosen, kept_scorer(*chosen), expected.sample, expected.calls, dry_run=False)
    with workers_at(scheduler) as workers, progress_bar(title) as listener:
        if failed := run_plan(saved, plan, workers, on_progress=listener):
            say(f"{failed:,} results could not be made. The report counts them.")


def _one_page(evidence: "Evidence", key: str, scheduler: str | None) -> str:
    from xai_core.cohort.plans import USUAL, plan_over
    from xai_core.store import results
    from xai_core.views.explanation_page import one_page

    ids = list(evidence.rows.index[evidence.rows["id"] == key])
    if len(ids) != 1 or not evidence.scorer:
        raise XaiError(f"One page needs a scorer and one response; {len(ids)} have the id “{key}”.")
    _run(evidence, plan_over(ids, [USUAL]), "Explaining", scheduler)
    made = results.result_for(evidence.scorer.id, int(ids[0]), USUAL.kind, USUAL.variant)
    if made is None or made.error:
        raise XaiError(f"“{key}” could not be explained. {made.error if made else ''}")
    explanation, _, rubric, _ = results.reopen(made.id)
    return one_page(explanation, rubric.rubric.question if rubric else "")
