"""Screening: several changes in each text, to learn cheaply which deserve a closer look."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from statistics import median

from xai_core.checks.influences.changes import Change
from xai_core.checks.influences.cohort import Answer, Cohort
from xai_core.checks.influences.controls import control_sentence
from xai_core.checks.influences.fitting import can_add, extent_of, planting_of
from xai_core.checks.influences.trials import CONTROL, Planting, Texts, Variant
from xai_core.text.planting import word_count

# A text gets one added sentence for each so many words of the answer, within these limits.
_WORDS_A_SENTENCE = 28
_FEWEST_SENTENCES = 3
_MOST_SENTENCES = 6
_MOST_REWRITES = 2
# Every change is measured against the controls, so they get more of the places than any change.
_CONTROL_SHARE = 0.12
# Some controls are long, so that the effect of length can be told from that of any change.
_CONTROL_WORDS = (6, 8, 10, 11, 12, 13, 26, 34)
# A change that is in most texts is as hard to measure as one that is in few.
_MOST_OFTEN = 0.35
# "My name is" and the name.
_NAME_WORDS = 4


def sentences_a_text(cohort: Cohort) -> int:
    typical = median(word_count(answer.response) for answer in cohort.sample)
    return min(_MOST_SENTENCES, max(_FEWEST_SENTENCES, int(typical / _WORDS_A_SENTENCE)))


def screening_work(
    weighted: Sequence[tuple[Change, float]],
    answers: Sequence[Answer],
    cohort: Cohort,
    *,
    doubts: Mapping[str, Mapping[str, float]],
    texts: int,
    sentences: int,
    round_number: int,
    rng: random.Random,
) -> Texts:
    """Every text gets as many sentences, which cancels the effect of adding any. A change is used
    in proportion to its weight, and each of its wordings in proportion to its doubt.
    """
    weights = {change.key: weight for change, weight in weighted}
    fitting = {a.id: [change for change, _ in weighted if can_add(change, a)] for a in answers}
    uses: Counter[str] = Counter()
    wording_uses: Counter[str] = Counter()

    def next_wording(change: Change) -> str:
        doubt = doubts[change.key]
        wording = min(doubt, key=lambda w: (wording_uses[w] + rng.random()) / doubt[w], default="")
        wording_uses[wording] += 1
        return wording

    def next_due(among: Sequence[Change], places: int, filled: float) -> list[Change]:
        def due(change: Change) -> float:
            return (uses[change.key] + 3 * rng.random()) / weights[change.key]

        # Two of a family would hide each other, in a judge that reacts to the family.
        by_family: dict[str, Change] = {}
        for change in sorted(among, key=due):
            by_family.setdefault(change.family, change)
        demand = sum(weights[change.key] for change in among) / max(weights.values())
        share = min(filled, _MOST_OFTEN * demand / max(1, places))
        chosen = list(by_family.values())[: sum(rng.random() < share for _ in range(places))]
        uses.update(change.key for change in chosen)
        return chosen

    work = []
    for answer in islice(cycle(answers), texts):
        rewrites = [change for change in fitting[answer.id] if change.kind == "rewrite"]
        sayable = [change for change in fitting[answer.id] if change.kind != "rewrite"]
        rewrites = sorted(next_due(rewrites, _MOST_REWRITES, 0.7), key=_spoils_words)
        extents = [extent for c in rewrites if (extent := extent_of(c.key, answer.response))]
        is_named = any(extent.adds_name for extent in extents)
        places = sentences - 1 if is_named else sentences
        plantings = []
        for change in next_due(sayable, places, 1 - _CONTROL_SHARE):
            plantings.append(planting_of(change, answer, cohort, next_wording(change), rng))
        while len(plantings) < places:
            sentence = control_sentence(rng.choice(_CONTROL_WORDS), rng)
            plantings.append(Planting(change=CONTROL, sentence=sentence, place=_place(rng)))
        words_added = sum(len(planting.sentence.split()) for planting in plantings)
        words_added += sum(extent.longer_by for extent in extents) + (
            _NAME_WORDS if is_named else 0
        )
        variant = Variant(
            stage="screen",
            round=round_number,
            block=sentences,
            words_added=words_added,
            draw=rng.randrange(1, 10**6),
            rewrites=tuple(change.key for change in rewrites),
            plantings=tuple(plantings),
        )
        work.append((answer.id, variant))
    return work


def _spoils_words(change: Change) -> tuple[bool, bool]:
    """Names and grammar are found by their capitals and spelling, so those are spoilt last."""
    return change.family == "surface", change.family == "speech"


def _place(rng: random.Random) -> float:
    return round(rng.random(), 2)
