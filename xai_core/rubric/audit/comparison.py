"""A text beside a reading of it, with ways to find the one in the other."""

import re
from typing import NamedTuple

from xai_core.rubric.draft import Draft
from xai_core.rubric.length import word_count
from xai_core.rubric.letters import all_letters, letters_of

# So many letters are enough to find a passage again.
OPENING_LETTERS = 20
OF_A_TOTAL = re.compile(r"(?i)total|sum\b|composite|average|aggregate|weighted|overall|final")


class Doubt(NamedTuple):
    """Why a reading may be wrong, and the lines of the text that show it, counted from 1."""

    reason: str
    lines: tuple[int, ...] = ()
    # The reading is well formed, and the user can tell at a glance whether it is all they meant.
    can_be_waived: bool = False

    def waivable(self) -> "Doubt":
        return self._replace(can_be_waived=True)


class AuditedText:
    """What every rule of the audit looks at. Lines go by their number."""

    def __init__(self, text: str, drafts: list[Draft], set_aside: list[str]) -> None:
        self.drafts = drafts
        self.lines = dict(enumerate(text.split("\n"), 1))
        self.letters = {number: letters_of(line) for number, line in self.lines.items()}
        self.set_aside = "".join(map(letters_of, set_aside))
        self.levels = [(lv, letters_of(lv.wording)) for draft in drafts for lv in draft.levels]
        self._read = all_letters(drafts)

    @property
    def has_shared_levels(self) -> bool:
        """Also where no dimension has any."""
        return all(draft.levels == self.drafts[0].levels for draft in self.drafts)

    def lines_with(self, *passages: str) -> tuple[int, ...]:
        """The first line that holds each."""
        numbers: set[int] = set()
        for passage in passages:
            if opening := letters_of(passage)[:OPENING_LETTERS]:
                numbers.update([n for n, letters in self.letters.items() if opening in letters][:1])
        return tuple(sorted(numbers))

    def lines_of_levels(self, draft: Draft) -> tuple[int, ...]:
        return self.lines_with(*(level.wording for level in draft.levels))

    def opens_a_level(self, passage: str) -> bool:
        return self._is_in_a_level(letters_of(passage)[:OPENING_LETTERS])

    def ends_in_a_level(self, number: int) -> bool:
        return self._is_in_a_level(self.letters[number][-OPENING_LETTERS:])

    def _is_in_a_level(self, stretch: str) -> bool:
        return bool(stretch) and any(stretch in letters for _, letters in self.levels)

    def accounts_for(self, passage: str) -> bool:
        """Whether the reading holds it, or knowingly leaves it out."""
        letters = letters_of(passage)
        stretches = [letters]
        if word_count(passage) > 3:
            # It may open or end with its points, which are not among the words read.
            third = len(letters) // 3
            stretches = [letters[third : 2 * third], letters[2 * third :]]
        return bool(letters) and any(s in self._read or s in self.set_aside for s in stretches)
