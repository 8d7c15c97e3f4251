"""Dimensions that have no levels of their own: a roster of names that are written alike."""

import re
from dataclasses import dataclass

from xai_core.base.names import plain_name
from xai_core.rubric.choices import Choices
from xai_core.rubric.contents import draft_of, section_end, stated_scales
from xai_core.rubric.draft import Draft
from xai_core.rubric.grades import is_letter_grade, rank_of
from xai_core.rubric.length import word_count
from xai_core.rubric.marks import POINTS
from xai_core.rubric.parts import Entry, Ladder, Part, Rank, Style, heading_above
from xai_core.rubric.titles import DIMENSION_WORDS, names_a_quality

_SCORED_APART = re.compile(
    rf"\bseparately|\b(?:each|every|per) (?:of\b|one\b|is\b|(?:\w+ )?(?:{DIMENSION_WORDS}))"
    rf"|\d (?:{POINTS} )?each\b|\b(?:score|rate|mark|grade) each (?:on|from|out|\d)",
    re.I,
)
_PLACE = re.compile(r"\W*\{|%(?:\(\w+\))?s$")
_PLACE_TO_SCORE = re.compile(r"(?i)(?:rating|score):?(?:(?:\W+\d){3,}\W*| ?_+(?: ?/ ?\d+)?)")
_ANNOUNCES_NAMES = re.compile(
    r"\b(?:dimensions|competenc(?:ie|e)s|categories|axes|metrics)\b", re.I
)


@dataclass
class Roster:
    """Lines that are written alike, each of which opens with a name."""

    entries: list[Entry]
    places: list[int]
    # Whether the text says that these are scored.
    is_announced: bool = False

    @property
    def names(self) -> set[str]:
        return {plain_name(entry.name) for entry in self.entries}


def drafts_by_roster(parts: list[Part], choices: Choices) -> list[tuple[Entry, Draft]]:
    """Empty where the rubric scores one thing."""
    rosters = _rosters_in(parts)
    announced = [roster for roster in rosters if roster.is_announced]
    announced = [r for r in announced if not any(_is_inside(r, o, parts) for o in announced)]
    announced = [r for r in announced if not any(r.names < other.names for other in announced)]
    if announced:
        roster = _joined(announced, choices)
    elif names := _above_places_to_score(parts):
        roster = Roster(names, [])
    elif (possible := _likeliest(rosters, parts, choices)) is not None:
        roster = possible
    else:
        return []
    return [(entry, _fullest_draft(entry, parts)) for entry in roster.entries]


def _above_places_to_score(parts: list[Part]) -> list[Entry]:
    """A form has a line such as "Rating: 1 2 3 4 5" under each name. Empty unless all have one."""
    names = []
    latest = None
    for entry in (part for part in parts if isinstance(part, Entry)):
        if _PLACE_TO_SCORE.fullmatch(entry.text):
            if latest is None:
                return []
            names.append(latest)
            latest = None
        elif entry.title and entry.line.after_gap:
            is_described = word_count(entry.title.rest) > 2
            latest = entry if entry.kind == "name" or is_described else latest
    are_alike = len(names) > 1 and len({entry.style for entry in names}) == 1
    return names if are_alike else []


def _rosters_in(parts: list[Part]) -> list[Roster]:
    runs: list[Roster] = []
    open_runs: dict[Style, Roster] = {}
    for place, part in enumerate(parts):
        if isinstance(part, Ladder):
            continue
        # A line ends the runs of all that stands out less, but for a list's own sub-headings.
        if part.rank != Rank.LEAD_IN or part.kind != "criteria":
            reach = (
                (Rank.LEAD_IN, 0) if part.rank == Rank.PROSE and part.line.after_gap else part.style
            )
            if part.rank == Rank.PROSE:
                reach = (Rank.NUMBERED, reach[1]) if reach[0] == Rank.LEAD_IN else reach
            open_runs = {style: run for style, run in open_runs.items() if style <= reach}
        if part.style not in open_runs:
            open_runs[part.style] = Roster([], [])
            runs.append(open_runs[part.style])
        open_runs[part.style].entries.append(part)
        open_runs[part.style].places.append(place)
    return [roster for run in runs if len((roster := _roster_of(run, parts)).entries) > 1]


