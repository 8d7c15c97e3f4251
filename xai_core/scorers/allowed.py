"""On a shared server, the only models and API addresses that visitors may use."""

import os
from collections.abc import Iterable
from pathlib import Path

from xai_core.base.errors import XaiError
from xai_core.base.home import trained_folder

MODELS_VARIABLE = "RUBRIC_LENS_MODELS"
SERVERS_VARIABLE = "RUBRIC_LENS_SERVERS"
# None where the process serves its owner alone.
_usual_models: list[str] | None = None


def restrict(usual_models: Iterable[str]) -> None:
    """From now on: the operator's list of models, or else these."""
    global _usual_models
    _usual_models = list(usual_models)


def is_restricted() -> bool:
    return _usual_models is not None


def listed(variable: str) -> list[str]:
    return [name.strip() for name in os.environ.get(variable, "").split(",") if name.strip()]


def allows_model(model: str) -> bool:
    if _usual_models is None or model in (listed(MODELS_VARIABLE) or _usual_models):
        return True
    return Path(model).resolve().parent == trained_folder().resolve()


def require_model(model: str) -> None:
    if not allows_model(model):
        raise XaiError(
            f"This server does not allow the model “{model}”. Choose a listed one, or ask its "
            f"operator to add it to {MODELS_VARIABLE}."
        )
