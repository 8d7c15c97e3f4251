"""A project's items: their rubrics in versions, and the dimensions that outlast those."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session, aliased

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.base.names import folded, one_named, plain_name
from xai_core.data.interview import Item, ItemDimension, LooseDimension, RubricVersion
from xai_core.rubric import Dimension, Rubric
from xai_core.rubric.dimension import DEFAULT_NAME
from xai_core.scorers.labels import Scale
from xai_core.store.database import existing, reading, writing
from xai_core.store.tables import (
    AssignmentRow,
    DimensionRow,
    ItemRow,
    ProjectRow,
    RatingRow,
    RubricRow,
    SampledRow,
    WordingRow,
    new_stamp,
)


@contextmanager
def changing(project_id: int) -> Iterator[Session]:
    """For a change after which nothing that was worked out from the project may be reused."""
    with writing() as session:
        existing(session, ProjectRow, project_id).stamp = new_stamp()
        yield session


def scale_of(row: DimensionRow) -> Scale | None:
    return None if row.low is None or row.high is None else (row.low, row.high)


def items_of(project_id: int) -> list[Item]:
    with reading() as session:
        return items_in(session, project_id)


def dimensions_of(project_id: int) -> list[ItemDimension]:
    return [dimension for item in items_of(project_id) for dimension in item.dimensions]


def items_in(session: Session, project_id: int) -> list[Item]:
    own = ItemRow.project_id == project_id
    versions: dict[int, list[RubricVersion]] = defaultdict(list)
    for row in session.scalars(
        select(RubricRow).join(ItemRow).where(own).order_by(RubricRow.version)
    ):
        versions[row.item_id].append(RubricVersion(row.id, row.version, row.rubric, row.created))
    places: dict[int, dict[int, int]] = defaultdict(dict)
    for wording in session.scalars(select(WordingRow).join(RubricRow).join(ItemRow).where(own)):
        places[wording.dimension_id][wording.rubric_id] = wording.position
    live: dict[int, list[DimensionRow]] = defaultdict(list)
    query = select(DimensionRow).filter_by(state="live").join(ItemRow).where(own)
    for dimension in session.scalars(query.order_by(DimensionRow.id)):
        live[dimension.item_id].append(dimension)

    def whole(item: ItemRow) -> Item:
        rubrics = versions[item.id]
        rubric, rubric_id = (rubrics[-1].rubric, rubrics[-1].id) if rubrics else (None, None)
        alike = frozenset({rubric_id, *(v.id for v in rubrics if reads_alike(v.rubric, rubric))})
        dimensions = []
        for row in sorted(live[item.id], key=lambda row: places[row.id].get(rubric_id or 0, 0)):
            at = places[row.id]
            worded = {v.id: _wording(v.rubric, at[v.id]) for v in rubrics if v.id in at}
            same = {rubric_id, *(i for i in worded if worded[i] == worded[rubric_id or 0])}
            about = (row.id, item.name, row.name, scale_of(row), item.weight * row.weight)
            dimensions.append(ItemDimension(*about, rubric, rubric_id, frozenset(same), alike))
        return Item(
            item.id, item.name, item.weight, tuple(rubrics), not item.own_rubric, tuple(dimensions)
        )

    return [whole(row) for row in session.scalars(select(ItemRow).where(own).order_by(ItemRow.id))]


def _wording(rubric: Rubric, position: int) -> tuple[object, ...]:
    """All that a scorer of this dimension may be shown, but for spacing."""
    texts = (rubric.question, rubric.source * (len(rubric.dimensions) == 1))
    return rubric.dimensions[position], *(text.split() for text in texts)


def reads_alike(first: Rubric | None, second: Rubric | None) -> bool:
    if first is None or second is None:
        return first is second
    same_text = all(
        a.split() == b.split()
        for a, b in ((first.source, second.source), (first.question, second.question))
    )
    return same_text and first.dimensions == second.dimensions


def shared_rubric(project_id: int) -> Rubric | None:
    with reading() as session:
        return existing(session, ProjectRow, project_id).shared_rubric


def item_rows(
    session: Session, project_id: int, names: Sequence[str], *, shares_rubric: bool = True
) -> dict[str, ItemRow]:
    """Any that is new is made."""
    rows = list(session.scalars(select(ItemRow).filter_by(project_id=project_id)))
    known = {folded(row.name): row for row in rows} | {row.name: row for row in rows}
    shared = existing(session, ProjectRow, project_id).shared_rubric
    new = set(map(folded, names)) - set(known)
    remedy = "Check which column names the item."
    limits.refuse_above(limits.ITEMS, len(rows) + len(new), "items in a project", remedy)
    for name in names:
        if not name.strip():
            raise XaiError("Give the item a name.")
        if folded(name) not in known:
            row = known[folded(name)] = ItemRow(
                project_id=project_id, name=name.strip(), own_rubric=not shares_rubric
            )
            session.add(row)
            session.flush()
            if shared and shares_rubric:
                add_version(session, row, shared)
    return {name: known.get(name) or known[folded(name)] for name in names}


def dimension_rows(session: Session, item: ItemRow) -> list[DimensionRow]:
    """The live ones first, then the newest."""
    rows = session.scalars(select(DimensionRow).filter_by(item_id=item.id))
    return sorted(rows, key=lambda row: (row.state != "live", -row.id))


def latest_rubric(session: Session, item_id: int) -> RubricRow | None:
    query = select(RubricRow).filter_by(item_id=item_id).order_by(RubricRow.version.desc())
    return session.scalars(query.limit(1)).first()


def set_rubric(project_id: int, rubric: Rubric, item: str | None, *, afresh: bool = False) -> None:
    """With `afresh`, the ratings, marks and results so far are retired."""
    if not isinstance(rubric, Rubric):
        raise XaiError("Pass a Rubric, as in set_rubric(Rubric.from_text(text)).")
    with changing(project_id) as session:
        if item is None:
            existing(session, ProjectRow, project_id).shared_rubric = rubric
            sharing = select(ItemRow).filter_by(project_id=project_id, own_rubric=False)
            rows = list(session.scalars(sharing))
        else:
            rows = list(item_rows(session, project_id, [item], shares_rubric=False).values())
            rows[0].own_rubric = True
        for row in rows:
            add_version(session, row, rubric, afresh=afresh)


def restore_rubric(project_id: int, rubric_id: int) -> None:
    """As a new version, with the dimensions that it had, so that their results count again."""
    with changing(project_id) as session:
        earlier = existing(session, RubricRow, rubric_id)
        item = existing(session, ItemRow, earlier.item_id)
        item.own_rubric = True
        _write_version(session, item, earlier.rubric, _rows_of(session, earlier))


def _rows_of(session: Session, version: RubricRow) -> list[DimensionRow]:
    query = select(DimensionRow).join(WordingRow).where(WordingRow.rubric_id == version.id)
    return list(session.scalars(query.order_by(WordingRow.position)))


def add_version(session: Session, item: ItemRow, rubric: Rubric, *, afresh: bool = False) -> None:
    latest = latest_rubric(session, item.id)
    if latest and reads_alike(latest.rubric, rubric) and not afresh:
        return
    rows = [] if afresh else dimension_rows(session, item)
    before = zip(_rows_of(session, latest), latest.rubric.dimensions, strict=True) if latest else ()
    continued = _continued(rows, {row.id: dimension for row, dimension in before}, rubric)
    _write_version(session, item, rubric, continued, afresh=afresh)


def _continued(
    rows: list[DimensionRow], worded: Mapping[int, Dimension], rubric: Rubric
) -> list[DimensionRow | None]:
    """Which row each of the rubric's dimensions carries on. The scale must be the same, and
    so must the name, or all but the name. An unnamed only dimension carries on too.
    """
    is_single = len(rubric.dimensions) == sum(row.state == "live" for row in rows) == 1

    def same_name(row: DimensionRow, new: Dimension) -> bool:
        return plain_name(row.name) == plain_name(new.name)

    def renamed(row: DimensionRow, new: Dimension) -> bool:
        unnamed = is_single and row.state == "live" and DEFAULT_NAME in (row.name, new.name)
        return unnamed or worded.get(row.id) == new.model_copy(update={"name": row.name})

    found: list[DimensionRow | None] = [None] * len(rubric.dimensions)
    for fits in (same_name, renamed):
        for position, new in enumerate(rubric.dimensions):
            free = (
                r for r in rows if r not in found and scale_of(r) in (None, (new.low, new.high))
            )
            found[position] = found[position] or next((r for r in free if fits(r, new)), None)
    return found


def _write_version(
    session: Session,
    item: ItemRow,
    rubric: Rubric,
    continued: Sequence[DimensionRow | None],
    *,
    afresh: bool = False,
) -> None:
    latest, names = latest_rubric(session, item.id), {plain_name(d.name) for d in rubric.dimensions}
    weights: dict[str, float] = {}
    for old in dimension_rows(session, item):
        weights.setdefault(plain_name(old.name), old.weight)
        if old.state == "live" and old not in continued:
            old.state = "retired" if afresh or plain_name(old.name) in names else "unplaced"
    version = RubricRow(item_id=item.id, version=latest.version + 1 if latest else 1, rubric=rubric)
    session.add(version)
    for position, (row, new) in enumerate(zip(continued, rubric.dimensions, strict=True)):
        row = row or DimensionRow(item_id=item.id, weight=weights.get(plain_name(new.name), 1.0))
        row.name, row.low, row.high, row.state = new.name, new.low, new.high, "live"
        session.add(row)
        session.flush()
        session.add(WordingRow(rubric_id=version.id, dimension_id=row.id, position=position))


def set_weights(
    project_id: int, items: Mapping[str, float], dimensions: Mapping[str, float]
) -> None:
    for name, weight in [*items.items(), *dimensions.items()]:
        if not (isinstance(weight, int | float) and math.isfinite(weight) and weight >= 0):
            raise XaiError(f"The weight of “{name}” must be a number, 0 or more; got {weight!r}.")
    with changing(project_id) as session:
        own = ItemRow.project_id == project_id
        known = {row.name: row for row in session.scalars(select(ItemRow).where(own))}
        for name, weight in items.items():
            one_named(name, known, "item").weight = weight
        live = session.scalars(
            select(DimensionRow).filter_by(state="live").join(ItemRow).where(own)
        )
        rows = list(live)
        for name, weight in dimensions.items():
            one_named(name, {row.name: row for row in rows}, "dimension")
            for row in rows:
                row.weight = weight if folded(row.name) == folded(name) else row.weight


def dimension_weights(project_id: int) -> dict[str, float]:
    query = select(DimensionRow).filter_by(state="live").join(ItemRow)
    with reading() as session:
        rows = session.scalars(query.filter_by(project_id=project_id).order_by(DimensionRow.id))
        return {row.name: row.weight for row in rows}


def loose_in(session: Session, project_id: int) -> list[LooseDimension]:
    ratings = select(func.count()).where(RatingRow.dimension_id == DimensionRow.id)
    marks = select(func.count(AssignmentRow.annotation)).where(
        AssignmentRow.dimension_id == DimensionRow.id
    )
    query = (
        select(DimensionRow, ItemRow.name, ratings.scalar_subquery(), marks.scalar_subquery())
        .join(ItemRow)
        .where(ItemRow.project_id == project_id, DimensionRow.state != "live")
        .order_by(ItemRow.id, DimensionRow.id)
    )
    return [
        LooseDimension(row.id, item, row.name, scale_of(row), row.state, *counts)
        for row, item, *counts in session.execute(query)
        if any(counts)
    ]


def place(project_id: int, loose_id: int, live_id: int | None) -> None:
    """Moves its ratings and marks to a live dimension of the item. None retires them."""
    with changing(project_id) as session:
        loose = existing(session, DimensionRow, loose_id)
        if loose.state == "live":
            raise XaiError(f"“{loose.name}” is in the rubric again. Reload the page.")
        loose.state = "retired"
        if live_id is None:
            return
        live, there = existing(session, DimensionRow, live_id), aliased(RatingRow)
        if (live.item_id, live.state) != (loose.item_id, "live"):
            raise XaiError(f"“{live.name}” is not in this item's rubric. Reload the page.")
        twice = select(func.count()).where(
            RatingRow.dimension_id == loose_id,
            there.dimension_id == live_id,
            there.candidate_id == RatingRow.candidate_id,
            there.source_id == RatingRow.source_id,
        )
        if clashes := session.scalar(twice):
            raise XaiError(
                f"“{live.name}” already has {clashes:,} of these ratings, by the same "
                "raters. Choose another dimension, or leave these out."
            )
        for table in (RatingRow, AssignmentRow, SampledRow):
            moved = update(table).filter_by(dimension_id=loose_id).values(dimension_id=live_id)
            session.execute(moved)
