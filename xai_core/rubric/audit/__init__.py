"""Testing a reading against the text. Nothing here uses how the reading was made, so a mistake in
reading is not repeated in its test.
"""

from xai_core.rubric.audit import completeness, dimensions, levels, tables
from xai_core.rubric.audit.comparison import AuditedText, Doubt
from xai_core.rubric.draft import Draft

__all__ = ["Doubt", "doubts_about", "doubts_about_the_whole"]

_FAULTS = (*levels.RULES, *tables.RULES, *dimensions.FAULTS)


def doubts_about(text: str, drafts: list[Draft], set_aside: list[str]) -> list[Doubt]:
    """For the part that was read. `set_aside` holds the passages that are knowingly left out."""
    audited = AuditedText(text, drafts, set_aside)
    faults = [doubt for rule in _FAULTS for doubt in rule(audited)]
    others = [doubt.waivable() for rule in dimensions.QUESTIONS for doubt in rule(audited)]
    return list(dict.fromkeys([*faults, *others]))


def doubts_about_the_whole(text: str, drafts: list[Draft]) -> list[Doubt]:
    """Empty only where the reading shows that it is all that the text scores."""
    audited = AuditedText(text, drafts, [])
    return [doubt.waivable() for rule in completeness.RULES for doubt in rule(audited)]
