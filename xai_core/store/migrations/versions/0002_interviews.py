"""Format 2: candidates, items, dimensions and ratings become tables, and a result names a spec.

Every id of format 1 stays, as links hold them. Nothing here uses the rest of the package, which
will change.
"""

import json
import re
from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

Record = dict[str, Any]
_REBUILT = ("rubric", "response", "scorer", "result", "assignment")
_ONLY = "Overall"
_NO_GROUP = ("na", "n/a", "nan", "null", "-", ".", "#n/a")


def upgrade() -> None:
    database = op.get_bind()
    sequences = _rows("SELECT * FROM sqlite_sequence")
    for name in _REBUILT:
        op.execute(f"CREATE TABLE old_{name} AS SELECT * FROM {name}")
        op.drop_table(name)
    _create_tables()
    op.execute(
        "INSERT INTO scorer (id, created, project_id, name, settings) "
        "SELECT id, created, project_id, name, settings FROM old_scorer"
    )
    for project in _rows("SELECT id, created FROM project"):
        _Project(project).convert()
    for name in _REBUILT:
        op.drop_table(f"old_{name}")
    for sequence in sequences:
        database.execute(sa.text("DELETE FROM sqlite_sequence WHERE name = :name"), sequence)
        database.execute(sa.text("INSERT INTO sqlite_sequence VALUES (:name, :seq)"), sequence)


def _create_tables() -> None:
    op.add_column("project", sa.Column("shared_rubric", sa.Text))
    op.add_column("project", sa.Column("stamp", sa.String, nullable=False, server_default=""))
    op.execute("UPDATE project SET stamp = lower(hex(randomblob(16)))")
    text, whole, real, flag = sa.String, sa.Integer, sa.Double, sa.Boolean
    _table("candidate", "project", "project_id key", key=text, groups=sa.JSON)
    _table("item", "project", "project_id name", name=text, weight=real, own_rubric=flag)
    _table("dimension", "item", "", {"low": real, "high": real}, name=text, weight=real, state=text)
    _table("rubric", "item", "item_id version", version=whole, rubric=sa.Text)
    _table("wording", "rubric dimension", "rubric_id position", position=whole)
    _table(
        "response",
        "candidate item",
        "candidate_id item_id version",
        {"label": text, "superseded_groups": sa.JSON},
        version=whole,
        current=flag,
        text=sa.Text,
    )
    _table("source", "project", "project_id kind name", kind=text, name=text)
    _table(
        "rating",
        "dimension candidate source response? rubric?",
        "dimension_id candidate_id source_id",
        score=real,
    )
    first = sa.Column("version", whole, nullable=False, server_default="1")
    _table("scorer", "project", "project_id name version", None, first, name=text, settings=sa.Text)
    _table(
        "result",
        "scorer response rubric? dimension",
        "scorer_id spec dimension_id response_id rubric_id",
        {"score": real, "error": text, "body": text},
        sa.Column("served", text, nullable=False, server_default=""),
        spec=sa.Text,
    )
    _table(
        "assignment",
        "expert response dimension rubric?",
        "",
        {"annotation": sa.Text},
        applied=sa.JSON,
        changed=text,
    )


def _table(
    table: str, owners: str, unique: str, optional: Record | None = None, *more: Any, **needed: Any
) -> None:
    """An owner that ends in a question mark may be missing."""
    links = {owner.rstrip("?"): owner.endswith("?") for owner in owners.split()}
    op.create_table(
        table,
        sa.Column("id", sa.Integer, primary_key=True),
        *(
            sa.Column(
                f"{owner}_id",
                sa.Integer,
                sa.ForeignKey(f"{owner}.id", name=f"fk_{table}_{owner}_id", ondelete="CASCADE"),
                nullable=nullable,
            )
            for owner, nullable in links.items()
        ),
        sa.Column("created", sa.String, nullable=False),
        *more,
        *(sa.Column(name, kind, nullable=False) for name, kind in needed.items()),
        *(sa.Column(name, kind) for name, kind in (optional or {}).items()),
        *([sa.UniqueConstraint(*unique.split(), name=f"uq_{table}")] if unique else []),
        sqlite_autoincrement=True,
    )
    for owner in links:
        op.create_index(f"ix_{table}_{owner}_id", table, [f"{owner}_id"])


