"""Merging what a file holds into a project. Nothing that is there is lost."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from itertools import count

from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from xai_core.base import limits
from xai_core.base.names import counted, folded, listed, plain_name
from xai_core.data.intake import Imported, Intake, Rating, Source, Who, strays
from xai_core.projects.evidence import interview_of
from xai_core.projects.items import (
    add_version,
    changing,
    dimension_rows,
    item_rows,
    latest_rubric,
    scale_of,
)
from xai_core.rubric import Rubric
from xai_core.rubric.dimension import DEFAULT_NAME
from xai_core.store.database import existing, writing
from xai_core.store.tables import (
    CandidateRow,
    DimensionRow,
    ItemRow,
    ProjectRow,
    RatingRow,
    ResponseRow,
    SourceRow,
    new_stamp,
)

# From this many replaced answers on, and half of those known, the ids may be other people's.
_SUSPECT_CHANGES = 3


def take_in(
    project_id: int,
    intake: Intake,
    rubrics: Mapping[str, Rubric] | None = None,
    shared: Rubric | None = None,
) -> Imported:
    """All of it or none. `rubrics` go to those of their items that have none. In a project with
    no items yet, `shared` goes to them all, and to later ones.
    """
    with changing(project_id) as session:
        if shared and not session.scalar(select(ItemRow.id).filter_by(project_id=project_id)):
            existing(session, ProjectRow, project_id).shared_rubric, rubrics = shared, None
        return merge(session, project_id, intake, rubrics)


def rehearse(
    project_id: int | None, intake: Intake, rubrics: Mapping[str, Rubric] | None = None
) -> Imported:
    """What taking it in would do to this project, or to a new one. Nothing is changed."""
    with writing() as session, session.begin_nested() as trial:
        if project_id is None:
            session.add(project := ProjectRow(name=new_stamp()))
            session.flush()
            project_id = project.id
        imported = merge(session, project_id, intake, rubrics)
        trial.rollback()
    return imported


def holds(project_id: int, intake: Intake) -> bool:
    """Whether the project has these answers, ratings and groups, and no others."""
    would, interview = rehearse(project_id, intake), interview_of(project_id)
    groups = {name for own in intake.groups.values() for name in own}
    is_whole = (would.unchanged, would.ratings_unchanged) == (
        len(interview.responses),
        (interview.ratings.kind != "expert").sum(),
    )
    return is_whole and groups == set(interview.groups) and not would.changes_anything


def merge(
    session: Session, project_id: int, intake: Intake, rubrics: Mapping[str, Rubric] | None = None
) -> Imported:
    rubrics = rubrics or {}
    for name, item in item_rows(session, project_id, list(rubrics), shares_rubric=False).items():
        if not latest_rubric(session, item.id):
            item.own_rubric = True
            add_version(session, item, rubrics[name])
    return _Merge(session, project_id, intake).run()


class _Merge:
    def __init__(self, session: Session, project_id: int, intake: Intake) -> None:
        self._session, self._project_id, self._intake = session, project_id, intake
        self._notes = list(intake.notes)
        self._tally = Counter[str]()
        names = [entry.item for entries in (intake.answers, intake.ratings) for entry in entries]
        self._items = item_rows(session, project_id, list(dict.fromkeys(names)))
        query = select(ResponseRow).filter_by(current=True).join(ItemRow)
        rows = session.scalars(query.filter_by(project_id=project_id).order_by(ResponseRow.id))
        self._responses = {(row.candidate_id, row.item_id): row for row in rows}

    def run(self) -> Imported:
        people = self._candidates()
        self._add_answers(people)
        self._add_ratings(people)
        for item in self._items.values():
            if not any(row.state == "live" for row in dimension_rows(self._session, item)):
                self._session.add(DimensionRow(item_id=item.id, name=DEFAULT_NAME))
        return Imported(problems=self._intake.problems, notes=self._notes, **self._tally)

    def _candidates(self) -> dict[Who, int]:
        query = select(CandidateRow).filter_by(project_id=self._project_id)
        rows = {row.id: row for row in self._session.scalars(query)}
        known = {folded(r.key): r for r in rows.values()} | {r.key: r for r in rows.values()}
        found: dict[Who, CandidateRow] = {who: rows[i] for who, i in self._recognised().items()}
        taken = {*known, *(folded(who) for who in self._intake.groups if isinstance(who, str))}
        numbers = (key for key in map(str, count(len(rows) + 1)) if key not in taken)
        for who in self._intake.groups:
            row = (
                known.get(who) or known.get(folded(who)) if isinstance(who, str) else found.get(who)
            )
            if row is None:
                key = who if isinstance(who, str) else next(numbers)
                self._session.add(
                    row := CandidateRow(project_id=self._project_id, key=key, groups={})
                )
                self._tally["new_candidates"] += 1
            found[who] = row
        spelled = _spellings([row.groups for row in rows.values()])
        for who, given in self._intake.groups.items():
            row, groups = found[who], {}
            for name, group in given.items():
                name = spelled.get(folded(name), name)
                groups[name] = spelled.get((name, folded(group)), group)
            self._tally["regrouped"] += row.id in rows and not groups.items() <= row.groups.items()
            row.groups = row.groups | groups
        self._session.flush()
        return {who: row.id for who, row in found.items()}

    def _recognised(self) -> dict[Who, int]:
        """Candidates without ids are new, unless most of them are here with the same answers."""
        given: dict[Who, dict[int, Hashable]] = defaultdict(dict)
        for answer in self._intake.answers:
            if isinstance(answer.candidate, int):
                given[answer.candidate][self._items[answer.item].id] = answer.text
        if not given:
            return {}
        asked = {item for answers in given.values() for item in answers}
        saved: dict[int, dict[int, Hashable]] = defaultdict(dict)
        for (candidate, item), row in self._responses.items():
            if item in asked:
                saved[candidate][item] = row.text
        alike = defaultdict(list)
        for candidate, answers in reversed(saved.items()):
            alike[frozenset(answers.items())].append(candidate)
        found = {
            who: same.pop()
            for who, answers in given.items()
            if (same := alike[frozenset(answers.items())])
        }
        if 2 * len(found) <= len(given):
            found = {}
        if saved and len(found) < len(given):
            self._notes.append(
                f"Without ids, {counted(len(given) - len(found), 'candidate')} cannot be matched "
                "to anyone here, and count as new. To correct answers, give the file an id column."
            )
        return found

    def _add_answers(self, people: dict[Who, int]) -> None:
        for who, item, text, label in self._intake.answers:
            place = people[who], self._items[item].id
            row = earlier = self._responses.get(place)
            if row is None or row.text != text:
                version = earlier.version + 1 if earlier else 1
                row = self._responses[place] = ResponseRow(
                    candidate_id=place[0], item_id=place[1], version=version, text=text
                )
                self._session.add(row)
                if earlier:
                    earlier.current = False
            row.label = label or (earlier.label if earlier else None)
            self._tally["unchanged" if row is earlier else "changed" if earlier else "added"] += 1
        total = len(self._responses)
        limits.refuse_above(limits.ROWS, total, "responses in a project", "Start another.")
        if changed := self._tally["changed"]:
            self._notes.append(
                "A changed answer keeps its ratings and groups, and is scored again. Its earlier "
                "text is kept, with the marks that were made on it."
            )
            if changed >= max(_SUSPECT_CHANGES, self._tally["unchanged"]):
                self._notes.append(
                    f"{changed:,} known ids have other answers. If these are other people, give "
                    "them ids of their own, or import them into another project."
                )
        self._session.flush()

    def _add_ratings(self, people: dict[Who, int]) -> None:
        by_item: dict[str, dict[str | None, list[Rating]]] = defaultdict(lambda: defaultdict(list))
        for rating in self._intake.ratings:
            by_item[rating.item][rating.dimension].append(rating)
        sources = self._sources()
        for name, by_dimension in by_item.items():
            item, remedy = self._items[name], "Check which column names the dimension."
            limits.refuse_above(limits.DIMENSIONS, len(by_dimension), "dimensions", remedy)
            rubric = latest_rubric(self._session, item.id)
            for named, ratings in by_dimension.items():
                dimension = self._dimension(item, named, bool(rubric), alone=len(by_dimension) == 1)
                query = select(
                    RatingRow.candidate_id, RatingRow.source_id, RatingRow.id, RatingRow.score
                ).filter_by(dimension_id=dimension.id)
                known = {(c, s): (i, score) for c, s, i, score in self._session.execute(query)}
                new, changed = [], []
                for rating in self._without_strays(ratings, item, dimension):
                    place = people[rating.candidate], sources[rating.source]
                    response = self._responses.get((place[0], item.id))
                    cells = {
                        "score": rating.score,
                        "response_id": response and response.id,
                        "rubric_id": rubric and rubric.id,
                    }
                    if place not in known:
                        whose = {"candidate_id": place[0], "source_id": place[1]}
                        new.append(cells | whose | {"dimension_id": dimension.id})
                        continue
                    differs = known[place][1] != rating.score
                    self._tally["ratings_changed" if differs else "ratings_unchanged"] += 1
                    # A machine score that comes with a corrected answer is of that answer.
                    if differs or rating.source.kind == "outside":
                        changed.append(cells | {"id": known[place][0]})
                self._tally["ratings_added"] += len(new)
                for statement, rows in ((insert(RatingRow), new), (update(RatingRow), changed)):
                    if rows:
                        self._session.execute(statement, rows)

    def _sources(self) -> dict[Source, int]:
        rows = self._session.scalars(select(SourceRow).filter_by(project_id=self._project_id))
        known, found = {(folded(row.name), row.kind): row for row in rows}, {}
        for source in dict.fromkeys(rating.source for rating in self._intake.ratings):
            if (same := (folded(source.name), source.kind)) not in known:
                known[same] = SourceRow(project_id=self._project_id, **source._asdict())
                self._session.add(known[same])
                self._session.flush()
            found[source] = known[same].id
        return found

    def _dimension(
        self, item: ItemRow, name: str | None, has_rubric: bool, *, alone: bool
    ) -> DimensionRow:
        """`alone` says that the file has no other for this item."""
        rows = dimension_rows(self._session, item)
        live = [row for row in rows if row.state == "live"]
        wanted = name or DEFAULT_NAME
        same = (
            r for r in rows if plain_name(r.name) == plain_name(wanted) and r.state != "retired"
        )
        row = next(same, None)
        if len(live) == 1 and row not in live:
            is_the_unnamed = alone and live[0].name == DEFAULT_NAME and row is None
            row = live[0] if is_the_unnamed or (name is None and (alone or has_rubric)) else row
        if row is None:
            state = "unplaced" if has_rubric else "live"
            self._session.add(row := DimensionRow(item_id=item.id, name=wanted, state=state))
            self._session.flush()
        if row.state != "live":
            self._notes.append(
                f"The rubric of “{item.name}” has {listed(r.name for r in live[::-1])}, and no "
                f"“{wanted}”. Those ratings are kept, and count once you place them under Projects."
            )
        return row

    def _without_strays(
        self, ratings: list[Rating], item: ItemRow, dimension: DimensionRow
    ) -> list[Rating]:
        kept = []
        for kind, scale in (("rater", scale_of(dimension)), ("outside", None)):
            own = [rating for rating in ratings if rating.source.kind == kind]
            is_stray = strays([rating.score for rating in own], scale)
            kept += [rating for rating, stray in zip(own, is_stray, strict=True) if not stray]
            if is_stray.any():
                values = (f"{r.score:g}" for r, stray in zip(own, is_stray, strict=True) if stray)
                why = f"off the scale of {scale[0]:g} to {scale[1]:g}" if scale else "far off"
                self._notes.append(
                    f"{item.name}, {dimension.name}: {counted(int(is_stray.sum()), 'rating')} of "
                    f"{listed(values)} taken for missing, being {why}."
                )
        return kept


def _spellings(saved: list[dict[str, str]]) -> dict[object, str]:
    """How the project spells each kind of group, and each group."""
    pairs = {pair for groups in saved for pair in groups.items()}
    names: dict[object, str] = {folded(name): name for name, _ in pairs}
    return names | {(name, folded(group)): group for name, group in pairs}
