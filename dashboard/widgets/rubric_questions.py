"""What the page asks where a rubric cannot be read with certainty, and the ways to settle it."""

import pandas as pd
import streamlit as st

from dashboard.session.api_access import visitor_pool
from dashboard.session.rubric_edits import RubricEdits, edits_in
from dashboard.shell.access import owner_only
from dashboard.widgets.display import download, errors_shown, plain
from xai_core import XaiError
from xai_core.projects import all_scorers
from xai_core.rubric.choices import Choice
from xai_core.rubric.plain_form import TEMPLATE
from xai_core.rubric.pointing import LineRole, Pointed, pieces_of, pointed_by, reading_of
from xai_core.rubric.reading import best_reading, tidied
from xai_core.rubric.unclear import UnclearRubric, in_brief, quoted_lines
from xai_core.scorers.kinds import is_remote
from xai_core.scorers.settings import ScorerSettings

_DOUBTS_SHOWN = 2
_SHOWN_ROWS = 8
_ROW_PIXELS = 35
_COLUMNS = ["Line", "It is", "Score", "Dimension"]


def draw_unclear(
    unclear: UnclearRubric, text: str, key: str, scorer: ScorerSettings | None = None
) -> None:
    """`scorer` is the one that the visitor has chosen, if any."""
    open_choices = [choice for choice in unclear.choices if choice.answer is None]
    with st.container(border=True):
        if unclear.offered:
            _draw_offer(unclear, text, key)
        else:
            st.warning(
                "Part of the rubric is unclear, so nothing is scored yet. Please settle it here.",
                icon=":material/help:",
            )
        for choice in unclear.choices:
            if choice.answer is None or choice.is_given:
                draw_choice(choice, key)
        draw_ways_to_fix(text, key, scorer, is_needed=not (open_choices or unclear.offered))
        # An answer may settle the doubts too.
        if not (open_choices or unclear.offered):
            _draw_doubts(unclear, text)


def _draw_doubts(unclear: UnclearRubric, text: str) -> None:
    for doubt in unclear.doubts[:_DOUBTS_SHOWN]:
        st.markdown(plain(doubt.reason))
        if quoted := quoted_lines(tidied(text), doubt):
            st.code("\n".join(line.strip() for line in quoted), language=None, wrap_lines=True)


def _draw_offer(unclear: UnclearRubric, text: str, key: str) -> None:
    edits = edits_in(key)
    st.warning(
        "Is this all that the rubric scores? Until you say, nothing is scored.",
        icon=":material/help:",
    )
    st.markdown("\n".join(f"- {plain(in_brief(dimension))}" for dimension in unclear.offered))
    _draw_doubts(unclear, text)
    st.button(
        "Yes, use this reading",
        f"accept {key}",
        on_click=lambda: edits.take(text, best_reading(text, edits.answers)),
        icon=":material/check:",
    )


def draw_choice(choice: Choice, key: str) -> None:
    widget = f"choice {key} {choice.question}"
    st.radio(
        plain(choice.question),
        [True, False],
        None if choice.answer is None else int(not choice.answer),
        lambda yes: f"{'Yes' if yes else 'No'}, they are {choice.readings[not yes]}",
        key=widget,
        on_change=lambda: edits_in(key).answers.update({choice.question: st.session_state[widget]}),
    )


def draw_ways_to_fix(
    text: str, key: str, scorer: ScorerSettings | None = None, *, is_needed: bool = False
) -> None:
    edits = edits_in(key)
    judge = _judge_among(scorer)
    with st.container(horizontal=True):
        if st.button(
            "Point at the lines",
            f"point {key}",
            icon=":material/touch_app:",
            type="primary" if is_needed else "secondary",
        ):
            _point(text, edits)
        is_asked = judge is not None and st.button(
            "Let the judge propose a reading", f"propose {key}", icon=":material/smart_toy:"
        )
        if text in edits.readings:
            st.button("Read it automatically", f"forget {key}", None, edits.forget, (text,))
        download("Template that always works", TEMPLATE, "rubric template.md", place=key)
    if judge:
        address = visitor_pool().endpoint(judge).url
        st.caption(
            plain(
                f"A proposal is one call to {judge.served_as} at {address}. It is sent the rubric "
                "alone, and its reading is used only if it copies your words exactly."
            )
        )
    if judge and is_asked:
        with errors_shown():
            _propose(text, judge, edits)


