"""What the lines under a dimension's name say of it."""

import re

from xai_core.rubric.draft import Draft
from xai_core.rubric.length import word_count
from xai_core.rubric.marks import Scale, read_scale
from xai_core.rubric.parts import Entry, Ladder, Part, Rank
from xai_core.rubric.titles import kind_of

_OF_THE_TOTAL = re.compile(r"(?i)\b(?:totals?|sum|composite|average|aggregate|weighted|final)\b")
_LEAD = re.compile(r"(?:definition|description|criteri(?:a|on)|competency)\s*:\s*(?=\S)", re.I)


def stated_scales(parts: list[Part]) -> list[Scale]:
    """Those of single scores, in the order of the text. A total's is left out."""
    texts = (part.text for part in parts if isinstance(part, Entry))
    scales = (read_scale(text) for text in texts if not _OF_THE_TOTAL.search(text))
    return list(dict.fromkeys(filter(None, scales)))


def section_end(parts: list[Part], start: int, after: int) -> int:
    """Where the section of the name at `start` ends, at the earliest past `after`."""
    name = parts[start]
    assert isinstance(name, Entry)
    for place in range(after + 1, len(parts)):
        part = parts[place]
        if isinstance(part, Ladder):
            return place
        is_outer = part.rank <= min(name.rank, Rank.ALONE)
        is_back_at_margin = part.line.after_gap and part.line.indent <= name.line.indent
        leaves_the_list = not name.is_heading and is_back_at_margin and not part.is_listed
        if part.style == name.style and (part.kind == "name" or name.rank != Rank.LEAD_IN):
            return place
        if is_outer or leaves_the_list or name.rank == Rank.TABLE_ROW:
            return place
    return len(parts)


def _is_only_a_scale(entry: Entry) -> bool:
    return (
        kind_of(entry.text) == "scale"
        and read_scale(entry.text) is not None
        and word_count(entry.text) <= 4
    )


def draft_of(name: Entry | None, parts: list[Part]) -> Draft:
    """Lists become indicators and the rest prose, but for what is marked as not scored."""
    draft = Draft()
    if name and name.title:
        draft.name = name.title.name
        draft.scale = name.title.scale
        draft.prose += filter(None, [name.title.rest])
    aside: Entry | None = None
    is_listing = False
    list_indent = 0
    entries = [part for part in parts if isinstance(part, Entry) and part is not name]
    for entry, following in zip(entries, [*entries[1:], None], strict=False):
        if aside and entry.is_heading and entry.rank <= aside.rank:
            aside = None
        # Lines under "Key elements" are its list, with bullets or without.
        is_item = is_listing and entry.rank in (Rank.ALONE, Rank.NAMED_LINE, Rank.PROSE)
        is_item = is_item and not (entry.line.after_gap and draft.indicators)
        heads_more = entry.is_heading and entry.title and (following or entry.kind != "name")
        if aside:
            continue
        if entry.is_listed or is_item:
            text = re.sub(r"^\d+[.)] ", "", entry.text)
            if draft.indicators and entry.line.indent > list_indent:
                draft.indicators[-1] += f"\n{text}"
            else:
                draft.indicators.append(text)
                list_indent = entry.line.indent
        elif entry.is_heading and entry.kind in ("aside", "total"):
            aside = entry
        elif heads_more and (
            entry.rank != Rank.ALONE or (following and following.rank != Rank.ALONE)
        ):
            is_listing = entry.kind in ("criteria", "names")
        elif entry.kind != "aside" and not _is_only_a_scale(entry):
            is_listing = False
            draft.prose.append(
                _LEAD.sub("", entry.text, count=1) if _LEAD.match(entry.text) else entry.text
            )
    draft.scale = draft.scale or next(iter(stated_scales(list(entries))), None)
    return draft
