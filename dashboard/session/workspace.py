"""The response and rubric that every page works on, kept across pages."""

import tomllib
from functools import cache
from typing import NamedTuple

import streamlit as st

from dashboard.widgets.display import KEPT, asset
from xai_core import Rubric
from xai_core.rubric import Dimension
from xai_core.scorers.settings import ScorerSettings
from xai_core.text.response import Response, as_response

SEGMENTS = ("premise", "hypothesis")


class Demo(NamedTuple):
    name: str
    question: str
    rubric: str
    response: str


@cache
def examples() -> dict[str, Demo]:
    listed = tomllib.loads(asset("examples.toml"))["example"]
    return {example["name"]: Demo(**example) for example in listed}


def open_workspace() -> None:
    if "response" not in st.session_state:
        load_example(next(iter(examples())))


def load_example(name: str) -> None:
    example = examples()[name]
    st.session_state.update(
        response=example.response,
        rubric=example.rubric,
        question=example.question,
        example=name,
        sentence=None,
        paired=False,
    )


def shows_an_example() -> bool:
    typed = tuple(st.session_state.get(key) for key in Demo._fields[1:])
    return not has_two_segments() and any(example[1:] == typed for example in examples().values())


def draw_inputs() -> None:
    def picked() -> None:
        if st.session_state["example"]:
            load_example(st.session_state["example"])

    if not shows_an_example():
        st.session_state["example"] = None
    st.selectbox(
        "Example (model-written)",
        examples(),
        index=None,
        key="example",
        on_change=picked,
        placeholder="Your own text; or pick an example",
        **KEPT,
    )
    boxes = (
        {"response": "Premise", "second": "Hypothesis"}
        if has_two_segments()
        else {"response": "Response"}
    )
    for key, label in boxes.items():
        st.text_area(label, key=key, height=170 // len(boxes), on_change=_forget_sentence, **KEPT)
    st.toggle(
        "Two segments (premise and hypothesis)", key="paired", on_change=_forget_sentence, **KEPT
    )
    st.text_area("Interview question", key="question", height=68, **KEPT)
    st.text_area(
        "Rubric",
        key="rubric",
        height=190,
        help="Paste levels, bullets, prose, or a table from Word or Excel.",
        **KEPT,
    )


def _forget_sentence() -> None:
    st.session_state["sentence"] = None


def has_two_segments() -> bool:
    return bool(st.session_state.get("paired"))


def target_key(scorer: ScorerSettings) -> str:
    return f"target {scorer.kind} {scorer.model} {scorer.labels}"


def run_at_once(**choices: object) -> None:
    """Change the sidebar's choices, and have the Explain page start without being asked."""
    st.session_state.update(choices, run_at_once=True)


def current_response() -> Response:
    if has_two_segments():
        texts = (st.session_state["response"], st.session_state.get("second", ""))
        return as_response(dict(zip(SEGMENTS, texts, strict=True)))
    return as_response(st.session_state["response"])


def current_rubric() -> Rubric:
    return corrected_rubric(st.session_state["rubric"], st.session_state["question"])


def corrected_rubric(text: str, question: str) -> Rubric:
    rubric = Rubric.from_text(text, question=question)
    if not (corrected := corrections(text)):
        return rubric
    dimensions = tuple(corrected.get(d.name, d) for d in rubric.dimensions)
    return Rubric(dimensions=dimensions, question=rubric.question, unused=rubric.unused)


def corrections(text: str) -> dict[str, Dimension]:
    """The visitor's corrections to the rubric that is typed like this, by dimension."""
    by_text: dict[str, dict[str, Dimension]] = st.session_state.setdefault("corrections", {})
    return by_text.setdefault(text, {})


def current_dimension(rubric: Rubric) -> str:
    names = [dimension.name for dimension in rubric.dimensions]
    if st.session_state.get("dimension") not in names:
        st.session_state["dimension"] = names[0]
    return str(st.session_state["dimension"])
