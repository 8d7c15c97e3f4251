"""Which columns of numbers are scores, and whose they are, of which item and dimension."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence, Set
from typing import Any

from xai_core.base.names import folded, listed
from xai_core.files.headers import Header, spellings
from xai_core.files.roles import Chosen, Layout, Role, RoleKind
from xai_core.rubric.titles import names_a_quality

_RATERS = frozenset(
    "rater human assessor marker grader reviewer judge scorer interviewer panellist panelist "
    "examiner expert sme annotator evaluator coder".split()
)
_SCORES = frozenset("score scores rating ratings mark marks grade points overall".split())
_NUMBERED = _RATERS | _SCORES | {"r", "h", "sc"}
_MACHINES = frozenset(
    "llm gpt chatgpt claude gemini llama machine model predicted prediction pred system auto "
    "automated automatic ai engine".split()
)
SUMMARIES = frozenset("avg average mean total sum resolved final consensus".split())
NO_SCORES = frozenset(
    "id no number code name time duration seconds minutes date year age count words length "
    "tokens cost version max maximum weight years index idx epoch attempt attempts "
    "order rank run fold seed latency ms temperature unnamed".split()
)
REMARKS = frozenset(
    "comment comments note notes feedback remark remarks rationale reason reasons justification "
    "explanation reasoning strengths weaknesses "
    "prompt question rubric criteria id time date".split()
)
_VERDICTS = frozenset("verdict recommendation judgment judgement".split())
_ABOUT_RATINGS = frozenset("type scale method status email level answer text by".split())
_FILLING = frozenset("first second third by of out for from".split())
ANY_RATER = "Rater"
_WHICH_DIMENSION = "Which dimension does it rate: "
_DIMENSION_OR_RATER = "Is it named after a dimension or after a rater? Add the rubric to settle it."


class ScoreColumns:
    def __init__(self, items: Mapping[str, Sequence[str]], kinds: Set[str]) -> None:
        """`kinds` are those of the file's other columns."""
        self._items = items
        self._kinds = kinds
        self._item_names = {} if "item" in kinds else spellings(items)
        self._known = list(
            dict.fromkeys(name for its_dimensions in items.values() for name in its_dimensions)
        )

    def roles(self, free: Sequence[str], given: Sequence[str], chosen: Chosen) -> Layout:
        """Of the free columns that are scores, and of those that are `given` to be."""
        names = [*free, *given]
        # Without a rubric, "Teamwork, rater 1" still shows that Teamwork is a dimension.
        learnt = filter(None, map(self._unknown_dimension, names))
        dimensions = [*learnt, *self._known, *self._qualities(names)]
        roles = {
            name: role
            for name in names
            if (role := self._role(name, dimensions, chosen.get(name, {}).get("kind")))
        }
        roles = self._without_summaries(roles, given)
        for name, role in roles.items():
            said: dict[str, Any] = {
                field: value or None for field, value in chosen.get(name, {}).items()
            }
            roles[name] = role._replace(**said)
        return self._doubted(self._named(roles, chosen), chosen)

    def is_named_as_rating(self, column: str) -> bool:
        """Plainly enough that words in it must be ratings too."""
        _, dimensions, rest = self._rest(column, self._known)
        if rest.has(NO_SCORES | REMARKS | _ABOUT_RATINGS):
            return False
        return bool(dimensions or rest.has(_SCORES | _VERDICTS) or rest.after(_NUMBERED))

    def _rest(self, column: str, dimensions: Sequence[str]) -> tuple[list[str], list[str], Header]:
        """The items and the dimensions that it names, and what is left of it."""
        items, rest = Header(column).pick(self._item_names)
        if not items and (number := rest.after({"q"})):
            items = [rest.without(set(range(len(rest.words))) - {*number}).name]
            rest = rest.without(number)
        named, rest = rest.pick(spellings(dimensions))
        # An item may have the name of its dimension.
        item_words = [Header(item).words for item in items]
        namesakes = [name for name in dict.fromkeys(dimensions) if Header(name).words in item_words]
        return items, named or namesakes, rest

    def _unknown_dimension(self, column: str) -> str | None:
        _, named, rest = self._rest(column, self._known)
        if named or "dimension" in self._kinds or rest.has(_MACHINES | NO_SCORES | SUMMARIES):
            return None
        rater = rest.after(_NUMBERED)
        # Where each row is one rater's, the columns are what they rated.
        by_row = "rater" in self._kinds and (not self._known or rest.has(_SCORES))
        return _own_words(rest.without(rater or ())) if rater or by_row else None

    def _qualities(self, columns: Sequence[str]) -> list[str]:
        """Without a rubric, columns such as "Clarity" and "Teamwork" are dimensions."""
        if self._known or "dimension" in self._kinds:
            return []
        rests = [self._rest(column, ())[2] for column in columns]
        names = [_own_words(rest) for rest in rests if not rest.has(_MACHINES | SUMMARIES)]
        qualities = list(filter(_is_a_quality, names))
        return qualities if len(set(qualities)) > 1 else []

    def _role(self, column: str, dimensions: Sequence[str], kind: RoleKind | None) -> Role | None:
        items, named, rest = self._rest(column, dimensions)
        is_outside = rest.has(_MACHINES)
        of_an_answer = (
            bool(rest.words and items and items[0] in self._items) and "answer" in self._kinds
        )
        has_score_word = rest.has(_RATERS | _SCORES | _VERDICTS) or rest.after(_NUMBERED)
        is_score = has_score_word or named or is_outside or of_an_answer
        if kind is None and (not is_score or rest.has(NO_SCORES)):
            return None
        item = items[0] if len(items) == 1 else None
        is_unclear = len(items) > 1
        if item and item not in self._items and self._kinds & {"answer", "item"}:
            item = None
            is_unclear = True
        if not items and named and "item" not in self._kinds:
            having = [
                name for name, its_dimensions in self._items.items() if named[0] in its_dimensions
            ]
            item = having[0] if len(having) == 1 else None
        if not items and len(self._items) == 1 and "item" not in self._kinds:
            item = next(iter(self._items))
        by = column if rest.text == column else rest.name
        return Role(
            kind or ("outside" if is_outside else "rating"),
            item,
            named[0] if len(named) == 1 else None,
            by,
            self._which_item() if is_unclear else "",
        )

    def _which_item(self) -> str:
        return f"Which item does it rate: {listed(self._items)}?"

    @staticmethod
    def _without_summaries(roles: Layout, given: Container[str]) -> Layout:
        """A mean or a total is no rater, where the ratings behind it are there too."""

        def is_summary(name: str) -> bool:
            words = SUMMARIES | ({"overall"} if roles[name].dimension is None else set())
            return name not in given and Header(roles[name].by or "").has(words)

        single = {role.kind for name, role in roles.items() if not is_summary(name)}
        return {
            name: role
            for name, role in roles.items()
            if not (is_summary(name) and role.kind == "rating" and "rating" in single)
        }

    def _named(self, roles: Layout, chosen: Chosen) -> Layout:
        """The row names the rater, unless several columns rate the same thing."""
        places = Counter(role[:3] for role in roles.values())
        for name, role in roles.items():
            by_row = role.kind == "rating" and "rater" in self._kinds and places[role[:3]] == 1
            if not chosen.get(name, {}).get("by"):
                usual = ANY_RATER if role.kind == "rating" else name
                roles[name] = role._replace(by=None if by_row else role.by or usual)
        return roles

    def _doubted(self, roles: Layout, chosen: Chosen) -> Layout:
        same: dict[object, list[str]] = {}
        unplaced: dict[object, set[str]] = {}
        for name, role in roles.items():
            same.setdefault((*role[:3], folded(role.by or "")), []).append(name)
            if role.dimension is None and role.kind == "rating":
                unplaced.setdefault(role.item, set()).add(folded(_own_words(Header(role.by or ""))))
        for name, role in roles.items():
            said = chosen.get(name, {})
            doubt = ""
            on_offer = [self._items.get(role.item, ())] if role.item else list(self._items.values())
            is_open = role.dimension is None and "dimension" not in self._kinds
            twins = same[*role[:3], folded(role.by or "")]
            # Several columns rate one thing. Then each must be another rater's.
            has_rivals = is_open and role.kind == "rating" and len(unplaced[role.item]) > 1
            is_unsure = has_rivals and not said.get("by")
            if role.item is None and (role.doubt or "item" not in self._kinds):
                doubt = self._which_item()
            elif is_open and (
                any(len(names) > 1 for names in on_offer)
                or (is_unsure and any(on_offer) and _is_a_quality(role.by or ""))
            ):
                doubt = _WHICH_DIMENSION + f"{listed(n for names in on_offer for n in names)}?"
            elif is_unsure and not any(on_offer):
                doubt = _DIMENSION_OR_RATER
            elif len(twins) > 1:
                doubt = (
                    f"How do {listed(twins)} differ? Give each its own rater, item or dimension."
                )
            roles[name] = role._replace(doubt=doubt)
        return roles


