"""What a scorer may offer beyond scores. A caller asks for it with `offered`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from xai_core.base.arrays import Floats
from xai_core.base.errors import ScoringError, XaiError
from xai_core.scorers.base import Capability, Scorer
from xai_core.scorers.scale_fit import ScaleFit
from xai_core.text.response import Response
from xai_core.text.units import Span

if TYPE_CHECKING:
    from torch import Tensor

    from xai_core.scorers.api.batches import Batches
    from xai_core.scorers.api.judge import Judge
    from xai_core.scorers.local.runtime.embedding_view import EmbeddingView

LACKS = {
    Capability.TOKENS: "does not show its tokens",
    Capability.GRADIENTS: "gives no gradients",
    Capability.ATTENTION: "does not show its attention",
    Capability.MASK: "has no mask token",
}


@runtime_checkable
class ShowsInside(Protocol):
    """A scorer whose tokens, gradients and attention can be read."""

    def tokens(self, response: Response) -> list[Span]:
        """Where the model's tokens fall in the response."""

    def embedding_view(
        self, response: Response, units: Sequence[Span]
    ) -> tuple[list[Span], "EmbeddingView"]:
        """The tokens of these units, and the scorer as a function of their embeddings."""

    def attention(
        self, response: Response, units: Sequence[Span], *, rollout: bool
    ) -> tuple[list[Span], Floats]:
        """The tokens of these units, and their shares of the attention."""


@runtime_checkable
class RepliesFreely(Protocol):
    """A scorer whose model may begin its reply with something other than a label."""

    def at_first_token(self, response: Response) -> tuple[Scorer, str | None]:
        """Where the model would not begin its reply with a label: a scorer that has its first
        token as one more class, and that class. Otherwise this scorer and None.
        """


@runtime_checkable
class KnowsShapley(Protocol):
    """A scorer that can work out Shapley values with no further call."""

    def known_shapley(self, response: Response, units: Sequence[Span]) -> Floats | None:
        """The exact values, where its own structure gives them for these units."""


@runtime_checkable
class ReadsCriteria(Protocol):
    """A scorer that judges each passage against each criterion."""

    def log_odds(self, responses: Sequence[Response]) -> "list[Tensor | ScoringError]":
        """The model's own verdicts: [passages, criteria] for each response."""

    def scale_fit(self, rated: Sequence[tuple[Response, float]]) -> ScaleFit:
        """What would put its scores for these answers nearest to their ratings."""


@runtime_checkable
class BilledScorer(Protocol):
    """A scorer whose calls go to a server, and may cost money."""

    # What it sends and how it reads the replies, from which a run's cost is forecast.
    judge: "Judge"
    batches: "Batches"

    def is_outdated(self) -> bool:
        """Whether the server has been tried again, or changed its model, since this was made."""


def offered(scorer: Scorer, offer: Capability) -> ShowsInside:
    if offer not in scorer.offers or not isinstance(scorer.underlying, ShowsInside):
        raise XaiError(
            f"{scorer.info.title} {LACKS[offer]}. Use kernel_shap, and delete words or phrases."
        )
    return scorer.underlying
