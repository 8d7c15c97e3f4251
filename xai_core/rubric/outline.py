"""Rubrics written as lines: headings, levels, bullets and prose."""

import re

from xai_core.rubric.draft import Draft
from xai_core.rubric.headings import LevelLine, read_level, read_scale, without_scale

_BULLET = re.compile(r"\s*(?:[-*+o]\s+|[•◦▪‣·●○■□✓✔–\uf0b7\uf0a7]\s*)")
_QUESTION = re.compile(
    r"(?:interview )?(?:question|prompt|q)\s*\d*\s*(?P<mark>[:—–-])\s*(?P<rest>.*)", re.I
)
_DIMENSION = re.compile(
    r"(?:dimension|competenc[ey]|criterion|trait|skill)\s*\d*\s*[:—–-]\s*", re.I
)
_LIST_HEADING = re.compile(
    r"(?:(?:positive |behaviou?ral )?indicators|key (?:elements|points|ideas)|look(?:ing)? for"
    r"|what to look for|criteria|(?:an? )?(?:strong|good|correct) \w+(?: \w+)?)",
    re.I,
)
_NEGATIVE_HEADING = re.compile(
    r"negative indicators|red flags|warning signs|(?:an? )?(?:weak|poor|incorrect) \w+(?: \w+)?",
    re.I,
)
_NEUTRAL_HEADING = re.compile(
    r"(?:scoring |rating )?(?:rubric(?: for .*)?|scale|levels|guide|scoring|anchors)", re.I
)
_INLINE_LEVEL = re.compile(r"(?<=[.;,:])\s+(?=(?:Level |Score )?\d{1,3}(?: points?)?\s*(?:=|: ))")
_LONGEST_HEADING_WORDS = 8


class Outline:
    """Reads lines from the top, opening a new dimension at each heading that has content."""

    def __init__(self, lines: list[str]) -> None:
        self.question = ""
        self.scale: tuple[float, float] | None = None
        self.unused: list[str] = []
        self._drafts = [Draft()]
        self._open: str | None = None
        lines = [part for line in lines for part in _split_inline_levels(line)]
        self._numbers_are_a_list = _is_numbered_list(lines)
        for position, line in enumerate(lines):
            following = next((later for later in lines[position + 1 :] if later.strip()), "")
            self._read(line, following)

    @property
    def drafts(self) -> list[Draft]:
        """With levels somewhere, a stretch of bare prose is a preamble and not a dimension."""
        filled = [draft for draft in self._drafts if not draft.is_empty]
        structured = [draft for draft in filled if draft.levels or draft.indicators]
        return structured or filled

    @property
    def left_over(self) -> list[str]:
        kept = self.drafts
        return self.unused + [line for d in self._drafts if d not in kept for line in d.prose]

    def _read(self, raw: str, following: str) -> None:
        draft = self._drafts[-1]
        bulleted, line = _BULLET.match(raw) is not None, _plain(raw)
        level = None if bulleted and self._open == "negatives" else read_level(line)
        if not line:
            if self._open == "level" and draft.levels[-1].text:
                self._open = None
        elif self._open == "question":
            self.question, self._open = line, None
        elif question := _QUESTION.fullmatch(line):
            # "Prompt—Cell Membrane Item" is a title, with the question on the next line.
            is_title = question["mark"] != ":" and not line.endswith((".", "?"))
            self.question = question["rest"]
            self._open = "question" if is_title or not self.question else None
        elif level and level.could_be_list_item and self._numbers_are_a_list:
            if _opens_block(following) and not _continues_list(following):
                self._heading(level.text)
            else:
                draft.indicators.append(level.text)
        elif level:
            self._add_level(level)
        elif self._open == "level" and (bulleted or not draft.levels[-1].text):
            draft.levels[-1] = draft.levels[-1].extended(line)
        elif line.endswith("|"):
            self.scale = self.scale or read_scale(line)
            self.unused.append(line)
        elif bulleted:
            self._add_item(line, nested=raw.startswith(("  ", "\t")))
        elif self._is_heading(raw, line, following):
            self._heading(line)
        else:
            self._add_prose(line)

    def _add_level(self, level: LevelLine) -> None:
        seen = [(earlier.ends or earlier.label.lower()) for earlier in self._drafts[-1].levels]
        if len(seen) > 1 and (level.ends or level.label.lower()) == seen[0]:
            self._drafts.append(Draft())
        self._drafts[-1].levels.append(level)
        self._open = "level"

    def _add_item(self, line: str, *, nested: bool = False) -> None:
        draft = self._drafts[-1]
        if self._open == "negatives":
            self.unused.append(line)
        elif nested and draft.indicators:
            draft.indicators[-1] += f"\n{line}"
        else:
            draft.indicators.append(line)

    def _add_prose(self, line: str) -> None:
        draft = self._drafts[-1]
        if self._open == "level" and not draft.levels[-1].text.endswith((".", "!", "?")):
            draft.levels[-1] = draft.levels[-1].extended(line)
        elif self._open in ("list", "negatives"):
            self._add_item(line)
        else:
            self._note_scale(line)
            draft.prose.append(line)

    def _note_scale(self, line: str) -> None:
        if self._drafts[-1].name:
            self._drafts[-1].scale = self._drafts[-1].scale or read_scale(line)
        self.scale = self.scale or read_scale(line)

    def _is_heading(self, raw: str, line: str, following: str) -> bool:
        if raw.lstrip().startswith("#") or _DIMENSION.match(line):
            return True
        if len(line.split()) > _LONGEST_HEADING_WORDS or line.endswith((".", "?", ",", ";")):
            return False
        wrapped = self._open == "level" and line[0].islower()
        announces = following.rstrip().endswith(":") and self._open != "list"
        return not wrapped and (line.endswith(":") or announces or _opens_block(following))

    def _heading(self, line: str) -> None:
        name = without_scale(_DIMENSION.sub("", line)).strip(" :")
        self._open = None
        if _NEGATIVE_HEADING.fullmatch(name):
            self._open = "negatives"
        elif _LIST_HEADING.fullmatch(name):
            self._open = "list"
        elif not _NEUTRAL_HEADING.fullmatch(name) and not read_scale(name):
            self._drafts.append(Draft(name))
        self._note_scale(line)


def _plain(raw: str) -> str:
    bullet = _BULLET.match(raw)
    return raw[bullet.end() if bullet else 0 :].replace("**", "").strip().lstrip("# ")


def _opens_block(line: str) -> bool:
    return _BULLET.match(line) is not None or read_level(_plain(line)) is not None


def _continues_list(line: str) -> bool:
    level = read_level(_plain(line))
    return level is not None and level.could_be_list_item


def _split_inline_levels(line: str) -> list[str]:
    parts = _INLINE_LEVEL.split(line)
    return parts if sum(read_level(part) is not None for part in parts) > 1 else [line]


def _is_numbered_list(lines: list[str]) -> bool:
    """ "1. ..." lines are levels, unless real levels stand elsewhere or a list was announced."""
    plain = [_plain(line) for line in lines]
    levels = [level for line in plain if (level := read_level(line))]
    listed = [level for level in levels if level.could_be_list_item]
    if not listed or listed[0].ends != (1.0,):
        return False
    announced = any(_LIST_HEADING.fullmatch(line.strip(" :")) for line in plain)
    return announced or len(listed) < len(levels) or any(_BULLET.match(line) for line in lines)
