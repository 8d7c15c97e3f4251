"""Marks in from other tools, and out as tidy files."""

from pathlib import PurePath

import pandas as pd
import streamlit as st

from dashboard.experts.views import draw_step_button, show_next
from dashboard.project.project_picker import pick_dimension, pick_item
from dashboard.widgets.display import download, errors_shown, plain, select_next
from dashboard.widgets.encoding_question import ask_for_encoding
from dashboard.widgets.uploads import on_disk
from xai_core.base.names import counted, listed
from xai_core.data.annotation import MarkDirection
from xai_core.data.interview import DEFAULT_ITEM
from xai_core.files.annotations import read_annotations
from xai_core.files.annotations.label_studio import LABELLING_SETUP
from xai_core.files.annotations.marks_file import MarksFile
from xai_core.files.export import csv_bytes
from xai_core.files.older_encodings import NotUtf8
from xai_core.files.plain import read_in
from xai_core.projects import MarksImported, Project

_MEANINGS: dict[MarkDirection | None, str] = {
    "raises": "Raises the score",
    "lowers": "Lowers the score",
    "matters": "Matters, either way",
    None: "Leave out",
}


def draw_exchange(project: Project | None) -> None:
    if project:
        with st.container(horizontal=True):
            download("Marks as CSV", lambda: csv_bytes(project.marks_export.table()), "marks.csv")
            download("Marks as JSONL", project.marks_export.jsonl, "marks.jsonl")
            if project.study.sample():
                download(
                    "The sample as Label Studio tasks",
                    project.marks_export.label_studio_tasks,
                    "tasks.json",
                )
                download("Their labelling set-up", LABELLING_SETUP, "labelling.xml")
    files = st.file_uploader(
        "Label Studio, doccano, Prodigy, ERASER, e-SNLI, or a table of selected text or offsets",
        accept_multiple_files=True,
        help="One file of marks. For ERASER, add docs.jsonl or the text files too.",
    )
    if not files:
        return
    with errors_shown():
        files.sort(key=lambda f: (f.name == "docs.jsonl", not f.name.endswith(".jsonl")))
        rows = project.responses.all() if project else []
        known = {(row.item, row.candidate): row.text for row in rows}
        key = f"encoding of {files[0].file_id}"
        try:
            with on_disk(files) as paths:
                encoding = st.session_state.get(key)
                file = read_in(encoding, paths[0], lambda path: read_annotations(path, known))
        except NotUtf8 as problem:
            ask_for_encoding(problem, key, lambda chosen: st.session_state.update({key: chosen}))
            return
        _draw_import(project, file, PurePath(files[0].name).stem, files[0].file_id)


def _draw_import(project: Project | None, file: MarksFile, file_name: str, upload: str) -> None:
    texts = len({sheet.response for sheet in file.sheets})
    st.markdown(
        f"Read as **{file.format}**: {counted(len(file.sheets), 'set')} of marks on "
        f"{counted(texts, 'text')}."
    )
    if file.problems:
        st.warning(
            f"Not fitting: {len(file.problems):,}. A set that lost a mark is imported as "
            "unfinished, and stays out of the measures."
        )
        st.dataframe(pd.DataFrame(file.problems, columns=["Where", "Problem"]), hide_index=True)
    meanings = list(_MEANINGS)
    with st.container(horizontal=True):
        ways = {
            label: st.selectbox(
                plain(f"“{label}” means" if label else "A mark means"),
                meanings,
                meanings.index(guess),
                _MEANINGS.__getitem__,
                f"means {label}",
                width=220,
            )
            for label, guess in file.ways.items()
        }
    if project and st.toggle("Into a new project"):
        project = None
    with st.container(horizontal=True):
        live = project.items.dimensions() if project else []
        names = list(dict.fromkeys(dimension.item for dimension in live)) or [DEFAULT_ITEM]
        item = pick_item(names, "marks item", label="Item for texts that are new") or names[0]
        unnamed = st.text_input("Name for marks that carry none", file_name)
        dimension = pick_dimension(live, "marks dimension")
    # Chosen once for each file, so that a second click goes to the same project.
    new_name = st.session_state.setdefault(f"project for {upload}", Project.free_name(file_name))
    by_model = st.checkbox("A model made these marks")
    replacing = project is not None and st.checkbox(
        "This file corrects an earlier one: its marks replace those imported under the same names"
    )
    if st.button("Import the marks", type="primary", disabled=not file.sheets):
        project = project or Project.open(new_name, create=True)
        done = project.marks_import.take_in(
            file,
            item=item,
            unnamed=unnamed or file_name,
            ways=ways,
            dimension=dimension,
            origin="model" if by_model else "imported",
            batch=file_name,
            replacing=replacing,
        )
        select_next("project", project.id)
        # The page follows the marks into a new project, and stays on this view there.
        show_next(project, "files")
        _draw_outcome(done)
        draw_step_button(project, "findings", "See what was found")


def _draw_outcome(done: MarksImported) -> None:
    unchanged = f" Here already: {counted(done.unchanged, 'set')}." if done.unchanged else ""
    st.success(
        f"Imported {counted(done.annotations, 'set')} under {counted(done.experts, 'name')}, "
        f"with {counted(done.new_responses, 'new answer')}.{unchanged}"
    )
    if done.kept_apart:
        in_file, here = zip(*done.kept_apart, strict=True)
        st.warning(
            plain(
                f"This project already has {listed(in_file)}, with other marks. The file's are "
                f"kept apart, under {listed(here)}. If that is the same person, merge the two or "
                "remove one, under Manage experts."
            )
        )
    if done.differing:
        st.warning(
            f"Not imported: {counted(done.differing, 'set')} whose expert has other marks on that "
            "answer here. To replace imported marks, tick the box above and import again. Marks "
            "that were made here always stay."
        )
    if done.withdrawn:
        st.warning(
            f"Not imported: {counted(done.withdrawn, 'set')} that no longer counted when the file "
            "was made, as the answer or the scale had changed."
        )
