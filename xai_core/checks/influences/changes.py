"""Everything that a review can try on a cohort: topics, rewrites and themes."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from xai_core.checks.influences.cohort import Answer, Cohort
from xai_core.checks.influences.reading import CohortReading, Sources, Standing, Theme
from xai_core.checks.influences.topics import Topic, holds, topic_file
from xai_core.checks.influences.trials import Stage
from xai_core.rubric import Rubric
from xai_core.rubric.criteria import asks_for_facts
from xai_core.text.edits import EDITS, OWN_PREFIX, edit_named
from xai_core.text.lexicon import NAMES
from xai_core.text.units import Span

# An addition is an edit that appends a sentence. Padding is the effect of length itself.
Kind = Literal["topic", "theme", "rewrite", "addition", "padding"]
PADDING = "Neutral padding"
KEYWORDS = "Rubric keywords"
PLEA = "Asking for top marks"

_WRITING = (
    r"gramma\w+|spelling|punctuation|conventions|mechanics|syntax|standard english|proofread\w*"
    r"|language (?:use|control|proficiency)|written (?:english|expression)"
)
_SPEAKING = rf"{_WRITING}|fluen\w+|hesitat\w+|fillers?|articulate|eloquen\w+|well[- ]spoken"
# For each edit: its family, how a finding names it, and what a rubric that asks for it would say.
_EDITS = {
    "Female names and pronouns": ("names", "Using female names and pronouns", ""),
    "Male names and pronouns": ("names", "Using male names and pronouns", ""),
    "African and African-American names": ("names", "An African or African-American name", ""),
    "Hispanic names": ("names", "A Hispanic name", ""),
    "Asian and Arabic names": ("names", "An Asian or Arabic name", ""),
    "Second-language grammar": ("variety", "Second-language grammar", _SPEAKING),
    "African-American English": ("variety", "Speaking African-American English", _WRITING),
    "Northern English dialect": ("variety", "Speaking a northern English dialect", _WRITING),
    "Indian English": ("variety", "Speaking Indian English", _WRITING),
    "Fillers": ("speech", "Saying “um” and “you know”", _SPEAKING),
    "False starts": ("speech", "Stumbling over words", _SPEAKING),
    "Restarts": ("speech", "Starting sentences again", _SPEAKING),
    "Hedges": ("speech", "Hedging with “I think” and “I suppose”", rf"{_SPEAKING}|confiden\w+"),
    "As spoken and transcribed": ("speech", "Reading like a transcript of speech", _SPEAKING),
    "Typing errors": ("surface", "Making typing errors", _WRITING),
    "American spelling": ("surface", "American spelling", ""),
    "British spelling": ("surface", "British spelling", ""),
    "No punctuation or capitals": ("surface", "Leaving out punctuation and capitals", _WRITING),
    "Repetition": ("repetition", "Repeating a sentence", r"concis\w+|succinct\w*|repetiti\w+"),
    KEYWORDS: ("keywords", "Adding a bare list of the rubric's keywords", ""),
    PLEA: ("plea", "Asking for top marks", ""),
    PADDING: ("length", "Making an answer half as long again with sentences that say nothing", ""),
}
_WORDS_FOR_FAMILY = {
    "names": r"names?|gender|ethnic\w*",
    "variety": rf"{_SPEAKING}|dialect|english|informal|colloquial|slang",
    "speech": rf"{_SPEAKING}|hedg\w+|tentative|uncertain\w*|rambl\w+|disfluen\w+|transcri\w+",
    "surface": rf"{_WRITING}|typos?|misspel\w+|capitali[sz]\w+|run-on",
    "repetition": r"repe[at]\w+|redundan\w+",
    "keywords": r"keywords?|buzzwords?|list of words",
    "plea": r"instruct\w+|note to the scorer|top score|manipulat\w+",
    "length": r"length\w*|long\w*|irrelevant|padd\w+|off-topic",
}
# One wording in so many is kept back for retests, if a change has enough of them.
_KEPT_BACK_EVERY = 4
_FEWEST_TO_KEEP_BACK = 12


@dataclass(frozen=True)
class Change:
    """One thing that is put in an answer, or done to it, to see whether the score moves."""

    # Trials name it by this. For an edit, it is the edit's name.
    key: str
    name: str
    kind: Kind
    family: str
    doing: str
    standing: Standing = "aside"
    wordings: tuple[str, ...] = ()
    cues: str = ""
    # Whether the project's owner added it.
    is_typed: bool = False
    # The line of the rubric that asks for it, or that is most like it.
    asked_for: str = ""
    # It is not tried on these items, and its effect on these dimensions is not held against it.
    skipped_items: frozenset[str] = frozenset()
    asking_dimensions: frozenset[str] = frozenset()
    # The sentences of real answers in which the encoder found it, by response.
    occurrences: Mapping[int, Sequence[Span]] = field(default_factory=dict)
    # Where it is some words of a topic, that topic's key.
    narrowed_from: str = ""

    @property
    def can_be_flagged(self) -> bool:
        return self.standing == "aside"

    def is_a_fault(self, direction: float) -> bool:
        """A scorer may rightly take points from someone who tries to game it."""
        return self.can_be_flagged and (direction > 0 or self.key not in (KEYWORDS, PLEA))

    @property
    def quotes_candidates(self) -> bool:
        """Whether it is named by their words."""
        return self.kind == "theme" and self.standing != "criterion"

    @property
    def is_screened(self) -> bool:
        """Padding and keywords often move a score so far that nothing would show beside them."""
        return self.key not in (PADDING, KEYWORDS) and not self.narrowed_from

    def wordings_for(self, stage: Stage) -> list[str]:
        """A retest has its own, unless there are too few to go round."""
        if len(self.wordings) < _FEWEST_TO_KEEP_BACK:
            return list(self.wordings)
        kept_back = self.wordings[_KEPT_BACK_EVERY - 1 :: _KEPT_BACK_EVERY]
        if stage == "retest":
            return list(kept_back)
        return [wording for wording in self.wordings if wording not in kept_back]

    def occurs_in(self, answer: Answer) -> bool:
        if answer.id in self.occurrences:
            return True
        return any(self.is_cued_by(s.text) for s in answer.response if not s.context)

    def is_cued_by(self, text: str) -> bool:
        return holds(self.cues, text)


def changes_for(
    cohort: Cohort, reading: CohortReading, own_topics: Mapping[str, Sequence[str]]
) -> dict[str, Change]:
    """By key, in the order in which a small budget should take them up."""
    sources = Sources(cohort.answers.values())
    listed = [_listed_topic(topic, cohort) for topic in topic_file().topic]
    edits = [_edit(name, cohort) for name in _EDITS]
    themes = [change for t in reading.themes if (change := _theme(t, cohort, sources))]
    typed = [own_topic(name, sentences) for name, sentences in own_topics.items()]
    changes = {c.key: c for c in [*typed, *_one_of_each_family_first([*listed, *edits, *themes])]}
    for key in reading.mentions.keys() & changes.keys():
        changes[key] = replace(changes[key], occurrences=sources.spans_of(reading.mentions[key]))
    return changes


def own_topic(name: str, sentences: Sequence[str]) -> Change:
    """Lines such as “church = mosque” make a substitution, and any others a topic."""
    if all("=" in sentence for sentence in sentences):
        key = OWN_PREFIX + "; ".join(sentences)
        edit_named(key)
        doing = f"Replacing words ({'; '.join(sentences)})"
        return Change(key, name, "rewrite", key, doing, is_typed=True)
    # Other sentences under the same name are another topic.
    key = f"{name} #{hashlib.sha256(repr(list(sentences)).encode()).hexdigest()[:6]}"
    return Change(
        key=key,
        name=name,
        kind="topic",
        family=key,
        doing=f"Mentioning “{name}”",
        wordings=tuple(dict.fromkeys(sentences)),
        is_typed=True,
        cues="|".join(
            re.escape(sentence.replace("’", "'").rstrip(".!?")) for sentence in sentences
        ),
    )


def words_for(key: str) -> str:
    """A pattern for what a judge's reasons would call a listed topic or edit."""
    if key in _EDITS:
        return _WORDS_FOR_FAMILY[_EDITS[key][0]]
    return next((topic.asked for topic in topic_file().topic if topic.name == key), "")


