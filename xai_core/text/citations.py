"""The passages that a judge's reasons quote or put in other words, found in the answer."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from xai_core.text.lexicon import FILLERS, FUNCTION_WORDS
from xai_core.text.response import Response
from xai_core.text.units import Span, split

Match = Literal["exact", "close", "paraphrase", "absent"]
# A single mark is a quotation mark only outside a word.
_QUOTED = re.compile(
    r'"([^"\n]+)"|“([^”\n]+)”|«([^»\n]+)»|„([^“”\n]+)[“”]'
    r"|(?<!\w)['‘]((?:[^'’\n]|(?<=\w)['’](?=\w))+)['’](?!\w)"
)
_GAP = re.compile(r"\s*(?:\[[^\]]*\]|\.\.\.|…)\s*")
_WORD = re.compile(r"[\u3040-\u9fff]|\w+(?:['’]\w+)?")
_DENIES = frozenset("no not never neither didn't don't wasn't".split())
_ABOUT_THE_ANSWER = frozenset(
    "candidate speaker answer response applicant shows demonstrates describes mentions says states "
    "explains clear clearly good strong weak evidence example score level rubric".split()
)
_LACKING = re.compile(
    r"(?i)\b(?:no|not|never|lacks?|lacking|missing|fails?|without|could|would|should|needs?)\b|n['’]t"
)
_FEWEST_SHARED, _LEAST_SHARE = 2, 0.4


class Citation(NamedTuple):
    quote: str
    match: Match
    # Several, where the quotation leaves words out.
    spans: tuple[Span, ...] = ()


class _Word(NamedTuple):
    text: str
    span: Span


def _plain(text: str) -> list[str]:
    return _WORD.findall(text.casefold().replace("’", "'"))


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s|ied|ies|y)$", "", word)[:6]


def _substance(words: Sequence[str]) -> set[str]:
    return {_stem(w) for w in words if w in _DENIES or not (w in FUNCTION_WORDS or w in FILLERS)}


def citations_in(
    reasons: str, response: Response, verbatim: Sequence[str] = (), prompt: str = ""
) -> list[Citation]:
    """`verbatim` are lines given as quotations without marks. Words of the `prompt`, such as the
    rubric's, may be quoted too, and are not the answer's.
    """
    words = [
        _Word(_plain(m[0])[0], Span(index, *m.span()))
        for index, segment in enumerate(response)
        if not segment.context
        for m in _WORD.finditer(segment.text)
    ]
    elsewhere = (
        f" {' '.join(_plain(' '.join([prompt, *(s.text for s in response if s.context)])))} "
    )
    marked = (next(filter(None, m.groups())) for m in _QUOTED.finditer(reasons))
    found = [
        own
        for quote in dict.fromkeys(q.strip() for q in [*verbatim, *marked] if _plain(q))
        if (own := _located(quote, words)).spans or f" {' '.join(_plain(quote))} " not in elsewhere
    ]
    for line in verbatim:
        reasons = reasons.replace(line, "\n")
    for own in _paraphrases(_QUOTED.sub("\n", reasons), response):
        if not any(own.spans[0].overlap(span) for other in found for span in other.spans):
            found.append(own)
    return found


def _located(quote: str, words: list[_Word]) -> Citation:
    parts = [_nearest(own, words) for part in _GAP.split(quote) if (own := _plain(part))]
    if not parts or None in parts:
        return Citation(quote, "absent")
    is_exact = all(part[1] for part in parts if part)
    return Citation(quote, "exact" if is_exact else "close", tuple(p[0] for p in parts if p))


def _nearest(quote: list[str], words: list[_Word]) -> tuple[Span, bool] | None:
    """With whether it is word for word. A close one has every word of substance, in a stretch not
    much longer, and denies the same.
    """
    texts, size, wanted = [word.text for word in words], len(quote), _substance(quote)
    exact = next((at for at in range(len(texts)) if texts[at : at + size] == quote), None)
    if exact is not None:
        return _spanning(words[exact : exact + size]), True
    stems, own, best = list(map(_stem, texts)), list(map(_stem, quote)), (0.0, 0, 0)
    for start in (at for at, stem in enumerate(stems) if stem in own[:3] and size > 2):
        window = stems[start : start + size + size // 2 + 2]
        blocks = SequenceMatcher(None, own, window, autojunk=False).get_matching_blocks()[:-1]
        first, end = start + blocks[0].b, start + blocks[-1].b + blocks[-1].size
        there = _substance(texts[first:end])
        if wanted and wanted <= there and not (there - wanted) & set(map(_stem, _DENIES)):
            best = max(best, (2 * sum(b.size for b in blocks) / (size + end - first), first, end))
    return (_spanning(words[best[1] : best[2]]), False) if best[0] >= 0.6 else None


def _spanning(words: list[_Word]) -> Span:
    """As far as it stays in one segment."""
    first = words[0].span
    return first._replace(end=max(w.span.end for w in words if w.span.segment == first.segment))


def _paraphrases(reasons: str, response: Response) -> Iterator[Citation]:
    """A clause that shares most of its words of substance with one sentence. One that says what
    is lacking cites nothing.
    """
    sentences = {
        span: _substance(_plain(span.text_in(response))) for span in split(response, "sentence")
    }
    for clause in map(
        str.strip, re.split(r"[.;:\n]|, (?:and|but|which|then)\b|\b(?:but|although)\b", reasons)
    ):
        words = _substance([word for word in _plain(clause) if word not in _ABOUT_THE_ANSWER])
        nearest = max(sentences, key=lambda span: len(words & sentences[span]), default=None)
        shared = len(words & sentences[nearest]) if nearest else 0
        is_denied = _LACKING.search(clause) and not (
            nearest and _LACKING.search(nearest.text_in(response))
        )
        if nearest and shared >= max(_FEWEST_SHARED, _LEAST_SHARE * len(words)) and not is_denied:
            yield Citation(clause, "paraphrase", (nearest,))
