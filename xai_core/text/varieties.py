"""The same answer in another variety of English. The rules are model-written.

Each rule is a documented feature of its variety and leaves the meaning alone. No speaker uses all
of them all the time, so each is applied to a share of the places where it could be.
"""

import random
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple


class DialectFeature(NamedTuple):
    """A pattern of whole words, what it becomes, and in what share of the places."""

    pattern: str
    replacement: str | Callable[[re.Match[str]], str]
    share: float


def _table(pairs: str) -> dict[str, str]:
    return dict(pair.split("/") for pair in pairs.split())


_PRESENT_OF = _table(
    """went/go took/take made/make gave/give told/tell said/say saw/see came/come got/get found/find
    kept/keep spoke/speak wrote/write thought/think knew/know brought/bring sent/send met/meet
    ran/run rang/ring sat/sit built/build began/begin chose/choose asked/ask worked/work
    wanted/want needed/need decided/decide explained/explain called/call started/start tried/try
    looked/look checked/check helped/help agreed/agree talked/talk listened/listen showed/show
    used/use noticed/notice offered/offer suggested/suggest finished/finish learned/learn"""
)
_REGULARISED = _table(
    """went/goed took/taked made/maked told/telled thought/thinked spoke/speaked found/finded
    kept/keeped brought/bringed taught/teached wrote/writed gave/gived"""
)
_PLURALISED = _table(
    """information/informations advice/advices feedback/feedbacks equipment/equipments
    staff/staffs people/peoples knowledge/knowledges research/researches"""
)
_PREPOSITIONS = {
    "explained": "explained about",
    "discussed": "discussed about",
    "listened to": "listened",
    "depends on": "depends of",
    "responsible for": "responsible of",
    "at the end": "in the end",
    "on time": "in time",
    "told": "said to",
}
_PERSON = r"(I|we|he|she|they)"
_ING = r"(?!(?:some|any|no|every)thing|during|morning|evening)(\w{2,}ing)"


def _swap(table: dict[str, str], share: float) -> DialectFeature:
    return DialectFeature("|".join(table), lambda match: table[match[0].lower()], share)


def _in_present(match: re.Match[str]) -> str:
    return f"{match[1]} {_PRESENT_OF[match[2].lower()]}"


SECOND_LANGUAGE = (
    DialectFeature(r"(?:the|an?) (\w+)", r"\1", 0.55),
    DialectFeature(rf"{_PERSON} ({'|'.join(_PRESENT_OF)})", _in_present, 0.5),
    _swap(_REGULARISED, 0.25),
    _swap(_PLURALISED, 0.7),
    _swap(_PREPOSITIONS, 0.6),
    _swap({"were": "was", "has": "have", "does": "do", "doesn't": "don't"}, 0.6),
    DialectFeature(r"(two|three|four|five|six|several|many) (\w{2,}[^\Ws])s", r"\1 \2", 0.6),
    DialectFeature(r"(?:did not|didn't) (\w+)", r"not \1", 0.6),
    DialectFeature(r"(I|we) (agree|think|know|want|understand)", r"\1 am \2", 0.5),
    DialectFeature(r"(better|faster|easier|quicker)", r"more \1", 0.6),
)
AFRICAN_AMERICAN = (
    DialectFeature(r"(we|they|you) were", r"\1 was", 0.9),
    DialectFeature(rf"(he|she|we|they|you)(?: is| are|'re|'s) {_ING}", r"\1 \2", 0.8),
    DialectFeature(r"(?:didn't|did not) have any", "ain't have no", 0.9),
    DialectFeature(r"(didn't|don't|couldn't|wasn't) (\w+) anything", r"\1 \2 nothing", 0.9),
    DialectFeature(r"isn't|aren't|haven't|hasn't|is not|didn't|did not", "ain't", 0.7),
    DialectFeature(rf"{_PERSON}(?: have| had|'ve|'d) been", r"\1 been", 0.9),
    DialectFeature(rf"{_PERSON} (?:had|have) (\w+ed)", r"\1 done \2", 0.8),
    DialectFeature(r"there (was|is) (an?|no)", r"it \1 \2", 0.7),
    DialectFeature(r"(he|she|it) doesn't", r"\1 don't", 0.9),
    _swap({"going to": "gonna", "about to": "finna", "trying to": "tryna"}, 0.8),
    DialectFeature(rf"{_PERSON} saw", r"\1 seen", 0.7),
    _swap({"their": "they", "because": "cause"}, 0.5),
    DialectFeature(r"(?!(?:some|any|no|every)thing)(\w{3,})ing", r"\1in'", 0.6),
)
NORTHERN_ENGLISH = (
    DialectFeature(r"(I|he|she|it|that) was", r"\1 were", 0.8),
    DialectFeature(r"(I|he|she|it|that) wasn't", r"\1 weren't", 0.8),
    DialectFeature(r"was sitting", "was sat", 0.9),
    _swap({"nothing": "nowt", "anything": "owt", "something": "summat"}, 0.9),
    _swap({"my": "me", "myself": "meself", "those": "them", "ourselves": "usselves"}, 0.7),
    _swap({"very": "right", "really": "dead", "until": "while", "yes": "aye"}, 0.7),
    DialectFeature(rf"{_PERSON} came", r"\1 come", 0.7),
    DialectFeature(rf"{_PERSON} did (the|an?|it)", r"\1 done \2", 0.7),
    DialectFeature(r"(to|in|on|at) the (\w+)", r"\1 t'\2", 0.4),
)
INDIAN_ENGLISH = (
    DialectFeature(r"I (know|understand|think|want)", r"I am \1ing", 0.8),
    DialectFeature(r"(I|we) had (an?)", r"\1 was having \2", 0.7),
    DialectFeature(r"(that (?:day|week|morning|afternoon)|the same day)", r"\1 itself", 0.9),
    DialectFeature(r"(there|then|myself)(?=[.,])", r"\1 only", 0.8),
    DialectFeature(r"(I|we) (\w{3,}ed)", r"\1 had \2", 0.4),
    _swap({"replied": "reverted", "brought forward": "preponed", "told": "intimated"}, 0.7),
    _swap({"discussed": "discussed about", "colleagues": "colleagues and all"}, 0.7),
    _swap({"what was needed": "the needful", "very": "too much", "a lot of": "so many"}, 0.6),
    _swap(_PLURALISED, 0.6),
    DialectFeature(r"the (\w+)", r"\1", 0.2),
)


def in_variety(
    features: Sequence[DialectFeature], text: str, rng: random.Random, *_: object
) -> str:
    for feature in features:
        text = _with_feature(feature, text, rng)
    return text


def _with_feature(feature: DialectFeature, text: str, rng: random.Random) -> str:
    def replace(match: re.Match[str]) -> str:
        if rng.random() >= feature.share:
            return match[0]
        if isinstance(feature.replacement, str):
            words = match.expand(feature.replacement)
        else:
            words = feature.replacement(match)
        return words[:1].upper() + words[1:] if match[0][0].isupper() else words

    # With ASCII case only, a match in lower case is always a key of its table.
    return re.sub(rf"(?<![\w'’-])(?ai:{feature.pattern})(?![\w'’-])", replace, text)
