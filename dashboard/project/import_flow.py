"""The steps by which files of answers, ratings and items come into a project."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from dashboard.project import columns_panel, import_history_panel, import_panel, transcripts_panel
from dashboard.project.import_panel import kept
from dashboard.session.example import draw_example_button
from dashboard.widgets.display import KEPT, plain, select_next
from dashboard.widgets.uploads import draw_kept_uploader, holds_files, let_go_of_files
from xai_core import Project
from xai_core.base import limits
from xai_core.files.existing_items import ExistingItems
from xai_core.files.incoming import ImportChoices, Incoming

_TYPES = "csv tsv txt xlsx xls xlsm ods jsonl json zip vtt srt docx pdf".split()
_FILES = "import files"


def _several(label: str, tip: str, key: str) -> list[str]:
    typed = st.text_input(
        label, help=f"{tip} Put semicolons between several.", key=f"{label} {key}", **KEPT
    )
    return list(filter(None, map(str.strip, typed.split(";"))))


def has_files_waiting() -> bool:
    return holds_files(_FILES)


def draw_import(shown: Project | None, then: Callable[[], None] = lambda: None) -> bool:
    """Whether the files that are there have been imported. `shown` is the project in view."""
    files = draw_kept_uploader(
        "Your spreadsheet of answers, or a transcript of each interview",
        _TYPES,
        _FILES,
        f"Add all the files that belong together. Each may have {limits.ROWS:,} rows.",
    )
    if not files:
        st.caption(
            "One column of answers is enough. With your raters' scores, and groups such as gender "
            "or age, a review can check much more."
        )
        draw_example_button("import")
        if shown:
            import_history_panel.draw_history(shown)
        return False
    uploaded = " ".join(file.file_id for file in files)
    askers = transcripts_panel.named_interviewers(uploaded)
    tables, key = import_panel.pick_tables(files, askers)

    st.subheader("Choose the project and rubric", anchor=False)
    name, project = import_panel.pick_destination(files, tables)
    stamp = project.interview.stamp() if project else None
    known = kept("known", stamp, lambda: project.imports.known() if project else ExistingItems())
    tables, key = transcripts_panel.confirm_transcripts(tables, uploaded, key, known)
    corrections = {file: columns_panel.corrections(f"{key} {file}") for file in tables}
    inputs: tuple[object, ...] = (key, repr(corrections), stamp)
    as_guessed = kept(
        "as guessed", inputs, lambda: Incoming(tables, known=known, corrections=corrections)
    )
    for_all, rubrics = import_panel.pick_rubrics(as_guessed, key)

    st.subheader("Check the columns", anchor=False)
    editors = st.container()
    with st.expander("Missing values and further questions"):
        missing = _several(
            "Codes for a missing value", "Such as 99, or “did not attend”.", uploaded
        )
        more = _several("Further questions", "They are then on offer in the table above.", uploaded)
    choices = ImportChoices(missing=missing, interviewers=askers)
    inputs = (inputs, choices, rubrics)
    incoming = kept(
        "incoming", inputs, lambda: replace(as_guessed, choices=choices, typed_rubrics=rubrics)
    )
    with editors:
        columns_panel.draw_files(incoming, more, key)
    if any(role.doubt for layout in incoming.layouts.values() for role in layout.values()):
        st.button("Import", disabled=True, help="Say what the flagged columns are first.")
        return False

    st.subheader("Look it over", anchor=False)
    intake = import_panel.look_over(incoming, project, inputs, key)

    done = st.session_state.setdefault("imported", {})
    if st.button("Import", type="primary"):
        project = Project.open(name, create=True)
        imported = project.imports.take_in(intake, rubrics, shared=for_all)
        if imported.changes_anything or (key, name) not in done:
            done[key, name] = imported.summary
        st.toast(plain(f"Imported into “{name}”: {done[key, name]}."), duration="long")
        select_next("project", project.id)
        let_go_of_files(_FILES)
        then()
        st.rerun()
    if (key, name) in done:
        st.success(plain(f"Imported into “{name}”: {done[key, name]}."))
    if project:
        import_history_panel.draw_history(project, after_undo=done.clear)
    return (key, name) in done
