"""What methods that look inside a model share: from tokens to units, and the completeness gap."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from xai_core.attribution.perturbation import Game
from xai_core.base.arrays import Floats
from xai_core.base.errors import XaiError
from xai_core.scorers.base import Capability
from xai_core.scorers.protocols import offered
from xai_core.text.units import Span

if TYPE_CHECKING:
    from torch import Tensor

LARGEST_GAP = 0.05


def unit_shares(tokens: Sequence[Span], units: Sequence[Span]) -> Floats:
    """[tokens, units]. A token that spans two units is split between them by its characters."""
    overlaps = np.array([[token.overlap(unit) for unit in units] for token in tokens], dtype=float)
    return np.asarray(overlaps / overlaps.sum(axis=1, keepdims=True))


class GradientTarget:
    """The explained number as a function of embeddings, in the form that Captum takes."""

    def __init__(self, game: Game) -> None:
        inside = offered(game.scorer, Capability.GRADIENTS)
        tokens, self.view = inside.embedding_view(game.response, game.spans)
        self._column = game.column
        self._shares = unit_shares(tokens, game.spans)
        self.passes = 0

    def __call__(self, embeddings: "Tensor") -> "Tensor":
        self.passes += len(embeddings)
        return self.view(embeddings)[:, self._column]

    def point(self, share: float) -> "Tensor":
        """Part of the way from the reference to the response."""
        return self.view.reference.lerp(self.view.inputs, share)

    def score_at(self, share: float) -> float:
        return float(self(self.point(share))[0])

    def by_unit(self, attributions: "Tensor") -> Floats:
        """[rows, tokens, width] -> [rows, units]"""
        by_token = attributions.detach().sum(dim=-1).cpu().numpy().astype(float)
        if not np.isfinite(by_token).all():
            raise XaiError(
                "The model's gradients cannot be worked out for this answer. Use kernel_shap."
            )
        return np.asarray(by_token @ self._shares)


def completeness(values: Floats, reference: float, full: float) -> dict[str, float]:
    """The gap is what the values fail to add up to, as a share of what they should."""
    gap = abs(float(values.sum()) - (full - reference)) / max(abs(full - reference), 1e-9)
    return {"reference_score": reference, "completeness_gap": gap}


def gap_warnings(details: dict[str, float]) -> tuple[str, ...]:
    gap = details["completeness_gap"]
    if gap < LARGEST_GAP:
        return ()
    return (
        "These values are inexact. They should add up to the change in score, and miss it by "
        f"{gap:.0%} ({LARGEST_GAP:.0%} is the usual limit). Raise the budget, or use KernelSHAP.",
    )
