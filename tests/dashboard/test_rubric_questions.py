"""The pages ask about a rubric that is unclear, and about a prompt's unknown place."""

import json

from dashboard.session.rubric_edits import RubricEdits
from tests.support.pages import click, open_app, said
from tests.support.scripted_server import ScriptedServer, asked, reply
from xai_core import Rubric
from xai_core.rubric import Dimension, Level
from xai_core.scorers.ledger import Ledger
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.spending import priced_as

STEPS = "Planning\n1. Sets a goal.\n2. Lists the steps.\n3. Checks progress."
PROSE = "Those on 3 points plan well, those on 2 points try and those on 1 point do not."


def api(server, **state):
    model = priced_as(ScorerSettings(model="openai:j", base_url=server.url))
    Ledger.of_dashboard().set_price(model, (0, 0))
    return {"kind": "api", "base_url": server.url, "api model": "j", **state}


def test_an_open_choice_stops_the_page_until_it_is_answered():
    app = open_app(rubric=STEPS)
    assert "nothing is scored yet" in said(app)
    choice = next(radio for radio in app.radio if "levels of the scale" in radio.label)
    assert choice.value is None
    choice.set_value(True).run()
    assert "nothing is scored yet" not in said(app)
    rubric = app.session_state["rubric edits explain"].applied_to(STEPS, "").rubric
    assert len(rubric.dimension().levels) == 3


def test_a_judge_proposes_a_reading_from_the_rubric_alone():
    levels = [{"score": 3, "descriptor": "plan well"}, {"score": 2, "descriptor": "try"}]
    levels.append({"score": 1, "descriptor": "do not"})
    proposal = json.dumps({"dimensions": [{"low": 1, "high": 3, "levels": levels}]})
    with ScriptedServer(lambda body: reply(proposal)) as server:
        app = open_app(**api(server, rubric=PROSE))
        assert not server.bodies
        click(app, "Let the judge propose a reading")
        (request,) = server.bodies
    assert asked(request).endswith(PROSE)
    assert "j proposed this reading" in said(app)
    assert not any("not used" in expander.label for expander in app.expander)


def test_an_unknown_place_is_asked_about_before_any_call():
    with ScriptedServer() as server:
        app = open_app(**api(server, **{"prompt api": "Rate {{ output }}. Say Score: {n}"}))
        assert "Nothing is sent until then" in app.error[0].value
        app.selectbox(key="place output").set_value("response").run()
        app.selectbox(key="place n").set_value("as typed").run()
        assert not app.error
        assert not server.bodies
    assert app.session_state["prompt api"] == "Rate {response}. Say Score: \\{n}"


def test_a_stored_rubric_keeps_its_reading_in_the_editor():
    for text in (
        STEPS,
        "# Care\n2 = Checks all.\n1 = Checks none.\n\n# Pace\n2 = Early.\n1 = Late.",
    ):
        only = Dimension(name="As it was", low=0, high=9, levels=(Level(score=9, descriptor="A"),))
        stored = Rubric(dimensions=(only,), source=text)
        assert RubricEdits().applied_to(text, "", stored).rubric == stored


def test_a_reading_that_may_be_partial_is_accepted_with_one_click():
    talk = "We ask every panel to read this page before the day, and to bring a copy along. " * 6
    app = open_app(rubric=f"# Care\n{talk}\n\n2 = Checks every figure.\n1 = Checks nothing.")
    assert "Is this all that the rubric scores?" in said(app)
    click(app, "Yes, use this reading")
    assert "Is this all" not in said(app)
    assert any("“Care” from 1 to 2" in expander.label for expander in app.expander)
