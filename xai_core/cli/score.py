"""rubric-lens score"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from xai_core.base.errors import ScoringError, Unavailable, XaiError
from xai_core.base.names import counted, folded, listed, unused_name
from xai_core.base.progress import Progress
from xai_core.base.shuffling import lot_of
from xai_core.cli.flags import ScorerFlags, TableFlags, TrialOnly
from xai_core.cli.output import progress_bar, say, say_notes
from xai_core.cli.running import announce
from xai_core.cli.scorer_choice import ChosenScorer, choose_scorer, say_which_dimension
from xai_core.files.export import to_csv
from xai_core.files.incoming import Incoming
from xai_core.files.responses import as_frame
from xai_core.files.roles import Layout, columns_of
from xai_core.files.table import FileTable
from xai_core.files.transcripts import transcripts_in
from xai_core.jobs.cost import estimate_scoring
from xai_core.scorers.base import Scorer, Verdict
from xai_core.scorers.pool import ScorerPool
from xai_core.scorers.versions import distinct, mixed_warning
from xai_core.text.response import PLAIN_SEGMENT, Segment
from xai_core.text.transcript import as_turns, guesses_note
from xai_core.views.words import wording

if TYPE_CHECKING:
    import pandas as pd

_STRIDES_PER_STEP = 4
_INTERRUPTED = 130
_NOT_REACHED = ScoringError("The run was stopped before this row.")
_NO_ANSWER = ScoringError("The answer is missing.")


class TextToScore(NamedTuple):
    """One text to score on one dimension, however many cells hold it."""

    text: str
    dimension: str | None


Outcome = Verdict | ScoringError


def score_command(
    file: Annotated[Path, typer.Argument(help="The answers: a table, a transcript or a zip.")],
    *,
    dry_run: TrialOnly = False,
    scorer_flags: ScorerFlags,
    table_flags: TableFlags,
) -> None:
    """Score a file of answers, and print it as CSV with the scores added."""
    table, layout, frame = _read_answers(file, table_flags)
    chosen = choose_scorer(scorer_flags, table_flags.encoding)
    dimensions = _dimension_of_each_row(table, layout, chosen)
    tasks = {
        name: list(map(TextToScore, table.column(name), dimensions))
        for name in columns_of(layout, "answer")
    }
    outcomes = _unanswered(table, tasks, table_flags.missing or [])
    waiting = _by_candidate(table, layout, tasks, set(outcomes))

    pool = ScorerPool()
    interviewers = table_flags.interviewer or []
    scored: dict[TextToScore, Outcome] = {}
    stopped: BaseException | None = None
    try:
        for task, outcome in _as_scored(waiting, chosen, pool, interviewers, dry_run=dry_run):
            scored[task] = outcome
    except (KeyboardInterrupt, Unavailable) as error:
        # What is scored so far is still printed.
        if not scored:
            raise
        stopped = error

    outcomes |= scored
    columns = {
        name: [outcomes.get(task, _NOT_REACHED) for task in cells] for name, cells in tasks.items()
    }
    served = distinct(each.served for each in scored.values() if isinstance(each, Verdict))
    if mixed := mixed_warning(served, "scores"):
        say(f"Warning: {mixed}")
    print(to_csv(_with_outcomes(frame, columns)), end="")
    if pool.meter.used.requests:
        say(f"Calls: {wording.bill(pool.meter.used)}.")
    failed = _say_what_failed([outcome for cells in columns.values() for outcome in cells])
    if isinstance(stopped, XaiError):
        raise stopped
    raise typer.Exit(_INTERRUPTED if stopped else bool(failed))


def _read_answers(file: Path, flags: TableFlags) -> "tuple[FileTable, Layout, pd.DataFrame]":
    """The table, what each column holds, and the rows to print."""
    # No ratings are read here, so the codes for no value only apply to answers, later.
    choices = replace(flags.import_choices(), missing=())
    incoming = Incoming.of_one_table(file, choices)
    table = incoming.tables[file.name]
    layout = incoming.layouts[file.name]
    answer_columns = columns_of(layout, "answer")
    if not answer_columns:
        raise XaiError(
            "No column is clearly the answers. Name it with --response-column, from: "
            f"{listed(layout)}."
        )
    transcripts = [
        transcript
        for name in answer_columns
        for transcript in transcripts_in(table, name, choices.interviewers)
    ]
    say_notes([*table.notes, *guesses_note(transcripts)])

    only_answer_column = answer_columns[0] if len(answer_columns) == 1 else None
    id_columns = columns_of(layout, "candidate") if flags.id_column or flags.column else []
    frame = as_frame(table, only_answer_column, next(iter(id_columns), None), as_typed=True)
    return table, layout, frame


def _unanswered(
    table: FileTable, tasks: Mapping[str, list[TextToScore]], missing_codes: list[str]
) -> dict[TextToScore, Outcome]:
    no_answers = set(missing_codes)
    # A wide file or a form leaves a cell empty where a question was not answered.
    if len(tasks) > 1 or table.bookkeeping:
        no_answers.add("")
    every_task = (task for cells in tasks.values() for task in cells)
    return {task: _NO_ANSWER for task in every_task if task.text.strip() in no_answers}


def _dimension_of_each_row(
    table: FileTable, layout: Layout, chosen: ChosenScorer
) -> list[str | None]:
    by_row = columns_of(layout, "dimension")
    rubric = chosen.rubric
    if by_row and rubric and len(rubric.dimensions) > 1 and not chosen.settings.dimension:
        return [rubric.dimension(cell).name for cell in table.column(by_row[0])]
    say_which_dimension(chosen)
    return [chosen.settings.dimension] * len(table.rows)


def _by_candidate(
    table: FileTable,
    layout: Layout,
    tasks: Mapping[str, list[TextToScore]],
    left_out: set[TextToScore],
) -> list[list[TextToScore]]:
    """Each candidate's tasks, in the order in which candidates are scored. A task that several
    share comes with the first of them.
    """
    id_columns = [table.column(name) for name in columns_of(layout, "candidate")]
    of_candidate: dict[str, list[TextToScore]] = {}
    for number, row in enumerate(zip(*tasks.values(), strict=True)):
        key = next((ids[number] for ids in id_columns if ids[number].strip()), None)
        # A row's place in the file must decide nothing, so one without an id goes by its texts.
        candidate = folded(key or " ".join(task.text for task in row))
        of_candidate.setdefault(candidate, []).extend(row)
    taken = set(left_out)
    in_order = []
    for candidate in sorted(of_candidate, key=lot_of):
        new_tasks = set(of_candidate[candidate]) - taken
        taken |= new_tasks
        in_order.append(sorted(new_tasks, key=lambda task: (task.text, task.dimension or "")))
    return in_order


def _with_outcomes(
    frame: "pd.DataFrame", columns: Mapping[str, Sequence[Outcome]]
) -> "pd.DataFrame":
    for name, outcomes in columns.items():
        prefix = f"{name} " if len(columns) > 1 else ""
        added = {
            f"{prefix}score": [
                round(each.score, 6) if isinstance(each, Verdict) else None for each in outcomes
            ],
            f"{prefix}error": ["" if isinstance(each, Verdict) else str(each) for each in outcomes],
        }
        frame = frame.rename(columns={column: f"{column} (file)" for column in added})
        frame = frame.assign(**added)
        rationales = [each.rationale if isinstance(each, Verdict) else "" for each in outcomes]
        if any(rationales):
            frame[unused_name(f"{prefix}rationale", frame)] = rationales
    return frame


def _say_what_failed(outcomes: Sequence[Outcome]) -> int:
    failed = sum(isinstance(each, ScoringError) and each is not _NO_ANSWER for each in outcomes)
    if failed:
        responses = counted(len(outcomes), "response")
        say(f"{failed} of {responses} got no score. The error column says why.")
    return failed


def _as_scored(
    by_candidate: Sequence[list[TextToScore]],
    chosen: ChosenScorer,
    pool: ScorerPool,
    interviewers: list[str],
    *,
    dry_run: bool,
) -> Iterator[tuple[TextToScore, Outcome]]:
    waiting = [task for tasks in by_candidate for task in tasks]
    if not waiting:
        return
    scorers = {
        name: pool.scorer(chosen.rubric, chosen.settings.model_copy(update={"dimension": name}))
        for name in dict.fromkeys(task.dimension for task in waiting)
    }
    work = ((scorers[task.dimension], (Segment(PLAIN_SEGMENT, task.text),)) for task in waiting)
    announce(chosen, estimate_scoring(chosen.rubric, work), pool.meter, dry_run=dry_run)
    step_size = _STRIDES_PER_STEP * max(scorer.stride for scorer in scorers.values())
    with progress_bar("Scoring") as listener:
        done = 0
        for step in _steps(by_candidate, step_size):
            for name, scorer in scorers.items():
                tasks = [task for task in step if task.dimension == name]
                for task, outcome in _scored_by(scorer, tasks, interviewers):
                    yield task, outcome
                    done += 1
                    listener(Progress(done, len(waiting)))


def _steps(by_candidate: Sequence[list[TextToScore]], size: int) -> Iterator[list[TextToScore]]:
    """Whole candidates, with at least `size` tasks in all but the last."""
    step: list[TextToScore] = []
    for tasks in by_candidate:
        step += tasks
        if len(step) >= size:
            yield step
            step = []
    if step:
        yield step


def _scored_by(
    scorer: Scorer, tasks: Sequence[TextToScore], interviewers: list[str]
) -> Iterator[tuple[TextToScore, Outcome]]:
    readable = []
    draws = []
    for task in tasks:
        try:
            draws.append((as_turns(task.text, interviewers), 0))
        except XaiError as error:
            yield task, ScoringError(str(error))
        else:
            readable.append(task)
    for index, outcome in scorer.as_ready(draws):
        yield readable[index], outcome
