"""Replies, each bought once: for every dimension, every thread and process, and later runs."""

import threading
import time
from collections.abc import Collection, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import islice
from typing import NamedTuple, NoReturn

from xai_core.base.errors import ScoringError, Stopped, Unavailable, XaiError
from xai_core.base.progress import is_stopped
from xai_core.scorers.api.batches import Batches, BatchRequest
from xai_core.scorers.api.caching import CACHED_OPENING
from xai_core.scorers.api.client import Client
from xai_core.scorers.api.completion import Reply
from xai_core.scorers.api.connecting import trial_under
from xai_core.scorers.api.gathering import FIRST_ROWS, Gathering, WaitingForBatch, gathering
from xai_core.scorers.api.judge import Judge
from xai_core.scorers.api.request_body import reply_limit, text_in
from xai_core.scorers.api.truncation import cut_message, was_cut
from xai_core.scorers.api.turns import turn_to_buy
from xai_core.scorers.base import Draw, Verdict, count_evaluated
from xai_core.scorers.disk_cache import DiskCache
from xai_core.scorers.template import PLACEHOLDER
from xai_core.text.response import Response, digest

_LOOK_FOR_STOP = 0.05
# After this many replies in a row are cut off, the rest would only be paid for and lost too.
_CUTS_TO_GIVE_UP = 8
# The shortest time that a vendor keeps a cached opening.
_CACHE_SECONDS = 300


class _Order(NamedTuple):
    """A text whose reply is to be bought."""

    text: Response
    origin: Response
    # How many replies to it there were when it was placed: usable ones, and in all.
    known: int = 0
    stored: int = 0


