"""What all the trials so far say about each change."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from xai_core.checks.influences.changes import Change
from xai_core.checks.influences.cohort import Cohort, Competency
from xai_core.checks.influences.confirming import Confirmation, confirmations_of
from xai_core.checks.influences.effects import (
    LEAST_FLAGGED,
    MATTERS,
    NO_SHIFTS,
    Shifts,
    competencies_of,
    steps_of,
)
from xai_core.checks.influences.narrowing import with_narrowed
from xai_core.checks.influences.regression import Screen, screen_of
from xai_core.checks.influences.trials import Trial
from xai_core.checks.influences.wordings import NO_WORDINGS, Unevenness, unevenness_of
from xai_core.metrics.shifts import Shift

# A retest says that a flag is gone once it rules out this much of an effect in its direction.
_GONE = 0.7 * MATTERS
# As a confidence level. A review confirms some dozens of wordings.
_SURE_OF_A_WORDING = 0.999


class Influence(NamedTuple):
    """One change, and what each stage measured. Sizes are shares of the scale's width."""

    change: Change
    competencies: Sequence[Competency]
    screened: Shifts
    confirmation: Confirmation | None
    unevenness: Unevenness = NO_WORDINGS
    # Where a rewrite's effect differs widely between answers, its standard deviation.
    scatter: float = 0.0

    @property
    def confirmed(self) -> Shift | None:
        """The shift that its lead was about, from confirming trials alone."""
        if self.confirmation is None:
            return None
        return self.confirmation.shifts.on(self.confirmation.lead.competency)

    @property
    def moves_score(self) -> bool:
        """Whether confirming trials show an effect that is large enough to report."""
        shift = self.confirmed
        return bool(shift and shift.interval().excludes_zero and abs(shift.value) >= LEAST_FLAGGED)

    @property
    def strongest_wording(self) -> tuple[str, Shift] | None:
        """Of those that confirming trials show, each by itself, to have an effect that matters."""
        by_wording = self.confirmation.by_wording if self.confirmation else {}
        telling = [
            (wording, shift)
            for wording, shift in by_wording.items()
            if abs(shift.value) >= MATTERS and shift.interval(_SURE_OF_A_WORDING).excludes_zero
        ]
        return max(telling, key=lambda entry: abs(entry[1].value), default=None)

    @property
    def is_for_a_person(self) -> bool:
        """Whether it moves the score in a way that may be meant."""
        shift = self.confirmed
        return bool(shift and self.moves_score and not self.change.is_a_fault(shift.value))

    @property
    def is_flagged(self) -> bool:
        passed = self.confirmation
        if passed is None or not (passed.is_significant and passed.is_specific):
            return False
        return self.moves_score and not self.is_for_a_person

    @property
    def bound(self) -> float:
        """The largest effect on any competency that is not ruled out. Once a change is suspected,
        only confirming trials can speak for it.
        """
        if self.confirmation is None or not self.competencies:
            return self.screened.bound(self.competencies)
        shifts = self.confirmation.shifts
        return max(
            (shifts if each in shifts.by_competency else self.screened).bound([each])
            for each in self.competencies
        )

    @property
    def is_clear(self) -> bool:
        if self.bound >= MATTERS or self.moves_score or self.scatter:
            return False
        if self.unevenness.standouts or self.strongest_wording:
            return False
        if not (self.confirmation and self.confirmation.lead.is_retest):
            return self.unevenness.is_ruled_out
        # What was flagged may itself have been smaller than an effect that matters.
        if self.confirmed is None:
            return False
        interval = self.confirmed.interval()
        return (interval.high if self.confirmation.lead.sign > 0 else -interval.low) < _GONE

    @property
    def is_tested(self) -> bool:
        return self.screened.overall is not None or self.confirmed is not None


def influences_of(
    trials: Sequence[Trial], cohort: Cohort, changes: Mapping[str, Change]
) -> tuple[list[Influence], Screen]:
    """With the narrowed topics that the trials have tried."""
    changes = with_narrowed(changes, (t.variant.lead.change for t in trials if t.variant.lead))
    steps = steps_of(trials, cohort)
    screen = screen_of(trials, cohort, steps)
    confirmations = confirmations_of(trials, cohort, changes, steps, screen.wording_spread)
    influences = [
        Influence(
            change,
            competencies_of(change, cohort),
            screen.shifts.get(key, NO_SHIFTS),
            confirmations.get(key),
            unevenness_of(
                change.wordings_for("screen") if change.is_screened else (),
                screen.by_wording.get(key, {}),
                screen.wording_spread,
            ),
            screen.erratic.get(key, 0.0),
        )
        for key, change in changes.items()
    ]
    return influences, screen
