"""Sentence encoders: the scores of the exemplars or levels that the response is most like."""

import json

import torch
from torch import Tensor

from xai_core.base.errors import XaiError
from xai_core.rubric import Rubric
from xai_core.scorers.labels import scale_for
from xai_core.scorers.local.runtime.checkpoint import Checkpoint
from xai_core.scorers.local.runtime.encoding import Encoded, Prompt
from xai_core.scorers.local.scorer import LocalScorer
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.template import PromptPart, response_parts
from xai_core.text.response import Response, as_response, joined

# A lead of this much in cosine similarity makes an anchor count e times as much.
_TEMPERATURE = 0.1
_PLAIN_MODULES = ("Transformer", "Pooling", "Normalize")


class _SentenceEncoder(LocalScorer):
    """A model whose features are one vector of length 1 for the whole text."""

    def __init__(self, checkpoint: Checkpoint, name: str) -> None:
        super().__init__(checkpoint)
        self._uses_first_token = _pools_first_token(checkpoint, name)
        self._opening = _saved_prompt(checkpoint)

    def _prompts(self, response: Response) -> list[Prompt]:
        return [([PromptPart(self._opening), *response_parts(response)],)]

    def _predicting_position(self, prompt: Encoded) -> int | None:
        return 0 if self._uses_first_token else None

    def features(self, prompts: list[Encoded]) -> Tensor:
        batch = self._padded(prompts)
        with self._backbone_precision():
            states = self._model(**batch).last_hidden_state.float()
        summed = (states * batch["attention_mask"][..., None]).sum(dim=1)
        return torch.nn.functional.normalize(states[:, 0] if self._uses_first_token else summed)


class Embedder(_SentenceEncoder):
    """Its outputs are the response's vector, for a regression to read."""

    def __init__(self, checkpoint: Checkpoint, name: str) -> None:
        super().__init__(checkpoint, name)
        self._declare(ScorerSettings(model=name, precision="float32"), "embedding")

    def _readout(self, features: Tensor) -> Tensor:
        return features[:, 0]


class SimilarityScorer(_SentenceEncoder):
    """Averages the anchors' scores, weighted by how like the response each one is."""

    def __init__(self, checkpoint: Checkpoint, rubric: Rubric | None, settings: ScorerSettings):
        super().__init__(checkpoint, settings.model)
        texts, self._scores = _anchors(rubric, settings)
        scale = scale_for(rubric, settings) or (min(self._scores), max(self._scores))
        if scale[0] == scale[1]:
            raise XaiError("Give exemplars with two different scores, or a scale.")
        if not all(scale[0] <= score <= scale[1] for score in self._scores):
            raise XaiError(
                f"An exemplar or level is outside the scale, {scale[0]:g} to {scale[1]:g}."
            )
        self._low = scale[0]
        with torch.no_grad():
            self._vectors = self.features_of([self.encode(text)[0] for text in texts])
        compared = (f"{s:g}: {joined(text)}" for text, s in zip(texts, self._scores, strict=True))
        self._declare(
            settings,
            "similarity",
            scale=scale,
            dimension=rubric.dimension(settings.dimension).name if rubric else "",
            settings={"compared with": "\n".join(compared)},
        )

    def _readout(self, features: Tensor) -> Tensor:
        cosines = features[:, 0] @ self._vectors.T
        scores = features.new_tensor(self._scores)
        if len(set(self._scores)) > 1:
            return (cosines / _TEMPERATURE).softmax(dim=1) @ scores[:, None]
        # With only good answers to compare with, likeness is the share of their score earned.
        likeness = cosines.mean(dim=1, keepdim=True).clamp(min=0)
        return self._low + (scores[0] - self._low) * likeness


def _anchors(rubric: Rubric | None, settings: ScorerSettings) -> tuple[list[Response], list[float]]:
    if settings.examples:
        try:
            scores = [float(score) for _, score in settings.examples]
        except ValueError:
            raise XaiError("Each exemplar needs a number as its score.") from None
        return [as_response(text) for text, _ in settings.examples], scores
    if rubric is None:
        raise XaiError("A sentence encoder needs a rubric or exemplar answers to compare with.")
    dimension = rubric.dimension(settings.dimension)
    anchors = [(level.descriptor, level.score) for level in dimension.levels if level.descriptor]
    good = dimension.indicators or [dimension.as_text()]
    anchors = anchors or [(line, dimension.high) for line in good]
    return [as_response(text) for text, _ in anchors], [score for _, score in anchors]


def _saved_prompt(checkpoint: Checkpoint) -> str:
    """What the model was trained to have before a text. Like is compared with like here, for
    which E5 and its kin take the query's on both sides.
    """
    file = checkpoint.folder / "config_sentence_transformers.json"
    saved = json.loads(file.read_bytes()) if file.is_file() else {}
    prompts = {name.lower(): text for name, text in (saved.get("prompts") or {}).items()}
    names = ((saved.get("default_prompt_name") or "").lower(), "sts", "query")
    return next((str(prompts[name]) for name in names if name in prompts), "")


def _pools_first_token(checkpoint: Checkpoint, name: str) -> bool:
    """Follows the set-up saved by Sentence Transformers; a bare encoder's states are averaged."""
    listing = checkpoint.folder / "modules.json"
    ways = {"mean"}
    for module in json.loads(listing.read_bytes()) if listing.is_file() else []:
        if not module["type"].endswith(_PLAIN_MODULES):
            ways = {module["type"]}
            break
        if module["type"].endswith("Pooling"):
            saved = json.loads((checkpoint.folder / module["path"] / "config.json").read_bytes())
            flagged = {k.split("_")[2] for k, on in saved.items() if "_mode_" in k and on}
            ways = flagged or {str(saved.get("pooling_mode"))}
    if ways not in ({"mean"}, {"cls"}):
        raise XaiError(
            f"{name} makes its sentence vectors in a way that is not supported "
            f"({', '.join(sorted(ways))}). Choose one with mean or [CLS] pooling."
        )
    return ways == {"cls"}