def _own_words(header: Header) -> str:
    """What is left once the usual words for a rater's score, and numbers, are taken out."""
    short = {word for word in header.words if word.isdigit() or len(word) == 1}
    return header.less(_NUMBERED | _FILLING | short).name


def _is_a_quality(name: str) -> bool:
    return names_a_quality(" ".join(Header(name).less(NO_SCORES | _RATERS).words))


def is_a_verdict(column: str) -> bool:
    return not Header(column).less(_VERDICTS | SUMMARIES | {"grade", "overall", "hiring"}).words


def names_a_rater(column: str) -> bool:
    return Header(column).has(_RATERS - {"marker", "grader", "judge", "scorer", "evaluator"})


def judges_beside_humans(columns: Sequence[str]) -> list[str]:
    """A "judge" may be a person, but not in a file that calls its other raters "human"."""
    others = [name for name in columns if not Header(name).has(("human",))]
    judges = [name for name in others if Header(name).has(("judge",))]
    return judges if len(others) < len(columns) else []


def taken_for_raters(layout: Layout) -> list[str]:
    """Names such as "Ann" and "Bob", which could as well be dimensions that the rubric lacks."""
    unplaced = (r.by or "" for r in layout.values() if r.kind == "rating" and not r.dimension)
    names = [name for name in dict.fromkeys(unplaced) if _own_words(Header(name))]
    return names if len(names) > 1 else []


def set_aside(layout: Layout, dimension: str | None) -> Layout:
    """Scores whose dimension is in doubt go to this one. Without it, they wait to be placed."""
    return {
        name: role._replace(dimension=dimension or name, doubt="")
        if role.doubt.startswith((_WHICH_DIMENSION, _DIMENSION_OR_RATER))
        else role
        for name, role in layout.items()
    }
