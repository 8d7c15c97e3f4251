"""The statements that a small model is asked to judge, drawn from a dimension."""

import re
from typing import NamedTuple

from xai_core.base.errors import XaiError
from xai_core.rubric.dimension import DEFAULT_NAME, Dimension
from xai_core.rubric.length import word_count
from xai_core.rubric.marks import read_scale
from xai_core.text.units import sentences

_COUNT_WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_COUNTED = re.compile(
    rf"\b(?P<count>{'|'.join(_COUNT_WORDS)}|\d{{1,2}}|all)\b(?: or more)?(?: of the| \w+)?"
    r" (?:key |listed |correct )?"
    r"(?:elements?|points?|indicators?|criteria|ideas?|pieces? of information)\b",
    re.I,
)
_VERB_LED = re.compile(
    r"(?:\w+ly,? |always |also )?(?:can |(?!this|his|its|as )\w+[^\Wsu]s\b(?! (?:are|were)\b))",
    re.I,
)
_PAST_VERB_LED = re.compile(
    r"(?:\w+ly )?(?:took|made|gave|kept|found|led|met|built|\w{3,}ed (?:the|an?|to|up|with)\b)",
    re.I,
)
_PERSON = re.compile(r"(?:the )?(?:candidate|speaker|applicant|interviewee|they)\b", re.I)
_HAS_OWN_SUBJECT = re.compile(
    r"(?:the|an?|students?|answers?|responses?|correct)\b"
    r"|(?:\S+ ){1,4}(?:is|are|was|were|has|have|will|should|must|occurs?)\b",
    re.I,
)
_STRONG_ANSWER = re.compile(
    r"(?:an? |the )?(?:strong|good|excellent|great|ideal|top|best|high[- ]scoring) "
    r"(?:answer|response|candidate)(?P<plural>s)? (?:will |should )?",
    re.I,
)
_ABOUT_WEAK_ANSWERS = re.compile(
    r"(?:an? )?(?:weak|poor|bad|low|average|middling|incorrect)(?:er|-scoring)? "
    r"(?:answer|response|candidate|score|one)s?\b",
    re.I,
)
_ASKS_HOW_WELL = re.compile(
    r"\b(?:how (?:well|far|much|\w+ly)|whether|extent to which) (?P<claim>.+)", re.I
)
_NAMES_A_QUALITY = re.compile(
    r"(?:rate|score|assess|judge|evaluate) (?:the \w+['’]s|their|the \w+ (?:on|for)) "
    r"(?P<quality>.+?)(?:,? (?:on a scale|from \d).*|[.:]?$)",
    re.I,
)
TESTS_KNOWLEDGE = re.compile(
    r"The \w+ (?:\w+ly )?(?:explains|defines|states|names|lists|summari[sz]es|mentions"
    r"|calculates|argues|writes)\b"
)
_YES_OR_NO = re.compile(r"\b(Does|Did|Is|Can|Has) (?:it|the (\w+)) ([^.?]+)\?")
_INDICATORS_PER_STATEMENT = 3


class StatementPlan(NamedTuple):
    """What a model is asked about one dimension, and how its answers add up."""

    # Empty where the rubric has only labels.
    statements: tuple[str, ...]
    # The lines of the rubric that the statements came from.
    lines: tuple[str, ...]
    # How many statements earn the top score, where the rubric counts; otherwise their mean is used.
    needed: int | None
    # Whether only an account of something that happened can score well.
    needs_example: bool


def plan_for(dimension: Dimension, question: str = "") -> StatementPlan:
    top = max(dimension.levels, key=lambda level: level.score, default=None)
    descriptor = top.descriptor if top else ""
    # A bare word such as “Superb” says nothing of what is rated, where a criterion does.
    is_label = word_count(descriptor) < 3 and bool(dimension.description)
    needed = count_in(descriptor, len(dimension.indicators))
    if needed:
        lines = dimension.indicators
        statements = [_statement([line]) for line in lines]
    elif word_count(descriptor) >= 3 or (descriptor and not (dimension.indicators or is_label)):
        lines = (descriptor,)
        statements = [_statement(descriptor.split("\n"))]
    elif lines := dimension.indicators:
        # Each statement is a model call, and three indicators in one rank as well as apart.
        starts = range(0, len(lines), _INDICATORS_PER_STATEMENT)
        statements = [_statement(lines[i : i + _INDICATORS_PER_STATEMENT]) for i in starts]
    elif not (dimension.description or dimension.statements) and dimension.name == DEFAULT_NAME:
        return StatementPlan((), (), None, False)
    else:
        lines = _criteria_in(dimension.description) or (dimension.description or dimension.name,)
        statements = [" ".join(_statement([_claim_in(line)]) for line in lines)]
    needs_example = dimension.needs_example
    if needs_example is None:
        needs_example = not needed and _asks_for_example(question, statements[0])
    if dimension.statements:
        lines = dimension.statements
        statements = list(lines)
        needed = min(needed, len(statements)) if needed else None
    return StatementPlan(tuple(statements), tuple(lines), needed, needs_example)


