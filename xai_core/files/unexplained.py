"""A layout, tested against the whole table. What it fails to explain becomes a question, so that
no ratings or ids are left out unseen.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import permutations, repeat
from statistics import median

from xai_core.base.names import folded, listed, plain_name
from xai_core.data.intake import MISSING_CODES
from xai_core.files.answer_columns import ANSWER_WORDS, BY_OTHERS
from xai_core.files.columns import ID_NAMES, RESPONSE_NAMES, as_number, is_blank, is_number
from xai_core.files.guess import LONGEST_LABEL, is_a_question
from xai_core.files.headers import Header
from xai_core.files.key_columns import (
    distinct_rows,
    is_named_as_id,
    is_tools_result,
    numbers_the_items,
    tells_apart,
)
from xai_core.files.one_person import FILE_NAME
from xai_core.files.roles import SCORES, Chosen, Layout, RoleKind, columns_of
from xai_core.files.score_columns import NO_SCORES, SUMMARIES, names_a_rater
from xai_core.files.table import FileTable
from xai_core.files.worded_ratings import RubricLabels, label_key, score_in
from xai_core.rubric.grades import rank_of
from xai_core.text.labels import label_at
from xai_core.text.turns import asks

_HIGHEST_USUAL_RATING = 10
_HIGHEST_PERCENTAGE = 100
# Fewer rows than this may all have one rating by chance.
_FEW_ROWS = 5
_FEW_LOST = 2
_GRADES = frozenset("excellent good fair poor strong weak proficient correct incorrect".split())
_JUDGEMENTS = frozenset("label labels annotation eval evaluation assessment".split())
_SAID = ANSWER_WORDS | {"input", "reply", "message", "submission", "explanation"}
_WORDS_OF_A_TEXT = 3
_WORDS_OF_AN_ANSWER = 8


def with_doubts(
    table: FileTable, layout: Layout, chosen: Chosen, labels: RubricLabels, missing: Sequence[str]
) -> Layout:
    """A column that the user has given a role is not asked about again, except for its words."""
    left_out = [
        name
        for name in columns_of(layout, "ignored")
        if name not in chosen and name not in table.bookkeeping and name != table.sheet_column
    ]
    if is_tools_result(table, columns_of(layout, "answer")):
        left_out = [name for name in left_out if "." not in name and is_named_as_id(name)]
    # What the columns may be, and the doubt about each.
    tests: list[tuple[tuple[RoleKind, ...], dict[str, str]]] = [
        (("rating",), _likely_ratings(table, layout, left_out, labels)),
        (("rater", "item", "dimension"), _what_rows_differ_by(table, layout, left_out)),
        (("item",), _likely_questions(table, layout, left_out)),
        (("item",), _ids_of_many_answers(table, layout, chosen)),
        ((), _raters_on_other_scales(table, layout, chosen)),
    ]
    if not any(name in chosen for name in columns_of(layout, "candidate")):
        tests.append((("candidate",), _likely_ids(table, layout, left_out)))
    if not any(name in chosen for name in columns_of(layout, "answer")):
        tests.append((("answer",), _unlikely_answers(table, layout, left_out)))
        tests.append((("answer",), _likely_answers(table, layout, left_out)))
    for name, doubt in table.doubts.items():
        if name not in chosen:
            tests.append(((layout[name].kind,), {name: doubt}))
    tested = dict(layout)
    for kinds, doubts in tests:
        for name, doubt in doubts.items():
            tested[name] = layout[name]._replace(doubt=doubt, could_be=kinds)
    for name in columns_of(layout, *SCORES):
        if words := _unknown_words(table, layout, name, labels, missing):
            doubt = f"Which score is meant by {listed(words)}? The rubric does not say."
            tested[name] = tested[name]._replace(doubt=doubt, unknown_words=tuple(words))
    return tested


def _unknown_words(
    table: FileTable, layout: Layout, name: str, labels: RubricLabels, missing: Sequence[str]
) -> list[str]:
    """Among numbers, a stray "absent" is reported with its row, and stops nothing."""
    role = layout[name]
    codes = set(map(folded, missing))
    counts = Counter(table.column(name))
    filled = {cell for cell in counts if not is_blank(cell) and folded(cell) not in codes}
    words = {cell for cell in filled if not is_number(cell)}
    if 2 * sum(counts[cell] for cell in words) < sum(counts[cell] for cell in filled):
        return []
    items, dimensions = (
        table.column(by_row[0]) if by_row and not fixed else repeat(fixed)
        for fixed, by_row in (
            (role.item, columns_of(layout, "item")),
            (role.dimension, columns_of(layout, "dimension")),
        )
    )
    unknown = {}
    for cell, item, dimension in dict.fromkeys(
        zip(table.column(name), items, dimensions, strict=False)
    ):
        if cell in words and score_in(cell, {**labels.of(item, dimension), **role.scores}) is None:
            unknown[label_key(cell)] = cell.strip()
    return list(unknown.values())


def _likely_ratings(
    table: FileTable, layout: Layout, left_out: list[str], labels: RubricLabels
) -> dict[str, str]:
    """Small numbers or grades under a name that says nothing else, and any rater's labels."""
    has_scores = bool(columns_of(layout, *SCORES))
    highest = _HIGHEST_USUAL_RATING if has_scores else _HIGHEST_PERCENTAGE
    every_label = dict.fromkeys(labels.anywhere(), 0.0)
    doubts = {}
    varies = False
    for name in left_out:
        header = Header(name)
        is_a_total = has_scores and header.has(SUMMARIES | {"overall"})
        if header.has(NO_SCORES) or is_named_as_id(name) or is_a_total:
            continue
        counts = Counter(cell for cell in table.column(name) if not is_blank(cell))
        in_order = list(counts) in ([*map(str, range(n, n + len(table.rows)))] for n in (0, 1))
        if in_order and len(table.rows) >= _FEW_ROWS:
            continue
        # Such long fractions are measured, and not given by anyone.
        if any(re.fullmatch(r"0\.\d{4,}", cell) for cell in counts):
            continue
        are_labels = bool(counts) and all(len(cell.split()) <= LONGEST_LABEL for cell in counts)
        if are_labels and names_a_rater(name) and header.has(_JUDGEMENTS):
            doubts[name] = "Its name says that someone judged the answers. Does it hold ratings?"
            varies = True
        is_graded = None not in map(rank_of, counts)
        if is_graded and not has_scores and _GRADES & set(map(folded, counts)):
            doubts[name] = "It holds words such as “good” or “poor”. Are they ratings?"
            varies = True
        scores = {cell: score_in(cell, {}) or score_in(cell, every_label) for cell in counts}
        likely = [c for c, score in scores.items() if score is not None and abs(score) <= highest]
        if 5 * sum(counts[cell] for cell in likely) > 4 * counts.total():
            doubts[name] = "It holds small numbers. Are they ratings?"
            varies = varies or len(counts) > 1
    # One number throughout is a setting, unless it stands among ratings.
    return doubts if varies or len(table.rows) < _FEW_ROWS else {}


