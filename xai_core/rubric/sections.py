"""A rubric's blocks under their headings: prose, listed items, and at most one set of levels."""

import re
from dataclasses import dataclass, field
from textwrap import shorten

from xai_core.rubric.blocks import Block, Line, Table
from xai_core.rubric.choices import Choices
from xai_core.rubric.draft import Draft, Scale
from xai_core.rubric.headings import read_scale, scaled_name
from xai_core.rubric.runs import Run, with_runs
from xai_core.rubric.table import named_rows, read_table
from xai_core.rubric.titles import Kind, is_heading, names_a_dimension, title_of, without_lead

_QUESTION = re.compile(
    r"(?:interview )?(?:question|prompt|q|pregunta|frage)\s*\d*\s*(?P<mark>[:—–-])\s*(?P<rest>.*)",
    re.I,
)
_FALLS_SHORT = re.compile(
    r"\b(?:no|not|never|none|nothing|fails?|lacks?|little|poor(?:ly)?|ignores?|avoids?|denies"
    r"|irrelevant|unclear|weak)\b|n['’]t",
    re.I,
)


@dataclass
class Section:
    heading: str = ""
    name: str = ""
    kind: Kind = "neutral"
    scale: Scale | None = None
    prose: list[str] = field(default_factory=list)
    items: list[str] = field(default_factory=list)
    # Its levels. A table may bring those of several dimensions, with their names.
    drafts: list[Draft] = field(default_factory=list)

    @property
    def has_content(self) -> bool:
        return bool(self.prose or self.items)


class Sections:
    def __init__(self, blocks: list[Block], choices: Choices) -> None:
        self.question, self.unused, self.every = "", list[str](), [Section()]
        self.scale: Scale | None = None
        self._choices, self._awaits_question = choices, False
        parts = list(with_runs([part for block in blocks for part in self._unpacked(block)]))
        self._has_plain_levels = any(
            isinstance(part, Table)
            or (isinstance(part, Run) and not part.is_numbered_list and len(part.levels) > 1)
            for part in parts
        )
        self._has_bullets = any(isinstance(part, Line) and part.bulleted for part in parts)
        for part, following in zip(parts, [*parts[1:], None], strict=False):
            if isinstance(part, Line):
                self._line(part, following)
            elif isinstance(part, Run):
                self._run(part, following)
            elif found := read_table(part.rows):
                self._open_if_closed().drafts = found[0]
                self.unused += found[1]

    def _unpacked(self, block: Block) -> list[Block]:
        """A table without levels lists dimensions, or is a sheet of facts about the rubric."""
        if isinstance(block, Line) or read_table(block.rows):
            return [block]
        if named := named_rows(block.rows):
            return [
                line
                for name, text in named
                for line in (Line(name, is_title=True), Line(text))
                if line.text
            ]
        lines: list[Block] = []
        for text in (" ".join(filter(None, row)) for row in block.rows):
            self.scale = self.scale or read_scale(text)
            if _QUESTION.fullmatch(text) or names_a_dimension(text) or text != without_lead(text):
                lines.append(Line(text))
            elif len(block.rows) == 1:
                lines.append(Line(" | ".join(block.rows[0])))
            else:
                self.unused.append(text)
        return lines

    def _open_if_closed(self) -> Section:
        if self.every[-1].drafts:
            self.every.append(Section())
        return self.every[-1]

    def _open(self, heading: str) -> None:
        self.every.append(Section(heading, *title_of(heading), read_scale(heading)))
        if self.every[-1].kind != "name":
            self.scale = self.scale or read_scale(heading)

    def _line(self, line: Line, following: Block | Run | None) -> None:
        text, listing = line.text, self.every[-1]
        if self._awaits_question:
            self.question, self._awaits_question = text, False
        elif (asked := _QUESTION.fullmatch(text)) and not self.question:
            # "Prompt—Cell Membrane Item" is a title, with the question on the next line.
            is_title = asked["mark"] != ":" and not text.endswith((".", "?"))
            self.question = asked["rest"]
            self._awaits_question = (is_title or not self.question) and isinstance(following, Line)
        elif asked:
            self.unused.append(text)
        elif line.is_title and re.fullmatch(r"(?i)(?:interview )?question:?", text):
            self._awaits_question = True
        elif named := scaled_name(text):
            self._open(named[0])
            self.every[-1].prose.append(named[1])
        elif (
            line.bulleted and isinstance(following, Run) and is_heading(line) and not listing.items
        ):
            self._open(text)
        elif line.bulleted:
            self._item(text, nested=line.nested)
        elif self._heads(line, following):
            self._open(text)
        elif (
            listing.kind in ("indicators", "names", "aside")
            and not listing.drafts
            and not (line.after_gap and listing.items)
        ):
            self._item(text)
        else:
            section = self._open_if_closed()
            section.scale = section.scale or read_scale(text)
            self.scale = self.scale or read_scale(text)
            section.prose.append(without_lead(text))

    def _heads(self, line: Line, following: Block | Run | None) -> bool:
        if line.is_title or names_a_dimension(line.text):
            return True
        if not is_heading(line) or following is None:
            return False
        if line.text.endswith(":") or not isinstance(following, Line) or following.bulleted:
            return True
        is_listing = self.every[-1].kind in ("indicators", "names") and not line.after_gap
        stands_apart = (
            line.after_gap or not self.every[-1].has_content or bool(self.every[-1].drafts)
        )
        is_title_case = len(line.text.split()) <= 5 and ":" not in line.text
        return not is_listing and (following.text.endswith(":") or (stands_apart and is_title_case))

    def _item(self, text: str, *, nested: bool = False) -> None:
        section = self._open_if_closed()
        if nested and section.items:
            section.items[-1] += f"\n{text}"
        else:
            section.items.append(text)

    def _run(self, run: Run, following: Block | Run | None) -> None:
        first, section = run.levels[0], self._open_if_closed()
        are_titles = all(
            level.could_be_list_item and is_heading(Line(level.text.partition("\n")[0] or "."))
            for level in run.levels
        )
        heads_levels = len(run.levels) == 1 and isinstance(following, Run | Table)
        if are_titles and (heads_levels or all("\n" in level.text for level in run.levels)):
            for level in run.levels:
                heading, *rest = level.text.split("\n")
                self._open(heading)
                (self.every[-1].items if self._has_bullets else self.every[-1].prose).extend(rest)
        elif first.could_be_list_item and not self._are_levels(run, section):
            section.items += [level.text or level.label for level in run.levels]
        else:
            section.drafts = [Draft(levels=run.levels)]

    def _are_levels(self, run: Run, section: Section) -> bool:
        if section.kind == "aside" or len(run.levels) < 2:
            return False
        if not run.is_numbered_list:
            return True
        low, high = (bool(_FALLS_SHORT.search(run.levels[end].text)) for end in (0, -1))
        if section.kind == "names" or (
            self._has_plain_levels and not (low and section.kind == "name")
        ):
            return False
        is_announced = section.kind == "indicators" or self._has_bullets
        stated = section.scale or self.scale
        if low and not high and not is_announced:
            return True
        likely = (low and not high) or (
            stated == (1, len(run.levels)) if stated else not is_announced
        )
        opening = shorten(run.levels[0].text, 45, placeholder="…")
        return self._choices.choose(
            f"Are the numbered lines from “{opening}” levels of the scale?",
            ("levels", "things to look for"),
            likely=likely,
        )
