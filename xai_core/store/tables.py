"""The database's tables. A change here needs a migration, and a new project-file format."""

from datetime import UTC, datetime
from typing import Any, Literal
from uuid import uuid4

from pydantic import TypeAdapter
from sqlalchemy import JSON, ForeignKey, MetaData, String, Text, TypeDecorator, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from xai_core.base.frozen import Frozen
from xai_core.data.annotation import Annotation
from xai_core.data.interview import DimensionState, SourceKind
from xai_core.data.marking_sample import SampleDesign
from xai_core.data.marks import Origin
from xai_core.data.pins import Expectation
from xai_core.data.results import ResultSpec
from xai_core.jobs.runner import JobState
from xai_core.rubric import Rubric
from xai_core.scorers.settings import ScorerSettings
from xai_core.text.response import Response


class StoredValue(TypeDecorator[Frozen]):
    """A frozen value, kept as its JSON."""

    impl = Text
    cache_ok = True

    def __init__(self, kind: type[Frozen], *, exclude_defaults: bool = False) -> None:
        super().__init__()
        self.kind = kind
        self.exclude_defaults = exclude_defaults

    def process_bind_param(self, value: Frozen | None, dialect: object) -> str | None:
        return value.model_dump_json(exclude_defaults=self.exclude_defaults) if value else None

    def process_result_value(self, value: str | None, dialect: object) -> Frozen | None:
        return self.kind.from_json(value) if value else None


class StoredText(TypeDecorator[Response]):
    """A response's segments, kept as JSON."""

    impl = Text
    cache_ok = True
    adapter = TypeAdapter(Response)

    def process_bind_param(self, value: Response | None, dialect: object) -> str:
        return self.adapter.dump_json(self.adapter.validate_python(value)).decode()

    def process_result_value(self, value: str | None, dialect: object) -> Response | None:
        return self.adapter.validate_json(value) if value else None


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def new_stamp() -> str:
    return uuid4().hex


def _owned_by(table: str) -> Mapped[Any]:
    return mapped_column(ForeignKey(f"{table}.id", ondelete="CASCADE"), index=True)


def _unique(*columns: str) -> tuple[Any, ...]:
    # Ids appear in links, so that of a deleted row is never used again.
    options = {"sqlite_autoincrement": True}
    return (UniqueConstraint(*columns), options) if columns else (options,)


class Base(DeclarativeBase):
    """What every table derives from."""

    # Migrations can only alter a constraint that has a name.
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(column_0_label)s",
            "uq": "uq_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
        }
    )


class Row(Base):
    """A row with an id and the time at which it was made."""

    __abstract__ = True
    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)
    created: Mapped[str] = mapped_column(default=_now)


class ProjectRow(Row):
    """One project, with what holds for all its items."""

    __tablename__ = "project"
    __table_args__ = _unique("name")
    name: Mapped[str]
    # For the experts.
    instructions: Mapped[str] = mapped_column(default="")
    sample_design: Mapped[SampleDesign | None] = mapped_column(StoredValue(SampleDesign))
    # Where its data came from. It is shown on every page and in reports.
    credit: Mapped[str] = mapped_column(default="")
    # Items that have none of their own follow this one.
    shared_rubric: Mapped[Rubric | None] = mapped_column(StoredValue(Rubric))
    # New with each change to its items, responses or ratings, so that caches can tell.
    stamp: Mapped[str] = mapped_column(default=new_stamp, server_default="")
    # The pass mark, and the lowest and highest possible total when it was set.
    cut: Mapped[float | None]
    cut_scale: Mapped[list[float] | None] = mapped_column(JSON(none_as_null=True))
    # The owner's own topics for a review to try: each name with its sentences.
    topics: Mapped[dict[str, list[str]]] = mapped_column(JSON, default=dict, server_default="{}")
    # Influences that every review tests first, each with the fields of a `PinnedFinding`.
    pinned: Mapped[list[dict[str, str | int]]] = mapped_column(
        JSON, default=list, server_default="[]"
    )


