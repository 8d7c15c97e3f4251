"""Which columns may hold scores, by their cells and their place in the table."""

from xai_core.files.guess import LONGEST_LABEL, Guess
from xai_core.files.headers import Header, item_number
from xai_core.files.key_columns import distinct_rows, is_tools_result
from xai_core.files.roles import SCORES, Chosen, Layout
from xai_core.files.score_columns import (
    ANY_RATER,
    ScoreColumns,
    is_a_verdict,
    judges_beside_humans,
    names_a_rater,
)


def score_roles(guess: Guess) -> Layout:
    scores = ScoreColumns(guess.items, {role.kind for role in guess.roles.values()})
    free = [name for name in guess.free if name not in guess.table.points]
    likely = [
        name
        for name in free
        if name in guess.numeric or (_holds_labels(guess, name) and scores.is_named_as_rating(name))
    ]
    # Beside ratings, a verdict in words that the rubric lacks sums them up.
    if any(name in guess.numeric for name in likely):
        likely = [name for name in likely if name in guess.numeric or not is_a_verdict(name)]
    likely = [name for name in likely if not _is_candidates_total(guess, name, likely)]
    given = _points(guess) | _scores_after_answers(guess, likely)
    given |= {name: {"kind": "outside"} for name in judges_beside_humans(likely)}
    likely = [name for name in likely if name not in given]
    if is_tools_result(guess.table, guess.columns_of("answer")):
        given = _tools_scores(guess, likely)
        likely = list(filter(names_a_rater, likely))
    return scores.roles(likely, [*guess.columns_of(*SCORES), *given], given | guess.chosen)


def _is_candidates_total(guess: Guess, name: str, scores: list[str]) -> bool:
    """An "overall score" that stands unchanged beside each of a candidate's answers."""
    keys = guess.columns_of("candidate", "rater")
    if len(scores) < 2 or not Header(name).has(("overall",)) or not guess.columns_of("item"):
        return False
    people = distinct_rows(guess.table, keys)
    is_repeated = bool(guess.columns_of("candidate")) and people < len(guess.table.rows)
    return is_repeated and distinct_rows(guess.table, [*keys, name]) == people


def _scores_after_answers(guess: Guess, scores: list[str]) -> Chosen:
    """In "Answer 1, Score 1, Answer 2, Score 2", both the place and the number tell."""
    answers = guess.columns_of("answer")
    by_column: Chosen = {}
    answer = ""
    for name in guess.table.header:
        answer = name if name in answers else answer
        number = item_number(Header(answer).words)
        names = [(word, number) for word in ("score", "rating", "mark")]
        if name in scores and Header(name).words in names:
            item = guess.roles[answer].item
            by_column[name] = {"kind": "rating", "item": item, "by": ANY_RATER}
    items = {said["item"] for said in by_column.values()}
    return by_column if len(items) == len(answers) > 1 else {}


def _holds_labels(guess: Guess, name: str) -> bool:
    different = set(guess.filled[name])
    return bool(different) and all(len(cell.split()) <= LONGEST_LABEL for cell in different)


def _tools_scores(guess: Guess, columns: list[str]) -> Chosen:
    """A tool records much else beside its scores, and often one score in several places."""
    by_cells: dict[tuple[str, ...], str] = {}
    for name in sorted(columns, key=len):
        if Header(name).has(("score", "scores")) and not names_a_rater(name):
            is_copy = Header(name).words[-1] == "score"
            by_cells.setdefault((*guess.cells[name], "" if is_copy else name), name)
    return {name: {"kind": "outside"} for name in by_cells.values()}


def _points(guess: Guess) -> Chosen:
    """A quiz's points for an answer. Its total stands for them only where there is one."""
    answers = guess.columns_of("answer")
    given = guess.table.points
    lone = answers[0] if len(answers) == 1 and not any(given.values()) else None
    return {
        name: {"kind": "rating", "item": guess.roles[answer].item, "by": "Points"}
        | guess.chosen.get(name, {})
        for name in guess.free
        if name in given and name in guess.numeric and (answer := given[name] or lone) in answers
    }
