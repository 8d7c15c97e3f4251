"""Marks into a project from a file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import select

from xai_core.base.errors import XaiError
from xai_core.base.names import folded, listed, unused_name
from xai_core.data.annotation import Annotation, Way
from xai_core.data.intake import Answer, Intake
from xai_core.data.interview import ItemDimension, SavedResponse
from xai_core.data.marks import OWNERS, Expert, Origin
from xai_core.files.annotations.found import FoundMarks, MarkSet
from xai_core.projects import experts, importing, items, responses
from xai_core.store.tables import DimensionRow, ItemRow
from xai_core.text.alignment import carried_over, squeezed


class MarksImported(NamedTuple):
    annotations: int
    experts: int
    new_responses: int
    # Sets that were here already, or that their expert has worked on since through a link.
    unchanged: int


def import_marks(
    project_id: int,
    found: FoundMarks,
    *,
    item: str,
    unnamed: str,
    ways: Mapping[str, Way | None] | None = None,
    dimension: str | None = None,
    origin: Origin = "imported",
    batch: str = "",
) -> MarksImported:
    """Marks join the response with the same text, or bring it along. `item`, `dimension` and
    `origin` stand in where the file does not say. Importing a file again replaces its marks, and
    never those made through a link.
    """
    ways = ways or found.ways
    sheets = [
        replace(s, dimension=s.dimension or dimension or "")
        for s in _not_here(project_id, found.sheets, ways)
    ]
    rows, added = _responses_for(project_id, sheets, item)
    places = _dimensions_for(project_id, sheets, rows)
    known = {expert.name: expert for expert in experts.experts_of(project_id)}
    work: dict[tuple[Expert, bool], list[experts.Work]] = {}
    names_on: dict[tuple[int, int], set[str]] = {}
    for sheet, row, place in zip(sheets, rows, places, strict=True):
        kind = origin if sheet.origin in (None, "imported") else sheet.origin or origin
        # Our own export names the project's experts. Another tool's "Ann" may be someone else.
        alike = (kind, "link") if sheet.origin == "imported" else (kind,)
        others = {name for name, expert in known.items() if expert.origin not in alike}
        # The same name on one text twice is taken for two people.
        here = names_on.setdefault((row.id, place.id), set())
        here.add(name := unused_name(sheet.annotator.strip() or unnamed, here | others))
        if name not in known:
            own_batch = "" if kind in OWNERS else batch or unnamed
            known[name] = experts.add_expert(project_id, name, kind, own_batch)
        marks = _on(row, sheet).annotation(ways)
        work.setdefault((known[name], sheet.practice), []).append((row.id, place, marks))
    for (expert, practice), done in work.items():
        experts.assign(expert.id, done, practice=practice)
    return MarksImported(
        len(sheets), len({e for e, _ in work}), added, len(found.sheets) - len(sheets)
    )


def _not_here(
    project_id: int, sheets: Sequence[MarkSet], ways: Mapping[str, Way | None]
) -> list[MarkSet]:
    held: dict[tuple[str, ...], list[tuple[Origin, Annotation]]] = {}
    for own in experts.assignments_of(project_id):
        if own.annotation:
            place = (own.expert.name, own.response.candidate, own.response.item, own.dimension)
            held.setdefault((*place, squeezed(own.response.text)), []).append(
                (own.expert.origin, own.annotation)
            )
    return [
        s
        for s in sheets
        if not any(
            origin == "link" or annotation == s.annotation(ways)
            for origin, annotation in held.get(
                (s.annotator, s.key, s.item, s.dimension, squeezed(s.response)), ()
            )
            if s.origin
        )
    ]


def _responses_for(
    project_id: int, sheets: Sequence[MarkSet], item: str
) -> tuple[list[SavedResponse], int]:
    """One for each set, and how many are new."""

    def matching() -> list[SavedResponse | None]:
        by_text: dict[str, list[SavedResponse]] = {}
        for row in responses.responses_of(project_id):
            by_text.setdefault(squeezed(row.text), []).append(row)

        def fit(row: SavedResponse, s: MarkSet) -> tuple[bool, ...]:
            return (
                row.item == s.item,
                row.candidate == s.key,
                row.text == s.response,
                row.item == item,
            )

        return [
            max(by_text.get(squeezed(s.response), ()), key=lambda r: fit(r, s), default=None)
            for s in sheets
        ]

    every, new = responses.responses_of(project_id), dict[object, Answer]()
    answered = {(row.item, row.candidate) for row in every}
    everyone = {row.candidate for row in every}
    for sheet, row in zip(sheets, matching(), strict=True):
        own, same = (
            sheet.item or item,
            (sheet.item, sheet.item and sheet.key, squeezed(sheet.response)),
        )
        if row is None and same not in new:
            used = {key for of, key in answered if of == own} if sheet.key else everyone
            key = unused_name(sheet.key or str(len(everyone) + 1), used)
            answered.add((own, key))
            everyone.add(key)
            new[same] = Answer(key, own, sheet.response, sheet.label)
    if new:
        wanted = {answer.item for answer in new.values()}
        rubrics = {s.item: s.rubric for s in sheets if s.rubric and s.item in wanted}
        with items.changing(project_id) as session:
            for name, own_item in items.item_rows(
                session, project_id, sorted(wanted - set(rubrics))
            ).items():
                if not items.dimension_rows(session, own_item):
                    named = dict.fromkeys(
                        s.dimension for s in sheets if s.item == name and s.dimension
                    )
                    session.add_all(DimensionRow(item_id=own_item.id, name=one) for one in named)
            people = {answer.candidate: dict[str, str]() for answer in new.values()}
            importing.merge(session, project_id, Intake(list(new.values()), groups=people), rubrics)
    return [row for row in matching() if row], len(new)


def _dimensions_for(
    project_id: int, sheets: Sequence[MarkSet], rows: Sequence[SavedResponse]
) -> list[ItemDimension]:
    """One that the file names and the rubric lacks waits to be placed."""
    live = {own.name: own.dimensions for own in items.items_of(project_id)}
    found: dict[tuple[str, str], ItemDimension] = {}
    for item, name in dict.fromkeys(
        (row.item, s.dimension) for s, row in zip(sheets, rows, strict=True)
    ):
        fitting = [d for d in live[item] if not name or folded(d.name) == folded(name)]
        if len(fitting) > 1:
            raise XaiError(
                f"Some of these marks are on answers to “{item}”. Choose which of its dimensions "
                f"they are of: {listed(d.name for d in fitting)}."
            )
        found[item, name] = fitting[0] if fitting else _unplaced(project_id, live[item][0], name)
    return [found[row.item, sheet.dimension] for sheet, row in zip(sheets, rows, strict=True)]


def _unplaced(project_id: int, beside: ItemDimension, name: str) -> ItemDimension:
    with items.changing(project_id) as session:
        item_id = session.scalars(
            select(ItemRow.id).filter_by(project_id=project_id, name=beside.item)
        ).one()
        waiting = {"item_id": item_id, "name": name, "state": "unplaced"}
        session.add(
            row := session.scalar(select(DimensionRow).filter_by(**waiting))
            or DimensionRow(**waiting)
        )
        session.flush()
        return beside._replace(id=row.id, name=name, rubric_id=None)


def _on(row: SavedResponse, sheet: MarkSet) -> MarkSet:
    """With its marks moved to the project's copy of the text."""
    texts = (sheet.response, row.text)
    spans = [
        own._replace(span=new) for own in sheet.spans for new in carried_over(own.span, *texts)
    ]
    ranks = {new: rank for span, rank in sheet.ranks.items() for new in carried_over(span, *texts)}
    return replace(sheet, response=row.text, spans=spans, ranks=ranks)