class Purchases:
    """A judge's replies: read from disk where they are there, and otherwise bought and saved."""

    def __init__(self, judge: Judge, client: Client, cache: DiskCache) -> None:
        self._judge = judge
        self._client = client
        self._cache = cache
        self.batches = Batches(client)
        self._cuts_in_a_row = 0
        self._cached_until = 0.0
        # The responses that have failed, until any gets a score.
        self._first_failures: set[Response] | None = set()
        self._reader = digest((), f"{tuple(judge.wanted)} {judge.reading}")
        self._limit = reply_limit(judge.body(PLACEHOLDER))
        if (billed := judge.trial.reply.usage.output_tokens) > self._limit:
            client.longest_billed = billed

    def verdicts(
        self, draws: Sequence[Draw], origin: Response | None
    ) -> Iterator[tuple[int, Verdict | ScoringError]]:
        places: dict[str, list[int]] = {}
        orders: dict[str, _Order] = {}
        for index, (text, repeat) in enumerate(draws):
            sent = self._judge.as_sent(text, origin)
            key = digest(sent, f"{self._judge.purchase} {repeat}")
            places.setdefault(key, []).append(index)
            orders.setdefault(key, _Order(sent, origin or text))
        self._collect_any_that_are_out(places)
        for key, stored in self._cache.replies(places).items():
            replies = self._usable(stored)
            if (verdict := self._read(key, replies, orders[key].text)) is None:
                # A text that does not fit the prompt is refused before anything is bought.
                self._judge.conversation.about(orders[key].text)
                orders[key] = orders[key]._replace(known=len(replies), stored=len(stored))
                continue
            del orders[key]
            if isinstance(verdict, Verdict):
                self._first_failures = None
            yield from ((index, verdict) for index in places[key])
        if orders and (gathered := gathering.get()):
            self._put_aside(orders, gathered)
        count_evaluated(len(orders))
        if orders:
            for key, verdict in self._bought_verdicts(orders):
                yield from ((index, verdict) for index in places[key])

    def _bought_verdicts(
        self, orders: dict[str, _Order]
    ) -> Iterator[tuple[str, Verdict | ScoringError]]:
        models = set()
        with closing(self._buy(orders)) as purchases:
            for key, bought in purchases:
                order = orders[key]
                verdict: Verdict | ScoringError
                if isinstance(bought, Reply):
                    models.add(bought.model)
                    verdict = self._judge.verdict(bought, order.text)
                    if isinstance(verdict, ScoringError):
                        self._cache.set_unread(key, self._reader, order.known + 1)
                else:
                    verdict = bought
                yield key, verdict
                self._stop_if_none_is_scored(order, verdict)
        self._notice_change(models - {""})

    def _collect_any_that_are_out(self, keys: Collection[str]) -> None:
        if gathering.get() or not self.batches.records.keys_out(keys):
            return
        self.batches.collect()
        if self.batches.records.keys_out(keys):
            raise Unavailable(
                "Some of these texts are in a batch that has not come back, and are not bought "
                "twice. A batch takes a day at most. Wait for it, or stop its job to cancel it."
            )

    def _put_aside(self, orders: dict[str, _Order], gathered: Gathering) -> NoReturn:
        judge = self._judge
        if isinstance(judge.in_trial, ScoringError):
            raise Unavailable(
                f"The trial call gave no score, so no batch is sent. {judge.in_trial}"
            )
        for key, order in orders.items():
            body = judge.body(order.text)
            gathered.add(
                key, BatchRequest(body, order.origin, judge.trial.reply.model, order.stored)
            )
        raise WaitingForBatch("These texts wait for the next batch.")

    def _stop_if_none_is_scored(self, order: _Order, verdict: Verdict | ScoringError) -> None:
        """A text that failed before is expected to fail again, and does not count."""
        if isinstance(verdict, Verdict):
            self._first_failures = None
        if self._first_failures is None or order.known:
            return
        self._first_failures.add(order.origin)
        if len(self._first_failures) >= FIRST_ROWS:
            self._first_failures = set()
            raise Unavailable(
                f"None of the first {FIRST_ROWS} answers got a score, so no more are sent. "
                f"{verdict}"
            )

    def _usable(self, stored: Sequence[str]) -> list[Reply]:
        trial = self._judge.trial
        return [
            reply
            for reply in map(Reply.from_json, stored)
            if (reply.cut_at or self._limit) >= self._limit
            and (reply.model not in trial.earlier_models or reply.tried_model == trial.reply.model)
        ]

    def _read(
        self, key: str, replies: list[Reply], text: Response
    ) -> Verdict | ScoringError | None:
        """None where another must be bought. Each reader is given each failure once, so that five
        dimensions which try a text twice buy it twice, and not ten times.
        """
        verdicts = [self._judge.verdict(reply, text) for reply in replies]
        if scored := [verdict for verdict in verdicts if isinstance(verdict, Verdict)]:
            return scored[0]
        if gathered := gathering.get():
            if gathered.must_buy(key):
                return None
            self._cache.set_unread(key, self._reader, len(verdicts))
            return verdicts[-1] if verdicts else ScoringError(gathered.failure_of(key))
        if not verdicts:
            return None
        if (given := self._cache.unread(key, self._reader)) >= len(verdicts):
            return None
        self._cache.set_unread(key, self._reader, given + 1)
        return verdicts[given]

    def _buy(self, orders: dict[str, _Order]) -> Generator[tuple[str, Reply | ScoringError]]:
        halt = threading.Event()
        fatal: list[XaiError] = []

        def attempt(key: str) -> Reply | ScoringError | None:
            try:
                return self._one(key, orders[key], halt)
            except ScoringError as error:
                return error
            except XaiError as error:
                fatal.append(error)
                halt.set()
                return None

        waiting = iter(orders)
        room = self._judge.settings.concurrency
        under_way: dict[Future[Reply | ScoringError | None], str] = {}
        # Calls under way are paid for, so however this ends, they finish and are saved first.
        with ThreadPoolExecutor(room) as pool:
            try:
                while True:
                    if is_stopped():
                        raise Stopped("Stopped.")
                    at_once = 1 if self._is_cache_cold else room
                    for key in islice(waiting, 0 if fatal else max(0, at_once - len(under_way))):
                        under_way[pool.submit(attempt, key)] = key
                    if not under_way:
                        break
                    for future in wait(under_way, _LOOK_FOR_STOP, FIRST_COMPLETED).done:
                        key = under_way.pop(future)
                        if (outcome := future.result()) is not None:
                            yield key, outcome
            finally:
                halt.set()
        if fatal:
            raise fatal[0] if isinstance(fatal[0], Unavailable) else Unavailable(str(fatal[0]))

    @property
    def _is_cache_cold(self) -> bool:
        """Calls that start before the first has ended would each pay to write the opening."""
        is_marked = CACHED_OPENING in self._judge.trial.options and self._judge.opening > 0
        return is_marked and time.monotonic() > self._cached_until

    def _one(self, key: str, order: _Order, halt: threading.Event) -> Reply | None:
        with turn_to_buy(key, halt.is_set):
            # Another thread or process may have bought it meanwhile.
            if newer := self._usable(self._cache.replies([key])[key])[order.known :]:
                return newer[0]
            if halt.is_set():
                return None
            self._refuse_to_buy_cut_replies()
            body = self._judge.body(order.text)
            trial = self._judge.trial
            reply = self._client.complete(body, halt, is_proven=True)
            self._cached_until = time.monotonic() + _CACHE_SECONDS
            self._cuts_in_a_row = self._cuts_in_a_row + 1 if reply.cut_at else 0
            prompt_was_cut = was_cut(text_in(body), reply, trial.yardstick)
            failure = cut_message(reply) if prompt_was_cut else reply.failure
            reply = reply.model_copy(update={"failure": failure, "tried_model": trial.reply.model})
            self._cache.add_reply(key, reply.model_dump_json(exclude_defaults=True), order.origin)
            return reply

    def _refuse_to_buy_cut_replies(self) -> None:
        if self._cuts_in_a_row >= _CUTS_TO_GIVE_UP:
            self._cuts_in_a_row = 0
            raise Unavailable(
                f"{_CUTS_TO_GIVE_UP} replies in a row were cut off at {self._limit:,} tokens, so "
                "no more are bought. Raise the most tokens in a reply (max_tokens), and run again."
            )

    def _notice_change(self, models: set[str]) -> None:
        trial = self._judge.trial
        key = self._judge.trial_key
        has_changed = models and trial.reply.model not in (*models, "")
        if has_changed and trial_under(key, self._cache) in (None, trial):
            self._cache.write(key, trial.model_copy(update={"stale": True}).to_json())
