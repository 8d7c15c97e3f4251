"""The steps of an import, around its columns: the file, the project, rubrics and a preview."""

from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import TypeVar

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dashboard.widgets.display import plain
from dashboard.widgets.rubric_review import draw_rubric_editor
from dashboard.widgets.uploads import on_disk
from xai_core import Project, Rubric
from xai_core.base.names import counted, folded, listed
from xai_core.data.intake import Imported, Intake
from xai_core.files.sources import read_for_import
from xai_core.files.table import FileTable
from xai_core.projects import items
from xai_core.projects.project import all_projects, free_name
from xai_core.text.response import joined
from xai_core.views.labels import distinct_labels

Kept = TypeVar("Kept")
_PREVIEW_ROWS = 50
_MOST_EDITORS = 30


def kept(name: str, inputs: object, work_out: Callable[[], Kept]) -> Kept:
    """With this visitor, until the inputs change."""
    if st.session_state.get(name, (None,))[0] != inputs:
        st.session_state[name] = (inputs, work_out())
    found: Kept = st.session_state[name][1]
    return found


def pick_table(files: Sequence[UploadedFile], askers: list[str]) -> tuple[FileTable, str]:
    """With a key that is its own."""

    def read(sheet: str | None) -> FileTable:
        with on_disk(files) as paths:
            return read_for_import(paths, sheet, interviewers=askers)

    key = " ".join(file.file_id for file in files)
    table, sheet = kept("whole file", (key, askers), lambda: read(None)), None
    if len(table.sheets) > 1:
        options = [None, *table.sheets]
        sheet = st.selectbox(
            "Sheet", options, 0, lambda name: name or "All that belong together", width=360
        )
    if sheet:
        table = kept("one sheet", (key, sheet), lambda: read(sheet))
    return table, f"{key} {sheet}"


def pick_destination(file: UploadedFile) -> tuple[str, Project | None]:
    """A name, and the project if it exists. After one click it does, so two make only one."""
    known = {folded(project.name): project for project in all_projects()}
    left, right = st.columns(2)
    into = left.selectbox(
        "Into",
        [None, *known],
        0,
        lambda n: known[n].name if n else "A new project",
        key="into",
        placeholder="A new project",
    )
    usual = kept("project name", file.file_id, lambda: free_name(PurePath(file.name).stem))
    name = into or right.text_input("Its name", usual, key=f"name {file.file_id}")
    if (project := known.get(folded(name))) and not into:
        right.caption("This project exists. The file is added to it.")
    return project.name if project else name, project


def pick_rubrics(
    names: Sequence[str], table: FileTable, project: Project | None, key: str
) -> tuple[Rubric | None, dict[str, Rubric]]:
    """One for all of these items that have none, or one for each. No saved rubric is touched."""
    saved = {folded(i.name): i.rubric for i in items.items_of(project.id)} if project else {}
    shared = items.shared_rubric(project.id) if project else None
    bare = [name for name in names if not saved.get(folded(name), shared)]
    if having := [name for name in names if name not in bare]:
        st.caption(plain(f"These keep the project's rubric: {listed(having)}."))
    if not bare:
        return None, {}
    st.caption("A rubric's dimensions help to tell the columns apart. It can also come later.")
    if len(bare) == 1 or not st.toggle(f"Each of the {len(bare):,} items has its own rubric"):
        rubric = draw_rubric_editor(key, None, table.questions.get(bare[0], "") * (len(bare) == 1))
        return rubric, dict.fromkeys(bare, rubric) if rubric else {}
    found = {}
    for name in bare[:_MOST_EDITORS]:
        with st.expander(plain(f"Rubric for {name}")):
            if rubric := draw_rubric_editor(f"{key} {name}", None, table.questions.get(name, "")):
                found[name] = rubric
    return None, found


def draw_preview(intake: Intake, would: Imported) -> None:
    st.markdown(plain(f"This would bring {would.summary}."))
    labels = distinct_labels(
        list(dict.fromkeys(e.item for own in (intake.answers, intake.ratings) for e in own))
    )
    answers, ratings = st.tabs(["Answers", "Ratings by item, dimension and rater"])
    preview = pd.DataFrame(
        {"Candidate": who if isinstance(who, str) else "(no id)", "Item": labels[item]}
        | {f"{name} (group)": group for name, group in intake.groups[who].items()}
        | {"Answer": joined(text)}
        for who, item, text, _ in intake.answers[:_PREVIEW_ROWS]
    )
    answers.dataframe(preview, hide_index=True, height=250, placeholder="")
    turns = sum(any(segment.context for segment in answer.text) for answer in intake.answers)
    answers.caption(
        f"The first {len(preview)} of " * (len(preview) < len(intake.answers))
        + f"{counted(len(intake.answers), 'answer')}."
        + f" {turns:,} are transcripts, whose interviewer's turns are context." * bool(turns)
    )
    places = ["Item", "Dimension", "By"]
    given = pd.DataFrame(
        [
            (labels[r.item], r.dimension or "(the only one)", r.source.name, r.score)
            for r in intake.ratings
        ],
        columns=[*places, "score"],
    )
    figures = {"Ratings": "size", "Lowest": "min", "Mean": "mean", "Highest": "max"}
    summary = given.groupby(places).score.agg(**figures).round(2).reset_index()
    ratings.dataframe(summary, hide_index=True, height=250)
    for note in would.notes:
        st.info(plain(note), icon=":material/info:")
    if would.problems:
        rows = counted(len({place for place, _ in would.problems}), "row")
        st.warning(f"Please look at {rows}.", icon=":material/flag:")
        st.dataframe(pd.DataFrame(would.problems, columns=["Where", "Problem"]), hide_index=True)
