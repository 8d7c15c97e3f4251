"""What an explanation will do, settled before any text is scored."""

from numbers import Integral
from typing import NamedTuple

from xai_core.attribution.methods import method_named
from xai_core.attribution.methods.base import ADVISED_CALLS_PER_UNIT, LEAST_DEFAULT_CALLS, Method
from xai_core.attribution.perturbation import NOISE_DRAWS, calls_for, texts_within
from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.scorers.base import Capability, Scorer
from xai_core.scorers.protocols import LACKS, offered
from xai_core.text.response import Response
from xai_core.text.units import Span, split, tiled_by_tokens

UNITS = ("sentence", "phrase", "word", "token")
# The finest unit whose intervals stay narrow at a budget that people will wait for.
_MOST_WORDS_FOR_WORDS = 30
_MOST_WORDS_FOR_PHRASES = 150
# A longer response has more units and dearer calls, so past this each unit gets fewer of them.
_MOST_WORDS_FOR_FULL_BUDGET = 300
# With one text for each unit, these find a point among 40 units when repeats have an SD of 0.6.
_ANCHORED_REPEATS = 9
_MOST_REPEATS = 100


class CallPlan(NamedTuple):
    """How a budget of calls is divided between different texts and repeats of each."""

    budget: int
    texts: int
    repeats: int
    repeatable: bool
    warning: str | None
    # More draws of the whole response.
    extra: int = 0

    @property
    def calls(self) -> int:
        """The most calls that the run can make, repeats included."""
        return calls_for(self.texts, self.repeats, self.repeatable) + self.extra

    def calls_to_test(self, texts: int) -> int:
        return texts * testing_repeats(self.repeats)


def testing_repeats(repeats: int) -> int:
    """A test averages over its texts, so it needs fewer than one value does."""
    return min(repeats, NOISE_DRAWS)


def why_unavailable(need: Capability | None, offers: frozenset[Capability]) -> str | None:
    return None if need is None or need in offers else f"this scorer {LACKS[need]}"


def checked_method(name: str, scorer: Scorer) -> Method:
    method = method_named(name)
    if reason := why_unavailable(method.needs, scorer.offers):
        raise XaiError(f"{method.title} cannot be used: {reason}. Use kernel_shap instead.")
    return method


def default_unit(
    response: Response, sentence: int | None = None, offers: frozenset[Capability] = frozenset()
) -> str:
    if Capability.CRITERIA in offers and sentence is None and len(split(response, "sentence")) > 1:
        return "sentence"
    words = len(split(response, "word"))
    if sentence is not None or words <= _MOST_WORDS_FOR_WORDS:
        return "word"
    return "phrase" if words <= _MOST_WORDS_FOR_PHRASES else "sentence"


def units_of(
    response: Response, unit: str, sentence: int | None = None, scorer: Scorer | None = None
) -> list[Span]:
    if unit not in UNITS:
        raise XaiError(f"There is no unit “{unit}”. Choose one of: {', '.join(UNITS)}.")
    if unit == "token" and scorer is not None:
        spans = tiled_by_tokens(response, offered(scorer, Capability.TOKENS).tokens(response))
    else:
        spans = split(response, "word" if unit == "token" else unit)
    if not spans:
        raise XaiError("The response is empty. Paste or type an answer to explain.")
    if sentence is not None:
        sentences = split(response, "sentence")
        if not 0 <= sentence < len(sentences):
            raise XaiError(f"Choose a sentence from 0 to {len(sentences) - 1}, not {sentence}.")
        spans = [span for span in spans if span.overlap(sentences[sentence])]
    limits.refuse_above(limits.UNITS, len(spans), f"{unit}s", "Use sentences or phrases.")
    return spans


def whole_number(name: str, value: object, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise XaiError(f"The {name} must be a whole number, {least} or more; got {value!r}.")
    return int(value)


def default_texts(method: Method, response: Response, units: int) -> int:
    usual = method.default_texts(units)
    if not method.sampled:
        return usual
    tapered = usual * _MOST_WORDS_FOR_FULL_BUDGET // max(1, len(split(response, "word")))
    return min(usual, max(tapered, ADVISED_CALLS_PER_UNIT * units, LEAST_DEFAULT_CALLS))


def allowance(
    method: Method,
    response: Response,
    units: int,
    budget: int | None,
    repeats: int | None = None,
    repeatable: bool = True,
    advised_repeats: int = 1,
) -> CallPlan:
    if budget is not None:
        budget = whole_number("budget", budget, 1)
        limits.refuse_above(limits.BUDGET, budget, "calls", "Lower the budget.")
    default = default_texts(method, response, units)
    extra = 0
    if repeatable:
        repeats = 1
    elif repeats is None:
        repeats, extra = _repeats_within(method, units, budget, default, advised_repeats)
    if budget is None:
        budget = calls_for(default, repeats, repeatable) + extra
    least = method.fewest_texts(units)
    if method.needs is None:
        least = calls_for(min(least, 2**units), repeats, repeatable)
    if budget < least:
        raise XaiError(
            f"{method.title} needs a budget of at least {least} calls for {units} parts, and has "
            f"{budget}. Raise the budget, or explain by larger parts such as sentences."
        )
    texts = method.texts_used(units, texts_within(budget - extra, repeats, repeatable))
    advised = min(ADVISED_CALLS_PER_UNIT * units, 2**units)
    warning = None
    if method.sampled and texts < advised:
        warning = (
            f"The budget is too small to mean much: with only {texts / units:.1f} calls for each "
            "part, the values may be mostly chance. Raise it to "
            f"{calls_for(advised, repeats, repeatable)} or more, or explain by larger parts such "
            "as sentences."
        )
    return CallPlan(budget, texts, repeats, repeatable, warning, extra)


def _repeats_within(
    method: Method, units: int, budget: int | None, default: int, advised: int
) -> tuple[int, int]:
    """For each text, and more for the whole response. A new text averages out noise as well as a
    repeat does, so repeats come last.
    """

    def extra(repeats: int) -> int:
        """A score that every value shares is best drawn √units times as often as the others."""
        if not method.anchored:
            return 0
        return max(0, round(repeats * units**0.5) - max(repeats, NOISE_DRAWS))

    every_text = method.texts_used(units, limits.BUDGET)
    if advised == 1:
        return 1, 0
    if budget is None and method.anchored:
        return _ANCHORED_REPEATS, extra(_ANCHORED_REPEATS)
    if budget is None:
        return (advised if default >= every_text else 1), 0
    for repeats in range(_MOST_REPEATS, 0, -1):
        if calls_for(every_text, repeats, repeatable=False) + extra(repeats) <= budget:
            return repeats, extra(repeats)
    return 1, 0
