"""Scorers, and the registry of their kinds."""

from importlib import import_module
from typing import Any, NamedTuple

from pydantic import ValidationError

from xai_core.errors import XaiError
from xai_core.rubric import Rubric
from xai_core.scorers.base import Offer, Scorer
from xai_core.scorers.hub import DownloadListener, model_folder, read_config
from xai_core.scorers.settings import DEFAULT_MODEL, ScorerSettings

_INSIDE = frozenset({Offer.TOKENS, Offer.GRADIENTS, Offer.ATTENTION})


class Kind(NamedTuple):
    """What can be said of a family without importing it, and so without importing torch."""

    title: str
    about: str
    scorer_class: str
    auto_class: str
    suggested: tuple[str, ...]
    options: tuple[str, ...]
    offers: frozenset[Offer] = _INSIDE
    needs_rubric: bool = False


KINDS = {
    "statements": Kind(
        "Statement judge (default)",
        "A small model asked whether statements drawn from the rubric hold.",
        "local.seq2seq.Seq2SeqJudge",
        "AutoModelForSeq2SeqLM",
        (DEFAULT_MODEL, "google/flan-t5-small", "google/flan-t5-large"),
        ("prompt",),
        needs_rubric=True,
    ),
    "decoder": Kind(
        "Local chat model",
        "Reads the whole rubric and names a score. Small ones score little better than chance.",
        "local.decoder.DecoderScorer",
        "AutoModelForCausalLM",
        tuple(f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("360M", "135M", "1.7B")),
        ("prompt", "scale", "labels", "examples"),
    ),
}
_FAMILY_OPTIONS = sorted({option for kind in KINDS.values() for option in kind.options})


def load_scorer(
    rubric: Rubric | None,
    model: str | None = None,
    *,
    dimension: str | None = None,
    **options: Any,
) -> Scorer:
    """The default scorer, or `model`: a hub id or a folder. docs/models.md lists the options."""
    return build_scorer(rubric, settings_from(model=model, dimension=dimension, **options))


def settings_from(**options: Any) -> ScorerSettings:
    try:
        return ScorerSettings(**{name: v for name, v in options.items() if v is not None})
    except ValidationError as error:
        first = error.errors()[0]
        raise XaiError(f"The scorer option “{first['loc'][0]}” is wrong: {first['msg']}.") from None


def build_scorer(
    rubric: Rubric | None,
    settings: ScorerSettings,
    *,
    on_download: DownloadListener | None = None,
) -> Scorer:
    if rubric is not None and not isinstance(rubric, Rubric):
        raise XaiError("Pass a Rubric, as in load_scorer(Rubric.from_text(text)).")
    if rubric is not None:
        rubric.dimension(settings.dimension)
    folder = model_folder(settings.model, on_download)
    kind = _checked_kind(settings.kind or _kind_of(read_config(folder)), rubric, settings)

    from xai_core.scorers.local.checkpoint import load_checkpoint

    checkpoint = load_checkpoint(settings.model, folder, kind.auto_class, settings.device)
    module, _, name = kind.scorer_class.rpartition(".")
    scorer: Scorer = getattr(import_module(f"{__name__}.{module}"), name)(
        checkpoint, rubric, settings
    )
    return scorer


def _checked_kind(name: str, rubric: Rubric | None, settings: ScorerSettings) -> Kind:
    if name not in KINDS:
        raise XaiError(f"There is no kind of scorer “{name}”. Choose one of: {', '.join(KINDS)}.")
    kind = KINDS[name]
    if kind.needs_rubric and rubric is None:
        raise XaiError(f"A scorer of the kind “{name}” needs a rubric.")
    for option in _FAMILY_OPTIONS:
        is_set = getattr(settings, option) != ScorerSettings.model_fields[option].default
        if is_set and option not in kind.options:
            raise XaiError(f"A scorer of the kind “{name}” takes no {option}. Leave it out.")
    return kind


def _kind_of(config: dict[str, Any]) -> str:
    return "statements" if config.get("is_encoder_decoder") else "decoder"
