"""Whether higher totals go with doing better later."""

from collections.abc import Iterator

import numpy as np

from xai_core.base.names import counted, listed
from xai_core.checks.check import Check, state_of
from xai_core.checks.outcomes.figures import FEWEST, OutcomeFigures, outcomes_of
from xai_core.data.evidence import Evidence
from xai_core.data.findings import Finding
from xai_core.metrics.prediction import correlation
from xai_core.views.drawing.blocks import Block, Chart, Paragraph, figures_table, number
from xai_core.views.drawing.dots import dot_chart
from xai_core.views.words.phrases import likely_range

# In correlation: the least that is of any use, what is still weak, and the shortfalls that matter.
_USEFUL = 0.1
_WEAK = 0.2
_BEHIND_RATERS = 0.1
_BEHIND_GROUPS = 0.2
_NEARLY_ALL = 0.95
_TESTS_OF_EACH = 3
_MORE_OUTCOMES = "More candidates with this outcome would decide it."


class Outcomes(Check):
    """Sets the totals against later outcomes, beside the raters' totals and group by group."""

    id = "outcomes"
    title = "Do its scores foretell later performance?"
    chance = 0.001

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        outcomes = outcomes_of(evidence)
        later = [outcome for outcome in outcomes if not outcome.is_decision]
        if not later:
            yield self.finding(
                "not tested",
                "Whether its scores foretell later performance was not tested: "
                f"{listed(outcome.name for outcome in outcomes)} only says who was chosen, and "
                "the scores may have decided that.",
                advice="Import a later outcome, such as “Job performance”.",
            )
        for outcome in later:
            if outcome.correlation.n < FEWEST:
                text = (
                    f"“{outcome.name}” was not tested, as that needs {FEWEST} candidates whose "
                    f"totals and outcomes vary, and {len(outcome.people):,} have both."
                )
                yield self.finding("not tested", text, subject=outcome.name, advice=_MORE_OUTCOMES)
                continue
            level = self.chance / len(later) / _TESTS_OF_EACH
            yield self._link(outcome, level)
            yield from self._beside_raters(outcome, level)
            yield from self._by_group(evidence, outcome, level)

    def _link(self, outcome: OutcomeFigures, level: float) -> Finding:
        observed = outcome.correlation
        # Choosing the best hides part of a link, so a flag must hold with that allowed for.
        is_weak = all(
            r.value < _USEFUL and r.is_below(_WEAK, level)
            for r in (observed, outcome.among_everyone)
        )
        state = state_of(is_flagged=is_weak, is_ruled_out=observed.low >= _USEFUL)
        better = f"{'lower' if outcome.is_reversed else 'higher'} “{outcome.name}”"
        verdicts = {
            "flag": f"Higher totals go with {better} hardly or not at all",
            "clear": f"Higher totals go with {better}",
            "undecided": f"It is not yet known whether higher totals go with {better}",
        }
        advice = {
            "flag": (
                "Check whether a higher value of this outcome really is better. If it was read "
                "the right way round, do not choose people by these totals."
            ),
            "undecided": _MORE_OUTCOMES,
        }
        text = (
            f"{verdicts[state]}: the correlation is {number(observed.value)} "
            f"({likely_range(observed)}; 0 is no link, 1 is a perfect one). {_who_has(outcome)}"
        )
        return self.finding(
            state, text.strip(), subject=outcome.name, effect=observed, advice=advice.get(state, "")
        )

    def _beside_raters(self, outcome: OutcomeFigures, level: float) -> Iterator[Finding]:
        subject = f"{outcome.name}: beside the raters"
        leads = outcome.lead_over_raters()
        if np.isnan(leads[0].value):
            text = (
                f"On “{outcome.name}”, the judge was not compared with your raters. That needs "
                f"{FEWEST} rated candidates with this outcome, whose ratings vary."
            )
            yield self.finding("not tested", text, subject=subject)
            return
        state = state_of(
            is_flagged=all(d.value < -_BEHIND_RATERS and d.is_below(0, level) for d in leads),
            is_ruled_out=all(lead.low >= -_BEHIND_RATERS for lead in leads),
        )
        foretells = f"foretells “{outcome.name}”"
        verdicts = {
            "flag": f"The judge {foretells} less well than your raters do",
            "clear": f"The judge {foretells} about as well as your raters do, or better",
            "undecided": f"It is not yet known whether the judge {foretells} as well as raters",
        }
        advice = {
            "flag": "Look at the answers on which it differs most from the raters.",
            "undecided": _MORE_OUTCOMES,
        }
        rated = outcome.rated
        yield self.finding(
            state,
            f"{verdicts[state]}: on the same {counted(len(rated), 'candidate')}, its correlation "
            f"is {number(correlation(rated.scorer, rated.outcome).value)} and theirs is "
            f"{number(correlation(rated.raters, rated.outcome).value)}.",
            subject=subject,
            effect=leads[0],
            advice=advice.get(state, ""),
        )

    def _by_group(
        self, evidence: Evidence, outcome: OutcomeFigures, level: float
    ) -> Iterator[Finding]:
        groups = evidence.interview.groups
        subject = f"{outcome.name}: by group"
        links = [link for link in outcome.by_group(groups) if np.isfinite(link.lead.value)]
        if not links:
            if len(groups.columns):
                text = (
                    f"“{outcome.name}” was not compared between groups. That needs {FEWEST} "
                    "candidates with this outcome in one group, and as many outside it."
                )
                yield self.finding("not tested", text, subject=subject)
            return
        behind = [
            link
            for link in links
            if link.lead.value < -_BEHIND_GROUPS and link.lead.is_below(0, level / len(links))
        ]
        state = state_of(
            is_flagged=bool(behind),
            is_ruled_out=all(link.lead.low >= -_BEHIND_GROUPS for link in links),
        )
        weakest = min(behind or links, key=lambda link: link.lead.value)
        foretell = f"foretell “{outcome.name}”"
        verdicts = {
            "flag": f"Totals {foretell} less well for one group",
            "clear": f"Totals {foretell} about as well in each group of {FEWEST} or more",
            "undecided": f"It is not yet known whether totals {foretell} as well in every group",
        }
        advice = {
            "flag": "Find the cause. It may lie in the judge, or in how the outcome is judged.",
            "undecided": _MORE_OUTCOMES,
        }
        within = weakest.correlation.value
        yield self.finding(
            state,
            f"{verdicts[state]}: the correlation is weakest for {weakest.name}, at "
            f"{number(within)} against {number(within - weakest.lead.value)} for the others.",
            subject=subject,
            effect=weakest.lead,
            advice=advice.get(state, ""),
        )

    def section(self, evidence: Evidence) -> Iterator[Block]:
        for outcome in outcomes_of(evidence):
            yield from _blocks(evidence, outcome)

    def detail(self, evidence: Evidence, finding: Finding) -> Iterator[Block]:
        for outcome in outcomes_of(evidence):
            if finding.subject in ("", outcome.name) or finding.subject.startswith(
                f"{outcome.name}: "
            ):
                yield from _blocks(evidence, outcome)


