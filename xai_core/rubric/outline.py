"""From entries and ladders to dimensions: a ladder for each, one ladder for several, or none."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import groupby
from textwrap import shorten

from xai_core.base.names import plain_name
from xai_core.rubric.choices import Choices
from xai_core.rubric.contents import draft_of, section_end, stated_scales
from xai_core.rubric.draft import Draft
from xai_core.rubric.grades import direction_of
from xai_core.rubric.length import word_count
from xai_core.rubric.marks import Scale
from xai_core.rubric.parts import Entry, Ladder, Part, Rank, Style, heading_above
from xai_core.rubric.rosters import drafts_by_roster

_ANY_HEADING = (Rank.PROSE + 1, 0)


@dataclass
class Outline:
    """The dimensions, and the ladders that are knowingly left out: keys, and bands of a total."""

    drafts: list[Draft]
    set_aside: list[Ladder] = field(default_factory=list)


def outline_of(parts: list[Part], choices: Choices) -> Outline:
    ladders = [part for part in parts if isinstance(part, Ladder)]
    names = _names_of(ladders, parts)
    if len(ladders) == 2 and _elaborates(ladders[0], ladders[1], names):
        more = {level.ends: level.text for level in ladders[1].levels}
        ladders[0].levels = [lv.extended(more.get(lv.ends, "")) for lv in ladders[0].levels]
        return outline_of([part for part in parts if part is not ladders[1]], choices)
    totals = [ladder for ladder in ladders if _grades_a_total(ladder, ladders, names, parts)]
    ladders = [ladder for ladder in ladders if ladder not in totals]
    keys = [ladder for ladder in ladders if _could_be_key(ladder, ladders, names)]
    keys = [ladder for ladder in keys if _is_taken_as_key(ladder, parts, choices)]
    ladders = [ladder for ladder in ladders if ladder not in keys]
    if len(ladders) > 1 or any(ladder.name for ladder in ladders):
        outline = Outline(_each_with_its_own(ladders, names, keys, parts, choices))
    else:
        outline = _sharing(ladders[0] if ladders else None, parts, choices)
    outline.set_aside += [*keys, *totals]
    return outline


def _elaborates(first: Ladder, second: Ladder, names: dict[Ladder, Entry]) -> bool:
    """Dimensions are written alike. The same scores in another form say more of one dimension."""
    is_named = second.name or first.name or (second in names and names[second].kind == "name")
    is_alike = first.levels[0].form == second.levels[0].form
    return second.steps <= first.steps and bool(first.span) and not (is_named or is_alike)


def _names_of(ladders: list[Ladder], parts: list[Part]) -> dict[Ladder, Entry]:
    """The names are written in whichever style tells the most ladders apart. One style is the
    nearest Markdown heading of any depth, as where only some dimensions come in groups.
    """
    by_style: dict[Style, dict[Ladder, Entry]] = {}
    since_last: dict[Style, Entry] = {}
    for part in parts:
        if isinstance(part, Ladder):
            for style, entry in since_last.items():
                if not part.name:
                    by_style.setdefault(style, {})[part] = entry
            since_last = {}
        elif part.is_heading or part.title:
            if part.rank < Rank.BOLD or (part.rank == Rank.BOLD and not part.line.indent):
                since_last = {style: e for style, e in since_last.items() if _outlasts(e, part)}
            if part.rank < Rank.BOLD and part.kind == "name":
                since_last[_ANY_HEADING] = part
            has_name = part.style in since_last and since_last[part.style].kind == "name"
            if part.kind == "name" or (part.kind not in (None, "scale") and not has_name):
                since_last[part.style] = part

    def merit(style: Style) -> tuple[int, int, int, int]:
        names = by_style[style]
        distinct = len({entry.name for entry in names.values() if entry.kind == "name"})
        declared = sum(entry.title.is_declared for entry in names.values() if entry.title)
        words = sum(len(" ".join(ladder.texts)) for ladder in names)
        return distinct, declared if distinct > 1 else 0, words, -style[0]

    if len(ladders) < 2 or not by_style:
        return {}
    # A document's title is a heading too, so one depth is preferred where it names enough.
    mixed = by_style.get(_ANY_HEADING, {})
    depths = Counter(entry.rank for entry in mixed.values())
    if len(depths) < 2 or (depths[min(depths)] == 1 and min(depths) == 1):
        by_style.pop(_ANY_HEADING, None)
    return by_style[max(by_style, key=merit)]


def _outlasts(name: Entry, heading: Entry) -> bool:
    """A bold line ends a list of bullets, but may stand under any other name."""
    return name.rank != Rank.BULLET if heading.rank == Rank.BOLD else name.style <= heading.style


def _grades_a_total(
    ladder: Ladder, ladders: list[Ladder], names: dict[Ladder, Entry], parts: list[Part]
) -> bool:
    """As "18-20: Hire" does. It is on a scale that no dimension has."""
    table = _table_around(ladder, parts)
    others = [other for other in ladders if other not in table]
    if not others:
        return False
    heading = heading_above(parts, parts.index(table[0]))
    is_headed = heading is not None and heading.kind == "total"
    if any(ladder.steps == other.steps for other in others):
        return is_headed and not ladder.name and ladder not in names
    if is_headed or not ladder.span:
        return is_headed
    top = ladder.span[1]
    tops = [other.span[1] for other in others if other.span]
    is_banded = any(
        len(level.ends) > 1 or level.ends[0] % 1 for level in ladder.levels if level.ends
    )
    if not is_banded or _points(names.get(ladder)) == (0, top):
        return False
    adds_up = len(tops) > 1 and top == sum(tops)
    is_named = bool(ladder.name) or (ladder in names and names[ladder].kind == "name")
    if is_named:
        return adds_up
    return adds_up or len(others) > 1 or top > max(tops, default=top)


def _table_around(ladder: Ladder, parts: list[Part]) -> list[Ladder]:
    """The ladders that stand directly beside it, with the same steps."""
    runs = groupby(parts, lambda part: part.steps if isinstance(part, Ladder) else None)
    run = next(members for _, group in runs if ladder in (members := list(group)))
    return [part for part in run if isinstance(part, Ladder) and (part.name or part is ladder)]


def _could_be_key(ladder: Ladder, ladders: list[Ladder], names: dict[Ladder, Entry]) -> bool:
    """It says in general what the scores mean, before or after the dimensions' own levels."""
    named = [other for other in ladders if other.name or other in names]
    if ladder in named:
        return False
    if not named:
        fullest = max(ladders, key=lambda other: len(" ".join(other.texts)))
        is_brief = 3 * len(" ".join(ladder.texts)) < len(" ".join(fullest.texts))
        return is_brief and ladder.span in (None, fullest.span)
    place = ladders.index(ladder)
    is_outside = not ladders.index(named[0]) < place < ladders.index(named[-1])
    tops = {other.span[1] for other in named if other.span}
    return is_outside and (not tops or not ladder.span or ladder.span[1] in tops)


