"""A choice of scorer, as a value that can be stored. It never holds a key."""

from typing import Literal

from xai_core.frozen import Frozen

DEFAULT_MODEL = "google/flan-t5-base"
API_PREFIX = "openai:"
Precision = Literal["auto", "float32", "bfloat16"]


class ScorerSettings(Frozen):
    model: str = DEFAULT_MODEL
    kind: str | None = None
    dimension: str | None = None
    prompt: str | None = None
    scale: tuple[float, float] | None = None
    # Class name -> the word that the model says for it.
    labels: dict[str, str] | None = None
    # Answers with their score or class.
    examples: tuple[tuple[str, str | float], ...] = ()
    precision: Precision = "auto"
    device: str | None = None
