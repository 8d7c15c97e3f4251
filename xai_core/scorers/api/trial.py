"""One call with a model-written answer, which finds what a server accepts and how it replies."""

import threading
from typing import TYPE_CHECKING, Any

from pydantic import model_validator

from xai_core.base.errors import XaiError
from xai_core.base.frozen import Frozen
from xai_core.scorers.api.caching import CACHED_OPENING
from xai_core.scorers.api.completion import Reply
from xai_core.scorers.api.conversation import Conversation, Messages
from xai_core.scorers.api.replies.schema import schema_field
from xai_core.scorers.api.request_body import (
    LIMITS,
    Body,
    body_for,
    own_fields,
    reply_limit,
    size_of,
    text_in,
)
from xai_core.scorers.api.truncation import TokenCountSample, cut_message, was_cut
from xai_core.scorers.settings import ScorerSettings

if TYPE_CHECKING:
    from xai_core.scorers.api.client import Client

_REPLY_TOKENS = 512
# Models that ask for max_completion_tokens count their hidden reasoning in it.
_REASONING_TOKENS = 4096
_MOST_TOKENS = 16_384
# A reply to a real answer may be this much longer than the trial's.
_HEADROOM = 4


class ConnectionTrial(Frozen):
    """What one call showed of a server: the options that it takes, and how it replies."""

    # Our fields that the server took.
    options: Body
    reply: Reply
    sent_bytes: int
    yardstick: TokenCountSample | None = None
    # Models that this name has stood for before. Their replies are not used again.
    earlier_models: tuple[str, ...] = ()
    # Another model has answered since.
    stale: bool = False

    @model_validator(mode="before")
    @classmethod
    def _without_retired_field(cls, stored: dict[str, Any]) -> dict[str, Any]:
        """Trials on disk may hold a field that is no longer used."""
        return {name: value for name, value in stored.items() if name != "settled_reading"}


def run_trial(
    client: "Client",
    conversation: Conversation,
    settings: ScorerSettings,
    before: ConnectionTrial | None,
    marks: Body,
) -> ConnectionTrial:
    if not settings.served_as:
        raise XaiError("No model is named. Type its name, or on Azure the name of its deployment.")
    options = _options_to_try(settings, before, marks)
    messages = conversation.about(conversation.sample)
    body, reply = _reply_with_room(client, messages, settings, options)
    if was_cut(text_in(body), reply, None):
        raise XaiError(cut_message(reply))
    earlier = {*before.earlier_models, before.reply.model} if before else set()
    counted = TokenCountSample.of(text_in(body), reply.usage.input_tokens)
    return ConnectionTrial(
        options=options,
        reply=reply,
        sent_bytes=size_of(body),
        yardstick=counted if reply.prompt_is_counted else None,
        earlier_models=tuple(sorted(earlier - {reply.model, ""})),
    )


def _options_to_try(settings: ScorerSettings, before: ConnectionTrial | None, marks: Body) -> Body:
    options: Body = {
        "max_tokens": settings.max_tokens or _REPLY_TOKENS,
        "temperature": settings.temperature,
        **marks,
    }
    schema = schema_field(settings)
    # A judge that was first tried without it goes on so, and keeps the replies that it has bought.
    if before is None or schema.keys() <= before.options.keys():
        options |= schema
    if settings.reading != "parsed":
        options |= {"logprobs": True, "top_logprobs": 20}
    return options


def _reply_with_room(
    client: "Client", messages: Messages, settings: ScorerSettings, options: Body
) -> tuple[Body, Reply]:
    """Raises the limit on a reply's length in `options`, unless the user has set one."""
    may_lengthen = not (settings.max_tokens or own_fields(settings).keys() & LIMITS)
    while True:
        body, reply = accepted_reply(client, messages, settings, options)
        limit = next(name for name in LIMITS if name in options)
        needed = min(_HEADROOM * (reply.cut_at or reply.usage.output_tokens), _MOST_TOKENS)
        if may_lengthen and (reply.cut_at or reply.usage.output_tokens != reply_limit(body)):
            options[limit] = max(options[limit], needed)
        if not (reply.cut_at and options[limit] > reply.cut_at and may_lengthen):
            return body, reply
        # A model that cannot stop is not paid to run on again, but one that is still thinking is.
        may_lengthen = not reply.text.strip()


def accepted_reply(
    client: "Client", messages: Messages, settings: ScorerSettings, options: Body
) -> tuple[Body, Reply]:
    """Drops from `options` whatever the server complains of. The user's own fields all stay."""
    from xai_core.scorers.api.client import NoProvider, Rejected

    typed = own_fields(settings)
    while True:
        body = body_for(settings, messages, options)
        try:
            return body, client.complete(body, threading.Event(), is_proven=False)
        except Rejected as rejection:
            complaint = str(rejection).lower()
            ours = (options.keys() & body.keys()) - typed.keys()
            could_be_any = isinstance(rejection, NoProvider)
            if "max_completion_tokens" in complaint and "max_tokens" in ours:
                del options["max_tokens"]
                options["max_completion_tokens"] = settings.max_tokens or _REASONING_TOKENS
            elif CACHED_OPENING in ours and ("cach" in complaint or could_be_any):
                del options[CACHED_OPENING]
            elif "temperature" in complaint and "temperature" in ours:
                del options["temperature"]
            elif "logprobs" in complaint and "top_logprobs" in ours and options["top_logprobs"] > 5:
                options["top_logprobs"] = 5
            elif ("logprobs" in complaint or could_be_any) and "logprobs" in ours:
                del options["logprobs"], options["top_logprobs"]
            elif schema := schema_field(settings).keys() & ours:
                # Servers that take no schema complain of it in too many ways to tell.
                del options[schema.pop()]
            elif could_be_any and "temperature" in ours:
                del options["temperature"]
            else:
                raise