def _is_taken_as_key(ladder: Ladder, parts: list[Part], choices: Choices) -> bool:
    """A dimension whose name was not recognised looks the same, so the text must say which."""
    place = parts.index(ladder)
    heading = heading_above(parts, place)
    is_announced = (heading and heading.kind == "scale") or stated_scales(parts[:place][-2:])
    if is_announced or direction_of(ladder.texts):
        return True
    opening = shorten(ladder.texts[0], 45, placeholder="…")
    question = f"Do the levels from “{opening}” only explain the scores of the other dimensions?"
    return choices.choose(question, ("a key to the scores", "a dimension"), likely=None)


def _each_with_its_own(
    ladders: list[Ladder],
    names: dict[Ladder, Entry],
    keys: list[Ladder],
    parts: list[Part],
    choices: Choices,
) -> list[Draft]:
    stated = [key.span for key in keys if key.span] or stated_scales(parts)
    drafts: dict[int, Draft] = {}
    for ladder in ladders:
        place = parts.index(ladder)
        name = names.get(ladder)
        if name:
            start = parts.index(name)
            draft = draft_of(name, parts[start : section_end(parts, start, place)])
        else:
            draft = Draft(ladder.name or ladder.column_title, prose=list(ladder.prose))
        draft.levels = _numbered_by(keys, ladder).levels
        draft.scale = _scale_for(_numbered_by(keys, ladder), draft.scale or _points(name), stated)
        drafts[place] = draft
    scored = [names[ladder] for ladder in ladders if ladder in names]
    for entry in _peers_without_levels(scored, parts, choices):
        start = parts.index(entry)
        drafts[start] = draft_of(entry, parts[start : section_end(parts, start, start)])
    return [drafts[place] for place in sorted(drafts)]


def _points(name: Entry | None) -> Scale | None:
    return (0.0, name.title.points) if name and name.title and name.title.points else None


def _numbered_by(keys: list[Ladder], ladder: Ladder) -> Ladder:
    """Levels that have only labels take their scores from the key."""
    ends = {level.label.casefold(): level.ends for key in keys for level in key.levels}
    if ladder.span or not all(ends.get(level.label.casefold()) for level in ladder.levels):
        return ladder
    return Ladder([replace(level, ends=ends[level.label.casefold()]) for level in ladder.levels])


def _scale_for(ladder: Ladder, beside_name: Scale | None, stated: list[Scale]) -> Scale | None:
    """Numbered levels are their own scale, which may go lower than they do."""
    scales = [scale for scale in (beside_name, *stated) if scale]
    if ladder.span is None:
        return next(iter(scales), None)
    low, high = ladder.span
    return next((scale for scale in scales if scale[1] == high and low > 1), None)


