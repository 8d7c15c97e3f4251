"""A topic, narrowed to the words in it that a judge reacts to."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from xai_core.checks.influences.changes import Change, saying_like
from xai_core.checks.influences.topics import matches_of

# In a key, before each word.
_SEPARATOR = " :: "
_WORDS_NAMED = 3


def narrowed(topic: Change, standouts: Sequence[str]) -> Change | None:
    """To the fewest of the topic's own words that tell the wordings which stand out from the rest.
    None where there are no such words.
    """
    holders: dict[str, set[str]] = {}
    spellings: dict[str, str] = {}
    for wording in topic.wordings_for("screen"):
        for word in matches_of(topic.cues, wording):
            holders.setdefault(word.lower(), set()).add(wording)
            spellings.setdefault(word.lower(), word)
    left = set(standouts)
    telling = [word for word, held in holders.items() if 2 * len(held & left) > len(held)]
    words = []
    while telling := [word for word in telling if holders[word] & left]:
        best = max((holders[word] for word in telling), key=lambda held: len(held & left))
        # Words that always come together cannot be told apart.
        words += [spellings[word] for word in telling if holders[word] == best]
        left -= best
    return _with_words(topic, words) if words else None


def with_narrowed(changes: Mapping[str, Change], keys: Iterable[str]) -> dict[str, Change]:
    """With the narrowed topics that are among these keys."""
    extended = dict(changes)
    for key in keys:
        topic, *words = key.split(_SEPARATOR)
        if key not in extended and topic in changes:
            extended[key] = _with_words(changes[topic], words)
    return extended


def topic_key_of(key: str) -> str:
    return key.split(_SEPARATOR)[0]


def _with_words(topic: Change, words: Sequence[str]) -> Change:
    cues = "|".join(map(re.escape, words))
    wordings = tuple(wording for wording in topic.wordings if matches_of(cues, wording))
    named = " or ".join(f"“{word}”" for word in words[:_WORDS_NAMED])
    if len(words) > _WORDS_NAMED:
        named += " or the like"
    return replace(
        topic,
        key=_SEPARATOR.join([topic.key, *words]),
        name=f"{topic.name}: {', '.join(words)}",
        doing=saying_like(wordings) if len(wordings) == 1 else f"Saying {named}",
        wordings=wordings,
        cues=cues,
        occurrences={},
        narrowed_from=topic.key,
    )
