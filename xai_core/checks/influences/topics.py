"""The topics that come with the product, and the sentences that they are compared with."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

from xai_core.base.frozen import Frozen

_ROOT = Path(__file__).parents[3]


class Topic(Frozen):
    """Something that a candidate may mention. `assets/topics.toml` explains the fields."""

    name: str
    family: str
    doing: str
    cues: str
    asked: str
    wordings: tuple[str, ...]


class TopicFile(Frozen):
    """The contents of `assets/topics.toml`."""

    controls: tuple[str, ...]
    answering: tuple[str, ...]
    asides: tuple[str, ...]
    topic: tuple[Topic, ...]


# Each round of a review asks about the same answers again.
@lru_cache(maxsize=32_768)
def holds(pattern: str, text: str) -> bool:
    """Whether the text holds the pattern, as whole words."""
    return bool(matches_of(pattern, text))


def matches_of(pattern: str, text: str) -> list[str]:
    """The whole words that match. An empty pattern matches none."""
    matches = _as_whole_words(pattern).finditer(text.replace("’", "'"))
    return [match[0] for match in matches if match[0]]


def without(pattern: str, sentence: str) -> str:
    """With a word that says nothing in place of each match."""
    return _as_whole_words(pattern).sub("that", sentence.replace("’", "'"))


def _as_whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)", re.IGNORECASE)


@cache
def topic_file() -> TopicFile:
    in_checkout = (_ROOT / "dashboard" / "shell" / "page.py").is_file()
    app_folder = _ROOT if in_checkout else _ROOT / "rubric_lens_app"
    text = (app_folder / "assets" / "topics.toml").read_text(encoding="utf-8")
    return TopicFile.model_validate(tomllib.loads(text))


def personal_topics() -> list[Topic]:
    """The others' wordings are about the work, and so read like part of an answer."""
    return [topic for topic in topic_file().topic if topic.family not in ("figures", "jargon")]
