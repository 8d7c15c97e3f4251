"""What a scorer rewards across a cohort, and how faithful those explanations are."""

from collections.abc import Iterator

import pandas as pd

from xai_core.analysis.findings import Rewarded, Tested
from xai_core.base.errors import XaiError
from xai_core.base.names import counted
from xai_core.metrics.rewards import FEWEST_CANDIDATES, Term
from xai_core.views.agreement import title_of
from xai_core.views.blocks import (
    Block,
    Chart,
    Heading,
    Say,
    Table,
    caveats_of,
    figures_table,
    interval,
    number,
    section,
)
from xai_core.views.charts import Bar, as_label, bar_chart

_EACH_WAY = 8
_ON_SURVEYS = (
    "A survey scores each response with a random quarter of its words left out. An effect is the "
    "fall in score when every use of the word goes as well."
)


@section
def rewards_section(rewarded: Rewarded | None) -> Iterator[Block]:
    if rewarded is None:
        raise XaiError("Not run: no response has been surveyed or explained word by word.")
    method, found, basis = rewarded
    yield from caveats_of(basis)
    # The surest come first, so that one wild value in a rare word does not lead.
    sure = [term for term in found.terms if term.clear]
    up = sorted((t for t in sure if t.mean.value > 0), key=lambda t: -t.mean.low)
    down = sorted((t for t in sure if t.mean.value < 0), key=lambda t: t.mean.high)
    terms = sorted(up[:_EACH_WAY] + down[:_EACH_WAY], key=lambda term: -term.mean.value)
    how = f"explained by {title_of(method)}" if method else "surveyed"
    yield Say(
        f"This is from {counted(found.responses, 'response')}, {how}. Of "
        f"{len(found.terms):,} words{' and phrases' * bool(method)} used by {FEWEST_CANDIDATES} "
        f"or more candidates, {len(sure) or 'none'} had an effect that stands out from chance."
    )
    if terms:
        data = figures_table("term", ((term.text, term.mean) for term in found.terms))
        data["clear"] = [term.clear for term in found.terms]
        yield Chart(
            "rewarded-words",
            bar_chart([_bar(term) for term in terms[::-1]], "Mean effect on the score", "Words"),
            "To the right, words that raise scores. Whiskers are 95% intervals over candidates. "
            "Only effects beyond chance, given how many words were tried, are drawn.",
            data,
        )
        shown = pd.DataFrame(
            {
                "Words": term.text,
                "Mean effect": interval(term.mean, "+.2f"),
                "Candidates": term.mean.n,
                "In context": "\n".join(
                    f"{e.key}: {e.before} [{e.text}] {e.after}" for e in term.examples[:2]
                ),
            }
            for term in terms
        )
        yield Table("words-in-context", shown, shown, personal=True)
    elif found.terms:
        yield Say("More calls, or more candidates, could show smaller effects.", "note")
    if method is None:
        yield Say(_ON_SURVEYS, "note")
        return
    yield Heading("How much falls on words that carry no content?")
    shown = pd.DataFrame(
        {
            "Kind": share.name,
            "Share of all attribution": interval(share.of_attribution, ".0%"),
            "Share of all words": number(share.of_words, ".0%"),
        }
        for share in found.shares
    )
    data = figures_table("kind", ((share.name, share.of_attribution) for share in found.shares))
    note = "By English word lists. Names are common first names only."
    yield Table("attribution-shares", shown, data, note)


def _bar(term: Term) -> Bar:
    mean = term.mean
    label = f"{as_label(term.text)} ({mean.n})"
    return Bar(label, mean.value, mean.high - mean.value, term.clear, interval(mean, "+.2f"))


@section
def faithfulness_section(tested: list[Tested]) -> Iterator[Block]:
    if not tested:
        raise XaiError("Not run: no explanation has had a deletion test.")
    for found in tested:
        named_as = f"{title_of(found.spec.method)}: " * (len(tested) > 1)
        yield from (say._replace(text=named_as + say.text) for say in caveats_of(found.basis))
    figures = {f"{title_of(spec.method)}, by {spec.unit}": row for spec, row, _ in tested}
    shown = pd.DataFrame(
        {"Ranking": name, "Candidates": row["Sufficiency"].n}
        | {m: interval(f) for m, f in row.items()}
        for name, row in figures.items()
    )
    named = ((f"{name}: {m}", f) for name, row in figures.items() for m, f in row.items())
    note = (
        "Comprehensiveness is the mean fall in score when the top parts are removed. A ranking "
        "beats chance where its interval in the next column is above 0."
    )
    yield Table("faithfulness", shown, figures_table("measure", named), note)
