"""Whether scores change over the months, and whether the scorer or the candidates are why."""

from collections.abc import Iterator
from typing import NamedTuple

from xai_core.base.errors import XaiError
from xai_core.base.names import counted
from xai_core.checks.check import Allowance, Check, state_of
from xai_core.checks.drift import figures
from xai_core.checks.drift.figures import StretchShift, TimeSeries
from xai_core.checks.drift.periods import periods_of
from xai_core.checks.drift.rescoring import (
    SET_SIZES,
    RescoringFixedSet,
    latest_look,
    rescoring_work,
)
from xai_core.checks.drift.section import drift_section
from xai_core.data.evidence import Evidence
from xai_core.data.findings import Finding, State
from xai_core.data.totals import scorer_totals
from xai_core.jobs.task import Work
from xai_core.metrics.stretches import FEWEST_IN_A_STRETCH
from xai_core.views.drawing.blocks import Block, number
from xai_core.views.words.phrases import (
    MAY_BE_CHANCE,
    MORE_CALLS,
    MORE_CANDIDATES,
    MORE_RATINGS,
    likely_size,
)

# In SDs of the totals. "Clear" rules the first out, and a change in the scorer itself is flagged
# from the second, as a difference from the raters is.
_MATTERS = 0.3
_SCORER_MATTERS = 0.15
# A change that reaches this level, but not the check's own, leaves a finding undecided.
_SUSPECT = 0.05
# The parts of this check's chance of a false flag.
_FOR_TOTALS = 0.2
_FOR_RATERS = 0.25
_FOR_AGREEMENT = 0.1
_FOR_RESCORING = 0.3
_FOR_GROUPS = 0.15
_SCORE_AGAIN = (
    "Candidates were not held to one standard. Find what changed in the model or the prompt, and "
    "score everyone again with one version."
)


class DriftVerdict(NamedTuple):
    """What one figure's course comes to, and the change that shows it best."""

    state: State
    change: StretchShift
    # Whether it would stand out, were it the only one that was tested.
    may_be_chance: bool

    def size(self, up: str, down: str, compared: str) -> str:
        """`compared` says with what, and stands between the size and its margin of error."""
        figure = self.change.figure
        size = f"{number(abs(figure.value))} points {up if figure.value >= 0 else down}"
        return f"{size} {compared} ({likely_size(figure, up, down)})"


