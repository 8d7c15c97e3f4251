"""Faster scoring on a processor: weights are laid out, and rounded, once instead of every call."""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from xai_core.scorers.local.lean_layers import lean

# A hint for the layout only. Any number of rows gives the same result.
_USUAL_ROWS = 1024
# glibc keeps freed blocks for reuse up to the largest it has seen freed, below 32 MiB (mallopt(3)).
_REUSED_BYTES = 31 * 2**20


class PackedLinear(nn.Linear):
    """Gradients, and anything else outside inference mode, take the plain path."""

    @cached_property
    def _packed(self) -> dict[torch.dtype, tuple[Tensor, Tensor | None]]:
        return {}

    def forward(self, input: Tensor) -> Tensor:
        if not torch.is_inference_mode_enabled():
            return super().forward(input)
        dtype = torch.bfloat16 if torch.is_autocast_enabled("cpu") else torch.float32
        if dtype not in self._packed:
            weight = torch.ops.mkldnn._reorder_linear_weight(self.weight.to(dtype), _USUAL_ROWS)
            # One precision is kept at a time, as each copy is as large as the layer.
            self._packed.clear()
            self._packed[dtype] = weight, None if self.bias is None else self.bias.to(dtype)
        product: Tensor = torch.ops.mkldnn._linear_pointwise(
            input.to(dtype), *self._packed[dtype], "none", [], ""
        )
        return product


def can_pack(model: Any) -> bool:
    """Only x86 has been measured, and only there are both precisions known to be supported."""
    on_x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return bool(model.device.type == "cpu" and on_x86 and torch.backends.mkldnn.is_available())


def pack(model: Any) -> None:
    """Changes the part of the model that reads every token of a prompt."""
    # Otherwise each layer's results land on fresh pages, whose faults take up to a fifth of a run.
    torch.empty(_REUSED_BYTES, dtype=torch.uint8)
    body = model.get_encoder() if model.config.is_encoder_decoder else model.base_model
    for parent in list(body.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Linear:
                child.__class__ = PackedLinear
            else:
                setattr(parent, name, lean(child))
