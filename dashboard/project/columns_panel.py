"""The table in which a user sees and corrects what each column of a file is."""

from collections.abc import Iterable, Sequence

import pandas as pd
import streamlit as st

from dashboard.session.draft import kept_value
from dashboard.widgets.display import KEPT, plain
from xai_core.base.names import listed
from xai_core.files.existing_items import ExistingItems
from xai_core.files.incoming import Incoming
from xai_core.files.roles import SCORES, Chosen, Layout, RoleKind, columns_of
from xai_core.files.table import FileTable
from xai_core.files.worded_ratings import labels_given
from xai_core.views.drawing.blocks import FLAG
from xai_core.views.words.labels import distinct_labels
from xai_core.views.words.wording import shortened

_TITLES: dict[RoleKind, str] = {
    "candidate": "Candidate",
    "item": "Which question",
    "dimension": "Which competency",
    "rater": "Who rated",
    "answer": "Answer",
    "rating": "Rating",
    "outside": "A model's score",
    "group": "Group",
    "date": "Date or batch",
    "day-first date": "Day-first date",
    "month-first date": "Month-first date",
    "outcome": "Later outcome",
    "question": "The question's text",
    "rubric": "The question's rubric",
    "ignored": "Ignored",
}
_KINDS = {title: kind for kind, title in _TITLES.items()}
_FIELDS = {"Item": "item", "Dimension": "dimension", "Rater or name": "by"}
_SHOWN_ROWS = 12
_ROW_PIXELS = 35
_MOST_WORDS = 20
_BUTTONS: dict[RoleKind, str] = {
    "rating": "Import as ratings",
    "candidate": "Use as the candidate's id",
    "answer": "Use as the answer",
    "item": "It says which question",
    "rater": "It says who rated",
    "dimension": "It says what was rated",
    "outcome": "Import as a later outcome",
    "ignored": "Leave out",
}


def corrections(key: str) -> Chosen:
    chosen: Chosen = kept_value(f"corrected columns {key}", dict)
    return chosen


def draw_files(incoming: Incoming, more: Sequence[str], key: str) -> None:
    """`more` holds further names for an item."""
    items = [*incoming.items, *more]
    for name, layout in incoming.layouts.items():
        if len(incoming.layouts) > 1:
            st.markdown(f"**{plain(name)}**")
        known = incoming.known_with_rubrics
        _draw_columns(incoming.tables[name], layout, known, items, f"{key} {name}")
    st.caption("Double-click a cell to correct it. Groups never reach a model.")


def _draw_columns(
    table: FileTable, layout: Layout, known: ExistingItems, more: Iterable[str], key: str
) -> None:
    def correct() -> None:
        for row, edits in st.session_state[f"columns {key}"]["edited_rows"].items():
            name = table.header[int(row)]
            kind = _KINDS.get(edits.get("It is"), layout[name].kind)
            said = {_FIELDS[title]: cell for title, cell in edits.items() if title in _FIELDS}
            corrections(key)[name] = corrections(key).get(name, {}) | said | {"kind": kind}

    shown = pd.DataFrame(
        {
            "Column": f"{FLAG} {name}" if role.doubt else name,
            "First value": shortened(next(filter(str.strip, table.column(name)), ""), 60),
            "It is": _TITLES[role.kind],
            "Item": role.item,
            "Dimension": role.dimension,
            "Rater or name": role.by,
        }
        for name, role in layout.items()
    )
    items = distinct_labels(list(dict.fromkeys([*known.items, *shown["Item"].dropna(), *more])))
    dimensions = [*known.shared, *(name for own in known.items.values() for name in own)]
    has_scores = bool(columns_of(layout, *SCORES))
    is_useful = {
        "Item": any(shown["Item"].dropna()) or not columns_of(layout, "item"),
        "Dimension": any(shown.Dimension.dropna()) or (has_scores and len(set(dimensions)) > 1),
        "Rater or name": any(shown["Rater or name"].dropna()) or has_scores,
    }
    choice = st.column_config.SelectboxColumn
    text = st.column_config.TextColumn
    st.data_editor(
        shown.astype("string"),
        hide_index=True,
        disabled=["Column", "First value"],
        column_order=[name for name in shown if is_useful.get(name, True)],
        height=_ROW_PIXELS * (1 + min(len(shown), _SHOWN_ROWS)) + 3,
        column_config={
            "First value": text(width="medium"),
            "It is": choice(options=list(_KINDS), required=True),
            "Item": choice(
                "Question", options=list(items), format_func=lambda name: items[str(name)]
            ),
            "Dimension": choice(
                "Competency", options=list(dict.fromkeys([*dimensions, *shown.Dimension.dropna()]))
            )
            if dimensions
            else text("Competency"),
        },
        placeholder="",
        key=f"columns {key}",
        on_change=correct,
    )
    _ask_about_doubts(layout, key)


def _ask_about_doubts(layout: Layout, key: str) -> None:
    """The table settles any of them. The usual answers also have a button."""
    by_doubt: dict[str, list[str]] = {}
    for name, role in layout.items():
        if role.doubt:
            by_doubt.setdefault(role.doubt, []).append(name)
    for doubt, names in by_doubt.items():
        st.warning(plain(f"{listed(names)}: {doubt}"), icon=":material/help:")
        role = layout[names[0]]
        if 0 < len(role.unknown_words) <= _MOST_WORDS:
            _ask_for_scores(layout, names, key)
        kinds: list[RoleKind] = [*role.could_be, "ignored"]
        with st.container(horizontal=True):
            for kind in kinds:
                label = _BUTTONS[kind]
                st.button(
                    label, f"{label} {names} {key}", on_click=_settle, args=(names, kind, key)
                )


def _settle(names: Sequence[str], kind: RoleKind, key: str) -> None:
    for name in names:
        corrections(key)[name] = corrections(key).get(name, {}) | {"kind": kind}


def _ask_for_scores(layout: Layout, names: Sequence[str], key: str) -> None:
    words = layout[names[0]].unknown_words
    field_keys = {word: f"score of {word} {names} {key}" for word in words}

    def keep() -> None:
        typed = {word: st.session_state[field_key] for word, field_key in field_keys.items()}
        scores = labels_given({word: score for word, score in typed.items() if score is not None})
        for name in names:
            said = {"kind": layout[name].kind, "scores": {**layout[name].scores, **scores}}
            corrections(key)[name] = corrections(key).get(name, {}) | said

    with st.container(border=True):
        with st.container(horizontal=True):
            for word, field_key in field_keys.items():
                label = plain(shortened(word, 40))
                st.number_input(
                    label, value=None, step=1.0, format="%g", key=field_key, width=150, **KEPT
                )
        st.caption("If a word means “not rated”, enter it under “Missing values” below.")
        st.button("Use these scores", f"scores {names} {key}", on_click=keep)
