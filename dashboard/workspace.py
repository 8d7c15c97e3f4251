"""The response and rubric that every page works on, kept across pages."""

import tomllib
from functools import cache
from typing import NamedTuple

import streamlit as st

from dashboard.display import asset
from xai_core import Rubric
from xai_core.rubric import Dimension
from xai_core.text.response import Response, as_response


class Example(NamedTuple):
    name: str
    question: str
    rubric: str
    response: str


@cache
def examples() -> dict[str, Example]:
    listed = tomllib.loads(asset("examples.toml"))["example"]
    return {example["name"]: Example(**example) for example in listed}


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
    )


def shows_an_example() -> bool:
    typed = tuple(st.session_state.get(key) for key in Example._fields[1:])
    return any(example[1:] == typed for example in examples().values())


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
        persist_state="session",
    )
    st.text_area(
        "Response",
        key="response",
        height=170,
        on_change=lambda: st.session_state.update(sentence=None),
        persist_state="session",
    )
    st.text_area("Interview question", key="question", height=68, persist_state="session")
    st.text_area(
        "Rubric",
        key="rubric",
        height=190,
        help="Paste levels, bullets, prose, or a table from Word or Excel.",
        persist_state="session",
    )


def current_response() -> Response:
    return as_response(st.session_state["response"])


def current_rubric() -> Rubric:
    rubric = Rubric.from_text(st.session_state["rubric"], question=st.session_state["question"])
    if not (corrected := corrections()):
        return rubric
    dimensions = tuple(corrected.get(d.name, d) for d in rubric.dimensions)
    return Rubric(dimensions=dimensions, question=rubric.question, unused=rubric.unused)


def corrections() -> dict[str, Dimension]:
    """The visitor's corrections to the rubric as it is now typed, by dimension."""
    by_text: dict[str, dict[str, Dimension]] = st.session_state.setdefault("corrections", {})
    return by_text.setdefault(st.session_state["rubric"], {})


def current_dimension(rubric: Rubric) -> str:
    names = [dimension.name for dimension in rubric.dimensions]
    if st.session_state.get("dimension") not in names:
        st.session_state["dimension"] = names[0]
    return str(st.session_state["dimension"])