def _roster_of(run: Roster, parts: list[Part]) -> Roster:
    """Those of the run that could be dimensions."""
    first = run.entries[0]
    members = list(zip(run.entries, run.places, strict=True))
    declared = [(e, p) for e, p in members if e.title and e.title.is_declared and _may_name(e)]
    above = heading_above(parts, run.places[0])
    is_under = above is not None and above.rank < first.rank
    kind_above = above.kind if above and is_under else None
    assessed = [(e, p) for e, p in members if e.kind == "name" and _says_how_to_score(p, parts)]
    declared = declared if len(declared) > 1 or len(assessed) < 2 else assessed
    if kind_above in ("aside", "total") and not declared:
        return Roster([], [])
    if len(declared) > 1:
        return _with_those_between(declared, run, parts, is_announced=True)
    before = parts[max(0, run.places[0] - 2) : run.places[0]]
    lead = " ".join(part.text for part in before if isinstance(part, Entry) and not part.is_listed)
    heads_names = kind_above == "names" or (kind_above == "criteria" and first.rank <= Rank.BOLD)
    is_announced = bool(heads_names or _ANNOUNCES_NAMES.search(lead) or _SCORED_APART.search(lead))
    if first.is_heading:
        is_announced = is_announced or lead.casefold().endswith("criteria:")
        kinds = ("name", "aside", "criteria") if heads_names else ("name",)
        members = [
            (entry, place)
            for entry, place in members
            if entry.kind in kinds
            and not _holds_a_place(parts[place + 1 : section_end(parts, place, place)])
            and (section_end(parts, place, place) > place + 1 or heads_names)
            and _may_name(entry)
        ]
    elif not all(_may_name(entry) for entry in run.entries):
        members = []
    elif not is_announced:
        members = [(e, p) for e, p in members if e.kind == "name" and _is_described(p, parts)]
    return _with_those_between(members, run, parts, is_announced=is_announced)


def _is_described(place: int, parts: list[Part]) -> bool:
    """On the name's own line, or in a list under it."""
    section = parts[place : section_end(parts, place, place)]
    name, *under = (part for part in section if isinstance(part, Entry))
    heads_a_list = bool(under) and under[0].is_listed and under[0].style > name.style
    return heads_a_list or bool(name.title and name.title.rest)


def _with_those_between(
    members: list[tuple[Entry, int]], run: Roster, parts: list[Part], *, is_announced: bool
) -> Roster:
    """A name that stands among dimensions is one too, whatever its words suggest."""
    known = [place for _, place in members]
    roster = Roster([], [], is_announced)
    for entry, place in zip(run.entries, run.places, strict=True):
        is_between = bool(known) and known[0] < place < known[-1]
        has_content = section_end(parts, place, place) > place + 1 or not entry.is_heading
        stands_out = entry.rank not in (Rank.LEAD_IN, Rank.NAMED_LINE, Rank.PROSE)
        if place in known or (is_between and entry.title and has_content and stands_out):
            roster.entries.append(entry)
            roster.places.append(place)
    return roster


def _holds_a_place(section: list[Part]) -> bool:
    """As a heading in a judge's prompt does, above "{answer}", "%s" or the form of the reply."""
    return any(isinstance(line, Entry) and _PLACE.match(line.text) for line in section[:1])


def _says_how_to_score(place: int, parts: list[Part]) -> bool:
    """As a heading does that has "What to look for" or "Score (1-5)" under it."""
    heading = parts[place]
    if not (isinstance(heading, Entry) and heading.rank <= Rank.ALONE):
        return False
    section = parts[place + 1 : section_end(parts, place, place)]
    inner = [part for part in section if isinstance(part, Entry) and part.is_heading]
    are_all_labels = all(entry.kind != "name" for entry in inner)
    return are_all_labels and any(entry.kind in ("criteria", "scale") for entry in inner)