def _who_has(outcome: OutcomeFigures) -> str:
    """Empty where nearly everyone has the outcome, hired or not."""
    having = len(outcome.people)
    everyone = len(outcome.everyone)
    counts = f"{having:,} of {counted(everyone, 'candidate')}"
    if outcome.hired_share >= _NEARLY_ALL:
        only = "Only" if outcome.hired_share == 1 else "Almost only"
        who = f"{only} those who were hired have this outcome ({counts}), which"
    elif having < _NEARLY_ALL * everyone:
        who = f"Only {counts} have this outcome. If they are those who were hired, that"
    else:
        return ""
    return f"{who} tends to weaken the link, and says nothing of those who were turned down."


def _blocks(evidence: Evidence, outcome: OutcomeFigures) -> Iterator[Block]:
    if outcome.correlation.n < FEWEST:
        return
    figures = {"Scorer": outcome.correlation}
    notes = []
    if outcome.is_decision:
        notes.append(
            f"The scores may have decided “{outcome.name}”, so a link with it does not show that "
            "they are right."
        )
    elif who := _who_has(outcome):
        figures["Scorer, rough estimate for all candidates"] = outcome.among_everyone
        notes.append(
            f"{who} The estimate for all candidates assumes that people were hired on their "
            "totals alone. It is too high where many are at the top of the scale."
        )
    if outcome.is_reversed:
        notes.append(f"A lower “{outcome.name}” is taken to be better.")
    rated = outcome.rated
    if len(rated) >= FEWEST:
        if len(rated) < len(outcome.people):
            figures["Scorer, on those the raters scored"] = correlation(rated.scorer, rated.outcome)
        figures["Raters"] = correlation(rated.raters, rated.outcome)
    for link in outcome.by_group(evidence.interview.groups):
        figures[f"Scorer, for {link.name}"] = link.correlation
    yield Chart(
        f"outcomes-{outcome.name}",
        dot_chart(
            figures,
            f"Correlation of totals with “{outcome.name}”",
            "Whose totals",
            lines={"Minimum to be useful": _USEFUL},
        ),
        "Further right is better. The lines show the margin of error. A group of under "
        f"{FEWEST} is not shown.",
        figures_table("correlation of", figures.items()),
    )
    if notes:
        yield Paragraph(" ".join(notes), "note")
