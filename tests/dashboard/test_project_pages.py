"""The pages that work on a project, without a browser."""

import pytest

from tests.conftest import ROOT, RUBRIC
from tests.support.pages import captions, click, open_app, said
from tests.support.projects import entries, invite, mark_words, project_of
from xai_core.cohort.background import background
from xai_core.scorers.local.runtime import checkpoint
from xai_core.store import experts, projects, responses

OWNER_PAGES = sorted({path.stem for path in (ROOT / "pages").glob("*.py")} - {"annotate"})


def visit(app, name):
    app.switch_page(f"pages/{name}.py").run()
    assert not app.exception
    return app


def run_job(app, label):
    click(app, label)
    click(app, "Start")
    background().join()
    app.run()
    assert not app.exception and not app.error


@pytest.fixture
def rows(tiny):
    return project_of(entries(24), model=tiny("t5"), kind="statements")[1]


@pytest.mark.parametrize("name", ["agreement", "audit", "cohort", "present", "report", "train"])
def test_an_empty_page_offers_the_example(name):
    assert "Open the example project" in [b.label for b in visit(open_app(), name).button]


def test_the_example_fills_every_page_with_no_model(monkeypatch):
    monkeypatch.setattr(checkpoint, "_read", lambda *_: pytest.fail("A model was loaded"))
    app = open_app("projects", blank=True)
    click(app, "Open the example project")
    for name in ("explain", "faithfulness", "compare", "cohort", "audit", "agreement", "study"):
        assert visit(app, name).get("plotly_chart"), name
        assert "stored" in captions(app) and not app.error, name
    visit(app, "cohort")
    for view in ("What it rewards", "Agreement with raters", "Groups", "Calibration"):
        app.session_state["view"] = view
        assert app.run().get("plotly_chart") and not app.error, view
    assert "Not run" not in said(visit(app, "report"))
    click(visit(app, "present"), "Start")
    for _ in range(4):
        click(app, "Next")
        assert not app.error and not app.info
    assert "irrelevant" in app.title[0].value and "model-labelled" in captions(app)


def test_a_cohort_is_scored_audited_and_reported(rows):
    app = open_app("report")
    not_run = said(app).count("Not run")
    run_job(visit(app, "cohort"), "Score the responses")
    assert app.dataframe[0].value.score.notna().sum() == 24
    visit(app, "audit").pills[0].set_value(["Fillers"]).run()
    run_job(app, "Run the audit")
    assert app.get("plotly_chart")
    assert said(visit(app, "report")).count("Not run") <= not_run - 3


def test_missing_explanations_are_computed_from_the_agreement_page(rows):
    for name, words in {"A": ["listened", "fixed"], "B": ["listened", "shouted"]}.items():
        mark_words(rows[:5], name, words)
    app = open_app("agreement")
    app.sidebar.multiselect[0].set_value(["leave_one_out", "attention"]).run()
    run_job(app, "Compute what is missing")
    assert len(app.get("plotly_chart")) >= 2 and "model-labelled" in said(app).lower()
    app.session_state["scope"] = "One response"
    assert not app.run().exception and not app.error


def test_a_spreadsheet_is_imported_with_its_rubric():
    app = open_app("import")
    sheet = b"Spring intake\n\nID;Answer;Rater 1\n007;NA;3,5\n8;I listened.;absent\n9;No.;1\n"
    app.file_uploader[0].set_value(("spring.csv", sheet, "text/csv")).run()
    assert list(app.dataframe[1].value.Row) == [5]
    next(box for box in app.text_area if box.label == "Rubric").set_value(RUBRIC).run()
    click(app, "Import 3 responses")
    (project,) = projects.all_projects()
    first = responses.responses_of(project.id)[0].entry
    assert (first.key, first.response[0].text, first.facts.human) == ("007", "NA", {"Rater 1": 3.5})
    assert projects.current_rubrics(project.id) and projects.scorers_of(project.id)


def test_the_first_link_needs_a_passphrase(rows):
    app = open_app("experts")
    assert "Make the link" not in [button.label for button in app.button]
    for box in app.text_input:
        box.set_value("three good words")
    click(app, "Set it and go on")
    app.text_input[0].set_value("Expert 1")
    click(app, "Make the link")
    assert "annotate?link=" in app.code[0].value and experts.any_link_exists()
    click(app, "Revoke")
    assert not experts.any_link_exists()


@pytest.mark.parametrize("name", OWNER_PAGES)
def test_once_a_link_exists_no_owner_page_opens_without_signing_in(rows, name):
    app = open_app(name, query={"link": invite(rows)})
    assert [title.value for title in app.title] == ["Sign in"] and not app.dataframe


def test_a_scorer_is_trained_and_judged_on_held_out_responses(rows, tiny):
    base = {"model base cloze": "Another model…", "other base cloze": tiny("masked")}
    app = open_app("train", **base)
    next(box for box in app.number_input if box.label == "Epochs").set_value(1)
    click(app, "Train")
    background().join()
    assert app.run().success and app.get("plotly_chart") and not app.error
    assert len(projects.scorers_of(rows[0].project_id)[-1].settings.trained_on) == 16


def test_a_saved_explanation_reopens_by_its_link(tiny):
    app = open_app(**{"other statements": tiny("t5")})
    click(app, "Explain", wait=True)
    click(app, "Save to My project")
    link = next(code.value for code in app.code if "saved?id=" in code.value)
    reopened = open_app("saved", query={"id": link.split("=")[1]})
    assert "KernelSHAP over 12 words" in captions(reopened)
    assert "no longer exists" in open_app("saved", query={"id": "99"}).error[0].value
