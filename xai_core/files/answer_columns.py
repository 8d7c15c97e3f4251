"""Which columns hold answers, and to which items."""

import re
from collections import Counter

from xai_core.base.names import listed, plain_name
from xai_core.data.interview import DEFAULT_ITEM
from xai_core.files.columns import RESPONSE_NAMES, named
from xai_core.files.guess import LONGEST_LABEL, Guess
from xai_core.files.headers import Header, item_number, spellings
from xai_core.files.key_columns import distinct_rows
from xai_core.files.roles import Role
from xai_core.files.score_columns import REMARKS

ANSWER_WORDS = frozenset("answer answers response responses essay transcript text".split())
# A text with one of these in its name was written by someone else than the candidate.
BY_OTHERS = REMARKS | frozenset(
    "reference expected ideal desired gold golden correct suggested improved context passage "
    "instruction instructions description resume observations evaluation analysis suggestions "
    "improvements recommendation timestamp".split()
)
_WORDY = 8
_FILE_NAME = re.compile(r"\S+\.[a-z]\w{2,3}")


def likely_answers(guess: Guess) -> list[str]:
    table = guess.table
    if table.answers:
        return [name for name in guess.free if name in table.answers]
    if not guess.only_answer and named(guess.columns_of("answer"), RESPONSE_NAMES):
        return []
    if exact := guess.only_answer or named(guess.free, RESPONSE_NAMES):
        return [exact]
    texts = [name for name in guess.free if _could_hold_answers(guess, name)]
    wordiest = sorted(texts, key=guess.mean_words, reverse=True)[:1]
    if len(table.questions) >= len(table.header):
        return [name for name in texts if name in wordiest or guess.mean_words(name) >= _WORDY]
    # A question that nobody answered still has its column.
    empty = [n for n in guess.free if not guess.filled[n] and Header(n).has(ANSWER_WORDS)]
    answers = [name for name in texts if _reads_as_answers(guess, name)] + empty
    if answers or guess.columns_of("answer", "rater", "dimension"):
        return answers
    if len(table.header) == 1:
        return wordiest
    return [
        name
        for name in wordiest
        if guess.mean_words(name) > 2 and 2 * len(set(guess.filled[name])) > len(guess.filled[name])
    ]


def _could_hold_answers(guess: Guess, name: str) -> bool:
    if name in guess.numeric or name in guess.table.points or not guess.filled[name]:
        return False
    if all(map(_FILE_NAME.fullmatch, guess.filled[name])):
        return False
    # Of "answer.timestamp", the last key says what it holds.
    header = Header(name.rpartition(".")[2] if guess.table.is_nested else name)
    is_last = header.words[-1:] in [(word,) for word in ANSWER_WORDS - {"text"}]
    others = BY_OTHERS - REMARKS if is_last else BY_OTHERS
    if len(header.words) <= LONGEST_LABEL and header.has(others):
        return False
    if header.has(ANSWER_WORDS) or len(guess.table.header) == 1:
        return True
    return not (guess.holds_questions(name) or _differs_between_raters(guess, name))


def _differs_between_raters(guess: Guess, name: str) -> bool:
    """As their remarks on one answer do."""
    if not (guess.columns_of("candidate") and guess.columns_of("rater")):
        return False
    keys = guess.columns_of("candidate", "item")
    return 2 * distinct_rows(guess.table, [*keys, name]) > 3 * distinct_rows(guess.table, keys)


def _reads_as_answers(guess: Guess, name: str) -> bool:
    words = Header(name).words
    if ANSWER_WORDS & {*re.findall("[a-z]+", name.casefold()), *words}:
        return len(words) <= LONGEST_LABEL or guess.mean_words(name) >= _WORDY / 2
    is_item = words in spellings(guess.known.items) or (words[:1] == ("q",) and len(words) == 2)
    varies = len(set(guess.filled[name])) > 1 or len(guess.filled[name]) == 1
    return varies and guess.mean_words(name) >= (2 if is_item else _WORDY)


def place_sheets(guess: Guess) -> None:
    """Sheets are items where the same people answer on several, or they are named as items."""
    name = guess.table.sheet_column
    answers = guess.columns_of("answer")
    if not name or name in guess.roles or guess.columns_of("item") or len(answers) != 1:
        return
    answered = [bool(cell.strip()) for cell in guess.cells[answers[0]]]
    sheets = {sheet for sheet, has in zip(guess.cells[name], answered, strict=True) if has}
    known = spellings(guess.known.items)
    are_named = all(w in known or w[:1] == ("q",) for w in (Header(s).words for s in sheets))
    keys = zip(*(guess.cells[n] for n in (*guess.columns_of("candidate"), answers[0])), strict=True)
    people = Counter(key[:-1] for key in set(keys) if key[-1].strip())
    differ = guess.columns_of("candidate") and max(people.values(), default=0) > 1
    if len(sheets) > 1 and (are_named or differ):
        guess.roles[name] = Role("item")


def name_items(guess: Guess) -> None:
    answers = guess.columns_of("answer")
    by_row = bool(guess.columns_of("item"))
    for name in answers:
        item = guess.chosen.get(name, {}).get("item") or (None if by_row else _item_of(guess, name))
        doubt = f"Which item does it answer: {listed(guess.known.items)}, or a new one?"
        guess.roles[name] = Role("answer", item, doubt="" if item or by_row else doubt)
    for item, count in Counter(guess.roles[name].item for name in answers).items():
        same = [name for name in answers if guess.roles[name].item == item]
        for name in same if count > 1 else ():
            doubt = f"Which of {listed(same)} holds the answer? Or give each its own item."
            guess.roles[name] = guess.roles[name]._replace(doubt=doubt)


def _item_of(guess: Guess, column: str) -> str | None:
    known = list(guess.known.items)
    header = Header(column)
    if plain_name(column) in RESPONSE_NAMES or column == guess.only_answer:
        return (known[0] if len(known) == 1 else None) if known else DEFAULT_ITEM
    ends = [
        at
        for at in (0, len(header.words) - 1)
        if header.words[at : at + 1] and header.words[at] in ANSWER_WORDS
    ]
    bare_name = header.without(ends).name if len(header.words) <= LONGEST_LABEL else column
    names = spellings(name for name in known if name != DEFAULT_ITEM)
    if asked := guess.known.asking(guess.table.questions.get(column, column)):
        return asked
    whole = (names.get(Header(name).words) for name in (column, bare_name))
    number = item_number(header.words)
    numbered = (name for name in known if number and Header(name).words == ("q", number))
    fitting = next(filter(None, whole), None) or next(
        (n for n in numbered if n != DEFAULT_ITEM), None
    )
    return fitting or bare_name or column
