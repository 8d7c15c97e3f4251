"""The exact request, one real reply, and what is read from it, which the visitor can correct."""

import json
from collections.abc import Callable

import streamlit as st

from dashboard.widgets.display import KEPT, plain
from xai_core import Rubric
from xai_core.scorers.api.judge import Judge
from xai_core.scorers.api.preview import PreviewedScore, readings
from xai_core.scorers.api.replies import ScoreMatch, named_numbers
from xai_core.text.response import Response
from xai_core.views.words.wording import shortened

Label = str | dict[str, str] | None
_AUTOMATIC = ""


def draw_preview(
    rubric: Rubric | None,
    judge: Judge,
    response: Response,
    point: Callable[[Label], None],
    key: str,
    *,
    is_new: bool = True,
) -> None:
    scores = readings(rubric, judge.settings, judge)
    reply = judge.trial.reply
    failures = [reading for _, reading in scores if not isinstance(reading, ScoreMatch)]
    if failures:
        which = f" on {len(failures)} of {len(scores)} dimensions" if len(scores) > 1 else ""
        st.warning(plain(f"It answers, but the trial gave no score{which}. {failures[0]}"))
    is_rich = bool(failures) or (len(scores) > 1 and is_new)
    with st.expander("The request, and a real reply", expanded=is_rich):
        read, replied, sent = st.tabs(["What was read", "The reply", "The exact request"])
        with read:
            _draw_readings(scores, judge, point, f"{key} {judge.trial_key}")
        with replied:
            st.code(reply.text or "(empty)", language=None, wrap_lines=True)
            st.caption(
                plain(f"To a model-written answer, by {reply.served or 'an unnamed model'}.")
            )
        body = json.dumps(judge.request_about(response), indent=2, ensure_ascii=False)
        sent.code(body, language="json", wrap_lines=True)


def _score_and_reason(dimension: str, reading: object) -> str:
    if not isinstance(reading, ScoreMatch):
        return f"**{plain(dimension)}: no score**"
    score = f"**{plain(dimension)}: {reading.value:g}**"
    reason = shortened(reading.rationale, 110)
    return f"{score}  \n:small[{plain(reason)}]" if reason else score


def _draw_readings(
    scores: list[PreviewedScore], judge: Judge, point: Callable[[Label], None], key: str
) -> None:
    numbers = named_numbers(judge.trial.reply.text, judge.wanted)
    given = judge.settings.score_label
    labels = {
        name: (given.get(name) if isinstance(given, dict) else given) or _AUTOMATIC
        for name, _ in scores
    }
    titles = {_AUTOMATIC: "Find it by name"} | {n: f"{n} = {v:g}" for n, v in numbers.items()}
    chosen = {}
    for name, reading in scores:
        text, choice = st.columns([3, 2], vertical_alignment="center")
        text.markdown(_score_and_reason(name, reading))
        shown = titles | {labels[name]: titles.get(labels[name], labels[name])}
        if isinstance(reading, ScoreMatch) and reading.field and not labels[name]:
            shown[_AUTOMATIC] = f"Found: {reading.field}"
        chosen[name] = choice.selectbox(
            plain(f"Field for {name}"),
            list(shown),
            list(shown).index(labels[name]),
            shown.__getitem__,
            key=f"field {key} {name} {given}",
            label_visibility="collapsed",
            **KEPT,
        )
    if st.button("Read these fields", f"fields {key}", disabled=not numbers) and chosen != labels:
        pointed = {name: field for name, field in chosen.items() if field}
        label = pointed if len(scores) > 1 else next(iter(pointed.values()), None)
        point(label or None)
        st.rerun()
    for note in judge.notes:
        st.caption(plain(note))
