"""Projects, and the rubrics and scorers that they hold."""

from collections.abc import Container
from itertools import count

from sqlalchemy import select
from sqlalchemy.orm import Session

from xai_core.base.errors import XaiError
from xai_core.rubric import Rubric
from xai_core.scorers.settings import ScorerSettings
from xai_core.store.database import existing, reading, writing
from xai_core.store.tables import Project, RubricVersion, SavedScorer

INSTRUCTIONS = (
    "Read the question and the rubric. In each response, mark the words that raise or lower the "
    "score that you would give. Mark only what matters."
)


def all_projects() -> list[Project]:
    with reading() as session:
        return list(session.scalars(select(Project).order_by(Project.id)))


def project_named(name: str) -> Project:
    projects = all_projects()
    for project in projects:
        if project.name.casefold() == name.strip().casefold():
            return project
    names = ", ".join(project.name for project in projects) or "none yet"
    raise XaiError(f"There is no project “{name}”. The projects are: {names}.")


def unused_name(wanted: str, taken: Container[str]) -> str:
    names = (f"{wanted} ({number})" if number > 1 else wanted for number in count(1))
    return next(name for name in names if name not in taken)


def free_project_name(session: Session, wanted: str) -> str:
    if not wanted.strip():
        raise XaiError("Give the project a name.")
    return unused_name(wanted.strip(), set(session.scalars(select(Project.name))))


def create_project(name: str, credit: str = "") -> Project:
    with writing() as session:
        name = free_project_name(session, name)
        session.add(project := Project(name=name, instructions=INSTRUCTIONS, credit=credit))
    return project


def set_instructions(project_id: int, instructions: str) -> None:
    with writing() as session:
        existing(session, Project, project_id).instructions = instructions


def rubrics_in(session: Session, project_id: int) -> dict[str, RubricVersion]:
    rows = select(RubricVersion).filter_by(project_id=project_id).order_by(RubricVersion.id)
    return {row.item: row for row in session.scalars(rows)}


def current_rubrics(project_id: int) -> dict[str, RubricVersion]:
    """Each item's latest rubric."""
    with reading() as session:
        return rubrics_in(session, project_id)


def set_rubric(project_id: int, item: str, rubric: Rubric) -> RubricVersion:
    """A changed rubric is a new version. Marks and results stay with the one they were made on."""
    with writing() as session:
        row = rubrics_in(session, project_id).get(item)
        if row is None or row.rubric != rubric:
            version = row.version + 1 if row else 1
            row = RubricVersion(project_id=project_id, item=item, version=version, rubric=rubric)
            session.add(row)
    return row


def scorers_of(project_id: int) -> list[SavedScorer]:
    with reading() as session:
        return list(session.scalars(select(SavedScorer).filter_by(project_id=project_id)))


def all_scorers() -> list[tuple[str, SavedScorer]]:
    """Each with its project's name."""
    query = select(Project.name, SavedScorer).join(SavedScorer).order_by(SavedScorer.id)
    with reading() as session:
        return [(row[0], row[1]) for row in session.execute(query)]


def save_scorer(project_id: int, settings: ScorerSettings) -> SavedScorer:
    """The same scorer is kept once. How its calls are paced and paid for may change."""
    with writing() as session:
        saved = list(session.scalars(select(SavedScorer).filter_by(project_id=project_id)))
        row = next((row for row in saved if row.settings.scores_like(settings)), None)
        if row is None:
            name = unused_name(settings.title, {row.name for row in saved})
            session.add(row := SavedScorer(project_id=project_id, name=name))
        row.settings = settings
    return row
