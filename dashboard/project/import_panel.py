"""The steps of an import, around its columns: the files, the project, rubrics and a preview."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import TypeVar

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dashboard.session import workspace
from dashboard.session.rubric_edits import EXPLAIN, edits_in
from dashboard.widgets.display import KEPT, plain
from dashboard.widgets.encoding_question import ask_for_encoding
from dashboard.widgets.rubric_review import draw_rubric_editor
from dashboard.widgets.uploads import on_disk
from xai_core import Project, Rubric, XaiError
from xai_core.base.names import counted, folded, listed
from xai_core.data.intake import Imported, Intake, SimilarIds
from xai_core.data.joining import SimilarIdsError
from xai_core.files.guess import is_a_question
from xai_core.files.incoming import Incoming
from xai_core.files.older_encodings import NotUtf8
from xai_core.files.sources import read_tables
from xai_core.files.table import FileTable
from xai_core.projects import rehearse_in_new_project
from xai_core.text.response import joined
from xai_core.views.words.labels import distinct_labels

Kept = TypeVar("Kept")
_PREVIEW_ROWS = 50
_MOST_EDITORS = 30
_ABOUT_SIMILAR_IDS: dict[SimilarIds, str] = {
    "same": "Yes, each pair is one person",
    "different": "No, they are different people",
}


def kept(name: str, inputs: object, work_out: Callable[[], Kept]) -> Kept:
    """With this visitor, until the inputs change."""
    if name not in st.session_state or st.session_state[name][0] != inputs:
        st.session_state[name] = (inputs, work_out())
    value: Kept = st.session_state[name][1]
    return value


def pick_tables(
    files: Sequence[UploadedFile], askers: list[str]
) -> tuple[dict[str, FileTable], str]:
    """By their file's name, with a key that is their own."""

    key = " ".join(file.file_id for file in files)
    encodings: dict[str, str] = st.session_state.setdefault(f"encodings {key}", {})

    def read(sheet: str | None) -> dict[str, FileTable]:
        try:
            with on_disk(files) as paths:
                return read_tables(paths, sheet, interviewers=askers, encoding=encodings)
        except NotUtf8 as problem:
            name = problem.file_name
            ask_for_encoding(problem, key, lambda chosen: encodings.update({name: chosen}))
            st.stop()

    tables = kept("whole files", (key, askers), lambda: read(None))
    workbooks = [table.sheets for table in tables.values() if table.sheets]
    sheet = None
    if len(workbooks) == 1 and len(workbooks[0]) > 1:
        options = [None, *workbooks[0]]
        sheet = st.selectbox(
            "Sheet",
            options,
            0,
            lambda name: name or "All that belong together",
            key=f"sheet {key}",
            width=360,
            **KEPT,
        )
    if sheet:
        tables = kept("one sheet", (key, sheet), lambda: read(sheet))
    return tables, f"{key} {sheet}"


def pick_destination(
    files: Sequence[UploadedFile], tables: Mapping[str, FileTable]
) -> tuple[str, Project | None]:
    """A name, and the project if it exists. After one click it does, so two make only one."""
    known = {folded(project.name): project for project in Project.all()}
    left, right = st.columns(2)
    into = left.selectbox(
        "Into",
        [None, *known],
        0,
        lambda n: known[n].name if n else "A new project",
        key="into",
        placeholder="A new project",
        **KEPT,
    )

    def usual_name() -> str:
        file_name = files[0].name if len(tables) == 1 else Incoming(tables).name
        return Project.free_name(PurePath(file_name).stem)

    first_file = files[0].file_id
    usual = kept("project name", first_file, usual_name)
    name = into or right.text_input("Its name", usual, key=f"name {first_file}", **KEPT)
    project = known.get(folded(name))
    if project and not into:
        right.caption("This project exists. The files are added to it.")
    return project.name if project else name, project


def pick_rubrics(incoming: Incoming, key: str) -> tuple[Rubric | None, dict[str, Rubric]]:
    """One for all of the items that have none, or one for each. No saved rubric is touched."""
    known = incoming.known
    saved = set(map(folded, known.rubrics))
    keeping = []
    from_files = []
    bare = []
    for item, text in incoming.items.items():
        if folded(item) in saved:
            keeping.append(item)
        elif text.criteria:
            from_files.append(item)
        elif known.shared_rubric and not known.has(item):
            keeping.append(item)
        else:
            bare.append(item)
    if keeping:
        st.caption(plain(f"These keep the project's rubric: {listed(keeping)}."))
    if from_files:
        st.caption(plain(f"Your files have the rubric for: {listed(from_files)}."))
    if not bare:
        return None, {}

    # A column of questions gives the items their names.
    questions = {item: item if is_a_question(item) else "" for item in bare}
    questions |= {item: text.question for item, text in incoming.items.items() if text.question}
    for table in incoming.tables.values():
        questions |= table.questions
    if len(bare) == 1 or not st.toggle(
        f"Each of the {len(bare):,} questions has its own rubric", key=f"own rubrics {key}", **KEPT
    ):
        _offer_rubric_from_explain(key)
        rubric = _typed_rubric(key, questions[bare[0]] if len(bare) == 1 else "")
        return rubric, dict.fromkeys(bare, rubric) if rubric else {}
    rubrics = {}
    for item in bare[:_MOST_EDITORS]:
        with st.expander(plain(f"Rubric for {item}")):
            if rubric := _typed_rubric(f"{key} {item}", questions[item]):
                rubrics[item] = rubric
    return None, rubrics


