"""An appeal: what is tried on a candidate's answers, and what comes of it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from xai_core.base.frozen import Frozen
from xai_core.data.pass_mark import PassMark
from xai_core.metrics.intervals import Statistic
from xai_core.text.planting import planted
from xai_core.text.removal import Remover
from xai_core.text.response import Response
from xai_core.text.units import Span


class Alteration(Frozen):
    """How an answer is changed. It holds none of the candidate's words, so it can be stored
    apart from the answer.
    """

    removed: tuple[Span, ...] = ()
    # Made from the rubric, and put at the end.
    added: tuple[str, ...] = ()

    def and_also(self, other: "Alteration") -> "Alteration":
        removed = tuple(sorted({*self.removed, *other.removed}))
        return Alteration(removed=removed, added=(*self.added, *other.added))

    def applied_to(self, response: Response) -> Response:
        if self.removed:
            response = Remover(response, self.removed).keeping(np.zeros(len(self.removed)))
        return planted(response, [(1.0, sentence) for sentence in self.added])


AS_GIVEN = Alteration()


class AppealRequest(Frozen):
    """Whose answers an appeal is on, and what is disputed. A job stores it, so it holds no text."""

    response_ids: tuple[int, ...]
    # Each place of the disputed passage, with its response's id. Empty for none.
    disputed: tuple[tuple[int, Span], ...] = ()


class VersionsToScore(Frozen):
    """Versions of one answer, each with the number of times that it is to be scored."""

    versions: tuple[tuple[Alteration, int], ...]

    @property
    def calls(self) -> int:
        return sum(times for _, times in self.versions)


class TrialScores(Frozen):
    """For each of the `VersionsToScore`, its scores on one dimension. None is a failed call."""

    scores: tuple[tuple[float | None, ...], ...]


class ScoredPart(NamedTuple):
    """One dimension of an answer under appeal."""

    name: str
    # A score adds `base + per_point * score` to the total.
    base: float
    per_point: float
    # The scores that it could still gain, and the rubric's sentences for those.
    room: float
    unmet: Sequence[str]
    # The width of its scale.
    width: float


class AppealedAnswer(NamedTuple):
    """One of the answers that make up the total."""

    item: str
    text: Response
    parts: Sequence[ScoredPart]


class AppealEdit(NamedTuple):
    """One passage taken out wherever it stands, or one of the rubric's sentences put in."""

    text: str
    # By item.
    alterations: dict[str, Alteration]
    # That whose criterion is added. Empty for a passage that is taken out.
    dimension: str = ""

    @property
    def items(self) -> list[str]:
        return list(self.alterations)

    @property
    def is_removal(self) -> bool:
        return not self.dimension


class PassageEffect(NamedTuple):
    """What one passage does to the total and the decision."""

    passage: AppealEdit
    # The total with it, less the total without it.
    effect: Statistic
    pass_without: Statistic


class TurningEdits(NamedTuple):
    """The fewest changes that seemed enough to turn the decision, and their test."""

    changes: Sequence[AppealEdit]
    # The total with the changes, less the total as it is.
    gain: Statistic
    chance: Statistic
    # Whether the changes had an effect, and most re-runs with them gave the other decision.
    is_confirmed: bool


class Appeal(NamedTuple):
    """What scoring a candidate's answers again has shown."""

    mark: PassMark
    # The decision on the scorer's recorded scores.
    passed: bool
    is_repeatable: bool
    # Over re-runs of the answers as they were given.
    mean_total: float
    pass_with: Statistic
    is_disputed: bool
    # The largest effect first.
    passages: Sequence[PassageEffect]
    passages_searched: int
    criteria_tried: int
    turn: TurningEdits | None
    texts_scored: int
    failed: int
    # The versions of an API's model that answered.
    served: tuple[str, ...] = ()


def appeal_table(appeal: Appeal) -> pd.DataFrame:
    rows = (
        (
            ", ".join(passage.items),
            passage.text,
            *effect[:3],
            appeal.pass_with.value,
            pass_without.value,
        )
        for passage, effect, pass_without in appeal.passages
    )
    columns = ["item", "text", "effect", "low", "high", "pass_with", "pass_without"]
    return pd.DataFrame(rows, columns=columns)


def together(changes: Iterable[AppealEdit]) -> dict[str, Alteration]:
    """By item."""
    alterations: dict[str, Alteration] = {}
    for change in changes:
        for item, alteration in change.alterations.items():
            alterations[item] = alterations.get(item, AS_GIVEN).and_also(alteration)
    return alterations
