"""The order in which the calls are spent.

Work goes in rounds. A round is a function of the rounds before it, the seed and the budget, so a
review that was stopped plans the same round again and finishes it.
"""

from collections.abc import Mapping, Sequence

from xai_core.checks.influences.changes import Change
from xai_core.checks.influences.cohort import Cohort
from xai_core.checks.influences.confirming import Request
from xai_core.checks.influences.narrowing import with_narrowed
from xai_core.checks.influences.planning import requests
from xai_core.checks.influences.planning.round_start import FIRST_SCREEN, RoundStart
from xai_core.checks.influences.planning.screens import texts_to_screen
from xai_core.checks.influences.planning.suspects import for_suspects
from xai_core.checks.influences.trials import Lead, Texts, Trial

# Screening takes up to this share of the calls before any go to what cannot become a flag.
_SECOND_SCREEN = 0.72
# Below these odds, more screening is a cheaper way to a flag than confirming is.
_LIKELY = 60


def next_texts(
    cohort: Cohort,
    changes: Mapping[str, Change],
    trials: Sequence[Trial],
    *,
    seed: int,
    allowance: int,
    calls_a_text: Mapping[str, int],
    retests: Sequence[Lead] = (),
) -> Texts:
    """Nothing, once all is decided or no more fits. `trials` includes those that failed, and
    `calls_a_text` is by item. `retests` are tried first, on fresh wordings.
    """
    if not cohort.sample:
        return []
    changes = with_narrowed(changes, (lead.change for lead in retests))
    budget = allowance + sum(calls_a_text[cohort.answers[t.answer].item] for t in trials)

    def plan(number: int) -> Texts:
        before = [trial for trial in trials if trial.variant.round < number]
        start = RoundStart(cohort, changes, before, number, seed, budget, calls_a_text)
        work = _most_pressing(start, retests)
        return [(answer, each.model_copy(update={"among": len(work)})) for answer, each in work]

    if not trials:
        return plan(0)
    latest = max(trials, key=lambda trial: trial.variant.round).variant
    done = {(t.answer, t.variant) for t in trials if t.variant.round == latest.round}
    if len(done) < latest.among:
        planned = plan(latest.round)
        # Under another budget or seed the round comes out otherwise, and is left as it stands.
        if done < set(planned):
            return [piece for piece in planned if piece not in done]
    return plan(latest.round + 1)


def _most_pressing(start: RoundStart, retests: Sequence[Lead]) -> Texts:
    confirm = requests.texts_to_confirm
    return (
        confirm(start, requests.for_retests(start, retests))
        or confirm(start, requests.for_examples(start))
        or texts_to_screen(start, FIRST_SCREEN)
        or confirm(start, _likeliest_findings(start))
        or texts_to_screen(start, _SECOND_SCREEN)
        or confirm(start, for_suspects(start))
        or confirm(start, for_suspects(start, repeats_families=True))
        or confirm(start, requests.for_loose_ends(start))
        or texts_to_screen(start, 1.0)
        or confirm(start, requests.for_expected(start))
    )


def _likeliest_findings(start: RoundStart) -> list[Request]:
    """In one round, so that they share their controls."""
    return [
        *requests.for_keywords(start),
        *for_suspects(start, _LIKELY),
        *requests.for_words(start),
        *requests.for_padding(start),
    ]
