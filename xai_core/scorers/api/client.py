"""One request to the server: inside the cap, retried where that can help, with plain errors."""

import threading
import time
from typing import Any, NamedTuple

import openai
import tenacity

from xai_core.base.errors import ScoringError, XaiError
from xai_core.scorers.api.conversation import Messages, size_in_bytes
from xai_core.scorers.api.endpoint import OPENAI, Endpoint
from xai_core.scorers.api.replies import Token
from xai_core.scorers.settings import API_PREFIX, ScorerSettings
from xai_core.scorers.spending import Meter, Usage

ATTEMPTS = 6
BACK_OFF = tenacity.wait_random_exponential(multiplier=1, max=30)
_LONGEST_WAIT = 120
# After this many texts in a row use up their attempts, the server is taken to be down.
_FAILURES_TO_GIVE_UP = 3
# No tokenizer makes more than one token of a byte. This covers the server's own scaffolding.
_SCAFFOLD_TOKENS = 100


class Reply(NamedTuple):
    text: str
    tokens: list[Token]
    usage: Usage
    seconds: float
    model: str


class Rejected(XaiError):
    """The server would not take the request as it was put."""


class Client:
    def __init__(self, endpoint: Endpoint, settings: ScorerSettings, meter: Meter) -> None:
        if endpoint.url == OPENAI and not endpoint.key:
            raise XaiError("There is no API key. Enter one, or set OPENAI_API_KEY.")
        if settings.spend_cap is not None and settings.price is None:
            raise XaiError("A spending cap needs the model's prices. Set them, per million tokens.")
        self.endpoint, self._settings, self._meter = endpoint, settings, meter
        self.model = settings.model.removeprefix(API_PREFIX).strip()
        self._sdk = openai.OpenAI(
            base_url=endpoint.url,
            api_key=endpoint.key or "none",
            timeout=settings.timeout,
            max_retries=0,
        )
        self._failures_in_a_row = 0

    def models(self) -> list[str]:
        try:
            return sorted(model.id for model in self._sdk.models.list())
        except openai.OpenAIError as error:
            raise self._explained(error) from None
        except (AttributeError, TypeError, ValueError):
            raise self._not_compatible() from None

    def complete(self, messages: Messages, options: dict[str, Any], halt: threading.Event) -> Reply:
        """Setting `halt` ends the retries."""

        def sleep(seconds: float) -> None:
            if halt.wait(seconds):
                raise ScoringError("The run ended before this text was scored.")

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_may_pass),
            wait=_wait,
            sleep=sleep,
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            reraise=True,
        )
        try:
            return retrying(self._once, messages, options)
        except openai.OpenAIError as error:
            self._failures_in_a_row += _may_pass(error)
            failure = self._explained(error)
        # Raised out here, so that the SDK's error, which holds the key, is not kept as context.
        raise failure

    def _once(self, messages: Messages, options: dict[str, Any]) -> Reply:
        price = self._settings.price
        longest = options.get("max_tokens") or options["max_completion_tokens"]
        sent = size_in_bytes(messages) + _SCAFFOLD_TOKENS + 8 * len(messages)
        usage = Usage.of(1, sent, longest, price)
        private = {"store": False} if self.endpoint.url == OPENAI else {}
        body: dict[str, Any] = {"model": self.model, "messages": messages, **options, **private}
        with self._meter.request(usage, self._settings.spend_cap) as charge:
            began = time.perf_counter()
            try:
                answer = self._sdk.chat.completions.create(**body)
            except openai.APIError as error:
                # A request that timed out or was cut off may still be billed.
                if isinstance(error, openai.APIStatusError) or _never_connected(error):
                    charge(Usage())
                raise
            except ValueError:
                raise self._not_compatible() from None
            if counted := getattr(answer, "usage", None):
                usage = Usage.of(1, counted.prompt_tokens, counted.completion_tokens, price)
            charge(usage)
        self._failures_in_a_row = 0
        if not getattr(answer, "choices", None):
            raise self._not_compatible()
        choice = answer.choices[0]
        _refuse_unfinished(choice)
        tokens = [
            Token(token.token, [(other.token, other.logprob) for other in token.top_logprobs or []])
            for token in (choice.logprobs and choice.logprobs.content) or []
        ]
        seconds = time.perf_counter() - began
        return Reply(choice.message.content or "", tokens, usage, seconds, answer.model or "")

    def _not_compatible(self) -> XaiError:
        return XaiError(f"{self.endpoint.url} does not answer as an OpenAI server does. Check it.")

    def _explained(self, error: openai.OpenAIError) -> XaiError:
        host, status = self.endpoint.host, getattr(error, "status_code", None)
        body = getattr(error, "body", None)
        said = body.get("message") or body if isinstance(body, dict) else body or error
        detail = self.endpoint.redacted(str(said))[:300]
        saved = "Finished calls are saved, so running again buys only the rest."
        if _out_of_quota(error):
            return XaiError(f"The account at {host} has no quota left. Add credit. {saved}")
        if status == 401:
            return XaiError(f"{host} did not accept the API key. Check it, and the address.")
        if status == 404:
            return XaiError(
                f"{host} has no model “{self.model}” at this address ({detail}). "
                "Check both; on Azure, give the deployment's name."
            )
        if getattr(error, "code", None) == "content_filter":
            return ScoringError(f"The content filter at {host} blocked this text.")
        if "context" in detail.lower() and status == 400:
            return ScoringError(f"The text is too long for this model ({detail}).")
        if not _may_pass(error):
            return Rejected(f"{host} rejected the request ({status}: {detail}).")
        if _never_connected(error):
            return XaiError(f"Cannot reach {host}. Check the address and the network. {saved}")
        problem = f"{host} kept failing ({status or 'no answer'}: {detail})."
        if self._failures_in_a_row >= _FAILURES_TO_GIVE_UP:
            return XaiError(f"{problem} Try later, or with fewer connections. {saved}")
        return ScoringError(problem)


def _refuse_unfinished(choice: Any) -> None:
    if refusal := getattr(choice.message, "refusal", None):
        raise ScoringError(f"The model refused: “{refusal[:120]}”")
    if choice.finish_reason == "content_filter":
        raise ScoringError("The server's content filter blocked the reply.")
    if choice.finish_reason == "length":
        raise ScoringError("The reply was cut off at its length limit. Raise the reply's tokens.")


def _out_of_quota(error: BaseException) -> bool:
    return "insufficient_quota" in (getattr(error, "type", None), getattr(error, "code", None))


def _never_connected(error: BaseException) -> bool:
    return type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout")


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, openai.APIStatusError):
        return (error.status_code in (408, 429) or error.status_code >= 500) and not _out_of_quota(
            error
        )
    return isinstance(error, openai.APIConnectionError)


def _wait(state: tenacity.RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    if error and _never_connected(error):
        return 0.3
    asked = (
        error.response.headers.get("retry-after", "")
        if isinstance(error, openai.APIStatusError)
        else ""
    )
    if asked.replace(".", "", 1).isdigit():
        return min(float(asked), _LONGEST_WAIT)
    return BACK_OFF(state)
