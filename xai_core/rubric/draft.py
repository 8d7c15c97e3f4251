"""A dimension while it is being read, and the rules that settle its scale."""

from dataclasses import dataclass, field

from xai_core.base.errors import XaiError
from xai_core.rubric.dimension import DEFAULT_NAME, Dimension, Level
from xai_core.rubric.headings import RANK_OF_LABEL, LevelLine

Scale = tuple[float, float]
ASSUMED_SCALE = (1.0, 5.0)
_RIGHT_OR_WRONG = {"correct", "incorrect", "pass", "fail", "yes", "no", "met", "not met"}


@dataclass
class Draft:
    name: str = ""
    scale: Scale | None = None
    levels: list[LevelLine] = field(default_factory=list)
    indicators: list[str] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.levels or self.indicators or self.prose)

    @property
    def has_labels_only(self) -> bool:
        return bool(self.levels) and all(len(level.text.split()) < 2 for level in self.levels)

    def finish(self, shared_scale: Scale | None, notes: list[str]) -> Dimension:
        """Settle the scale, adding to `notes` whatever had to be assumed."""
        name = self.name or DEFAULT_NAME
        stated = self.scale or shared_scale
        ends = [end for level in self.levels for end in level.ends]
        if ends and not all(level.ends for level in self.levels):
            unnumbered = next(level.label for level in self.levels if not level.ends)
            raise XaiError(
                f"The level “{unnumbered}” has no number, while others have. Give it a score."
            )
        if ends:
            low, high = min(*ends, *(stated or ends)), max(*ends, *(stated or ends))
            if low == high:
                low = 0.0 if high <= 1 or high > 10 else 1.0
                notes.append(f"Only one level is given, so the scale is taken to start at {low:g}.")
            scores = [_score_of_band(level.ends, low, high) for level in self.levels]
        else:
            low, high = stated or self._assumed_scale()
            scores = self._spread_labels(low, high)
            if not stated:
                notes.append(f"No scale is given, so {low:g} to {high:g} is assumed.")
        best = self.levels[scores.index(max(scores))] if scores else None
        if best and len(best.text.split()) < 2 and not (self.name or self.prose or self.indicators):
            notes.append("The levels are only labels. Add a line that says what is rated.")
        levels = [
            Level(score=score, label=line.label, descriptor=line.text)
            for score, line in zip(scores, self.levels, strict=True)
        ]
        return Dimension(
            name=name,
            low=low,
            high=high,
            levels=tuple(sorted(levels, key=lambda level: level.score)),
            indicators=tuple(self.indicators),
            description="\n".join(self.prose),
        )

    def _assumed_scale(self) -> Scale:
        labels = {level.label.lower() for level in self.levels}
        says_correct = any(line.lower().startswith("correct ") for line in self.prose)
        if says_correct or (labels and labels <= _RIGHT_OR_WRONG):
            return 0.0, 1.0
        return (1.0, float(len(self.levels))) if len(self.levels) > 1 else ASSUMED_SCALE

    def _spread_labels(self, low: float, high: float) -> list[float]:
        count = len(self.levels)
        if count < 2:
            return [high] * count
        # The writer's order is kept; the two ends only tell which way it runs.
        first, last = (RANK_OF_LABEL.get(self.levels[i].label.lower()) for i in (0, -1))
        rising = (4 if first is None else first) < (4 if last is None else last)
        scores = [low + (high - low) * step / (count - 1) for step in range(count)]
        return scores if rising else scores[::-1]


def _score_of_band(ends: tuple[float, ...], low: float, high: float) -> float:
    if high in ends:
        return high
    return low if low in ends else sum(ends) / len(ends)
