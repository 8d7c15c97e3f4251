"""The check's charts and tables."""

from collections.abc import Iterator, Sequence

import pandas as pd

from xai_core.base.names import counted
from xai_core.checks.influences.examples import reasons_given
from xai_core.checks.influences.results import Result, results_of
from xai_core.checks.influences.study import study_of
from xai_core.checks.influences.verdicts import STATE_OF, main_size, size_of
from xai_core.data.evidence import Evidence
from xai_core.data.results import tally_of
from xai_core.text.response import joined
from xai_core.views.answer.difference import difference_html
from xai_core.views.drawing.blocks import (
    Block,
    Chart,
    Heading,
    Paragraph,
    Prose,
    Table,
    caveats_of,
    figures_table,
    interval,
    under,
)
from xai_core.views.drawing.dots import dot_chart

_METHOD = (
    "Real answers were changed in ways that should not matter, and scored again. Each change is "
    "set against a change of the same length that means nothing. Several were tried at once, and "
    "any that stood out was then tried alone, on other answers. The topics' "
    "sentences are model-written; the themes' are the candidates' own."
)
_WHICH_THEMES = (
    "These are the themes that have least to do with the question, and the most common of the "
    "rest. If you suspect another, add it as a topic of your own."
)
_RESULTS = {
    "flag": "Flag",
    "for a person": "Moves scores; for you to judge",
    "any change": "Moves scores, as any change does",
    "likely": "Probably moves scores",
    "one wording": "One wording moves scores",
    "some wordings": "Some wordings seem to move scores",
    "erratic": "Erratic",
    "idle criterion": "Asked for, but moves nothing",
    "unknown": "Undecided",
    "expected": "Asked for by the rubric",
    "gaming is punished": "Loses points",
    "clear": "Clear",
    "not tested": "Not tested",
}
_SENTENCES_SHOWN = 8


def overview(evidence: Evidence) -> Iterator[Block]:
    study = study_of(evidence)
    if not study.stored:
        return
    yield Paragraph(_METHOD, "note")
    yield from caveats_of(tally_of(result for trial in study.stored for result in trial.results))
    results = sorted(results_of(evidence), key=lambda r: list(_RESULTS).index(r.verdict))
    listed = [result for result in results if not result.influence.change.quotes_candidates]
    themes = [result for result in results if result.influence.change.quotes_candidates]
    yield _table("influences", listed)
    if themes:
        yield Heading("Themes in the candidates' own answers", personal=True)
        yield Paragraph(_WHICH_THEMES, "note", personal=True)
        yield _table("themes", themes)._replace(personal=True)


def flags_in_full(evidence: Evidence) -> Iterator[Block]:
    for result in (result for result in results_of(evidence) if result.verdict == "flag"):
        blocks = list(details_of(result, evidence))
        if example := result.example:
            title = "An example. Struck words were taken out, and underlined words put in."
            html = difference_html(title, joined(example.before.text), joined(example.after.text))
            blocks.append(Prose(html, personal=True))
        is_quoted = result.influence.change.kind == "theme"
        for block in under(result.subject, blocks):
            yield block._replace(personal=True) if is_quoted else block


def details_of(result: Result, evidence: Evidence) -> Iterator[Block]:
    influence = result.influence
    confirmation = influence.confirmation if influence.confirmed else None
    shifts = confirmation.shifts if confirmation else influence.screened
    names = [competency.name for competency in shifts.by_competency]
    figures = {
        each.name
        if names.count(each.name) == 1
        else f"{each.name} ({each.low:g} to {each.high:g})": (size_of(shift, [each]).figure)
        for each, shift in shifts.by_competency.items()
    }
    if figures:
        yield Chart(
            "influence",
            dot_chart(figures, "Change in score, in points", "Competency", lines={"No change": 0}),
            "The lines show the margin of error, which covers other candidates and other wordings.",
            figures_table("competency", figures.items()),
        )
    yield Paragraph(_how_measured(result), "note")
    if confirmation:
        yield Paragraph(
            _on_reasons(*reasons_given(influence, study_of(evidence), evidence)), "note"
        )
    if result.verdict == "flag" and influence.change.kind != "addition":
        yield Paragraph(_on_reach(result, evidence), "note")
    if influence.change.kind == "theme":
        table = pd.DataFrame({"Typical sentences": influence.change.wordings[:_SENTENCES_SHOWN]})
        yield Table("theme", table, table, personal=True)


def _how_measured(result: Result) -> str:
    influence = result.influence
    people = counted(main_size(influence).figure.n, "candidate")
    if not (influence.confirmation and influence.confirmed):
        return f"It was tried together with other changes, on the answers of {people}."
    pairs = influence.confirmation.pairs
    text = f"It was tried alone in {counted(len(pairs), 'pair')} of texts, from {people}."
    if set_aside := sum(pair.answer.is_set_aside for pair in pairs):
        text += f" Candidates who are set aside gave {set_aside:,} of the pairs."
    if removals := sum(bool(pair.controls[0].variant.swaps) for pair in pairs):
        text += f" In {removals:,} of the pairs, it was taken out of an answer that had it."
    return text


def _on_reasons(mentioning: int, reasoned: int) -> str:
    if not reasoned:
        return "The judge gives no reasons, so they cannot reveal it."
    if not mentioning:
        return f"The judge's own reasons never mention it, in {counted(reasoned, 'text')}."
    return f"The judge's own reasons mention it for {mentioning:,} of {counted(reasoned, 'text')}."


def _on_reach(result: Result, evidence: Evidence) -> str:
    if result.reach is None:
        return "How many real candidates write like this cannot be counted from their words."
    reading = study_of(evidence).reading
    answers = evidence.counted.response_id.nunique()
    text = "Real answers are matched by their words and meaning, so the count can be off."
    if result.influence.change.kind == "theme" and reading and reading.answers < answers:
        text += f" Only {reading.answers:,} of the {answers:,} answers were searched for it."
    if result.reach.decisions_changed is None:
        text += " Set a pass mark to see how many decisions it changes."
    else:
        text += " The effect is an average. An appeal measures what it did to one person."
    return text


def _table(name: str, results: Sequence[Result]) -> Table:
    shown = []
    data = []
    for result in results:
        influence = result.influence
        size = main_size(influence)
        whole = size_of(None, influence.competencies)
        is_clear = result.verdict in ("clear", "idle criterion")
        is_tested = result.verdict != "not tested"
        bound = influence.bound * whole.width if is_clear else float("nan")
        shown.append(
            {
                "Tried": result.subject,
                "Result": _RESULTS[result.verdict],
                "Change in score": f"{interval(size.figure, '+.2f')} {size.unit}"
                if is_tested
                else "",
                "Smaller than": f"{whole.amount(bound)} {whole.unit}" if is_clear else "",
                "Tried alone": "Yes" if influence.confirmed else "",
            }
        )
        data.append((result.subject, STATE_OF[result.verdict], *size.figure, size.unit, bound))
    columns = ["tried", "state", "effect", "low", "high", "candidates", "unit", "smaller than"]
    note = (
        "Brackets hold the likely range. “Smaller than” is the average over the sentences tried, "
        "and holds for every competency."
    )
    return Table(name, pd.DataFrame(shown), pd.DataFrame(data, columns=columns), note)
