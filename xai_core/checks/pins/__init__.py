"""The cases that the owner has pinned, which every version must get right."""

from collections.abc import Iterator, Sequence

from xai_core.base.errors import XaiError
from xai_core.base.names import counted
from xai_core.checks.check import Allowance, Check
from xai_core.checks.pins.outcomes import PinOutcome, pin_outcomes, pins_table
from xai_core.checks.pins.task import MeasuringPins
from xai_core.data.evidence import Evidence
from xai_core.data.findings import Finding, Place, State
from xai_core.data.interview import ItemDimension
from xai_core.data.records import Records
from xai_core.jobs.task import Work, still_to_do
from xai_core.views.drawing.blocks import Block, Table
from xai_core.views.words.phrases import place_of, sentence

_STATES: dict[str, State] = {
    "passes": "clear",
    "within noise": "undecided",
    "fails": "flag",
    "gave no score": "flag",
    "not run": "not tested",
}
_VERDICTS = {
    "passes": "passes",
    "within noise": "may pass or fail, as the judge's scores vary",
    "fails": "fails",
    "gave no score": "got no score",
    "not run": "has not been run on this version",
}


class PinnedCases(Check):
    """One finding for each case."""

    id = "pins"
    title = "Does it get your own test answers right?"
    comes_first = True
    tasks = (MeasuringPins(),)

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        if not (outcomes := pin_outcomes(evidence)):
            raise XaiError(
                "You have no test answers yet. Below any answer's heatmap, you can pin the score "
                "that the judge must always give it."
            )
        for outcome in outcomes:
            yield self._finding_on(evidence, outcome)

    def _finding_on(self, evidence: Evidence, outcome: PinOutcome) -> Finding:
        pin = outcome.pin
        place = place_of(evidence, outcome.dimension)
        demand = pin.demand.title
        got = f", and it got {outcome.got}" if outcome.measured else ""
        rest = f"{_VERDICTS[outcome.result]}: you asked for “{demand}”{got}"
        is_in_view = pin.candidate not in evidence.interview.set_aside
        return self.finding(
            _STATES[outcome.result],
            sentence(place, f"the pinned case of candidate “{pin.candidate}” {rest}"),
            outcome.dimension,
            subject=f"{pin.candidate}: {demand}",
            examples=(Place(pin.dimension_id, pin.response_id),) if is_in_view else (),
            advice="Revise the judge until it passes." if outcome.fails else "",
            anonymous_text=sentence(place, f"a pinned case {rest}"),
        )

    def section(self, evidence: Evidence) -> Iterator[Block]:
        if outcomes := pin_outcomes(evidence):
            passing = sum(outcome.holds for outcome in outcomes)
            note = (
                f"It passes {passing:,} of {counted(len(outcomes), 'pinned case')}. A judge "
                "whose scores vary is asked eight times, and fails only if it misses by more "
                "than the margin of error."
            )
            table = pins_table(outcomes)
            yield Table("pinned-cases", table, table, note, personal=True)

    def next_work(self, evidence: Evidence, allowance: Allowance) -> list[Work]:
        dimensions = [d for d in evidence.dimensions if d.item not in evidence.unscorable]
        return still_to_do(pin_work(evidence.records, dimensions), evidence.records)


def pin_work(records: Records, dimensions: Sequence[ItemDimension]) -> list[Work]:
    by_id = {dimension.id: dimension for dimension in dimensions}
    return [
        Work(pin.demand.spec, by_id[pin.dimension_id], pin.response_id, pin.candidate)
        for pin in records.pins()
        if pin.dimension_id in by_id
    ]
