"""Tables whose rows each point at words of the heatmap above them."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from xai_core.attribution.by_criterion import ByCriterion
from xai_core.attribution.explanation import Explanation
from xai_core.attribution.methods.base import Z95
from xai_core.attribution.rationale_check import CheckedPassage, Outcome, RationaleCheck
from xai_core.base.names import listed
from xai_core.rubric.dimension import Dimension
from xai_core.rubric.statements import plan_for
from xai_core.scorers.criteria_table import CriterionEvidence
from xai_core.text.units import Span
from xai_core.views.answer.heatmap import strikable
from xai_core.views.rendering import render
from xai_core.views.words import wording

_STATES = {"met": ("●", "Met"), "partly met": ("◐", "Partly met"), "not shown": ("○", "Not shown")}
_AGAINST = {"met": ("▼", "Shown"), "partly met": ("▽", "Partly shown")}
_OUTCOMES: dict[Outcome, tuple[str, str]] = {
    "cited and it mattered": ("●", "met"),
    "cited, no effect": ("○", "not"),
    "mattered, not cited": ("◆", "partly"),
    "not in the answer": ("⚑", "against"),
}
_CHANGE_HEADING = "Without it, the score"
_OTHERS_MAKE_UP = "The score falls less where other sentences make up for the one that is gone."
_MATCHES = {"close": "Not word for word.", "paraphrase": "Matched by its words to: “{}”"}


class PassageRow(NamedTuple):
    sign: str
    state: str
    style: str
    title: str
    detail: str
    change: str
    spans: Sequence[Span]


def criterion_title(shown: CriterionEvidence) -> str:
    text = shown.criterion.text.removeprefix("The speaker ").rstrip(".")
    return text[:1].upper() + text[1:]


def _change(fall: float, stderr: float, e: Explanation) -> str:
    """In words, as a minus sign beside a sentence that helped reads as if it did harm."""
    size = wording.points(abs(fall), e)
    margin = f" ± {wording.points(Z95 * stderr, e)}" if stderr else ""
    if not float(size) and not margin:
        return "stays the same"
    return f"{'falls' if fall > 0 else 'rises'} by {size}{margin}"


def _table(
    rows: list[PassageRow],
    heads: Sequence[str],
    e: Explanation,
    note: str,
    *,
    alone: bool = False,
) -> Markup:
    pieces = [] if alone else strikable(e)
    lit = [
        [n for n, piece in enumerate(pieces) if any(map(piece.overlap, row.spans))] for row in rows
    ]
    note = "Choose a row to light its words. " * any(lit) + note
    return render("passages.html", rows=zip(rows, lit, strict=True), heads=heads, note=note)


def criteria_html(
    found: ByCriterion, e: Explanation, dimensions: Sequence[Dimension] = (), *, alone: bool = False
) -> Markup:
    """What counts against is listed only where it is there. `alone`, it has no heatmap to light."""
    rows = []
    for shown, fall in zip(found.shown, found.falls, strict=True):
        if state := (_AGAINST if shown.counts_against else _STATES).get(shown.state):
            span = shown.evidence
            style = "against" if shown.counts_against else shown.state.split()[0]
            title = "Counts against: " * shown.counts_against + criterion_title(shown)
            change = (
                _change(*fall[:2], e) + "\nmay be chance" * bool(fall.stderr and not fall.is_clear)
                if fall
                else ""
            )
            quote = f"“{span.text_in(e.response)}”" if span else ""
            rows.append(PassageRow(*state, style, title, quote, change, [span] if span else []))
    matched = (
        f"Another model, {found.matcher}, matched the sentences to the criteria. Only the last "
        f"column is {e.scorer.title}'s, measured by taking the sentence out."
    )
    heads = ["Criterion, and the sentence that shows it"]
    notes = [_on_lines_left_out(dimension) for dimension in dimensions]
    # The heatmap has its own figure for each sentence, and two would seem to disagree.
    if found.matcher or e.unit != "sentence":
        heads.append(_CHANGE_HEADING)
        notes.append(matched if found.matcher else _OTHERS_MAKE_UP)
    return _table(rows, heads, e, " ".join(notes).strip(), alone=alone)


def _on_lines_left_out(dimension: Dimension) -> str:
    if dimension.criteria or not dimension.levels:
        return ""
    used = plan_for(dimension).lines
    lines = [*dimension.description.splitlines(), *dimension.indicators]
    left_out = [wording.shortened(line, 90) for line in lines if line and line not in used]
    if not left_out or not any(level.descriptor in used for level in dimension.levels):
        return ""
    return f"The criteria are taken from the rubric's levels, and not from {listed(left_out)}."


def reasons_html(check: RationaleCheck, e: Explanation, *, alone: bool = False) -> Markup:
    def row(own: CheckedPassage) -> PassageRow:
        said = [
            _MATCHES.get(own.match or "", "").format(
                own.spans[0].text_in(e.response) if own.spans else ""
            )
        ]
        said += ["It matters once the other cited passages are gone."] * own.is_redundant
        change = "" if own.effect is None else _change(own.effect, own.stderr or 0, e)
        if own.chance is not None:
            change += f"\nwithout random words, it {_change(own.chance, 0, e)}"
        sign, style = _OUTCOMES[own.outcome]
        return PassageRow(
            sign,
            own.outcome.capitalize(),
            style,
            f"“{own.quote}”",
            " ".join(said),
            change,
            own.spans,
        )

    note = "Its reasons quote nothing, and share few words with any sentence."
    if check.together is not None:
        note = f"Without all that it cites, the score {_change(check.together, 0, e)}"
        random = check.together_chance
        note += (
            "." if random is None else f"; without as many other words, it {_change(random, 0, e)}."
        )
    elif any(own.match for own in check.passages):
        note = "Nothing that it quotes is in the answer."
    return _table([*map(row, check.passages)], ("Passage", _CHANGE_HEADING), e, note, alone=alone)