def _likely_ids(table: FileTable, layout: Layout, left_out: list[str]) -> dict[str, str]:
    items = columns_of(layout, "item")
    named_as_ids = [
        name
        for name in left_out
        if is_named_as_id(name) and distinct_rows(table, [name]) > 1
        if not numbers_the_items(table, name, items)
    ]
    ids = columns_of(layout, "candidate")
    answers = columns_of(layout, "answer")
    if not ids and FILE_NAME in left_out and distinct_rows(table, [FILE_NAME]) == 1:
        doubt = (
            "No column names the candidate, and each question is answered once. If the answers are "
            "all one person's, the file's name can be their id. If not, leave it out."
        )
        return {FILE_NAME: doubt}
    if not ids:
        return dict.fromkeys(named_as_ids, "Does it name the candidate? No other column does.")
    if plain_name(ids[0]) not in ID_NAMES or distinct_rows(table, ids) < len(table.rows):
        return {}
    # An "id" may number the rows, while another column gathers those of one person.
    return {
        name: f"Does it name the candidate, or does “{ids[0]}”?"
        for name in named_as_ids
        if answers
        and distinct_rows(table, [name]) < len(table.rows)
        and tells_apart(table, name, columns_of(layout, "item"), answers)
    }


def _what_rows_differ_by(table: FileTable, layout: Layout, left_out: list[str]) -> dict[str, str]:
    """Where many rows fall on the same place, a column that parts them has been missed."""
    ids = columns_of(layout, "candidate") or columns_of(layout, "answer")
    keys = [*ids, *columns_of(layout, "item", "dimension", "rater")]
    if not ids or not columns_of(layout, *SCORES):
        return {}
    places = distinct_rows(table, keys)
    if 3 * places > 2 * len(table.rows):
        return {}
    doubt = "Several rows rate the same answer, and only this column tells them apart. What is it?"
    return {
        name: doubt
        for name in left_out
        if distinct_rows(table, [name]) < len(table.rows)
        and all(map(str.strip, table.column(name)))
        and 10 * distinct_rows(table, [*keys, name]) > 9 * len(table.rows)
    }


