"""Requests that are sent together, at half price: sent once, and collected by whoever comes next.

Each step is on disk before the next begins, so a process may be killed between any two.
"""

import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import reduce
from itertools import accumulate, islice
from typing import Any, NamedTuple

from xai_core.base.errors import OutOfCalls, Stopped, Unavailable, XaiError
from xai_core.base.progress import is_stopped
from xai_core.scorers.api.batch_records import BatchItem, BatchRecord, BatchRecords
from xai_core.scorers.api.client import MISSHAPEN, Client
from xai_core.scorers.api.completion import Reply
from xai_core.scorers.api.faults import Fault
from xai_core.scorers.api.providers.base import BatchProvider
from xai_core.scorers.api.request_body import Body
from xai_core.scorers.api.turns import turn_to_buy
from xai_core.scorers.ledger import Ledger
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.spending import Usage, priced_as
from xai_core.text.response import Response, digest

# Both are well within each vendor's limits.
_MOST_REQUESTS = 20_000
_MOST_BYTES = 90_000_000
_FIRST_LOOK = 0.05
_LONGEST_BETWEEN_LOOKS = 60
_LOOK_FOR_STOP = 0.2
# How far the vendor's clock may be behind ours.
_CLOCK_SLACK = 900
# A batch that was being sent when its process died shows in the vendor's list within this time.
SECONDS_TO_APPEAR = 120


class BatchRequest(NamedTuple):
    """One request that is to go in a batch."""

    body: Body
    origin: Response
    tried_model: str
    # How many replies to it were on disk when it was asked for.
    stored: int


def route_of(settings: ScorerSettings) -> str:
    return f"{settings.vendor} {priced_as(settings)}"