class ImportRow(Row):
    """One import. An inferred one came before imports were recorded, and cannot be undone."""

    __tablename__ = "import"
    __table_args__ = _unique()
    project_id: Mapped[int] = _owned_by("project")
    name: Mapped[str]
    summary: Mapped[str] = mapped_column(default="")
    state: Mapped[Literal["done", "undone", "inferred"]] = mapped_column(String, default="done")


class ImportedRow(Row):
    """A row that an import can bring, and that undoing the import takes away."""

    __abstract__ = True
    import_id: Mapped[int | None] = mapped_column(ForeignKey("import.id"))


class CandidateRow(ImportedRow):
    """One person who was interviewed."""

    __tablename__ = "candidate"
    __table_args__ = _unique("project_id", "key")
    project_id: Mapped[int] = _owned_by("project")
    key: Mapped[str]
    groups: Mapped[dict[str, str]] = mapped_column(JSON, default=dict)
    dates: Mapped[dict[str, str]] = mapped_column(JSON, default=dict, server_default="{}")
    outcomes: Mapped[dict[str, str]] = mapped_column(JSON, default=dict, server_default="{}")
    # Kept out of sight while a scorer is revised, and reported apart.
    set_aside: Mapped[bool] = mapped_column(default=False, server_default="0")


class ItemRow(ImportedRow):
    """One question of the interview."""

    __tablename__ = "item"
    __table_args__ = _unique("project_id", "name")
    project_id: Mapped[int] = _owned_by("project")
    name: Mapped[str]
    weight: Mapped[float] = mapped_column(default=1.0)
    own_rubric: Mapped[bool] = mapped_column(default=False)


class DimensionRow(ImportedRow):
    """One thing that is scored on an item, through all versions of its rubric."""

    __tablename__ = "dimension"
    __table_args__ = _unique()
    item_id: Mapped[int] = _owned_by("item")
    name: Mapped[str]
    low: Mapped[float | None]
    high: Mapped[float | None]
    weight: Mapped[float] = mapped_column(default=1.0)
    state: Mapped[DimensionState] = mapped_column(String, default="live")


class RubricRow(ImportedRow):
    """One version of an item's rubric."""

    __tablename__ = "rubric"
    __table_args__ = _unique("item_id", "version")
    item_id: Mapped[int] = _owned_by("item")
    version: Mapped[int]
    rubric: Mapped[Rubric] = mapped_column(StoredValue(Rubric))


class WordingRow(Row):
    """Where a dimension stands in one version of its item's rubric."""

    __tablename__ = "wording"
    __table_args__ = _unique("rubric_id", "position")
    rubric_id: Mapped[int] = _owned_by("rubric")
    dimension_id: Mapped[int] = _owned_by("dimension")
    position: Mapped[int]


class ResponseRow(ImportedRow):
    """One version of a candidate's answer to an item."""

    __tablename__ = "response"
    __table_args__ = _unique("candidate_id", "item_id", "version")
    candidate_id: Mapped[int] = _owned_by("candidate")
    item_id: Mapped[int] = _owned_by("item")
    version: Mapped[int]
    current: Mapped[bool] = mapped_column(default=True)
    text: Mapped[Response] = mapped_column(StoredText)
    label: Mapped[str | None]
    # Format 1 kept groups beside each text, and a replaced text may have been someone else's.
    superseded_groups: Mapped[dict[str, str] | None] = mapped_column(JSON(none_as_null=True))


class UnansweredRow(ImportedRow):
    """A question that a candidate was asked, and did not answer."""

    __tablename__ = "unanswered"
    __table_args__ = _unique("candidate_id", "item_id")
    candidate_id: Mapped[int] = _owned_by("candidate")
    item_id: Mapped[int] = _owned_by("item")


