"""A dimension while it is being read, and the rules that settle its scale."""

from collections import Counter
from dataclasses import dataclass, field, replace

from xai_core.base.errors import XaiError
from xai_core.rubric.dimension import DEFAULT_NAME, Dimension, Level
from xai_core.rubric.grades import direction_of
from xai_core.rubric.length import word_count
from xai_core.rubric.marks import LevelLine, Scale
from xai_core.rubric.statements import plan_for

ASSUMED_SCALE = (1.0, 5.0)
_RIGHT_OR_WRONG = {"correct", "incorrect", "pass", "fail", "yes", "no", "met", "not met"}


@dataclass
class Draft:
    """What the text says of one dimension. `scale` is None unless the text states it."""

    name: str = ""
    scale: Scale | None = None
    levels: list[LevelLine] = field(default_factory=list)
    indicators: list[str] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.levels or self.indicators or self.prose)

    @property
    def has_assumed_scale(self) -> bool:
        return self.scale is None and not any(level.ends for level in self.levels)

    def finish(self, notes: list[str]) -> Dimension:
        """Settle the scale, adding to `notes` whatever had to be assumed."""
        ends = [end for level in self.levels for end in level.ends]
        if ends and not all(level.ends for level in self.levels):
            unnumbered = next(level.label for level in self.levels if not level.ends)
            raise XaiError(
                f"The level “{unnumbered}” has no number, while others have. Give it a score."
            )
        low, high = self.span()
        if ends and low not in ends and not self.scale:
            notes.append(f"Only one level is given, so the scale is taken to start at {low:g}.")
        if self.has_assumed_scale:
            notes.append(f"No scale is given, so {low:g} to {high:g} is assumed.")
        scores = self.scores()
        best = self.levels[scores.index(max(scores))] if scores else None
        if best and word_count(best.text) < 2 and not (self.name or self.prose or self.indicators):
            notes.append("The levels are only labels. Add a line that says what is rated.")
        levels = [
            Level(score=score, label=line.label, descriptor=line.text)
            for score, line in zip(scores, self.levels, strict=True)
        ]
        return Dimension(
            name=self.name or DEFAULT_NAME,
            low=low,
            high=high,
            levels=tuple(sorted(levels, key=lambda level: level.score)),
            indicators=tuple(self.indicators),
            description=self.name if self.is_empty else "\n".join(self.prose),
        )

    def scores(self) -> list[float]:
        """One for each level, in the order that they were written."""
        low, high = self.span()
        if all(level.ends for level in self.levels):
            return [_score_of_band(level.ends, low, high) for level in self.levels]
        return self._spread_labels(low, high)

    def span(self) -> Scale:
        ends = [end for level in self.levels for end in level.ends]
        if not ends:
            return self.scale or self._assumed_scale()
        ends += self.scale or ()
        high = max(ends)
        if min(ends) < high:
            return min(ends), high
        return (0.0 if high <= 1 or high > 10 else 1.0), high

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
        # The writer's order is kept; the labels only tell which way it runs.
        scores = [low + (high - low) * step / (count - 1) for step in range(count)]
        return scores if direction_of([level.label for level in self.levels]) > 0 else scores[::-1]


def _score_of_band(ends: tuple[float, ...], low: float, high: float) -> float:
    if high in ends:
        return high
    return low if low in ends else sum(ends) / len(ends)


def finished(drafts: list[Draft], notes: list[str]) -> tuple[Dimension, ...]:
    """Each gets a name of its own."""
    names = Counter(draft.name.casefold() for draft in drafts)
    dimensions = []
    for number, draft in enumerate(drafts, 1):
        if len(drafts) > 1 and (not draft.name or names[draft.name.casefold()] > 1):
            draft = replace(draft, name=f"{draft.name or 'Dimension'} {number}")
        dimensions.append(draft.finish(notes))
    tops = Counter(d.levels[-1].descriptor for d in dimensions if d.levels)
    del tops[""]
    return tuple(
        _by_its_own_words(d) if d.levels and tops[d.levels[-1].descriptor] > 1 else d
        for d in dimensions
    )


def _by_its_own_words(dimension: Dimension) -> Dimension:
    """Judged by levels that they share, all dimensions would get the same score."""
    statements = plan_for(dimension.model_copy(update={"levels": ()})).statements
    return dimension.model_copy(update={"statements": statements})
