"""Adding an intake's ratings and outside scores. One that is replaced is kept."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy import bindparam, delete, insert, literal, select, update

from xai_core.base import limits
from xai_core.base.names import counted, folded, listed, plain_name
from xai_core.data.intake import Rating, Source, Who, strays
from xai_core.projects.imports.merging.merge import Merge
from xai_core.projects.items.rubric_versions import dimension_rows, latest_rubric, scale_of
from xai_core.rubric.dimension import DEFAULT_NAME
from xai_core.store.tables import (
    DimensionRow,
    EarlierRatingRow,
    ItemRow,
    RatingRow,
    ResponseRow,
    SourceRow,
)

# What a rating and the record of an earlier one have in common.
RATING_COLUMNS = [column.name for column in RatingRow.__table__.columns if column.name != "id"]


def merge_ratings(merge: Merge, candidate_ids: Mapping[Who, int]) -> None:
    by_item: dict[str, dict[str | None, list[Rating]]] = defaultdict(lambda: defaultdict(list))
    for rating in merge.intake.ratings:
        by_item[rating.item][rating.dimension].append(rating)
    source_ids = _source_ids(merge)
    for item_name, by_dimension in by_item.items():
        remedy = "Check which column names the dimension."
        limits.refuse_above(limits.DIMENSIONS, len(by_dimension), "dimensions", remedy)
        rated_item = _RatedItem(merge, merge.items[item_name], candidate_ids, source_ids)
        for dimension_name, ratings in by_dimension.items():
            rated_item.add(dimension_name, ratings, is_alone=len(by_dimension) == 1)


def retire_ratings(merge: Merge, rating_ids: Sequence[int]) -> None:
    """They stay stored, and no figure reads them."""
    if rating_ids:
        _keep_copies(merge, rating_ids)
        statement = delete(RatingRow).where(RatingRow.id == bindparam("rating_id"))
        merge.session.connection().execute(statement, [{"rating_id": i} for i in rating_ids])


def _keep_copies(merge: Merge, rating_ids: Sequence[int]) -> None:
    cells = [RatingRow.__table__.columns[name] for name in RATING_COLUMNS]
    rating = select(*cells, RatingRow.id, literal(merge.import_id))
    rating = rating.where(RatingRow.id == bindparam("rating_id"))
    names = [*RATING_COLUMNS, "former_id", "replaced_by_id"]
    statement = insert(EarlierRatingRow).from_select(names, rating)
    merge.session.connection().execute(statement, [{"rating_id": i} for i in rating_ids])
    merge.has_changed_project = True


def _source_ids(merge: Merge) -> dict[Source, int]:
    rows = merge.session.scalars(select(SourceRow).filter_by(project_id=merge.project_id))
    saved = {(folded(row.name), row.kind): row for row in rows}
    ids = {}
    for source in dict.fromkeys(rating.source for rating in merge.intake.ratings):
        identity = (folded(source.name), source.kind)
        if identity not in saved:
            saved[identity] = SourceRow(
                project_id=merge.project_id, import_id=merge.import_id, **source._asdict()
            )
            merge.session.add(saved[identity])
            merge.session.flush()
        ids[source] = saved[identity].id
    return ids


class _RatedItem:
    """One item, as its ratings are added a dimension at a time."""

    def __init__(
        self,
        merge: Merge,
        item: ItemRow,
        candidate_ids: Mapping[Who, int],
        source_ids: Mapping[Source, int],
    ) -> None:
        self._merge = merge
        self._item = item
        self._candidate_ids = candidate_ids
        self._source_ids = source_ids
        rubric = latest_rubric(merge.session, item.id)
        self._rubric_id = rubric.id if rubric else None
        query = select(ResponseRow.candidate_id, ResponseRow.id, ResponseRow.version)
        responses = merge.session.execute(query.filter_by(item_id=item.id, current=True)).all()
        self._response_ids = {row.candidate_id: row.id for row in responses}
        self._rewritten = {row.candidate_id for row in responses if row.version > 1}

    def add(self, dimension_name: str | None, ratings: list[Rating], *, is_alone: bool) -> None:
        """`is_alone` says that the file has no other dimension for this item."""
        merge = self._merge
        dimension = self._dimension(dimension_name, is_alone=is_alone)
        row = RatingRow
        query = select(row.candidate_id, row.source_id, row.id, row.score, row.response_id)
        saved = {
            (rating.candidate_id, rating.source_id): rating
            for rating in merge.session.execute(query.filter_by(dimension_id=dimension.id))
        }
        new_rows = []
        updates: dict[int, dict[str, object]] = {}
        for rating in self._without_strays(ratings, dimension):
            candidate_id = self._candidate_ids[rating.candidate]
            source_id = self._source_ids[rating.source]
            response_id = self._response_ids.get(candidate_id)
            cells = {
                "dimension_id": dimension.id,
                "candidate_id": candidate_id,
                "source_id": source_id,
                "response_id": response_id,
                "rubric_id": self._rubric_id,
                "score": rating.score,
            }
            earlier = saved.get((candidate_id, source_id))
            if earlier is None:
                new_rows.append(cells)
                continue
            differs = earlier.score != rating.score
            merge.counts["ratings_changed" if differs else "ratings_unchanged"] += 1
            # A machine score that comes with a corrected answer is of that answer.
            is_of_correction = (
                rating.source.kind == "outside"
                and candidate_id in self._rewritten
                and earlier.response_id != response_id
            )
            if differs or is_of_correction:
                updates[earlier.id] = {**cells, "id": earlier.id, "import_id": merge.import_id}
        merge.counts["ratings_added"] += len(new_rows)
        merge.insert(RatingRow, new_rows)
        if updates:
            _keep_copies(merge, list(updates))
            merge.session.execute(update(RatingRow), list(updates.values()))

    def _dimension(self, name: str | None, *, is_alone: bool) -> DimensionRow:
        session = self._merge.session
        rows = dimension_rows(session, self._item)
        live = [row for row in rows if row.state == "live"]
        wanted = name or DEFAULT_NAME
        usable = (row for row in rows if row.state != "retired")
        dimension = next((r for r in usable if plain_name(r.name) == plain_name(wanted)), None)
        has_rubric = self._rubric_id is not None
        if len(live) == 1 and dimension not in live:
            names_the_unnamed = is_alone and live[0].name == DEFAULT_NAME and dimension is None
            means_the_only_one = name is None and (is_alone or has_rubric)
            if names_the_unnamed or means_the_only_one:
                dimension = live[0]
        if dimension is None:
            state = "unplaced" if has_rubric else "live"
            dimension = DimensionRow(item_id=self._item.id, name=wanted, state=state)
            session.add(dimension)
            session.flush()
        if dimension.state != "live":
            self._merge.notes.append(
                f"The rubric of “{self._item.name}” has {listed(r.name for r in live[::-1])}, and "
                f"no “{wanted}”. Those ratings are kept, and count once you place them under "
                "Projects."
            )
        return dimension

    def _without_strays(self, ratings: list[Rating], dimension: DimensionRow) -> list[Rating]:
        kept = []
        for kind, scale in (("rater", scale_of(dimension)), ("outside", None)):
            of_kind = [rating for rating in ratings if rating.source.kind == kind]
            stray_values = []
            are_strays = strays([rating.score for rating in of_kind], scale)
            for rating, is_stray in zip(of_kind, are_strays, strict=True):
                if is_stray:
                    stray_values.append(f"{rating.score:g}")
                else:
                    kept.append(rating)
            if stray_values:
                why = "far from the other scores"
                if scale:
                    why = f"off the scale of {scale[0]:g} to {scale[1]:g}"
                self._merge.notes.append(
                    f"{self._item.name}, {dimension.name}: left out "
                    f"{counted(len(stray_values), 'rating')} ({listed(stray_values)}) for being "
                    f"{why}."
                )
        return kept
