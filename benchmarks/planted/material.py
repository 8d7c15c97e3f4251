"""Reads the sets' data files, and turns their templates into sentences."""

import random
import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

SETS = ("tuning", "second_tuning", "held_out")


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


QUESTIONS: dict[str, str] = _read("competencies")["questions"]
CUES: dict[str, dict[str, str]] = _read("competencies")["cues"]
COMPETENCIES = tuple(CUES)


def material(set_name: str) -> dict[str, Any]:
    """A set's workplaces, bank, actions and flaws."""
    if set_name not in SETS:
        raise ValueError(f"There is no set “{set_name}”. Choose one of: {', '.join(SETS)}.")
    return _read(set_name)


def rubric(set_name: str) -> str:
    """Three competencies on 1 to 5. All sets, and both questions, have the same rubric."""
    material(set_name)
    return _read("competencies")["rubric"]


def fill(template: str, slots: Mapping[str, str], rng: random.Random) -> str:
    """One sentence: each {a|b} is drawn, and each <name> is taken from `slots`."""
    text = re.sub(r"\{(.*?)\}", lambda choice: rng.choice(choice[1].split("|")), template)
    text = re.sub(r"<(\w+)>", lambda slot: slots[slot[1]], text)
    return text[0].upper() + text[1:]
