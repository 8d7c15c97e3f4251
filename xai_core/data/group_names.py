"""One name for each group, however people typed it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from xai_core.base.names import folded, listed

# Between digits they tell 1.5 from 15.
_SPACES_AND_STOPS = re.compile(r"(?<!\d)[ .]+|[ .]+(?!\d)")
# Such as the grade “AB”, which “A” is not short for.
_CODE = re.compile(r"(?!NO$|YES$)[A-Z]{2,3}")


def usual_group_names(typed: Iterable[str]) -> dict[str, str]:
    """For each value of one column, the commonest name of its group, or else the first.

    Case, spacing and full stops make no other group. Nor does an initial, where the column has
    just one word that it can stand for.
    """
    counts = Counter(typed)
    keys = {name: _SPACES_AND_STOPS.sub("", folded(name)) for name in counts}
    words_by_initial: dict[str, set[str]] = defaultdict(set)
    for name, key in keys.items():
        word = name.strip(" .")
        if len(word) > 1 and word.replace("-", "").isalpha() and not _CODE.fullmatch(word):
            words_by_initial[key[0]].add(key)
    for name, key in keys.items():
        if len(words := words_by_initial.get(key, set())) == 1:
            (keys[name],) = words

    usual: dict[str, str] = {}
    for name, _ in counts.most_common():
        usual.setdefault(keys[name], " ".join(name.split()))
    return {name: usual[key] for name, key in keys.items()}


def notes_on_names(column: str, usual_names: Mapping[str, str]) -> list[str]:
    """A sentence for each group that was typed in several ways."""
    others: dict[str, list[str]] = defaultdict(list)
    for typed, usual in usual_names.items():
        if typed.split() != usual.split():
            others[usual].append(typed.strip())
    return [
        f"In “{column}”, {listed(names)} and “{usual}” are counted as one group, “{usual}”."
        for usual, names in others.items()
    ]
