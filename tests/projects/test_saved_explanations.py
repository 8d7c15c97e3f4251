"""Saving keeps the explanation that was on the page, under the scorer that made it."""

import io

import pytest
from markupsafe import Markup

from tests.conftest import ROOT, RUBRIC
from tests.support import interviews, revisable
from tests.support.pages import click, open_app
from tests.support.projects import cohort, project_of, run
from tests.support.scripted_server import ScriptedServer, reply
from tests.training.test_scoring import trained
from xai_core import Project, Rubric, explain, load_scorer
from xai_core.attribution.explained_answer import ExplainedAnswer, FollowUps
from xai_core.data.results import SCORING, USUAL
from xai_core.projects import reopen_explanation
from xai_core.scorers.settings import ScorerSettings
from xai_core.views.answer.explanation_page import explanation_page, one_page


def giving(top):
    return lambda texts: [top if "I" in text else 1 for text in texts]


@pytest.mark.parametrize("is_a_candidates", [False, True])
def test_another_result_of_the_same_request_gets_a_link_of_its_own(is_a_candidates):
    scorer, rows = project_of(cohort(6))
    run(scorer, [SCORING])
    project = Project.open("Service")
    totals = project.totals("Judge")
    text = rows[0].text if is_a_candidates else "I listened."

    def save(top):
        made = explain(text, giving(top))
        return project.explanations.save(made, Rubric.from_text(RUBRIC), scorer.settings, USUAL)

    links = [save(top) for top in (5, 3, 5, 3, 4)]
    assert [reopen_explanation(link).explanation.score for link in links] == [5, 3, 5, 3, 4]
    assert len(set(links)) == 3
    assert project.scorers.all() == [scorer]
    assert project.totals("Judge").equals(totals)


def test_the_page_links_to_what_it_shows_after_the_servers_model_changed():
    served = {"model": "m-1", "score": "5"}

    def answer(body):
        return reply(served["score"], model=served["model"])

    def saved_links(app):
        return [code.value for code in app.code if "saved?id=" in code.value]

    with ScriptedServer(answer) as server:
        api = {"kind": "api", "base_url": server.url, "api model": "m", "method": "leave_one_out"}
        app = open_app(**api, sent=0.0, received=0.0)
        links = []
        for now in ({}, {"model": "m-2", "score": "3"}):
            served.update(now)
            # The change shows only in the reply to a text that has not been bought yet.
            for text in (f"A first text for {served['model']}.", "I listened."):
                app.text_area(key="response").set_value(text).run()
                if any(button.label == "Test the connection" for button in app.button):
                    click(app, "Test the connection", wait=True)
                click(app, "Explain", wait=True)
            assert not saved_links(app)
            click(app, "Save to My project")
            links += saved_links(app)
    ids = [int(link.rpartition("=")[2]) for link in links]
    assert [reopen_explanation(result_id).explanation.score for result_id in ids] == [5, 3]


@pytest.mark.filterwarnings("ignore:This judge was not trained on")
@pytest.mark.filterwarnings("error:These questions have no rubric")
@pytest.mark.parametrize("beside", [RUBRIC, interviews.RUBRIC, None], ids=["other", "its", "none"])
@pytest.mark.parametrize("picked_as", ["a saved scorer", "a model"])
def test_a_trained_scorer_is_filed_under_the_dimension_that_it_learnt(tiny, beside, picked_as):
    project = revisable.project_of(24, 2)
    learnt = project.items.dimensions()[0].name
    scorer = trained(project.id, tiny, "embeddings")
    before = project.scorers.sources()
    totals = project.totals(scorer.name)

    # As the Explain page does, which names the dimension of the rubric that is in its box.
    rubric = Rubric.from_text(beside) if beside else None
    settings = scorer.settings
    if picked_as == "a model":
        settings = ScorerSettings(model=settings.model, kind=settings.kind)
    if rubric:
        settings = settings.model_copy(update={"dimension": rubric.dimensions[0].name})
    made = explain("I listened to her.", load_scorer(None, settings.model))
    links = {project.explanations.save(made, rubric, settings, USUAL) for _ in range(2)}

    (link,) = links
    saved = reopen_explanation(link)
    names = {dimension.id: dimension.name for dimension in project.items.dimensions()}
    assert (saved.explanation, saved.scorer) == (made, scorer)
    assert names[saved.dimension_id] == learnt
    assert list(project.scorers.sources().items()) == list(before.items())
    assert project.totals(scorer.name).equals(totals)


def test_a_scorer_of_one_pasted_text_does_not_come_before_the_cohorts():
    scorer, _ = project_of(cohort(6))
    run(scorer, [SCORING])
    made = explain("I listened.", giving(5))
    other = ScorerSettings(model="google/flan-t5-small", kind="statements")
    Project.with_id(scorer.project_id).explanations.save(
        made, Rubric.from_text(RUBRIC), other, USUAL
    )
    assert list(Project.with_id(scorer.project_id).scorers.sources()) == ["Judge", "flan-t5-small"]


def test_a_saved_result_is_listed_and_holds_all_that_was_on_screen():
    scorer, _ = project_of(cohort(3))
    project = Project.with_id(scorer.project_id)
    answer = ExplainedAnswer.from_json((ROOT / "tests/stored/explained-answer-1.json").read_bytes())
    follow_ups = answer.follow_ups
    assert follow_ups.criteria and follow_ups.reasons and follow_ups.deletion_test
    run(scorer, [SCORING, USUAL])
    assert project.explanations.saved_ids() == []

    # Saved before the reasons were tested, and again in a visit that had tested only those.
    parts = [follow_ups.model_copy(update={"reasons": None}), FollowUps(reasons=follow_ups.reasons)]
    ids = [
        project.explanations.save(answer.explanation, answer.rubric, scorer.settings, USUAL, part)
        for part in parts
    ]
    assert project.explanations.saved_ids() == ids[:1] == ids[1:]
    copy = Project.from_file(io.BytesIO(project.file.export()))
    for result_id in (ids[0], *copy.explanations.saved_ids()):
        assert reopen_explanation(result_id).answer == answer

    for page in (one_page(answer), explanation_page(answer)):
        text = Markup(page).striptags()
        assert answer.question in text and "Score for Resolving conflict" in text
        assert answer.rubric.dimension().levels[0].descriptor in text
        assert "Listens to every side" in text and "Cited and it mattered" in text
    assert "random orders" in explanation_page(answer)
