"""The part of a longer document that is scored. A rubric often stands among instructions, worked
examples and rules for the total, whose numbers and names must not get into it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from xai_core.rubric.blocks import blocks_of, without_markup
from xai_core.rubric.choices import Choices
from xai_core.rubric.contents import stated_scales
from xai_core.rubric.grades import rank_of
from xai_core.rubric.ladders import counts_up, with_ladders
from xai_core.rubric.letters import letters_of
from xai_core.rubric.marks import read_level
from xai_core.rubric.parts import Entry, Ladder, Part
from xai_core.rubric.table import parts_of
from xai_core.rubric.titles import Title, title_in

_HEADING = re.compile(r"(?m)^(#{1,6}) *([^#\s].*)")
_ANNOUNCING = ("names", "criteria")
# Under these, even levels and points are none of the rubric's.
_NEVER_SCORED = re.compile(
    r"(?i)\b(?:examples?|samples?|exemplars?|calibration|deductions?|penalt\w+|bonus|history)\b"
)


@dataclass(eq=False)
class Section:
    """A heading, and the text up to the next one that is no level."""

    title: Title
    depth: int
    text: str
    parts: list[Part]
    parent: "Section | None"

    @property
    def path(self) -> "list[Section]":
        return [*self.parent.path, self] if self.parent else [self]

    @property
    def standing(self) -> object:
        """The same for sections whose headings are written alike, side by side."""
        return self.parent, self.depth, self.title.is_numbered

    @property
    def ladders(self) -> list[Ladder]:
        return [part for part in self.parts if isinstance(part, Ladder) and len(part.levels) > 1]

    @property
    def declared(self) -> int:
        """How many names it gives points, a weight or a place to score."""
        titles = [part.title for part in self.parts if isinstance(part, Entry) and part.title]
        names = sum(each.is_declared and each.kind == "name" for each in titles if each.name[1:])
        return names + len(re.findall(r"(?m)\[\d\d?\]\W*$", self.text))

    @property
    def is_key(self) -> bool:
        """Whether it says what the scores mean. Bands may as well be those of a total."""
        are_single = (len(level.ends) < 2 for ladder in self.ladders for level in ladder.levels)
        return self.title.kind == "scale" and bool(self.ladders) and all(are_single)

    @property
    def is_never_scored(self) -> bool:
        return any(_NEVER_SCORED.search(section.title.name) for section in self._undeclared_path)

    @property
    def is_aside(self) -> bool:
        are_aside = (section.title.kind in ("aside", "total") for section in self._undeclared_path)
        return self.is_never_scored or (any(are_aside) and not self.title.is_declared)

    @property
    def _undeclared_path(self) -> "list[Section]":
        """Less the headings that are dimensions whatever their words, as "2. Examples" may be."""
        return [
            section
            for outer, section in pairwise(self.path)
            if not section.title.is_declared
            if not (section.title.is_numbered and outer.title.kind in _ANNOUNCING)
        ]


class Excerpt(NamedTuple):
    """The text with some sections blanked, so that its lines keep their numbers."""

    text: str
    headings_left_out: list[str]
    lines_left_out: list[str]


def excerpts_of(text: str) -> Iterator[Excerpt]:
    """First without what follows the scored part, and then without what leads up to it too, where
    the scale may be stated.
    """
    sections = _sections_of(text)
    with_levels = _with_the_rubrics_levels(sections)
    with_names = [section for section in sections if section.declared and not section.is_aside]
    core = [section for section in sections if section in (*with_levels, *with_names)]
    own_ladders = sum(len(s.ladders) - (s.is_key and len(s.ladders) == 1) for s in with_levels)
    has_several = own_ladders > 1 or sum(section.declared for section in with_names) > 1
    foreign = [s for s in sections if s not in core and (s.is_never_scored or s.ladders)]
    spare = [section for section in sections if _is_spare(section, core, sections, has_several)]
    following = sections[sections.index(core[-1]) + 1 :] if core else sections[2:]
    yield _without([*foreign, *(s for s in spare if s in following)], core, sections)
    yield _without([*foreign, *spare], core, sections)


def _sections_of(text: str) -> list[Section]:
    headings = [heading for heading in _HEADING.finditer(text) if not _is_a_level(heading[2])]
    starts = [heading.start() for heading in headings]
    sections = [_section(Title("", "scale"), 0, text[: (starts or [len(text)])[0]], None)]
    is_outermost = all(len(other[1]) > len(headings[0][1]) for other in headings[1:])
    has_title = is_outermost and len(sections[0].parts) < 2 and not sections[0].ladders
    for heading, end in zip(headings, [*starts[1:], len(text)], strict=False):
        depth = len(heading[1])
        title = title_in(without_markup(heading[2]), is_heading=True) or Title("", "scale")
        # A document's title says nothing of its parts.
        if has_title and heading is headings[0]:
            title = Title("", "scale")
        parent = next(section for section in reversed(sections[-1].path) if section.depth < depth)
        sections.append(_section(title, depth, text[heading.start() : end], parent))
    return sections


def _section(title: Title, depth: int, text: str, parent: Section | None) -> Section:
    return Section(title, depth, text, with_ladders(parts_of(blocks_of(text)), Choices({})), parent)


def _is_a_level(heading: str) -> bool:
    level = read_level(without_markup(heading))
    if level is None or level.form == "scored label":
        return level is not None and rank_of(level.label) is not None
    return bool(level.label) or not counts_up([level])


def _with_the_rubrics_levels(sections: list[Section]) -> list[Section]:
    """Those on the rubric's main scale, and those that stand beside them as dimensions do."""
    graded = [section for section in sections if section.ladders]
    possible = [section for section in graded if not section.is_never_scored]
    if not possible:
        return []

    def on_its_scale(section: Section) -> list[Section]:
        return [other for other in possible if _share_a_scale(section, other)]

    def merit(section: Section) -> tuple[bool, bool, bool, int]:
        ladders = [ladder for other in on_its_scale(section) for ladder in other.ladders]
        is_numbered = any(ladder.span for ladder in ladders)
        words = sum(len(" ".join(ladder.texts)) for ladder in ladders)
        return len(ladders) > 1 or bool(ladders[0].name), section.is_key, is_numbered, words

    main = on_its_scale(max([s for s in possible if not s.is_aside] or possible, key=merit))
    main = [s for s in main if s.ladders[0].span or s.title.kind != "total" or len(main) == 1]
    others = [section for section in main if not section.is_key]
    if len(others) == 1 and _is_apart_from_the_names(others[0], sections):
        main.remove(others[0])
    return [
        section
        for section in graded
        if section in main
        or section.title.is_declared
        or (section.is_key and section in possible)
        or _stands_among(section, main, sections)
    ]


