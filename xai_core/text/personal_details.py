"""Finds names, e-mail addresses, telephone numbers and postal addresses, by their form.

It errs towards finding too much: a firm's or a town's name is taken for a person's.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib import import_module
from typing import Literal, NamedTuple

import regex

from xai_core.text.response import Response

DetailKind = Literal["name", "email", "phone", "address"]

_CAPITALISED = r"\p{Lu}[\p{L}\p{M}]*(?:['’-]\p{Lu}[\p{L}\p{M}]*)*"
_STREET = (
    "Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Dr|Boulevard|Blvd|Court|Ct|Place|Pl|Way|Close"
    "|Terrace|Crescent|Square|Gardens|Grove|Highway|Parkway|Circle|Row|Mews|Hill|Park"
)
_FLAT = r"(?i:(?:flat|apt\.?|apartment|suite|unit) ?#?\d\w*)"
_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d|[A-Z]{2} \d{5}(?:-\d{4})?"
_EMAIL = regex.compile(r"(?<![\w.+%-])[\w.+%-]+@[\w-]+(?:\.[\w-]+)+")
_PHONE = regex.compile(r"(?<![\w$£€]|\d[.,])(?:\+|\(\+?)?\d(?:[ .()\u00a0-]{0,2}\d){6,}(?!\w|%)")
# Dates, runs of years and large amounts have as many digits as a telephone number.
_NOT_A_PHONE = regex.compile(
    r"\d{4}-\d\d-\d\d|\d\d?[.-]\d\d?[.-]\d{4}|(?:19|20)\d\d(?:[ -]+(?:19|20)\d\d)+"
    r"|[1-9]\d{0,2}(?:[ .\u00a0]\d{3})*[ .\u00a0]000|[1-9]\d{0,5}0{4,}|\d+\.\d+"
)
_ADDRESS = regex.compile(
    rf"\b(?:{_FLAT},? )?\d{{1,5}}[A-Za-z]?,? (?:(?:{_CAPITALISED}\.?|\d+(?:st|nd|rd|th)) ){{1,4}}"
    rf"(?i:{_STREET})\b(?:\.?,? {_FLAT})?"
    r"|\b\d{1,5} (?:\p{Ll}{4,} ){1,2}(?:street|road|avenue|lane|boulevard)\b"
    rf"|\b(?:{_POSTCODE})\b|\b(?i:P\.? ?O\.? Box) \d+"
    r"|\b\p{Lu}\p{L}+(?:stra(?:ß|ss)e|weg|platz|straat|laan|gatan) \d{1,4}[a-z]?\b"
    rf"|\b\d{{1,4}},? (?i:rue|avenue|boulevard) (?:\p{{Ll}}{{2,3}} ){{0,2}}{_CAPITALISED}"
    rf"|\b(?:Calle|Avenida|Via|Rua) (?:[\p{{L}}]+ ){{0,3}}\p{{L}}+,? \d{{1,4}}\b"
)
_WORD = regex.compile(r"[\p{L}\p{M}]+(?:['’-](?=\p{Lu})[\p{L}\p{M}]+)*")
_SENTENCE_START = regex.compile(r"(?r)(?:^|[.!?:\n…“‘(•*]|\s[\"'–—-]|^[\"'-])[\s\"”’)]*\Z")
_NAMING = regex.compile(r"(?ri)\b(?:(?:mr|mrs|ms|mx|dr|prof)\.?|my name is|my name['’]s) \Z")
# What follows a person who opens a sentence.
_AS_A_PERSON = regex.compile(
    r",? (?:said|told|asked|and I|agreed|replied|phoned|called me|thanked)\b|, (?:my|our|who)\b"
)
_NEVER_NAMES = frozenset(
    """i mr mrs ms mx dr prof monday tuesday wednesday thursday friday saturday sunday january
    february march july september october november december christmas easter english excel
    the a an and but so then when while if as at in on of to for with by from after before my our
    his her their your we he she they it you this that these those there what who how why no yes
    one both each all some everyone everybody someone somebody nobody people staff management
    customers colleagues others also later first next finally""".split()
)
# First names that open a sentence more often as ordinary words.
_ALSO_WORDS = frozenset(
    "will may mark bill hope chase grant drew sue rob pat max miles summer autumn april june "
    "august faith joy grace patience trust major king young long price care key good love man "
    "can do go an just early happy lucky ever even see say made win son guy earnest true".split()
)
_LOCALES = ("en", "en_US", "en_GB", "en_IN", "en_NG", "es_ES", "fr_FR", "it_IT", "pt_BR", "pl_PL")
# How far back a word's context is read.
_CONTEXT = 20


class PersonalDetail(NamedTuple):
    """A personal detail, and where it stands in its text."""

    kind: DetailKind
    start: int
    end: int


@lru_cache(maxsize=1_024)
def details_in(text: str) -> tuple[PersonalDetail, ...]:
    """In order, with no overlap. Each word of a name is a detail of its own."""
    phones = (match for match in _PHONE.finditer(text) if not _NOT_A_PHONE.fullmatch(match[0]))
    candidates = [
        *(PersonalDetail("email", *match.span()) for match in _EMAIL.finditer(text)),
        *(PersonalDetail("address", *match.span()) for match in _ADDRESS.finditer(text)),
        *(PersonalDetail("phone", *match.span()) for match in phones),
        *_names(text),
    ]
    details: list[PersonalDetail] = []
    for detail in sorted(candidates, key=lambda detail: (detail.start, -detail.end)):
        if details and detail.start < details[-1].end:
            details[-1] = details[-1]._replace(end=max(detail.end, details[-1].end))
        else:
            details.append(detail)
    return tuple(details)


def responses_with_details(responses: Iterable[Response]) -> Counter[DetailKind]:
    """How many responses hold each kind."""
    counts: Counter[DetailKind] = Counter()
    for response in responses:
        counts.update({d.kind for segment in response for d in details_in(segment.text)})
    return counts


def _names(text: str) -> Iterator[PersonalDetail]:
    """A word that is a name in one place is one wherever it stands."""
    words = list(_WORD.finditer(text))

    names = {word[0] for word in words if _is_name(word)}
    return (PersonalDetail("name", *word.span()) for word in words if word[0] in names)


def _is_name(word: regex.Match) -> bool:
    folded = word[0].casefold()
    if folded in _NEVER_NAMES or len(folded) < 2:
        return False
    before = word.string[max(0, word.start() - _CONTEXT) : word.start()]
    if _NAMING.search(before):
        return True
    if not word[0][0].isupper():
        return False
    is_first_name = folded in _first_names() and folded not in _ALSO_WORDS
    if word[0].isupper():
        return is_first_name and len(folded) > 3
    if not _SENTENCE_START.search(before):
        return True
    return is_first_name or bool(_AS_A_PERSON.match(word.string, word.end()))


@cache
def _first_names() -> frozenset[str]:
    lists = (import_module(f"faker.providers.person.{locale}").Provider for locale in _LOCALES)
    return frozenset(name.casefold() for names in lists for name in names.first_names)
