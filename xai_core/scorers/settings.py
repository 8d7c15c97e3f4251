"""A choice of scorer, as a value that can be stored. It never holds a key."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from xai_core import limits
from xai_core.frozen import Frozen

DEFAULT_MODEL = "google/flan-t5-base"
API_PREFIX = "openai:"
Precision = Literal["auto", "float32", "bfloat16"]
Reading = Literal["auto", "logprobs", "parsed"]


class ScorerSettings(Frozen):
    model: str = DEFAULT_MODEL
    kind: str | None = None
    dimension: str | None = None
    prompt: str | None = None
    scale: tuple[float, float] | None = None
    # Class name -> the word that the model says for it, lowest class first.
    labels: dict[str, str] | None = None
    # A classifier's classes, lowest first.
    order: tuple[str, ...] = ()
    # Answers with their score or class. An answer of several segments maps names to texts.
    examples: tuple[tuple[str | dict[str, str], str | float], ...] = ()

    precision: Precision = "auto"
    device: str | None = None

    base_url: str | None = None
    system: str | None = None
    reading: Reading = "auto"
    # The word that stands before the number, in a reply that holds several.
    score_label: str | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] = 0.0
    max_tokens: PositiveInt | None = None
    # For a million tokens sent, and for a million received.
    price: tuple[NonNegativeFloat, NonNegativeFloat] | None = None
    spend_cap: NonNegativeFloat | None = None
    concurrency: Annotated[int, Field(ge=1, le=limits.CONNECTIONS)] = 8
    timeout: PositiveFloat = 60.0
