"""The choice of scorer. Each kind's declared options decide what is asked."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import streamlit as st

from dashboard.session import workspace
from dashboard.session.api_access import api_access
from dashboard.widgets.api_picker import pick_connection
from dashboard.widgets.display import KEPT, choose, plain
from dashboard.widgets.prompt_places import ask_about_places
from dashboard.widgets.saved_judges import SAVED, offer_to_save, pick_saved, saved_scorers
from xai_core import XaiError
from xai_core.scorers import allowed, settings_from
from xai_core.scorers.api.service_setup import USUAL_BODY
from xai_core.scorers.api.vendors import SERVICE
from xai_core.scorers.kinds import API, CHOOSABLE_KINDS, CRITERIA, KINDS
from xai_core.scorers.settings import DEFAULT_MODEL, ScorerSettings
from xai_core.scorers.trained import record_of, trained_models

ANOTHER = "Another model…"
_PLACES = {"statements": "{response} and {statement}", "cloze": "{response} and {mask}"}


def pick_kind() -> str:
    titles = {name: kind.title for name, kind in CHOOSABLE_KINDS.items()}
    if saved_scorers():
        titles = {CRITERIA: titles[CRITERIA], SAVED: "A saved judge"} | titles
    name = choose("Kind of judge", list(titles), "kind", format_func=titles.get)
    if name in KINDS:
        st.caption(KINDS[name].about)
    return name


def pick_scorer(kind: str, *, may_save: bool = False) -> ScorerSettings:
    """Raises XaiError where a setting is missing or wrong."""
    if kind == SAVED:
        return pick_saved()
    if kind != API:
        model = pick_model(kind, kind)
        typed = _type_options(kind, KINDS[kind].options)
        return settings_from(kind=kind, model=model, **_read_options(typed))
    asking = st.container()
    first = st.container()
    options = KINDS[API].options
    if st.session_state.get("provider") == SERVICE:
        options = ("prompt", "scale")
    # Drawn before anything can raise, so that nothing typed is lost.
    typed = _type_options(kind, options)
    with first:
        connection = pick_connection()
    with asking:
        ask_about_places(
            [f"{option} {kind}" for option in ("prompt", "system") if option in options]
        )
    settings = api_access().as_pointed(
        settings_from(kind=kind, **connection, **_read_options(typed))
    )
    if may_save:
        offer_to_save(settings)
    return settings


def pick_model(kind: str, key: str, *, trained: bool = True) -> str:
    usual = [*filter(allowed.allows_model, KINDS[kind].suggested)]
    titles = {model: "The built-in model" if model == DEFAULT_MODEL else model for model in usual}
    for model in trained_models() if trained else ():
        if (record := record_of(model)) and record.options["kind"] == kind:
            titles[model] = PurePath(model).name
    titles[ANOTHER] = ANOTHER
    model = choose("Model", list(titles), f"model {key}", format_func=titles.get)
    if model == ANOTHER:
        model = st.text_input(
            "Hugging Face id or folder", key=f"other {key}", placeholder="owner/name", **KEPT
        )
    return model.strip()


def _type_options(kind: str, options: Sequence[str]) -> dict[str, Any]:
    places = _PLACES.get(kind, "{response}, {rubric} and {question}")
    boxes = {
        "prompt": (
            "Your own prompt",
            f"Sent as typed, with {places} filled in. Two segments go in {{premise}} and "
            "{hypothesis}. Leave it empty for ours.",
        ),
        "system": ("System message", "Sent before the prompt. It may hold the same places."),
        "labels": ("Labels, lowest first", "One a line, as in: negative = terrible"),
        "order": ("Classes, lowest first", "One a line. Leave it empty for the model's order."),
        "examples": (
            "Example answers",
            "One a line, as in: 5: I heard both sides. Put | between two segments.",
        ),
    }
    if kind == API and "system" not in options:
        boxes["prompt"] = (
            "The JSON body",
            f"With {places} inside its strings, as in {USUAL_BODY}.",
        )
    typed: dict[str, Any] = {}
    asked = [option for option in boxes if option in options]
    if not asked:
        return typed
    with st.expander("Prompt and scale" if "prompt" in options else "Scale and more"):
        for option in asked:
            label, tip = boxes[option]
            typed[option] = st.text_area(label, key=f"{option} {kind}", help=plain(tip), **KEPT)
        if "scale" in options:
            typed["scale"] = [
                column.number_input(
                    end,
                    value=None,
                    format="%g",
                    placeholder="Rubric's",
                    key=f"{end} {kind}",
                    **KEPT,
                )
                for column, end in zip(st.columns(2), ("Lowest", "Highest"), strict=True)
            ]
    return typed


def _read_options(typed: dict[str, Any]) -> dict[str, Any]:
    def lines(option: str) -> list[str]:
        return [line.strip() for line in typed.get(option, "").split("\n") if line.strip()]

    ends = typed.get("scale", [None, None])
    if ends.count(None) == 1:
        raise XaiError("Give both ends of the scale, or neither.")
    labels = [[part.strip() for part in line.split("=")] for line in lines("labels")]
    return {
        **{option: typed[option] for option in ("prompt", "system") if lines(option)},
        "scale": None if None in ends else ends,
        "labels": {label[0]: label[-1] for label in labels} or None,
        "order": lines("order"),
        "examples": [_example(number, line) for number, line in enumerate(lines("examples"), 1)],
    }


def _example(number: int, line: str) -> tuple[str | dict[str, str], str]:
    label, _, text = (part.strip() for part in line.replace("\t", ":", 1).partition(":"))
    if not text:
        raise XaiError(f"Example answer {number} needs its score, a colon, then the answer.")
    if workspace.has_two_segments() and "|" in text:
        return dict(zip(workspace.SEGMENTS, map(str.strip, text.split("|", 1)), strict=True)), label
    return text, label
