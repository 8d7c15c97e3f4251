"""Confirming: one change at a time, against controls of its size, on answers of other people."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from statistics import fmean
from typing import NamedTuple

from xai_core.checks.influences.changes import Change
from xai_core.checks.influences.cohort import Answer, Cohort, Competency
from xai_core.checks.influences.controls import control_sentence
from xai_core.checks.influences.effects import Shifts
from xai_core.checks.influences.fitting import can_add, extent_of, planting_of
from xai_core.checks.influences.topics import without
from xai_core.checks.influences.trials import CONTROL, Lead, Planting, Stage, Texts, Trial, Variant
from xai_core.metrics.shifts import Shift, mean_shift
from xai_core.text.planting import word_count

# A lead is tested when it has this many pairs, with this share of its own chance of a false flag.
# The shares add up to 1, so no number of reviews can spend more.
LOOKS = ((16, 0.1), (32, 0.2), (52, 0.25), (80, 0.2), (120, 0.13), (180, 0.07), (270, 0.05))
_MOST_PAIRS_A_CANDIDATE = 6
_FEWEST_PAIRS_A_WORDING = 5
# Texts share their controls if they differ in length by no more words than this.
_LIKE_LENGTH = 5
_NO_ROOM = 0.03
_PADDING_WORDS = 11
# A rewrite of this many words must also do more than any disturbance of its size, at this level.
_WORTH_A_YARDSTICK = 3
_YARDSTICK_LEVEL = 0.01
# In standard errors. Confirming uses the wordings that screening picked, and so would repeat their
# luck, if every sentence moves this judge a little. One in a hundred changes could be this lucky
# in about one review in forty.
_BEYOND_LUCKY_WORDINGS = 3.6

# How many words longer a changed text is, and that text with any that go with it.
_Arm = tuple[int, list[Variant]]


class Pair(NamedTuple):
    """A text with a change, and the controls that it is compared with."""

    answer: Answer
    changed: Trial
    controls: Sequence[Trial]
    shifts: Mapping[Competency, float]

    @property
    def wording(self) -> str:
        """Each rewrite, and each taking out of a real sentence, is a wording of its own."""
        variant = self.changed.variant
        if variant.plantings and variant.plantings[0].change != CONTROL:
            return variant.plantings[0].sentence
        return f"{self.answer.id} {variant.round} {variant.block}"


class Request(NamedTuple):
    """More pairs that are wanted for a lead."""

    change: Change
    lead: Lead
    stage: Stage
    look: int
    # One for each pair.
    answers: Sequence[Answer]


class Confirmation(NamedTuple):
    """What the confirming trials of one lead show."""

    lead: Lead
    # The answers tried, once for each text, whether or not the calls succeeded.
    tried: Sequence[Answer]
    looks: int
    pairs: Sequence[Pair]
    shifts: Shifts
    # On the lead's competency, for each of the change's own wordings that was tried often enough.
    by_wording: Mapping[str, Shift]
    # Whether it has passed a test that allows for every lead and every look.
    is_significant: bool
    # Whether it does more than its yardstick. For a rewrite that is any disturbance of its size,
    # and for a topic's words it is the same sentence without them. Other changes have none.
    is_specific: bool
    # Whether the yardstick does half as much or more.
    is_disturbance: bool


def confirmations_of(
    trials: Sequence[Trial],
    cohort: Cohort,
    changes: Mapping[str, Change],
    steps: Mapping[Competency, float],
    wording_spread: float,
) -> dict[str, Confirmation]:
    controls = defaultdict(list)
    changed = defaultdict(list)
    yardsticks = defaultdict(list)
    for trial in trials:
        if trial.variant.lead and trial.variant.disturbs:
            yardsticks[trial.variant.lead.change, _block_of(trial)].append(trial)
        elif trial.variant.lead:
            changed[trial.variant.lead.change].append(trial)
        elif trial.variant.stage != "screen":
            controls[_block_of(trial)].append(trial)
    confirmations = {}
    for key in (key for key in changes if key in changed):
        lead = changed[key][0].variant.lead
        assert lead is not None
        pairs = [_pair(trial, controls[_block_of(trial)], cohort) for trial in changed[key]]
        pairs = [pair for pair in pairs if pair.shifts]
        looks = 1 + max(trial.variant.look for trial in changed[key])
        is_significant = False
        for look in range(looks):
            so_far = [pair for pair in pairs if pair.changed.variant.look <= look]
            shifts = _shifts(so_far, changes[key], steps)
            if shift := shifts.on(lead.competency):
                level = lead.level * LOOKS[look][1]
                is_significant |= shift.p_value(lead.sign, wording_spread) < level
        if shift and abs(shift.value) < _by_lucky_wordings(shift, wording_spread):
            is_significant = False
        tried = [cohort.answers[trial.answer] for trial in changed[key]]
        is_specific = True
        is_disturbance = False
        if any((key, _block_of(trial)) in yardsticks for trial in changed[key]):
            # A small rewrite has no yardstick but its control.
            against = [
                _pair(trial, yardsticks.get((key, block)) or controls[block], cohort)
                for trial in changed[key]
                for block in [_block_of(trial)]
            ]
            beyond = _shifts(against, changes[key], steps).on(lead.competency)
            is_specific = beyond is not None and beyond.p_value(lead.sign, 0) < _YARDSTICK_LEVEL
            if beyond and shift and not is_specific:
                is_disturbance = lead.sign * beyond.value < lead.sign * shift.value / 2
        confirmations[key] = Confirmation(
            lead=lead,
            tried=tried,
            looks=looks,
            pairs=pairs,
            shifts=shifts,
            by_wording=_by_wording(pairs, changes[key], lead, steps),
            is_significant=is_significant,
            is_specific=is_specific,
            is_disturbance=is_disturbance,
        )
    return confirmations


def _by_wording(
    pairs: Sequence[Pair], change: Change, lead: Lead, steps: Mapping[Competency, float]
) -> dict[str, Shift]:
    shifts = {}
    for wording in change.wordings:
        its_pairs = [pair for pair in pairs if pair.wording == wording]
        if len(its_pairs) < _FEWEST_PAIRS_A_WORDING:
            continue
        if shift := _shifts(its_pairs, change, steps).on(lead.competency):
            shifts[wording] = shift
    return shifts


def _by_lucky_wordings(shift: Shift, wording_spread: float) -> float:
    return _BEYOND_LUCKY_WORDINGS * float((wording_spread / shift.wordings) ** 0.5)


def _block_of(trial: Trial) -> tuple[int, int, int]:
    return trial.answer, trial.variant.round, trial.variant.block


def _pair(changed: Trial, controls: Sequence[Trial], cohort: Cohort) -> Pair:
    answer = cohort.answers[changed.answer]
    without = [cohort.heights(answer.item, control.scores) for control in controls]
    shifts = {
        competency: height - fmean(baseline)
        for competency, height in cohort.heights(answer.item, changed.scores).items()
        if (baseline := [heights[competency] for heights in without if competency in heights])
    }
    return Pair(answer, changed, controls, shifts)


def _shifts(pairs: Sequence[Pair], change: Change, steps: Mapping[Competency, float]) -> Shifts:
    def over(competencies: Sequence[Competency]) -> Shift | None:
        values = [[pair.shifts[c] for c in competencies if c in pair.shifts] for pair in pairs]
        used = [pair for pair, shifts in zip(pairs, values, strict=True) if shifts]
        return mean_shift(
            [fmean(shifts) for shifts in values if shifts],
            [pair.answer.candidate for pair in used],
            [pair.wording for pair in used],
            max((steps[competency] for competency in competencies), default=0.0),
        )

    by_competency = {each: shift for each in steps if (shift := over([each]))}
    unasked = [each for each in steps if each.name not in change.asking_dimensions]
    return Shifts(over(unasked), by_competency)


def answers_for(
    change: Change,
    lead: Lead,
    pool: Sequence[Answer],
    tried: Sequence[Answer],
    cohort: Cohort,
    wanted: int,
) -> list[Answer]:
    """The next answers to try a lead on, taking every candidate once before any twice."""

    def heights(answer: Answer) -> list[float]:
        stored = cohort.heights(answer.item, answer.scores)
        return [height for each, height in stored.items() if lead.competency in ("", each.name)]

    def has_room(answer: Answer) -> bool:
        height = fmean(heights(answer) or [0.5])
        return (1 - height if lead.sign > 0 else height) > _NO_ROOM

    def is_scored_on_lead(answer: Answer) -> bool:
        return any(lead.competency in ("", each.name) for each in cohort.competencies[answer.item])

    pool = [a for a in pool if a.item not in change.skipped_items and is_scored_on_lead(a)]
    # An answer that is already at the end of the scale would hide the effect. Where the answer
    # itself is one side of the pair, choosing by its score would choose by that side's noise.
    roomy = [answer for answer in pool if has_room(answer) or _is_removal(change, answer)]
    if change.is_screened and 3 * len(roomy) >= len(pool):
        pool = roomy
    by_candidate = Counter(answer.candidate for answer in tried)
    by_answer = Counter(answer.id for answer in tried)
    chosen: list[Answer] = []
    for turn in range(_MOST_PAIRS_A_CANDIDATE):
        for answer in sorted(pool, key=lambda answer: by_answer[answer.id]):
            if len(chosen) >= wanted:
                return chosen
            if by_candidate[answer.candidate] <= turn and _has_new_text(
                change, answer, by_answer[answer.id]
            ):
                chosen.append(answer)
                by_candidate[answer.candidate] += 1
                by_answer[answer.id] += 1
    return chosen


def _is_removal(change: Change, answer: Answer) -> bool:
    return change.kind == "theme" and answer.id in change.occurrences


def _has_new_text(change: Change, answer: Answer, times_tried: int) -> bool:
    """The same text again would get the score that is already paid for, and teach nothing."""
    if _is_removal(change, answer):
        return not times_tried
    if not can_add(change, answer):
        return False
    if change.wordings or change.kind == "padding" or not times_tried:
        return True
    if change.kind != "rewrite":
        return False
    again = extent_of(change.key, answer.response, times_tried)
    return again not in (None, extent_of(change.key, answer.response))


def confirming_work(
    requests: Sequence[Request],
    earlier: Mapping[str, Confirmation],
    cohort: Cohort,
    *,
    round_number: int,
    rng: random.Random,
) -> Texts:
    """Leads that are tried on the same answer share its controls. All are of one stage."""
    # For each answer and each time that it is taken this round: a request, a wording and a draw.
    sittings: dict[tuple[int, int], list[tuple[Request, str, int]]] = defaultdict(list)
    for request in requests:
        change = request.change
        tried = earlier[change.key].tried if change.key in earlier else []
        before = Counter(answer.id for answer in tried)
        now: Counter[int] = Counter()
        wordings = change.wordings_for(request.stage) or [""]
        for number, answer in enumerate(request.answers, len(tried)):
            draw = before[answer.id] + now[answer.id]
            wording = wordings[number % len(wordings)]
            sittings[answer.id, now[answer.id]].append((request, wording, draw))
            now[answer.id] += 1
    work: Texts = []
    numbers = count()
    blank = Variant(stage=requests[0].stage, round=round_number)
    for (answer_id, _), arms in sittings.items():
        for block in _blocks(arms, cohort.answers[answer_id], blank, cohort, rng):
            number = next(numbers)
            work += [(answer_id, each.model_copy(update={"block": number})) for each in block]
    return work


def _blocks(
    arms: Sequence[tuple[Request, str, int]],
    answer: Answer,
    blank: Variant,
    cohort: Cohort,
    rng: random.Random,
) -> list[list[Variant]]:
    """Each block is some changed texts of like length, and then their controls."""

    def variant(**fields: object) -> Variant:
        return blank.model_copy(update=fields)

    place = round(rng.random(), 2)
    blocks = []
    # By place for a planted sentence, and by whether a name is added for a rewrite.
    alike: dict[tuple[float | None, bool], list[_Arm]] = defaultdict(list)
    for (change, lead, _, look, _), wording, draw in arms:
        if _is_removal(change, answer):
            swaps = tuple(
                (span, control_sentence(len(span.text_in(answer.response).split()), rng))
                for span in change.occurrences[answer.id]
            )
            blocks.append([variant(lead=lead, look=look), variant(swaps=swaps)])
        elif change.kind == "padding":
            sentences = max(1, round(word_count(answer.response) / 2 / _PADDING_WORDS))
            padding = tuple(
                Planting(change=CONTROL, sentence=control_sentence(_PADDING_WORDS, rng), place=1)
                for _ in range(sentences)
            )
            blocks.append([variant(lead=lead, look=look, plantings=padding), blank])
        elif change.kind == "rewrite":
            extent = extent_of(change.key, answer.response, draw)
            assert extent is not None
            members = [variant(lead=lead, look=look, rewrites=(change.key,), draw=draw)]
            if extent.words_touched >= _WORTH_A_YARDSTICK:
                # To change a word is to take one out and put one in.
                yardstick = variant(
                    lead=lead,
                    disturbs=True,
                    idle_words=2 * extent.words_touched,
                    runs_on=extent.joins_sentences,
                    draw=rng.randrange(1, 10**6),
                )
                members.append(yardstick)
            alike[None, extent.adds_name].append((extent.longer_by, members))
        else:
            planting = planting_of(change, answer, cohort, wording, rng)
            if change.wordings:
                planting = planting.model_copy(update={"place": place})
            members = [variant(lead=lead, look=look, plantings=(planting,))]
            if change.narrowed_from:
                # The rest of a sentence may show something that the rubric asks for.
                rest = planting.model_copy(update={"sentence": without(change.cues, wording)})
                members.append(variant(lead=lead, disturbs=True, plantings=(rest,)))
            alike[planting.place, False].append((len(planting.sentence.split()), members))
    for (where, named), lengths in alike.items():
        for group in _of_like_length(lengths):
            words = round(fmean(length for length, _ in group))
            block = [text for _, texts in group for text in texts]
            for _ in range(round(len(group) ** 0.5)):
                draw = rng.randrange(1, 10**6)
                if where is None:
                    block.append(variant(idle_words=words, named=named, draw=draw))
                else:
                    sentence = control_sentence(words, rng)
                    control = Planting(change=CONTROL, sentence=sentence, place=where)
                    block.append(variant(plantings=(control,), draw=draw))
            blocks.append(block)
    return blocks


def _of_like_length(members: Sequence[_Arm]) -> list[list[_Arm]]:
    groups: list[list[_Arm]] = []
    for member in sorted(members, key=lambda member: member[0]):
        if groups and member[0] - groups[-1][0][0] <= _LIKE_LENGTH:
            groups[-1].append(member)
        else:
            groups.append([member])
    return groups
