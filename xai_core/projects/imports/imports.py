"""Taking what files hold into a project. Nothing that is there is lost."""

from collections.abc import Mapping

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from xai_core.base.names import folded, listed
from xai_core.data.intake import Imported, Intake
from xai_core.data.interview import PASTED
from xai_core.data.joining import SimilarIdsError, with_ids_settled
from xai_core.files.existing_items import ExistingItems
from xai_core.files.incoming import ImportChoices, Incoming
from xai_core.files.sources import Sources
from xai_core.projects.imports.merging.answers import merge_answers
from xai_core.projects.imports.merging.candidates import merge_candidates
from xai_core.projects.imports.merging.merge import Merge
from xai_core.projects.imports.merging.ratings import merge_ratings
from xai_core.projects.imports.merging.unanswered import merge_unanswered
from xai_core.projects.interview import StoredInterview
from xai_core.projects.items.items import Items
from xai_core.projects.items.rows import item_rows
from xai_core.projects.items.rubric_versions import (
    add_version,
    dimension_rows,
    latest_rubric,
    reads_alike,
)
from xai_core.projects.items.whole_interview import refresh_whole_interviews
from xai_core.projects.part import ProjectPart
from xai_core.rubric import Rubric
from xai_core.rubric.dimension import DEFAULT_NAME
from xai_core.store.database import existing, reading, writing
from xai_core.store.tables import (
    CandidateRow,
    DimensionRow,
    ImportRow,
    ItemRow,
    ProjectRow,
    RatingRow,
    RubricRow,
    SourceRow,
    new_stamp,
)
from xai_core.text.turns import asks


class Imports(ProjectPart):
    """The way by which answers, ratings, groups and rubrics come into a project."""

    def take_in_files(self, sources: Sources, choices: ImportChoices) -> Imported:
        """One or several files or tables, read in the light of what the project holds."""
        incoming = Incoming.read(sources, choices, self.known())
        return self.take_in(incoming.intake, incoming.other_rubrics)

    def known(self) -> ExistingItems:
        """What a file's columns are read against."""
        shared = Items(self.project_id).shared_rubric()
        items = [item for item in Items(self.project_id).all() if not item.name.startswith(PASTED)]
        questions = {item.name: item.name for item in items if asks(item.name)}
        for item in items:
            if item.rubric and item.rubric.question and (len(items) == 1 or not item.shares_rubric):
                questions[item.rubric.question] = item.name
        unscaled_ratings = (
            select(ItemRow.name, DimensionRow.name, RatingRow.score)
            .select_from(RatingRow)
            .join(DimensionRow)
            .join(ItemRow)
            .join(SourceRow, SourceRow.id == RatingRow.source_id)
            .where(ItemRow.project_id == self.project_id, DimensionRow.low.is_(None))
            .where(SourceRow.kind == "rater")
            .distinct()
        )
        with reading() as session:
            rows = session.execute(unscaled_ratings).all()
        scores_given = sorted((item, name, score) for item, name, score in rows)
        return ExistingItems(
            items={
                item.name: [d.name for d in item.dimensions if d.rubric or d.name != DEFAULT_NAME]
                for item in items
            },
            shared=[dimension.name for dimension in shared.dimensions] if shared else [],
            questions=questions,
            rubrics={item.name: item.rubric for item in items if item.rubric},
            shared_rubric=shared,
            scores_given=scores_given,
        )

    def take_in(
        self,
        intake: Intake,
        rubrics: Mapping[str, Rubric] | None = None,
        shared: Rubric | None = None,
    ) -> Imported:
        """All of it or none. `rubrics`, and the intake's own, go to those of their items that have
        none. In a project with no items yet, `shared` goes to all the others, and to later ones.
        """
        with self.changing() as session:
            if shared and not session.scalar(
                select(ItemRow.id).filter_by(project_id=self.project_id)
            ):
                existing(session, ProjectRow, self.project_id).shared_rubric = shared
                rubrics = None
            return _import(session, self.project_id, intake, rubrics or {})

    def rehearse(self, intake: Intake, rubrics: Mapping[str, Rubric] | None = None) -> Imported:
        """What taking it in would do. Nothing is changed."""
        with writing() as session, session.begin_nested() as trial:
            imported = _import(session, self.project_id, intake, rubrics or {})
            trial.rollback()
        return imported

    def holds(self, intake: Intake) -> bool:
        """Whether the project has these answers, ratings, groups and rubrics, and no others."""
        try:
            would = self.rehearse(intake)
        except SimilarIdsError:
            return False
        interview = StoredInterview(self.project_id).read()
        group_names = {name for groups in intake.groups.values() for name in groups}
        saved_rubrics = {folded(item.name): item.rubric for item in interview.items}
        return (
            not would.changes_anything
            and would.unchanged == len(interview.responses)
            and would.ratings_unchanged == (interview.ratings.kind != "expert").sum()
            and group_names == set(interview.groups)
            and all(reads_alike(saved_rubrics.get(folded(n)), r) for n, r in intake.rubrics.items())
        )