def _likely_questions(table: FileTable, layout: Layout, left_out: list[str]) -> dict[str, str]:
    """Answers to different questions must not be pooled as those to one."""
    answers = columns_of(layout, "answer")
    items = columns_of(layout, "item")
    if len(answers) != 1:
        return {}
    # Without ids, raters' rows with the same text are taken for one answer.
    is_matched_by_text = columns_of(layout, "rater") and not columns_of(layout, "candidate", "item")
    doubts = {}
    for name in left_out:
        header = Header(name)
        if not header.has(("prompt", "question", "input")):
            continue
        cells = set(table.column(name)) - {""}
        # A "question 1" may be another question for each candidate.
        if items and distinct_rows(table, [*items, name]) == distinct_rows(table, items):
            continue
        are_questions = len(cells) > 1 and 2 * sum(map(asks, cells)) > len(cells)
        parts_answers = distinct_rows(table, [*answers, name]) > distinct_rows(table, answers)
        if (are_questions and header.has(("question",))) or (is_matched_by_text and parts_answers):
            doubts[name] = "The rows answer different questions. Does this column say which?"
    return doubts


def _ids_of_many_answers(table: FileTable, layout: Layout, chosen: Chosen) -> dict[str, str]:
    """A second answer or rating here and there is reported with its row. Many show a wrong
    layout.
    """
    ids = columns_of(layout, "candidate")
    if len(ids) != 1 or ids[0] in chosen:
        return {}
    for name in columns_of(layout, "answer", *SCORES):
        is_answer = layout[name].kind == "answer"
        places = columns_of(layout, "item", *(() if is_answer else ("dimension", "rater")))
        cells = zip(*map(table.column, [name, *ids, *places]), strict=True)
        rows = {row for row in cells if row[0].strip() and row[1].strip()}
        lost = len(rows) - len({row[1:] for row in rows})
        if lost >= _FEW_LOST and 4 * lost >= len(rows):
            doubt = (
                f"The same candidate has several different {'answers' if is_answer else 'ratings'} "
                f"in “{name}”, so {lost:,} would be left out. If another column says which "
                "question each is of, make that the item. If the rows are the turns of one "
                "interview, head this column “speaker” and their words “text”."
            )
            return {ids[0]: doubt}
    return {}


def _raters_on_other_scales(table: FileTable, layout: Layout, chosen: Chosen) -> dict[str, str]:
    """A mark and its percentage are not two raters' ratings of one thing."""
    usual: dict[str, float] = {}
    for name in columns_of(layout, "rating"):
        if scores := [as_number(cell) for cell in table.column(name) if is_number(cell)]:
            usual[name] = median(scores)
    return {
        name: f"Its numbers are far above those of “{other}”. Does it rate the same thing?"
        for name, other in permutations(usual, 2)
        if name not in chosen and layout[name][:3] == layout[other][:3]
        if usual[name] > max(_HIGHEST_USUAL_RATING, 3 * usual[other])
        if usual[name] not in MISSING_CODES
    }


def _unlikely_answers(table: FileTable, layout: Layout, left_out: list[str]) -> dict[str, str]:
    doubts = {}
    answers = columns_of(layout, "answer")
    texts = [name for name in left_out if _holds_own_words(table, name)]
    # Beside columns that are named as answers, a long text may be anything.
    are_some_named = any(map(_is_named_as_answer, answers)) and not table.questions
    for name in answers:
        cells = [cell for cell in table.column(name) if cell.strip()]
        is_unnamed = bool(cells) and not _is_named_as_answer(name)
        if cells and all(cell.startswith(('{"', '["', "[{", "{'", "['")) for cell in cells):
            doubts[name] = "It holds lists or records, and not plain text. Is it the answer?"
        elif 3 * sum(map(is_a_question, cells)) > max(len(cells), 3) or _is_one_text(table, cells):
            doubts[name] = (
                "Its rows are questions, or lines of one text. Does each hold a whole answer? If "
                "it is one interview, start each turn with “Interviewer:” or “Candidate:”."
            )
        elif is_unnamed and (are_some_named or _could_be_other_text(table, layout, cells)):
            doubts[name] = "Its name does not say what it holds. Is it the candidate's answer?"
        elif rivals := [text for text in texts if _is_a_rival(table, text, name, len(answers))]:
            doubts[name] = f"Does it hold the candidate's answer, or does {listed(rivals)}?"
    return doubts


