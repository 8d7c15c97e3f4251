"""For an import that holds transcripts: who asks, and whether they are split into questions."""

import streamlit as st

from dashboard.project.import_panel import kept
from dashboard.widgets.display import KEPT, plain
from xai_core.base.names import counted, listed
from xai_core.files.existing_items import ExistingItems
from xai_core.files.incoming import split_tables
from xai_core.files.layout import answer_columns
from xai_core.files.table import FileTable
from xai_core.files.transcripts import transcripts_in
from xai_core.text.transcript import Transcript


def named_interviewers(files: str) -> list[str]:
    return list(st.session_state.get(f"interviewers {files}", []))


def confirm_transcripts(
    tables: dict[str, FileTable], files: str, key: str, known: ExistingItems
) -> tuple[dict[str, FileTable], str]:
    """With their new key."""
    askers = named_interviewers(files)

    def read() -> tuple[bool, list[Transcript]]:
        """Whether they can be split, which needs them in one column; and the transcripts."""
        columns = [(table, answer_columns(table)) for table in tables.values()]
        cells = (
            transcript
            for table, names in columns
            for name in names
            for transcript in transcripts_in(table, name, askers)
        )
        can_split = max(len(names) for _, names in columns) == 1
        return can_split, [transcript for transcript in cells if transcript and transcript.speakers]

    can_split, transcripts = kept("transcripts", (key, askers), read)
    if not (transcripts or askers):
        return tables, key
    with st.container(border=True):
        st.markdown(
            f"**{counted(len(transcripts), 'transcript')}.** Only the candidate's words get credit."
        )
        speakers = dict.fromkeys(
            [*(name for each in transcripts for name in each.speakers), *askers]
        )
        guessed = dict.fromkeys(
            name
            for each in transcripts
            for name in each.speakers
            if not (each.is_candidate(name) or each.is_unclear)
        )
        st.session_state.setdefault(f"interviewers {files}", list(guessed))
        st.multiselect(
            "Who asks the questions?",
            speakers,
            key=f"interviewers {files}",
            accept_new_options=True,
            **KEPT,
        )
        if askers != named_interviewers(files):
            st.rerun()
        st.caption(
            plain(
                f"That leaves as the candidate: {listed(each.candidate for each in transcripts)}."
            )
        )
        came_as_files = any(table.of_interviews for table in tables.values())
        split = can_split and st.toggle(
            "Split each interview into its questions", came_as_files, key=f"split {files}", **KEPT
        )
    questions = list(known.questions)
    key = f"{key} {askers} {split} {len(questions)}"
    return kept("split", (key, questions), lambda: split_tables(tables, split, askers, known)), key