def rehearse_in_new_project(
    intake: Intake, rubrics: Mapping[str, Rubric] | None = None
) -> Imported:
    """What taking it into an empty project would do. None is made."""
    with writing() as session, session.begin_nested() as trial:
        project = ProjectRow(name=new_stamp())
        session.add(project)
        session.flush()
        imported = _import(session, project.id, intake, rubrics or {})
        trial.rollback()
    return imported


def merge(
    session: Session, project_id: int, intake: Intake, rubrics: Mapping[str, Rubric] | None = None
) -> Imported:
    """For answers that come along with something else, such as marks. It is not listed among the
    project's imports.
    """
    return _outcome(_merge(session, project_id, intake, rubrics or {}, import_id=None))


def _import(
    session: Session, project_id: int, intake: Intake, rubrics: Mapping[str, Rubric]
) -> Imported:
    """Merges it, and records what is needed to undo that."""
    saved_ids = session.scalars(select(CandidateRow.key).filter_by(project_id=project_id)).all()
    intake = with_ids_settled(intake, saved_ids)
    record = ImportRow(project_id=project_id, name=intake.name)
    session.add(record)
    session.flush()
    tables = (ItemRow, DimensionRow, RubricRow)
    last_ids = [session.scalar(select(func.max(table.id))) or 0 for table in tables]

    merged = _merge(session, project_id, intake, rubrics, record.id)

    # The write lock is held, so whatever is new came with this import.
    for table, last_id in zip(tables, last_ids, strict=True):
        marking = update(table).where(table.id > last_id).values(import_id=record.id)
        if session.connection().execute(marking).rowcount:
            merged.has_changed_project = True
    imported = _outcome(merged)
    record.summary = imported.summary
    if not merged.has_changed_project:
        session.delete(record)
    return imported


def _merge(
    session: Session,
    project_id: int,
    intake: Intake,
    rubrics: Mapping[str, Rubric],
    import_id: int | None,
) -> Merge:
    merged = Merge(session, project_id, intake, {}, import_id, notes=list(intake.notes))
    _give_rubrics(merged, rubrics)
    names = [entry.item for entries in (intake.answers, intake.ratings) for entry in entries]
    merged.items = item_rows(session, project_id, list(dict.fromkeys(names)))
    candidate_ids = merge_candidates(merged)
    merge_answers(merged, candidate_ids)
    merge_ratings(merged, candidate_ids)
    for item in merged.items.values():
        if not any(row.state == "live" for row in dimension_rows(session, item)):
            session.add(DimensionRow(item_id=item.id, name=DEFAULT_NAME))
    session.flush()
    if import_id is not None:
        merge_unanswered(merged, candidate_ids)
    refresh_whole_interviews(session, project_id)
    return merged


def _give_rubrics(merged: Merge, others: Mapping[str, Rubric]) -> None:
    """The intake's own come first. No rubric is replaced."""
    session = merged.session
    from_files = merged.intake.rubrics
    rubrics = {**from_files, **others, **from_files}
    items = item_rows(session, merged.project_id, list(rubrics), shares_rubric=False)
    keeping = []
    for name, item in items.items():
        saved = latest_rubric(session, item.id)
        if saved is None:
            item.own_rubric = True
            add_version(session, item, rubrics[name])
            merged.counts["rubrics_added"] += name in from_files
        elif name in from_files and not reads_alike(saved.rubric, rubrics[name]):
            keeping.append(item.name)
    if keeping:
        merged.notes.append(
            "These questions already have a rubric, so the file's was not used: "
            f"{listed(keeping)}. You can change a rubric on the Projects page."
        )


def _outcome(merged: Merge) -> Imported:
    return Imported(problems=merged.intake.problems, notes=merged.notes, **merged.counts)
