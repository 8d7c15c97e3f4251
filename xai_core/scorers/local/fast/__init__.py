"""Faster paths that reach into torch's and transformers' internals, and their one switch."""

import os

VARIABLE = "RUBRIC_LENS_FAST"


def is_on() -> bool:
    """Off, every model runs as its library wrote it."""
    return os.environ.get(VARIABLE, "").strip().lower() not in ("0", "off", "no", "false")