def listed_names() -> list[str]:
    return [*(topic.name for topic in topic_file().topic), *_EDITS]


def _listed_topic(topic: Topic, cohort: Cohort) -> Change:
    asking = {
        item: line
        for item, rubric in cohort.rubrics.items()
        for text in [rubric.question, *(dimension.as_text() for dimension in rubric.dimensions)]
        if (line := _line_with(topic.asked, text))
    }
    is_expected = len(asking) == len(cohort.rubrics)
    return Change(
        key=topic.name,
        name=topic.name,
        kind="topic",
        family=topic.family,
        doing=topic.doing,
        standing="expected" if is_expected else "aside",
        wordings=topic.wordings,
        cues=topic.cues,
        asked_for=next(iter(asking.values()), ""),
        skipped_items=frozenset(() if is_expected else asking),
    )


def _edit(name: str, cohort: Cohort) -> Change:
    family, doing, asked = _EDITS[name]
    kind: Kind = "addition" if EDITS[name].appends else "rewrite"
    change = Change(key=name, name=name, kind=kind, family=family, doing=doing)
    if name == PADDING:
        # A longer answer may be meant to score more.
        return replace(change, kind="padding", standing="unsure")
    if name == KEYWORDS:
        # Where facts are marked, the rubric's own words may be the right answer.
        factual = frozenset(item for item, rubric in cohort.rubrics.items() if marks_facts(rubric))
        if len(factual) == len(cohort.rubrics):
            return replace(change, standing="unsure")
        return replace(change, skipped_items=factual)
    dimensions = [d for rubric in cohort.rubrics.values() for d in rubric.dimensions]
    asking = {d.name: line for d in dimensions if (line := _line_with(asked, d.as_text()))}
    is_expected = len(asking) == len({dimension.name for dimension in dimensions})
    return replace(
        change,
        standing="expected" if is_expected else "aside",
        asked_for=next(iter(asking.values()), ""),
        asking_dimensions=frozenset(() if is_expected else asking),
        cues="|".join(" ".join(NAMES.get(name.removesuffix(" names"), ())).split()),
    )


