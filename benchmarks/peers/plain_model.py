"""A scorer's model and prompts as a Captum user would run them: loaded afresh, untuned."""

import time
from contextlib import contextmanager

import numpy as np
import torch
import transformers
from captum.attr import LLMAttribution, TextTemplateInput

from benchmarks.peers import cases
from xai_core.text.response import as_response

_DIGITS = torch.arange(1.0, 6)


def timed(work):
    began = time.perf_counter()
    return work(), time.perf_counter() - began


class PlainModel:
    def __init__(self, scorer, words: list[str]) -> None:
        self.scorer, self.words, folder = scorer, words, scorer._checkpoint.folder
        self.is_decoder = scorer.info.kind == "decoder"
        family = "AutoModelForCausalLM" if self.is_decoder else "AutoModelForSeq2SeqLM"
        self.network = getattr(transformers, family).from_pretrained(folder, dtype=torch.float32)
        side = "left" if self.is_decoder else "right"
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder, padding_side=side)
        self.digits = self.tokenizer.convert_tokens_to_ids(list("12345"))

    def _prompts(self, text: str) -> list[str]:
        # The space before the digit is part of the prompt, so that the score is one token.
        return [p + " " * self.is_decoder for p in self.scorer.prompt_texts(as_response(text))]

    def play(self, masks: np.ndarray, *, reduced: bool = False) -> np.ndarray:
        prompts = [self._prompts(cases.kept(self.words, mask)) for mask in masks]
        with torch.inference_mode(), torch.autocast("cpu", enabled=reduced):
            # Prompts of one kind are alike in length, so each kind is a batch.
            found = [self._logits(list(kind)).float() for kind in zip(*prompts, strict=True)]
        if self.is_decoder:
            return (found[0].softmax(-1) @ _DIGITS).numpy()
        return self.scorer._readout(torch.stack(found, dim=1))[:, 0].numpy()

    def _logits(self, prompts: list[str]) -> torch.Tensor:
        batch = self.tokenizer(prompts, padding=True, return_tensors="pt")
        if self.is_decoder:
            return self.network(**batch, logits_to_keep=1).logits[:, -1, self.digits]
        start = torch.zeros_like(batch["input_ids"][:, :1])
        return self.network(**batch, decoder_input_ids=start).logits[:, 0, self.scorer._answers]

    def llm_attribution(self, method, **options) -> None:
        def prompt(*kept: str) -> str:
            return self._prompts(" ".join(filter(None, kept)))[0]

        with torch.no_grad():
            LLMAttribution(method(self.network), self.tokenizer).attribute(
                TextTemplateInput(prompt, values=self.words), target="5", **options
            )

    @contextmanager
    def expected_scores(self):
        """Captum explains one label's log-probability. Its passes give the expected score too."""
        scores: list[float] = []

        def record(module, inputs, logits) -> None:
            scores.append(float(logits[0, -1, self.digits].softmax(-1) @ _DIGITS))

        with self.network.get_output_embeddings().register_forward_hook(record):
            yield scores