class SourceRow(ImportedRow):
    """A rater, or a column of scores made elsewhere.

    Raters rank by id: a response's first rater is the lowest who rated it.
    """

    __tablename__ = "source"
    __table_args__ = _unique("project_id", "kind", "name")
    project_id: Mapped[int] = _owned_by("project")
    kind: Mapped[SourceKind] = mapped_column(String)
    name: Mapped[str]


class RatingRow(ImportedRow):
    """The score that one source gave a candidate on one dimension."""

    __tablename__ = "rating"
    __table_args__ = _unique("dimension_id", "candidate_id", "source_id")
    dimension_id: Mapped[int] = _owned_by("dimension")
    candidate_id: Mapped[int] = _owned_by("candidate")
    source_id: Mapped[int] = _owned_by("source")
    # The versions that were current when it came in, if there were any.
    response_id: Mapped[int | None] = _owned_by("response")
    rubric_id: Mapped[int | None] = _owned_by("rubric")
    score: Mapped[float]


class EarlierRatingRow(ImportedRow):
    """A rating that no longer counts, as it or the answer that it was given to was replaced."""

    __tablename__ = "earlier_rating"
    __table_args__ = _unique()
    dimension_id: Mapped[int] = _owned_by("dimension")
    candidate_id: Mapped[int] = _owned_by("candidate")
    source_id: Mapped[int] = _owned_by("source")
    response_id: Mapped[int | None] = _owned_by("response")
    rubric_id: Mapped[int | None] = _owned_by("rubric")
    score: Mapped[float]
    replaced_by_id: Mapped[int | None] = _owned_by("import")
    # Its id as a rating, so that it returns to its place among the others.
    former_id: Mapped[int | None]


class EarlierGroupsRow(Row):
    """A candidate's groups, dates and outcomes as they were before an import changed them."""

    __tablename__ = "earlier_groups"
    __table_args__ = _unique()
    import_id: Mapped[int] = _owned_by("import")
    candidate_id: Mapped[int] = _owned_by("candidate")
    groups: Mapped[dict[str, str]] = mapped_column(JSON)
    dates: Mapped[dict[str, str]] = mapped_column(JSON, default=dict, server_default="{}")
    outcomes: Mapped[dict[str, str]] = mapped_column(JSON, default=dict, server_default="{}")


class FinalScoreRow(Row):
    """A person's score that stands in the place of any scorer's. One that is withdrawn is kept."""

    __tablename__ = "final_score"
    __table_args__ = _unique()
    candidate_id: Mapped[int] = _owned_by("candidate")
    dimension_id: Mapped[int] = _owned_by("dimension")
    # The version that the person read. Scores that were made elsewhere may come without a text.
    response_id: Mapped[int | None] = _owned_by("response")
    score: Mapped[float]
    given_by: Mapped[str]
    reason: Mapped[str]
    # When it was withdrawn or replaced, and by whom.
    withdrawn: Mapped[str] = mapped_column(default="")
    withdrawn_by: Mapped[str] = mapped_column(default="")


class ScorerRow(Row):
    """One version of a named scorer."""

    __tablename__ = "scorer"
    __table_args__ = _unique("project_id", "name", "version")
    project_id: Mapped[int] = _owned_by("project")
    name: Mapped[str]
    version: Mapped[int] = mapped_column(server_default="1")
    settings: Mapped[ScorerSettings] = mapped_column(StoredValue(ScorerSettings))


class ResultRow(Row):
    """What a scorer made of one response on one dimension, or why it failed."""

    __tablename__ = "result"
    __table_args__ = _unique("scorer_id", "spec", "dimension_id", "response_id", "rubric_id")
    scorer_id: Mapped[int] = _owned_by("scorer")
    response_id: Mapped[int] = _owned_by("response")
    rubric_id: Mapped[int | None] = _owned_by("rubric")
    dimension_id: Mapped[int] = _owned_by("dimension")
    spec: Mapped[ResultSpec] = mapped_column(StoredValue(ResultSpec, exclude_defaults=True))
    score: Mapped[float | None]
    error: Mapped[str | None]
    body: Mapped[str | None]
    served: Mapped[str] = mapped_column(server_default="")


