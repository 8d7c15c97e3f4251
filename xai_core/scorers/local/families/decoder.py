"""Chat models and other decoders: the expected score over the labels' probabilities."""

import copy
import re
from bisect import bisect_left
from datetime import datetime

import torch
from torch import Tensor

from xai_core.base.errors import XaiError
from xai_core.rubric import Rubric
from xai_core.scorers import prompts as wordings
from xai_core.scorers.base import Scorer
from xai_core.scorers.labels import Labels, labels_for
from xai_core.scorers.local.fast.prefix_tree import TreeRunner
from xai_core.scorers.local.runtime.checkpoint import Checkpoint
from xai_core.scorers.local.runtime.encoding import Encoded, Prompt, shared_length
from xai_core.scorers.local.runtime.label_tree import LabelTree, expected_outputs
from xai_core.scorers.local.scorer import LocalScorer
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.template import PromptPart, fill, rubric_fields, sample_for
from xai_core.text.response import Response, as_response

_SLOT = "\ue000{}\ue001"
_SLOTS = re.compile("\ue000(\\d+)\ue001")
# Templates that write today's date would give other scores tomorrow.
_TODAY = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
_ANY_DAY = datetime(2025, 1, 1)


class DecoderScorer(LocalScorer):
    """Puts the prompt in the model's chat format, and reads the label that would come next."""

    stride = 32

    def __init__(self, checkpoint: Checkpoint, rubric: Rubric | None, settings: ScorerSettings):
        self._is_chat = bool(checkpoint.tokenizer.chat_template)
        super().__init__(checkpoint, wrap=not self._is_chat)
        labels = labels_for(rubric, settings)
        self._labels = labels
        self._fields = rubric_fields(
            rubric, settings.dimension, labels.scale, verbatim=bool(settings.prompt)
        ) | {"labels": ", ".join(labels.words)}
        ours = wordings.LABELLING if labels.classes or not rubric else wordings.SCORING
        self._template = settings.prompt or ours
        self._cue = "Label:" if labels.classes else "Score:"
        self._examples = [(text, self._word_for(label)) for text, label in settings.examples]
        with checkpoint.lock:
            self._frame = self._conversation_frame()
            cue = self._encoder.plain(self._cue)
            spoken = [self._encoder.plain(f"{self._cue} {word}") for word in labels.words]
            self._spoken = [ids[shared_length(cue, ids) :] for ids in spoken]
            self._tree = LabelTree(self._spoken)
            self._runner = TreeRunner(
                self._model.base_model, min([*checkpoint.turning_points, checkpoint.context])
            )
            self._shares_prefixes = checkpoint.is_fast and self._tree_matches_plain_run()
        dimension = rubric.dimension(settings.dimension).name if rubric else ""
        self._declare(settings, "decoder", dimension=dimension, **labels.declared())

    def _word_for(self, label: str | float) -> str:
        name = label if isinstance(label, str) else f"{label:g}"
        words = dict(
            zip(self._labels.classes or self._labels.words, self._labels.words, strict=True)
        )
        if name not in words:
            raise XaiError(f"An example is labelled “{name}”, which is not among the labels.")
        return words[name]

    def _conversation_frame(self) -> list[str]:
        """The model's scaffolding, split at numbered slots: text, slot, text, slot, ..., text."""
        slots = [_SLOT.format(turn) for turn in range(2 * len(self._examples) + 1)]
        if not self._is_chat:
            return _SLOTS.split("".join(s + "\n" * (1 + i % 2) for i, s in enumerate(slots)))
        roles = ("user", "assistant")
        turns = [{"role": roles[i % 2], "content": slot} for i, slot in enumerate(slots)]
        tokenizer = self._checkpoint.tokenizer
        template = _TODAY.sub(
            lambda m: repr(_ANY_DAY.strftime(m[2])), tokenizer.get_chat_template()
        )
        frame = tokenizer.apply_chat_template(
            turns,
            chat_template=template,
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
        )
        # Some open a block of thinking whatever they are told, and the score must come after it.
        if frame.rstrip().endswith("<think>"):
            frame += "\n</think>\n\n"
        return _SLOTS.split(frame)

    def _prompts(self, response: Response) -> list[Prompt]:
        turns: list[list[PromptPart]] = []
        for text, word in self._examples:
            shown = fill(self._template, as_response(text), self._fields)
            turns += [
                [PromptPart(part.text) for part in shown],
                [PromptPart(f"{self._cue} {word}")],
            ]
        turns.append(fill(self._template, response, self._fields))
        parts: list[PromptPart] = []
        for index, piece in enumerate(self._frame):
            parts += turns[int(piece)] if index % 2 else [PromptPart(piece, control=True)]
        return [([*parts, PromptPart(self._cue)],)]

    def _sample(self, text: str) -> Response:
        return sample_for(self._template, text, self._fields)

    def _encode_prompt(self, prompt: Prompt) -> Encoded:
        ids, type_ids, spans = self._encoder(prompt)
        stem = self._tree.stem
        return Encoded(ids + stem, type_ids + [0] * len(stem), spans + [None] * len(stem))

    def _predicting_position(self, prompt: Encoded) -> int:
        return -1

    def features(self, prompts: list[Encoded]) -> Tensor:
        """The plain path, for architectures that cannot take a tree."""
        batch = self._padded(prompts)
        ids = batch["input_ids"]
        lengths = batch["attention_mask"].sum(dim=1)
        rows = torch.arange(len(ids), device=ids.device)
        logits = []
        for branch in self._tree.branches:
            longer = torch.nn.functional.pad(ids, (0, len(branch)))
            for offset, token in enumerate(branch):
                longer[rows, lengths + offset] = token
            # Padding comes last, where a causal model never looks, so it needs no mask.
            ends, which = (lengths + len(branch) - 1).unique(return_inverse=True)
            output = self._model(input_ids=longer, use_cache=False, logits_to_keep=ends)
            kept = output.logits if output.logits.shape[1] == len(ends) else output.logits[:, ends]
            logits.append(kept[rows, which])
        return self._tree.log_probabilities(torch.stack(logits, dim=1))

    def features_of(self, prompts: list[Encoded]) -> Tensor:
        """A pass works one way for all its prompts, so those across a turning point go apart."""
        groups: dict[tuple[bool, int], list[int]] = {}
        for index, prompt in enumerate(prompts):
            by_tree = self._shares_prefixes and self._runner.fits(prompt.ids, self._tree.branches)
            stage = bisect_left(self._checkpoint.turning_points, len(prompt.ids))
            groups.setdefault((by_tree, stage), []).append(index)
        order = []
        features = []
        for (by_tree, _), indices in groups.items():
            run = self._features_by_tree if by_tree else super().features_of
            features.append(run([prompts[index] for index in indices]))
            order += indices
        return torch.cat(features)[torch.tensor(order).argsort()]

    def _features_by_tree(self, prompts: list[Encoded]) -> Tensor:
        blank = self.encode(self._sample(""))[0].ids
        ids = [prompt.ids for prompt in prompts]
        # One token short of the response, which may merge with the token before it.
        opening = max(0, min(self._opening, *(shared_length(blank, row) for row in ids)))
        order = []
        features = []
        for group in self._runner.groups(ids, opening, self._tree.branches):
            with self._checkpoint.lock, self._backbone_precision():
                hidden = self._runner.hidden_states(
                    [ids[i] for i in group], opening, self._tree.branches
                )
            order += group
            logits = self._model.get_output_embeddings()(hidden.float())
            features.append(self._tree.log_probabilities(logits))
        return torch.cat(features)[torch.tensor(order).argsort()]

    def _tree_matches_plain_run(self) -> bool:
        """Some architectures ignore a custom mask or positions, or rescale their logits."""
        prompts = [self.encode(self._sample(text))[0] for text in ("We met twice.", "We left.")]
        first = next((i for i, span in enumerate(prompts[0].spans) if span), 1)
        self._opening = first - 1
        ids = [prompt.ids for prompt in prompts]
        if not all(self._runner.fits(row, [ids[1][first:]]) for row in ids):
            return False
        with torch.inference_mode():
            try:
                hidden = self._runner.hidden_states(ids, max(0, self._opening), [()])
                by_tree = self._model.get_output_embeddings()(hidden[-1, 0])
            except (RuntimeError, TypeError, ValueError, AttributeError, KeyError):
                return False
            # The last prompt in a tree is the one whose places are not its positions.
            last = torch.tensor(ids[-1:], device=self._checkpoint.device)
            plain = self._model(input_ids=last, logits_to_keep=1).logits[0, -1]
        return bool((by_tree - plain).abs().max() <= 1e-3 * plain.std())

    def at_first_token(self, response: Response) -> tuple[Scorer, str | None]:
        ids = torch.tensor([self.encode(response)[0].ids], device=self._checkpoint.device)
        with self._checkpoint.lock, torch.inference_mode():
            token = int(self._model(input_ids=ids, logits_to_keep=1).logits[0, -1].argmax())
        said = [*self._tree.stem, token]
        if any(label[: len(said)] == said for label in self._spoken):
            return self, None
        name = f"first token {self._checkpoint.tokenizer.decode([token])!r}"
        words, values, classes = self._labels
        other = copy.copy(self)
        other._labels = Labels((*words, name), (*values, min(values)), (*classes, name))
        other._tree = LabelTree([*self._spoken, said])
        other.info = self.info.model_copy(update=other._labels.declared())
        return other, name

    def _readout(self, features: Tensor) -> Tensor:
        return expected_outputs(features[:, 0], self._labels)
