"""A prompt at a server, as its trial found it: what is sent, and how a score is read back."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from xai_core.base.errors import ScoringError, XaiError
from xai_core.scorers.api.caching import CACHED_OPENING, shared_opening
from xai_core.scorers.api.completion import Reply
from xai_core.scorers.api.conversation import Conversation
from xai_core.scorers.api.endpoint import endpoint_of
from xai_core.scorers.api.providers import provider_class
from xai_core.scorers.api.replies import ScoreMatch, ScoreQuery, find_score
from xai_core.scorers.api.request_body import Body, body_for, deciding_fields
from xai_core.scorers.api.trial import ConnectionTrial
from xai_core.scorers.base import NOISY_REPEATS, Verdict
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.template import PLACEHOLDER
from xai_core.text.masking import masked
from xai_core.text.response import Response, digest, joined

# Below this, the scale's points hold too little of the probability to take their mean.
_LEAST_MASS = 0.5


@dataclass(frozen=True)
class Judge:
    """One dimension's requests to a server, and the reading of its replies."""

    settings: ScorerSettings
    conversation: Conversation
    wanted: ScoreQuery
    trial: ConnectionTrial
    trial_key: str
    # Of a rubric with several dimensions, each is sent in a request of its own.
    one_at_a_time: bool = False

    @cached_property
    def reading(self) -> Literal["logprobs", "parsed"]:
        """Scores for several dimensions are taken as stated, unless the user asks otherwise."""
        asked = self.settings.reading
        if asked == "parsed" or (asked == "auto" and self.wanted.by_name_only):
            return "parsed"
        (low, high) = self.wanted.scale
        points = self._trial_points
        # Where "85" is read as "8", "5", or a sign is its own token, one token is not the score.
        whole_numbers = low >= 0 and (high < 10 or any(point >= 10 for point in points))
        if whole_numbers and sum(points.values()) >= _LEAST_MASS:
            return "logprobs"
        if asked == "logprobs":
            raise XaiError(
                f"{endpoint_of(self.settings).host} gave no usable logprobs (the probability of "
                "each score). Set the reading to automatic or parsed."
            )
        return "parsed"

    @cached_property
    def in_trial(self) -> ScoreMatch | ScoringError:
        """What was read from the trial's reply."""
        try:
            return self._read_score(self.trial.reply, self.wanted, ())
        except ScoringError as error:
            return error

    @property
    def _trial_points(self) -> dict[int, float]:
        match = self.in_trial
        return self._points(self.trial.reply, match) if isinstance(match, ScoreMatch) else {}

    @property
    def advised_repeats(self) -> int:
        return NOISY_REPEATS if self.reading == "parsed" else 1

    @cached_property
    def opening(self) -> int:
        """The characters that every request starts with, if they are enough to be cached."""
        return shared_opening(self.conversation)

    def as_sent(self, response: Response, origin: Response | None = None) -> Response:
        """`origin` is the response that this one was made from, as by leaving words out."""
        return masked(response, origin) if self.settings.mask_details else response

    def request_about(self, response: Response) -> Body:
        """Exactly what is sent for this response, in the vendor's own terms."""
        return provider_class(self.settings).request(self.body(self.as_sent(response)))

    def body(self, response: Response) -> Body:
        options = {
            name: value
            for name, value in self.trial.options.items()
            if self.reading == "logprobs" or "logprobs" not in name
        }
        if CACHED_OPENING in options:
            # Items share a trial, and their rubrics differ in length.
            options[CACHED_OPENING] = self.opening
        return body_for(self.settings, self.conversation.about(response), options)

    @cached_property
    def purchase(self) -> str:
        """The same for judges that send the same requests, and so share their replies."""
        fields = sorted(deciding_fields(self.settings, self.body(PLACEHOLDER)).items())
        fields += sorted(self.settings.headers.items())
        return digest((), f"{endpoint_of(self.settings).url} {json.dumps(fields)}")

    @cached_property
    def _held_to(self) -> ScoreQuery:
        """Later replies must have their score where the trial's had it."""
        places = self.in_trial.places if isinstance(self.in_trial, ScoreMatch) else ()
        return self.wanted._replace(place=next(iter(places), None))

    def _read_score(self, reply: Reply, wanted: ScoreQuery, response: Response) -> ScoreMatch:
        if reply.failure:
            raise ScoringError(reply.failure)
        return find_score(reply.text, wanted, joined(response))

    def _points(self, reply: Reply, match: ScoreMatch) -> dict[int, float]:
        low, high = self.wanted.scale
        chances = {} if match.start is None else reply.chances.get(match.start, {})
        return {point: chance for point, chance in chances.items() if low <= point <= high}

    def verdict(self, reply: Reply, response: Response) -> Verdict | ScoringError:
        try:
            match = self._read_score(reply, self._held_to, response)
            score = self._mean_point(reply, match) if self.reading == "logprobs" else match.value
        except ScoringError as error:
            error.reply = reply.text
            return error
        return Verdict(np.array([score]), match.rationale, reply.text, reply.served)

    def _mean_point(self, reply: Reply, match: ScoreMatch) -> float:
        points = self._points(reply, match)
        if sum(points.values()) < _LEAST_MASS:
            raise ScoringError(
                f"The reply gives {match.value:g}, but no usable probabilities for it. "
                "Set the reading to parsed."
            )
        return float(np.average(list(points), weights=list(points.values())))

    @property
    def notes(self) -> list[str]:
        note = "Each score is the number in the model's reply, so it moves in steps."
        if self.reading == "logprobs":
            mass = sum(self._trial_points.values())
            note = (
                "Each score is an average of the points of the scale, weighted by how likely the "
                f"model was to give each. In a trial, those points held {mass:.0%} of the "
                "probability."
            )
        notes = [note]
        if self.one_at_a_time and self.settings.prompt:
            notes.append(
                "The prompt gives one score, so it is sent once for each dimension, with that "
                "dimension's part of the rubric."
            )
        if self.is_thinking_in_the_way:
            notes.append(
                "This model takes no temperature and gives no probabilities while it thinks. If "
                'yours runs without thinking, add reasoning_effort = "none" to the request\'s '
                "fields: scores are then steadier and cheaper."
            )
        return notes

    @property
    def is_thinking_in_the_way(self) -> bool:
        options = self.trial.options
        is_chosen = self.settings.request.keys() & {"reasoning_effort", "temperature"}
        return "max_completion_tokens" in options and not ("temperature" in options or is_chosen)
