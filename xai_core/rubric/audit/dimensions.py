"""Rules on which things are scored. Levels of its own prove that a dimension is one. A bare name
proves nothing, so the names must be all of the lines that are written alike, and only those.
"""

import re
from collections import Counter
from collections.abc import Iterator

from xai_core.rubric.audit.comparison import OF_A_TOTAL, AuditedText, Doubt
from xai_core.rubric.audit.named_lines import named_lines
from xai_core.rubric.draft import Draft
from xai_core.rubric.grades import direction_of, rank_of
from xai_core.rubric.letters import letters_of
from xai_core.rubric.marks import POINTS, read_scale
from xai_core.rubric.titles import DIMENSION_WORDS

_COUNTS = "three four five six seven eight nine ten eleven twelve".split()
_STATED_COUNT = re.compile(
    r"(?:\b(?:on|across|these|following|the|all|has|against) |\()\**"
    rf"([3-9]|1\d|{'|'.join(_COUNTS)})\** "
    r"(?:\w+ )?(?:dimensions|competencies|categories|criteria|traits|axes)\b",
    re.I,
)
_SCORED_APART = re.compile(
    rf"\b(?:score|rate|mark|grade) (?:each|every) (?:{DIMENSION_WORDS})\b"
    rf"|\beach (?:{DIMENSION_WORDS}) (?:is|gets|receives|should be) "
    r"(?:scored|rated|graded|worth|a)\b",
    re.I,
)
_POINTS_EACH = re.compile(rf"\d {POINTS} each\b", re.I)
_WEIGHT = re.compile(r"(?<![\d.])(\d\d?) ?%")
_WORTH = re.compile(rf"[^\W\d][^\w–-]+(\d\d?) ?{POINTS}\b", re.I)


def _some_without_levels(text: AuditedText) -> Iterator[Doubt]:
    """One that states the scale of those with levels has shown that it is scored as they are."""
    spans = {draft.span() for draft in text.drafts if draft.levels}
    bare = [
        draft.name
        for draft in text.drafts
        if not draft.levels and (draft.scale not in spans or draft.is_empty)
    ]
    if bare and text.levels:
        reason = f"“{bare[0]}” has no levels, while other dimensions have."
        yield Doubt(reason, text.lines_with(*bare))


def _some_without_numbers(text: AuditedText) -> Iterator[Doubt]:
    """Their scores would be made up, and "High" may as well be a risk as a merit."""
    if any(level.ends for level, _ in text.levels):
        for draft in text.drafts:
            if draft.levels and not any(level.ends for level in draft.levels):
                reason = f"The levels of “{draft.name}” have no scores, while the others have."
                yield Doubt(reason, text.lines_of_levels(draft))


def _unfit_names(text: AuditedText) -> Iterator[Doubt]:
    names = [draft.name for draft in text.drafts]
    if len(names) < 2:
        return
    uses = Counter(name.casefold() for name in names)
    # One competency may be asked about twice, but a name that most share is a mere heading.
    most_are_distinct = len(uses) > max(2, len(names) / 2)
    are_described = any(level.text and level.label != level.text for level, _ in text.levels)
    are_numbered = any(
        "1" in look and len(alike) == len(names) for look, alike in _names_by_look(text).items()
    )
    may_hold_a_key = are_described and not (are_numbered or text.has_shared_levels)
    for draft in text.drafts:
        lines = text.lines_of_levels(draft)
        if not draft.name or (uses[draft.name.casefold()] > 1 and not most_are_distinct):
            yield Doubt("These levels have no name of their own above them.", lines)
        elif may_hold_a_key and _has_only_labels(draft):
            yield Doubt(f"“{draft.name}” has only labels, unlike the other dimensions.", lines)
    stems = Counter(re.sub(r"[\W_]*(?:\d+|\b[A-Z])$", "", name) for name in names)
    if not text.levels and max(stems.values()) > 2:
        reason = "These were read as dimensions, but they are numbered rather than named."
        yield Doubt(reason, text.lines_with(*names))
    if direction_of(names):
        reason = "These were read as dimensions, but their names sound like levels."
        yield Doubt(reason, text.lines_with(*names))


def _has_only_labels(draft: Draft) -> bool:
    return bool(draft.levels) and all(rank_of(lv.wording) is not None for lv in draft.levels)


