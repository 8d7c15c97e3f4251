"""For an import that holds transcripts: who asks, and whether they are split into questions."""

from collections.abc import Sequence

import streamlit as st

from dashboard.project.import_panel import kept
from dashboard.widgets.display import plain
from xai_core.base.names import counted, listed
from xai_core.files.layout import answer_columns
from xai_core.files.sources import with_questions
from xai_core.files.table import FileTable
from xai_core.files.transcripts import transcripts_in
from xai_core.text.transcript import Transcript


def named_interviewers(files: str) -> list[str]:
    return list(st.session_state.get(f"interviewers {files}", []))


def confirm_transcripts(
    table: FileTable, files: str, key: str, questions: Sequence[str]
) -> tuple[FileTable, str]:
    """With its new key."""
    askers = named_interviewers(files)

    def read() -> tuple[int, list[Transcript]]:
        answers = answer_columns(table)
        every = (own for name in answers for own in transcripts_in(table, name, askers))
        return len(answers), [own for own in every if own and own.speakers]

    columns, found = kept("transcripts", (key, askers), read)
    if not (found or askers):
        return table, key
    with st.container(border=True):
        st.markdown(
            f"**{counted(len(found), 'transcript')}.** Only the candidate's words get credit."
        )
        speakers = dict.fromkeys([*(name for own in found for name in own.speakers), *askers])
        guessed = dict.fromkeys(n for own in found for n in own.speakers if not own.is_candidate(n))
        st.session_state.setdefault(f"interviewers {files}", list(guessed))
        st.multiselect(
            "Who asks the questions?",
            speakers,
            key=f"interviewers {files}",
            accept_new_options=True,
        )
        if askers != named_interviewers(files):
            st.rerun()
        st.caption(
            plain(f"That leaves as the candidate: {listed(own.candidate for own in found)}.")
        )
        split = columns == 1 and st.toggle(
            "Split each interview into its questions", table.of_interviews, key=f"split {files}"
        )
    key = f"{key} {askers} {split} {len(questions)}"
    return kept(
        "split", (key, questions), lambda: with_questions(table, split, askers, questions)
    ), key
