"""What several files hold as one intake, and ids that may be two spellings of one."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import count

from xai_core.base.errors import XaiError
from xai_core.base.names import counted, folded, listed
from xai_core.data.facts import FACT_KINDS, FactKind, reconciled
from xai_core.data.intake import Intake, Problem, Who
from xai_core.text.response import Response, joined

_SHOWN_PAIRS = 3


class SimilarIdsError(XaiError):
    """Ids such as 1 and 001 meet, and nobody has said whether they are one person."""

    def __init__(self, pairs: Mapping[str, str]) -> None:
        shown = [f"“{new}” and “{known}”" for new, known in list(pairs.items())[:_SHOWN_PAIRS]]
        if len(pairs) > _SHOWN_PAIRS:
            shown.append(counted(len(pairs) - _SHOWN_PAIRS, "more pair"))
        self.doubt = f"Some ids differ only in leading zeros or punctuation: {'; '.join(shown)}."
        super().__init__(
            f"{self.doubt} Nothing was imported. Say whether each pair is one person, with "
            'similar_ids="same" or "different", or on the command line with --similar-ids.'
        )


def loose_id(key: str) -> tuple[str, ...]:
    """The same for ids that a spreadsheet or a typist may have made of each other."""
    parts = re.findall(r"\d+|[^\W\d_]+", re.sub(r"(?<=\d)\.0+$", "", folded(key)))
    return tuple(part.lstrip("0") for part in parts) or (key,)


def with_ids_settled(intake: Intake, saved_ids: Collection[str]) -> Intake:
    """Raises SimilarIdsError where a new id looks like another, unless the intake says which
    is meant.
    """
    if intake.similar_ids == "different":
        return intake
    saved = {folded(key) for key in saved_ids}
    alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for key in saved_ids:
        alike[loose_id(key)].append(key)
    pairs: dict[str, str] = {}
    for who in intake.groups:
        if isinstance(who, int) or folded(who) in saved:
            continue
        others = alike[loose_id(who)]
        if len(others) > 1 and intake.similar_ids == "same":
            raise XaiError(
                f"The id “{who}” could be any of {listed(others)}. Write it exactly as one of "
                "those."
            )
        if others:
            pairs[who] = others[0]
        else:
            others.append(who)
    if not pairs:
        return intake
    if intake.similar_ids is None:
        raise SimilarIdsError(pairs)
    return joined_intake([intake], pairs)


def joined_intake(parts: Sequence[Intake], renamed: Mapping[str, str] | None = None) -> Intake:
    """Where two give one place different values, the first is kept and the second reported."""
    if len(parts) == 1 and not renamed:
        return parts[0]
    joining = _Joining(parts[0], renamed or {})
    for part in parts:
        joining.add(part)
    return joining.whole


class _Joining:
    """An intake that grows by others, with what it holds so far at hand."""

    def __init__(self, first: Intake, renamed: Mapping[str, str]) -> None:
        self.whole = Intake(name=first.name, similar_ids=first.similar_ids)
        self._renamed = renamed
        self._spellings: dict[str, str] = {}
        self._item_spellings: dict[str, str] = {}
        self._numbers = count()
        self._answers: dict[tuple[Who, str], Response] = {}
        self._scores: dict[tuple[object, ...], float] = {}
        self._disputed: set[tuple[Who, str]] = set()

    def add(self, part: Intake) -> None:
        people = {who: self._person(who) for who in part.groups}
        self.whole.problems += part.problems
        self.whole.notes += part.notes
        self.whole.rubrics = part.rubrics | self.whole.rubrics
        self.whole.unanswered |= {
            (people[who], self._item(item)) for who, item in part.unanswered if who in people
        }
        for kind in FACT_KINDS:
            self._add_facts(part, people, kind)
        refused = self._add_answers(part, people)
        self._add_ratings(part, people, refused)

    def _person(self, who: Who) -> Who:
        if isinstance(who, int):
            return next(self._numbers)
        key = self._renamed.get(who, who)
        return self._spellings.setdefault(folded(key), key)

    def _item(self, name: str) -> str:
        return self._item_spellings.setdefault(folded(name), name)

    def _report(self, part: Intake, what: str) -> None:
        self.whole.problems.append(Problem(part.name, what))

    def _add_facts(self, part: Intake, people: Mapping[Who, Who], kind: FactKind) -> None:
        for who, given in part.facts(kind).items():
            person = people[who]
            facts = self.whole.facts(kind).setdefault(person, {})
            for spelling, value in given.items():
                name = next((n for n in facts if folded(n) == folded(spelling)), spelling)
                if (person, folded(name)) in self._disputed:
                    continue
                if standing := reconciled(kind, facts.get(name, value), value):
                    facts[name] = standing
                else:
                    self._disputed.add((person, folded(name)))
                    self._report(
                        part,
                        f"“{who}” has the {name} “{value}” here and “{facts.pop(name)}” "
                        "elsewhere, so it counts as not known.",
                    )

    def _add_answers(self, part: Intake, people: Mapping[Who, Who]) -> set[tuple[Who, str]]:
        """Returns the places whose answer is left out, and whose ratings must go with it."""
        refused = set()
        for answer in part.answers:
            person = people[answer.candidate]
            item = self._item(answer.item)
            earlier = self._answers.get((person, item))
            if earlier is None:
                self._answers[person, item] = answer.text
                self.whole.answers.append(answer._replace(candidate=person, item=item))
            elif joined(earlier).split() != joined(answer.text).split():
                refused.add((answer.candidate, answer.item))
                self._report(
                    part,
                    f"“{answer.candidate}” already has another answer to “{item}”. This one is "
                    "left out, with its ratings.",
                )
        return refused

    def _add_ratings(
        self, part: Intake, people: Mapping[Who, Who], refused: set[tuple[Who, str]]
    ) -> None:
        for rating in part.ratings:
            if (rating.candidate, rating.item) in refused:
                continue
            person = people[rating.candidate]
            item = self._item(rating.item)
            source = rating.source
            place = (person, item, folded(rating.dimension or ""), folded(source.name), source.kind)
            if place not in self._scores:
                self._scores[place] = rating.score
                self.whole.ratings.append(rating._replace(candidate=person, item=item))
            elif self._scores[place] != rating.score:
                self._report(
                    part,
                    f"“{rating.candidate}” already has another score from “{source.name}” on "
                    f"“{item}”. This one is left out. If another rater gave it, name them.",
                )
