"""The steps of importing responses: columns, preview and rubrics."""

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dashboard.widgets.display import plain
from dashboard.widgets.rubric_review import draw_rubric_editor
from dashboard.widgets.uploads import on_disk
from xai_core import Rubric
from xai_core.data.entry import Entry
from xai_core.files.columns import RESPONSE_NAMES
from xai_core.files.responses import Layout, guess_layout
from xai_core.files.table import FileTable, read_table
from xai_core.store import projects
from xai_core.text.response import joined

_PREVIEW_ROWS = 50
_MOST_EDITORS = 30


def table_in(file: UploadedFile) -> FileTable:
    """Kept with this visitor, and read once."""
    if st.session_state.get("table file") != file.file_id:
        with on_disk([file]) as (path,):
            st.session_state["table"] = read_table(path, RESPONSE_NAMES, None)
        st.session_state["table file"] = file.file_id
    table: FileTable = st.session_state["table"]
    return table


def pick_layout(table: FileTable, key: str) -> Layout:
    guess, places = guess_layout(table), iter(st.columns(3) + st.columns(3))

    def several(label: str, guessed: tuple[str, ...], tip: str) -> tuple[str, ...]:
        place = next(places)
        return tuple(place.multiselect(label, table.header, guessed, key=label + key, help=tip))

    def one(label: str, guessed: str | None, without: str) -> str | None:
        options = [None, *table.header]
        return next(places).selectbox(
            label, options, options.index(guessed), lambda name: name or without, label + key
        )

    layout = Layout(
        several("Response", guess.responses, "Several columns make one item each."),
        one("Id", guess.id, "None: number the rows"),
        one("Item or question", guess.item, "None: all answer one question"),
        several("Human scores", guess.human, "One column for each rater."),
        several("Machine scores from elsewhere", guess.outside, "They are evaluated like ours."),
        several("Groups", guess.groups, "For fairness checks. They never reach a model."),
    )
    names = st.text_input(
        "In transcripts, the interviewers' names (optional)",
        help="Turns by “Interviewer:” or “Q:” are found already. Put commas between names.",
    )
    return layout._replace(interviewers=tuple(filter(None, map(str.strip, names.split(",")))))


def draw_preview(entries: list[Entry], problems: list[tuple[int, str]]) -> None:
    preview = pd.DataFrame(
        {"Id": e.key, "Item": e.item, "Response": joined(e.response)}
        | {**e.facts.human, **e.facts.outside, **e.facts.groups}
        for e in entries[:_PREVIEW_ROWS]
    )
    st.dataframe(preview, hide_index=True, height=250, placeholder="")
    turns = sum(any(segment.context for segment in e.response) for e in entries)
    st.caption(
        f"The first {len(preview)} of " * (len(preview) < len(entries))
        + f"{len(entries):,} response{'s' * (len(entries) != 1)}."
        + f" {turns:,} are transcripts, whose interviewer's turns are context." * bool(turns)
    )
    if problems:
        st.warning(
            f"{len({row for row, _ in problems}):,} rows need a look.", icon=":material/flag:"
        )
        st.dataframe(pd.DataFrame(problems, columns=["Row", "Problem"]), hide_index=True)


def pick_rubrics(entries: list[Entry], table: FileTable, project_id: int) -> dict[str, Rubric]:
    items, saved = (
        list(dict.fromkeys(e.item for e in entries)),
        projects.current_rubrics(project_id),
    )
    if len(items) > 1 and st.toggle(f"One rubric for all {len(items):,} items"):
        rubric = draw_rubric_editor("import", None)
        return dict.fromkeys(items, rubric) if rubric else {}
    found = {}
    for item in items[:_MOST_EDITORS]:
        with st.expander(plain(f"Rubric for {item}"), expanded=len(items) == 1):
            known = saved[item].rubric if item in saved else None
            asked = (table.questions or {}).get(item, "")
            if rubric := draw_rubric_editor(f"import {project_id} {item}", known, asked):
                found[item] = rubric
    if len(found) < len(items):
        st.caption("An item needs a rubric to be scored. You can add it later, under Projects.")
    return found
