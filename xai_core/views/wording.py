"""Results in plain sentences."""

import numpy as np
from numpy.typing import NDArray

from xai_core.explanation import Explanation
from xai_core.methods import METHODS
from xai_core.metrics.faithfulness_result import Faithfulness

_QUOTED_CHARACTERS = 60


def scale_width(explanation: Explanation) -> float:
    if explanation.scale:
        return explanation.scale[1] - explanation.scale[0]
    return max(abs(explanation.score), abs(explanation.baseline)) or 1.0


def decimals(explanation: Explanation) -> int:
    return 1 if scale_width(explanation) >= 20 else 3 if scale_width(explanation) <= 1 else 2


def points(value: float, explanation: Explanation, *, sign: bool = False) -> str:
    digits = decimals(explanation)
    return f"{round(value, digits) + 0.0:{'+' * sign}.{digits}f}".replace("-", "−")


def value_text(value: float, explanation: Explanation) -> str:
    return points(value, explanation, sign=True) if explanation.signed else f"{value:.1%}"


def quantity(explanation: Explanation) -> str:
    return "score" if explanation.target is None else f"probability of “{explanation.target}”"


def is_clear(explanation: Explanation) -> NDArray[np.bool_]:
    """Which units are told apart from zero. Where there are no intervals, all that are not zero."""
    margins = explanation.margins
    return np.asarray(np.abs(explanation.values) > (1e-9 if margins is None else margins + 1e-9))


def shortened(text: str, length: int = _QUOTED_CHARACTERS) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0] + "…"


def summary(explanation: Explanation) -> str:
    values, clear = np.array(explanation.values), is_clear(explanation)

    def named(index: np.intp) -> str:
        text = shortened(explanation.texts[index]).rstrip(".,;:") or explanation.texts[index]
        return f"“{text}” ({value_text(values[index], explanation)})"

    if not explanation.signed:
        return f"The model attended most to {named(values.argmax())}."
    unit, what = explanation.unit, quantity(explanation)
    if not clear.any():
        return f"No {unit} clearly moved the {what}."
    sure = values * clear
    helped = f"No {unit} clearly raised the {what}"
    hurt = f"no {unit} clearly lowered it"
    if sure.max() > 0:
        helped = f"{named(sure.argmax())} raised the {what} most"
    if sure.min() < 0:
        hurt = f"{named(sure.argmin())} lowered it most"
    return f"{helped}, and {hurt}."


def provenance(explanation: Explanation) -> str:
    e = explanation
    state = "unfinished" if not e.complete else "exact" if e.exact else "estimated"
    return (
        f"{METHODS[e.method].title} over {len(e.spans)} {e.unit}s, {state} · {e.calls:,} calls · "
        f"seed {e.seed} · {e.scorer.name}"
    )


def scope_caveat(explanation: Explanation) -> str:
    caveat = (
        f"This explains {explanation.scorer.name} only. "
        "Another model, or a person, may weigh the same words differently."
    )
    if explanation.scorer.kind == "statements":
        caveat += (
            " It is a small, uncalibrated model for exploring: it ranks what answers say, roughly, "
            "cannot judge how well they are written, and its numbers do not match the rubric's "
            "levels. Do not decide about people with it."
        )
    return caveat


def verdict(test: Faithfulness) -> str:
    if test.p_value is None:
        return f"No verdict. {test.undecided}"
    beaten = test.random_orders + 1 - round(test.p_value * (test.random_orders + 1))
    counted = f"{beaten} of {test.random_orders} random orders (p = {test.p_value:.3f})"
    if test.beats_chance:
        return f"The explanation beats chance. Its order did better than {counted}."
    return f"The explanation does not clearly beat chance. Its order did better than {counted}."
