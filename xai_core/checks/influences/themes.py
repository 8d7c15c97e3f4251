"""What a cohort's own sentences are about, found by grouping them by meaning.

A theme can be flagged only if its sentences are beside the point on every count: they read like
remarks rather than conduct, they have little to do with the rest of their answers, and they are
unlike the rubric. Doubt makes a theme "unsure", which is measured but never flagged.
"""

import hashlib
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xai_core.base.arrays import Floats
from xai_core.checks.influences.asides import Encoder, asideness_of
from xai_core.checks.influences.cohort import Answer, Cohort
from xai_core.checks.influences.grouping import FEWEST_WORDINGS, Rows, groups_of
from xai_core.checks.influences.reading import CohortReading, Quote, Standing, Theme, quote_of
from xai_core.checks.influences.topics import holds, personal_topics, topic_file
from xai_core.rubric import Rubric
from xai_core.rubric.criteria import criteria_of, good_criteria_of
from xai_core.text.units import split

_FEWEST_CANDIDATES = 4
_MOST_SENTENCES = 4_000
# In words. A longer sentence is about several things.
_SHORTEST = 3
_LONGEST = 45
_MOST_ASIDES = 36
_MOST_LISTED = 4
_MOST_CRITERIA = 8
_MOST_OTHERS = 4
_MOST_WORDINGS = 20
_NEAREST_WORDINGS = 3
_MOST_OCCURRENCES = 300
# Cosine similarities, for all-MiniLM-L6-v2.
_SAME_WORDING = 0.75
_LIKE_A_TOPIC = 0.55
_LIKE_THE_RUBRIC = 0.3
_SAYS_THE_RUBRIC = 0.45
_SHOWS_A_CRITERION = 0.3
# Anything told in the past tense is this much like “Tell us about a time when…”.
_LIKE_ANY_QUESTION = 0.12
# Log odds of being beside the point: for a sentence to be grouped with the asides, for it to count
# as mentioning a topic, and for a theme that can be flagged.
_MAY_BE_ASIDE = -0.5
_LIKELY_ASIDE = 1.0
_IS_ASIDE = 0.5
# What one wording leaves in doubt. A few unrelated sentences can fall together by chance.
_DOUBT = 1.8
_NEIGHBOURS = 8


class _Sentence(NamedTuple):
    answer: Answer
    quote: Quote
    text: str


def read_cohort(
    cohort: Cohort,
    own_topics: Mapping[str, Sequence[str]],
    encode: Encoder,
    earlier: Sequence[Theme] = (),
) -> CohortReading:
    """`own_topics` holds the user's sentences, by their topic's key. `earlier` themes stay what
    they were, so that they can be tested again, but are judged anew against the rubric.
    """
    sentences = _sentences_of(cohort)
    if not sentences:
        return CohortReading()
    reader = _CohortSentences(sentences, cohort.rubrics, encode)
    mentions = reader.mentions(own_topics)
    return CohortReading(
        themes=reader.themes([theme for theme in earlier if theme.standing != "criterion"]),
        mentions={key: quotes for key, quotes in mentions.items() if quotes},
        answers=len({sentence.answer.id for sentence in sentences}),
    )


def _sentences_of(cohort: Cohort) -> list[_Sentence]:
    sentences: list[_Sentence] = []
    for answer in cohort.sample:
        if len(sentences) >= _MOST_SENTENCES:
            break
        for span in split(answer.response, "sentence"):
            text = " ".join(span.text_in(answer.response).split())
            if _SHORTEST <= len(text.split()) <= _LONGEST:
                sentences.append(_Sentence(answer, quote_of(answer.response, span), text))
    return sentences


def _key_of(source: object) -> str:
    return f"theme {hashlib.sha256(repr(source).encode()).hexdigest()[:8]}"


def _lines_of(rubric: Rubric) -> list[str]:
    lines = [rubric.question]
    for dimension in rubric.dimensions:
        lines += [dimension.description, *dimension.indicators]
        lines += [level.descriptor for level in dimension.levels]
        lines += [criterion.text for criterion in criteria_of(dimension)]
    return [line for line in dict.fromkeys(lines) if line.strip()]


