"""Fine-tuned classifiers and regressors: whatever their own head says."""

import torch
from torch import Tensor

from xai_core.base.errors import XaiError
from xai_core.rubric import Rubric
from xai_core.scorers.labels import Labels, class_values, scale_for
from xai_core.scorers.local.runtime.checkpoint import Checkpoint
from xai_core.scorers.local.runtime.encoding import Encoded, Prompt
from xai_core.scorers.local.runtime.label_tree import expected_outputs
from xai_core.scorers.local.scorer import LocalScorer
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.template import PromptPart, response_parts
from xai_core.text.response import Response


class HeadScorer(LocalScorer):
    """A model with a sequence-classification head, whose logits are the features."""

    @property
    def _classes(self) -> list[str]:
        return [str(name) for _, name in sorted(self._model.config.id2label.items())]

    def features(self, prompts: list[Encoded]) -> Tensor:
        # A decoder finds its last token by the padding, which not every one has.
        unpadded = self._is_causal and len(prompts) > 1
        if unpadded:
            return torch.cat([self.features([prompt]) for prompt in prompts])
        with self._backbone_precision():
            return torch.as_tensor(self._model(**self._padded(prompts)).logits).float()


class ClassifierScorer(HeadScorer):
    """Gives a regressor's number, or the expected value over a classifier's classes."""

    def __init__(self, checkpoint: Checkpoint, rubric: Rubric | None, settings: ScorerSettings):
        super().__init__(checkpoint)
        names = self._classes
        scale = scale_for(rubric, settings)
        self._labels: Labels | None = None
        if len(names) == 1:
            self._declare(settings, "classifier", scale=scale)
            return
        if self._model.config.problem_type in ("multi_label_classification", "regression"):
            raise XaiError(
                f"{settings.model} gives several separate outputs. Wrap the one that you want "
                "in a function, and pass that to explain()."
            )
        order = settings.order or tuple(names)
        if sorted(order) != sorted(names):
            raise XaiError(f"The order must name each class once: {', '.join(names)}.")
        self._columns = [names.index(name) for name in order]
        self._labels = Labels(order, class_values(order, scale), order)
        self._declare(settings, "classifier", **self._labels.declared())

    def _prompts(self, response: Response) -> list[Prompt]:
        if len(response) == 2:
            return [tuple([PromptPart(s.text, segment=i)] for i, s in enumerate(response))]
        return [(response_parts(response),)]

    def _readout(self, features: Tensor) -> Tensor:
        if self._labels is None:
            return features[:, 0]
        return expected_outputs(features[:, 0, self._columns], self._labels)
