"""The columns that say whose a row is, and of what. The rows must bear out their names."""

from collections import Counter
from collections.abc import Sequence

from xai_core.base.names import plain_name
from xai_core.files.columns import ID_NAMES, OUTPUT_NAMES, RATER_NAMES, RESPONSE_NAMES, named
from xai_core.files.guess import Guess
from xai_core.files.headers import Header
from xai_core.files.roles import Role, RoleKind
from xai_core.files.table import FileTable


def _spelled(nouns: str, endings: str = "id number no code name") -> list[str]:
    return [noun + ending for ending in [*endings.split(), ""] for noun in nouns.split()]


# In order of preference. A person's id comes before a response's.
_PEOPLE = "candidate applicant interviewee participant respondent student person"
_CANDIDATE = [
    *_spelled(_PEOPLE, "id number no code"),
    *ID_NAMES,
    *(noun + "name" for noun in _PEOPLE.split()),
    *"email emailaddress name fullname".split(),
]
COLUMN_NAMES: dict[RoleKind, list[str]] = {
    "candidate": _CANDIDATE,
    "item": [*_spelled("item question"), "essayset", "promptid", "task"],
    "dimension": _spelled("dimension competency competence criterion trait skill", "name id"),
    "rater": RATER_NAMES,
}
_ID_WORDS = frozenset("id uid uuid pid ref identifier username login userid filename".split())
_QUESTION_WORDS = frozenset("q question item task prompt answer".split())
# What is numbered here is no candidate.
_OTHER_THINGS = frozenset(
    "annotation rating score review evaluation rubric question prompt item task test eval "
    "model provider job project".split()
)


# In words. A column "candidate" with longer cells holds what the candidate said.
_LONGEST_NAME = 7


def usual_names() -> list[str]:
    """Those by which a header is known."""
    return [*RESPONSE_NAMES, *_spelled(_PEOPLE, "id"), *ID_NAMES]


def find_one(guess: Guess, kind: RoleKind, names: list[str]) -> None:
    name = named(guess.free, names)
    if guess.columns_of(kind) or not name:
        return
    is_a_person = kind in ("candidate", "rater") and not is_named_as_id(name)
    if is_a_person and (guess.mean_words(name) > _LONGEST_NAME or guess.holds_questions(name)):
        return
    # A lone "Rater" or "Skill" of numbers is a score, unless another column holds the scores.
    if kind in ("rater", "dimension") and name in guess.numeric and len(Header(name).words) == 1:
        others = [n for n in guess.free if n in guess.numeric and n != name]
        if not named(others, ["score", "rating", "mark", "grade"]) and not _repeats(guess):
            return
    guess.roles[name] = Role(kind)
    # Stacked sheets may each have their own name for it.
    for other in guess.free if guess.table.sheet_column else ():
        both = zip(guess.cells[name], guess.cells[other], strict=True)
        if plain_name(other) in names and not any(a and b for a, b in both):
            guess.roles[other] = Role(kind)


def _repeats(guess: Guess) -> bool:
    """Whether any candidate has two rows for one item."""
    if not guess.columns_of("candidate"):
        return False
    keys = zip(*(guess.cells[name] for name in guess.columns_of("candidate", "item")), strict=True)
    return max(Counter(keys).values(), default=0) > 1


def find_item_by_question(guess: Guess) -> None:
    """Answers to different questions are not pooled. A tool's results are of one test."""
    answers = guess.columns_of("answer")
    if len(answers) != 1 or guess.columns_of("item") or is_tools_result(guess.table, answers):
        return
    asking = [name for name in guess.free if guess.holds_questions(name)]
    name = named(guess.free, ["prompt", "questiontext"]) or (len(asking) == 1 and asking[0])
    if name and name not in guess.numeric and distinct_rows(guess.table, [name]) > 1:
        guess.roles[name] = Role("item")


def drop_id_of_items(guess: Guess) -> None:
    items = guess.columns_of("item")
    answers = guess.columns_of("answer")
    for name in guess.columns_of("candidate"):
        is_bare = plain_name(name) == "id" and name not in guess.chosen
        if is_bare and not items and _names_questions(guess, name, answers):
            guess.roles[name] = Role("item")
        if not (is_bare and answers and numbers_the_items(guess.table, name, items)):
            continue
        if not tells_apart(guess.table, name, items, answers):
            guess.roles[name] = Role("ignored")


def _names_questions(guess: Guess, name: str, answers: Sequence[str]) -> bool:
    """As "Q1" or "short_answer_A" does, above many different answers."""
    are_named_so = all(Header(cell).has(_QUESTION_WORDS) for cell in set(guess.cells[name]))
    return are_named_so and len(answers) == 1 and not tells_apart(guess.table, name, [], answers)


def find_id_by_rows(guess: Guess) -> None:
    """Only where the rows bear it out, and no other column gathers them differently."""
    if guess.columns_of("candidate"):
        return
    answers = guess.columns_of("answer")
    places = guess.columns_of("item") if answers else guess.columns_of("item", "dimension", "rater")
    names = list(filter(is_named_as_id, guess.free))
    if not (names or answers):
        # Ratings must be of somebody, whatever their only id is called.
        names = [name for name in guess.free if Header(name).words[-1:] == ("id",)]
    ids = [name for name in names if tells_apart(guess.table, name, places, answers)]
    if ids and {distinct_rows(guess.table, [n]) for n in ids} == {distinct_rows(guess.table, ids)}:
        guess.roles[ids[0]] = Role("candidate")


def is_tools_result(table: FileTable, answers: Sequence[str]) -> bool:
    """Whether a tool that tests models wrote it, so that its scores are no person's."""
    return table.is_nested and named(answers, OUTPUT_NAMES) is not None


def is_named_as_id(column: str) -> bool:
    header = Header(column)
    ends = (*header.words[:1], *header.words[-1:])
    return any(word in _ID_WORDS for word in ends) and not header.has(_OTHER_THINGS)


def tells_apart(table: FileTable, column: str, places: Sequence[str], held: Sequence[str]) -> bool:
    """Whether one id, with the same cells under `places`, always has the same ones under `held`.
    With nothing `held`, it must not come twice.
    """
    if not all(cell.strip() for cell in table.column(column)):
        return False
    keys = [column, *places]
    most = distinct_rows(table, [*keys, *held]) if held else len(table.rows)
    return distinct_rows(table, keys) == most


def numbers_the_items(table: FileTable, column: str, items: Sequence[str]) -> bool:
    """As the `id` beside each question does. It has one value for each item, on all its rows."""
    if not items:
        return False
    counts = {distinct_rows(table, names) for names in ([column], items, [column, *items])}
    return len(counts) == 1 and 1 < min(counts) < len(table.rows)


def distinct_rows(table: FileTable, columns: Sequence[str]) -> int:
    """Spacing makes no difference."""
    rows = set(zip(*map(table.column, columns), strict=True))
    return len({tuple(" ".join(cell.split()) for cell in row) for row in rows})
