"""Asking a connected judge how a rubric is built."""

from xai_core.base.errors import XaiError
from xai_core.rubric.proposal import prompt_for, proposed_reading
from xai_core.rubric.reading import Reading
from xai_core.scorers.api.client import Client
from xai_core.scorers.api.endpoint import endpoint_of
from xai_core.scorers.api.replies.reasoning import without_reasoning
from xai_core.scorers.api.trial import accepted_reply
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.spending import Meter

# The reply copies the rubric, with shared levels once for each dimension.
_REPLY_TOKENS = 8192
_SECONDS = 180.0


def ask_for_reading(text: str, judge: ScorerSettings, api_key: str | None, meter: Meter) -> Reading:
    """One call, which sends the rubric and no answer. The judge's own prompt is left out."""
    plain: dict[str, object] = {"prompt": None, "system": None, "examples": (), "request": {}}
    limits = {"max_tokens": _REPLY_TOKENS, "timeout": max(judge.timeout, _SECONDS)}
    settings = judge.model_copy(update=plain | limits)
    client = Client(endpoint_of(settings, api_key), settings, meter)
    messages = [{"role": "user", "content": prompt_for(text)}]
    _, reply = accepted_reply(client, messages, settings, {"max_tokens": _REPLY_TOKENS})
    if reply.failure:
        raise XaiError(f"The judge could not read the rubric. {reply.failure}")
    return proposed_reading(text, without_reasoning(reply.text))
