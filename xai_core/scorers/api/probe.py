"""One trial call that finds what a server accepts, and fixes how scores are read from it."""

import threading
from typing import Any, Literal

from xai_core.base.errors import ScoringError, XaiError
from xai_core.base.frozen import Frozen
from xai_core.scorers.api.client import Client, Rejected, Reply
from xai_core.scorers.api.conversation import Conversation, Messages, size_in_bytes
from xai_core.scorers.api.replies import find_score, point_probabilities
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.spending import Usage

# Below this, the scale's points hold too little of the probability to take their mean.
LEAST_MASS = 0.5
_PARSED_REPEATS = 3
_REPLY_TOKENS = 512
# Models that ask for max_completion_tokens count their hidden reasoning in it.
_REASONING_TOKENS = 4096


class Probe(Frozen):
    options: dict[str, Any]
    reading: Literal["logprobs", "parsed"]
    # The share of the probability that fell on the scale's points, if read from logprobs.
    mass: float | None
    served_model: str
    # Why the trial reply gave no score, if it gave none.
    failure: str | None
    seconds: float
    sent_bytes: int
    usage: Usage

    @property
    def advised_repeats(self) -> int:
        return _PARSED_REPEATS if self.reading == "parsed" else 1

    @property
    def how_it_is_read(self) -> str:
        if self.mass is None:
            return "Each score is the number in the model's reply, so it moves in steps."
        return (
            "Each score is the mean over the probabilities of the scale's points, which held "
            f"{self.mass:.0%} of the probability in a trial call."
        )


def probe(client: Client, conversation: Conversation, settings: ScorerSettings) -> Probe:
    if not client.model:
        raise XaiError("No model is named. Type its name, or on Azure the deployment's.")
    options: dict[str, Any] = {
        "max_tokens": settings.max_tokens or _REPLY_TOKENS,
        "temperature": settings.temperature,
    }
    if settings.reading != "parsed":
        options |= {"logprobs": True, "top_logprobs": 20}
    messages = conversation.about(conversation.sample)
    reply = _accepted(client, messages, options, settings)
    failure, points = None, {}
    try:
        found = find_score(reply.text, conversation.scale, settings.score_label)
        points = point_probabilities(reply.text, found, reply.tokens, conversation.scale)
    except ScoringError as error:
        failure = str(error)
    low, high = conversation.scale
    # Where "85" is read as "8", "5", or a sign is its own token, one token is not the score.
    whole_numbers = low >= 0 and (high < 10 or any(point >= 10 for point in points))
    usable = whole_numbers and sum(points.values()) >= LEAST_MASS
    if not usable:
        if settings.reading == "logprobs":
            raise XaiError(
                f"{client.endpoint.host} gave no usable logprobs for this scale. "
                "Let the reading be automatic, or parsed."
            )
        options = {name: value for name, value in options.items() if "logprobs" not in name}
    return Probe(
        options=options,
        reading="logprobs" if usable else "parsed",
        mass=sum(points.values()) if usable else None,
        served_model=reply.model,
        failure=failure,
        seconds=reply.seconds,
        sent_bytes=size_in_bytes(messages),
        usage=reply.usage,
    )


def _accepted(
    client: Client, messages: Messages, options: dict[str, Any], settings: ScorerSettings
) -> Reply:
    """Drops from `options` whatever the server complains of."""
    while True:
        try:
            return client.complete(messages, options, threading.Event())
        except Rejected as rejection:
            complaint = str(rejection).lower()
            if "max_completion_tokens" in complaint and "max_tokens" in options:
                del options["max_tokens"]
                options["max_completion_tokens"] = settings.max_tokens or _REASONING_TOKENS
            elif "temperature" in complaint and "temperature" in options:
                del options["temperature"]
            elif "logprobs" in complaint and options.get("top_logprobs", 0) > 5:
                options["top_logprobs"] = 5
            elif "logprobs" in complaint and "logprobs" in options:
                del options["logprobs"], options["top_logprobs"]
            else:
                raise