class Batches:
    """The batches of one model at one server."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._meter = client.meter
        self.route = route_of(client.settings)
        self.records = BatchRecords()

    @property
    def _provider(self) -> BatchProvider:
        assert isinstance(self._client.provider, BatchProvider)
        return self._client.provider

    @contextmanager
    def _my_turn(self) -> Iterator[None]:
        with turn_to_buy(digest((), f"batches {self.route}"), is_stopped):
            yield

    def send(self, requests: Mapping[str, BatchRequest]) -> list[str]:
        """As many as fit within the budget and the caps. Returns the keys of those sent."""
        with self._my_turn():
            out = self.records.keys_out(requests)
            stored = self.records.replies(requests)
            wanted = {
                key: request
                for key, request in requests.items()
                if key not in out and len(stored[key]) == request.stored
            }
            if not wanted:
                return []
            record, items = self._recorded(wanted)
            sending = {key: self._provider.request(wanted[key].body) for key in items}
            try:
                vendor_id = self._provider.submit(record.name, sending)
            except Fault as fault:
                failure = self._unsent(record, fault)
            else:
                self.records.update(record, state="out", vendor_id=vendor_id)
                return list(items)
        raise failure

    def _recorded(
        self, requests: Mapping[str, BatchRequest]
    ) -> tuple[BatchRecord, dict[str, BatchItem]]:
        if not (room := self._meter.counter.room(_MOST_REQUESTS)):
            raise OutOfCalls("The budget of model calls is used up. Raise it and run again.")
        items = {
            key: BatchItem(
                quote=self._client.quote(request.body, in_batch=True),
                tried_model=request.tried_model,
                origin=digest(request.origin),
            )
            for key, request in islice(requests.items(), room)
        }
        sizes = accumulate(item.quote.most_sent for item in items.values())
        fitting = sum(size <= _MOST_BYTES for size in sizes)
        worst = [item.quote.worst for item in islice(items.values(), fitting)]
        costs = [usage.cost or 0.0 for usage in worst]
        hold, size = self._meter.hold_for_batch(costs, self._client.settings)
        record = BatchRecord(
            name=f"rubric-lens-{uuid.uuid4().hex}",
            route=self.route,
            sent_at=time.time(),
            size=size,
            hold=hold,
            ledger=self._meter.ledger.identity,
            worst=reduce(Usage.plus, worst[:size]),
        )
        items = dict(islice(items.items(), size))
        self.records.add(record, items)
        return record, items

    def _unsent(self, record: BatchRecord, fault: Fault) -> Unavailable:
        """Unless the vendor plainly refused it, the batch may have arrived, and stays on record."""
        if fault.never_connected or (fault.status and fault.status < 500):
            self._finish(record, {}, Usage(), state="closed")
        if fault.status in (404, 405):
            host = self._client.endpoint.host
            return Unavailable(f"{host} takes no batches. Run again without them.")
        if fault.is_rate_limit:
            return Unavailable("The server takes no more batches just now. Run again later.")
        return Unavailable(f"The batch could not be sent. {self._client.explained(fault)}")

    def wait(self) -> dict[str, Reply]:
        """Until every batch is collected. Stopping cancels them, and keeps what is finished."""
        replies: dict[str, Reply] = {}
        mine = self.records.open_on(self.route)
        pause = _FIRST_LOOK
        try:
            while True:
                replies |= self.collect()
                if all(self.records.named(r.name).usage is not None for r in mine):
                    break
                _sleep_unless_stopped(pause)
                pause = min(1.5 * pause, _LONGEST_BETWEEN_LOOKS)
        except Stopped:
            self._cancel()
            raise
        # Another process may have collected one, and cannot reach a ledger that is in memory.
        for record in mine:
            if record.ledger == self._meter.ledger.identity:
                usage = self.records.named(record.name).usage or Usage()
                self._meter.ledger.settle(record.hold, usage.requests, usage.cost or 0.0)
        return replies

    def _cancel(self) -> None:
        for record in self.records.open_on(self.route):
            if record.state == "out":
                with suppress(Fault):
                    self._provider.cancel(record.vendor_id)

    def collect(self) -> dict[str, Reply]:
        """Takes in the batches that have ended, and deletes them at the vendor. It buys nothing."""
        replies: dict[str, Reply] = {}
        failure = None
        with self._my_turn():
            for record in self.records.open_on(self.route):
                try:
                    replies |= self._advance(record)
                except Fault as fault:
                    failure = self._out_of_reach(record, fault) or failure
        if failure:
            raise failure
        return replies

    def _out_of_reach(self, record: BatchRecord, fault: Fault) -> XaiError | None:
        if fault.may_pass:
            return None
        if fault.status != 404:
            return Unavailable(f"A batch cannot be collected. {self._client.explained(fault)}")
        if time.time() < record.sent_at + Ledger.BATCH_SECONDS:
            return Unavailable(
                f"{self._client.endpoint.host} does not know the batch {record.vendor_id}. Use the "
                "key that it was sent with. It is given up 30 days after it was sent."
            )
        self._finish(record, {}, record.worst, state="closed")
        return None

    def _advance(self, record: BatchRecord) -> dict[str, Reply]:
        if record.state == "collected":
            self._delete(record)
            return {}
        vendor_id = record.vendor_id or self._search_for(record)
        if not (vendor_id and self._provider.has_ended(vendor_id)):
            return {}
        items = self.records.items(record)
        results = dict(self._provider.results(vendor_id))
        if record.state == "unsure" and results.keys() - {""} - items.keys():
            self.records.update(record, strangers=(*record.strangers, vendor_id))
            return {}
        replies = {key: self._reply(results[key], items[key]) for key in items if key in results}
        usage = reduce(Usage.plus, (reply.usage for reply in replies.values()), Usage())
        record = record.model_copy(update={"vendor_id": vendor_id})
        answered = {key: reply for key, reply in replies.items() if reply.usage.requests}
        self._delete(self._finish(record, answered, usage, state="collected"))
        if "" in results:
            raise Unavailable(f"The batch was refused. {self._client.explained(results[''])}")
        return replies

    def _search_for(self, record: BatchRecord) -> str | None:
        """The id of a batch whose sending was cut short. One that never arrived is dropped."""
        alike = self._provider.search(record.name, record.size, record.sent_at - _CLOCK_SLACK)
        known = {other.vendor_id for other in self.records.open_on()}
        if candidates := [one for one in alike if one not in (*known, *record.strangers)]:
            return candidates[0]
        if time.time() > record.sent_at + SECONDS_TO_APPEAR:
            self._finish(record, {}, Usage(), state="closed")
        return None

    def _reply(self, result: Any, item: BatchItem) -> Reply:
        if isinstance(result, Fault):
            detail = self._client.endpoint.redacted(result.detail)[:300]
            return Reply(failure=f"The batch brought no reply to this text ({detail}).")
        try:
            completion = self._provider.read(result)
        except MISSHAPEN:
            return Reply(failure="The batch's reply cannot be read.", usage=item.quote.worst)
        usage = item.quote.usage(completion.counts)
        reply = completion.as_reply(usage, 0.0, item.quote.reply_limit)
        failure = "The reply broke off at the server." if completion.fault else reply.failure
        return reply.model_copy(update={"failure": failure, "tried_model": item.tried_model})

    def _finish(
        self, record: BatchRecord, replies: Mapping[str, Reply], usage: Usage, state: str
    ) -> BatchRecord:
        self._meter.settle_batch(record.ledger, record.hold, usage, self._client.settings)
        record = record.model_copy(update={"state": state, "usage": usage})
        kept = {key: reply.model_dump_json(exclude_defaults=True) for key, reply in replies.items()}
        self.records.finish(record, kept)
        return record

    def _delete(self, record: BatchRecord) -> None:
        """If this fails, the next collection tries again."""
        try:
            self._provider.delete(record.vendor_id)
        except Fault as fault:
            if fault.status != 404:
                return
        self.records.update(record, state="closed")


def _sleep_unless_stopped(seconds: float) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        if is_stopped():
            raise Stopped("Stopped.")
        time.sleep(min(left, _LOOK_FOR_STOP))
