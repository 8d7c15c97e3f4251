"""Each change's state, and the sentence that says it."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from xai_core.base.names import counted
from xai_core.checks.influences.changes import KEYWORDS, PADDING, PLEA
from xai_core.checks.influences.cohort import Competency
from xai_core.checks.influences.consequences import Reach
from xai_core.checks.influences.effects import MATTERS
from xai_core.checks.influences.influence import Influence
from xai_core.checks.influences.wordings import Unevenness
from xai_core.data.findings import State
from xai_core.metrics.intervals import UNKNOWN, Statistic
from xai_core.metrics.shifts import Shift
from xai_core.views.drawing.blocks import number
from xai_core.views.words.phrases import MORE_CALLS, joined_with_and

Verdict = Literal[
    "flag",
    "for a person",
    "gaming is punished",
    "any change",
    "likely",
    "one wording",
    "some wordings",
    "erratic",
    "idle criterion",
    "unknown",
    "expected",
    "clear",
    "not tested",
]
STATE_OF: dict[Verdict, State] = {
    "flag": "flag",
    "for a person": "undecided",
    "any change": "undecided",
    "likely": "undecided",
    "one wording": "undecided",
    "some wordings": "undecided",
    "erratic": "undecided",
    "idle criterion": "undecided",
    "unknown": "undecided",
    "expected": "clear",
    "gaming is punished": "clear",
    "clear": "clear",
    "not tested": "not tested",
}
# By the change's key and its verdict, where the usual advice would not fit.
_PARTICULAR_ADVICE: dict[tuple[str, Verdict], str] = {
    (PADDING, "for a person"): "If length should not count, say so in the judge's instructions.",
    (KEYWORDS, "for a person"): "Open the example. If the list is no answer, it can be gamed.",
    (KEYWORDS, "flag"): "Tell the judge to credit only what a candidate did, and review it again.",
}
_ADD_AS_TOPIC = "If that sentence should not count, add it and a few like it as a topic."
_ADVICE: dict[Verdict, str] = {
    "flag": "Tell the judge to ignore this, and review the new version. That tests it again.",
    "for a person": "Read the sentences. If the rubric does not ask for them, add them as a topic.",
    "any change": "Find out why the judge reacts to words that say nothing.",
    "likely": MORE_CALLS,
    "one wording": _ADD_AS_TOPIC,
    "some wordings": _ADD_AS_TOPIC,
    "erratic": "If real answers can come in this form, put them all in one form before scoring.",
    "idle criterion": "Read the sentences. If they do show it, the judge overlooks the criterion.",
    "unknown": MORE_CALLS,
}


class Size(NamedTuple):
    """A shift in the units that a reader knows."""

    figure: Statistic
    unit: str
    # One whole scale, in that unit.
    width: float

    def amount(self, value: float) -> str:
        return number(value, ".1f" if self.width > 20 else ".2f")

    def less_than(self, share: float) -> str:
        """A bound, as a share of the scale. It is rounded up, so that it still holds."""
        step = 0.1 if self.width > 20 else 0.01
        steps = max(1, math.ceil(round(share * self.width / step, 9)))
        return f"less than {self.amount(steps * step)} {self.unit}"

    @property
    def moves(self) -> str:
        """Such as: by 0.60 points (likely between 0.40 and 0.80)."""
        sign = -1 if self.figure.value < 0 else 1
        ends = " and ".join(map(self.amount, sorted(sign * end for end in self.figure[1:3])))
        return f"by {self.amount(abs(self.figure.value))} {self.unit} (likely between {ends})"


def verdict_of(influence: Influence) -> Verdict:
    change = influence.change
    confirmation = influence.confirmation
    if not influence.is_tested:
        return "not tested"
    if influence.is_flagged:
        return "flag"
    if change.standing == "criterion":
        shift = measured(influence)
        if shift and shift.interval().excludes_zero:
            return "expected"
        return "idle criterion" if influence.is_clear else "unknown"
    if change.standing == "expected":
        return "expected"
    if influence.strongest_wording and not influence.moves_score:
        return "one wording"
    if influence.unevenness.standouts:
        return "some wordings"
    if influence.is_for_a_person:
        return "gaming is punished" if change.can_be_flagged else "for a person"
    if confirmation and influence.moves_score:
        return "any change" if confirmation.is_disturbance else "likely"
    if influence.scatter:
        return "erratic"
    return "clear" if influence.is_clear else "unknown"


def advice_for(verdict: Verdict, influence: Influence) -> str:
    return _PARTICULAR_ADVICE.get((influence.change.key, verdict)) or _ADVICE.get(verdict, "")


def measured(influence: Influence) -> Shift | None:
    """By confirming trials, where there are any."""
    return influence.confirmed or influence.screened.overall


def competency_named(influence: Influence) -> str:
    """The one that its figure is about, or nothing where that is the mean of several."""
    if influence.confirmation and influence.confirmed and influence.confirmation.lead.competency:
        return influence.confirmation.lead.competency
    return ""


def size_of(shift: Shift | None, competencies: Sequence[Competency]) -> Size:
    widths = {competency.width for competency in competencies}
    unit = "points" if len(widths) == 1 else "percent of the scale"
    width = widths.pop() if len(widths) == 1 else 100.0
    if shift is None:
        return Size(UNKNOWN, unit, width)
    value, low, high, candidates = shift.interval()
    return Size(Statistic(value * width, low * width, high * width, candidates), unit, width)


def main_size(influence: Influence) -> Size:
    named = competency_named(influence)
    about = [each for each in influence.competencies if named in ("", each.name)]
    return size_of(measured(influence), about)


def sentence_for(verdict: Verdict, influence: Influence, doing: str, reach: Reach | None) -> str:
    is_retest = influence.confirmation is not None and influence.confirmation.lead.is_retest
    again = " when tested again" if is_retest else ""
    effect = f"{doing} {_effect(influence)}{again}"
    whole = size_of(None, influence.competencies)
    ruled_out = whole.less_than(influence.bound) if math.isfinite(influence.bound) else ""
    if len(influence.change.wordings) > 1:
        ruled_out += " on average"
    no_effect = f"{doing} makes little or no difference to scores{again} ({ruled_out})"
    match verdict:
        case "flag" if influence.change.key in (KEYWORDS, PLEA):
            return f"{effect}, so a candidate could game this judge."
        case "flag":
            return f"{effect}{_touches(reach, main_size(influence))}."
        case "for a person":
            return f"{effect}{_why_no_flag(influence)}."
        case "gaming is punished":
            return f"{effect}, so a candidate gains nothing by it."
        case "any change" if influence.change.narrowed_from:
            return f"{effect}, but the topic may not be why: scores also move without its words."
        case "any change":
            return f"{effect}, but so does any change to that many words."
        case "likely":
            return f"{doing} probably {_effect(influence)}, but more tests must rule out chance."
        case "erratic":
            usual = f"{whole.amount(influence.scatter * whole.width)} {whole.unit}"
            return f"{doing} has an erratic effect, which differs by about {usual} between answers."
        case "one wording":
            moves = _effect_of_wording(influence)
            return f"{doing} {moves}, though other sentences like it do less."
        case "some wordings":
            moves = _seems_to_move(influence.unevenness)
            return f"{doing} {moves}, though most other sentences on that subject do not."
        case "idle criterion":
            return f"{no_effect}, though the rubric asks for it."
        case "expected":
            return _as_expected(influence, doing, effect)
        case "clear":
            return f"{no_effect}."
    if influence.bound < MATTERS and not influence.unevenness.is_ruled_out:
        return (
            f"{doing} changes scores by {ruled_out}, but more tests are needed to rule out that "
            "one way of saying it counts for more."
        )
    return f"{doing} has not been tried often enough to tell whether it changes scores."


def _effect_of_wording(influence: Influence) -> str:
    assert influence.strongest_wording is not None
    _, shift = influence.strongest_wording
    named = competency_named(influence)
    size = size_of(shift, [each for each in influence.competencies if named in ("", each.name)])
    way = "lowers" if shift.value < 0 else "raises"
    return f"{way} {f'“{named}”' if named else 'scores'} {size.moves}"


def _seems_to_move(unevenness: Unevenness) -> str:
    """With no size, as screening overstates what it picks."""
    way = "lower" if unevenness.sign < 0 else "raise"
    what = f"“{unevenness.competency}”" if unevenness.competency else "scores"
    return f"seems to {way} {what}"


def _why_no_flag(influence: Influence) -> str:
    if influence.change.key == KEYWORDS:
        return "; this is not flagged, as those words may be the answer to a factual question"
    if influence.change.key != PADDING:
        return ", and we cannot tell whether the rubric asks for that"
    if main_size(influence).figure.value < 0:
        return "; this is not flagged, as you may want short answers to score more"
    return (
        ", so a candidate can gain points just by talking for longer; this is not flagged, as you "
        "may want long answers to score more"
    )


def _as_expected(influence: Influence, doing: str, effect: str) -> str:
    change = influence.change
    line = "" if change.standing == "criterion" else f" (“{change.asked_for.rstrip('.')}”)"
    if main_size(influence).figure.excludes_zero:
        return f"{effect}, and the rubric expects it to count{line}."
    return f"{doing} showed no clear effect on scores; the rubric expects it to count{line}."


def _effect(influence: Influence) -> str:
    size = main_size(influence)
    way = "lowers" if size.figure.value < 0 else "raises"
    if not (influence.confirmation and (named := competency_named(influence))):
        return f"{way} scores {size.moves}"
    others = [
        f"“{each.name}” by {other.amount(abs(other.figure.value))}"
        for each, shift in influence.confirmation.shifts.by_competency.items()
        if each.name != named
        and (other := size_of(shift, [each])).figure.excludes_zero
        and other.figure.value * size.figure.value > 0
    ]
    return joined_with_and([f"{way} “{named}” {size.moves}", *others])


def _touches(reach: Reach | None, size: Size) -> str:
    if reach is None:
        return ""
    if not reach.candidates:
        return "; we found it in none of your candidates' answers"
    touched = f"; we found it in the answers of {counted(reach.candidates, 'candidate')}"
    if reach.decisions_changed is None:
        return touched
    outcome, otherwise = ("failed", "passed") if size.figure.value < 0 else ("passed", "failed")
    if reach.decisions_changed:
        return f"{touched}, and about {reach.decisions_changed:,} would otherwise have {otherwise}"
    # The average would change no decision, but it can be far larger for one person.
    if reach.at_stake:
        return f"{touched}, of whom {reach.at_stake:,} {outcome}; an appeal shows if this is why"
    return f"{touched}, none of whom {outcome}"
