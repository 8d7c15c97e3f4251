"""A reading must show that it is the whole rubric. These measures know no layout, and look at the
whole text, with the sections that the reading leaves out.
"""

from collections import defaultdict
from collections.abc import Iterator

from xai_core.rubric.audit.comparison import OF_A_TOTAL, AuditedText, Doubt
from xai_core.rubric.audit.fields import values_by_field
from xai_core.rubric.audit.named_lines import NamedLine, named_lines, usual_look
from xai_core.rubric.draft import Draft
from xai_core.rubric.length import word_count
from xai_core.rubric.letters import letters_of, words_of
from xai_core.rubric.statements import count_in

# Whoever typed so few words sees at a glance whether they were understood.
_SHORT_RUBRIC_WORDS = 100
_LONGEST_WITHOUT_SCALE_WORDS = 200
_LEAST_SHARE_OF_WORDS = 0.4
_FEWEST_IN_A_RUN = 3


def _most_words_describe_nothing(text: AuditedText) -> Iterator[Doubt]:
    """Any text at all can be read as one dimension, or as names without a scale."""
    words = _words_in(*text.lines.values())
    if len(text.drafts) == 1 and words > _SHORT_RUBRIC_WORDS:
        (draft,) = text.drafts
        described = _words_in(*([level.wording for level in draft.levels] or draft.indicators))
        if described < _LEAST_SHARE_OF_WORDS * words and not _counts_its_list(draft):
            yield Doubt("Only one thing to score was found, and most of the text is in no level.")
    is_bare = not text.levels and any(draft.has_assumed_scale for draft in text.drafts)
    if is_bare and words > _LONGEST_WITHOUT_SCALE_WORDS:
        yield Doubt("The text is long, and neither levels nor a scale were found in it.")


def _words_in(*passages: str) -> int:
    return word_count(" ".join(word for passage in passages for word in words_of(passage)))


def _counts_its_list(draft: Draft) -> bool:
    """A level such as "three key elements" shows that the list is part of one dimension."""
    return any(count_in(level.text, len(draft.indicators)) for level in draft.levels)


def _peers_of_the_dimensions(text: AuditedText) -> Iterator[Doubt]:
    """Names that are written alike are all dimensions, or none is."""
    lines = named_lines(text)
    look = usual_look(lines)
    places = {line.place for line in lines if line.is_a_dimension and line.look == look}
    spare = [
        line
        for line in lines
        if line.is_spare and not (line.is_in_an_aside or line.heads_a_dimension)
        if not line.is_read or len(text.drafts) == 1
    ]
    peers = [line for line in spare if line.look == look and line.stands_out]
    # In the dimensions' own list or table, even one name is too many to pass over.
    in_their_list = [line for line in spare if line.place in places and line.is_listed]
    is_graded = any(line.has_score_mark or line.heads_unread_scores for line in peers)
    if in_their_list or is_graded or len(peers) > 1:
        reason = "These are written like the dimensions, and may be scored too."
        yield Doubt(reason, tuple(sorted({line.number for line in [*peers, *in_their_list]})))


def _runs_of_names(text: AuditedText) -> Iterator[Doubt]:
    """Where only one dimension was found, any run of names may be the dimensions."""
    if len(text.drafts) != 1 or _counts_its_list(text.drafts[0]):
        return
    is_short = _words_in(*text.lines.values()) <= _SHORT_RUBRIC_WORDS
    runs: dict[str, list[NamedLine]] = defaultdict(list)
    for line in named_lines(text):
        # With a scale and no levels, numbered names are more than a list of things to look for.
        is_counted = "1" in line.look and text.drafts[0].scale and not text.levels
        is_telling = (line.is_a_row and text.levels) or (line.look and not is_short) or is_counted
        if line.is_spare and is_telling and not line.is_in_an_aside:
            runs[line.look].append(line)
    for run in runs.values():
        if len({line.title.name for line in run}) >= _FEWEST_IN_A_RUN:
            reason = "These lines are written alike, and each may be a thing to score."
            yield Doubt(reason, tuple(line.number for line in run))


def _names_with_scores(text: AuditedText) -> Iterator[Doubt]:
    """A name with points, a weight or a place for a score is a dimension, or a part of one."""
    numbers = tuple(
        line.number
        for line in named_lines(text)
        if line.is_spare and line.has_score_mark and not line.heads_a_dimension
        if not (line.is_read and len(text.drafts) > 1)
        if not (line.is_in_an_aside or OF_A_TOTAL.search(line.title.name))
    )
    if len(numbers) > 1:
        yield Doubt("These lines have scores of their own, and are not scored.", numbers)


def _lost_records(text: AuditedText) -> Iterator[Doubt]:
    """Where a column or a key mostly holds the dimensions' names, all that it holds are such."""
    names = {letters_of(draft.name) for draft in text.drafts} - {""}
    for values in values_by_field(text.lines):
        others = {n: value for n, value in values.items() if letters_of(value) not in names}
        lost = [
            number
            for number, value in others.items()
            if letters_of(value) and not OF_A_TOTAL.search(value)
            if not any(name in letters_of(value) for name in names)
        ]
        if lost and 2 * len(others) < len(values):
            yield Doubt("These stand among the dimensions, and were not read as such.", tuple(lost))


RULES = (
    _most_words_describe_nothing,
    _peers_of_the_dimensions,
    _runs_of_names,
    _names_with_scores,
    _lost_records,
)
