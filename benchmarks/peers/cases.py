"""What every side explains. The texts are model-written."""

from collections.abc import Callable

import numpy as np

from xai_core import Rubric, load_scorer

DEFAULT = "google/flan-t5-base"
DECODER = "HuggingFaceTB/SmolLM2-360M-Instruct"
SMALL_T5 = "google/flan-t5-small"
CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
NLI = "cross-encoder/nli-MiniLM2-L6-H768"

RUBRIC = Rubric.from_text(
    """\
5 = Listens to every side, puts a lasting remedy in place and restores trust in the group.
4 = Hears the main concerns and settles the dispute.
3 = Calms the dispute for a time without tackling its cause.
2 = Takes a side or imposes a decision.
1 = Avoids the dispute or makes it worse.""",
    question="Tell us about a time you brought a divided group back together.",
)
FIFTY_WORDS = (
    "Our board split after a merger collapsed. At first I ignored the quarrel, which was a "
    "mistake. Then I heard each director in private, and we agreed new rules for big decisions. "
    "A year later they trusted each other again, and every vote that spring was carried "
    "calmly and quickly."
)
TUNED_ON = {
    SMALL_T5: "I heard both sides, agreed rules and rebuilt trust.",
    NLI: "I listened to everyone and we trusted each other again.",
    CLASSIFIER: "The meeting was tense, but we never gave up on anyone.",
    ENCODER: "I ignored the quarrel, then heard each side and restored their trust.",
}
# No constant of the estimator may be chosen by its results on these.
HELD_OUT = {
    SMALL_T5: "Nobody spoke, so I met each nurse and mended things.",
    CLASSIFIER: "It was not a bad plan, though few of them liked it.",
    ENCODER: "I took nobody's side, asked what hurt, and we rewrote the rota.",
}
FIFTY_HELD_OUT = (
    "Two of my nurses stopped speaking over the night rota. I did not act for weeks, and the ward "
    "suffered. Eventually I met each alone, asked what felt unfair, and we redrew the shifts "
    "together. They are hardly friends, but handovers work and nobody has complained since last "
    "winter ended."
)
# From rows of flags, one a unit, to the scores of the texts that keep those units.
Play = Callable[[np.ndarray], np.ndarray]


def scorer_for(model: str, precision: str = "auto"):
    return load_scorer(None if model == CLASSIFIER else RUBRIC, model, precision=precision)


def kept(words: list[str], mask: np.ndarray) -> str:
    return " ".join(word for word, keep in zip(words, mask, strict=True) if keep)
