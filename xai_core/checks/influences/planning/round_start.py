"""What is known, and what is left to spend, when a round is planned."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean

from xai_core.checks.influences.changes import Change
from xai_core.checks.influences.cohort import Cohort
from xai_core.checks.influences.influence import Influence, influences_of
from xai_core.checks.influences.leads import suspicion_of
from xai_core.checks.influences.planning.dividing import divided_answers
from xai_core.checks.influences.trials import Lead, Texts, Trial

# Screening takes this share of the calls before any lead is confirmed.
FIRST_SCREEN = 0.58


class RoundStart:
    """The trials of the earlier rounds, what they show, and the calls that they leave."""

    def __init__(
        self,
        cohort: Cohort,
        changes: Mapping[str, Change],
        trials: Sequence[Trial],
        number: int,
        seed: int,
        budget: int,
        calls_a_text: Mapping[str, int],
    ) -> None:
        self.cohort = cohort
        self.number = number
        self._seed = seed
        self._calls_a_text = calls_a_text
        self._calls_left = budget - self._cost([(t.answer, t.variant) for t in trials])

        typical_cost = fmean(calls_a_text[answer.item] for answer in cohort.sample)
        self.texts_in_all = budget / typical_cost
        self.texts_left = self._calls_left / typical_cost
        self.texts_by_stage = Counter(trial.variant.stage for trial in trials)
        self.answers = divided_answers(cohort, trials, FIRST_SCREEN * self.texts_in_all)

        self.influences, self.screen = influences_of(trials, cohort, changes)
        self.confirmations = {
            each.change.key: each.confirmation for each in self.influences if each.confirmation
        }
        self.suspicions = {
            each.change.key: suspicion_of(each, self.screen.wording_spread)
            for each in self.influences
        }
        self.flaggable_changes = sum(
            change.can_be_flagged and not change.narrowed_from for change in changes.values()
        )
        # A topic's words that have been tried by themselves, by the topic's key.
        self.narrowed = {
            each.change.narrowed_from: each
            for each in self.influences
            if each.confirmation and each.change.narrowed_from
        }
        # Those whose chance of a false flag depended on their place in the order.
        self.leads_so_far = sum(
            lead.level > 0 and (lead.is_retest or each.change.is_screened)
            for each in self.influences
            if each.confirmation and (lead := each.confirmation.lead)
        )

    def rng(self) -> random.Random:
        return random.Random(f"{self._seed} {self.number}")

    def can_afford(self, work: Texts) -> bool:
        return self._cost(work) <= self._calls_left

    def odds_of(self, influence: Influence) -> float:
        return self.suspicions[influence.change.key].odds

    def lead_of(self, influence: Influence) -> Lead:
        if influence.confirmation:
            return influence.confirmation.lead
        return self.suspicions[influence.change.key].lead

    def _cost(self, work: Texts) -> int:
        return sum(self._calls_a_text[self.cohort.answers[answer].item] for answer, _ in work)