def _offer_rubric_from_explain(key: str) -> None:
    """A rubric that was typed on the Explain page fills the box, with its corrections."""
    box = f"rubric {key}"
    on_explain = workspace.typed("rubric")
    if box not in st.session_state and on_explain.strip():
        st.session_state[box] = on_explain
        st.session_state[f"rubric edits {key}"] = copy.deepcopy(edits_in(EXPLAIN))
    if on_explain.strip() and st.session_state[box] == on_explain:
        st.info("This is your rubric from Explain. Replace it if these answers have another.")
    else:
        st.caption("Paste the rubric that the answers are scored against, or add it later.")


def _typed_rubric(key: str, question: str) -> Rubric | None:
    """One that cannot be read stops the import, which would otherwise leave it behind."""
    rubric = draw_rubric_editor(key, None, question)
    if rubric is None and st.session_state[f"rubric {key}"].strip():
        raise XaiError("The import waits for this rubric. Settle it above, or empty its box.")
    return rubric


def look_over(incoming: Incoming, project: Project | None, inputs: object, key: str) -> Intake:
    """Shows what the import would do. The page stops here until any doubt about ids is settled."""

    def rehearse(intake: Intake) -> Imported:
        if project is None:
            return rehearse_in_new_project(intake, incoming.other_rubrics)
        return project.imports.rehearse(intake, incoming.other_rubrics)

    def rehearse_or_ask() -> Imported | str:
        try:
            return rehearse(incoming.intake)
        except SimilarIdsError as error:
            return error.doubt

    intake = incoming.intake
    would = kept("would", inputs, rehearse_or_ask)
    if isinstance(would, str):
        intake = replace(intake, similar_ids=_ask_about_ids(would, key))
        would = kept("would with ids", (inputs, intake.similar_ids), lambda: rehearse(intake))
    _draw_preview(intake, would, inputs)
    return intake


def _ask_about_ids(doubt: str, key: str) -> SimilarIds:
    st.warning(plain(doubt), icon=":material/help:")
    answer = st.radio(
        "Are they the same people?",
        list(_ABOUT_SIMILAR_IDS),
        None,
        lambda option: _ABOUT_SIMILAR_IDS[option],
        key=f"similar ids {key} {doubt}",
        **KEPT,
    )
    if answer is None:
        st.button("Import", disabled=True, help="Say whether they are the same people first.")
        st.stop()
    return answer


def _draw_preview(intake: Intake, would: Imported, inputs: object) -> None:
    st.markdown(plain(f"This would bring {would.summary}."))
    answers, ratings, caption = kept("preview", inputs, lambda: _preview(intake))
    titles = ["Answers", "Ratings"]
    tabs = st.tabs([*titles, "Questions and rubrics"] if intake.rubrics else titles)
    tabs[0].dataframe(answers, hide_index=True, height=250, placeholder="")
    tabs[0].caption(caption)
    tabs[1].dataframe(ratings, hide_index=True, height=250)
    if intake.rubrics:
        tabs[2].dataframe(_rubrics_table(intake.rubrics), hide_index=True, height=250)
    for note in would.notes:
        st.info(plain(note), icon=":material/info:")
    if would.problems:
        rows = counted(len({place for place, _ in would.problems}), "row")
        st.warning(f"Please look at {rows}.", icon=":material/flag:")
        st.dataframe(pd.DataFrame(would.problems, columns=["Where", "Problem"]), hide_index=True)


def _preview(intake: Intake) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    """The first answers, a summary of the ratings, and a caption for the answers."""
    items = (entry.item for entries in (intake.answers, intake.ratings) for entry in entries)
    labels = distinct_labels(list(dict.fromkeys(items)))
    answers = pd.DataFrame(
        {"Candidate": who if isinstance(who, str) else "(no id)", "Question": labels[item]}
        | {f"{name} (group)": group for name, group in intake.groups[who].items()}
        | {"Answer": joined(text)}
        for who, item, text, _ in intake.answers[:_PREVIEW_ROWS]
    )
    caption = f"{counted(len(intake.answers), 'answer')}."
    if len(answers) < len(intake.answers):
        caption = f"The first {len(answers)} of {caption}"
    if transcripts := sum(any(s.context for s in answer.text) for answer in intake.answers):
        caption += f" {transcripts:,} are transcripts, whose interviewer's turns are context."

    places = ["Question", "Competency", "By"]
    given = pd.DataFrame(
        [(labels[r.item], r.dimension or "", r.source.name, r.score) for r in intake.ratings],
        columns=[*places, "score"],
    )
    figures = {"Ratings": "size", "Lowest": "min", "Mean": "mean", "Highest": "max"}
    ratings = given.groupby(places).score.agg(**figures).round(2).reset_index()
    if not any(ratings.Competency):
        ratings = ratings.drop(columns="Competency")
    return answers, ratings, caption


def _rubrics_table(rubrics: Mapping[str, Rubric]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Question": item,
            "Competency": dimension.name,
            "Scale": f"{dimension.low:g} to {dimension.high:g}",
            "Its text": rubric.question,
            "Criteria": dimension.as_text(),
        }
        for item, rubric in rubrics.items()
        for dimension in rubric.dimensions
    )
