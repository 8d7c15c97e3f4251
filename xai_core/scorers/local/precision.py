"""When bfloat16 may stand in for float32."""

from collections.abc import Callable

import numpy as np
import torch

from xai_core.scorers.base import Floats

LEAST_AGREEMENT = 0.99
_PROBE = (
    "Two colleagues disagreed, so I heard each of them out, proposed a plan that both accepted, "
    "and checked a month later that it had worked."
)


def has_fast_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    features = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def agreement(score: Callable[[list[str], bool], Floats]) -> float:
    """The correlation of leave-one-out values in the two precisions, on a fixed answer."""
    words = _PROBE.split()
    texts = [" ".join(words[:i] + words[i + 1 :]) for i in range(len(words))]
    full, reduced = score(texts, False), score(texts, True)
    if not (np.isfinite(reduced).all() and full.std() and reduced.std()):
        return 0.0
    return float(np.corrcoef(full, reduced)[0, 1])
