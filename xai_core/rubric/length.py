"""How long a text is in words, also in scripts that put no spaces between them."""

import re

# About as many characters as make a word: two Chinese ones, or three with kana.
_UNSPACED_WORD = re.compile(r"[\u4e00-\u9fff]{2}|[\u3040-\u30ff\u4e00-\u9fff]{3}")


def word_count(text: str) -> int:
    return sum(len(_UNSPACED_WORD.findall(piece)) or 1 for piece in text.split())