def _judge_among(chosen: ScorerSettings | None) -> ScorerSettings | None:
    """The chosen scorer if it is a language model behind an API, or else the newest saved one."""
    saved = (scorer.settings for _, scorer in all_scorers()[::-1])
    return next((s for s in (chosen, *saved) if s and is_remote(s) and not s.is_service), None)


def _propose(text: str, judge: ScorerSettings, edits: RubricEdits) -> None:
    from xai_core.scorers.api.rubric_proposal import ask_for_reading

    pool = visitor_pool()
    with st.spinner("Asking the judge…"):
        reading = ask_for_reading(text, judge, pool.keys.get(pool.endpoint(judge).url), pool.meter)
    notes = (
        f"The judge {judge.served_as} proposed this reading. Please check it below.",
        *(doubt.reason for doubt in reading.doubts),
    )
    edits.take(text, reading._replace(notes=notes))
    st.rerun()


def _lines_so_far(text: str, edits: RubricEdits) -> list[Pointed]:
    if [line.text for line in edits.pointed] == pieces_of(text):
        return edits.pointed
    said = {line.text: line for line in edits.pointed}
    reading = edits.readings.get(text) or best_reading(text, edits.answers)
    return [said.get(line.text, line) for line in pointed_by(reading, text)]


@st.dialog("Say what each line is", width="large")
@owner_only
def _point(text: str, edits: RubricEdits) -> None:
    offered = _lines_so_far(text, edits)
    rows = [(line.text, str(line.role), line.score, line.dimension) for line in offered]
    st.caption(
        "Double-click a cell to change it. Typing a score beside a line makes that line a level. "
        "Each line belongs to the nearest name above it, unless you type another under "
        "**Dimension**."
    )
    with st.form("pointing", border=False):
        table = st.data_editor(
            pd.DataFrame(rows, columns=_COLUMNS).astype({"Score": float}),
            height=_ROW_PIXELS * (1 + min(len(rows), _SHOWN_ROWS)) + 3,
            hide_index=True,
            disabled=["Line"],
            placeholder="",
            column_config={
                "Line": st.column_config.TextColumn(width="large"),
                "It is": st.column_config.SelectboxColumn(
                    options=list(map(str, LineRole)), required=True, width="medium"
                ),
                "Score": st.column_config.NumberColumn(width="small"),
            },
        )
        lowest, highest, button = st.columns(3, vertical_alignment="bottom")
        hint = "Only if there are no levels"
        low = lowest.number_input("Lowest score", value=None, format="%g", placeholder=hint)
        high = highest.number_input("Highest score", value=None, format="%g", placeholder=hint)
        if not button.form_submit_button("Use this reading", type="primary", width="stretch"):
            return
    pointed = [
        Pointed(line, LineRole(role), None if pd.isna(score) else score, dimension)
        for line, role, score, dimension in table.fillna({"Dimension": ""}).to_numpy()
    ]
    for place, (before, now) in enumerate(zip(offered, pointed, strict=True)):
        if before.score is None and now.score is not None and now.role == before.role:
            pointed[place] = now._replace(role=LineRole.LEVEL)
    with errors_shown():
        if (low is None) != (high is None):
            raise XaiError("Give both ends of the scale, or neither.")
        scale = None if low is None or high is None else (low, high)
        edits.take(text, reading_of(pointed, scale))
        edits.pointed = pointed
        st.rerun()