class PinRow(Row):
    """What every scorer must do with one candidate's answer on one dimension."""

    __tablename__ = "pin"
    __table_args__ = _unique()
    candidate_id: Mapped[int] = _owned_by("candidate")
    dimension_id: Mapped[int] = _owned_by("dimension")
    demand: Mapped[Expectation] = mapped_column(StoredValue(Expectation))


class ExpertRow(Row):
    """Someone whose marks on answers are compared with a scorer's explanations."""

    __tablename__ = "expert"
    __table_args__ = _unique("project_id", "name")
    project_id: Mapped[int] = _owned_by("project")
    name: Mapped[str]
    origin: Mapped[Origin] = mapped_column(String)
    # None once revoked. The link itself is never stored.
    link_hash: Mapped[str | None] = mapped_column(index=True)
    # Their marks are kept, and count in no figure.
    left_out: Mapped[bool] = mapped_column(default=False, server_default="0")
    # The name of the import that brought them.
    batch: Mapped[str] = mapped_column(default="", server_default="")
    # Which share of the sample is theirs, from 1. With 0, their queue does not follow the sample.
    seat: Mapped[int] = mapped_column(default=0, server_default="0")
    # Exports carry these, so that their marks find them again. A merge brings the other's along.
    identities: Mapped[list[str]] = mapped_column(JSON, default=list, server_default="[]")
    # For files that give only a name.
    former_names: Mapped[list[str]] = mapped_column(JSON, default=list, server_default="[]")


class SampledRow(Row):
    """A response that is to be marked, whichever version is current."""

    __tablename__ = "sampled"
    __table_args__ = _unique()
    candidate_id: Mapped[int] = _owned_by("candidate")
    dimension_id: Mapped[int] = _owned_by("dimension")
    # 0 for every expert.
    seat: Mapped[int]


class AssignmentRow(Row):
    """A response that one expert marks on one dimension.

    Format 1 could hold one for each rubric version, so they are not unique.
    """

    __tablename__ = "assignment"
    __table_args__ = _unique()
    expert_id: Mapped[int] = _owned_by("expert")
    response_id: Mapped[int] = _owned_by("response")
    dimension_id: Mapped[int] = _owned_by("dimension")
    # The version under which it was last changed.
    rubric_id: Mapped[int | None] = _owned_by("rubric")
    annotation: Mapped[Annotation | None] = mapped_column(StoredValue(Annotation))
    # The latest changes' ids, so that one which is sent twice is applied once.
    applied: Mapped[list[str]] = mapped_column(JSON, default=list)
    changed: Mapped[str] = mapped_column(default=_now, onupdate=_now)
    practice: Mapped[bool] = mapped_column(default=False, server_default="0")
    # Sent for a second look, so it is not done without a score.
    referred: Mapped[bool] = mapped_column(default=False, server_default="0")
    # It left the sample untouched. The row stays, as its expert may have it open and mark it yet.
    dropped: Mapped[bool] = mapped_column(default=False, server_default="0")


class JobRow(Row):
    """A plan that was started in the background, and how it ended."""

    __tablename__ = "job"
    __table_args__ = _unique()
    project_id: Mapped[int] = _owned_by("project")
    scorer_id: Mapped[int] = _owned_by("scorer")
    plan: Mapped[str]
    state: Mapped[JobState] = mapped_column(String, default="running")
    message: Mapped[str] = mapped_column(default="")


class ReviewRow(Row):
    """What the review of a scorer has spent, so that a resumed one keeps to its budget."""

    __tablename__ = "review"
    __table_args__ = _unique("scorer_id")
    scorer_id: Mapped[int] = _owned_by("scorer")
    stamp: Mapped[str] = mapped_column(default="")
    # By the id of the check that they were spent on.
    calls: Mapped[dict[str, int]] = mapped_column(JSON, default=dict)


class SettingRow(Base):
    """A named value that holds for all projects."""

    __tablename__ = "setting"
    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
