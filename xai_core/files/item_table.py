"""A table whose rows describe items: each one's question, and the criteria that it is scored by."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from xai_core.base.errors import XaiError
from xai_core.base.names import folded, plain_name
from xai_core.files.answer_columns import ANSWER_WORDS
from xai_core.files.columns import RESPONSE_NAMES, named
from xai_core.files.headers import Header
from xai_core.files.key_columns import COLUMN_NAMES
from xai_core.files.roles import FACTS, Chosen, Layout, Role, RoleKind, columns_of
from xai_core.files.table import FileTable
from xai_core.rubric import Rubric
from xai_core.rubric.reading import tidied
from xai_core.rubric.unclear import UnclearRubric
from xai_core.scorers.labels import Scale

_QUESTION_NAMES = "questiontext itemtext prompttext question prompt stem wording task".split()
_RUBRIC_WORDS = frozenset("rubric criteria scheme guide guidelines anchors".split())
# These mark an answer as the author's own, and no candidate's.
_EXAMPLE_WORDS = frozenset(
    "correct incorrect example examples exemplar model sample reference expected ideal key".split()
)
_ABOUT_CANDIDATES = {"candidate", "answer", "rating", "outside", *FACTS}
# A cell of more words than this is a text, and no name or label.
_LONGEST_LABEL = 2


@dataclass
class ItemText:
    """What a table says of one item."""

    question: str = ""
    # By dimension. The name is empty where the table has no column for it.
    criteria: dict[str, str] = field(default_factory=dict)


def item_table_layout(table: FileTable, chosen: Chosen) -> Layout | None:
    """None unless it has a row for each item, or each item and dimension, and no candidates."""
    kinds: dict[str, RoleKind] = {n: said["kind"] for n, said in chosen.items() if "kind" in said}
    if _ABOUT_CANDIDATES & set(kinds.values()):
        return None
    free = [name for name in table.header if name not in kinds]
    people = [name for name in COLUMN_NAMES["candidate"] if name not in ("id", "name")]
    if named(free, people) or any(_holds_answers(table, name) for name in free):
        return None

    def assign(kind: RoleKind, name: str | None) -> None:
        if name and kind not in kinds.values():
            kinds[name] = kind
            free.remove(name)

    texts = [name for name in free if _holds_text(table, name)]
    assign("question", named(texts, _QUESTION_NAMES))
    assign("rubric", next((n for n in texts if n in free and Header(n).has(_RUBRIC_WORDS)), None))
    assign("dimension", named(free, COLUMN_NAMES["dimension"]))
    has_rubric = "rubric" in kinds.values()
    # Beside no criteria, an "id" could as well be a candidate's, and any other text their answer.
    assign("item", named(free, [*COLUMN_NAMES["item"], *(["id", "name"] if has_rubric else [])]))
    if not has_rubric and ("item" not in kinds.values() or set(texts) & set(free)):
        return None

    layout = {name: Role(kinds.get(name, "ignored")) for name in table.header}
    keys = columns_of(layout, "item") or columns_of(layout, "question")
    if not (keys and columns_of(layout, "question", "rubric")):
        return None
    places = list(zip(*map(table.column, [*keys, *columns_of(layout, "dimension")]), strict=True))
    return layout if len(set(places)) == len(places) else None


def _holds_text(table: FileTable, name: str) -> bool:
    lengths = [len(cell.split()) for cell in table.column(name) if cell.strip()]
    return sum(lengths) > _LONGEST_LABEL * len(lengths)


def _holds_answers(table: FileTable, name: str) -> bool:
    if plain_name(name) in _QUESTION_NAMES:
        return False
    header = Header(name)
    if plain_name(name) in RESPONSE_NAMES:
        return True
    is_the_authors = header.has(_EXAMPLE_WORDS | _RUBRIC_WORDS)
    return header.has(ANSWER_WORDS) and not is_the_authors and _holds_text(table, name)


def item_texts(table: FileTable, layout: Layout) -> dict[str, ItemText]:
    """Without a column that names them, items go by their question."""
    if not columns_of(layout, "question", "rubric"):
        return {}

    def cells(kind: str) -> list[str]:
        columns = [table.column(name) for name in columns_of(layout, kind)]
        if not columns:
            return [""] * len(table.rows)
        return ["\n\n".join(parts).strip() for parts in zip(*columns, strict=True)]

    spellings: dict[str, str] = {}
    described: dict[str, ItemText] = {}
    rows = zip(*map(cells, ("item", "question", "dimension", "rubric")), strict=True)
    for (place, _), (name, question, dimension, criteria) in zip(table.rows, rows, strict=True):
        if not (question or criteria):
            continue
        name = " ".join((name if columns_of(layout, "item") else question).split())
        if not name:
            raise XaiError(f"Row {place} has a question or criteria, and names no item. Add it.")
        text = described.setdefault(spellings.setdefault(folded(name), name), ItemText())
        text.question = text.question or question
        if criteria and text.criteria.setdefault(dimension, criteria).split() != criteria.split():
            raise XaiError(f"Row {place} gives “{name}” other criteria than a row above. Keep one.")
    return described


def rubric_of(item: str, text: ItemText, rated: Mapping[str, Scale]) -> Rubric:
    """`rated` holds the lowest and the highest rating of each dimension, by its folded name, and
    under no name those of the item as a whole.
    """
    try:
        parts = {
            name: _on_scale(criteria, text.question, rated.get(folded(name), rated.get("")))
            for name, criteria in text.criteria.items()
        }
        if list(parts) == [""]:
            return parts[""]
        if any(len(part.dimensions) > 1 or not name for name, part in parts.items()):
            raise XaiError("Each of its rows must name one dimension, and describe no other.")
    except XaiError as error:
        raise XaiError(f"The criteria of “{item}” cannot be read. {error}") from None
    return Rubric(
        dimensions=tuple(
            part.dimensions[0].model_copy(update={"name": name}) for name, part in parts.items()
        ),
        question=text.question,
        source="\n\n".join(f"# {name}\n{part.source}" for name, part in parts.items()),
        notes=tuple(dict.fromkeys(note for part in parts.values() for note in part.notes)),
        unused=tuple(line for part in parts.values() for line in part.unused),
    )


def _in_a_cell(criteria: str, question: str) -> Rubric:
    """Its column says that all of it is criteria, so its length alone is no reason for doubt."""
    try:
        return Rubric.from_text(criteria, question=question)
    except UnclearRubric as unclear:
        if unclear.offered and not any(doubt.lines for doubt in unclear.doubts):
            return Rubric.from_text(criteria, question=question, accept=True)
        # An import has no way to accept a reading, so none is offered.
        raise UnclearRubric(tidied(criteria), unclear.doubts, unclear.choices, ()) from None


def _on_scale(criteria: str, question: str, rated: Scale | None) -> Rubric:
    """Criteria that state no scale get that of the ratings, where the assumed one does not fit."""
    rubric = _in_a_cell(criteria, question)
    if rated is None or any(dimension.levels for dimension in rubric.dimensions):
        return rubric
    low, high = rated
    if all(d.low <= low and high <= d.high for d in rubric.dimensions):
        return rubric
    # A line with another scale is passed over, or questioned, where the text has its own.
    try:
        with_scale = _in_a_cell(f"{criteria}\n\nScale: {low:g} to {high:g}", question)
    except UnclearRubric:
        return rubric
    if any((d.low, d.high) != rated for d in with_scale.dimensions):
        return rubric
    dimensions = tuple(d.model_copy(update={"low": low, "high": high}) for d in rubric.dimensions)
    note = f"No scale is given, so that of the ratings is taken: {low:g} to {high:g}."
    return rubric.model_copy(update={"dimensions": dimensions, "notes": (note, *with_scale.notes)})
