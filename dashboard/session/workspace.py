"""The response and rubric that every page works on, kept across pages."""

import tomllib
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import streamlit as st

from dashboard.session.draft import keep_draft, restore_draft
from dashboard.session.rubric_edits import EXPLAIN, edits_in
from dashboard.widgets.display import KEPT, asset
from dashboard.widgets.uploads import draw_text_upload
from xai_core import Rubric, XaiError
from xai_core.files.documents import document_text
from xai_core.files.rubrics import RUBRIC_FILES, rubric_text
from xai_core.scorers.settings import ScorerSettings
from xai_core.text.response import Response, as_response
from xai_core.text.transcript import Transcript, transcript_in

_NO_TRANSCRIPT = "It is no transcript"
_RESPONSE_FILES = [".txt", ".docx", ".pdf", ".vtt", ".srt"]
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
    restore_draft()
    if "response" not in st.session_state:
        load_example(next(iter(examples())))
    keep_draft()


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
    edits_in(EXPLAIN).corrections.clear()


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
    if not has_two_segments():
        _draw_speakers()
    st.toggle(
        "Two segments (premise and hypothesis)", key="paired", on_change=_forget_sentence, **KEPT
    )
    st.text_area("Interview question", key="question", height=68, **KEPT)
    st.text_area(
        "Rubric",
        key="rubric",
        height=190,
        help="Paste levels, bullets, prose, or a table from Word or Excel.",
        on_change=_take_rubrics_question,
        **KEPT,
    )
    with st.container(horizontal=True):
        draw_text_upload(
            "Open a response", "response", _RESPONSE_FILES, document_text, _forget_sentence
        )
        draw_text_upload(
            "Open a rubric", "rubric", RUBRIC_FILES, rubric_text, _take_rubrics_question
        )


def _draw_speakers() -> None:
    with suppress(XaiError):
        if (found := transcript_in(st.session_state["response"])) and found.speakers:
            options = [*found.speakers, _NO_TRANSCRIPT]
            if st.session_state.get("candidate") not in options:
                st.session_state["candidate"] = found.candidate
            st.selectbox(
                "This is a transcript. Who is the candidate?",
                options,
                key="candidate",
                on_change=_forget_sentence,
                help="The model sees the others' words, but they get no credit.",
                **KEPT,
            )


def _take_rubrics_question() -> None:
    """An example's question does not outlast its rubric, where the new one has its own."""
    with suppress(XaiError):
        own = Rubric.from_text(st.session_state["rubric"]).question
        usual = [
            "",
            st.session_state.get("taken question"),
            *(e.question for e in examples().values()),
        ]
        if own and st.session_state["question"] in usual:
            st.session_state["question"] = st.session_state["taken question"] = own


def _forget_sentence() -> None:
    st.session_state["sentence"] = None


def has_two_segments() -> bool:
    return bool(st.session_state.get("paired"))


def target_key(scorer: ScorerSettings) -> str:
    return f"target {scorer.kind} {scorer.model} {scorer.labels}"


def run_at_once(**choices: object) -> None:
    """Change the sidebar's choices, and have the Explain page start without being asked."""
    st.session_state.update(choices, run_at_once=True)


def current_transcript() -> Transcript | None:
    """As the visitor has confirmed it."""
    found = None if has_two_segments() else transcript_in(st.session_state["response"])
    said = st.session_state.get("candidate")
    if found and said in found.speakers:
        return found._replace(candidate=said, is_guess=False)
    return None if said == _NO_TRANSCRIPT else found


def current_response() -> Response:
    if has_two_segments():
        texts = (st.session_state["response"], st.session_state.get("second", ""))
        return as_response(dict(zip(SEGMENTS, texts, strict=True)))
    transcript = current_transcript()
    return transcript.response if transcript else as_response(st.session_state["response"])


def current_rubric() -> Rubric:
    typed = st.session_state["rubric"], st.session_state["question"]
    return edits_in(EXPLAIN).applied_to(*typed).rubric


def current_dimension(rubric: Rubric) -> str:
    names = [dimension.name for dimension in rubric.dimensions]
    if st.session_state.get("dimension") not in names:
        st.session_state["dimension"] = names[0]
    return str(st.session_state["dimension"])
