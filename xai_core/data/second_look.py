"""A second look: the candidates whom a person should rescore, and the promise about the rest."""

from typing import Literal, NamedTuple

import pandas as pd

from xai_core.metrics.promise import Cutoff

USUAL_AGREEMENT = 0.95
AGREEMENTS = (0.8, 0.9, USUAL_AGREEMENT, 0.98)
# Why a candidate is chosen. Programs read these.
FAILED = "no total"
INFLUENCED = "influence"
UNSTEADY = "unsteady"
NEAR = "near the pass mark"
# Why the raters' scores can support no promise at all: there are none, or the rated candidates
# are unlike the others.
Obstacle = Literal["no ratings", "unlike"]


class RescoringOption(NamedTuple):
    """The work that one promise takes."""

    agreement: float
    # None where it cannot be promised.
    cutoff: Cutoff | None
    # The share of all candidates whom a person must rescore.
    share: float


class SecondLook(NamedTuple):
    """Whom a person should rescore."""

    # The most doubtful first: `candidate`, `why`, the scorer's `total` and `passes`, `rescored`
    # (every score is final), `final_total` and `final_passes`.
    candidates: pd.DataFrame
    # How many more are chosen, but are set aside and so not listed.
    set_aside: int
    everyone: int
    # The one that was asked for, and it among some others.
    trade: RescoringOption
    trades: list[RescoringOption]
    obstacle: Obstacle | None
    # How many of those who might be left to the scorer the raters have decided on.
    rated: int
    # Whether the promise is about this project's unrated candidates, or else about another cohort.
    is_for_these: bool

    @property
    def promised(self) -> float | None:
        """At least this share of the other decisions match the raters'. None for no promise."""
        return self.trade.agreement if self.trade.cutoff else None

    @property
    def share(self) -> float:
        """Of all candidates, those who are chosen."""
        return (len(self.candidates) + self.set_aside) / self.everyone
