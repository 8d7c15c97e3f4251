"""The database's tables. A change here needs a migration, and a new project-file format."""

from datetime import UTC, datetime
from typing import Any, Literal

from sqlalchemy import JSON, ForeignKey, MetaData, String, Text, TypeDecorator, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from xai_core.base.frozen import Frozen
from xai_core.data.annotation import Annotation
from xai_core.data.entry import Entry
from xai_core.rubric import Rubric
from xai_core.scorers.settings import ScorerSettings

# Who made a set of marks: someone with a link, someone in an imported file, or a model.
Origin = Literal["link", "imported", "model"]
JobState = Literal["running", "done", "cancelled", "failed"]


class Stored(TypeDecorator[Frozen]):
    """A frozen value, kept as its JSON."""

    impl = Text
    cache_ok = True

    def __init__(self, kind: type[Frozen]) -> None:
        super().__init__()
        self.kind = kind

    def process_bind_param(self, value: Frozen | None, dialect: object) -> str | None:
        return value.model_dump_json() if value else None

    def process_result_value(self, value: str | None, dialect: object) -> Frozen | None:
        return self.kind.from_json(value) if value else None


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _owned_by(table: str) -> Mapped[Any]:
    return mapped_column(ForeignKey(f"{table}.id", ondelete="CASCADE"), index=True)


def _unique(*columns: str) -> tuple[Any, ...]:
    # Ids appear in links, so that of a deleted row is never used again.
    return *([UniqueConstraint(*columns)] if columns else []), {"sqlite_autoincrement": True}


class Base(DeclarativeBase):
    # Migrations can only alter a constraint that has a name.
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(column_0_label)s",
            "uq": "uq_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
        }
    )


class Row(Base):
    __abstract__ = True
    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)
    created: Mapped[str] = mapped_column(default=_now)


class Project(Row):
    __tablename__ = "project"
    __table_args__ = _unique("name")
    name: Mapped[str]
    # For the experts.
    instructions: Mapped[str] = mapped_column(default="")
    # Where its data came from. It is shown on every page and in reports.
    credit: Mapped[str] = mapped_column(default="")


class RubricVersion(Row):
    __tablename__ = "rubric"
    __table_args__ = _unique("project_id", "item", "version")
    project_id: Mapped[int] = _owned_by("project")
    item: Mapped[str]
    version: Mapped[int]
    rubric: Mapped[Rubric] = mapped_column(Stored(Rubric))


class ResponseVersion(Row):
    __tablename__ = "response"
    __table_args__ = _unique("project_id", "item", "key", "version")
    project_id: Mapped[int] = _owned_by("project")
    item: Mapped[str]
    key: Mapped[str]
    version: Mapped[int]
    current: Mapped[bool] = mapped_column(default=True)
    entry: Mapped[Entry] = mapped_column(Stored(Entry))


class SavedScorer(Row):
    __tablename__ = "scorer"
    __table_args__ = _unique("project_id", "name")
    project_id: Mapped[int] = _owned_by("project")
    name: Mapped[str]
    settings: Mapped[ScorerSettings] = mapped_column(Stored(ScorerSettings))


class Result(Row):
    """All that a scorer made of a response. `body` is the JSON of the kind's own value."""

    __tablename__ = "result"
    __table_args__ = _unique("scorer_id", "kind", "variant", "response_id", "rubric_id")
    response_id: Mapped[int] = _owned_by("response")
    scorer_id: Mapped[int] = _owned_by("scorer")
    rubric_id: Mapped[int | None] = _owned_by("rubric")
    kind: Mapped[str]
    variant: Mapped[str]
    score: Mapped[float | None]
    body: Mapped[str | None]
    error: Mapped[str | None]


class Expert(Row):
    __tablename__ = "expert"
    __table_args__ = _unique("project_id", "name")
    project_id: Mapped[int] = _owned_by("project")
    name: Mapped[str]
    origin: Mapped[Origin] = mapped_column(String)
    # None once revoked. The link itself is never stored.
    link_hash: Mapped[str | None] = mapped_column(index=True)


class Assignment(Row):
    """A place in an expert's queue. `annotation` is None until they touch it."""

    __tablename__ = "assignment"
    __table_args__ = _unique("expert_id", "response_id", "rubric_id", "dimension")
    expert_id: Mapped[int] = _owned_by("expert")
    response_id: Mapped[int] = _owned_by("response")
    rubric_id: Mapped[int | None] = _owned_by("rubric")
    dimension: Mapped[str]
    annotation: Mapped[Annotation | None] = mapped_column(Stored(Annotation))
    # The latest changes' ids, so that one which is sent twice is applied once.
    applied: Mapped[list[str]] = mapped_column(JSON, default=list)
    changed: Mapped[str] = mapped_column(default=_now, onupdate=_now)


class JobRecord(Row):
    __tablename__ = "job"
    __table_args__ = _unique()
    project_id: Mapped[int] = _owned_by("project")
    scorer_id: Mapped[int] = _owned_by("scorer")
    plan: Mapped[str]
    state: Mapped[JobState] = mapped_column(String, default="running")
    message: Mapped[str] = mapped_column(default="")


class Setting(Base):
    __tablename__ = "setting"
    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
