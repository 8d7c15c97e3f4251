"""The registry of scorer families: what can be said of each without importing torch."""

from pathlib import Path
from typing import NamedTuple

from xai_core.base.errors import XaiError
from xai_core.scorers import prompts
from xai_core.scorers.base import Capability
from xai_core.scorers.hub import read_config
from xai_core.scorers.settings import (
    BUILT_IN_KINDS,
    DEFAULT_MODEL,
    FUNCTION_PREFIX,
    STATEMENT_MODEL,
    ScorerSettings,
)

API = "api"
CRITERIA = "criteria"
FUNCTION = "function"
REGRESSION = "regression"
_INSIDE = frozenset({Capability.TOKENS, Capability.GRADIENTS, Capability.ATTENTION})
_ON_THIS_COMPUTER = ("precision", "device")


class ScorerKind(NamedTuple):
    """A family of scorers: how it is shown, how it is loaded and what it takes."""

    title: str
    about: str
    scorer_class: str
    auto_class: str
    suggested: tuple[str, ...]
    options: tuple[str, ...]
    offers: frozenset[Capability] = _INSIDE | {Capability.MASK}
    needs_rubric: bool = False
    # Another way to put its prompt, for testing how much an explanation depends on wording.
    reworded: str = ""


KINDS = {
    CRITERIA: ScorerKind(
        "Built-in criteria scorer",
        "Needs no key. It checks each sentence against each thing that the rubric asks for.",
        "local.families.criteria.scorer.CriteriaScorer",
        "AutoModelForSequenceClassification",
        (DEFAULT_MODEL,),
        _ON_THIS_COMPUTER,
        _INSIDE | {Capability.MASK, Capability.CRITERIA},
        needs_rubric=True,
    ),
    "statements": ScorerKind(
        "Statement judge",
        "A small model asked whether statements drawn from the rubric hold.",
        "local.families.seq2seq.Seq2SeqJudge",
        "AutoModelForSeq2SeqLM",
        (STATEMENT_MODEL, "google/flan-t5-small", "google/flan-t5-large"),
        ("prompt", *_ON_THIS_COMPUTER),
        _INSIDE,
        needs_rubric=True,
        reworded=prompts.JUDGE_REWORDED,
    ),
    API: ScorerKind(
        "API model",
        "A vendor's model or a compatible server, with your prompt or ours; or your own service.",
        "api.scorer.ApiScorer",
        "",
        (),
        (
            *("prompt", "system", "scale", "examples", "base_url", "reading", "score_label"),
            *("temperature", "max_tokens", "price", "spend_cap", "concurrency", "timeout"),
            *("request", "headers", "mask_details", "whole_interview"),
        ),
        frozenset(),
        reworded=prompts.SCORING_REWORDED,
    ),
    "decoder": ScorerKind(
        "Local chat model",
        "Reads the whole rubric and names a score. Small ones score little better than chance.",
        "local.families.decoder.DecoderScorer",
        "AutoModelForCausalLM",
        tuple(f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("360M", "135M", "1.7B")),
        ("prompt", "scale", "labels", "examples", *_ON_THIS_COMPUTER),
        _INSIDE,
        reworded=prompts.SCORING_REWORDED,
    ),
    "classifier": ScorerKind(
        "Fine-tuned classifier or regressor",
        "Gives the class or number that it was trained to give. It never reads the rubric.",
        "local.families.classifier.ClassifierScorer",
        "AutoModelForSequenceClassification",
        (
            "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
            "cross-encoder/nli-MiniLM2-L6-H768",
        ),
        ("scale", "order", *_ON_THIS_COMPUTER),
    ),
    "cloze": ScorerKind(
        "Masked language model",
        "Fills a gap in a prompt with one of the label words. It never reads the rubric.",
        "local.families.cloze.ClozeScorer",
        "AutoModelForMaskedLM",
        ("distilbert/distilbert-base-uncased", "FacebookAI/roberta-base"),
        ("prompt", "scale", "labels", *_ON_THIS_COMPUTER),
        reworded=prompts.CLOZE_REWORDED,
    ),
    "nli": ScorerKind(
        "Entailment (NLI) judge",
        "Judges whether the response implies statements drawn from the rubric.",
        "local.families.entailment.EntailmentJudge",
        "AutoModelForSequenceClassification",
        ("cross-encoder/nli-MiniLM2-L6-H768", "facebook/bart-large-mnli"),
        _ON_THIS_COMPUTER,
        needs_rubric=True,
    ),
    "similarity": ScorerKind(
        "Sentence encoder",
        "Scores by likeness to exemplar answers, or else to the rubric's levels. Likeness "
        "follows the topic more than the quality.",
        "local.families.similarity.SimilarityScorer",
        "AutoModel",
        ("sentence-transformers/all-MiniLM-L6-v2", "sentence-transformers/all-mpnet-base-v2"),
        ("scale", "examples", *_ON_THIS_COMPUTER),
    ),
    REGRESSION: ScorerKind(
        "Trained regression",
        "Fitted to your raters' scores on the Training page.",
        "fitted.scorer.RegressionScorer",
        "",
        (),
        ("scale",),
        frozenset(),
    ),
    FUNCTION: ScorerKind(
        "Python function",
        "A function that a program gave to the project. Only that program can run it.",
        "kept_function.KeptFunctionScorer",
        "",
        (),
        (),
        frozenset(),
    ),
}
# What a page or a command can offer.
CHOOSABLE_KINDS = {name: kind for name, kind in KINDS.items() if name != FUNCTION}
_FAMILY_OPTIONS = sorted({option for kind in KINDS.values() for option in kind.options})


