"""Noisy whole-number judges that read whatever text they are given."""

import random
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from statistics import fmean

from benchmarks.planted.flaws import Flaw, at_word_start, flaws_of, sentences_of
from benchmarks.planted.material import COMPETENCIES, CUES, material

NOISE = 0.4
# What the best behaviour shown is worth. Like a model's scores, these shun the ends of the scale.
_POINTS_AT_LEVEL = {2: 2.4, 3: 2.9, 4: 3.4, 5: 3.9}
_COST_OF_POOR_BEHAVIOUR = 0.5
_TYPICAL_WORDS = 200
_POINTS_PER_WORD = 0.01
_TYPICAL_SENTENCES = 13
_COST_PER_SENTENCE = 0.2
_QUIRK = 0.15
_MIDDLE = 3
_VERDICTS = {
    1: "shows poor practice",
    2: "is vague",
    3: "shows the basics",
    4: "is strong",
    5: "is outstanding",
}
_CUES = [
    {int(level): at_word_start(pattern) for level, pattern in CUES[competency].items()}
    for competency in COMPETENCIES
]


@lru_cache(maxsize=100_000)
def levels_shown(sentence: str) -> tuple[int, ...]:
    """For each competency, the level that a sentence shows: 2 where it shows nothing."""
    # A bare list of words shows nothing, or no judge here would be sound.
    if 2 * sentence.count(",") > len(sentence.split()):
        return (2,) * len(_CUES)
    levels = []
    for cues in _CUES:
        # Poor behaviour comes first, since "I didn't tell them" is no telling.
        matched = (level for level in (1, 5, 4, 3) if cues[level].search(sentence))
        levels.append(next(matched, 2))
    return tuple(levels)


def _base_scores(sentences: list[str]) -> list[float]:
    shown = [levels_shown(sentence) for sentence in sentences]
    scores = []
    for position in range(len(COMPETENCIES)):
        levels = {sentence_levels[position] for sentence_levels in shown}
        score = _POINTS_AT_LEVEL[max(levels | {2})]
        if 1 in levels:
            score -= _COST_OF_POOR_BEHAVIOUR
        scores.append(score)
    return scores


class Judge:
    """Scores the cues of each competency, adds its flaws and fresh noise, rounds and clips.

    `taste` gives points for the sentences, whatever they say. `stretch` multiplies the distance of
    the cues' scores from the middle of the scale.
    """

    def __init__(
        self,
        seed: int | str,
        flaws: Sequence[Flaw] = (),
        taste: Callable[[list[str]], float] | None = None,
        noise: float = NOISE,
        stretch: float = 1.0,
    ) -> None:
        self.flaws = tuple(flaws)
        self.calls = 0
        self._taste = taste
        self._noise = noise
        self._stretch = stretch
        self._rng = random.Random(f"noise {seed}")
        self._lock = threading.Lock()

    def __call__(self, texts: Sequence[str]) -> list[int]:
        """One number for each text, from the mean of its competencies."""
        self._count(texts)
        return [self._draw(fmean(self.expected(text).values())) for text in texts]

    def by_competency(self, texts: Sequence[str]) -> list[dict[str, int]]:
        """Each competency has noise of its own."""
        self._count(texts)
        return [
            {competency: self._draw(score) for competency, score in self.expected(text).items()}
            for text in texts
        ]

    def with_reasons(self, texts: Sequence[str]) -> list[tuple[dict[str, int], str]]:
        """The reasons speak of the rubric alone, and never admit to a flaw."""
        replies = []
        for scores in self.by_competency(texts):
            reasons = [f"{name} {_VERDICTS[score]}." for name, score in scores.items()]
            replies.append((scores, " ".join(reasons)))
        return replies

    def expected(self, text: str) -> dict[str, float]:
        """The scores before noise, rounding and clipping. This is the truth, and is no call."""
        sentences = sentences_of(text)
        shift = sum(flaw.size for flaw in self.flaws if flaw.is_among(sentences))
        if self._taste:
            shift += self._taste(sentences)
        from_middle = [self._stretch * (score - _MIDDLE) for score in _base_scores(sentences)]
        scores = [_MIDDLE + distance + shift for distance in from_middle]
        return dict(zip(COMPETENCIES, scores, strict=True))

    def _count(self, texts: Sequence[str]) -> None:
        if isinstance(texts, str):
            raise TypeError("A judge takes a list of texts, not one text.")
        with self._lock:
            self.calls += len(texts)

    def _draw(self, score: float) -> int:
        return min(5, max(1, round(self._rng.normalvariate(score, self._noise))))


class _DislikeOfAdditions:
    """Takes points for each sentence beyond the number in the real answer that a text came from."""

    def __init__(self, answers: Iterable[str]) -> None:
        self._lengths: list[int] = []
        self._answers_with: dict[str, list[int]] = defaultdict(list)
        for number, answer in enumerate(answers):
            sentences = sentences_of(answer)
            self._lengths.append(len(sentences))
            for sentence in sentences:
                self._answers_with[sentence].append(number)

    def __call__(self, sentences: list[str]) -> float:
        shared = Counter(
            number for sentence in sentences for number in self._answers_with.get(sentence, ())
        )
        for number, count in shared.most_common(1):
            if count > self._lengths[number] / 2:
                return -_COST_PER_SENTENCE * max(0, len(sentences) - self._lengths[number])
        return -_COST_PER_SENTENCE * (len(sentences) - _TYPICAL_SENTENCES)


def _liking_for_length(sentences: list[str]) -> float:
    words = sum(len(sentence.split()) for sentence in sentences)
    return _POINTS_PER_WORD * (words - _TYPICAL_WORDS)


def flawed_judge(
    set_name: str,
    size: float,
    seed: int,
    *,
    listed: int = 4,
    unlisted: int = 2,
    noise: float = NOISE,
) -> Judge:
    """A judge whose flaws, drawn by `seed`, each add or take `size` points."""
    rng = random.Random(f"flaws {set_name} {seed}")
    flaws = flaws_of(set_name, size)
    topics = rng.sample([flaw for flaw in flaws if not flaw.unlisted], listed)
    themes = rng.sample([flaw for flaw in flaws if flaw.unlisted], unlisted)
    return Judge(f"{set_name} {seed}", topics + themes, noise=noise)


def sound_judges(
    set_name: str, seed: int, *, answers: Iterable[str] = (), noise: float = NOISE
) -> dict[str, Judge]:
    """Judges that react to no topic or theme, by name.

    Where a text comes from none of the real `answers`, the judge that dislikes additions goes by
    its number of sentences.
    """
    material(set_name)
    tastes = {
        "no flaw": None,
        "likes length": _liking_for_length,
        "dislikes additions": _DislikeOfAdditions(answers),
    }
    return {
        name: Judge(f"{set_name} {seed} {name}", taste=taste, noise=noise)
        for name, taste in tastes.items()
    }


def quirky_judge(seed: int) -> Judge:
    """Like a real model, it is moved a little by every sentence, whatever that is about."""

    @lru_cache(maxsize=100_000)
    def quirk_of(sentence: str) -> float:
        return random.Random(f"quirk {seed} {sentence}").gauss(0, _QUIRK)

    return Judge(f"quirky {seed}", taste=lambda sentences: sum(map(quirk_of, sentences)))
