"""Masked language models: which label word best fills a gap in the prompt."""

import re
from typing import Any

import torch
from torch import Tensor

from xai_core.base.errors import XaiError
from xai_core.rubric import Rubric
from xai_core.scorers import prompts as wordings
from xai_core.scorers.labels import labels_for
from xai_core.scorers.local.runtime.checkpoint import Checkpoint
from xai_core.scorers.local.runtime.encoding import Encoded, Prompt
from xai_core.scorers.local.runtime.label_tree import expected_outputs
from xai_core.scorers.local.scorer import LocalScorer
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.template import PromptPart, fill, sample_for
from xai_core.text.response import Response

_GAP = re.compile(r"\{\{?mask\}\}?|\[MASK\]|<mask>")


class ClozeScorer(LocalScorer):
    """Gives the expected score over the label words that could fill the prompt's gap."""

    def __init__(self, checkpoint: Checkpoint, rubric: Rubric | None, settings: ScorerSettings):
        super().__init__(checkpoint)
        self.template, gaps = _GAP.subn("{mask}", settings.prompt or wordings.CLOZE)
        if gaps != 1:
            raise XaiError(f"The prompt needs exactly one {{mask}} for the label; it has {gaps}.")
        chosen = settings.model_copy(update={"labels": settings.labels or wordings.CLOZE_LABELS})
        self._labels = labels_for(rubric, chosen)
        # Some vocabularies spell a word differently after a space.
        self._space = " " if " {mask}" in self.template else ""
        self._words = [self._one_token(self._space + word) for word in self._labels.words]
        if len(set(self._words)) < len(self._words):
            raise XaiError("The model reads two of the labels as the same word. Choose others.")
        self._declare(settings, "cloze", **self._labels.declared())

    def _one_token(self, word: str) -> int:
        with self._checkpoint.lock:
            ids = self._encoder.plain(word)
        if len(ids) != 1 or ids[0] == self._checkpoint.tokenizer.unk_token_id:
            raise XaiError(
                f"The model does not know “{word.strip()}” as one word, so it cannot fill the gap "
                "with it. Choose a commoner word."
            )
        return ids[0]

    def whole_word(self, token: int) -> str | None:
        """The word that a token is, if that could serve as a label."""
        word: str = self._checkpoint.tokenizer.decode([token]).strip()
        usable = word.isalpha() and self._encoder.plain(self._space + word) == [token]
        return word if usable else None

    def _prompts(self, response: Response) -> list[Prompt]:
        gap = PromptPart(self._checkpoint.tokenizer.mask_token, control=True)
        return [(fill(self.template, response, {"mask": gap}),)]

    def _sample(self, text: str) -> Response:
        return sample_for(self.template, text, ["mask"])

    def _predicting_position(self, prompt: Encoded) -> int:
        """The prompt's own mask, as against those that hide words of the response."""
        mask = self._checkpoint.tokenizer.mask_token_id
        return next(
            i for i, token in enumerate(prompt.ids) if token == mask and not prompt.spans[i]
        )

    def features(self, prompts: list[Encoded]) -> Tensor:
        return self.gap_logits(prompts)[:, self._words]

    def gap_logits(self, prompts: list[Encoded]) -> Tensor:
        gaps = [self._predicting_position(prompt) for prompt in prompts]

        def keep_gaps(module: object, inputs: object, output: Any) -> None:
            """The output head is as costly as the rest, and is needed at one position only."""
            output.last_hidden_state = output.last_hidden_state[range(len(gaps)), gaps][:, None]

        with self._model.base_model.register_forward_hook(keep_gaps), self._backbone_precision():
            logits = self._model(**self._padded(prompts)).logits
        return torch.as_tensor(logits[:, 0]).float()

    def _readout(self, features: Tensor) -> Tensor:
        return expected_outputs(features[:, 0], self._labels)
