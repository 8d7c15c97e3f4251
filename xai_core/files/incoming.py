"""The one way from files to an intake, for the library, the commands and the Import page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self, get_args

from xai_core.base.errors import XaiError
from xai_core.base.names import folded, listed, plain_name
from xai_core.data.intake import Intake, Problem, SimilarIds
from xai_core.data.joining import joined_intake
from xai_core.files.columns import RESPONSE_NAMES, named
from xai_core.files.existing_items import ExistingItems
from xai_core.files.intake import intake_of, refuse_too_many
from xai_core.files.item_table import ItemText, item_table_layout, item_texts, rubric_of
from xai_core.files.layout import answer_columns, guess_layout, items_in
from xai_core.files.rated_scales import RatedScales
from xai_core.files.responses import column_named
from xai_core.files.roles import Chosen, Layout, columns_of, roles_from
from xai_core.files.score_columns import set_aside
from xai_core.files.sources import Sources, read_for_import, read_tables, with_questions
from xai_core.files.table import FileTable
from xai_core.files.unexplained import with_doubts
from xai_core.files.worded_ratings import RubricLabels
from xai_core.rubric import Rubric


@dataclass(frozen=True)
class ImportChoices:
    """What a user may say about their files. Whatever they do not say is guessed, or asked."""

    # What a column is, in whichever file has it.
    columns: Mapping[str, str | Mapping[str, object]] = field(default_factory=dict)
    response_column: str | None = None
    id_column: str | None = None
    sheet: str | None = None
    # That of the text files which are not in UTF-8.
    encoding: str | None = None
    # Codes that stand for no value.
    missing: Sequence[str] = ()
    # Who asks in transcripts, and whether each is split into its questions.
    interviewers: Sequence[str] = ()
    split: bool | None = None
    similar_ids: SimilarIds | None = None
    # For the items that have no rubric, and get none from the files.
    rubric: Rubric | None = None
    # A column of scores whose dimension is unclear stops an import. With `accept_unclear` it goes
    # to `dimension`, or without one waits to be placed.
    accept_unclear: bool = False
    dimension: str | None = None

    def __post_init__(self) -> None:
        if self.similar_ids not in (None, *get_args(SimilarIds)):
            raise XaiError(f'Similar ids are "same" or "different"; got {self.similar_ids!r}.')


@dataclass(frozen=True, eq=False)
class Incoming:
    """Files on their way into a project. Each step is worked out when it is first asked for:
    `layouts`, then `items`, then `intake`. To correct a step, replace a field.
    """

    # By the name of their file.
    tables: Mapping[str, FileTable]
    choices: ImportChoices = field(default_factory=ImportChoices)
    known: ExistingItems = field(default_factory=ExistingItems)
    # What was said on a page: of each file's columns, and of each item's rubric.
    corrections: Mapping[str, Chosen] = field(default_factory=dict)
    typed_rubrics: Mapping[str, Rubric] = field(default_factory=dict)

    @classmethod
    def read(cls, sources: Sources, choices: ImportChoices, known: ExistingItems) -> Self:
        askers = choices.interviewers
        tables = read_tables(
            sources,
            choices.sheet,
            choices.response_column,
            interviewers=askers,
            encoding=choices.encoding,
        )
        return cls(split_tables(tables, choices.split, askers, known), choices, known)

    @classmethod
    def of_one_table(cls, source: Path, choices: ImportChoices) -> Self:
        """For use outside any project. A workbook's sheets with other columns are left out."""
        askers = choices.interviewers
        table = read_for_import(
            source,
            choices.sheet,
            choices.response_column,
            for_project=False,
            interviewers=askers,
            encoding=choices.encoding,
        )
        return cls({source.name: with_questions(table, choices.split, askers)}, choices)

    @property
    def name(self) -> str:
        """That of the first file with answers, by which a project made of them goes."""
        with_answers = (n for n, layout in self.layouts.items() if columns_of(layout, "answer"))
        return next(with_answers, next(iter(self.tables)))

    @cached_property
    def layouts(self) -> dict[str, Layout]:
        """What each file's columns are. Files that name items are read first, so that the others
        are read in the light of them.
        """
        layouts = dict(self._item_layouts)
        known = self.known_with_rubrics
        waiting = [name for name in self.tables if name not in layouts]
        if len(waiting) > 1:
            waiting.sort(key=lambda name: not answer_columns(self.tables[name]))
        for name in waiting:
            layout = self._guess(name, known)
            layouts[name] = layout
            new_items = items_in(self.tables[name], layout)
            known = known.given({i: known.shared for i in new_items if not known.has(i)})
        return {name: layouts[name] for name in self.tables}

    @cached_property
    def known_with_rubrics(self) -> ExistingItems:
        """The project's items as they will be, with the rubrics that they are about to get."""
        known = self.known
        dimensions: dict[str, Sequence[str]] = {}
        if self.choices.rubric:
            known = known._replace(shared=[d.name for d in self.choices.rubric.dimensions])
            dimensions = {item: known.shared for item in known.items if item not in known.rubrics}
        dimensions |= {item: known.shared for item in self._described if not known.has(item)}
        for item, rubric in {**self.typed_rubrics, **self._rubrics_in_files}.items():
            if folded(item) not in map(folded, known.rubrics):
                dimensions[item] = [dimension.name for dimension in rubric.dimensions]
        questions = {text.question: i for i, text in self._described.items() if text.question}
        return known.given(dimensions)._replace(questions={**questions, **known.questions})

    @cached_property
    def items(self) -> dict[str, ItemText]:
        """Every item that the files name, with what they say of it."""
        items = {folded(item): (item, ItemText()) for item in self._described}
        for name, layout in self.layouts.items():
            table = self.tables[name]
            for item in items_in(table, layout):
                items.setdefault(folded(item), (item, ItemText()))
            for item, text in item_texts(table, layout).items():
                items[folded(item)] = (item, text)
        return dict(items.values())

    @cached_property
    def intake(self) -> Intake:
        parts = [self._intake_of(name) for name in self.tables]
        whole = replace(
            joined_intake(parts), name=", ".join(self.tables), similar_ids=self.choices.similar_ids
        )
        self._add_rubrics(whole)
        return whole

    @property
    def other_rubrics(self) -> dict[str, Rubric]:
        """For the items that the files give none."""
        for_all = self.choices.rubric
        rubrics = {item: self.typed_rubrics.get(item, for_all) for item in self.items}
        return {item: rubric for item, rubric in rubrics.items() if rubric}

    @cached_property
    def _chosen(self) -> dict[str, Chosen]:
        """What the user has said of each file's columns."""
        choices = self.choices
        headers = [column for table in self.tables.values() for column in table.header]
        every_column = FileTable(list(dict.fromkeys(headers)), [], [])
        said = roles_from(every_column, choices.columns)
        if choices.id_column:
            said = {column_named(every_column, choices.id_column): {"kind": "candidate"}} | said
        if choices.response_column:
            column_named(every_column, choices.response_column)
        by_name = {folded(column): role for column, role in said.items()}
        chosen: dict[str, Chosen] = {}
        for name, table in self.tables.items():
            has_exactly = {column: said[column] for column in table.header if column in said}
            spelled_otherwise = {
                column: by_name[folded(column)]
                for column in table.header
                if folded(column) in by_name and folded(column) not in map(folded, has_exactly)
            }
            chosen[name] = has_exactly | spelled_otherwise | self.corrections.get(name, {})
        return chosen

    def _response_column(self, name: str) -> str | None:
        wanted = self.choices.response_column
        return named(self.tables[name].header, [plain_name(wanted)]) if wanted else None

    @cached_property
    def _item_layouts(self) -> dict[str, Layout]:
        layouts = {
            name: item_table_layout(table, self._chosen[name])
            for name, table in self.tables.items()
            if not self._response_column(name)
        }
        return {name: layout for name, layout in layouts.items() if layout}

    @cached_property
    def _described(self) -> dict[str, ItemText]:
        """The items of the tables that are about nothing else."""
        described: dict[str, ItemText] = {}
        for name, layout in self._item_layouts.items():
            texts = item_texts(self.tables[name], layout)
            if twice := [item for item in texts if folded(item) in map(folded, described)]:
                raise XaiError(f"Two of the files describe {listed(twice)}. Bring only one.")
            described |= texts
        return described

    @cached_property
    def _rubrics_in_files(self) -> dict[str, Rubric]:
        described = self._described.items()
        return {item: rubric_of(item, text, {}) for item, text in described if text.criteria}

    @cached_property
    def _labels(self) -> RubricLabels:
        """Of the rubrics that the items have, or are about to get."""
        by_item = {**self.typed_rubrics, **self._rubrics_in_files, **self.known.rubrics}
        return RubricLabels(by_item, self.choices.rubric or self.known.shared_rubric)

    def _guess(self, name: str, known: ExistingItems) -> Layout:
        chosen = self._chosen[name]
        if column := self._answers_to_a_question_each.get(name):
            chosen = {column: {"kind": "answer", "item": Path(name).stem}} | chosen
        table = self.tables[name]
        response_column = self._response_column(name)
        layout = guess_layout(table, known, chosen, response_column, self._labels)
        refuse_too_many(table, layout)
        if response_column:
            chosen = {response_column: {"kind": "answer"}} | chosen
        layout = with_doubts(table, layout, chosen, self._labels, self.choices.missing)
        if self.choices.accept_unclear:
            return set_aside(layout, self.choices.dimension)
        return layout

    @cached_property
    def _answers_to_a_question_each(self) -> dict[str, str]:
        """Where files name no item and most people answer differently in each, each is an item.
        Returns their columns of answers.
        """
        if len(self.tables) == 1:
            return {}
        columns = {}
        answers_by: dict[str, set[str]] = defaultdict(set)
        for name, table in self.tables.items():
            layout = guess_layout(
                table, ExistingItems(), self._chosen[name], self._response_column(name)
            )
            column = self._response_column(name) or named(table.header, RESPONSE_NAMES)
            ids = columns_of(layout, "candidate")
            if column and ids and not columns_of(layout, "item"):
                columns[name] = column
                for key, text in zip(table.column(ids[0]), table.column(column), strict=True):
                    answers_by[folded(key)].add(folded(text))
        answer_again = sum(len(texts - {""}) > 1 for texts in answers_by.values())
        return columns if len(columns) > 1 and 2 * answer_again > len(answers_by) else {}

    def _intake_of(self, name: str) -> Intake:
        table = self.tables[name]
        layout = self.layouts[name]
        is_alone = len(self.tables) == 1
        if name in self._item_layouts:
            intake = Intake(problems=list(table.problems), notes=list(table.notes))
            if ignored := columns_of(layout, "ignored"):
                intake.notes.append(f"Not imported: {listed(ignored)}.")
        else:
            try:
                choices = self.choices
                intake = intake_of(
                    table, layout, choices.missing, choices.interviewers, self._labels
                )
            except XaiError as error:
                raise error if is_alone else XaiError(f"{name}: {error}") from None
        intake.name = name
        if not is_alone:
            intake.notes = [f"{name}: {note}" for note in intake.notes]
            intake.problems = [Problem(f"{row} of {name}", what) for row, what in intake.problems]
        return intake

    def _add_rubrics(self, intake: Intake) -> None:
        """An item's criteria are its rubric. A question by itself joins the rubric that the item
        would have had.
        """
        described = {i: text for i, text in self.items.items() if text.question or text.criteria}
        if not described:
            return
        rated = RatedScales(intake, self.known, list(described))
        fallbacks = self.other_rubrics
        items_by_note: dict[str, list[str]] = defaultdict(list)
        for item, text in described.items():
            if text.criteria:
                rubric = rubric_of(item, text, rated.of(item))
                intake.rubrics[item] = rubric
                if folded(item) not in map(folded, self.known.rubrics):
                    for note in _notes_on(rubric):
                        items_by_note[note].append(item)
            elif fallback := fallbacks.get(item, self.known.shared_rubric):
                intake.rubrics[item] = fallback.model_copy(update={"question": text.question})
            else:
                items_by_note["A question is kept only with a rubric. Give one too."].append(item)
        for note, items in items_by_note.items():
            intake.notes.append(f"{'Items' if len(items) > 1 else 'Item'} {listed(items)}: {note}")


def _notes_on(rubric: Rubric) -> list[str]:
    unused = [f"These lines are not used: {listed(rubric.unused)}."] if rubric.unused else []
    return [*rubric.notes, *unused]


def split_tables(
    tables: Mapping[str, FileTable],
    split: bool | None,
    interviewers: Sequence[str],
    known: ExistingItems,
) -> dict[str, FileTable]:
    """With their interviews split into questions. Among several, one without answers stays."""
    return {
        name: with_questions(table, split, interviewers, list(known.questions))
        if len(tables) == 1 or answer_columns(table)
        else table
        for name, table in tables.items()
    }
