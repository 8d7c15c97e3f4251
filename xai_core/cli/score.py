"""rubric-lens score"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from xai_core.base.errors import ScoringError, Unavailable, XaiError
from xai_core.base.names import counted, listed, unused_name
from xai_core.base.progress import Progress
from xai_core.cli.options import (
    ChosenScorer,
    Columns,
    DimensionName,
    DryRun,
    IdColumn,
    Interviewers,
    KindName,
    MissingCodes,
    Model,
    PromptFile,
    Question,
    ResponseColumn,
    RubricFile,
    SettingsFile,
    Sheet,
    Split,
    announce,
    choose_scorer,
    layout_from,
    progress_bar,
    say,
    say_which_dimension,
)
from xai_core.files.export import to_csv
from xai_core.files.layout import Known
from xai_core.files.responses import as_frame
from xai_core.files.roles import columns_of
from xai_core.files.sources import read_for_import, with_questions
from xai_core.files.transcripts import transcripts_in
from xai_core.scorers.base import Scorer, Verdict
from xai_core.scorers.pool import ScorerPool
from xai_core.scorers.protocols import Billed
from xai_core.scorers.versions import distinct, mixed_warning
from xai_core.text.response import PLAIN_SEGMENT, Response, Segment
from xai_core.text.transcript import as_turns, guesses_note
from xai_core.views import wording

_STRIDES_PER_STEP = 4
_INTERRUPTED = 130
_NOT_REACHED = ScoringError("The run was stopped before this row.")
_NO_ANSWER = ScoringError("The answer is missing.")


class Asked(NamedTuple):
    text: str
    dimension: str | None


def score_command(
    file: Annotated[Path, typer.Argument(help="Responses: a table, a transcript or a zip.")],
    rubric: RubricFile = None,
    question: Question = "",
    model: Model = None,
    dimension: DimensionName = None,
    kind: KindName = None,
    prompt: PromptFile = None,
    settings: SettingsFile = None,
    dry_run: DryRun = False,
    response_column: ResponseColumn = None,
    id_column: IdColumn = None,
    column: Columns = None,
    sheet: Sheet = None,
    missing: MissingCodes = None,
    interviewer: Interviewers = None,
    split: Split = None,
) -> None:
    """Score a file of responses, and print it as CSV with the scores added."""
    askers = interviewer or []
    table = read_for_import(file, sheet, response_column, related=False, interviewers=askers)
    table = with_questions(table, split, askers)
    layout = layout_from(table, Known(), column, response_column, id_column)
    if not (answers := columns_of(layout, "answer")):
        raise XaiError(f"Say with --response-column which holds the answers: {listed(layout)}.")
    spoken = [own for name in answers for own in transcripts_in(table, name, askers)]
    for note in (*table.notes, *guesses_note(spoken)):
        say(f"Note: {note}")
    named = [n for n in columns_of(layout, "candidate") if id_column or column]
    only = answers[0] if len(answers) == 1 else None
    frame = as_frame(table, only, next(iter(named), None), as_typed=True)
    chosen = choose_scorer(
        rubric, question, prompt, settings, model=model, dimension=dimension, kind=kind
    )
    dimensions = [chosen.settings.dimension] * len(frame)
    by_row = columns_of(layout, "dimension")
    if by_row and chosen.rubric and len(chosen.rubric.dimensions) > 1 and not dimensions[0]:
        dimensions = [chosen.rubric.dimension(cell).name for cell in table.column(by_row[0])]
    else:
        say_which_dimension(chosen)
    asked = {name: list(map(Asked, table.column(name), dimensions)) for name in answers}
    every = dict.fromkeys(one for own in asked.values() for one in own)
    # A wide file or a form leaves a cell empty where a question was not answered.
    codes = {*(missing or ()), *[""] * (len(answers) > 1 or bool(table.own))}
    outcomes: dict[Asked, Verdict | ScoringError] = {
        one: _NO_ANSWER for one in every if one.text.strip() in codes
    }
    pool, waiting = ScorerPool(), [one for one in every if one not in outcomes]
    stopped: BaseException | None = None
    try:
        for one, outcome in _as_scored(waiting, chosen, pool, askers, dry_run=dry_run):
            outcomes[one] = outcome
    except (KeyboardInterrupt, Unavailable) as error:
        if len(outcomes) + len(waiting) == len(every):
            raise
        stopped = error
    failed = 0
    for name, own in asked.items():
        found = [outcomes.get(one, _NOT_REACHED) for one in own]
        failed += sum(isinstance(o, ScoringError) and o is not _NO_ANSWER for o in found)
        score, reason = (f"{name} " * (len(answers) > 1) + part for part in ("score", "error"))
        frame = frame.rename(columns={new: f"{new} (file)" for new in (score, reason)})
        frame[score] = [None if isinstance(o, ScoringError) else round(o.score, 6) for o in found]
        frame[reason] = [str(o) if isinstance(o, ScoringError) else "" for o in found]
        if any(reasons := [o.rationale if isinstance(o, Verdict) else "" for o in found]):
            frame[unused_name(score.removesuffix("score") + "rationale", frame)] = reasons
    served = distinct(o.served for o in outcomes.values() if isinstance(o, Verdict))
    if mixed := mixed_warning(served, "scores"):
        say(f"Warning: {mixed}")
    print(to_csv(frame), end="")
    if pool.meter.used.requests:
        say(f"Calls: {wording.bill(pool.meter.used)}.")
    if failed:
        total = len(frame) * len(answers)
        say(f"{failed} of {counted(total, 'response')} got no score. The error column says why.")
    if isinstance(stopped, XaiError):
        raise stopped
    raise typer.Exit(_INTERRUPTED if stopped else bool(failed))


def _work_of(
    waiting: list[Asked], scorers: dict[str | None, Scorer]
) -> list[tuple[Scorer, list[Response], int]]:
    """Dimensions that share their replies count once."""
    groups: dict[str | None, tuple[Scorer, set[str]]] = {}
    for text, name in waiting:
        own = scorers[name].underlying
        shared = own.judge.purchase if isinstance(own, Billed) else name
        groups.setdefault(shared, (scorers[name], set()))[1].add(text)
    return [
        (scorer, [(Segment(PLAIN_SEGMENT, text),) for text in sorted(texts)], len(texts))
        for scorer, texts in groups.values()
    ]


def _as_scored(
    waiting: list[Asked],
    chosen: ChosenScorer,
    pool: ScorerPool,
    askers: list[str],
    *,
    dry_run: bool,
) -> Iterator[tuple[Asked, Verdict | ScoringError]]:
    scorers = {
        name: pool.scorer(chosen.rubric, chosen.settings.model_copy(update={"dimension": name}))
        for name in dict.fromkeys(one.dimension for one in waiting)
    }
    if scorers:
        announce(chosen, _work_of(waiting, scorers), dry_run=dry_run)
    with progress_bar("Scoring") as listener:
        done = 0
        for name, scorer in scorers.items():
            usable = {}
            # Like lengths share a batch, which saves padding.
            for one in sorted(
                (o for o in waiting if o.dimension == name), key=lambda o: len(o.text)
            ):
                try:
                    usable[one] = as_turns(one.text, askers)
                except XaiError as error:
                    yield one, ScoringError(str(error))
            order, step = list(usable), _STRIDES_PER_STEP * scorer.stride
            for some in (order[start : start + step] for start in range(0, len(order), step)):
                for index, outcome in scorer.as_ready([(usable[one], 0) for one in some]):
                    yield some[index], outcome
                    listener(Progress(done := done + 1, len(waiting)))
