"""A rubric's text is read in each format that it could be in. Every reading is audited, and the
sound one that accounts for most of the text is kept.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from xai_core.base.errors import XaiError
from xai_core.base.names import listed
from xai_core.rubric.audit import Doubt, doubts_about, doubts_about_the_whole
from xai_core.rubric.blocks import blocks_of, delimited_tables
from xai_core.rubric.choices import Choice, Choices
from xai_core.rubric.contents import section_end
from xai_core.rubric.dimension import Dimension
from xai_core.rubric.draft import Draft, finished
from xai_core.rubric.ladders import with_ladders
from xai_core.rubric.letters import all_letters, letters_of
from xai_core.rubric.outline import outline_of
from xai_core.rubric.parts import Entry, Ladder, Part, Rank
from xai_core.rubric.plain_form import in_plain_form
from xai_core.rubric.records import records_in
from xai_core.rubric.scored_part import excerpts_of
from xai_core.rubric.table import parts_of
from xai_core.rubric.unclear import UnclearRubric
from xai_core.rubric.web_pages import as_markdown

_INVISIBLE = re.compile(r"[\ufeff\u200b]|\x1b\[[\d;]*m")
_QUESTION = re.compile(
    r"(?:interview )?(?:question|prompt|q|pregunta|frage)\s*\d*\s*"
    r"(?:(?P<mark>[:—–-])\s*(?P<rest>.*))?",
    re.I,
)


class Reading(NamedTuple):
    """One way to understand a text, and what speaks against it."""

    drafts: list[Draft]
    question: str = ""
    notes: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()
    choices: tuple[Choice, ...] = ()
    doubts: tuple[Doubt, ...] = ()

    @property
    def is_sound(self) -> bool:
        return self.is_plausible and not self.doubts

    @property
    def is_plausible(self) -> bool:
        """Whether it can be used, on the user's word that it is all that they meant."""
        is_settled = all(choice.answer is not None for choice in self.choices)
        return bool(self.drafts) and is_settled and all(d.can_be_waived for d in self.doubts)

    @property
    def levels_read(self) -> int:
        return sum(len(draft.levels) for draft in self.drafts)

    def finish(self) -> tuple[tuple[Dimension, ...], tuple[str, ...]]:
        """Its dimensions, and notes on all that was assumed."""
        notes = [choice.note for choice in self.choices if not choice.is_given]
        dimensions = finished(self.drafts, notes)
        return dimensions, tuple(dict.fromkeys([*notes, *self.notes]))


def tidied(text: str) -> str:
    """The text whose lines a doubt counts."""
    visible = _INVISIBLE.sub("", unicodedata.normalize("NFC", text).replace("\xa0", " "))
    return as_markdown("\n".join(visible.splitlines()))


def best_reading(text: str, answers: Mapping[str, bool]) -> Reading:
    """Sound or not. `answers` settles choices, by their question."""
    text = tidied(text)
    if plain := in_plain_form(text):
        return Reading(*plain)
    reading = _of_the_scored_part(text, answers)
    return reading._replace(doubts=(*reading.doubts, *doubts_about_the_whole(text, reading.drafts)))


def _of_the_scored_part(text: str, answers: Mapping[str, bool]) -> Reading:
    for excerpt in () if records_in(text) else excerpts_of(text):
        part = _in_best_format(excerpt.text, answers)
        if not excerpt.headings_left_out and part.is_sound:
            return part
        if part.is_sound and not any(d.has_assumed_scale and not d.levels for d in part.drafts):
            note = f"These sections are taken as not scored: {listed(excerpt.headings_left_out)}."
            lines = (line for line in excerpt.lines_left_out if not line.startswith("#"))
            left_out = [re.sub(r"^[-*•] +", "", line) for line in lines]
            unused = tuple(dict.fromkeys([*part.unused, *left_out]))
            return part._replace(notes=(*part.notes, note), unused=unused)
    return _in_best_format(text, answers)


def _in_best_format(text: str, answers: Mapping[str, bool]) -> Reading:
    readings = [_reading_of(parts, text, Choices(answers)) for parts in _formats_of(text)]
    # Reading less is no way to escape a doubt. Of equals, the more particular format wins.
    return max(
        readings,
        key=lambda reading: (bool(reading.levels_read), reading.is_sound, reading.levels_read),
    )


