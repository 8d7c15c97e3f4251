"""A choice of scorer, as a value that can be stored. It never holds a key."""

import re
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    JsonValue,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from xai_core.base import limits
from xai_core.base.frozen import Frozen
from xai_core.scorers.api.vendors import SERVICE, VENDORS
from xai_core.scorers.scale_fit import ScaleFit
from xai_core.scorers.template import places_in

DEFAULT_MODEL = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
STATEMENT_MODEL = "google/flan-t5-base"
BUILT_IN_KINDS = {DEFAULT_MODEL: "criteria", STATEMENT_MODEL: "statements"}
# Stands for the key in a header of a team's own service.
KEY_PLACE = "{key}"
SECRET_NAME = re.compile("auth|key|token|secret|passw|cookie|credential|signature|session", re.I)
FUNCTION_PREFIX = "function:"
# These change no score.
PACING = {"price", "spend_cap", "concurrency", "timeout", "device"}
Precision = Literal["auto", "float32", "bfloat16"]
# Dollars for a million tokens sent, for a million received and, if it is known, for a million that
# the server reads from its cache.
Price = Annotated[tuple[NonNegativeFloat, ...], Field(min_length=2, max_length=3)]
Reading = Literal["auto", "logprobs", "parsed"]


class Calibration(Frozen):
    """A monotone map from a scorer's output to the human scale, straight between its knots."""

    outputs: tuple[float, ...]
    scores: tuple[float, ...]
    scale: tuple[float, float]
    # For the fingerprint of each response that it was fitted on, a score from the other folds.
    held_out: dict[str, float]


class ScorerSettings(Frozen):
    """Which model scores, and every option that it is run with."""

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
    # The field or the words that give the score in a reply of several; or those by dimension.
    score_label: str | dict[str, str] | None = None
    # More fields for the request's body. None takes one of ours out.
    request: dict[str, JsonValue] = {}
    # For a team's own service.
    headers: dict[str, str] = {}
    # Whether names, addresses and the like are replaced before a text is sent.
    mask_details: bool = False
    # Whether it is sent all of a candidate's answers in one request.
    whole_interview: bool = False
    temperature: Annotated[float, Field(ge=0, le=2)] = 0.0
    max_tokens: PositiveInt | None = None
    price: Price | None = None
    spend_cap: NonNegativeFloat | None = None
    concurrency: Annotated[int, Field(ge=1, le=limits.CONNECTIONS)] = 8
    timeout: PositiveFloat = 60.0

    # For a user's function: what tells it from any other. See function_identity.py.
    function_digest: str = ""

    calibration: Calibration | None = None
    # Fingerprints of the responses that trained it, kept for when its folder is out of reach.
    trained_on: tuple[str, ...] = ()

    # For the criteria scorer, by `scale_key`. Each is added before its first score.
    scale_fits: dict[str, ScaleFit] = {}
    # A criteria scorer of an earlier release. Its stored results can be read, but it cannot run.
    is_superseded: bool = False

    @model_validator(mode="before")
    @classmethod
    def _choose_the_model(cls, options: Any) -> Any:
        """Of the built-in scorers, only the statement judge takes a prompt."""
        if isinstance(options, dict) and (
            options.get("kind") == "statements" or options.get("prompt")
        ):
            return {"model": STATEMENT_MODEL, **options}
        return options

    @field_validator("headers")
    @classmethod
    def _hold_no_secret(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not (
                re.fullmatch(r"[\w-]+", name, re.A) and value.isascii() and value.isprintable()
            ):
                raise ValueError(f"the header “{name}” holds a character that headers cannot")
            if SECRET_NAME.search(name) and KEY_PLACE not in value:
                raise ValueError(
                    f"the header “{name}” would be stored with its secret. Write {KEY_PLACE} in "
                    "place of the secret, and give that as the key"
                )
        return headers

    @property
    def title(self) -> str:
        details = [
            self.dimension,
            "own prompt" if self.prompt and not self.trained_on else None,
            "earlier version" if self.is_superseded else None,
            "calibrated" if self.calibration else None,
        ]
        model = "Built-in model" if self.model == DEFAULT_MODEL else PurePath(self.model).name
        return ", ".join(filter(None, [model or self.model, *details]))

    @property
    def names_a_vendor(self) -> bool:
        return self.model.startswith(tuple(f"{vendor}:" for vendor in VENDORS))

    @property
    def vendor(self) -> str:
        """The protocol that an API model is called with."""
        return self.model.partition(":")[0] if self.names_a_vendor else "openai"

    @property
    def is_service(self) -> bool:
        """Whether it is a team's own service, whose prompt is the JSON body that is posted."""
        return self.vendor == SERVICE

    @property
    def served_as(self) -> str:
        """An API model's name at its server."""
        return self.model.removeprefix(f"{self.vendor}:").strip()

    def has_place_for(self, name: str) -> bool:
        return name in places_in(f"{self.prompt} {self.system}")

    def scores_like(self, other: Self) -> bool:
        unimportant = PACING | {"scale_fits"}
        mine = self._settled().model_dump(exclude=unimportant)
        theirs = other._settled().model_dump(exclude=unimportant)
        return mine == theirs

    def _settled(self) -> Self:
        """With what is left to the defaults spelled out."""
        kind = self.kind or BUILT_IN_KINDS.get(self.model)
        # A function is known by its digest, whatever the scorer has been renamed to.
        return self.model_copy(update={"kind": kind, "model": self.function_digest or self.model})
