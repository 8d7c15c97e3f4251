"""An NLI model judges whether the response implies statements drawn from the rubric."""

import torch
from torch import Tensor

from xai_core.base.errors import XaiError
from xai_core.rubric import Rubric
from xai_core.rubric.statements import judged_plan
from xai_core.scorers.local.families.classifier import HeadScorer
from xai_core.scorers.local.families.statement_judge import (
    blank_offsets,
    declared,
    on_scale,
    share_of_scale,
)
from xai_core.scorers.local.runtime.checkpoint import Checkpoint
from xai_core.scorers.local.runtime.encoding import Prompt
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.template import PromptPart, response_parts
from xai_core.text.response import Response, as_response


class NliScorer(HeadScorer):
    """A scorer that reads the log-odds of entailment from an NLI model."""

    def __init__(self, checkpoint: Checkpoint, settings: ScorerSettings) -> None:
        super().__init__(checkpoint)
        names = [name.lower() for name in self._classes]
        if "entailment" not in names:
            raise XaiError(
                f"{settings.model} has no class named entailment. Choose an NLI model, or use "
                "this one as a classifier."
            )
        self._entails = names.index("entailment")
        self._others = [i for i in range(len(names)) if i != self._entails]

    def _log_odds(self, features: Tensor) -> Tensor:
        return features[..., self._entails] - features[..., self._others].logsumexp(dim=-1)


class EntailmentJudge(NliScorer):
    """Scores by how far the whole response implies each of the rubric's statements."""

    def __init__(self, checkpoint: Checkpoint, rubric: Rubric, settings: ScorerSettings) -> None:
        super().__init__(checkpoint, settings)
        self._dimension = rubric.dimension(settings.dimension)
        self._plan = judged_plan(self._dimension, rubric.question)
        with torch.no_grad():
            blank = self.features_of(self.encode(as_response("")))
        self._offsets = blank_offsets(self._log_odds(blank), self._plan)
        self._declare(settings, "nli", **declared(self._dimension, self._plan))

    def _prompts(self, response: Response) -> list[Prompt]:
        return [(response_parts(response), [PromptPart(claim)]) for claim in self._plan.statements]

    def _readout(self, features: Tensor) -> Tensor:
        held = torch.sigmoid(self._log_odds(features) - self._offsets)
        return on_scale(share_of_scale(held, self._plan), self._dimension)
