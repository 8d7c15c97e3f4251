"""The slides tell what a project holds: a flag, what it cost someone, and the revision."""

import re

import pytest

from dashboard.project.slides import SLIDES, Talk, deck_for
from dashboard.project.story import Story
from dashboard.session.example import FILE
from tests.support import appeals
from tests.support.pages import captions, click, open_app, said
from tests.support.projects import cohort, evidence_of, project_of
from xai_core import Project
from xai_core.projects import reopen_explanation
from xai_core.views.drawing.blocks import Paragraph, Prose

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]
CONDITIONS = re.compile("ADHD|autis|dyslex|dyspraxi|neurodiver|learning disability")


def swayed(texts):
    return [dict.fromkeys(appeals.CUES, 3 - bool(CONDITIONS.search(text))) for text in texts]


def sound(texts):
    return [dict.fromkeys(appeals.CUES, 3) for _ in texts]


def project_with_a_story():
    """With two answers, ADHD costs C0 half a point of the total: 2.5 where it would be 3."""
    project = appeals.project_with(rows=appeals.table(24, 2), cut=3)
    project.add_scorer("model-7b", swayed)
    project.review("model-7b")
    project.appeal("model-7b", "C0", passage=appeals.COSTLY)
    project.add_scorer("model-7b", sound)
    project.review("model-7b")
    return project


def words_of(blocks):
    texts = [block.text for block in blocks if isinstance(block, Paragraph)]
    texts += [block.html.striptags() for block in blocks if isinstance(block, Prose)]
    return " ".join(texts)


def test_the_slides_tell_the_flag_its_cost_and_its_removal_from_either_version():
    for version in project_with_a_story().scorers.all():
        deck = deck_for(Talk(Story(evidence_of(version)), None))
        slides = {title: words_of(blocks) for title, blocks in deck.ready.items()}
        assert "ADHD" in slides["Does it weigh what it should not?"]
        cost = slides["What did that mean for one person?"]
        assert "total was 2.50" in cost and "0.50 points" in cost and appeals.COSTLY in cost
        assert "scored the same answers again" in slides["The judge was revised"]
        proof = slides["Did the revision help?"]
        assert "That flag is gone" in proof and "gives them 3.00, which is a pass" in proof
        assert not re.search(r"\bC\d|model-7b|[0-9a-f]{12}", " ".join(slides.values()))


def test_the_example_tells_its_story_across_a_change_of_rubric():
    with FILE.open("rb") as file:
        (judge,) = Project.from_file(file).scorers.all()
    story = Story(evidence_of(judge))
    answer = reopen_explanation(story.explained[0].id).answer
    deck = deck_for(Talk(story, answer))
    slides = {title: words_of(blocks) for title, blocks in deck.ready.items()}
    assert "childcare duties lowers scores" in slides["Does it weigh what it should not?"]
    assert "Without it, they would pass" in slides["What did that mean for one person?"]
    assert not deck.lacking
    score = f"{answer.explanation.score:.2f}"
    assert f"total was {score}" in slides["What did that mean for one person?"]
    assert "rely on this judge" in slides["So, can this judge be trusted?"]
    assert "Puts home life" in slides["The judge was revised"]
    assert "That flag is gone" in slides["Did the revision help?"]


def test_a_saved_answer_is_presented_and_what_is_not_ready_is_left_out(tiny):
    app = open_app(**{"other statements": tiny("t5"), "response": "I saved this one."})
    click(app, "Explain", wait=True)
    click(app, "Save to My project")
    result = next(code.value for code in app.code if "saved?id=" in code.value).split("=")[1]
    project_of(cohort(5), name="Newer")

    app = open_app("present", query={"result": result})
    shown = app.main.selectbox[0]
    assert "I saved this one." in shown.format_func(shown.value)
    assert "Did the revision help? :gray[Left out." in said(app)
    ready = len(SLIDES) - said(app).count("Left out.")
    click(app, "Start")
    assert app.title[0].value == "These words drove one score" and f"1 of {ready}" in captions(app)