def _peers_without_levels(scored: list[Entry], parts: list[Part], choices: Choices) -> list[Entry]:
    """Headings that are written as the dimensions' names are. The audit will ask about them."""
    if len(scored) < 2 or scored[0].rank in (Rank.ALONE, Rank.LEAD_IN, Rank.BULLET):
        return []
    first = parts.index(scored[0])
    last = parts.index(scored[-1])
    outer = [
        p for p, part in enumerate(parts) if isinstance(part, Entry) and part.rank < scored[0].rank
    ]
    start = max((place for place in outer if place < first), default=-1) + 1
    end = min((place for place in outer if place > last), default=len(parts))
    known = {plain_name(entry.name) for entry in scored}
    peers = []
    for place, entry in enumerate(parts[start:end], start):
        if not isinstance(entry, Entry) or entry.style != scored[0].style or entry.kind != "name":
            continue
        if plain_name(entry.name) in known or _marking(entry) != _marking(scored[0]):
            continue
        section = parts[place : section_end(parts, place, place)]
        if any(name in section for name in scored):
            continue
        draft = draft_of(entry, section)
        stands_among_them = first < place < last and not draft.is_empty
        lists_indicators = draft.indicators and entry.is_heading and word_count(entry.name) <= 3
        if not (any(_marking(entry)) or stands_among_them or lists_indicators):
            continue
        question = f"Are the lines under “{entry.name}” scored? They have no levels."
        is_on_their_scale = _scale_beside(entry) in set(map(_scale_beside, scored)) - {None}
        if is_on_their_scale or choices.choose(
            question, ("a dimension", "not scored"), likely=None
        ):
            peers.append(entry)
    return peers


def _scale_beside(entry: Entry) -> Scale | None:
    return entry.title.scale if entry.title else None


def _marking(entry: Entry) -> tuple[bool, bool]:
    return (entry.title.is_declared, entry.title.is_numbered) if entry.title else (False, False)


def _sharing(ladder: Ladder | None, parts: list[Part], choices: Choices) -> Outline:
    members = drafts_by_roster(parts, choices)
    if not members:
        return Outline([draft for draft in [_only_draft(ladder, parts)] if not draft.is_empty])
    if ladder and (owner := _owner_of(ladder, members, parts)):
        # The audit will ask about the others, which have no levels.
        owner.levels = ladder.levels
        return Outline([draft for _, draft in members])
    own_scales = [draft.scale or _points(name) for name, draft in members]
    stated = [scale for scale in stated_scales(parts) if scale not in own_scales]
    if ladder and _is_shared(ladder, own_scales, stated, parts):
        scale = _scale_for(ladder, None, stated_scales(parts))
        return Outline([replace(draft, levels=ladder.levels, scale=scale) for _, draft in members])
    general = next(iter(stated or stated_scales(parts)), None)
    for name, draft in members:
        draft.scale = draft.scale or _points(name) or general
    return Outline([draft for _, draft in members], [ladder] if ladder else [])


def _owner_of(
    ladder: Ladder, members: list[tuple[Entry, Draft]], parts: list[Part]
) -> Draft | None:
    """The dimension in whose own section the ladder stands, if any."""
    place = parts.index(ladder)
    for name, draft in members:
        start = parts.index(name)
        is_inside = start < place == section_end(parts, start, start)
        is_last = name is members[-1][0]
        if is_inside and (not is_last or heading_above(parts, place) is name):
            return draft
    return None


def _is_shared(
    ladder: Ladder, own_scales: list[Scale | None], stated: list[Scale], parts: list[Part]
) -> bool:
    """Whether the one ladder is every dimension's, and not the total's."""
    place = parts.index(ladder)
    heading = heading_above(parts, place)
    tops = {scale[1] for scale in own_scales if scale} or {scale[1] for scale in stated}
    is_banded = any(len(level.ends) > 1 for level in ladder.levels)
    is_headed_total = heading is not None and heading.kind == "total"
    if ladder.span and tops == {ladder.span[1]} and not (is_headed_total and is_banded):
        return not any(end % 1 for level in ladder.levels for end in level.ends if end > 1)
    if is_headed_total:
        return False
    return not (is_banded and tops and ladder.span and ladder.span[1] > max(tops))


def _only_draft(ladder: Ladder | None, parts: list[Part]) -> Draft:
    before = parts[: parts.index(ladder)] if ladder else parts[:-1]
    entries = [part for part in before if isinstance(part, Entry) and part.kind == "name"]
    declared = [entry for entry in entries if entry.title and entry.title.is_declared]
    headings = [entry for entry in entries if entry.rank <= Rank.ALONE]
    if ladder:
        candidates = (
            declared or headings[::-1] or [e for e in entries if e is before[-1] and e.is_heading]
        )
    else:
        candidates = declared or [entry for entry in headings if entry is parts[0]]
    name = next(iter(candidates), None)
    # What stands before a name is about the document, unless nothing else says what is rated.
    draft = draft_of(name, parts[parts.index(name) :] if name else parts)
    stated = stated_scales(parts)
    if ladder is None:
        draft.scale = draft.scale or _points(name) or next(iter(stated), None)
        return draft
    draft.levels = ladder.levels
    draft.name = draft.name or ladder.column_title
    draft.scale = _scale_for(ladder, draft.scale or _points(name), stated) or _reaching_past(
        ladder, stated
    )
    return draft


def _reaching_past(ladder: Ladder, stated: list[Scale]) -> Scale | None:
    """A stated scale whose top no level describes."""
    span = ladder.span
    return next((s for s in stated if span and s[0] <= span[0] and span[1] < s[1]), None)
