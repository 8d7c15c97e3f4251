"""Keeps the models in memory within a budget."""

import gc
import os
from collections.abc import Callable
from pathlib import Path

from xai_core.base.errors import XaiError

BUDGET_VARIABLE = "RUBRIC_LENS_MODEL_GB"
_USUAL_GB = 6
# Each empties a cache of scorers. A model that is at work is held by its caller, and stays.
releases: list[Callable[[], None]] = []


def make_room(held_bytes: int, incoming: Path) -> None:
    weights = sum(file.stat().st_size for file in incoming.glob("model*.safetensors"))
    # A file of 16-bit weights doubles when it is read, and packing makes a second copy.
    if held_bytes and held_bytes + 4 * weights > _budget_bytes():
        release_idle_models()


def release_idle_models() -> None:
    for release in releases:
        release()
    gc.collect()


def _budget_bytes() -> float:
    try:
        return float(os.environ.get(BUDGET_VARIABLE) or _USUAL_GB) * 1e9
    except ValueError:
        raise XaiError(f"{BUDGET_VARIABLE} must be a number of gigabytes, such as 6.") from None
