"""A project's responses: adding versions, and deleting with all that derives from them."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from xai_core.base import limits
from xai_core.data.entry import Entry, Facts
from xai_core.scorers.disk_cache import DiskCache
from xai_core.store import projects
from xai_core.store.database import empty_log, existing, reading, writing
from xai_core.store.tables import Project, ResponseVersion, RubricVersion, SavedScorer
from xai_core.text.response import as_response, fingerprint


class Added(NamedTuple):
    rows: list[ResponseVersion]
    new: int
    reworded: int


def responses_in(session: Session, project_id: int) -> list[ResponseVersion]:
    query = select(ResponseVersion).filter_by(project_id=project_id, current=True)
    return list(session.scalars(query.order_by(ResponseVersion.id)))


def responses_of(project_id: int) -> list[ResponseVersion]:
    with reading() as session:
        return responses_in(session, project_id)


def listing(project_id: int) -> list[tuple[int, str]]:
    """Each response's id and item, shortest first: like lengths share a batch and save padding."""
    query = select(ResponseVersion.id, ResponseVersion.item).filter_by(
        project_id=project_id, current=True
    )
    with reading() as session:
        return [
            (r[0], r[1])
            for r in session.execute(query.order_by(func.length(ResponseVersion.entry)))
        ]


def by_ids(ids: Sequence[int]) -> list[ResponseVersion]:
    with reading() as session:
        return list(session.scalars(select(ResponseVersion).where(ResponseVersion.id.in_(ids))))


def response_by_id(response_id: int) -> ResponseVersion:
    with reading() as session:
        return existing(session, ResponseVersion, response_id)


def item_counts(project_id: int) -> dict[str, int]:
    query = select(ResponseVersion.item, func.count()).filter_by(
        project_id=project_id, current=True
    )
    with reading() as session:
        return {row[0]: row[1] for row in session.execute(query.group_by(ResponseVersion.item))}


def add_responses(project_id: int, entries: Sequence[Entry]) -> Added:
    """A known id gains the new columns if its text is the same, and a new version if not."""
    with writing() as session:
        known = {(row.item, row.key): row for row in responses_in(session, project_id)}
        rows, before, reworded = [], len(known), 0
        for entry in entries:
            row = known.get((entry.item, entry.key))
            if row and row.entry.response == entry.response:
                row.entry = entry.model_copy(
                    update={"facts": _merged(row.entry.facts, entry.facts)}
                )
            else:
                if row:
                    row.current, reworded = False, reworded + 1
                row = known[entry.item, entry.key] = ResponseVersion(
                    project_id=project_id,
                    item=entry.item,
                    key=entry.key,
                    version=row.version + 1 if row else 1,
                    entry=entry,
                )
                session.add(row)
            rows.append(row)
        limits.refuse_above(limits.ROWS, len(known), "responses in a project", "Start another.")
    return Added(rows, len(known) - before, reworded)


def project_holding(name: str, entries: Sequence[Entry]) -> Project:
    """The project with exactly these responses, so that its results are reused; or a new one."""
    named = (project for project in projects.all_projects() if project.name.startswith(name))
    same = (p for p in named if [row.entry for row in responses_of(p.id)] == list(entries))
    if (project := next(same, None)) is None:
        add_responses((project := projects.create_project(name)).id, entries)
    return project


def stamp(project_id: int) -> tuple[object, ...]:
    """It changes when a response or rubric is added or deleted."""
    with reading() as session:
        return tuple(
            tuple(session.execute(query.filter_by(project_id=project_id)).one())
            for table in (ResponseVersion, RubricVersion)
            for query in [select(func.count(table.id), func.max(table.id))]
        )


def _merged(old: Facts, new: Facts) -> Facts:
    return Facts(
        human=old.human | new.human,
        outside=old.outside | new.outside,
        groups=old.groups | new.groups,
        label=new.label or old.label,
    )


def delete_response(response_id: int) -> None:
    """Every version of it, with their marks, results and saved API scores."""
    row = response_by_id(response_id)
    _erase(project_id=row.project_id, item=row.item, key=row.key)
    empty_log()


def delete_project(project_id: int) -> None:
    _erase(project_id=project_id)
    with writing() as session:
        session.execute(delete(Project).filter_by(id=project_id))
    empty_log()


def _erase(**which: object) -> None:
    with writing() as session:
        entries = session.scalars(select(ResponseVersion.entry).filter_by(**which))
        texts = [entry.response for entry in entries]
        DiskCache().erase(texts)
        prints = set(map(fingerprint, texts))
        # A scorer that is shown the response as an example holds its text, as do its results.
        for scorer in session.scalars(
            select(SavedScorer).filter_by(project_id=which["project_id"])
        ):
            if any(
                fingerprint(as_response(text)) in prints for text, _ in scorer.settings.examples
            ):
                session.delete(scorer)
        session.execute(delete(ResponseVersion).filter_by(**which))
