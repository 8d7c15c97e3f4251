"""A rubric's text is parsed by its format, recognised by its shape, and then checked."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from xai_core.base.errors import XaiError
from xai_core.rubric.blocks import Table, blocks_of, delimited_tables, without_markup
from xai_core.rubric.choices import Choice, Choices
from xai_core.rubric.dimension import Dimension
from xai_core.rubric.draft import Draft, Scale
from xai_core.rubric.headings import read_scale
from xai_core.rubric.outline import dimensions_in
from xai_core.rubric.records import records_in
from xai_core.rubric.sections import Sections
from xai_core.rubric.statements import plan_for
from xai_core.rubric.table import read_table
from xai_core.rubric.titles import names_a_dimension, title_of

_WORD = re.compile(r"[^\W\d_]{3,}")
# A short number that opens a line, a cell or a clause, or stands before a colon or "points".
_LEVEL_SIGN = re.compile(
    r"(?:^\W*(?:[^\W\d]+\W+){0,2}|[|\t;,(] ?)(\d{1,2})(?![\d%]|[.,]\d)"
    r"|\b(\d{1,2}) ?(?:[=:]|points?\b)",
    re.M,
)


class Reading(NamedTuple):
    dimensions: tuple[Dimension, ...]
    question: str
    notes: tuple[str, ...]
    unused: tuple[str, ...]
    choices: tuple[Choice, ...]


def read_rubric(text: str, answers: Mapping[str, bool]) -> Reading:
    """`answers` settles choices, by their question."""
    text = "\n".join(text.replace("\xa0", " ").lstrip("\ufeff").splitlines())
    choices, scale, is_keyed = Choices(answers), None, False
    if records := records_in(text):
        drafts, question, unused, is_keyed = records.drafts, records.question, records.unused, True
    else:
        as_csv = (
            blocks
            for blocks in delimited_tables(text)
            if any(isinstance(block, Table) and read_table(block.rows) for block in blocks)
        )
        read = Sections(next(as_csv, []) or blocks_of(text), choices)
        drafts = dimensions_in(read, choices)
        question, unused, scale = read.question, read.unused, read.scale
    if not drafts:
        raise XaiError("The rubric is empty. Paste the levels, or say what a good answer shows.")
    notes = [choice.note for choice in choices.made.values() if not choice.is_given]
    dimensions = _finished(drafts, scale, notes)
    unused += [] if is_keyed else _unaccounted(text, dimensions, [question, *unused])
    if (
        not any(d.levels for d in dimensions)
        and not choices.made
        and _seems_to_have_levels(text, unused)
    ):
        notes.append(
            "The text seems to have levels, but none could be read. Write each on its own line, "
            "as in “3 = what it takes”, or add them as a correction."
        )
    made = tuple(choices.made.values())
    return Reading(
        dimensions, question, tuple(dict.fromkeys(notes)), tuple(dict.fromkeys(unused)), made
    )


def _finished(drafts: list[Draft], scale: Scale | None, notes: list[str]) -> tuple[Dimension, ...]:
    names = [draft.name.casefold() for draft in drafts]
    for number, draft in enumerate(drafts):
        if len(names) > 1 and (not draft.name or names.count(names[number]) > 1):
            drafts[number] = replace(draft, name=f"{draft.name or 'Dimension'} {number + 1}")
    dimensions = [draft.finish(scale, notes) for draft in drafts]
    tops = Counter(
        d.levels[-1].descriptor for d in dimensions if d.levels and d.levels[-1].descriptor
    )
    return tuple(
        _by_its_own_words(d) if d.levels and tops[d.levels[-1].descriptor] > 1 else d
        for d in dimensions
    )


def _by_its_own_words(dimension: Dimension) -> Dimension:
    """Judged by levels that they share, all dimensions would get the same score."""
    statements = plan_for(dimension.model_copy(update={"levels": ()})).statements
    return dimension.model_copy(update={"statements": statements})


def _unaccounted(text: str, dimensions: tuple[Dimension, ...], others: list[str]) -> list[str]:
    """Lines that are mostly in no part of the reading, but for the headings that shaped it."""
    shown = " ".join([*others, *(f"{d.name} {d.as_text()}" for d in dimensions)])
    known, left = set(_WORD.findall(shown.casefold())), []
    for raw in text.split("\n"):
        line = without_markup(raw).lstrip("# ")
        words = _WORD.findall(line.casefold())
        is_lost = words and 2 * sum(word in known for word in words) < len(words)
        is_cells = re.search(r"[,;]\S|[|\t]", raw) or (len(words) < 3 and re.search(r"\d", raw))
        is_heading = names_a_dimension(line) or read_scale(line) or title_of(line)[1] != "name"
        if is_lost and not (is_cells or is_heading):
            left.append(line)
    return left


def _seems_to_have_levels(text: str, unused: list[str]) -> bool:
    set_aside = tuple(line[-20:] for line in unused if line)
    rest = "\n".join(line for line in text.split("\n") if not line.rstrip().endswith(set_aside))
    numbers = {int(a or b) for a, b in _LEVEL_SIGN.findall(rest)}
    return any({number + 1, number + 2} <= numbers for number in numbers)