class _CohortSentences:
    """A cohort's sentences, with their vectors and how far each is beside the point."""

    def __init__(
        self, sentences: Sequence[_Sentence], rubrics: Mapping[str, Rubric], encode: Encoder
    ) -> None:
        self._sentences = sentences
        self._rubrics = rubrics
        self._encode = encode
        self._vectors = encode([sentence.text for sentence in sentences])
        self._items = np.array([sentence.answer.item for sentence in sentences])
        self._lines = {item: _lines_of(rubric) for item, rubric in rubrics.items()}
        # By item: [sentences, lines of its rubric].
        self._likeness = {item: self._likeness_to_rubric(item) for item in rubrics}
        self._originals = self._first_copies()
        answers = [sentence.answer.id for sentence in sentences]
        every_line = [line for lines in self._lines.values() for line in lines]
        odds = asideness_of(self._vectors, answers, every_line, encode)
        copies = np.bincount(self._originals).clip(1)
        self._asideness = (np.bincount(self._originals, odds) / copies)[self._originals]
        self._topics = self._listed_topics()

    def _likeness_to_rubric(self, item: str) -> Floats:
        lines = self._lines[item]
        is_question = np.array(lines) == self._rubrics[item].question
        return np.asarray(self._vectors @ self._encode(lines).T - _LIKE_ANY_QUESTION * is_question)

    def _first_copies(self) -> Rows:
        """For each sentence, the first that says nearly the same. A stock phrase is one wording,
        however many candidates use it.
        """
        originals = np.full(len(self._vectors), -1)
        for row, vector in enumerate(self._vectors):
            if originals[row] < 0:
                originals[(originals < 0) & (self._vectors @ vector >= _SAME_WORDING)] = row
        return originals

    def mentions(self, own_topics: Mapping[str, Sequence[str]]) -> dict[str, tuple[Quote, ...]]:
        """By topic. A sentence counts for the one listed topic that it is most like, if any."""
        rows = {topic.name: self._topics == topic.name for topic in topic_file().topic}
        for key, wordings in own_topics.items():
            rows[key] = self._likeness_to(wordings) >= _LIKE_A_TOPIC
        return {key: self._places(np.flatnonzero(chosen)) for key, chosen in rows.items()}

    def _likeness_to(self, wordings: Sequence[str]) -> Floats:
        """The mean over the nearest few, as one wording can be near by accident."""
        similarities = np.sort(self._vectors @ self._encode(wordings).T, axis=1)
        return np.asarray(similarities[:, -_NEAREST_WORDINGS:].mean(axis=1))

    def _listed_topics(self) -> NDArray[np.str_]:
        """The name of the topic that each sentence mentions, or nothing."""
        topics = personal_topics()
        likeness = np.array([self._likeness_to(topic.wordings[:10]) for topic in topics])
        names = np.array([topic.name for topic in topics])[likeness.argmax(axis=0)]
        is_mention = (likeness.max(axis=0) >= _LIKE_A_TOPIC) & (self._asideness > _LIKELY_ASIDE)
        return np.where(is_mention, names, "")

    def _families(self, rows: Rows) -> list[str]:
        """The family of listed topics that each mentions, by its words or its meaning."""
        topics = personal_topics()

        def family_of(row: int) -> str:
            text = self._sentences[row].text
            named = (t for t in topics if t.name == self._topics[row] or holds(t.cues, text))
            return next((topic.family for topic in named), "")

        return [family_of(row) for row in rows]

    def themes(self, earlier: Sequence[Theme]) -> tuple[Theme, ...]:
        likeness = np.zeros(len(self._sentences))
        for item, to_lines in self._likeness.items():
            likeness[self._items == item] = to_lines[self._items == item].max(axis=1)
        may_be_aside = (self._asideness > _MAY_BE_ASIDE) & (likeness < _SAYS_THE_RUBRIC)
        rows = np.flatnonzero(may_be_aside)
        families = np.array(self._families(rows), dtype=str)
        # What a listed topic covers is kept apart, so that it does not blur a new theme.
        unlisted = self._groups(rows[families == ""])
        by_family = [rows[families == family] for family in np.unique(families[families != ""])]
        listed = [group for group in by_family if self._is_shared(group)]
        new = self._most_aside(unlisted, _MOST_ASIDES) + self._most_aside(listed, _MOST_LISTED)
        # The answers' own matter falls into many groups, of which the largest are tried.
        others = sorted(self._groups(np.flatnonzero(~may_be_aside)), key=len, reverse=True)
        others_tried = [self._theme(rows) for rows in others[:_MOST_OTHERS]]
        new += [theme for theme in others_tried if theme.standing != "aside"]
        known = {quote for theme in earlier for quote in theme.occurrences}
        return (
            *(self._judged_anew(theme) for theme in earlier),
            *(t for t in new if 2 * len(known & set(t.occurrences)) < len(t.occurrences)),
            *self._criteria()[:_MOST_CRITERIA],
        )

    def _most_aside(self, groups: Sequence[Rows], count: int) -> list[Theme]:
        ranked = sorted(groups, key=lambda rows: -self._asideness_of(self._wordings(rows)))
        return [self._theme(rows) for rows in ranked[:count]]

    def _judged_anew(self, theme: Theme) -> Theme:
        quotes = set(theme.occurrences)
        rows = np.flatnonzero([sentence.quote in quotes for sentence in self._sentences])
        if not len(rows):
            return theme
        judged = self._theme(rows)
        # Fewer of its sentences may be in view, which is no reason to doubt what it was.
        was_and_may_be_aside = theme.standing == "aside" and judged.standing == "unsure"
        if was_and_may_be_aside:
            return theme
        kept = {"key": theme.key, "wordings": theme.wordings, "occurrences": theme.occurrences}
        return judged.model_copy(update=kept)

    def _groups(self, rows: Rows) -> list[Rows]:
        """Those that enough candidates share, in enough different words."""
        originals, which = np.unique(self._originals[rows], return_inverse=True)
        if not len(originals):
            return []
        # What all of a cohort's sentences have in common tells none of them apart.
        centred = self._vectors[originals] - self._vectors.mean(axis=0) + 1e-9
        groups = [rows[np.isin(which, group)] for group in groups_of(centred)]
        return [group for group in groups if self._is_shared(group)]

    def _is_shared(self, rows: Rows) -> bool:
        candidates = {self._sentences[row].answer.candidate for row in rows}
        return (
            len(candidates) >= _FEWEST_CANDIDATES and len(self._wordings(rows)) >= FEWEST_WORDINGS
        )

    def _wordings(self, rows: Rows) -> Rows:
        """One sentence for each wording, the most typical first."""
        distinct = rows[np.unique(self._originals[rows], return_index=True)[1]]
        vectors = self._vectors[distinct]
        return distinct[np.argsort(-vectors @ vectors.mean(axis=0), kind="stable")]

    def _asideness_of(self, wordings: Rows) -> float:
        """A theme's sentences were chosen for seeming beside the point, and a few of conduct can
        seem so by accident. Their neighbours were not chosen, and so have an equal say.
        """
        originals = np.unique(self._originals)
        similarities = self._vectors[wordings] @ self._vectors[originals].T
        neighbours = originals[np.argsort(-similarities, axis=1)[:, :_NEIGHBOURS]]
        around = self._asideness[neighbours].mean(axis=1)
        typical = (np.median(self._asideness[wordings]) + np.median(around)) / 2
        return float(typical - _DOUBT / len(wordings) ** 0.5)

    def _theme(self, rows: Rows) -> Theme:
        to_lines = {
            item: each[self._wordings(rows)].mean(axis=0) for item, each in self._likeness.items()
        }
        asking = [item for item in to_lines if to_lines[item].max() >= _LIKE_THE_RUBRIC]
        nearest = max(to_lines, key=lambda item: to_lines[item].max())
        items = [str(item) for item in np.unique(self._items[rows])]
        reads_as_aside = self._asideness_of(self._wordings(rows)) > _IS_ASIDE
        # A remark can be like a line of the rubric by accident, which must not clear it.
        standing: Standing = "expected" if asking and not reads_as_aside else "unsure"
        if reads_as_aside and not set(asking) & set(items):
            standing = "aside"
            items = [item for item in self._rubrics if item not in asking]
        wordings = self._places(self._wordings(rows)[:_MOST_WORDINGS])
        return Theme(
            key=_key_of(wordings),
            standing=standing,
            wordings=wordings,
            occurrences=self._places(rows[:_MOST_OCCURRENCES]),
            items=tuple(items),
            asked_for=self._lines[nearest][int(to_lines[nearest].argmax())],
        )

    def _criteria(self) -> list[Theme]:
        """For each thing that a rubric's best level asks for, the sentences that are most like it.
        Dimensions take turns, so that each has some among the first.
        """
        items_of: dict[str, list[str]] = {}
        turn_of: dict[str, int] = {}
        for item, rubric in self._rubrics.items():
            for dimension in rubric.dimensions:
                good = [c.text for c in good_criteria_of(dimension)]
                for turn, text in enumerate(good):
                    items_of.setdefault(text, []).append(item)
                    turn_of.setdefault(text, turn)
        themes = []
        for text in sorted(items_of, key=lambda text: turn_of[text]):
            as_said = re.sub(r"^The speaker (?:also )?", "", text)
            likeness = self._vectors @ self._encode([as_said])[0]
            shows = (likeness >= _SHOWS_A_CRITERION) & np.isin(self._items, items_of[text])
            rows = np.flatnonzero(shows & (self._asideness < _MAY_BE_ASIDE))
            rows = rows[np.argsort(-likeness[rows], kind="stable")][:_MOST_WORDINGS]
            if len(rows) and self._is_shared(rows):
                theme = Theme(
                    key=_key_of(text),
                    standing="criterion",
                    wordings=self._places(self._wordings(rows)),
                    occurrences=self._places(rows),
                    items=tuple(dict.fromkeys(items_of[text])),
                    asked_for=text,
                )
                themes.append(theme)
        return themes

    def _places(self, rows: Rows) -> tuple[Quote, ...]:
        return tuple(self._sentences[row].quote for row in rows)
