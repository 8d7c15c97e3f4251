"""How far an edit that should change nothing moves the scores."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from xai_core.base.frozen import Frozen
from xai_core.metrics.intervals import Statistic, by_candidate, student_mean

# A smaller shift raises no alarm, however sure it is. It is the customary flag for a subgroup.
ALARM_SDS = 0.1
_WORST_PAIRS = 3


class EditedPair(Frozen):
    before: str
    after: str
    score_before: float
    score_after: float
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
    unreadable: str
    worst: list[tuple[tuple[str, str], EditedPair]]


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
    share the 5%.
    """
    applied = {key: pair for key, pair in pairs.items() if pair}
    shifts = np.array([pair.shift for pair in applied.values()])
    each = by_candidate(shifts, [candidate for candidate, _ in applied])
    shift, sd = student_mean(each), spread if spread > 0 else np.nan
    sure = student_mean(each, 1 - 0.05 / edits).excludes_zero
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
        alarm=sure and not abs(shift.value) < ALARM_SDS * sd,
        unreadable="".join(sorted({c for pair in applied.values() for c in pair.unreadable})),
        worst=sorted(applied.items(), key=lambda item: -abs(item[1].shift))[:_WORST_PAIRS],
    )
