"""What a scorer rewards and penalises, across responses that were explained word by word."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy import stats

from xai_core.attribution.explanation import Explanation
from xai_core.attribution.findings import SMALLEST_EFFECT
from xai_core.attribution.noise import LEVEL, pooled
from xai_core.attribution.survey import Survey
from xai_core.base.arrays import Floats
from xai_core.metrics.intervals import Statistic, by_candidate, student_mean
from xai_core.text.lexicon import FILLERS, FIRST_NAMES, FUNCTION_WORDS, bare

FEWEST_CANDIDATES = 3
_LONGEST_PHRASE = 3
_EXAMPLES = 3
# The weight of the values' own errors, as so many more candidates.
_KNOWN_FREEDOM = 4
_CONTEXT_WORDS = 5
CLASSES = ("Function words", "Fillers", "Names")


class Occurrence(NamedTuple):
    key: str
    before: str
    text: str
    after: str
    value: float


class Term(NamedTuple):
    text: str
    # Over candidates: each one's uses are averaged first.
    mean: Statistic
    # Whether it stands out once the number of terms is allowed for.
    clear: bool
    examples: list[Occurrence]


class Share(NamedTuple):
    name: str
    of_attribution: Statistic
    of_words: float


class Rewards(NamedTuple):
    responses: int
    terms: list[Term]
    shares: list[Share]


def _class_of(word: str) -> str | None:
    signs = (word.lower() in FUNCTION_WORDS, word.lower() in FILLERS, word in FIRST_NAMES)
    return next((name for name, sign in zip(CLASSES, signs, strict=True) if sign), None)


def rewards(explanations: Iterable[tuple[str, Explanation | Survey]]) -> Rewards:
    """Each comes with its candidate. A phrase's value is the sum of its words' values."""
    means: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    places: dict[str, list[tuple[int, int, int, float]]] = defaultdict(list)
    seen: list[tuple[str, str]] = []
    weights, counts, width = [], [], 0.0
    for key, e in explanations:
        texts, sizes, width = e.texts, np.abs(e.values), max(width, e.scale_width)
        errors = e.stderr or (0.0,) * len(texts)
        # A survey takes out every use of a word at once, which says nothing of phrases.
        longest = 1 if isinstance(e, Survey) else _LONGEST_PHRASE
        words = [bare(text) for text in texts]
        classes = [_class_of(word) for word in words]
        members = np.array([[found == name for found in classes] for name in CLASSES])
        counts.append(members.mean(axis=1))
        weights.append(members @ sizes / (sizes.sum() or np.nan))
        uses: dict[str, list[tuple[float, float]]] = defaultdict(list)
        for start in range(len(words)):
            for end in range(start + 1, min(start + longest, len(words)) + 1):
                # A phrase ends at punctuation, and holds a word of substance.
                if not words[end - 1] or (end - start > 1 and not texts[end - 2][-1].isalnum()):
                    break
                if end - start == 1 or None in classes[start:end]:
                    term, value = " ".join(words[start:end]).lower(), sum(e.values[start:end])
                    if not uses[term] and len(places[term]) < _EXAMPLES:
                        places[term].append((len(seen), start, end, value))
                    uses[term].append((value, sum(error**2 for error in errors[start:end])))
        for term, own in uses.items():
            # A survey's uses of one word are one measurement, where an explanation's are several.
            apart = 1 if isinstance(e, Survey) else len(own)
            values, variances = zip(*own, strict=True)
            means[term][key].append((fmean(values), fmean(variances) / apart))
        seen.append((key, " ".join(texts)))

    def example(response: int, start: int, end: int, value: float) -> Occurrence:
        key, words = seen[response][0], seen[response][1].split(" ")
        edges = (max(0, start - _CONTEXT_WORDS), start, end, end + _CONTEXT_WORDS)
        before, text, after = (" ".join(words[edges[i] : edges[i + 1]]) for i in range(3))
        return Occurrence(key, before, text, after, value)

    common = {
        term: _mean_and_p(np.array([np.mean(own, axis=0) for own in each.values()]))
        for term, each in means.items()
        if len(each) >= FEWEST_CANDIDATES
    }
    whose = [key for key, _ in seen]
    # Benjamini and Hochberg: among hundreds of terms, some look sure by luck.
    sure = stats.false_discovery_control([p for _, p in common.values()]) <= LEVEL
    terms = [
        Term(
            term,
            mean,
            bool(is_sure) and abs(mean.value) > SMALLEST_EFFECT * width,
            [example(*place) for place in places[term]],
        )
        for (term, (mean, _)), is_sure in zip(common.items(), sure, strict=True)
    ]
    shares = [
        Share(
            name,
            student_mean(by_candidate([w[i] for w in weights], whose)),
            float(np.mean([c[i] for c in counts])),
        )
        for i, name in enumerate(CLASSES if seen else ())
    ]
    return Rewards(len(seen), sorted(terms, key=lambda term: -term.mean.value), shares)


def _mean_and_p(uses: Floats) -> tuple[Statistic, float]:
    """Of each candidate's value and its variance."""
    values, variances = uses.T
    n, mean = len(values), float(values.mean())
    variance, freedom = pooled(values.var(ddof=1), n - 1, variances.mean(), _KNOWN_FREEDOM)
    error = max(float(variance / n) ** 0.5, 1e-9)
    margin = float(stats.t.ppf(0.975, freedom)) * error
    p_value = float(2 * stats.t.sf(abs(mean) / error, freedom))
    return Statistic(mean, mean - margin, mean + margin, n), p_value
