"""Linear layers on oneDNN. Gradients, and all else outside inference mode, take the plain path."""

from collections.abc import Callable
from functools import cached_property

import torch
from torch import Tensor, nn

# A hint for the layout only. Any number of rows gives the same result.
_USUAL_ROWS = 1024
# By oneDNN's names.
_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "none": nn.Identity(),
    "gelu": nn.GELU("tanh"),
    "swish": nn.SiLU(),
}


class DirectLinear(nn.Linear):
    """For a few rows in float32, where torch's own product is up to three times slower on AMD."""

    def _suits_onednn(self) -> bool:
        return torch.is_inference_mode_enabled()

    def _operands(self, input: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        return input.to(self.weight.dtype), self.weight, self.bias

    def forward(self, input: Tensor) -> Tensor:
        return self.activated(input, "none")

    def activated(self, input: Tensor, activation: str) -> Tensor:
        if not self._suits_onednn():
            return _ACTIVATIONS[activation](super().forward(input))
        form = "tanh" if activation == "gelu" else ""
        product: Tensor = torch.ops.mkldnn._linear_pointwise(
            *self._operands(input), activation, [], form
        )
        return product


class PackedLinear(DirectLinear):
    """Keeps a copy of its weights that is laid out, and rounded, once instead of every call."""

    @cached_property
    def _packed(self) -> dict[torch.dtype, tuple[Tensor, Tensor | None]]:
        return {}

    def _suits_onednn(self) -> bool:
        # With AVX2 alone oneDNN refuses bfloat16, which torch's own product emulates.
        refused = (
            torch.is_autocast_enabled("cpu") and not torch.ops.mkldnn._is_mkldnn_bf16_supported()
        )
        return super()._suits_onednn() and not refused

    def _operands(self, input: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        dtype = torch.bfloat16 if torch.is_autocast_enabled("cpu") else torch.float32
        if dtype not in self._packed:
            weight = torch.ops.mkldnn._reorder_linear_weight(self.weight.to(dtype), _USUAL_ROWS)
            # One precision is kept at a time, as each copy is as large as the layer.
            self._packed.clear()
            self._packed[dtype] = weight, None if self.bias is None else self.bias.to(dtype)
        return input.to(dtype), *self._packed[dtype]