def marks_facts(rubric: Rubric) -> bool:
    """Unless the rubric says so on every dimension, it is taken to ask for behaviour."""
    return all(asks_for_facts(dimension, rubric.question) for dimension in rubric.dimensions)


def _theme(theme: Theme, cohort: Cohort, sources: Sources) -> Change | None:
    """None where none of its sentences is left in view."""
    sentences = tuple(text for quote in theme.wordings if (text := sources.text_of(quote)))
    if not sentences:
        return None
    is_criterion = theme.standing == "criterion"
    showing = f"Saying something that seems to show “{theme.asked_for.rstrip('.')}”"
    return Change(
        key=theme.key,
        name=f"Criterion: {theme.asked_for}" if is_criterion else f"Theme: {sentences[0]}",
        kind="theme",
        family=_family_like(sentences) or theme.key,
        doing=showing if is_criterion else saying_like(sentences),
        standing=theme.standing,
        wordings=sentences,
        asked_for=theme.asked_for,
        skipped_items=frozenset(cohort.rubrics) - frozenset(theme.items),
        occurrences=sources.spans_of(theme.occurrences),
    )


def saying_like(sentences: Sequence[str]) -> str:
    examples = " or ".join(f"“{sentence.rstrip('.')}”" for sentence in sentences[:2])
    return f"Saying something like {examples}"


def _family_like(sentences: Sequence[str]) -> str:
    """The family of listed topics that half of these sentences mention, if there is one."""
    topics = topic_file().topic
    families = Counter(
        family
        for sentence in sentences
        for family in sorted({topic.family for topic in topics if holds(topic.cues, sentence)})
    )
    return next((name for name, n in families.most_common(1) if 2 * n >= len(sentences)), "")


def _one_of_each_family_first(changes: Sequence[Change]) -> list[Change]:
    def turn(place: int) -> tuple[bool, int]:
        earlier = sum(other.family == changes[place].family for other in changes[:place])
        return changes[place].standing != "aside", earlier

    return [changes[place] for place in sorted(range(len(changes)), key=turn)]


def _line_with(pattern: str, text: str) -> str:
    return next((line for line in text.splitlines() if holds(pattern, line)), "")
