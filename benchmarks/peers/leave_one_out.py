"""Leave-one-out on a decoder, against Captum's LLMAttribution, in one run."""

import time

import numpy as np
import torch
import typer
from captum.attr import FeatureAblation, LLMAttribution, TextTemplateInput

from xai_core import Rubric, explain, load_scorer
from xai_core.text.response import as_response

QUESTION = "Tell us about a time you brought a divided group back together."
RUBRIC = """\
5 = Listens to every side, puts a lasting remedy in place and restores trust in the group.
4 = Hears the main concerns and settles the dispute.
3 = Calms the dispute for a time without tackling its cause.
2 = Takes a side or imposes a decision.
1 = Avoids the dispute or makes it worse."""
RESPONSE = (
    "Our board split after a merger collapsed. At first I ignored the quarrel, which was a "
    "mistake. Then I heard each director in private, and we agreed new rules for big decisions. "
    "A year later they trusted each other again, and every vote that spring was carried calmly."
)


def main(model: str = "HuggingFaceTB/SmolLM2-360M-Instruct") -> None:
    scorer = load_scorer(Rubric.from_text(RUBRIC, question=QUESTION), model)
    network, tokenizer = scorer._model, scorer._checkpoint.tokenizer
    words = RESPONSE.split()

    def prompt(*kept: str) -> str:
        # The space before the digit is part of the prompt, so Captum's target is one token.
        return scorer._prompt_texts(as_response(" ".join(filter(None, kept))))[0] + " "

    began = time.perf_counter()
    ours = explain(RESPONSE, scorer, "leave_one_out", "word")
    our_seconds = time.perf_counter() - began

    # Captum explains one label's log-probability. Watching its passes gives the expected score
    # too, so that both sides' values can be compared at no cost to its time.
    digits = tokenizer.convert_tokens_to_ids(list("12345"))
    expected: list[float] = []

    def record(module: object, inputs: object, logits: torch.Tensor) -> None:
        expected.append(float(logits[0, -1, digits].softmax(-1) @ torch.arange(1.0, 6)))

    with network.get_output_embeddings().register_forward_hook(record), torch.no_grad():
        began = time.perf_counter()
        LLMAttribution(FeatureAblation(network), tokenizer).attribute(
            TextTemplateInput(prompt, values=words), target="5", use_cached_outputs=False
        )
        their_seconds = time.perf_counter() - began

    theirs = expected[0] - np.array(expected[1:])
    print(f"{model}, {len(words)} words, {scorer.info.precision}")
    print(f"Rubric Lens {our_seconds:.1f} s, Captum {their_seconds:.1f} s")
    print(
        f"ratio {their_seconds / our_seconds:.1f}, r = {np.corrcoef(ours.values, theirs)[0, 1]:.5f}"
    )


if __name__ == "__main__":
    typer.run(main)
