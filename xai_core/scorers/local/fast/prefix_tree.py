"""Run a decoder on many prompts at once, computing each shared prefix a single time."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache

from xai_core.scorers.local.fast.tree_attention import by_runs
from xai_core.scorers.local.runtime.encoding import shared_length

Ids = Sequence[int]
# A larger tree shares little more, and takes more memory.
_TREE_TOKENS = 1536


class PrefixTree:
    """Sequences merged where they begin alike. A token sees its ancestors only."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.depths: list[int] = []
        self._parents: list[int] = []
        self._nodes: dict[tuple[int, int], int] = {}

    def add(self, ids: Ids, below: int = -1) -> int:
        """Add a path, and return the node at its end."""
        for token in ids:
            if (below, token) not in self._nodes:
                self._nodes[below, token] = len(self.tokens)
                self.tokens.append(token)
                self.depths.append(self.depths[below] + 1 if below >= 0 else 0)
                self._parents.append(below)
            below = self._nodes[below, token]
        return below

    def attention_mask(self, past: int) -> Tensor:
        sees = torch.eye(len(self.tokens), dtype=torch.bool).numpy()
        for node, parent in enumerate(self._parents):
            if parent >= 0:
                sees[node] |= sees[parent]
        hidden = torch.nn.functional.pad(torch.from_numpy(~sees), (past, 0))
        # Small enough to hide a token, and still finite in bfloat16.
        return (hidden * -1e30)[None, None]


class _SharedPrefixCache(DynamicCache):
    """Once sealed, it lends its keys and values to each tree and keeps none of the tree's."""

    sealed = False

    def update(self, keys: Tensor, values: Tensor, layer: int, *more: Any, **named: Any) -> Any:  # type: ignore[override]
        if not self.sealed:
            return super().update(keys, values, layer, *more, **named)
        kept: Any = self.layers[layer]
        return torch.cat([kept.keys, keys], dim=2), torch.cat([kept.values, values], dim=2)


class TreeRunner:
    """Keeps the keys and values of the prompt's fixed opening, which holds the rubric."""

    def __init__(self, backbone: Any, reach: int = 10**6) -> None:
        """No pass holds `reach` tokens, as a window counts places in the tree, not positions."""
        self._backbone = backbone
        self._reach = reach
        self._past_key: tuple[object, ...] = ()
        self._past: Any = None

    def fits(self, prompt: Ids, branches: Sequence[Ids]) -> bool:
        return len(prompt) + sum(map(len, branches)) < self._reach

    def groups(
        self, prompts: Sequence[Ids], opening: int, branches: Sequence[Ids]
    ) -> Iterator[list[int]]:
        """Indices of prompts that make one tree; sorting puts like beginnings together."""
        group: list[int] = []
        size = 0
        branching = sum(map(len, branches))
        for index in sorted(range(len(prompts)), key=lambda i: tuple(prompts[i])):
            known = shared_length(prompts[group[-1]], prompts[index]) if group else opening
            grown = size + len(prompts[index]) - known
            is_beyond = opening + grown + branching * (len(group) + 1) >= self._reach
            if group and (is_beyond or grown > _TREE_TOKENS + known - opening):
                yield group
                group = []
                size = 0
                known = opening
            group.append(index)
            size += len(prompts[index]) - known
        yield group

    def hidden_states(
        self, prompts: Sequence[Ids], opening: int, branches: Sequence[Ids]
    ) -> Tensor:
        """[prompts, branches, hidden]: the state after each prompt followed by each branch."""
        tree = PrefixTree()
        ends = [tree.add(prompt[opening:]) for prompt in prompts]
        wanted = [[tree.add(branch, end) for branch in branches] for end in ends]
        device = self._backbone.device
        mask = tree.attention_mask(opening).to(device)
        past = self._past_for(prompts[0][:opening]) if opening else None
        with by_runs(self._backbone, mask) as runs:
            output = self._backbone(
                input_ids=torch.tensor([tree.tokens], device=device),
                position_ids=torch.tensor([tree.depths], device=device) + opening,
                attention_mask=mask,
                cache=past,
                use_cache=bool(opening),
                **runs,
            )
        return torch.as_tensor(output.last_hidden_state[0, torch.tensor(wanted, device=device)])

    def _past_for(self, opening: Ids) -> Any:
        key = (*opening, torch.is_autocast_enabled(self._backbone.device.type))
        if key != self._past_key:
            ids = torch.tensor([opening], device=self._backbone.device)
            past = _SharedPrefixCache(config=self._backbone.config)
            self._backbone(input_ids=ids, cache=past, use_cache=True)
            past.sealed = True
            self._past = past
            self._past_key = key
        return self._past
