"""Reading and making a project's items, in a session that is open."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.base.names import folded
from xai_core.data.interview import Item, ItemDimension, LooseDimension, RubricVersion
from xai_core.projects.items.rubric_versions import add_version, reads_alike, scale_of
from xai_core.rubric import Rubric
from xai_core.store.database import existing
from xai_core.store.tables import (
    AssignmentRow,
    DimensionRow,
    ItemRow,
    ProjectRow,
    RatingRow,
    RubricRow,
    WordingRow,
)


def items_in(session: Session, project_id: int) -> list[Item]:
    in_project = ItemRow.project_id == project_id
    versions: dict[int, list[RubricVersion]] = defaultdict(list)
    rubrics = select(RubricRow).join(ItemRow).where(in_project).order_by(RubricRow.version)
    for row in session.scalars(rubrics):
        versions[row.item_id].append(RubricVersion(row.id, row.version, row.rubric, row.created))
    positions: dict[int, dict[int, int]] = defaultdict(dict)
    wordings = select(WordingRow).join(RubricRow).join(ItemRow).where(in_project)
    for wording in session.scalars(wordings):
        positions[wording.dimension_id][wording.rubric_id] = wording.position
    live: dict[int, list[DimensionRow]] = defaultdict(list)
    dimensions = select(DimensionRow).filter_by(state="live").join(ItemRow).where(in_project)
    for dimension in session.scalars(dimensions.order_by(DimensionRow.id)):
        live[dimension.item_id].append(dimension)
    items = session.scalars(select(ItemRow).where(in_project).order_by(ItemRow.id))
    return [_as_item(item, versions[item.id], live[item.id], positions) for item in items]


def _as_item(
    item: ItemRow,
    versions: list[RubricVersion],
    live: list[DimensionRow],
    positions: dict[int, dict[int, int]],
) -> Item:
    """`positions` says where each dimension stands in each rubric, by their ids."""
    rubric = versions[-1].rubric if versions else None
    rubric_id = versions[-1].id if versions else None
    alike = {version.id for version in versions if reads_alike(version.rubric, rubric)}
    dimensions = []
    for row in sorted(live, key=lambda row: positions[row.id].get(rubric_id or 0, 0)):
        position_in = positions[row.id]
        wordings = {
            version.id: _wording(version.rubric, position_in[version.id])
            for version in versions
            if version.id in position_in
        }
        unchanged = {each for each in wordings if wordings[each] == wordings[rubric_id or 0]}
        dimensions.append(
            ItemDimension(
                row.id,
                item.name,
                row.name,
                scale_of(row),
                item.weight * row.weight,
                rubric,
                rubric_id,
                frozenset({rubric_id, *unchanged}),
                frozenset({rubric_id, *alike}),
            )
        )
    shares_rubric = not item.own_rubric
    return Item(item.id, item.name, item.weight, tuple(versions), shares_rubric, tuple(dimensions))


def _wording(rubric: Rubric, position: int) -> tuple[object, ...]:
    """All that a scorer of this dimension may be shown, but for spacing."""
    dimension = rubric.dimensions[position]
    source = rubric.source if len(rubric.dimensions) == 1 else rubric.as_written(dimension.name)
    return dimension, rubric.question.split(), (source or "").split()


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
            row = ItemRow(project_id=project_id, name=name.strip(), own_rubric=not shares_rubric)
            known[folded(name)] = row
            session.add(row)
            session.flush()
            if shared and shares_rubric:
                add_version(session, row, shared)
    return {name: known.get(name) or known[folded(name)] for name in names}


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
