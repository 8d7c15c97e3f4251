"""Which of screening's leads are worth confirming with the calls that are left."""

from typing import NamedTuple

from scipy.special import ndtri

from xai_core.checks.influences.changes import Change
from xai_core.checks.influences.confirming import LOOKS, Request
from xai_core.checks.influences.effects import LEAST_FLAGGED
from xai_core.checks.influences.influence import Influence
from xai_core.checks.influences.leads import level_for
from xai_core.checks.influences.planning.requests import next_look
from xai_core.checks.influences.planning.round_start import RoundStart
from xai_core.checks.influences.trials import Lead

# In standard errors: what makes a change a lead.
_SUSPECT = 2.2
# With its share of the controls.
_CALLS_A_PAIR = 1.5
_CALLS_A_REWRITTEN_PAIR = 3


class _Suspect(NamedTuple):
    """A change that may be flagged, and about how many more calls that would take."""

    influence: Influence
    calls_needed: float
    size: float


def for_suspects(
    start: RoundStart, least_odds: float = 0, repeats_families: bool = False
) -> list[Request]:
    """The leads that would be decided soonest, as many as the calls left could decide. A family's
    second flag says less than another family's first, and so it waits.
    """
    suspects = [
        suspect
        for each in start.influences
        if start.odds_of(each) >= least_odds and (suspect := _suspect(start, each))
    ]
    suspects.sort(key=lambda suspect: (suspect.calls_needed, -suspect.size))
    families = {each.change.family for each in start.influences if each.is_flagged}
    texts_left = start.texts_left
    requests: list[Request] = []
    leads = start.leads_so_far
    for influence, calls_needed, _ in suspects:
        if influence.change.family in families and not repeats_families:
            continue
        request = next_look(start, influence, _lead_with_level(start, influence, leads))
        texts = max(calls_needed, _calls_a_pair(influence.change) * len(request.answers))
        if request.answers and texts <= texts_left * (1 if requests else 2):
            requests.append(request)
            families.add(influence.change.family)
            texts_left -= texts
            leads += influence.confirmation is None
    return requests


def _lead_with_level(start: RoundStart, influence: Influence, earlier_leads: int) -> Lead:
    if influence.confirmation:
        return influence.confirmation.lead
    suspicion = start.suspicions[influence.change.key]
    level = level_for(suspicion, earlier_leads, start.flaggable_changes)
    return suspicion.lead.model_copy(update={"level": level})


def _suspect(start: RoundStart, influence: Influence) -> _Suspect | None:
    confirmation = influence.confirmation
    if influence.is_flagged or not influence.change.can_be_flagged:
        return None
    # The mean over its wordings would be true of none of them.
    if influence.unevenness.standouts:
        return None
    if confirmation and confirmation.is_significant and confirmation.is_disturbance:
        return None
    if confirmation is None and start.suspicions[influence.change.key].strength < _SUSPECT:
        return None
    lead = _lead_with_level(start, influence, start.leads_so_far)
    screened = influence.screened.on(lead.competency)
    if screened is None or not lead.level or not influence.change.is_a_fault(lead.sign):
        return None
    # Screening overstates the changes that it picks.
    size = lead.sign * screened.value - screened.candidate_variance**0.5 / 2
    pair_variance = _CALLS_A_PAIR * start.screen.noise**2
    pairs = len(confirmation.pairs) if confirmation else 0
    if confirmed := influence.confirmed:
        # Both stages have the same wordings, so only their other errors differ.
        both = screened.candidate_variance + confirmed.candidate_variance
        trust = screened.candidate_variance / both
        size += trust * (lead.sign * confirmed.value - size)
        pair_variance = confirmed.candidate_variance * pairs
        if lead.sign * confirmed.value + 2 * confirmed.error < LEAST_FLAGGED:
            return None
        # More pairs would not help where its few wordings disagree.
        wordings_are_known = pairs >= LOOKS[2][0] or influence.strongest_wording
        if wordings_are_known and size < _SUSPECT * confirmed.wording_variance**0.5:
            return None
    if size < (0.8 if pairs < LOOKS[2][0] else 1.1) * LEAST_FLAGGED:
        return None
    errors_needed = 0.3 - float(ndtri(lead.level * LOOKS[1][1]))
    pairs_needed = errors_needed**2 * pair_variance / size**2 - pairs
    if confirmation and confirmation.is_significant:
        # All that is lacking is a narrower interval, or a lead over its yardstick. The longer
        # that has taken, the less likely it is to come.
        pairs_needed = 2 * pairs
    return _Suspect(influence, _calls_a_pair(influence.change) * max(1, pairs_needed), size)


def _calls_a_pair(change: Change) -> float:
    return _CALLS_A_REWRITTEN_PAIR if change.kind == "rewrite" else _CALLS_A_PAIR
