"""What format 1 of the paid cache holds: a trial's conclusion, and scores without their replies."""

import json
from collections.abc import Sequence

from xai_core.base.frozen import Frozen
from xai_core.rubric import Rubric
from xai_core.scorers.api.completion import Reply
from xai_core.scorers.api.conversation import Conversation, as_shown
from xai_core.scorers.api.endpoint import endpoint_for
from xai_core.scorers.api.trial import Trial
from xai_core.scorers.base import Draw, ScorerInfo
from xai_core.scorers.disk_cache import DiskCache
from xai_core.scorers.settings import API_PREFIX, ScorerSettings
from xai_core.scorers.template import PLACEHOLDER
from xai_core.text.response import digest


class EarlierPurchases(Frozen):
    trial: Trial
    fingerprint: str

    def scores(self, draws: Sequence[Draw], cache: DiskCache) -> dict[int, float]:
        """By the draw's index."""
        keys = [digest(response, f"{self.fingerprint} {repeat}") for response, repeat in draws]
        found = cache.read(keys)
        return {index: json.loads(found[key])[0] for index, key in enumerate(keys) if key in found}


def earlier_purchases(
    rubric: Rubric | None, settings: ScorerSettings, cache: DiskCache
) -> EarlierPurchases | None:
    """The keys are made exactly as they were then. A judge that could not be read starts anew."""
    if settings.request or isinstance(settings.score_label, dict):
        return None
    conversation, url = Conversation(rubric, settings), endpoint_for(settings.base_url).url
    asked = settings.model_dump_json(
        include={"reading", "score_label", "temperature", "max_tokens"}
    )
    where, messages = (url, settings.served_as, conversation.scale), conversation.about(PLACEHOLDER)
    key = digest((), f"probe {where} {asked} {messages}")
    probe = json.loads(cache.read([key]).get(key, "null"))
    if probe is None or probe["failure"]:
        return None
    info = ScorerInfo(
        name=API_PREFIX + settings.served_as,
        kind="api",
        scale=conversation.scale,
        dimension=rubric.dimension(settings.dimension).name if rubric else "",
        repeatable=False,
        revision=probe["served_model"],
        prompts=as_shown(messages),
        settings={
            "server": url,
            "reading": probe["reading"],
            "temperature": str(probe["options"].get("temperature", "the server's")),
            **({"score label": settings.score_label} if settings.score_label else {}),
        },
    )
    trial = Trial(
        options=probe["options"],
        reply=Reply(model=probe["served_model"], usage=probe["usage"], seconds=probe["seconds"]),
        sent_bytes=probe["sent_bytes"],
        settled_reading=probe["reading"],
    )
    return EarlierPurchases(trial=trial, fingerprint=info.fingerprint)
