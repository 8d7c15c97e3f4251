"""The scores that an appeal has gathered, by the stage that asked for them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import IntEnum

import numpy as np

from xai_core.base.arrays import Floats
from xai_core.base.errors import XaiError
from xai_core.base.ties import step_of
from xai_core.data.appeal import AS_GIVEN, Alteration, AppealedAnswer, VersionsToScore
from xai_core.metrics.reruns import RepeatedPart


class Stage(IntEnum):
    """Each scores its texts afresh. What one stage has chosen is judged only on later stages."""

    PILOT = 0
    SEARCH = 1
    LADDER = 2
    TEST = 3


# One version of one answer, with its item.
Version = tuple[str, Alteration]
# Given each item's trials, it returns for each version an array of [draws, the answer's parts].
# NaN is a failed call.
Measure = Callable[[Stage, Mapping[str, VersionsToScore]], Mapping[str, Sequence[Floats]]]


class Draws:
    """Asks for scores, and reads them as parts of the total."""

    def __init__(
        self, answers: Sequence[AppealedAnswer], measure: Measure, *, is_repeatable: bool
    ) -> None:
        self.asked = 0
        self.failed = 0
        self._answers = {answer.item: answer for answer in answers}
        self._measure = measure
        self._is_repeatable = is_repeatable
        self._scores: dict[Version, dict[Stage, Floats]] = {}

    def gather(self, stage: Stage, times: Mapping[Version, int]) -> None:
        """A repeatable scorer is asked about each version once."""
        by_item: dict[str, list[tuple[Alteration, int]]] = {}
        for (item, alteration), count in times.items():
            if not self._is_repeatable:
                by_item.setdefault(item, []).append((alteration, count))
            elif (item, alteration) not in self._scores:
                by_item.setdefault(item, []).append((alteration, 1))
        trials = {
            item: VersionsToScore(versions=tuple(versions)) for item, versions in by_item.items()
        }
        for item, arrays in self._measure(stage, trials).items():
            for (alteration, count), scores in zip(trials[item].versions, arrays, strict=True):
                whole = scores[~np.isnan(scores).any(axis=1)]
                self._scores.setdefault((item, alteration), {})[stage] = whole
                self.asked += count
                self.failed += count - len(whole)

    def require(self, versions: Iterable[Version], since: Stage) -> None:
        """That each has a score to go on."""
        for version in versions:
            if not len(self.points(version, since)):
                raise XaiError(
                    f"The scorer gave no score for a version of the answer to “{version[0]}”, so "
                    "the appeal has no result. Find out why its calls fail, and run it again."
                )

    def points(self, version: Version, since: Stage = Stage.PILOT) -> Floats:
        """What the version added to the total in each draw."""
        parts = self._answers[version[0]].parts
        per_point = np.array([part.per_point for part in parts])
        return np.asarray(self._raw(version, since) @ per_point + sum(part.base for part in parts))

    def repeats(self, version: Version, since: Stage) -> RepeatedPart:
        return RepeatedPart(self.points(version, since), self._step_of(version[0]))

    def interview(self, alterations: Mapping[str, Alteration], since: Stage) -> list[RepeatedPart]:
        """Every answer, with these changed."""
        return [self.repeats((i, alterations.get(i, AS_GIVEN)), since) for i in self._answers]

    def noise(self, versions: Iterable[Version]) -> float:
        """The variance between draws of one version, on average."""
        every = [self.points(version) for version in versions]
        spreads = [points.var(ddof=1) for points in every if len(points) > 1]
        return round(float(np.mean(spreads)), 15) if spreads else 0.0

    def _raw(self, version: Version, since: Stage) -> Floats:
        by_stage = self._scores.get(version, {})
        usable = [by_stage[stage] for stage in by_stage if stage >= since or self._is_repeatable]
        return np.vstack([np.empty((0, len(self._answers[version[0]].parts))), *usable])

    def _step_of(self, item: str) -> float:
        if self._is_repeatable:
            return 0.0
        versions = [version for version in self._scores if version[0] == item]
        scores = np.vstack([self._raw(version, Stage.PILOT) for version in versions])
        per_point = [part.per_point for part in self._answers[item].parts]
        # Where one number is given for all the dimensions, they move together.
        moves_together = np.all(scores == scores[:, :1])
        return step_of(scores.ravel()) * (sum(per_point) if moves_together else max(per_point))