def _share_a_scale(section: Section, other: Section) -> bool:
    one = section.ladders[0]
    two = other.ladders[0]
    labels = [{level.label.casefold() for level in ladder.levels} - {""} for ladder in (one, two)]
    are_labelled_alike = 2 * len(labels[0] & labels[1]) > len(labels[0] | labels[1])
    return one is two or are_labelled_alike or (one.span is not None and one.span == two.span)


def _is_apart_from_the_names(section: Section, sections: list[Section]) -> bool:
    """Where the names have a scale of their own, levels under another heading are not theirs."""
    ladder, *more = section.ladders
    others = [other for other in sections if other is not section and not other.is_aside]
    scales = stated_scales([part for other in others for part in other.parts])
    if more or ladder.name or section.declared or ladder.span in scales:
        return False
    if section.title.kind in ("scale", *_ANNOUNCING):
        return bool(scales and ladder.span and ladder.span[1] > 2 * max(high for _, high in scales))
    before = [part for other in sections[: sections.index(section)] for part in other.parts]
    names = sum(isinstance(part, Entry) and part.kind == "name" for part in before)
    return sum(other.declared for other in others) > 1 or (
        bool(stated_scales(before)) and names > 2
    )


def _stands_among(section: Section, dimensions: list[Section], sections: list[Section]) -> bool:
    """Its heading is written as theirs are. Past their ends, more must speak for it."""
    peers = [s for s in dimensions if s.standing == section.standing and s.title.kind == "name"]
    if not peers:
        return False
    is_between = sections.index(peers[0]) < sections.index(section) < sections.index(peers[-1])
    if is_between or section.title.is_numbered or not (section.ladders and peers[0].ladders):
        return is_between or section.title.is_numbered
    ladder = section.ladders[0]
    theirs = peers[0].ladders[0]
    is_written_alike = bool(ladder.span) and ladder.levels[0].form == theirs.levels[0].form
    # One dimension sets no pattern for another to break.
    could_be_one = (is_written_alike or len(peers) == 1) and not section.is_aside
    return could_be_one or ladder.steps == theirs.steps


def _is_spare(
    section: Section, core: list[Section], sections: list[Section], has_several: bool
) -> bool:
    """Where only one thing is known to be scored, any name may be another."""
    if re.match(r"(?i)(?:interview )?question\W*$", section.title.name):
        return False
    if not has_several:
        inner = [other for other in sections if section in other.path]
        return (
            all(each.title.kind in ("aside", "total") and not each.declared for each in inner)
            and section.is_aside
        )
    if section.is_aside:
        return not _stands_among(section, core, sections)
    is_inside = any(outer in core and outer.title.kind == "name" for outer in section.path)
    is_announced = any(
        outer.title.name and outer.title.kind in _ANNOUNCING for outer in section.path
    )
    is_needed = is_inside or is_announced or section.title.kind == "scale"
    return not (is_needed or _stands_among(section, core, sections))


def _without(spare: list[Section], core: list[Section], sections: list[Section]) -> Excerpt:
    needed = {outer for section in core for outer in section.path}
    left_out = [s for s in sections if s in spare and s not in needed and s.title.name]
    kept = ("\n" * s.text.count("\n") if s in left_out else s.text for s in sections)
    headings = [section.title.name for section in left_out if section.parent not in left_out]
    lines = (without_markup(line) for section in left_out for line in section.text.split("\n"))
    return Excerpt("".join(kept), headings, list(filter(letters_of, lines)))