def _likely_answers(table: FileTable, layout: Layout, left_out: list[str]) -> dict[str, str]:
    """Beside several columns of answers, one more must not be lost."""
    answers = columns_of(layout, "answer")
    if len(answers) < 2 or table.is_nested:
        return {}
    # Where only their length showed the answers, a shorter one may be an answer too.
    length = _mean_words if any(map(_is_named_as_answer, answers)) else _most_words
    return {
        name: "It holds sentences too. Are they answers?"
        for name in left_out
        if _holds_own_words(table, name) and length(table, name) >= _WORDS_OF_AN_ANSWER
    }


def _is_one_text(table: FileTable, cells: list[str]) -> bool:
    """A file of plain lines may be a log or a document, rather than an answer on each line."""
    if len(table.header) > 1 or not any("has no header" in note for note in table.notes):
        return False
    are_marked = [bool(label_at(c) or re.match(r"\W*\d+:\d\d|[-=#*]{2}", c)) for c in cells]
    return len(cells) > 2 and 4 * (sum(are_marked) + sum(map(is_a_question, cells))) > len(cells)


def _is_named_as_answer(name: str) -> bool:
    header = Header(name)
    is_usual = plain_name(name) in RESPONSE_NAMES
    is_the_question = len(header.words) > LONGEST_LABEL or asks(name)
    return is_usual or is_the_question or header.has(ANSWER_WORDS | {"q"})


def _could_be_other_text(table: FileTable, layout: Layout, cells: list[str]) -> bool:
    """Nested records hold all sorts of text, and a sheet of ratings has labels and titles."""
    text = "".join(cells[:_FEW_ROWS])
    lacks_words = sum(map(str.isalpha, text)) < sum(map(str.isdigit, text))
    is_short = sum(len(cell.split()) for cell in cells) < _WORDS_OF_AN_ANSWER * len(cells)
    return table.is_nested or lacks_words or (is_short and bool(columns_of(layout, *SCORES)))


def _holds_own_words(table: FileTable, name: str) -> bool:
    """Text that differs by row, and is not known to be a question or someone else's."""
    cells = set(table.column(name)) - {""}
    if len(cells) < 2 or Header(name).has(BY_OTHERS):
        return False
    are_questions = 2 * sum(map(is_a_question, cells)) > len(cells)
    return not are_questions and _most_words(table, name) >= _WORDS_OF_A_TEXT


def _is_a_rival(table: FileTable, text: str, answer: str, answer_count: int) -> bool:
    """A "text" beside an "answer" may be the passage, or the answer may be the model one."""
    different_answers = distinct_rows(table, [answer])
    different_texts = distinct_rows(table, [text])
    if answer_count == 1 and different_texts > 2 * different_answers:
        return True
    if re.search("response|candidate|student|user|output", plain_name(answer)):
        return False
    header = Header(text)
    says_whose = header.has({"candidate", "student", "user"}) and header.has(_SAID)
    if says_whose or plain_name(text) in RESPONSE_NAMES:
        return True
    is_as_long = _mean_words(table, text) >= max(
        _WORDS_OF_AN_ANSWER, _mean_words(table, answer) / 2
    )
    is_asked = header.has({"question", "questions", "prompt"})
    return (
        answer_count == 1 and is_as_long and different_texts >= different_answers and not is_asked
    )


def _mean_words(table: FileTable, name: str) -> float:
    counts = [len(cell.split()) for cell in set(table.column(name)) if cell.strip()]
    return sum(counts) / max(len(counts), 1)


def _most_words(table: FileTable, name: str) -> float:
    return max((len(cell.split()) for cell in set(table.column(name))), default=0)