def judged_plan(dimension: Dimension, question: str) -> StatementPlan:
    plan = plan_for(dimension, question)
    if not plan.statements:
        raise XaiError(
            "The rubric has only labels, so there is nothing to judge an answer by. Add a line "
            "that says what is rated, such as “How well does the candidate explain their idea?”"
        )
    return plan


def count_in(descriptor: str, indicators: int) -> int | None:
    match = _COUNTED.search(descriptor)
    if not match or not indicators:
        return None
    word = match["count"].lower()
    if word == "all":
        return indicators
    return min(indicators, int(word) if word.isdigit() else _COUNT_WORDS.index(word) + 1)


def _criteria_in(prose: str) -> tuple[str, ...]:
    """The sentences that describe a good answer, without those on the scale or on weak answers."""
    turn_to_weak = r"[;,] (?:while |whereas |but )?(?=an? weak|an? poor)"
    clauses = [re.split(turn_to_weak, prose[start:end])[0] for start, end in sentences(prose)]
    return tuple(
        clause
        for clause in clauses
        if not _ABOUT_WEAK_ANSWERS.match(clause)
        and (
            _ASKS_HOW_WELL.search(clause)
            or _NAMES_A_QUALITY.match(clause)
            or not read_scale(clause)
        )
    )


def _claim_in(sentence: str) -> str:
    if strong := _STRONG_ANSWER.match(sentence):
        subject = "They " if strong["plural"] else "The speaker "
        return subject + sentence[strong.end() :]
    asks = _ASKS_HOW_WELL.search(sentence)
    if asks and re.match(r"(rate|score|assess|judge|evaluate|on a|how|whether)\b", sentence, re.I):
        return re.split(r",? (?:on a scale|from \d)", asks["claim"])[0]
    if rated := _NAMES_A_QUALITY.match(sentence):
        return f"good {rated['quality']}"
    return sentence


def _answered(line: str) -> str:
    """ "Does it name the cause?" becomes "The answer does name the cause."."""
    return _YES_OR_NO.sub(lambda m: f"The {m[2] or 'answer'} {m[1].lower()} {m[3]}.", line)


def _statement(lines: tuple[str, ...] | list[str]) -> str:
    """Rubrics drop the subject ("Listens to others"), which a model needs."""
    pieces = (" ".join(piece.split()) for line in lines for piece in line.split("•"))
    parts = [_answered(piece).rstrip(".;,") or piece for piece in pieces if piece] or ["it"]
    if all(_is_verb_led(part) for part in parts):
        acts = [part[0].lower() + part[1:] for part in parts]
        listed = ", ".join(acts[:-1]) + ", and " + acts[-1] if len(acts) > 1 else acts[0]
        return f"The speaker {listed}."
    if len(parts) > 1:
        return " ".join(_statement([part]) for part in parts)
    part = parts[0]
    if _PERSON.match(part) or _HAS_OWN_SUBJECT.match(part):
        return f"{part[0].upper()}{part[1:]}."
    return f"The response shows {part[0].lower()}{part[1:]}."


def _is_verb_led(part: str) -> bool:
    has_subject = _PERSON.match(part) or _HAS_OWN_SUBJECT.match(part.split(",")[0][:24])
    return bool(_PAST_VERB_LED.match(part) or (_VERB_LED.match(part) and not has_subject))


def _asks_for_example(question: str, statement: str) -> bool:
    if question:
        personal = re.search(r"\b(you|a time|an example|a situation)\b", question, re.I)
        hypothetical = re.search(r"\b(would you|you would|imagine|suppose|why)\b", question, re.I)
        about_the_past = re.search(r"\b(a time|an occasion)\b", question, re.I)
        if not personal or (hypothetical and not about_the_past):
            return False
        if about_the_past:
            return True
    return bool(_PERSON.match(statement)) and not TESTS_KNOWLEDGE.match(statement)
