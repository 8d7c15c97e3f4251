"""Where a scorer and the experts part, in words, tables and examples."""

from collections.abc import Iterator

import pandas as pd

from xai_core.base.names import counted
from xai_core.checks.experts.partings import Parting, Partings
from xai_core.checks.experts.themes import MarkedSentence, MarkedTheme, Verdict
from xai_core.views.answer.consensus import marks_beside_heatmap
from xai_core.views.drawing.blocks import (
    Block,
    Heading,
    Paragraph,
    Prose,
    Table,
    figures_table,
    interval,
    number,
)
from xai_core.views.words.phrases import likely_range

_EXAMPLES = 3
_VERDICTS: dict[Verdict, str] = {
    "flag": "They differ",
    "lead": "They may differ",
    "undecided": "Not known",
    "clear": "They agree",
}


def said_of(parting: Parting, marker: str, name: str) -> str:
    """`marker` is the word for one of those who marked, and `name` stands for the theme."""
    theme = parting.judged.theme
    is_proven = parting.judged.verdict == "flag"
    among = f"{likely_range(theme.effect, '+.2f')}; {counted(theme.effect.n, 'candidate')}"
    if isinstance(theme, MarkedTheme):
        verb = "goes against" if theme.effect.high < 0 else "ignores"
        doubt = verb if is_proven else "may ignore"
        return (
            f"the judge {doubt} sentences like {name}, which the {marker}s marked: each is worth "
            f"{number(theme.effect.value, '+.2f')} points to it ({among}), and other marked "
            f"sentences {number(theme.others.value, '+.2f')}"
        )
    verb = "penalise" if theme.effect.value < 0 else "reward"
    claim = f"{verb}s" if is_proven else f"may {verb}"
    return (
        f"the judge {claim} sentences like {name}, which no {marker} "
        f"marked: each moves its score by {number(theme.effect.value, '+.2f')} points ({among})"
    )


def advice_on(parting: Parting) -> str:
    if parting.is_unmarked:
        return (
            "Read the examples. If such sentences should not count, have the next review test "
            "them in other candidates' answers."
        )
    if parting.judged.verdict == "flag":
        return "Read the examples. If the marks are right, say so in the rubric or the prompt."
    return "Read the examples. More marked answers would decide it."


def examples_of(parting: Parting, partings: Partings) -> Iterator[Block]:
    """The most typical sentences, each in its answer, with the marks beside the heatmap."""
    one_each: dict[str, MarkedSentence] = {}
    for sentence in parting.shown:
        one_each.setdefault(sentence.candidate, sentence)
    for sentence in list(one_each.values())[:_EXAMPLES]:
        yield Paragraph(
            f"Candidate {sentence.candidate}: “{sentence.text}” Marked by {sentence.markers} of "
            f"{sentence.readers}. It moves the score by {number(sentence.effect, '+.2f')}.",
            personal=True,
        )
        marked, heatmap = partings.compared[sentence.place.response_id]
        yield Prose(marks_beside_heatmap(marked, heatmap), personal=True)


def themes_table(partings: Partings) -> Iterator[Block]:
    if not partings.themes:
        return
    order = list(_VERDICTS)
    themes = sorted(partings.themes, key=lambda parting: order.index(parting.judged.verdict))
    shown = pd.DataFrame(
        {
            "Sentences like": parting.name,
            "Marked": "Seldom" if parting.is_unmarked else "Usually",
            "Candidates": parting.judged.theme.effect.n,
            "Points from the judge": interval(parting.judged.theme.effect, "+.2f"),
            "Scorer and marks": _VERDICTS[parting.judged.verdict],
        }
        for parting in themes
    )
    figures = ((parting.name, parting.judged.theme.effect) for parting in themes)
    note = (
        "Points show how much a sentence adds to the score. For marked sentences, a plus means "
        "that it moves the score the way that the marks say."
    )
    yield Table("themes", shown, figures_table("sentences like", figures), note, personal=True)


def partings_section(partings: Partings) -> Iterator[Block]:
    if partings.themes:
        yield Heading("Where do the judge and the marks differ?", personal=True)
    yield from themes_table(partings)
    for parting in partings.themes:
        if parting.is_finding:
            yield Heading(f"Sentences like {parting.name}", personal=True)
            yield from examples_of(parting, partings)
