"""A guess at what each column of a wide or long file is. What is not certain is put in doubt."""

import re

from xai_core.base.names import folded, plain_name
from xai_core.files import key_columns
from xai_core.files.answer_columns import likely_answers, name_items, place_sheets
from xai_core.files.dates import is_date_column
from xai_core.files.existing_items import ExistingItems
from xai_core.files.guess import Guess
from xai_core.files.likely_scores import score_roles
from xai_core.files.outcomes import doubt_about_outcome, outcome_columns
from xai_core.files.roles import Chosen, Layout, Role, columns_of
from xai_core.files.table import FileTable
from xai_core.files.worded_ratings import NO_LABELS, RubricLabels

_GROUP = re.compile(
    r"gender|^sex$|^race|ethnic|^age(band|group|range)?$|^ses$|group|^l1$|disab|region"
)


def guess_layout(
    table: FileTable,
    known: ExistingItems,
    chosen: Chosen,
    response_column: str | None = None,
    labels: RubricLabels = NO_LABELS,
) -> Layout:
    """What is `chosen` stands, and the rest is guessed in the light of it."""
    guess = Guess(table, known, chosen, response_column, labels)
    roles = guess.roles
    # The surest kinds come first.
    for kind, names in key_columns.COLUMN_NAMES.items():
        key_columns.find_one(guess, kind, names)
    roles |= {name: Role("date") for name in guess.free if is_date_column(name, guess.filled[name])}
    roles |= dict.fromkeys(likely_answers(guess), Role("answer"))
    key_columns.find_item_by_question(guess)
    key_columns.drop_id_of_items(guess)
    key_columns.find_id_by_rows(guess)
    place_sheets(guess)
    name_items(guess)
    for name in outcome_columns(guess):
        doubt = doubt_about_outcome(name)
        roles[name] = Role("outcome", doubt=doubt, could_be=("outcome", "rating"))
    roles |= score_roles(guess)
    if all(roles[name].by for name in guess.columns_of("rating")):
        roles |= {name: Role("ignored") for name in guess.columns_of("rater") if name not in chosen}
    roles |= {name: Role("group") for name in guess.free if _GROUP.search(plain_name(name))}
    return {name: roles.get(name, Role("ignored")) for name in table.header}


def items_in(table: FileTable, layout: Layout) -> list[str]:
    by_row = (cell for name in columns_of(layout, "item") for cell in table.column(name))
    names = dict.fromkeys([*(role.item or "" for role in layout.values()), *by_row])
    return list({folded(name): " ".join(name.split()) for name in names if name.strip()}.values())


def answer_columns(table: FileTable) -> list[str]:
    return columns_of(guess_layout(table, ExistingItems(), {}), "answer")
