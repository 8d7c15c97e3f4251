"""What `report` and `review` are about: a project or some files, and one scorer in it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from xai_core.base.errors import XaiError
from xai_core.base.names import listed, one_named
from xai_core.cli.flags import ImportFlags, ScorerFlags
from xai_core.cli.output import say, say_notes
from xai_core.cli.scorer_choice import (
    ChosenScorer,
    choose_scorer_for_project,
    require_rubric_if_default,
)
from xai_core.data.intake import Imported
from xai_core.data.interview import SavedScorer
from xai_core.files.existing_items import ExistingItems
from xai_core.files.incoming import ImportChoices, Incoming
from xai_core.rubric import Rubric
from xai_core.scorers import with_kind

# The store is slow to import, so it waits until a command is run.
if TYPE_CHECKING:
    from xai_core.projects import Project

_MOST_PROBLEMS = 50
_HOW_TO_ADD = "Add one with --rubric or --model on the review or report command."


class ScorerInProject(NamedTuple):
    """A scorer, or a column of imported scores, in its project."""

    project: "Project"
    source: SavedScorer | str


def open_subject(
    sources: Sequence[str],
    name: str | None,
    scorer_flags: ScorerFlags,
    import_flags: ImportFlags,
    item: str | None = None,
) -> ScorerInProject:
    """`name` chooses a scorer that the project has. A rubric among the flags is for `item`, or for
    the items that have none.
    """
    from xai_core.projects import Project

    chosen = choose_scorer_for_project(scorer_flags, import_flags.encoding)
    rubric = chosen.rubric if chosen else None
    choices = replace(import_flags.import_choices(), similar_ids=import_flags.similar_ids)
    if len(sources) > 1 or Path(sources[0]).is_file():
        incoming = _read_files(sources, choices, rubric, scorer_flags.dimension)
        project = _project_for(incoming, rubric, item)
        name = _name_of_scores(incoming, name) if name else None
    elif choices != ImportChoices():
        raise XaiError(
            f"There is no file “{sources[0]}”. If that is a project's name, leave out the flags "
            "for reading the answers."
        )
    else:
        project = Project.open(sources[0])
        if rubric:
            _give_rubric(project, rubric, item)
    if chosen and not name:
        return ScorerInProject(project, _keep_scorer(project, chosen))
    return ScorerInProject(project, source_named(project, name))


def source_named(project: "Project", name: str | None) -> SavedScorer | str:
    """The name may be left out where the project has only one."""
    sources = project.scorers.sources()
    if name or len(sources) == 1:
        return one_named(name or next(iter(sources)), sources, "scorer")
    if not sources:
        raise XaiError(f"The project “{project.name}” has no scorer yet. {_HOW_TO_ADD}")
    raise XaiError(f"Say which scorer is meant, with --scorer and one of: {listed(sources)}.")


def _read_files(
    sources: Sequence[str], choices: ImportChoices, rubric: Rubric | None, dimension: str | None
) -> Incoming:
    rated_dimension = rubric.dimension(dimension).name if rubric and dimension else None
    choices = replace(choices, rubric=rubric, dimension=rated_dimension, accept_unclear=True)
    return Incoming.read([Path(source) for source in sources], choices, ExistingItems())


def _name_of_scores(incoming: Incoming, name: str) -> str:
    """A column's own name stands for the scores that it is one of."""
    for layout in incoming.layouts.values():
        if name in layout and layout[name].kind == "outside":
            return layout[name].by or name
    return name


def _project_for(incoming: Incoming, rubric: Rubric | None, item: str | None) -> "Project":
    from xai_core.projects import Project

    intake = incoming.intake
    project = Project.for_intake(incoming.name, intake)
    answered = {answer.item: answer.item for answer in intake.answers}
    item_names = [one_named(item, answered, "item")] if item else list(answered)
    for name in item_names:
        if rubric and name not in intake.rubrics:
            project.set_rubric(rubric, item=name)
    _say_what_came(project.imports.take_in(intake))
    say(f"The responses and results are kept in the project “{project.name}”.")
    return project


def _say_what_came(imported: Imported) -> None:
    for place, problem in imported.problems[:_MOST_PROBLEMS]:
        say(f"{place}: {problem}")
    if (more := len(imported.problems) - _MOST_PROBLEMS) > 0:
        say(f"There are {more:,} more problems. The Import page lists them all.")
    say_notes(imported.notes)


def _give_rubric(project: "Project", rubric: Rubric, item_name: str | None) -> None:
    """Of several items, only one that is named has its rubric replaced."""
    from xai_core.projects import reads_alike

    items = project.items.all()
    if item_name:
        items = [one_named(item_name, {item.name: item for item in items}, "item")]
    unchanged = []
    for item in items:
        if reads_alike(item.rubric, rubric):
            continue
        if item.rubric and len(items) > 1:
            unchanged.append(item.name)
        else:
            project.set_rubric(rubric, item=item.name)
    if unchanged:
        say(f"Note: these keep their own rubric: {listed(unchanged)}. Add --item to replace one.")


def _keep_scorer(project: "Project", chosen: ChosenScorer) -> SavedScorer:
    has_rubric = any(dimension.rubric for dimension in project.items.dimensions())
    require_rubric_if_default(chosen.settings, has_rubric=has_rubric)
    return project.scorers.keep(with_kind(chosen.settings, has_rubric=has_rubric))
