"""A model behind an API, as a scorer."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

import numpy as np

from xai_core.base.errors import ScoringError, Unavailable, XaiError
from xai_core.rubric import Rubric
from xai_core.scorers.api.client import Client
from xai_core.scorers.api.conversation import Conversation
from xai_core.scorers.api.endpoint import endpoint_for
from xai_core.scorers.api.probe import LEAST_MASS, Probe, probe
from xai_core.scorers.api.replies import find_score, point_probabilities
from xai_core.scorers.base import Draw, Outcome, Scorer, ScorerInfo
from xai_core.scorers.disk_cache import DiskCache
from xai_core.scorers.settings import API_PREFIX, ScorerSettings
from xai_core.scorers.spending import Meter
from xai_core.scorers.template import PLACEHOLDER
from xai_core.text.response import Response, digest

# Rounds of calls between two progress reports, which is how long Stop can take.
_ROUNDS = 4


class ApiScorer(Scorer):
    def __init__(
        self, rubric: Rubric | None, settings: ScorerSettings, api_key: str | None, meter: Meter
    ) -> None:
        self._settings, self.meter = settings, meter
        self._conversation = Conversation(rubric, settings)
        self._client = Client(endpoint_for(settings.base_url, api_key), settings, meter)
        self._cache = self._disk = DiskCache()
        self.stride = _ROUNDS * settings.concurrency
        self._probe = self._remembered_probe()
        self.advised_repeats = self._probe.advised_repeats
        self.info = ScorerInfo(
            name=API_PREFIX + self._client.model,
            kind="api",
            scale=self._conversation.scale,
            dimension=rubric.dimension(settings.dimension).name if rubric else "",
            repeatable=False,
            revision=self._probe.served_model,
            prompts=self.prompt_texts(PLACEHOLDER),
            settings={
                "server": self._client.endpoint.url,
                "reading": self._probe.reading,
                "temperature": str(self._probe.options.get("temperature", "the server's")),
                **({"score label": settings.score_label} if settings.score_label else {}),
            },
        )

    def _remembered_probe(self) -> Probe:
        """A later run reads scores in the same way, and so finds those already bought."""
        asked = self._settings.model_dump_json(
            include={"reading", "score_label", "temperature", "max_tokens"}
        )
        where = (self._client.endpoint.url, self._client.model, self._conversation.scale)
        key = digest((), f"probe {where} {asked} {self._conversation.about(PLACEHOLDER)}")
        if saved := self._disk.read([key]):
            return Probe.from_json(saved[key])
        found = probe(self._client, self._conversation, self._settings)
        self._disk.write(key, found.to_json())
        return found

    def trial(self, *, afresh: bool) -> Probe:
        return probe(self._client, self._conversation, self._settings) if afresh else self._probe

    def _evaluate(self, draws: Sequence[Draw]) -> Iterator[tuple[int, Outcome]]:
        halt, fatal = threading.Event(), []

        def attempt(response: Response) -> Outcome | None:
            try:
                return None if halt.is_set() else np.array([self._score(response, halt)])
            except ScoringError as error:
                return error
            except XaiError as error:
                # Calls under way are paid for, so they finish and are saved first.
                fatal.append(error)
                halt.set()
                return None

        waiting, room = enumerate(draws), self._settings.concurrency
        under_way: dict[Future[Outcome | None], int] = {}
        with ThreadPoolExecutor(room) as pool:
            try:
                # A call starts only once an earlier one is saved, so a crash loses no finished one.
                while True:
                    for index, (response, _) in islice(waiting, room - len(under_way)):
                        under_way[pool.submit(attempt, response)] = index
                    if not under_way:
                        break
                    future = wait(under_way, return_when=FIRST_COMPLETED).done.pop()
                    index = under_way.pop(future)
                    if (outcome := future.result()) is not None:
                        yield index, outcome
            finally:
                halt.set()
        if fatal:
            raise Unavailable(str(fatal[0]))

    def _score(self, response: Response, halt: threading.Event) -> float:
        scale = self._conversation.scale
        reply = self._client.complete(self._conversation.about(response), self._probe.options, halt)
        found = find_score(reply.text, scale, self._settings.score_label)
        if self._probe.reading == "parsed":
            return found.value
        points = point_probabilities(reply.text, found, reply.tokens, scale)
        if sum(points.values()) < LEAST_MASS:
            raise ScoringError(
                f"The reply gives {found.value:g}, but no usable probabilities for it. "
                "Set the reading to parsed."
            )
        return float(np.average(list(points), weights=list(points.values())))

    def prompt_texts(self, response: Response) -> tuple[str, ...]:
        messages = self._conversation.about(response)
        if len(messages) == 1:
            return (messages[0]["content"],)
        return tuple(f"[{message['role']}]\n{message['content']}" for message in messages)

    def notes(self, response: Response) -> list[str]:
        return [self._probe.how_it_is_read]
