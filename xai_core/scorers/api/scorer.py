"""A model behind an API, as a scorer."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from xai_core.base.errors import ScoringError
from xai_core.rubric import Rubric
from xai_core.scorers.api.client import Client
from xai_core.scorers.api.connecting import connect, require_own_score, trial_under
from xai_core.scorers.api.conversation import as_shown
from xai_core.scorers.api.endpoint import endpoint_of
from xai_core.scorers.api.purchases import Purchases
from xai_core.scorers.api.request_body import own_fields
from xai_core.scorers.base import Draw, Scorer, ScorerInfo, Verdict
from xai_core.scorers.disk_cache import DiskCache
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.spending import Meter
from xai_core.scorers.template import PLACEHOLDER
from xai_core.text.response import Response

# Rounds of calls between two progress reports.
_ROUNDS = 4


class ApiScorer(Scorer):
    """One dimension's scores, from replies that are bought once."""

    def __init__(
        self, rubric: Rubric | None, settings: ScorerSettings, api_key: str | None, meter: Meter
    ) -> None:
        meter.terms(settings)
        client = Client(endpoint_of(settings, api_key), settings, meter)
        self.meter = meter
        self._cache = DiskCache()
        judge = connect(rubric, settings, client)
        require_own_score(judge)
        self.judge = judge
        self._purchases = Purchases(judge, client, self._cache)
        self.batches = self._purchases.batches
        self.stride = _ROUNDS * settings.concurrency
        self.advised_repeats = judge.advised_repeats
        stated: dict[str, Any] = {
            "server": client.endpoint.url,
            "reading": judge.reading,
            "temperature": str(judge.body(PLACEHOLDER).get("temperature", "the server's")),
            "score label": judge.wanted.label,
            "request": settings.request and json.dumps(own_fields(settings), ensure_ascii=False),
            "personal details": settings.mask_details and "masked",
            "headers": settings.headers and json.dumps(settings.headers),
        }
        self.info = ScorerInfo(
            name=f"{settings.vendor}:{settings.served_as}",
            kind="api",
            scale=judge.conversation.scale,
            dimension=rubric.dimension(settings.dimension).name
            if rubric
            else judge.wanted.dimension,
            repeatable=False,
            revision=judge.trial.reply.model,
            prompts=self.prompt_texts(PLACEHOLDER),
            settings={name: value for name, value in stated.items() if value},
        )

    @property
    def shares_calls_with(self) -> str:
        return self.judge.purchase

    def is_outdated(self) -> bool:
        return trial_under(self.judge.trial_key, self._cache) not in (None, self.judge.trial)

    def as_ready(
        self, draws: Sequence[Draw], origin: Response | None = None
    ) -> Iterator[tuple[int, Verdict | ScoringError]]:
        return self._purchases.verdicts(draws, origin)

    def prompt_texts(self, response: Response) -> tuple[str, ...]:
        return as_shown(self.judge.conversation.about(self.judge.as_sent(response)))

    def notes(self, response: Response) -> list[str]:
        return self.judge.notes
