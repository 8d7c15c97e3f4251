"""A project's scorers. Each has a name, and an edit makes a new version."""

from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.orm import Session

from xai_core.base.errors import XaiError
from xai_core.base.names import folded, unused_name
from xai_core.data.interview import SavedScorer
from xai_core.projects.items.items import Items
from xai_core.projects.items.whole_interview import add_whole_interview
from xai_core.projects.part import ProjectPart
from xai_core.projects.scorers.trained_models import removing_unused_models
from xai_core.scorers.scale_fit import ScaleFit
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.trained import as_trained, on_its_dimension
from xai_core.store.database import empty_log, existing, reading, writing
from xai_core.store.tables import (
    DimensionRow,
    ItemRow,
    JobRow,
    ProjectRow,
    RatingRow,
    ResultRow,
    ScorerRow,
    SourceRow,
)


class Scorers(ProjectPart):
    """The scorers that a project keeps, and its columns of imported scores."""

    def all(self) -> list[SavedScorer]:
        """Every version, oldest first."""
        with reading() as session:
            return scorers_in(session, self.project_id)

    def sources(self) -> dict[str, SavedScorer | str]:
        """What can be evaluated, by name: scorers with results that count in totals, the last used
        first; then columns of scores made elsewhere; then the other scorers. Saving a pasted text
        therefore changes nobody's place.
        """
        with reading() as session:
            last_result = self._last_results(session, ItemRow.weight >= 0)
            last_counted = self._last_results(session, ItemRow.weight > 0)
            scorers = scorers_in(session, self.project_id)
            outside = self._outside_names(session)
        scorers.sort(key=lambda scorer: (last_counted.get(scorer.id, 0), scorer.id), reverse=True)
        sources: dict[str, SavedScorer | str] = {
            scorer.title: scorer for scorer in scorers if scorer.id in last_counted
        }
        titles = {folded(scorer.title) for scorer in scorers}
        for name in outside:
            sources[f"{name} (imported)" if folded(name) in titles else name] = name
        for scorer in scorers:
            if scorer.is_latest or scorer.id in last_result:
                sources.setdefault(scorer.title, scorer)
        return sources

    def add(self, name: str, settings: ScorerSettings) -> SavedScorer:
        """Other settings under a known name are its next version. How calls are paced and paid for
        changes no score, and makes none.
        """
        settings = on_its_dimension(settings, [d.name for d in Items(self.project_id).dimensions()])
        with self.changing() if settings.whole_interview else writing() as session:
            existing(session, ProjectRow, self.project_id)
            if settings.whole_interview:
                add_whole_interview(session, self.project_id)
            same = [
                s
                for s in scorers_in(session, self.project_id)
                if folded(s.name) == folded(str(name))
            ]
            if same and score_alike(same[-1].settings, settings):
                row = existing(session, ScorerRow, same[-1].id)
                # The fingerprints of what trained it must outlast its folder.
                settings = as_trained(settings)
                settings = settings.model_copy(update={"scale_fits": row.settings.scale_fits})
            else:
                name = same[-1].name if same else self._checked(session, name)
                version = same[-1].version + 1 if same else 1
                row = ScorerRow(project_id=self.project_id, name=name, version=version)
                session.add(row)
            row.settings = settings
            session.flush()
            return scorer_in(session, row.id)

    def add_scale_fits(self, scorer: SavedScorer, fits: dict[str, ScaleFit]) -> SavedScorer:
        """One that it already has stays as it is."""
        with self.changing() as session:
            row = existing(session, ScorerRow, scorer.id)
            all_fits = fits | row.settings.scale_fits
            row.settings = row.settings.model_copy(update={"scale_fits": all_fits})
            session.flush()
            return scorer_in(session, row.id)

    def free_name(self, settings: ScorerSettings) -> str:
        return unused_name(settings.title, self.sources())

    def keep(self, settings: ScorerSettings) -> SavedScorer:
        """For where the user gives no name: the scorer with these settings, or a new one."""
        settings = on_its_dimension(settings, [d.name for d in Items(self.project_id).dimensions()])
        for scorer in self.all():
            if scorer.is_latest and score_alike(scorer.settings, settings):
                return self.add(scorer.name, settings)
        return self.add(self.free_name(settings), settings)

    def rename(self, scorer: SavedScorer, name: str) -> None:
        with self.changing() as session:
            name = self._checked(session, name)
            others = {s.name for s in scorers_in(session, self.project_id)} - {scorer.name}
            if folded(name) in map(folded, others):
                raise XaiError(f"This project already has a scorer “{name}”. Choose another name.")
            versions = update(ScorerRow).filter_by(project_id=self.project_id, name=scorer.name)
            session.execute(versions.values(name=name))

    def delete(self, scorer: SavedScorer) -> None:
        """Every version of it, with their results."""
        versions = (ScorerRow.project_id == self.project_id) & (ScorerRow.name == scorer.name)
        with removing_unused_models(), self.changing() as session:
            running = select(JobRow.id).join(ScorerRow).where(versions, JobRow.state == "running")
            if session.scalar(running):
                raise XaiError(f"“{scorer.name}” is running a job. Pause the job first.")
            session.execute(delete(ScorerRow).where(versions))
        empty_log()

    def _outside_names(
        self,
        session: Session,
    ) -> list[str]:
        used = select(RatingRow.id).where(RatingRow.source_id == SourceRow.id).exists()
        query = (
            select(SourceRow.name).filter_by(project_id=self.project_id, kind="outside").where(used)
        )
        return list(session.scalars(query.order_by(SourceRow.id)))

    def _last_results(self, session: Session, items: ColumnElement[bool]) -> dict[int, int]:
        """The id of each scorer's newest result on these items."""
        query = (
            select(ResultRow.scorer_id, func.max(ResultRow.id))
            .join(DimensionRow, ResultRow.dimension_id == DimensionRow.id)
            .join(ItemRow)
            .where(ItemRow.project_id == self.project_id, items)
            .group_by(ResultRow.scorer_id)
        )
        return dict(session.execute(query).all())

    def _checked(self, session: Session, name: str) -> str:
        if not (isinstance(name, str) and name.strip()):
            raise XaiError("Give the scorer a name.")
        if folded(name) in map(folded, self._outside_names(session)):
            raise XaiError(f"“{name}” names a column of imported scores. Choose another name.")
        return name.strip()


def scorers_in(session: Session, project_id: int) -> list[SavedScorer]:
    query = select(ScorerRow).filter_by(project_id=project_id).order_by(ScorerRow.id)
    rows = list(session.scalars(query))
    latest = {row.name: row.id for row in rows}
    return [
        SavedScorer(r.id, project_id, r.name, r.version, latest[r.name] == r.id, r.settings)
        for r in rows
    ]


def scorer_in(session: Session, scorer_id: int) -> SavedScorer:
    project_id = existing(session, ScorerRow, scorer_id).project_id
    return next(scorer for scorer in scorers_in(session, project_id) if scorer.id == scorer_id)


def all_scorers() -> list[tuple[str, SavedScorer]]:
    """The latest versions, each with its project's name."""
    with reading() as session:
        projects = session.execute(select(ProjectRow.id, ProjectRow.name)).all()
        return [(name, s) for i, name in projects for s in scorers_in(session, i) if s.is_latest]


def score_alike(first: ScorerSettings, second: ScorerSettings) -> bool:
    """A trained model is one scorer, whether or not the options that it learnt are spelled out."""
    return as_trained(first).scores_like(as_trained(second))