def _rows(query: str, *values: object) -> list[Record]:
    return [dict(row) for row in op.get_bind().exec_driver_sql(query, values).mappings()]


def _words(name: str) -> str:
    return " " + " ".join(re.findall(r"\d+|[^\W\d_]+", name.casefold())) + " "


def _named_in(column: str, names: set[str]) -> set[str]:
    """Those that the column holds as whole words, less any that is only part of another."""
    found = {name for name in names if _words(name).strip() and _words(name) in _words(column)}
    return {n for n in found if not any(n != o and _words(n) in _words(o) for o in found)}


def _spec(kind: str, variant: str) -> str:
    """Fields in their order, without those at their defaults."""
    spec: Record = {"kind": kind}
    if kind == "audit":
        spec["edit"] = variant
    elif kind != "score":
        method, unit, budget, seed, *rest = variant.split(" ", 4)
        spec |= {"method": method} | ({} if unit == "auto" else {"unit": unit})
        spec |= ({} if budget == "auto" else {"budget": int(budget)}) | (
            {"seed": int(seed)} if int(seed) else {}
        )
        _, *pairs = re.split(r"(?:^| )(sentence|target|masked|repeats)=", "".join(rest))
        for name, value in zip(pairs[::2], pairs[1::2], strict=True):
            spec[name] = value if name == "target" else name == "masked" or int(value)
    return json.dumps(spec, ensure_ascii=False, separators=(",", ":"))


