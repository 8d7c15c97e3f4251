"""The flags that several commands share."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from xai_core.base.errors import XaiError
from xai_core.data.intake import SimilarIds
from xai_core.files.incoming import ImportChoices
from xai_core.files.roles import KINDS as ROLES
from xai_core.scorers.kinds import CHOOSABLE_KINDS

Sources = Annotated[
    list[str], typer.Argument(help="A project's name, or the files to import as one project.")
]
ScorerName = Annotated[
    str | None,
    typer.Option("--scorer", help="The name of a saved scorer, or of a column of imported scores."),
]
Anonymous = Annotated[
    bool,
    typer.Option("--anonymous", help="Leave out candidates' ids and words, and raters' names."),
]
TablesFile = Annotated[
    Path | None, typer.Option("--tables", help="Also write the tables to this .xlsx or .zip file.")
]
Scheduler = Annotated[
    str | None, typer.Option(help="The address of a Dask scheduler, to run the work there.")
]
TrialOnly = Annotated[
    bool, typer.Option("--dry-run", help="Only test the scorer, and say what a run would cost.")
]
CostOnly = Annotated[bool, typer.Option("--dry-run", help="Only say what a run would cost.")]


def _scorer_flag(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="Choosing a scorer")


def _reading_flag(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="Reading the answers")


Interviewers = Annotated[
    list[str] | None, _reading_flag("An interviewer's name in a transcript. Repeat it for each.")
]


@dataclass(frozen=True)
class ScorerFlags:
    """The flags that describe a scorer."""

    rubric: Annotated[
        Path | None, _scorer_flag("The rubric: a text, Word, Excel, PDF, JSON or YAML file.")
    ] = None
    accept_rubric: Annotated[
        bool, _scorer_flag("Take the reading of the rubric that an error offered.")
    ] = False
    question: Annotated[str, _scorer_flag("The interview question, if the rubric lacks it.")] = ""
    model: Annotated[
        str | None, _scorer_flag("A Hugging Face id, a folder, or an API's model, as openai:NAME.")
    ] = None
    dimension: Annotated[
        str | None,
        _scorer_flag("The rubric's dimension to score. Default: the first; in a project, all."),
    ] = None
    kind: Annotated[
        str | None,
        _scorer_flag(
            f"How the model is used: {', '.join(CHOOSABLE_KINDS)}. Default: as suits the model."
        ),
    ] = None
    prompt: Annotated[Path | None, _scorer_flag("Your own prompt, as a text file.")] = None
    settings: Annotated[
        Path | None, _scorer_flag("More scorer options, as a TOML file. See docs/models.md.")
    ] = None

    @property
    def describes_a_scorer(self) -> bool:
        return bool(self.rubric or self.model or self.settings or self.kind)


@dataclass(frozen=True)
class TableFlags:
    """The flags that say how a table of answers is read."""

    response_column: Annotated[
        str | None, _reading_flag("The column of answers. Default: guessed from the headings.")
    ] = None
    id_column: Annotated[
        str | None,
        _reading_flag("The column of candidates' ids. Default: guessed from the headings."),
    ] = None
    column: Annotated[
        list[str] | None,
        _reading_flag(
            'What a column holds, as in "Site=group" or "A1=rating, item=Q1, dimension=Care, '
            f'rater=Ann". Repeat it for each column. The roles are: {", ".join(ROLES)}.'
        ),
    ] = None
    sheet: Annotated[
        str | None,
        _reading_flag("The workbook's sheet to read. Default: all sheets that belong together."),
    ] = None
    encoding: Annotated[
        str | None, _reading_flag("The encoding of files that are not UTF-8, as windows-1252.")
    ] = None
    missing: Annotated[
        list[str] | None, _reading_flag("A code that stands for no value, such as 99.")
    ] = None
    interviewer: Interviewers = None
    split: Annotated[
        bool | None,
        _reading_flag(
            "Split each interview into its questions. Default: only if it has a file to itself."
        ),
    ] = None

    def import_choices(self) -> ImportChoices:
        return ImportChoices(
            columns=dict(map(_column_and_role, self.column or ())),
            response_column=self.response_column,
            id_column=self.id_column,
            sheet=self.sheet,
            encoding=self.encoding,
            missing=self.missing or (),
            interviewers=self.interviewer or (),
            split=self.split,
        )


@dataclass(frozen=True)
class ImportFlags(TableFlags):
    """The flags that say how files are read into a project."""

    similar_ids: Annotated[
        SimilarIds | None, _reading_flag("Whether ids such as 1 and 001 are the same person.")
    ] = None


def _column_and_role(flag: str) -> tuple[str, str]:
    # A column's name may hold an equals sign too.
    parts = re.fullmatch(rf"(?is)(.+?)=\s*((?:{'|'.join(ROLES)})\s*(?:[,;].*)?)", flag)
    if not parts:
        raise XaiError(f"Write --column as NAME=ROLE, where ROLE is one of: {', '.join(ROLES)}.")
    return parts[1].strip(), parts[2]


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Makes a flag of each field of a parameter that is a dataclass, which Typer cannot do."""
    groups: dict[str, Any] = {}
    flags: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            flags += inspect.signature(groups[name]).parameters.values()
        else:
            flags.append(parameter)

    @wraps(command)
    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values)

    signature = inspect.Signature([flag.replace(kind=flag.KEYWORD_ONLY) for flag in flags])
    run.__signature__ = signature  # type: ignore[attr-defined]
    return run
