"""A file's rows, read by its layout into answers, ratings and facts about candidates."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.base.names import counted, folded, listed
from xai_core.data.facts import FactKind, reconciled
from xai_core.data.group_names import notes_on_names, usual_group_names
from xai_core.data.intake import MISSING_CODES, IncomingAnswer, Intake, Problem, Rating, Source, Who
from xai_core.files.columns import as_number, is_blank, is_number, out_of
from xai_core.files.dates import DayOrder, read_dates
from xai_core.files.outcomes import read_outcomes
from xai_core.files.roles import DATES, FACTS, SCORES, Layout, columns_of, refuse_doubts
from xai_core.files.score_columns import ANY_RATER, taken_for_raters
from xai_core.files.table import FileTable
from xai_core.files.worded_ratings import NO_LABELS, RubricLabels, label_key, score_in
from xai_core.text.response import as_response
from xai_core.text.transcript import Transcript, guesses_note, transcript_in

# "None" is not here: it is a real answer to "Disability".
_NOT_KNOWN = {
    *("na", "n/a", "#n/a", "nan", "null", "-", ".", "?", "unknown", "missing", "not applicable"),
    *("not stated", "not given", "prefer not to say", "prefer not to answer"),
}
_NO_GROUP = _NOT_KNOWN | {
    str(code) for code in MISSING_CODES if code < 0 or str(code).endswith("99")
}
_DAY_ORDERS: dict[str, DayOrder] = {
    "day-first date": "day first",
    "month-first date": "month first",
}
_MACHINE = re.compile(r"gpt|\bllm\b|\bmachine\b", re.I)
_SUMMARY = re.compile(r"(?:grand |overall )?(?:totals?|sum|mean|average|median):?", re.I)
Cells = dict[str, str]


def intake_of(
    table: FileTable,
    layout: Layout,
    missing: Iterable[str] = (),
    interviewers: Iterable[str] = (),
    labels: RubricLabels = NO_LABELS,
) -> Intake:
    """`missing` holds codes for no value, and `interviewers` who asks in a transcript."""
    refuse_doubts(layout)
    if not columns_of(layout, "answer"):
        if not columns_of(layout, *SCORES, *FACTS):
            raise XaiError(
                "No column holds answers, ratings or groups, nor dates or outcomes. Say which "
                f"does: {listed(layout)}."
            )
        if not columns_of(layout, "candidate"):
            raise XaiError("Without answers, the file needs a column that names the candidate.")
    return _RowReader(table, layout, missing, tuple(interviewers), labels).read()


def refuse_too_many(table: FileTable, layout: Layout) -> None:
    """Before the layout is tested or any answer is parsed, which is what takes the time."""
    answers = columns_of(layout, "answer")
    if len(table.rows) * len(answers) <= limits.RESPONSES:
        return
    keys = [table.column(name) for name in columns_of(layout, "candidate", "item")]
    count = 0
    for name in answers:
        count += len({row for row in zip(table.column(name), *keys, strict=True) if row[0].strip()})
    limits.refuse_above(limits.RESPONSES, count, "responses for one project", "Split the file.")


class _RowReader:
    """Goes through the rows once, and keeps what each gives or why it is left out."""

    def __init__(
        self,
        table: FileTable,
        layout: Layout,
        missing: Iterable[str],
        interviewers: tuple[str, ...],
        labels: RubricLabels,
    ) -> None:
        self._table = table
        self._layout = layout
        self._interviewers = interviewers
        self._labels = labels
        self._every_label = labels.anywhere()
        self._missing = {_code(code) for code in missing}
        kinds = {role.kind for role in layout.values()}
        self._columns: dict[str, list[str]] = {kind: columns_of(layout, kind) for kind in kinds}
        self._scores = columns_of(layout, *SCORES)
        self._spelled = {
            kind: _usual_spellings(cell for name in names for cell in table.column(name))
            for kind, names in self._columns.items()
            if kind in ("candidate", "item", "dimension", "rater")
        }
        self._group_names = {
            name: usual_group_names(filter(self._is_a_group, table.column(name)))
            for name in self._columns.get("group", ())
        }
        self._intake = Intake(problems=list(table.problems), notes=list(table.notes))
        self._answers: dict[tuple[Who, str], tuple[str, str]] = {}
        self._ratings: dict[tuple[Who, str, str | None], dict[Source, tuple[float, str]]] = {}
        self._transcripts: list[Transcript | None] = []
        self._out_of: dict[tuple[str, str, str | None], str] = {}
        self._row = ""
        self._unnamed: dict[object, int] = {}
        self._torn: set[tuple[Who, str]] = set()
        self._no_groups: set[str] = set()
        self._empty: set[tuple[Who, str]] = set()
        self._unread: set[tuple[Who, str]] = set()
        self._readings = self._date_and_outcome_readings()

    def read(self) -> Intake:
        for number, (place, cells) in enumerate(self._table.rows):
            self._row = place
            row = dict(zip(self._table.header, cells, strict=True))
            try:
                who = self._who(number, row)
                refused = self._read_answers(who, row)
                self._read_groups(who, row)
                self._read_dates_and_outcomes(who, row)
                self._read_scores(who, row, refused)
            except XaiError as error:
                self._fault(f"{error} It is left out.")
        order = _rater_order(list(map(list, self._ratings.values())))
        ratings = [
            Rating(*place, source, score)
            for place, given in self._ratings.items()
            for source, (score, _) in given.items()
        ]
        self._intake.ratings = sorted(ratings, key=lambda rating: order[rating.source])
        lacking = (self._empty | self._unread) - set(self._answers)
        self._intake.unanswered = {(who, item) for who, item in lacking if item}
        self._intake.notes += [*self._remarks(order), *guesses_note(self._transcripts)]
        for name, usual_names in self._group_names.items():
            self._intake.notes += notes_on_names(name, usual_names)
        return self._intake

    def _fault(self, what: str) -> None:
        self._intake.problems.append(Problem(f"Row {self._row}", what))

    def _is_code(self, cell: str) -> bool:
        return bool(self._missing) and _code(cell) in self._missing

    def _named(self, kind: str, row: Cells) -> str:
        for name in self._columns.get(kind, ()):
            if row[name].strip():
                return self._spelled[kind][row[name]]
        return ""

    def _in_row(self, kind: str, row: Cells) -> str:
        if not (name := self._named(kind, row)):
            raise XaiError(f"It names no {kind}.")
        return name

    def _who(self, number: int, row: Cells) -> Who:
        key = self._named("candidate", row)
        texts = tuple(row[name].strip() for name in self._columns.get("answer", ()))
        if _SUMMARY.fullmatch(key) and not any(texts):
            raise XaiError(f"“{key}” sums up other rows, and is no candidate.")
        if key:
            return key
        if "candidate" in self._columns:
            if not any(texts):
                raise XaiError("It has no id and no answer.")
            self._fault("It has no id, and counts as a candidate of its own.")
        if "rater" in self._columns or "dimension" in self._columns:
            # One answer then stands on several rows.
            return self._unnamed.setdefault((self._named("item", row), texts), number)
        return number

    def _read_answers(self, who: Who, row: Cells) -> set[str]:
        """Returns the items whose answer is left out, and whose ratings must go with it."""
        refused = set()
        for name in self._columns.get("answer", ()):
            text = row[name]
            item = self._layout[name].item
            if not text.strip() or self._is_code(text):
                self._empty.add((who, item or self._named("item", row)))
                continue
            item = item or self._in_row("item", row)
            try:
                if (earlier := self._answers.get((who, item))) is None:
                    transcript = transcript_in(text, self._interviewers)
                    response = transcript.response if transcript else as_response(text)
                    self._intake.answers.append(IncomingAnswer(who, item, response))
                    self._transcripts.append(transcript)
                    self._answers[who, item] = text, self._row
                elif earlier[0] != text and earlier[0].split() != text.split():
                    raise XaiError(f"Row {earlier[1]} has another answer by “{who}” to “{item}”.")
            except XaiError as error:
                self._fault(f"{error} This one is left out, with its ratings.")
                refused.add(item)
                self._unread.add((who, item))
        return refused

    def _read_groups(self, who: Who, row: Cells) -> None:
        self._intake.groups.setdefault(who, {})
        for name, usual_names in self._group_names.items():
            cell = row[name]
            if cell in usual_names:
                self._keep_fact("groups", who, name, usual_names[cell])
            elif cell.strip():
                self._no_groups.add(cell.strip())

    def _is_a_group(self, cell: str) -> bool:
        return bool(cell.strip()) and folded(cell) not in _NO_GROUP and not self._is_code(cell)

    def _date_and_outcome_readings(self) -> dict[str, dict[str, str | None]]:
        """By column, what each filled cell stands for. How one is read depends on the others."""
        readings = {}
        for name in columns_of(self._layout, *DATES, "outcome"):
            filled = {
                cell
                for cell in set(self._table.column(name))
                if not (is_blank(cell) or self._is_code(cell) or folded(cell) in _NOT_KNOWN)
            }
            kind = self._layout[name].kind
            if kind == "outcome":
                readings[name] = read_outcomes(filled)
                continue
            try:
                readings[name] = read_dates(name, filled, _DAY_ORDERS.get(kind))
            except XaiError as error:
                # Nothing else in the file depends on its dates.
                self._intake.notes.append(str(error))
        return readings

    def _read_dates_and_outcomes(self, who: Who, row: Cells) -> None:
        for name, readings in self._readings.items():
            cell = row[name]
            is_outcome = self._layout[name].kind == "outcome"
            if value := readings.get(cell):
                self._keep_fact("outcomes" if is_outcome else "dates", who, name, value)
            elif cell in readings:
                wanted = "a yes, a no or a likely number" if is_outcome else "a date"
                self._fault(f"Its {name}, “{cell[:40]}”, is not {wanted}, and counts as missing.")

    def _keep_fact(self, kind: FactKind, who: Who, name: str, value: str) -> None:
        if (who, name) in self._torn:
            return
        facts = self._intake.facts(kind).setdefault(who, {})
        if standing := reconciled(kind, facts.get(name, value), value):
            facts[name] = standing
        else:
            self._torn.add((who, name))
            self._fault(
                f"“{who}” has the {name} “{value}” here and “{facts.pop(name)}” above, so it "
                "counts as not known."
            )

    def _read_scores(self, who: Who, row: Cells, refused: set[str]) -> None:
        for name in self._scores:
            role = self._layout[name]
            cell = row[name]
            # "None" may be what the rubric calls its lowest level.
            is_empty = is_blank(cell) and label_key(cell) not in self._every_label
            if is_empty or self._is_code(cell):
                continue
            item = role.item or self._in_row("item", row)
            by_row = role.dimension is None and "dimension" in self._columns
            dimension = self._in_row("dimension", row) if by_row else role.dimension
            score = self._score(name, cell, item, dimension)
            if score is None or item in refused:
                continue
            by = role.by or self._named("rater", row) or ANY_RATER
            is_outside = role.kind == "outside" or (not role.by and _MACHINE.search(by))
            source = Source(by, "outside" if is_outside else "rater")
            given = self._ratings.setdefault((who, item, dimension), {})
            earlier_score, earlier_row = given.setdefault(source, (score, self._row))
            if earlier_score != score:
                self._fault(
                    f"Row {earlier_row} has another {name} for the same answer and rater. This "
                    "one is left out. If another rater gave it, add a column that says who."
                )

    def _score(self, name: str, cell: str, item: str, dimension: str | None) -> float | None:
        """None, with the fault recorded, if the cell gives none."""
        score = score_in(cell, {**self._labels.of(item, dimension), **self._layout[name].scores})
        if score is None:
            self._fault(
                f"Its {name}, “{cell[:40]}”, is not plainly a number, and counts as missing."
            )
            return None
        most = out_of(cell)
        if most and (usual := self._out_of.setdefault((name, item, dimension), most)) != most:
            self._fault(f"Its {name} is out of {most}, not {usual}, and counts as missing.")
            return None
        return score

    def _remarks(self, sources: Iterable[Source]) -> list[str]:
        ignored = [n for n in self._columns.get("ignored", ()) if n != self._table.sheet_column]
        unanswered = sum(bool(item) for _, item in self._empty - set(self._answers))
        machines = [s.name for s in sources if s.kind == "outside"]
        unsure = taken_for_raters(self._layout)
        no_groups = sorted(self._no_groups)
        outcomes = self._columns.get("outcome", [])
        said = {
            f"Not imported: {listed(ignored)}.": ignored,
            "No column names the candidate, so each answer counts as another person's.": (
                "item" in self._columns and "candidate" not in self._columns
            ),
            f"Empty, and so missing: {counted(unanswered, 'answer')}.": unanswered,
            f"These were read as “group not known”: {listed(no_groups)}.": no_groups,
            f"These were read as a model's scores, not a person's: {listed(machines)}.": machines,
            f"These were read as what became of candidates later: {listed(outcomes)}.": outcomes,
            f"These were read as different raters of the same thing: {listed(unsure)}.": unsure,
        }
        return [text for text, applies in said.items() if applies]


def _code(cell: str) -> str | float:
    return as_number(cell) if is_number(cell) else folded(cell[:100])


def _rater_order(turns: list[list[Source]]) -> dict[Source, int]:
    """As the file lists them, where it always does so in one order. Otherwise by name, so that
    the order of the rows does not decide who the first rater is.
    """
    order = {source: n for n, source in enumerate(dict.fromkeys(s for turn in turns for s in turn))}
    if all(order[a] < order[b] for turn in turns for a, b in pairwise(turn)):
        return order

    def naturally(source: Source) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), folded(source.name))

    return {source: n for n, source in enumerate(sorted(order, key=naturally))}


def _usual_spellings(cells: Iterable[str]) -> dict[str, str]:
    """ "teamwork " and "Teamwork" are one name, under its commonest spelling."""
    counts = Counter(cells)
    usual: dict[str, str] = {}
    for cell, _ in counts.most_common():
        usual.setdefault(folded(cell), " ".join(cell.split()))
    return {cell: usual[folded(cell)] for cell in counts}