def sound_reading(text: str, answers: Mapping[str, bool], *, accept: bool = False) -> Reading:
    """With `accept`, a plausible one will do."""
    reading = best_reading(text, answers)
    if reading.is_sound or (accept and reading.is_plausible):
        return reading
    if not reading.drafts and not reading.doubts:
        raise XaiError("The rubric is empty. Paste the levels, or say what a good answer shows.")
    raise UnclearRubric(tidied(text), list(reading.doubts), reading.choices, _offer_of(reading))


def _offer_of(reading: Reading) -> tuple[Dimension, ...]:
    try:
        return reading.finish()[0] if reading.is_plausible else ()
    except XaiError:
        return ()


def _formats_of(text: str) -> Iterator[list[Part]]:
    if records := records_in(text):
        yield records
        # Read as lines, its braces and keys would be taken for the rubric's words.
        if re.match(r"\W*?[{\[]", text) or re.search(r"(?m)^ +(?:- )?[a-z_]+:", text):
            return
    for blocks in delimited_tables(text):
        parts = parts_of(blocks)
        if any(isinstance(part, Ladder) or part.rank == Rank.TABLE_ROW for part in parts):
            yield parts
        # As loose lines, its cells would run together into one level or name.
        elif re.match(r"(?:[^,;\n]*[,;](?! )){2}", text):
            yield parts
            return
    yield parts_of(blocks_of(text))


def _reading_of(parts: list[Part], text: str, choices: Choices) -> Reading:
    questions, parts = _without_questions(parts)
    parts = with_ladders(parts, choices)
    outline = outline_of(parts, choices)
    set_aside = [line for ladder in outline.set_aside for line in ladder.texts]
    notes = []
    if set_aside:
        notes.append(
            "These levels are taken as a key to the scores or as bands of a total, and are not "
            f"scored: {listed(ladder.texts[0][:40] + '…' for ladder in outline.set_aside)}."
        )
    read = all_letters(outline.drafts)
    unused = [
        line
        for part in parts
        if isinstance(part, Entry) and not part.is_heading and letters_of(part.text) not in read
        if not (part.title and part.title.rest and letters_of(part.title.rest) in read)
        if not (part.title and not part.title.rest and letters_of(part.name) in read)
        for line in [part.text]
    ]
    has_levels = any(draft.levels or draft.scale for draft in outline.drafts)
    about_totals = _about_totals(parts) if has_levels else []
    doubts = doubts_about(text, outline.drafts, [*set_aside, *about_totals])
    # Where each dimension has a question, none is the whole rubric's.
    question = questions[0] if len(questions) == 1 else ""
    unused += [line for line in [*questions, *set_aside] if line != question]
    made = tuple(choices.made.values())
    return Reading(
        outline.drafts, question, tuple(notes), tuple(dict.fromkeys(unused)), made, tuple(doubts)
    )


def _about_totals(parts: list[Part]) -> list[str]:
    """The lines under a heading such as "Hiring decision", where numbers are no levels."""
    return [
        line.text
        for place, heading in enumerate(parts)
        if isinstance(heading, Entry) and heading.is_heading and heading.kind == "total"
        for line in parts[place : section_end(parts, place, place)]
        if isinstance(line, Entry)
    ]


def _without_questions(parts: list[Part]) -> tuple[list[str], list[Part]]:
    questions: list[str] = []
    rest: list[Part] = []
    waiting = list(parts)
    while waiting:
        part = waiting.pop(0)
        asked = _QUESTION.fullmatch(part.text) if isinstance(part, Entry) else None
        if not asked or (isinstance(part, Entry) and part.rank < Rank.BOLD and asked["rest"]):
            rest.append(part)
            continue
        # "Prompt—Cell Membrane Item" is a title, with the question on the next line.
        is_title = asked["mark"] != ":" and not asked[0].endswith((".", "?"))
        following = waiting[0] if waiting else None
        if (is_title or not asked["rest"]) and isinstance(following, Entry):
            questions.append(following.text)
            del waiting[0]
        elif asked["rest"]:
            questions.append(asked["rest"])
    return questions, rest
