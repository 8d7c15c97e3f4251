"""What a run will send, cost and take, said before it starts."""

from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from xai_core.rubric import Rubric
from xai_core.scorers.api.conversation import Conversation, size_in_bytes
from xai_core.scorers.api.endpoint import endpoint_for
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.spending import Usage
from xai_core.text.response import Response

if TYPE_CHECKING:
    from xai_core.scorers.api.probe import Probe


class Forecast(NamedTuple):
    server: str
    usage: Usage
    seconds: float
    cap: float | None


def forecast(
    rubric: Rubric | None,
    settings: ScorerSettings,
    trial: "Probe",
    texts: list[Response],
    calls: int,
) -> Forecast:
    """Scaled from the trial call, as if no text were shortened or already bought."""
    conversation = Conversation(rubric, settings)
    size = sum(size_in_bytes(conversation.about(text)) for text in texts) / len(texts)
    sent = round(calls * trial.usage.input_tokens * size / trial.sent_bytes)
    usage = Usage.of(calls, sent, calls * trial.usage.output_tokens, settings.price)
    seconds = ceil(calls / settings.concurrency) * trial.seconds
    return Forecast(endpoint_for(settings.base_url).url, usage, seconds, settings.spend_cap)