class _Project:
    def __init__(self, project: Record) -> None:
        self.id, self.created = project["id"], project["created"]
        self.rubrics = _rows("SELECT * FROM old_rubric WHERE project_id = ? ORDER BY id", self.id)
        self.responses = {
            row["id"]: row | json.loads(row.pop("entry"))
            for row in _rows("SELECT * FROM old_response WHERE project_id = ? ORDER BY id", self.id)
        }
        self.items: dict[str, int] = {}
        # Each rubric version's dimensions, and each item's live ones, from name to id.
        self.worded: dict[int, dict[str, int]] = {}
        self.live: dict[str, dict[str, int]] = {}
        self.loose: dict[tuple[str, str], int] = {}

    def add(self, table: str, **cells: object) -> int:
        cells = {"created": self.created} | cells
        names, places = ", ".join(f'"{name}"' for name in cells), ", ".join("?" * len(cells))
        query = f"INSERT INTO {table} ({names}) VALUES ({places})"
        return op.get_bind().exec_driver_sql(query, tuple(cells.values())).lastrowid

    def convert(self) -> None:
        self._convert_items()
        self._convert_responses()
        self._convert_ratings()
        for scorer in _rows("SELECT id, settings FROM scorer WHERE project_id = ?", self.id):
            self._convert_results(scorer["id"], json.loads(scorer["settings"]))
        self._convert_assignments()

    def _dimension(self, item: str, name: str, state: str, *scale: float) -> int:
        ends = dict(zip(("low", "high"), scale, strict=False))
        item_id = self.items[item]
        return self.add("dimension", item_id=item_id, name=name, weight=1, state=state, **ends)

    def _aside(self, item: str, name: str, state: str = "unplaced") -> int:
        if (item, name) not in self.loose:
            self.loose[item, name] = self._dimension(item, name, state)
        return self.loose[item, name]

    def _convert_items(self) -> None:
        keys, versions = defaultdict(list), defaultdict(list)
        for row in self.responses.values():
            keys[row["item"]].append(row["key"])
        for row in self.rubrics:
            versions[row["item"]].append(row)
        for item in dict.fromkeys([*keys, *versions]):
            # An item that only holds texts saved from the Explain page is no part of a total.
            weight = not (keys[item] and all(key.startswith("Pasted ") for key in keys[item]))
            own = bool(versions[item])
            self.items[item] = self.add(
                "item", project_id=self.id, name=item, weight=float(weight), own_rubric=own
            )
            ids: dict[tuple[str, float, float], int] = {}
            for row in versions[item][::-1]:
                kept = {name: row[name] for name in ("id", "created", "version", "rubric")}
                self.add("rubric", item_id=self.items[item], **kept)
                worded = self.worded[row["id"]] = {}
                live = self.live.setdefault(item, worded)
                for position, d in enumerate(json.loads(row["rubric"])["dimensions"]):
                    if (same := (d["name"].casefold(), d["low"], d["high"])) not in ids:
                        rescaled = same[0] in map(str.casefold, live)
                        state = "live" if live is worded else "retired" if rescaled else "unplaced"
                        ids[same] = self._dimension(item, d["name"], state, *same[1:])
                    worded[d["name"]] = ids[same]
                    self.add(
                        "wording", rubric_id=row["id"], dimension_id=ids[same], position=position
                    )
            if not own:
                self.live[item] = {_ONLY: self._dimension(item, _ONLY, "live")}

    def _convert_responses(self) -> None:
        """One id on two items is one candidate, unless their groups contradict each other."""
        people: dict[str, dict[str, str]] = {}
        owners: dict[tuple[str, str], str] = {}
        for row in self.responses.values():
            if row["current"]:
                given = row["facts"]["groups"].items()
                groups = {name: g for name, g in given if g.casefold() not in _NO_GROUP}
                key = row["key"]
                while any(people.get(key, {}).get(name, g) != g for name, g in groups.items()):
                    key = f"{key} ({row['item']})"
                people.setdefault(key, {}).update(groups)
                owners[row["item"], row["key"]] = key
        ids = {
            key: self.add("candidate", project_id=self.id, key=key, groups=json.dumps(groups))
            for key, groups in people.items()
        }
        for row in self.responses.values():
            row["candidate_id"] = ids[owners[row["item"], row["key"]]]
            self.add(
                "response",
                **{n: row[n] for n in ("id", "created", "candidate_id", "version", "current")},
                item_id=self.items[row["item"]],
                text=json.dumps(row["response"], ensure_ascii=False),
                label=row["facts"]["label"],
                superseded_groups=None if row["current"] else json.dumps(row["facts"]["groups"]),
            )

    def _convert_ratings(self) -> None:
        sources: dict[tuple[str, str], int] = {}
        for field, kind in (("human", "rater"), ("outside", "outside")):
            homes = self._homes_of(field)
            # Current texts first, as their columns' order said who the first rater was.
            for row in sorted(self.responses.values(), key=lambda row: not row["current"]):
                for column, score in row["facts"][field].items():
                    if (kind, column) not in sources:
                        sources[kind, column] = self.add(
                            "source", project_id=self.id, kind=kind, name=column
                        )
                    if row["current"]:
                        dimension = homes[row["item"], column]
                    else:
                        name = f"{column}, of answers as they read in version {row['version']}"
                        dimension = self._aside(row["item"], name, "retired")
                    self.add(
                        "rating",
                        dimension_id=dimension,
                        candidate_id=row["candidate_id"],
                        source_id=sources[kind, column],
                        response_id=row["id"],
                        score=score,
                    )

    def _homes_of(self, field: str) -> dict[tuple[str, str], int]:
        """The dimension of each item's columns. Where it is not certain, the owner is asked."""
        columns: dict[str, dict[str, None]] = defaultdict(dict)
        by_key: dict[str, dict[str, Record]] = defaultdict(dict)
        for row in self.responses.values():
            if row["current"] and (given := row["facts"][field]):
                columns[row["item"]] |= dict.fromkeys(given)
                by_key[row["key"]][row["item"]] = given
        # A file with a column for each item gave every item all of the row's ratings.
        alike: dict[str, list[bool]] = defaultdict(list)
        for rows in by_key.values():
            for item, given in rows.items() if len(rows) > 1 else ():
                alike[item].append(list(rows.values()).count(given) > 1)
        copied = {item for item, found in alike.items() if all(found)}
        every = {name for live in self.live.values() for name in live} - {_ONLY}
        homes = {}
        for item, names in columns.items():
            live = self.live[item]
            named = {column: _named_in(column, every | set(live)) for column in names}
            some_named = any(found & set(live) for found in named.values())
            for column, found in named.items():
                meant = _named_in(column, copied) if item in copied else {item}
                if len(live) == 1 and not (found or some_named):
                    found = set(live)
                if meant == {item} and len(found) == 1 and found <= set(live):
                    homes[item, column] = live[found.pop()]
                else:
                    anothers = len(meant) == 1 and item not in meant
                    state = "retired" if anothers else "unplaced"
                    homes[item, column] = self._aside(item, column, state)
        return homes

    def _dimension_of(self, row: Record, name: str | None) -> int:
        item = self.responses[row["response_id"]]["item"]
        known = self.worded[row["rubric_id"]] if row["rubric_id"] else self.live[item]
        for own, dimension_id in known.items():
            if own.casefold() == (name or "").casefold():
                return dimension_id
        if not name and (row["rubric_id"] or len(known) == 1):
            return next(iter(known.values()))
        return self._aside(item, name or "No dimension named")

    def _convert_results(self, scorer_id: int, settings: Record) -> None:
        """A scorer that named no dimension and one for “Overall” shared a row, so a result's own
        record of its dimension, or that of its batch, comes before the scorer's.
        """
        said: dict[int | None, str] = {}
        query = (
            "SELECT rowid AS place, response_id, rubric_id, kind, variant, "
            "coalesce(json_extract(body, '$.dimension'), json_extract(body, '$.scorer.dimension')) "
            "AS dimension FROM old_result WHERE scorer_id = ? ORDER BY id"
        )
        names = set()
        for row in _rows(query, scorer_id):
            worded = self.worded.get(row["rubric_id"], {})
            if row["dimension"] in worded:
                said[row["rubric_id"]] = row["dimension"]
            asked = said.get(row["rubric_id"], settings["dimension"] or "").casefold()
            name = next((own for own in worded if own.casefold() == asked), None)
            names.add(name or next(iter(worded), _ONLY))
            op.get_bind().exec_driver_sql(
                "INSERT INTO result (id, created, scorer_id, response_id, rubric_id, score, error, "
                "body, dimension_id, spec) SELECT id, created, scorer_id, response_id, rubric_id, "
                "score, error, body, ?, ? FROM old_result WHERE rowid = ?",
                (self._dimension_of(row, name), _spec(row["kind"], row["variant"]), row["place"]),
            )
        # Naming none meant the first dimension, and now means all.
        if settings["dimension"] in (None, _ONLY):
            firsts = names or {next(iter(live)) for live in self.live.values()}
            is_fitted = settings["calibration"] or settings["trained_on"] or settings["examples"]
            is_own = is_fitted or settings["prompt"] or settings["dimension"]
            settings["dimension"] = firsts.pop() if is_own and len(firsts) == 1 else None
            update = "UPDATE scorer SET settings = ? WHERE id = ?"
            op.get_bind().exec_driver_sql(update, (json.dumps(settings), scorer_id))

    def _convert_assignments(self) -> None:
        query = (
            "SELECT old_assignment.* FROM old_assignment "
            "JOIN expert ON expert.id = expert_id WHERE project_id = ?"
        )
        for row in _rows(query, self.id):
            self.add(
                "assignment", dimension_id=self._dimension_of(row, row.pop("dimension")), **row
            )