def _may_name(entry: Entry) -> bool:
    is_a_grade = rank_of(entry.name) is not None or is_letter_grade(entry.name)
    return entry.kind not in (None, "scale", "total", "names") and not is_a_grade


def _is_inside(inner: Roster, outer: Roster, parts: list[Part]) -> bool:
    return any(p < inner.places[0] < section_end(parts, p, p) for p in outer.places)


def _joined(rosters: list[Roster], choices: Choices) -> Roster:
    """A rubric may list its dimensions in groups, and more than once."""
    entries = list(rosters[0].entries)
    for roster in rosters[1:]:
        known = {plain_name(entry.name) for entry in entries}
        new = [entry for entry in roster.entries if plain_name(entry.name) not in known]
        if not new:
            continue
        goes_on = roster.entries[0].style == entries[0].style and len(new) == len(roster.entries)
        question = f"Are “{new[0].name}” and those with it scored, as “{entries[0].name}” is?"
        if goes_on or choices.choose(question, ("dimensions too", "not scored"), likely=None):
            entries += new
    return Roster(entries, [])


def _likeliest(rosters: list[Roster], parts: list[Part], choices: Choices) -> Roster | None:
    """Where the text does not say which of its names are scored."""
    if not rosters:
        return None
    roster = min(rosters, key=lambda roster: roster.entries[0].style)
    texts = [part.text for part in parts if isinstance(part, Entry)]
    drafts = [_fullest_draft(entry, parts) for entry in roster.entries]
    ladders = [part for part in parts if isinstance(part, Ladder)]
    likely: bool | None
    if any(map(_SCORED_APART.search, texts)):
        is_alone = all(other is roster or _is_inside(other, roster, parts) for other in rosters)
        likely = True if is_alone else None
    elif not roster.entries[0].is_heading:
        # Levels that speak of none of them may as well be a scale for each.
        levels = " ".join(text for ladder in ladders for text in ladder.texts).casefold()
        are_spoken_of = any(entry.name.casefold() in levels for entry in roster.entries)
        have_lists = all(draft.indicators for draft in drafts)
        could_be_scored = not are_spoken_of if ladders else have_lists
        likely = None if could_be_scored and len(roster.entries) > 2 else False
    else:
        are_alike = len({(bool(draft.indicators), bool(draft.prose)) for draft in drafts}) == 1
        # Headings that only organise the document are alike too, so they must be all there is.
        peers = [p for p in parts if isinstance(p, Entry) and p.style == roster.entries[0].style]
        are_all = all(peer in roster.entries or peer.kind == "scale" for peer in peers)
        is_alone = not any(r.entries[0].rank < Rank.BOLD for r in rosters if r is not roster)
        is_listed = bool(drafts[0].indicators) and roster.entries[0].rank != Rank.BOLD
        # With no scale anywhere, they may be levels under names that are not known as grades.
        qualities = [entry for entry in roster.entries if names_a_quality(entry.name)]
        has_qualities = 2 * len(qualities) > len(roster.entries)
        stands_out = is_listed if ladders else has_qualities or bool(stated_scales(parts))
        likely = True if are_alike and are_all and is_alone and stands_out else None
    question = f"Are “{roster.entries[0].name}” and “{roster.entries[1].name}” scored separately?"
    readings = ("separate dimensions", "parts of one dimension")
    return roster if choices.choose(question, readings, likely=likely) else None


def _fullest_draft(name: Entry, parts: list[Part]) -> Draft:
    """A dimension may be listed in one place, and described in another."""
    drafts = [
        draft_of(part, parts[place : section_end(parts, place, place)])
        for place, part in enumerate(parts)
        if isinstance(part, Entry) and plain_name(part.name) == plain_name(name.name)
    ]
    fullest = max(drafts, key=lambda draft: len("".join([*draft.indicators, *draft.prose])))
    fullest.scale = next((draft.scale for draft in drafts if draft.scale), None)
    return fullest
