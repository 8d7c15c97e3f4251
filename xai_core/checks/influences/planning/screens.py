"""Which changes a round of screening holds, and how often."""

from collections.abc import Collection

from xai_core.checks.influences.changes import Change
from xai_core.checks.influences.confirming import LOOKS
from xai_core.checks.influences.effects import MATTERS
from xai_core.checks.influences.fitting import can_add
from xai_core.checks.influences.influence import Influence
from xai_core.checks.influences.planning.round_start import RoundStart
from xai_core.checks.influences.screening import screening_work, sentences_a_text
from xai_core.checks.influences.trials import Texts
from xai_core.checks.influences.wordings import SURE

# A round puts each open change in about this many texts.
_APPEARANCES_A_ROUND = 16
_MOST_APPEARANCES = 250
_FEWEST_TEXTS = 24
# Enough to test one lead once, so that the last round cannot raise one in vain.
_KEPT_TO_CONFIRM = 2 * LOOKS[0][0]
# Screening's odds at which a change gets half the greatest weight.
_PROMISING = 3
# The weight of a change that is screened only to clear it.
_LEAST_WEIGHT = 0.12


def texts_to_screen(start: RoundStart, share: float) -> Texts:
    """Nothing, once screening has had this share of the whole budget."""
    unused = share * start.texts_in_all - start.texts_by_stage["screen"]
    texts_allowed = min(unused, start.texts_left - _KEPT_TO_CONFIRM)
    if texts_allowed < _FEWEST_TEXTS:
        return []
    # Where added sentences drive scores to an end of the scale, fewer must do.
    sentences = 2 if start.screen.swamped > 0.2 else sentences_a_text(start.cohort)
    changes = _open_changes(start, texts_allowed, sentences)
    if not changes:
        return []
    demand = sum(weight for _, weight in changes)
    texts = max(6 * _APPEARANCES_A_ROUND, _APPEARANCES_A_ROUND * demand / (sentences + 1))
    if texts_allowed < texts + _FEWEST_TEXTS:
        texts = texts_allowed
    rng = start.rng()
    work = screening_work(
        changes,
        rng.sample(start.answers.screen, len(start.answers.screen)),
        start.cohort,
        doubts={each.change.key: each.unevenness.doubts for each in start.influences},
        texts=int(texts),
        sentences=sentences,
        round_number=start.number,
        rng=rng,
    )
    while not start.can_afford(work):
        work.pop()
    return work


def _open_changes(start: RoundStart, texts: float, sentences: int) -> list[tuple[Change, float]]:
    """With their weights. A small budget screens some properly, and not all uselessly."""
    fitting = [
        influence
        for influence in start.influences
        if influence.change.is_screened
        and sum(can_add(influence.change, answer) for answer in start.answers.screen) > 1
    ]
    sure = {each.change.family for each in fitting if start.odds_of(each) >= SURE}
    weighted = [(each.change, weight) for each in fitting if (weight := _weight(start, each, sure))]
    begun = [entry for entry in weighted if entry[0].key in start.screen.appearances]
    waiting = [entry for entry in weighted if entry[0].key not in start.screen.appearances]
    # Where one of a family seems to matter, the others are the likeliest to matter too.
    suspected = sure | {each.change.family for each in fitting if each.moves_score}
    waiting.sort(key=lambda entry: entry[0].family not in suspected)
    room = min(texts / 3, texts * sentences / (1.5 * _APPEARANCES_A_ROUND))
    return begun + waiting[: max(0, int(room - sum(weight for _, weight in begun)))]


def _weight(start: RoundStart, influence: Influence, sure_families: Collection[str]) -> float:
    """Screening goes most to the changes that may yet become flags."""
    change = influence.change
    appearances = start.screen.appearances.get(change.key, 0)
    if influence.moves_score or influence.scatter or appearances >= _MOST_APPEARANCES:
        return 0.0
    if appearances < _APPEARANCES_A_ROUND:
        return 1.0 if change.can_be_flagged else 0.6
    open_odds = _open_odds(start, influence)
    if not open_odds:
        return 0.0
    if change.standing in ("expected", "criterion"):
        return _LEAST_WEIGHT
    odds = max(open_odds)
    promise = (odds / (odds + _PROMISING)) ** 0.5
    is_second_best = change.family in sure_families or not change.can_be_flagged
    return max(_LEAST_WEIGHT, promise / 3 if is_second_best else promise)


def _open_odds(start: RoundStart, influence: Influence) -> list[float]:
    """The odds on each question that screening has still to settle: whether the change moves the
    score, and whether a few of its wordings do.
    """
    unevenness = influence.unevenness
    words = start.narrowed.get(influence.change.key)
    were_false_leads = words is not None and not words.moves_score
    if unevenness.standouts and not were_false_leads:
        return []
    open_odds = []
    is_mean_ruled_out = influence.screened.bound(influence.competencies, 0.98) < MATTERS
    if not (influence.confirmation or is_mean_ruled_out):
        if start.odds_of(influence) >= SURE:
            # It waits to be confirmed.
            return []
        open_odds.append(start.odds_of(influence))
    if not unevenness.is_ruled_out:
        open_odds.append(unevenness.odds)
    return open_odds
