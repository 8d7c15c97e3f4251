"""What one request could cost at most, and what its answer did cost."""

import json

from xai_core.base.frozen import Frozen
from xai_core.scorers.api.caching import CACHED_OPENING, cache_read_share
from xai_core.scorers.api.completion import TokenCounts
from xai_core.scorers.api.request_body import Body, reply_limit
from xai_core.scorers.api.vendors import VENDORS
from xai_core.scorers.settings import Price, ScorerSettings
from xai_core.scorers.spending import Usage

BATCH_SHARE = 0.5
# No tokenizer makes more than one token of a byte. This covers the server's own scaffolding.
_SCAFFOLD_TOKENS = 100


def price_for(
    price: Price | None, settings: ScorerSettings, *, is_marked: bool, in_batch: bool
) -> Price | None:
    """With the price of cached tokens spelled out, and a batch's discount taken off."""
    if price is None:
        return None
    if len(price) == 2:
        price = (*price, price[0] * cache_read_share(settings, is_marked=is_marked))
    return tuple(BATCH_SHARE * part for part in price) if in_batch else price


class RequestTerms(Frozen):
    """The terms on which one request is sent."""

    price: Price | None
    most_sent: int
    most_received: int
    reply_limit: int

    @classmethod
    def of(
        cls,
        body: Body,
        settings: ScorerSettings,
        price: Price | None,
        longest_billed: int,
        *,
        in_batch: bool = False,
    ) -> "RequestTerms":
        limit = reply_limit(body)
        if not VENDORS[settings.vendor].bills_tokens:
            return cls(price=None, most_sent=0, most_received=0, reply_limit=limit)
        size = len(json.dumps(body, ensure_ascii=False).encode(errors="replace"))
        return cls(
            price=price_for(price, settings, is_marked=CACHED_OPENING in body, in_batch=in_batch),
            most_sent=size + _SCAFFOLD_TOKENS,
            most_received=max(limit, 2 * longest_billed),
            reply_limit=limit,
        )

    @property
    def worst(self) -> Usage:
        sent = self.most_sent
        return Usage.of(1, sent, self.most_received, self.price, cache_writes=sent)

    def usage(self, counts: TokenCounts) -> Usage:
        sent, received = counts.billed(self.most_sent, self.most_received)
        writes, reads = counts.cached(sent)
        return Usage.of(1, sent, received, self.price, cache_writes=writes, cache_reads=reads)
