"""Choosing what to present, and presenting it."""

import streamlit as st

from dashboard.project.evidence_picker import evidence_or_stop
from dashboard.project.project_picker import project_or_stop
from dashboard.project.scorer_picker import select_scorer
from dashboard.project.slides import SLIDES, Talk, deck_for
from dashboard.project.stage import draw_slide
from dashboard.project.story import Story
from dashboard.response.saved_panel import saved_or_made
from dashboard.widgets.address import take_from_address
from dashboard.widgets.display import choose, plain, select_next
from xai_core import XaiError
from xai_core.data.results import BY_CRITERION
from xai_core.projects import ReopenedExplanation, reopen_explanation
from xai_core.text.response import joined
from xai_core.views.words.wording import shortened

_SHOWN = "slides"
_BAD_LINK = "This link does not lead to a slide. Open Present from the Review page's Report step."


def draw_preparation() -> None:
    linked = _linked_explanation()
    if linked and st.session_state.get("presented link") != linked.id:
        st.session_state["presented link"] = linked.id
        _open_its_judge(linked)
    story = _story()
    _refuse_outdated(linked, story)
    saved = _pick_explanation(story, linked)
    deck = deck_for(Talk(story, saved.answer if saved else None))
    st.session_state.pop(_SHOWN, None)
    start = {"slide": "1"} | ({"result": str(saved.id)} if saved else {})
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Start",
            type="primary",
            icon=":material/slideshow:",
            on_click=st.query_params.update,
            args=(start,),
            disabled=not deck.ready,
        )
        st.caption("The arrow keys, Page Down and Page Up move between slides. Esc ends the show.")
    lines = [
        f"- {title} :gray[Left out. {plain(deck.lacking[title])}]"
        if title in deck.lacking
        else f"- **{title}**"
        for title in SLIDES
    ]
    st.markdown("\n".join(lines))
    if saved and saved.is_current:
        _offer_what_is_missing(story, saved)


def draw_presentation(slide: str) -> None:
    if not slide.isdecimal() or len(slide) > 3:
        raise XaiError(_BAD_LINK)
    saved = _linked_explanation()
    if saved:
        _open_its_judge(saved)
    story = _story()
    # Made once, so that a large cohort is not worked through again for each slide.
    subject = (story.chosen, saved and saved.id)
    if st.session_state.get(_SHOWN, [None])[0] != subject:
        _refuse_outdated(saved, story)
        deck = deck_for(Talk(story, saved.answer if saved else None))
        st.session_state[_SHOWN] = (subject, deck.ready)
    _, slides = st.session_state[_SHOWN]
    if not slides:
        raise XaiError(_BAD_LINK)
    draw_slide(slides, min(max(int(slide), 1), len(slides)), story.chosen.interview.credit)


def _linked_explanation() -> ReopenedExplanation | None:
    result = st.query_params.get("result")
    if result is None:
        return None
    if not result.isdecimal() or len(result) > 17:
        raise XaiError(_BAD_LINK)
    return reopen_explanation(int(result))


def _refuse_outdated(saved: ReopenedExplanation | None, story: Story) -> None:
    """One from before the revision is part of the story."""
    if saved and not saved.is_current and all(saved.id != each.id for each in story.explained):
        raise XaiError("The answer or its rubric has changed since this link was made.")


def _open_its_judge(saved: ReopenedExplanation) -> None:
    select_next("project", saved.scorer.project_id)
    select_scorer(saved.scorer)


def _story() -> Story:
    return Story(evidence_or_stop(project_or_stop(), outside=False))


def _pick_explanation(
    story: Story, linked: ReopenedExplanation | None
) -> ReopenedExplanation | None:
    """One for each answer and competency."""
    responses = story.chosen.interview.responses
    by_title: dict[str, int] = {}
    for result in story.explained:
        answer = responses.loc[result.response_id]
        competency = story.reviewed.dimension(result.dimension_id).name
        title = f"{answer.candidate}, {competency}: {shortened(answer.response)}"
        if title not in by_title or (linked and linked.id == result.id):
            by_title[title] = result.id
    if linked and linked.id not in by_title.values():
        by_title[f"From your link: {shortened(joined(linked.response.text))}"] = linked.id
    if not by_title:
        return None
    titles = {result_id: title for title, result_id in by_title.items()}
    key = f"presented {story.latest.require_scorer().id}"
    take_from_address("result", key, {str(result_id): result_id for result_id in titles})
    return reopen_explanation(
        choose("The answer to show", list(titles), key, format_func=titles.get)
    )


def _offer_what_is_missing(story: Story, saved: ReopenedExplanation) -> None:
    dimension = story.latest.dimension(saved.dimension_id)
    steps = []
    if not saved.follow_ups.deletion_test:
        steps.append(saved.spec.as_kind("curves"))
    if dimension.rubric and not saved.follow_ups.criteria:
        steps.append(BY_CRITERION)
    label = "Work out the missing slides on this answer"
    if steps:
        saved_or_made(saved.scorer, dimension, saved.response.id, tuple(steps), label)
