"""A dimension's criteria: what speaks for a high score, and what speaks for a low one."""

import re

from xai_core.rubric.claims import Claim, claims_in
from xai_core.rubric.dimension import Criterion, Dimension, Level
from xai_core.rubric.examples import without_examples
from xai_core.rubric.length import word_count
from xai_core.rubric.statements import plan_for

_ASKS_FOR_CONDUCT = re.compile(
    r"(?i)\b(?:a time|an occasion|a situation|(?:did|have|would) you|your (?:own )?experience)\b"
)
_MARKS_FACTS = re.compile(
    r"(?i)\b(?:(?:in)?correct(?:ly)?|(?:right|wrong|model) answers?|students?|states|defines"
    r"|key (?:elements?|points?)|calculates|(?:explains|mentions|knows) that"
    r"|(?:names|lists) (?:the|\w+ of))\b"
)
# No sentence can show that an answer keeps to one of these.
_FORBIDS = re.compile(r"\b(?:must|should) not\b")


def criteria_of(dimension: Dimension) -> tuple[Criterion, ...]:
    """From the best level down. A level at the very middle speaks for neither, and has none."""
    if dimension.criteria:
        return dimension.criteria
    dimension = as_described(dimension)
    lower = sorted(dimension.levels, key=lambda level: level.score)
    levels: dict[str, float] = {}
    if not _describes_only_shortfalls(dimension):
        levels = dict.fromkeys(_best_claims(dimension), dimension.high)
        lower = lower[:-1]
    if not plan_for(dimension).needed:
        # The ends of the scale come first, so a claim that several levels make goes to its end.
        for level in sorted(lower, key=lambda level: -abs(lean(dimension, level.score))):
            for text in _telling_claims(dimension, level):
                levels.setdefault(text, level.score)
    criteria = (Criterion(text=text, level=level) for text, level in levels.items())
    return tuple(sorted(criteria, key=lambda criterion: -criterion.level))


def lean(dimension: Dimension, score: float) -> float:
    """From -1 at the bottom of the scale to 1 at the top. Below 0, a criterion counts against."""
    return round(2 * (score - dimension.low) / (dimension.high - dimension.low) - 1, 9)


def good_criteria_of(dimension: Dimension) -> list[Criterion]:
    """Those that do not count against."""
    return [each for each in criteria_of(dimension) if lean(dimension, each.level) >= 0]


def asks_for_facts(dimension: Dimension, question: str) -> bool:
    """Then the rubric's own words may be the right answer. They never show what someone did."""
    if _ASKS_FOR_CONDUCT.search(question):
        return False
    described = as_described(dimension)
    return bool(plan_for(described).needed or _MARKS_FACTS.search(described.as_text()))


def words_of(dimension: Dimension) -> str:
    """All that it asks for, without its example answers."""
    criteria = [each.text.removeprefix("The speaker") for each in dimension.criteria]
    return "\n".join([as_described(dimension).as_text(), *criteria])


def as_described(dimension: Dimension) -> Dimension:
    """Without its example answers, whose words say nothing of how it is scored."""
    levels = tuple(
        level.model_copy(update={"descriptor": without_examples(level.descriptor).description})
        for level in dimension.levels
    )
    return dimension.model_copy(update={"levels": levels})


def _describes_only_shortfalls(dimension: Dimension) -> bool:
    """Whether even its best level is in the lower half, so that it must not earn the top score."""
    best = max(dimension.levels, key=lambda level: level.score, default=None)
    if best is None or lean(dimension, best.score) >= 0:
        return False
    return plan_for(dimension).lines == (best.descriptor,)


def _best_claims(dimension: Dimension) -> list[str]:
    plan = plan_for(dimension)
    if plan.needed or not plan.lines:
        return list(plan.statements)
    is_prose = any(line in dimension.description for line in plan.lines)
    sources = plan.statements if is_prose else plan.lines
    texts = [claim.text for source in sources for claim in claims_in(source)]
    return [text for text in texts if not _FORBIDS.search(text)] or texts


def _telling_claims(dimension: Dimension, level: Level) -> list[str]:
    """Of "Plans ahead but does not follow up", the merit at a high level and the shortfall at a
    low one.
    """

    def tells(claim: Claim) -> bool:
        return not (claim.is_reservation if leaning > 0 else claim.is_conceded)

    leaning = lean(dimension, level.score)
    is_bare_label = word_count(level.descriptor) < 2
    if not leaning or is_bare_label:
        return []
    return [claim.text for claim in claims_in(level.descriptor) if tells(claim)]