def _names_written_unalike(text: AuditedText) -> Iterator[Doubt]:
    """Levels of their own, all on one scale, show that dimensions belong together."""
    is_one_scale = len({draft.span() for draft in text.drafts}) == 1
    if len(text.drafts) < 2 or (is_one_scale and not text.has_shared_levels):
        return
    names_by_look = _names_by_look(text)
    # JSON and YAML give names under a key, which says what they are.
    if not names_by_look:
        return
    alike = max(names_by_look.values(), key=len)
    elsewhere = set().union(*names_by_look.values())
    odd = [
        draft.name
        for draft in text.drafts
        if letters_of(draft.name) not in alike
        if letters_of(draft.name) in elsewhere or not is_one_scale
    ]
    if odd:
        reason = "These are written unlike the other dimensions, and may not be scored."
        yield Doubt(reason, text.lines_with(*odd))


def _names_by_look(text: AuditedText) -> dict[str, set[str]]:
    names_by_look: dict[str, set[str]] = {}
    for line in named_lines(text):
        if line.is_a_dimension:
            names_by_look.setdefault(line.look, set()).add(letters_of(line.title.name))
    return names_by_look


def _stated_count(text: AuditedText) -> Iterator[Doubt]:
    """As in "scored on six dimensions". One dimension may list them as things to look for."""
    stated = {
        number: int(count) if count.isdigit() else _COUNTS.index(count.casefold()) + 3
        for number, line in text.lines.items()
        for count in _STATED_COUNT.findall(line)
        if not text.ends_in_a_level(number)
    }
    counts_read = {len(text.drafts)}
    if len(text.drafts) == 1:
        counts_read.add(len(text.drafts[0].indicators))
    if stated and counts_read.isdisjoint(stated.values()):
        reason = f"The text speaks of {max(stated.values())} things to score."
        yield Doubt(f"{reason} The reading has {len(text.drafts)}.", tuple(stated))


def _several_read_as_one(text: AuditedText) -> Iterator[Doubt]:
    if len(text.drafts) != 1:
        return
    lines = [
        number
        for number, line in text.lines.items()
        if _SCORED_APART.search(line) or (_POINTS_EACH.search(line) and not text.levels)
    ]
    lines += _shares_of(100, _WEIGHT, text)
    if text.levels:
        lines += _shares_of(text.drafts[0].span()[1], _WORTH, text)
    if lines:
        reason = "The text seems to score several things, and only one was found."
        yield Doubt(reason, tuple(sorted(set(lines))))


def _shares_of(whole: float, share: re.Pattern[str], text: AuditedText) -> list[int]:
    """The lines, other than levels, whose numbers add up to the whole."""
    shares = {
        number: int(match[1])
        for number, line in text.lines.items()
        if (match := share.search(line)) and int(match[1]) < whole
        if not text.ends_in_a_level(number)
    }
    scores = [end for level, _ in text.levels for end in level.ends if 0 < end < whole]
    are_the_levels = sorted(shares.values()) == sorted(scores)
    return list(shares) if sum(shares.values()) == whole and not are_the_levels else []


def _total_read_as_a_dimension(text: AuditedText) -> Iterator[Doubt]:
    """One on a far larger scale than the others must have its points beside its name."""
    tops = [draft.span()[1] for draft in text.drafts]
    for draft, top in zip(text.drafts, tops, strict=True):
        smaller = [other for other in tops if other < top]
        is_a_sum = len(smaller) > 1 and top == sum(smaller) and tops.count(top) == 1
        if not draft.levels or not (is_a_sum or (smaller and top > 3 * max(smaller))):
            continue
        name = letters_of(draft.name)
        headings = (line for n, line in text.lines.items() if name in text.letters[n])
        if not any(f"{top:g}" in line and not OF_A_TOTAL.search(line) for line in headings):
            reason = f"“{draft.name}” goes up to {top:g}, far above the others. Is it a total?"
            yield Doubt(reason, text.lines_of_levels(draft))


def _rival_scales(text: AuditedText) -> Iterator[Doubt]:
    """Without levels, nothing shows which of several scales is meant."""
    if text.levels:
        return
    used = {draft.scale for draft in text.drafts}
    total = sum(draft.span()[1] for draft in text.drafts)
    lines = tuple(
        number
        for number, line in text.lines.items()
        if (scale := read_scale(line)) and scale not in used and scale[1] != total
        if not (OF_A_TOTAL.search(line) or text.letters[number] in text.set_aside)
    )
    if lines:
        yield Doubt("The text gives more than one scale. This one was not used.", lines)


FAULTS = (_some_without_numbers, _unfit_names)
QUESTIONS = (
    _some_without_levels,
    _names_written_unalike,
    _stated_count,
    _several_read_as_one,
    _total_read_as_a_dimension,
    _rival_scales,
)
