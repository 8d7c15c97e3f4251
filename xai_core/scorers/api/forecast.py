"""What a run will send, cost and take, said before it starts."""

from collections.abc import Iterable, Sequence
from functools import reduce
from math import ceil
from typing import NamedTuple

from xai_core.scorers.api.endpoint import endpoint_for
from xai_core.scorers.api.judge import Judge
from xai_core.scorers.api.request_body import size_of
from xai_core.scorers.spending import Meter, Usage
from xai_core.text.response import Response


class Calls(NamedTuple):
    judge: Judge
    # Some of the responses that they are about.
    sample: Sequence[Response]
    number: int


class Forecast(NamedTuple):
    servers: list[str]
    usage: Usage
    seconds: float
    cap: float | None
    # What counts against the cap already.
    spent: float


def forecast(planned: Iterable[Calls], meter: Meter) -> Forecast:
    """Scaled from each prompt's own trial, as if no text were shortened or already bought."""
    usages, seconds, servers, cap = [], 0.0, [], None
    for judge, sample, calls in planned:
        (price, cap), tried = meter.terms(judge.settings), judge.trial.reply
        size = sum(size_of(judge.body(text)) for text in sample) / len(sample)
        sent = round(calls * tried.usage.input_tokens * size / judge.trial.sent_bytes)
        usages.append(Usage.of(calls, sent, calls * tried.usage.output_tokens, price))
        seconds += ceil(calls / judge.settings.concurrency) * tried.seconds
        servers.append(endpoint_for(judge.settings.base_url).url)
    usage = reduce(Usage.plus, usages, Usage())
    return Forecast(list(dict.fromkeys(servers)), usage, seconds, cap, meter.ledger.spent()[1])
