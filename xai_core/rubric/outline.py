"""From sections to dimensions, by the rubric's shape: levels for each, one set of levels for
several, or none.
"""

import re
from dataclasses import replace

from xai_core.rubric.choices import Choices
from xai_core.rubric.draft import Draft
from xai_core.rubric.sections import Section, Sections

_APART = re.compile(r"\b(?:each|separately|every (?:behaviou?r|competenc|dimension|criteri))", re.I)
_LONGEST_NAME_WORDS = 6


def dimensions_in(read: Sections, choices: Choices) -> list[Draft]:
    """What belongs to none is added to `read.unused`."""
    sections = []
    for section in read.every:
        if section.kind == "aside":
            read.unused += [*section.prose, *section.items]
            section = Section(drafts=section.drafts)
        if section.heading or section.has_content or section.drafts:
            sections.append(section)
    scales = [draft for section in sections for draft in section.drafts]
    if len(scales) <= 1 and not any(draft.name for draft in scales):
        drafts, rest = _sharing(sections, choices, has_levels=bool(scales))
        if drafts:
            read.unused += [line for section in rest for line in (*section.prose, *section.items)]
            return [
                replace(draft, levels=scales[0].levels) if scales else draft for draft in drafts
            ]
    return _each_with_its_own(sections, read.unused, has_several=len(scales) != 1)


def _groups(sections: list[Section], *, by_colons: bool) -> list[list[Section]]:
    """A name opens a group. "Evidence:" above a list is a name only where `by_colons`."""
    groups: list[list[Section]] = [[]]
    for section in sections:
        is_label = section.heading.endswith(":") and (section.items or not section.drafts)
        has_levels = any(earlier.drafts for earlier in groups[-1])
        if section.kind == "name" and (by_colons or not is_label):
            groups.append([])
        elif section.drafts and has_levels:
            groups.append([])
            section = replace(section, kind="neutral")
        elif section.kind == "name":
            section = replace(section, kind="indicators")
        groups[-1].append(section)
    return [group for group in groups if group]


def _draft_of(group: list[Section]) -> Draft:
    own = next((draft for section in group for draft in section.drafts), Draft())
    return Draft(
        own.name or (group[0].name if group[0].kind == "name" else ""),
        next((section.scale for section in group if section.scale), None),
        own.levels,
        [item for section in group for item in section.items],
        [*own.prose, *(line for section in group for line in section.prose)],
    )


def _sharing(
    sections: list[Section], choices: Choices, *, has_levels: bool
) -> tuple[list[Draft], list[Section]]:
    """Several dimensions for one scale, if that is the shape; and the sections that are none's."""
    says_apart = any(_APART.search(line) for s in sections for line in (s.heading, *s.prose))
    for section in sections:
        parts = [re.split(r"\s*(?::|[–—]| - |\n)\s*", item, maxsplit=1) for item in section.items]
        are_names = len(parts) > 1 and all(
            len(name.split()) <= _LONGEST_NAME_WORDS and not name.endswith(".")
            for name, *_ in parts
        )
        if are_names and (section.kind == "names" or says_apart):
            is_plural = section.kind == "names" and not re.match("(?i).*behavio", section.name)
            question = f"Is each of the listed items from “{parts[0][0]}” scored by itself?"
            readings = ("separate dimensions", "parts of one dimension")
            if choices.choose(question, readings, likely=says_apart or is_plural):
                drafts = [
                    Draft(name, prose=rest or [name] * (not has_levels)) for name, *rest in parts
                ]
                return drafts, [other for other in sections if other is not section]
    groups = _groups([replace(section, drafts=[]) for section in sections], by_colons=True)
    named = [g for g in groups if g[0].kind == "name" and any(s.has_content for s in g)]
    # A title with an introduction stands before the first dimension.
    if any(s.items for g in named[1:] for s in g) and not any(s.items for s in named[0]):
        named = named[1:]
    if len(named) < 2:
        return [], []
    is_listed = all(any(section.items for section in group) for group in named)
    are_titles = not any(group[0].heading.endswith(":") for group in named)
    likely = not has_levels or says_apart or (are_titles and (is_listed or len(named) > 2))
    question = f"Are “{named[0][0].name}” and “{named[1][0].name}” scored separately?"
    if has_levels and not choices.choose(
        question, ("separate dimensions", "parts of one dimension"), likely=likely
    ):
        return [], []
    return list(map(_draft_of, named)), [s for group in groups if group not in named for s in group]


def _each_with_its_own(
    sections: list[Section], unused: list[str], *, has_several: bool
) -> list[Draft]:
    groups = _groups(sections, by_colons=has_several)
    drafts: list[Draft] = []
    for group in groups:
        tabled = [draft for section in group for draft in section.drafts]
        if len(tabled) > 1:
            drafts += tabled
            unused += [line for section in group for line in (*section.prose, *section.items)]
        elif not (draft := _draft_of(group)).is_empty:
            drafts.append(draft)
    with_levels = [draft for draft in drafts if draft.levels]
    if len(with_levels) == 1:
        # There is one dimension, so every list is its own.
        only = with_levels[0]
        only.indicators = [item for draft in drafts for item in draft.indicators]
        kept = [only]
    else:
        kept = [d for d in drafts if d.levels or (d.indicators and (d.name or not with_levels))]
        kept = kept or [draft for draft in drafts if draft.name] or drafts
    left = [draft for draft in drafts if not any(draft is own for own in kept)]
    if len(kept) == 1 and kept[0].has_labels_only and not kept[0].prose:
        kept[0].prose = [line for draft in left for line in draft.prose]
    else:
        unused += [line for draft in left for line in draft.prose]
    if len(with_levels) != 1:
        unused += [item for draft in left for item in draft.indicators]
    return kept
