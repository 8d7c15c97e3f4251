"""What a run will send, cost and take, said before it starts."""

from collections.abc import Iterable, Sequence
from math import ceil
from typing import NamedTuple

from xai_core.scorers.api.billing import price_for
from xai_core.scorers.api.caching import CACHED_OPENING
from xai_core.scorers.api.endpoint import endpoint_of
from xai_core.scorers.api.judge import Judge
from xai_core.scorers.api.request_body import size_of
from xai_core.scorers.ledger import Cap
from xai_core.scorers.settings import Price
from xai_core.scorers.spending import Meter, Usage
from xai_core.text.response import Response

# The shortest opening that servers cache without being asked.
_LEAST_CACHED_TOKENS = 1_024


class ExpectedRequests(NamedTuple):
    """Requests that one judge is expected to send."""

    judge: Judge
    # Some of the responses that they are about.
    sample: Sequence[Response]
    number: int


class Forecast(NamedTuple):
    """What a run is expected to take, beside the cap that has the least room left."""

    servers: list[str]
    usage: Usage
    # None for batches, which take as long as the vendor does.
    seconds: float | None
    cap: float | None
    # What counts against the cap already.
    spent: float
    # Whether some of that is only set aside, for a batch that is out.
    has_batch_out: bool = False


def forecast(
    planned: Iterable[ExpectedRequests], meter: Meter, *, in_batches: bool = False
) -> Forecast:
    """Scaled from each prompt's own trial, as if no text were shortened or already bought."""
    usage = Usage()
    seconds = 0.0
    servers = []
    spent: dict[Cap, float] = {}
    for calls in planned:
        settings = calls.judge.settings
        terms = meter.terms(settings)
        usage = usage.plus(_expected_usage(calls, terms.price, in_batches=in_batches))
        seconds += ceil(calls.number / settings.concurrency) * calls.judge.trial.reply.seconds
        servers.append(endpoint_of(settings).url)
        spent |= {cap: meter.ledger.spent_against(cap) for cap in terms.caps}
    servers = list(dict.fromkeys(servers))
    time = None if in_batches else seconds
    if not spent:
        return Forecast(servers, usage, time, None, meter.ledger.spent()[1])
    tightest = min(spent, key=lambda cap: cap.dollars - spent[cap])
    has_batch_out = meter.ledger.held_for_batches() > 0
    return Forecast(servers, usage, time, tightest.dollars, spent[tightest], has_batch_out)


def _expected_usage(calls: ExpectedRequests, price: Price | None, *, in_batches: bool) -> Usage:
    judge, sample, number = calls
    trial = judge.trial
    size = sum(size_of(judge.body(text)) for text in sample) / len(sample)
    sent = trial.reply.usage.input_tokens * size / trial.sent_bytes
    is_marked = CACHED_OPENING in trial.options
    writes = 0.0
    reads = 0.0
    if is_marked and trial.options[CACHED_OPENING]:
        in_trial = trial.reply.cache_writes + trial.reply.cache_reads
        opening = min(sent, in_trial * judge.opening / trial.options[CACHED_OPENING])
        writes = opening * min(1, number)
        reads = opening * number - writes
    elif trial.reply.cache_writes:
        writes = number * sent * trial.reply.cache_writes / trial.reply.usage.input_tokens
    elif price and len(price) > 2 and not is_marked:
        # A price for cached tokens says that the server caches by itself.
        opening = sent * judge.opening / size
        reads = opening * max(0, number - 1) if opening >= _LEAST_CACHED_TOKENS else 0
    return Usage.of(
        number,
        round(number * sent),
        number * trial.reply.usage.output_tokens,
        price_for(price, judge.settings, is_marked=is_marked, in_batch=in_batches),
        cache_writes=round(writes),
        cache_reads=round(reads),
    )
