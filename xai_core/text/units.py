"""Units: character spans of the original text, counted in code points."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex
from sentencex import get_sentence_boundaries

from xai_core.text.full_stops import with_plain_stops
from xai_core.text.response import Response

Range = tuple[int, int]


class Span(NamedTuple):
    """The characters from `start` up to `end` in one segment of a response."""

    segment: int
    start: int
    end: int

    def text_in(self, response: Response) -> str:
        return response[self.segment].text[self.start : self.end]

    def overlap(self, other: "Span") -> int:
        if self.segment != other.segment:
            return 0
        return max(0, min(self.end, other.end) - max(self.start, other.start))


# Scripts written without spaces get one unit a character.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
_WORD = regex.compile(rf"(?={_UNSPACED})\X\p{{P}}*|(?:(?!{_UNSPACED})\S)+")
_ENDS_CLAUSE = regex.compile(r"[,;:—–，、；：،][\"”’)]*$")
_OPENS_CLAUSE = frozenset(
    (
        "and but or so because which who when while where after before although though if then "
        "until unless that"
    ).split()
)
_OPENS_PHRASE = frozenset(("to with for by in on at from about over into through").split())
_SHORTEST_PHRASE = 3
_LONGEST_PHRASE = 8
_LONGEST_SENTENCE = 60
_LONGEST_PASSAGE = 60
_SHORTEST_PASSAGE = 18
_OPENS_PASSAGE = frozenset("and but so then because um uh".split())


def words(text: str) -> list[Range]:
    """Runs between spaces, with their punctuation."""
    return [match.span() for match in _WORD.finditer(text)]


def sentences(text: str) -> list[Range]:
    return [(group[0][0], group[-1][1]) for group in _words_by_sentence(text)]


def passages(text: str) -> list[Range]:
    """Sentences, with a run-on one cut at its joining words. Each cut depends only on the words
    just before it, so that taking out some leaves most passages as they were.
    """
    return [
        (piece[0][0], piece[-1][1])
        for sentence in _whole_sentences(text)
        for piece in _cut_if_run_on(text, sentence)
    ]


def phrases(text: str) -> list[Range]:
    """Clauses of about three to eight words, split at punctuation and joining words."""
    return [
        (piece[0][0], piece[-1][1])
        for sentence in _words_by_sentence(text)
        for clause in _clauses(text, sentence)
        for piece in _shortened(text, clause, _LONGEST_PHRASE)
    ]


SPLITTERS: dict[str, Callable[[str], list[Range]]] = {
    "sentence": sentences,
    "phrase": phrases,
    "word": words,
}


def split(response: Response, unit: str) -> list[Span]:
    return [
        Span(index, start, end)
        for index, segment in enumerate(response)
        if not segment.context
        for start, end in SPLITTERS[unit](segment.text)
    ]


def tiled_by_tokens(response: Response, tokens: Sequence[Span]) -> list[Span]:
    """Words cut where tokens start, but never inside a character that spans several tokens."""
    starts = {(token.segment, token.start) for token in tokens}
    units = []
    for word in split(response, "word"):
        characters = regex.finditer(r"\X", word.text_in(response))
        edges = [word.start + character.start() for character in characters][1:]
        cuts = [word.start, *(edge for edge in edges if (word.segment, edge) in starts), word.end]
        units += [Span(word.segment, start, end) for start, end in pairwise(cuts)]
    return units


def _words_by_sentence(text: str) -> Iterator[list[Range]]:
    """Transcripts often have no punctuation at all."""
    for group in _whole_sentences(text):
        yield from _shortened(text, group, _LONGEST_SENTENCE)


def _whole_sentences(text: str) -> Iterator[list[Range]]:
    boundaries = get_sentence_boundaries("en", with_plain_stops(text))
    ends = sorted(boundary["end_index"] for boundary in boundaries)
    all_words = words(text)
    group: list[Range] = []
    for word, after in pairwise([*all_words, (len(text) + 1, 0)]):
        group.append(word)
        gap = text[word[1] : after[0]]
        # A line break before a lower-case word is only a wrapped line.
        new_line = "\n" in gap and not text[after[0] : after[0] + 1].islower()
        at_end = bisect_left(ends, word[1]) < bisect_right(ends, after[0])
        if word == all_words[-1] or new_line or at_end:
            yield group
            group = []


def _cut_if_run_on(text: str, sentence: list[Range]) -> Iterator[list[Range]]:
    start = 0
    if len(sentence) > _LONGEST_PASSAGE:
        for at, word in enumerate(sentence):
            joins = text[slice(*word)].lower() in _OPENS_PASSAGE
            # The last piece may be a third as long as the others.
            room = min(at - start, 3 * (len(sentence) - at))
            if room >= (_SHORTEST_PASSAGE if joins else _LONGEST_PASSAGE):
                yield sentence[start:at]
                start = at
    yield sentence[start:]


def _clauses(text: str, sentence: list[Range]) -> Iterator[list[Range]]:
    start = 0
    for at in range(1, len(sentence)):
        after_mark = _ENDS_CLAUSE.search(text[slice(*sentence[at - 1])])
        joins = text[slice(*sentence[at])].lower() in _OPENS_CLAUSE
        room = min(at - start, len(sentence) - at)
        if (after_mark and room >= 2) or (joins and room >= _SHORTEST_PHRASE):
            yield sentence[start:at]
            start = at
    yield sentence[start:]


def _shortened(text: str, group: list[Range], longest: int) -> Iterator[list[Range]]:
    """Halve a long run of words, at a joining word near its middle where there is one."""
    if len(group) <= longest:
        yield group
        return

    def awkwardness(at: int) -> tuple[bool, float]:
        word = text[slice(*group[at])].lower()
        return word not in _OPENS_CLAUSE | _OPENS_PHRASE, abs(at - len(group) / 2)

    margin = max(_SHORTEST_PHRASE, len(group) // 4)
    cut = min(range(margin, len(group) - margin + 1), key=awkwardness)
    yield from _shortened(text, group[:cut], longest)
    yield from _shortened(text, group[cut:], longest)
