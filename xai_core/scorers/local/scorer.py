"""What local scorers share: response -> prompts -> features -> outputs."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from xai_core.base import limits
from xai_core.base.arrays import Floats
from xai_core.base.errors import ScoringError, XaiError
from xai_core.scorers.base import Capability, ComputedScorer, Draw, Outcome, ScorerInfo
from xai_core.scorers.labels import are_points
from xai_core.scorers.local.runtime import precision
from xai_core.scorers.local.runtime.attention_maps import attention_row
from xai_core.scorers.local.runtime.checkpoint import Checkpoint
from xai_core.scorers.local.runtime.embedding_view import EmbeddingView
from xai_core.scorers.local.runtime.encoding import Encoded, Encoder, Prompt
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.template import PLACEHOLDER, text_of
from xai_core.text.response import Response, as_response
from xai_core.text.units import Span, split

_BATCH_TOKENS = {"cpu": 1536, "mps": 8192, "cuda": 16384}
# A batch ends where padding would waste more than this share of it.
_MOST_PADDING = 0.08

Batch = dict[str, Tensor]


def _longest(prompts: Sequence[Encoded]) -> int:
    return max((len(prompt.ids) for prompt in prompts), default=0)


class LocalScorer(ComputedScorer):
    """A family says which prompts a response becomes, what the model makes of one prompt, and
    how those features combine. The last two are differentiable, so every method works on them.
    """

    offers = frozenset({Capability.TOKENS, Capability.GRADIENTS, Capability.ATTENTION})
    stride = 12

    def __init__(self, checkpoint: Checkpoint, *, wrap: bool = True) -> None:
        self._checkpoint = checkpoint
        self._model = checkpoint.model
        self._encoder = Encoder(checkpoint.tokenizer, wrap=wrap)
        self._reduced = False
        self._is_causal = not self._model.config.is_encoder_decoder and any(
            getattr(module, "is_causal", False) for module in self._model.modules()
        )
        if checkpoint.tokenizer.mask_token and not self._is_causal:
            self.offers |= {Capability.MASK}
        if checkpoint.device.type != "cpu":
            self.stride = 128

    @abstractmethod
    def _prompts(self, response: Response) -> list[Prompt]: ...

    @abstractmethod
    def features(self, prompts: list[Encoded]) -> Tensor:
        """[prompts, features]"""

    @abstractmethod
    def _readout(self, features: Tensor) -> Tensor:
        """[responses, prompts, features] -> [responses, score and class probabilities]"""

    def _sample(self, text: str) -> Response:
        """`text` in the shape that the prompt takes."""
        return as_response(text)

    def _predicting_position(self, prompt: Encoded) -> int | None:
        """The token whose state gives the score, or None where all are averaged."""
        return -1 if self._is_causal else 0

    def _declare(self, settings: ScorerSettings, kind: str, /, **details: Any) -> None:
        """The last step of loading: settle the precision and record what decides a score."""
        with self._checkpoint.lock:
            self._reduced = settings.precision == "bfloat16" or (
                settings.precision == "auto"
                and precision.may_reduce_on(self._checkpoint.device)
                and precision.agreement(self._probe) >= precision.LEAST_AGREEMENT
            )
        self.info = ScorerInfo(
            name=settings.model,
            kind=kind,
            revision=self._checkpoint.revision,
            precision="bfloat16" if self._reduced else "float32",
            prompts=self.prompt_texts(PLACEHOLDER),
            **details,
        )
        self.learnt_a_scale = bool(settings.trained_on) and are_points(self.info.classes)

    def prompt_texts(self, response: Response) -> tuple[str, ...]:
        return tuple("\n".join(map(text_of, prompt)) for prompt in self._prompts(response))

    def _probe(self, texts: list[str], reduced: bool) -> Floats:
        self._reduced = reduced
        return self._run([self.encode(self._sample(text)) for text in texts])[:, 0]

    def _backbone_precision(self) -> AbstractContextManager[Any]:
        """Matrix products drop to bfloat16; the residual stream and gradients stay float32."""
        enabled = self._reduced and torch.is_inference_mode_enabled()
        return torch.autocast(self._checkpoint.device.type, torch.bfloat16, enabled=enabled)

    def encode(self, response: Response) -> list[Encoded]:
        return self._within_context(list(map(self._encoded, self._prompts(response))))

    def _encoded(self, prompt: Prompt) -> Encoded:
        with self._checkpoint.lock:
            return self._encode_prompt(prompt)

    def _covering(self, encoded: list[Encoded]) -> list[Encoded]:
        """Those of a response's prompts that hold each of its tokens once."""
        return encoded[:1]

    def _within_context(self, encoded: list[Encoded]) -> list[Encoded]:
        longest = _longest(encoded)
        limit = self._checkpoint.context
        if longest > limit:
            in_response = sum(span is not None for span in encoded[0].spans)
            raise ScoringError(
                f"The text is too long for this model: {longest:,} tokens ({in_response:,} in the "
                f"response and the rest in the rubric and prompt), where it reads {limit:,}. "
                "Nothing was cut. Shorten the response or rubric, or choose a model with a longer "
                "context."
            )
        return encoded

    def _encode_prompt(self, prompt: Prompt) -> Encoded:
        return self._encoder(prompt)

    def _evaluate(self, draws: Sequence[Draw]) -> Iterable[tuple[int, Outcome]]:
        encoded: list[list[Encoded] | ScoringError] = []
        for response, _ in draws:
            try:
                encoded.append(self.encode(response))
            except ScoringError as error:
                encoded.append(error)
        fitting = [prompts for prompts in encoded if isinstance(prompts, list)]
        rows: Iterator[Floats] = iter(self._run(fitting) if fitting else [])
        return enumerate(item if isinstance(item, ScoringError) else next(rows) for item in encoded)

    def _run(self, responses: list[list[Encoded]]) -> Floats:
        with torch.inference_mode():
            features = self.features_of([prompt for prompts in responses for prompt in prompts])
            outputs = self._readout(features.reshape(len(responses), -1, features.shape[-1]))
            return np.asarray(outputs.cpu().numpy(), dtype=float)

    def features_of(self, prompts: list[Encoded]) -> Tensor:
        order = sorted(range(len(prompts)), key=lambda i: len(prompts[i].ids))
        by_batch = []
        for group in self._batches([prompts[i] for i in order]):
            with self._checkpoint.lock:
                by_batch.append(self.features(group))
        return torch.cat(by_batch)[torch.tensor(order).argsort()]

    def _batch_limits(self) -> tuple[int, float]:
        """The most tokens in a batch, padding included, and the largest share that is padding."""
        device = self._checkpoint.device.type
        room = _BATCH_TOKENS.get(device, _BATCH_TOKENS["cpu"])
        return room, _MOST_PADDING if device == "cpu" else 1.0

    def _batches(self, by_length: list[Encoded]) -> Iterator[list[Encoded]]:
        room, most_padding = self._batch_limits()
        group: list[Encoded] = []
        tokens = 0
        for prompt in by_length:
            padded = (len(group) + 1) * len(prompt.ids)
            wasteful = tokens + len(prompt.ids) < (1 - most_padding) * padded
            if group and (padded > room or wasteful):
                yield group
                group = []
                tokens = 0
            group.append(prompt)
            tokens += len(prompt.ids)
        yield group

    def _padded(self, prompts: Sequence[Encoded]) -> Batch:
        width = _longest(prompts)
        padding = self._checkpoint.tokenizer.pad_token_id or 0

        def table(rows: list[list[int]], filler: int) -> Tensor:
            full = [row + [filler] * (width - len(row)) for row in rows]
            return torch.tensor(full, device=self._checkpoint.device)

        batch = {
            "input_ids": table([p.ids for p in prompts], padding),
            "attention_mask": table([[1] * len(p.ids) for p in prompts], 0),
        }
        if getattr(self._model.config, "type_vocab_size", 0) > 1:
            batch["token_type_ids"] = table([p.type_ids for p in prompts], 0)
        return batch

    def tokens(self, response: Response) -> list[Span]:
        covering = self._covering(self.encode(response))
        return [span for prompt in covering for span in prompt.spans if span]

    def _inspected_prompts(self, response: Response, units: Sequence[Span]) -> list[Encoded]:
        return self.encode(response)

    def _inspected(
        self, response: Response, units: Sequence[Span]
    ) -> tuple[list[Encoded], list[list[int]], list[Span]]:
        """The prompts, the places in each of the tokens that belong to a unit, and those tokens."""
        prompts = self._inspected_prompts(response, units)
        limits.refuse_above(
            limits.INSPECTED_TOKENS,
            _longest(prompts),
            "tokens to look inside the model",
            "Use KernelSHAP over sentences for a text this long.",
        )
        inside = {(unit.segment, at) for unit in units for at in range(unit.start, unit.end)}

        def is_explained(token: Span) -> bool:
            places = enumerate(token.text_in(response), token.start)
            return any((token.segment, at) in inside and not c.isspace() for at, c in places)

        explained = [
            {place: token for place, token in enumerate(p.spans) if token and is_explained(token)}
            for p in prompts
        ]
        if not all(explained):
            raise XaiError("The model reads none of this response's characters. Choose another.")
        places = [list(by_place) for by_place in explained]
        tokens = [token for by_place in explained for token in by_place.values()]
        return prompts, places, tokens

    def embedding_view(
        self, response: Response, units: Sequence[Span]
    ) -> tuple[list[Span], EmbeddingView]:
        prompts, places, tokens = self._inspected(response, units)
        view = EmbeddingView(self._checkpoint, prompts, places, self.features_of, self._readout)
        return tokens, view

    def attention(
        self, response: Response, units: Sequence[Span], *, rollout: bool
    ) -> tuple[list[Span], Floats]:
        prompts, places, tokens = self._inspected(response, units)
        rows = []
        for prompt, wanted in zip(prompts, places, strict=True):
            batch = self._padded([prompt])
            position = self._predicting_position(prompt)
            with self._checkpoint.lock:
                row = attention_row(self._model, batch, position, rollout=rollout)[wanted]
            rows.append(row.cpu().double().numpy())
        if not all(row.sum() > 0 for row in rows):
            raise XaiError("The model's attention never falls on this answer. Use kernel_shap.")
        return tokens, np.concatenate([row / row.sum() for row in rows]) / len(rows)

    def unreadable(self, response: Response) -> list[Span]:
        covering = self._covering(self.encode(response))
        unknown = self._checkpoint.tokenizer.unk_token_id
        read: dict[tuple[int, int], bool] = {}
        for prompt in covering:
            for token, span in zip(prompt.ids, prompt.spans, strict=True):
                if span is not None:
                    places = ((span.segment, at) for at in range(span.start, span.end))
                    read.update(dict.fromkeys(places, token != unknown))
        unread: list[Span] = []
        for word in split(response, "word"):
            for at in range(word.start, word.end):
                if read.get((word.segment, at)):
                    continue
                joins_last = unread and (unread[-1].segment, unread[-1].end) == (word.segment, at)
                start = unread.pop().start if joins_last else at
                unread.append(Span(word.segment, start, at + 1))
        return unread

    def notes(self, response: Response) -> list[str]:
        encoded = self.encode(response)
        notes = []
        length = _longest(encoded)
        declared = self._checkpoint.declared_context
        if length > declared:
            notes.append(
                f"This long response was read whole, in one pass of {length:,} tokens. Nothing was "
                f"cut, but the model was trained on at most {declared:,}."
            )
        unknown = self._checkpoint.tokenizer.unk_token_id
        outside = [t for e in encoded for t, span in zip(e.ids, e.spans, strict=True) if not span]
        if unknown in outside and unknown != self._checkpoint.tokenizer.eos_token_id:
            notes.append("The model cannot read some characters in the rubric or the prompt.")
        return notes
