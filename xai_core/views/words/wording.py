"""Results in plain sentences."""

import numpy as np

from xai_core.attribution.explanation import Explanation
from xai_core.attribution.faithfulness_result import Faithfulness
from xai_core.attribution.methods import METHODS
from xai_core.attribution.rescoring import Rescored
from xai_core.base.names import model_title
from xai_core.scorers.api.forecast import Forecast
from xai_core.scorers.settings import DEFAULT_MODEL, ScorerSettings
from xai_core.scorers.spending import Usage, money

UNDEFINED = "undefined"
SMALL_KINDS = ("statements", "criteria")
_QUOTED_CHARACTERS = 60


def decimals(explanation: Explanation) -> int:
    return 1 if explanation.scale_width >= 20 else 3 if explanation.scale_width <= 1 else 2


def points(value: float, explanation: Explanation, *, sign: bool = False) -> str:
    digits = decimals(explanation)
    pattern = f"+z.{digits}f" if sign else f"z.{digits}f"
    return format(value, pattern).replace("-", "−")


def value_text(value: float, explanation: Explanation) -> str:
    return points(value, explanation, sign=True) if explanation.signed else f"{value:.1%}"


def quantity(explanation: Explanation) -> str:
    return "score" if explanation.target is None else f"probability of “{explanation.target}”"


def shortened(text: str, length: int = _QUOTED_CHARACTERS) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0] + "…"


def strongest(explanation: Explanation) -> tuple[int | None, int | None]:
    """The unit that clearly raised the score most, and the one that clearly lowered it most."""
    sure = explanation.tied_values * explanation.clear
    raising = int(sure.argmax()) if sure.max() > 0 else None
    lowering = int(sure.argmin()) if sure.min() < 0 else None
    return raising, lowering


def summary(explanation: Explanation) -> str:
    values = explanation.tied_values
    clear = explanation.clear

    def named(index: int | np.intp) -> str:
        text = shortened(explanation.texts[index]).rstrip(".,;:") or explanation.texts[index]
        return f"“{text}”"

    if not explanation.signed:
        return f"The model attended most to {named(values.argmax())}."
    unit = explanation.unit
    what = quantity(explanation)
    if not clear.any():
        return f"No {unit} clearly moved the {what}."
    raising, lowering = strongest(explanation)
    helped = f"No {unit} clearly raised the {what}"
    hurt = f"no {unit} clearly lowered it"
    if raising is not None:
        helped = f"{named(raising)} raised the {what} most"
    if lowering is not None:
        hurt = f"{named(lowering)} lowered it most"
    return f"{helped}, and {hurt}."


def scorer_name(settings: ScorerSettings) -> str:
    """For the middle of a sentence."""
    if settings.model == DEFAULT_MODEL:
        return "the built-in model, on this computer"
    return model_title(settings.model)


def provenance(explanation: Explanation) -> str:
    e = explanation
    method = f"{METHODS[e.method].title} over {len(e.spans)} {e.unit}s"
    if e.signed:
        method += ", unfinished" if not e.complete else ", exact" if e.exact else ", estimated"
    calls = f"{e.calls:,} calls"
    if e.repeats > 1:
        calls += f", {e.repeats} for each text"
    facts = [e.scorer.dimension, method, calls]
    if e.billed:
        facts.append(bill(e.billed))
    if "completeness_gap" in e.details:
        facts.append(f"completeness gap {e.details['completeness_gap']:.1%}")
    if e.masked:
        facts.append("masked")
    facts += [f"seed {e.seed}", e.scorer.title]
    if e.served:
        facts.append("answered as " + " and ".join(e.served))
    return " · ".join(filter(None, facts))


def reference_note(e: Explanation) -> str | None:
    if "reference_score" not in e.details:
        return None
    return (
        f"These values are measured from {points(e.details['reference_score'], e)}, the "
        f"{quantity(e)} with every word replaced by a neutral token."
    )


def notes(explanation: Explanation) -> list[str]:
    """What a reader needs beside the heatmap, short of a warning."""
    e = explanation
    classes = e.scorer.settings.get("classes count as") if e.target is None else None
    lines = [*e.notes, reference_note(e), classes and f"The classes count as: {classes}."]
    if e.method == "attention_rollout" and e.scorer.kind == "decoder":
        lines.append("In a chat model, rollout piles onto the first words, whatever they say.")
    return [note for note in lines if note]


def duration(seconds: float) -> str:
    return f"{max(1, round(seconds))} s" if seconds < 90 else f"{round(seconds / 60)} min"


def bill(usage: Usage) -> str:
    return f"{usage.requests:,} billed" + ("" if usage.cost is None else f" ({money(usage.cost)})")


def forecast(expected: Forecast) -> str:
    used = expected.usage
    cost = "no price set" if used.cost is None else money(used.cost)
    time = "up to a day a batch" if expected.seconds is None else duration(expected.seconds)
    text = (
        f"Expect up to {used.requests:,} calls: about {used.input_tokens:,} tokens sent and "
        f"{used.output_tokens:,} received, {cost}, {time}."
    )
    if expected.cap is None:
        return f"{text} There is no spending cap."
    used_how = "spent, or set aside for a batch" if expected.has_batch_out else "spent"
    spent = f", of which {money(expected.spent)} is {used_how}" if expected.spent else ""
    could_reach_cap = expected.spent + (used.cost or 0) > expected.cap
    over = " The run could stop there." if could_reach_cap else ""
    return f"{text} The cap is {money(expected.cap)}{spent}.{over}"


def scope_caveat(explanation: Explanation) -> str:
    if explanation.scorer.kind in SMALL_KINDS:
        return (
            "This small model follows the rubric only roughly. Use it to explore, "
            "and do not decide about people with it."
        )
    return (
        "This shows what moved this one judge. Another judge, or a person, may weigh the same "
        "words differently."
    )


def verdict(test: Faithfulness) -> str:
    if test.p_value is None:
        return f"No verdict. {test.undecided}"
    beaten = test.random_orders + 1 - round(test.p_value * (test.random_orders + 1))
    opening = "beats chance" if test.beats_chance else "does not clearly beat chance"
    return (
        f"The explanation {opening}. Taking the parts out in its order did better than "
        f"{beaten} of {test.random_orders} random orders."
    )


def rescored(edit: Rescored, e: Explanation) -> str:
    """To follow the new score."""
    if edit.margin is None:
        # Of the rounded scores, so that the three numbers on the page add up.
        shown = round(edit.score, decimals(e)) - round(e.score, decimals(e))
        return f"({points(shown, e, sign=True)})"
    change = points(edit.change, e, sign=True)
    low = points(edit.change - edit.margin, e, sign=True)
    high = points(edit.change + edit.margin, e, sign=True)
    doubt = "" if abs(edit.change) > edit.margin else " That may be chance."
    return (
        f"on average, over {edit.draws} new calls for each text. That is a change of {change}, "
        f"likely between {low} and {high}.{doubt}"
    )