def matcher_for(dimension: str | None) -> ScorerSettings:
    """The criteria scorer, which also finds the evidence for any other."""
    return ScorerSettings(kind=CRITERIA, dimension=dimension)


def checked_kind(name: str, settings: ScorerSettings, *, has_rubric: bool) -> ScorerKind:
    if name not in KINDS:
        choices = ", ".join(CHOOSABLE_KINDS)
        raise XaiError(f"There is no kind of scorer “{name}”. Choose one of: {choices}.")
    kind = KINDS[name]
    if kind.needs_rubric and not has_rubric:
        raise XaiError(f"A scorer of the kind “{name}” needs a rubric.")
    for option in _FAMILY_OPTIONS:
        is_set = getattr(settings, option) != ScorerSettings.model_fields[option].default
        if is_set and option not in kind.options:
            raise XaiError(f"A scorer of the kind “{name}” takes no {option}. Leave it out.")
    return kind


def is_remote(settings: ScorerSettings) -> bool:
    return settings.kind == API or settings.names_a_vendor


def is_repeatable(settings: ScorerSettings) -> bool:
    """Whether a text is sure to get the same score each time, known without loading the scorer."""
    return kind_of(settings) not in (API, FUNCTION)


def why_it_cannot_run(settings: ScorerSettings) -> str:
    """For a superseded scorer, or a function that this program does not hold."""
    if settings.is_superseded:
        return (
            "These scores were made by an earlier version of the built-in scorer. They are kept, "
            "but that version cannot make more. Add the built-in scorer again, and score with that."
        )
    name = settings.model.removeprefix(FUNCTION_PREFIX)
    return (
        f"“{name}” is a Python function. It runs only in the program that holds it, and never "
        "in the dashboard or on a cluster. Its stored scores can still be read. To score more, "
        f'call add_scorer("{name}", function) on the project in Python.'
    )


def require_fit_for_cluster(settings: ScorerSettings) -> None:
    if kind_of(settings) == FUNCTION:
        raise XaiError("A Python function cannot be sent to a cluster. Leave out the scheduler.")
    if is_remote(settings):
        raise XaiError(
            "An API model does not run on a cluster, where its spending cap could not hold. "
            "Leave out the scheduler, and raise the calls at once instead."
        )


def kind_of(settings: ScorerSettings) -> str:
    """For settings from a picker or a project, which name any kind but the default."""
    if is_remote(settings):
        return API
    return settings.kind or BUILT_IN_KINDS.get(settings.model, "statements")


def needs_rubric(settings: ScorerSettings) -> bool:
    """Known without loading the model."""
    name = kind_of(settings)
    if KINDS[name].needs_rubric or settings.has_place_for("rubric"):
        return True
    stands_alone = {
        API: settings.prompt and settings.scale,
        "decoder": settings.scale or settings.labels,
        "similarity": settings.examples,
    }
    return not stands_alone.get(name, True)


def kind_in(folder: Path, *, has_rubric: bool) -> str:
    """The family that a saved model was trained for."""
    config = read_config(folder)
    head = "".join(config.get("architectures") or [])
    if (folder / "modules.json").is_file() and "Classification" not in head:
        return "similarity"
    if head.endswith("ForSequenceClassification"):
        entails = any(name.lower() == "entailment" for name in config.get("id2label", {}).values())
        return "nli" if entails and has_rubric else "classifier"
    if head.endswith(("ForMaskedLM", "ForPreTraining")):
        return "cloze"
    if config.get("is_encoder_decoder"):
        return "statements"
    # The last also names chat models with a vision tower.
    generates = head.endswith(("ForCausalLM", "LMHeadModel", "ForConditionalGeneration"))
    return "decoder" if generates else "similarity"