class Drift(Check):
    """Follows the totals, and holds the scorer against the raters and against its earlier self."""

    id = "drift"
    title = "Does it stay the same over time?"
    # Twelve looks at this level stay under 5% in all.
    chance = 0.002
    weight = 10
    tasks = (RescoringFixedSet(),)

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        people = figures.dated_people(evidence)
        if not figures.totals_course(evidence).changes:
            raise XaiError(
                "Change over time was not tested, as there are too few candidates. It needs "
                f"{FEWEST_IN_A_STRETCH} earlier ones with a total, and as many later ones."
            )
        of_scorer = [*self._rescored(evidence), *self._against_raters(evidence)]
        yield from of_scorer
        has_changed = any(finding.state == "flag" for finding in of_scorer)
        yield self._totals(evidence, scorer_has_changed=has_changed)
        yield from self._agreement(evidence)
        yield from self._groups(evidence)
        if undated := len(
            scorer_totals(evidence).total.index.difference(periods_of(evidence).of.index)
        ):
            text = (
                f"Change over time was tested on {counted(len(people), 'candidate')}, and not on "
                f"the {undated:,} without a date."
            )
            yield self.finding("not tested", text, subject="no date", advice="Import their dates.")

    def _judge(
        self, evidence: Evidence, course: TimeSeries, part: float, flag_from: float
    ) -> DriftVerdict:
        spread = figures.usual_spread(evidence)
        tests = len(course.changes)
        large = [c for c in course.changes if abs(c.figure.value) > flag_from * spread]
        shown = [change for change in large if change.is_beyond(self.chance * part / tests)]
        suspect = [
            change
            for change in large
            if change.is_beyond(_SUSPECT if change.stretch == course.latest else _SUSPECT / tests)
        ]
        is_narrow = all(change.is_within(_MATTERS * spread) for change in course.halves)
        state = state_of(
            is_flagged=bool(shown), is_ruled_out=bool(course.halves) and is_narrow and not suspect
        )
        telling = shown or suspect or course.halves or course.changes
        strongest = max(telling, key=lambda change: round(change.strength, 9))
        return DriftVerdict(state, strongest, may_be_chance=bool(suspect) and not shown)

    def _finding(self, subject: str, judged: DriftVerdict, text: str, advice: str) -> Finding:
        if judged.may_be_chance:
            text += f" {MAY_BE_CHANCE}"
        return self.finding(
            judged.state,
            text,
            subject=subject,
            effect=judged.change.figure,
            advice="" if judged.state == "clear" else advice,
        )

    def _rescored(self, evidence: Evidence) -> Iterator[Finding]:
        if evidence.scorer is None:
            return
        look = latest_look(evidence)
        course = figures.rescoring_course(evidence)
        if look is None or not course.changes:
            text = "Too few earlier answers were scored again to see whether the judge has changed."
            yield self.finding("not tested", text, subject="rescoring", advice="Run a review.")
            return
        judged = self._judge(evidence, course, _FOR_RESCORING / len(SET_SIZES), _SCORER_MATTERS)
        verdicts = {
            "flag": "The judge has changed",
            "clear": "The judge is as strict as when it first scored these answers",
            "undecided": "It is not yet known whether the judge has changed",
        }
        verdict = verdicts[judged.state]
        advice = _SCORE_AGAIN if judged.state == "flag" else MORE_CALLS
        if judged.state != "flag" and not look.is_current:
            judged = judged._replace(state="undecided")
            verdict = "The judge was last tested for change before the newest answers came"
            advice = "Run a review."
        answers = counted(judged.change.figure.n, "answer")
        text = (
            f"{verdict}: scored again, {answers} given "
            f"{periods_of(evidence).during(judged.change.stretch)} got "
            f"{judged.size('more', 'less', 'than at first')}."
        )
        yield self._finding("rescoring", judged, text, advice)

    def _against_raters(self, evidence: Evidence) -> Iterator[Finding]:
        course = figures.raters_course(evidence)
        if not course.changes:
            yield self.finding(
                "not tested",
                "The judge was not compared with your raters over time, as too few earlier and "
                "later answers have ratings that go with its scores.",
                subject="against the raters",
                advice="Have raters score some candidates from each month or batch.",
            )
            return
        judged = self._judge(evidence, course, _FOR_RATERS, _SCORER_MATTERS)
        verdicts = {
            "flag": "The judge has moved away from your raters",
            "clear": "The judge keeps in step with your raters",
            "undecided": "It is not yet known whether the judge keeps in step with your raters",
        }
        text = (
            f"{verdicts[judged.state]}: for the same rating, it gives "
            f"{judged.size('more', 'less', _when(evidence, judged))}."
        )
        advice = f"Either the judge or your raters have changed. {_SCORE_AGAIN}"
        yield self._finding(
            "against the raters", judged, text, advice if judged.state == "flag" else MORE_RATINGS
        )

    def _totals(self, evidence: Evidence, *, scorer_has_changed: bool) -> Finding:
        judged = self._judge(evidence, figures.totals_course(evidence), _FOR_TOTALS, _MATTERS)
        people = figures.dated_people(evidence)
        inside = judged.change.stretch.holds(people.period)
        facts = (
            f"they are {judged.size('higher', 'lower', _when(evidence, judged))}, "
            f"and {people.passes[inside].mean():.0%} pass against "
            f"{people.passes[~inside].mean():.0%}"
        )
        if judged.state == "clear":
            verdict = "Totals are steady"
            advice = ""
        elif judged.state == "undecided":
            verdict = "It is not yet known whether totals are steady"
            advice = MORE_CANDIDATES
        elif scorer_has_changed:
            verdict = "Totals have changed, and the candidates alone do not explain it"
            advice = _SCORE_AGAIN
        else:
            state, verdict, advice = _cause_of(evidence, judged.change)
            judged = judged._replace(state=state)
        return self._finding("totals", judged, f"{verdict}: {facts}.", advice)

    def _agreement(self, evidence: Evidence) -> Iterator[Finding]:
        course = figures.agreement_course(evidence)
        if not course.changes:
            return
        judged = self._judge(evidence, course, _FOR_AGREEMENT, _SCORER_MATTERS)
        verdicts = {
            "flag": "Agreement with your raters has changed",
            "clear": "Agreement with your raters is steady",
            "undecided": "It is not yet known whether agreement with your raters is steady",
        }
        text = (
            f"{verdicts[judged.state]}: the gap between its scores and theirs is "
            f"{judged.size('wider', 'narrower', _when(evidence, judged))}."
        )
        advice = "Find what changed then: the model, the prompt, the questions or the raters."
        yield self._finding(
            "agreement", judged, text, advice if judged.state == "flag" else MORE_RATINGS
        )

    def _groups(self, evidence: Evidence) -> Iterator[Finding]:
        course = figures.groups_course(evidence)
        if not course.changes:
            if len(evidence.interview.groups.columns):
                text = "The groups are too small to follow over time."
                yield self.finding("not tested", text, subject="groups")
            return
        judged = self._judge(evidence, course, _FOR_GROUPS, _MATTERS)
        verdicts = {
            "flag": "The gap between groups has changed",
            "clear": "The gaps between groups are steady, where a group is large enough to follow",
            "undecided": "It is not yet known whether the gaps between groups are steady",
        }
        text = (
            f"{verdicts[judged.state]}: compared with the others, {judged.change.group} score "
            f"{judged.size('higher', 'lower', _when(evidence, judged))}."
        )
        advice = "Find what changed then: the judge, the questions, or who applies."
        yield self._finding(
            "groups", judged, text, advice if judged.state == "flag" else MORE_CANDIDATES
        )

    def section(self, evidence: Evidence) -> Iterator[Block]:
        return drift_section(evidence)

    def next_work(self, evidence: Evidence, allowance: Allowance) -> list[Work]:
        evidence.require_scorer()
        usual, larger = SET_SIZES
        if work := rescoring_work(evidence, usual):
            return work
        is_open = any(finding.state == "undecided" for finding in self._rescored(evidence))
        return rescoring_work(evidence, larger) if is_open else []


