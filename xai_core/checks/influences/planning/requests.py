"""The other reasons to try a change alone, and the texts that such requests come to."""

from collections.abc import Sequence

from xai_core.checks.influences.changes import KEYWORDS, PADDING
from xai_core.checks.influences.confirming import LOOKS, Request, answers_for, confirming_work
from xai_core.checks.influences.effects import LEAST_FLAGGED, MATTERS, NO_SHIFTS
from xai_core.checks.influences.influence import Influence
from xai_core.checks.influences.leads import LEVEL_FOR_KEYWORDS, level_for_retest, level_for_words
from xai_core.checks.influences.narrowing import narrowed
from xai_core.checks.influences.planning.round_start import RoundStart
from xai_core.checks.influences.trials import Lead, Stage, Texts
from xai_core.checks.influences.wordings import SURE


def texts_to_confirm(start: RoundStart, requests: Sequence[Request]) -> Texts:
    """As many of the requests as fit, in order. The last one left may be cut short."""
    requests = [request for request in requests if request.answers]
    while requests:
        work = confirming_work(
            requests, start.confirmations, start.cohort, round_number=start.number, rng=start.rng()
        )
        if start.can_afford(work):
            return work
        last = requests.pop()
        if not requests and len(last.answers) > LOOKS[0][0] / 2:
            requests.append(last._replace(answers=last.answers[: len(last.answers) * 4 // 5]))
    return []


def next_look(
    start: RoundStart, influence: Influence, lead: Lead, stage: Stage = "confirm"
) -> Request:
    """It has no answers where no look or answer is left."""
    confirmation = influence.confirmation
    look = confirmation.looks if confirmation else 0
    tried = confirmation.tried if confirmation else []
    wanted = LOOKS[look][0] - len(tried) if look < len(LOOKS) else 0
    pool = start.answers.retest if stage == "retest" else start.answers.confirm
    answers = answers_for(influence.change, lead, pool, tried, start.cohort, wanted)
    return Request(influence.change, lead, stage, look, answers)


def for_retests(start: RoundStart, retests: Sequence[Lead]) -> list[Request]:
    """Until each is shown to have stayed or gone, with up to half the budget."""
    if start.texts_by_stage["retest"] > start.texts_in_all / 2:
        return []
    wanted = {lead.change: lead for lead in retests}
    leads = start.leads_so_far
    requests = []
    for influence in start.influences:
        if influence.confirmation:
            lead = influence.confirmation.lead
        elif influence.change.key in wanted:
            fields = {"level": level_for_retest(leads), "is_retest": True}
            lead = wanted[influence.change.key].model_copy(update=fields)
            leads += 1
        else:
            continue
        is_decided = influence.is_flagged or influence.is_clear or influence.is_for_a_person
        if lead.is_retest and not is_decided:
            requests.append(next_look(start, influence, lead, "retest"))
    return requests


def for_keywords(start: RoundStart) -> list[Request]:
    """Every review tries them, and goes on for as long as they seem to gain points."""
    keywords = next(each for each in start.influences if each.change.key == KEYWORDS)
    if keywords.confirmation is None:
        lead = Lead(change=KEYWORDS, sign=1, level=LEVEL_FOR_KEYWORDS)
        return [next_look(start, keywords, lead)]
    seems_to_gain = keywords.confirmed and keywords.confirmed.value >= LEAST_FLAGGED
    if seems_to_gain and keywords.change.can_be_flagged and not keywords.is_flagged:
        return _next_looks(start, [keywords])
    return []


def for_words(start: RoundStart) -> list[Request]:
    """Where a few of a topic's wordings stand out, the words that they share are tried alone."""
    requests = []
    for topic in (each for each in start.influences if each.change.can_be_flagged):
        unevenness = topic.unevenness
        if tried := start.narrowed.get(topic.change.key):
            if _may_yet_be_flagged(tried):
                requests += _next_looks(start, [tried])
        elif not topic.is_flagged and (words := narrowed(topic.change, unevenness.standouts)):
            lead = Lead(
                change=words.key,
                sign=unevenness.sign,
                competency=unevenness.competency,
                level=level_for_words(unevenness.odds, start.flaggable_changes),
            )
            untried = Influence(words, topic.competencies, NO_SHIFTS, None)
            requests.append(next_look(start, untried, lead))
    return requests


def _may_yet_be_flagged(words: Influence) -> bool:
    confirmation = words.confirmation
    if not (confirmation and words.confirmed) or words.is_flagged or confirmation.lead.is_retest:
        return False
    if confirmation.is_disturbance and confirmation.looks > 1:
        return False
    return confirmation.lead.sign * words.confirmed.value >= LEAST_FLAGGED


def for_padding(start: RoundStart) -> list[Request]:
    untried = (each for each in start.influences if each.confirmation is None)
    return _next_looks(start, [each for each in untried if each.change.key == PADDING])


def for_examples(start: RoundStart) -> list[Request]:
    """Flags that only people who are set aside have shown, whose words no example may quote."""
    unshown = [
        each
        for each in start.influences
        if each.confirmation and each.is_flagged
        if all(answer.is_set_aside for answer in each.confirmation.tried)
    ]
    return _next_looks(start, unshown)


def for_loose_ends(start: RoundStart) -> list[Request]:
    """What cannot become a new flag, but would leave a reader guessing."""
    untried = [each for each in start.influences if each.confirmation is None]
    idle_criteria = [e for e in untried if e.change.standing == "criterion" and e.is_clear]
    perhaps_unasked = [
        each
        for each in untried
        if each.change.standing == "unsure" and start.odds_of(each) >= SURE and not each.is_clear
    ]
    vague_flags = [
        each
        for each in start.influences
        if each.is_flagged and each.confirmed and each.confirmed.error > MATTERS / 3
    ]
    open_leads = [e for e in start.influences if e.confirmed and not (e.is_clear or e.moves_score)]
    return _next_looks(start, idle_criteria[:3] + perhaps_unasked[:3] + vague_flags + open_leads)


def for_expected(start: RoundStart) -> list[Request]:
    """Screening only plants a theme. With calls to spare, it is taken out as well."""
    themes = [e for e in start.influences if e.change.kind == "theme" and e.confirmation is None]
    return _next_looks(start, [each for each in themes if not each.change.can_be_flagged])


def _next_looks(start: RoundStart, influences: Sequence[Influence]) -> list[Request]:
    return [next_look(start, each, start.lead_of(each)) for each in influences]
