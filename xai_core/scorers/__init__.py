"""Scorers: from a rubric and a choice of model to something that gives texts a number."""

from importlib import import_module
from typing import Any

from pydantic import ValidationError

from xai_core.base.errors import Unavailable, XaiError
from xai_core.rubric import Rubric
from xai_core.scorers.api.service_setup import key_taken_from, service_options
from xai_core.scorers.base import Capability, Scorer
from xai_core.scorers.calibrated import LOST, CalibratedScorer
from xai_core.scorers.hub import DownloadListener, model_folder
from xai_core.scorers.kinds import (
    API,
    FUNCTION,
    KINDS,
    REGRESSION,
    ScorerKind,
    checked_kind,
    is_remote,
    kind_in,
    kind_of,
    why_it_cannot_run,
)
from xai_core.scorers.settings import BUILT_IN_KINDS, ScorerSettings
from xai_core.scorers.spending import Meter
from xai_core.scorers.trained import as_trained, on_its_dimension


def load_scorer(
    rubric: Rubric | None,
    model: str | None = None,
    *,
    dimension: str | None = None,
    api_key: str | None = None,
    **options: Any,
) -> Scorer:
    """The default scorer, or `model`: a hub id, a folder or an API's, as "openai:<name>".

    docs/models.md lists the options.
    """
    if options.get("headers") and not api_key:
        options["headers"], api_key = key_taken_from(options["headers"])
    settings = settings_from(model=model, dimension=dimension, **options)
    return build_scorer(rubric, settings, api_key=api_key)


def settings_from(**options: Any) -> ScorerSettings:
    if str(options.get("model")).startswith(("http:", "https:")):
        options = service_options(options)
    given = {name: value for name, value in options.items() if value is not None}
    try:
        return ScorerSettings(**given)
    except ValidationError as error:
        first = error.errors()[0]
        reason = first["msg"].removeprefix("Value error, ")
    # Raised out here, as the validation's error quotes its input, which may be a secret header.
    raise XaiError(f"The scorer option “{first['loc'][0]}” is wrong: {reason}.")


def offers_of(settings: ScorerSettings) -> frozenset[Capability]:
    """What a scorer will offer, known without loading it."""
    offers = KINDS[kind_of(settings)].offers
    return offers - LOST if settings.calibration else offers


def with_kind(settings: ScorerSettings, *, has_rubric: bool) -> ScorerSettings:
    """The settings as they are saved in a project: checked, and with their kind spelled out."""
    if settings.kind or is_remote(settings) or settings.model in BUILT_IN_KINDS:
        kind = kind_of(settings)
    else:
        settings = as_trained(settings)
        kind = settings.kind or kind_in(model_folder(settings.model), has_rubric=has_rubric)
    checked_kind(kind, settings, has_rubric=True)
    return settings.model_copy(update={"kind": kind})


def build_scorer(
    rubric: Rubric | None,
    settings: ScorerSettings,
    *,
    api_key: str | None = None,
    meter: Meter | None = None,
    on_download: DownloadListener | None = None,
) -> Scorer:
    if rubric is not None and not isinstance(rubric, Rubric):
        raise XaiError("Pass a Rubric, as in load_scorer(Rubric.from_text(text)).")
    if settings.kind == FUNCTION or settings.is_superseded:
        raise Unavailable(why_it_cannot_run(settings))
    if settings.calibration:
        plain = settings.model_copy(update={"calibration": None})
        inner = build_scorer(rubric, plain, api_key=api_key, meter=meter, on_download=on_download)
        return CalibratedScorer(inner, settings.calibration)
    has_rubric = rubric is not None
    if rubric is not None:
        settings = on_its_dimension(settings, [dimension.name for dimension in rubric.dimensions])
        rubric.dimension(settings.dimension)
    if is_remote(settings):
        kind = checked_kind(API, settings, has_rubric=has_rubric)
        return _made(kind, rubric, settings, api_key, meter or Meter())
    settings = as_trained(settings)
    if settings.kind == REGRESSION:
        return _made(checked_kind(REGRESSION, settings, has_rubric=has_rubric), settings)
    name = settings.kind or BUILT_IN_KINDS.get(settings.model)
    name = name or kind_in(model_folder(settings.model, on_download), has_rubric=has_rubric)
    kind = checked_kind(name, settings, has_rubric=has_rubric)
    folder = model_folder(settings.model, on_download)

    from xai_core.scorers.local.runtime.checkpoint import load_checkpoint

    checkpoint = load_checkpoint(settings.model, folder, kind.auto_class, settings.device)
    return _made(kind, checkpoint, rubric, settings)


def _made(kind: ScorerKind, *arguments: object) -> Scorer:
    module, _, name = kind.scorer_class.rpartition(".")
    scorer: Scorer = getattr(import_module(f"{__name__}.{module}"), name)(*arguments)
    return scorer