def _when(evidence: Evidence, judged: DriftVerdict) -> str:
    periods = periods_of(evidence)
    stretch = judged.change.stretch
    return f"{periods.during(stretch)} than {periods.outside(stretch)}"


def _cause_of(evidence: Evidence, change: StretchShift) -> tuple[State, str, str]:
    """The state, the verdict and the advice for a change in the totals. It stays a flag while it
    could all be the scorer's.
    """
    signs = {
        "raters": "your raters saw it too",
        "rescoring": "scoring the answers again gives the same",
    }
    parts = figures.scorers_part_in(evidence, change.stretch)
    for source, part in parts.items():
        if part.is_within(_MATTERS * figures.usual_spread(evidence)):
            verdict = f"The candidates' totals changed, but not the judge, as {signs[source]}"
            return "clear", verdict, ""
    advice = "Have raters score some candidates from before and after the change."
    if evidence.scorer:
        advice += " A review with a larger budget also scores more answers again."
    if any(
        not part.figure.low <= change.figure.value <= part.figure.high for part in parts.values()
    ):
        verdict = (
            "Totals have changed partly because the candidates did, but the judge may have "
            "changed too"
        )
        return "undecided", verdict, advice
    return "flag", "Totals have changed, and the cause may be the judge or the candidates", advice
