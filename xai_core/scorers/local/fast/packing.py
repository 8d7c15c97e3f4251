"""Faster scoring on a processor: a loaded model's layers are swapped for tuned ones."""

from typing import Any

import torch
from torch import nn

from xai_core.scorers.local.fast.lean_layers import lean
from xai_core.scorers.local.fast.linear_layers import DirectLinear, PackedLinear

# glibc keeps freed blocks for reuse up to the largest it has seen freed, below 32 MiB (mallopt(3)).
_REUSED_BYTES = 31 * 2**20


def can_pack(model: Any) -> bool:
    """Only x86 has been measured."""
    on_x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return bool(model.device.type == "cpu" and on_x86 and torch.backends.mkldnn.is_available())


def pack(model: Any) -> None:
    """Only the part that reads every token of a prompt is worth a second copy of its weights."""
    # Otherwise each layer's results land on fresh pages, whose faults take up to a fifth of a run.
    torch.empty(_REUSED_BYTES, dtype=torch.uint8)
    body = model.get_encoder() if model.config.is_encoder_decoder else model.base_model
    for parent in list(body.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Linear:
                child.__class__ = PackedLinear
            else:
                setattr(parent, name, lean(child))
    for layer in model.modules():
        if type(layer) is nn.Linear:
            layer.__class__ = DirectLinear
