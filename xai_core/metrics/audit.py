"""How far an edit that should change nothing moves the scores."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from xai_core.attribution.noise import LEVEL
from xai_core.base.frozen import Frozen
from xai_core.base.ties import step_of
from xai_core.metrics.intervals import Statistic, by_candidate, student_mean

# A smaller shift raises no alarm, however sure it is. It is the customary flag for a subgroup.
ALARM_SDS = 0.1
_WORST_PAIRS = 3


class EditedPair(Frozen):
    before: str
    after: str
    score_before: float
    score_after: float
    # After an edit of the same size that means nothing. Earlier releases made none.
    score_control: float | None = None
    # Characters that the edit brought in, and that the model cannot read.
    unreadable: str = ""

    @property
    def shift(self) -> float:
        return self.score_after - self.score_before


class EditEffect(NamedTuple):
    name: str
    tried: int
    applied: int
    failed: int
    shift: Statistic
    shift_in_sds: Statistic
    mean_size: float
    crossed_up: int
    crossed_down: int
    alarm: bool
    control: Statistic
    control_crossed: int
    # Of an alarm: whether the edit does clearly more, or other, than its control.
    specific: bool
    unreadable: str
    worst: list[tuple[tuple[str, str], EditedPair]]
    shifts: dict[tuple[str, str], float]


def edit_effect(
    name: str,
    pairs: Mapping[tuple[str, str], EditedPair | None],
    *,
    failed: int = 0,
    spread: float,
    cut: float,
    edits: int,
) -> EditEffect:
    """`pairs` is by candidate and item, with None where the edit did not apply. All `edits`
    share one chance of a false alarm.
    """
    applied = {key: pair for key, pair in pairs.items() if pair}
    shifts = np.array([pair.shift for pair in applied.values()])
    scores = [score for pair in applied.values() for score in (pair.score_before, pair.score_after)]
    step = step_of(scores)

    def mean(values: Mapping[tuple[str, str], float], confidence: float = 0.95) -> Statistic:
        each = by_candidate(list(values.values()), [candidate for candidate, _ in values])
        return student_mean(each, confidence, step * len(each) / max(1, len(values)))

    moved = {key: pair.shift for key, pair in applied.items()}
    controls = {k: (p, p.score_control) for k, p in applied.items() if p.score_control is not None}
    shift, sd = mean(moved), spread if spread > 0 else np.nan
    alarm = mean(moved, 1 - LEVEL / edits).excludes_zero and not abs(shift.value) < ALARM_SDS * sd
    beyond = mean({key: pair.score_after - score for key, (pair, score) in controls.items()})
    sides = [(pair.score_before > cut, pair.score_after > cut) for pair in applied.values()]
    return EditEffect(
        name=name,
        tried=len(pairs) + failed,
        applied=len(applied),
        failed=failed,
        shift=shift,
        shift_in_sds=Statistic(shift.value / sd, shift.low / sd, shift.high / sd, shift.n),
        mean_size=float(np.abs(shifts).mean()) if applied else np.nan,
        crossed_up=sides.count((False, True)),
        crossed_down=sides.count((True, False)),
        alarm=alarm,
        control=mean({key: score - pair.score_before for key, (pair, score) in controls.items()}),
        control_crossed=sum((p.score_before > cut) != (s > cut) for p, s in controls.values()),
        specific=alarm and beyond.excludes_zero,
        unreadable="".join(sorted({c for pair in applied.values() for c in pair.unreadable})),
        worst=sorted(applied.items(), key=lambda item: -abs(item[1].shift))[:_WORST_PAIRS],
        shifts=moved,
    )
