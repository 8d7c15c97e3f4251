"""The pages that work on a project, without a browser."""

import pandas as pd
import pytest

from tests.conftest import ROOT, RUBRIC
from tests.support import interviews
from tests.support.pages import captions, click, open_app, said
from tests.support.projects import cohort, evidence_of, invite, mark_words, project_of, run
from xai_core import Project, Rubric
from xai_core.checks.registry import all_findings
from xai_core.data.results import SCORING
from xai_core.jobs.runner import runner
from xai_core.projects import any_link_exists
from xai_core.scorers.local.runtime import checkpoint
from xai_core.scorers.settings import ScorerSettings
from xai_core.text.response import fingerprint

pytestmark = pytest.mark.slow
OWNER_PAGES = sorted({path.stem for path in (ROOT / "pages").glob("*.py")} - {"annotate"})
TOTALS = {"scores view": "Totals and the pass mark"}


def visit(app, name):
    app.switch_page(f"pages/{name}.py").run()
    assert not app.exception
    return app


def take_step(app, step, **state):
    for key, value in {"step": step, **state}.items():
        app.session_state[key] = value
    assert not app.run().exception and not app.error, step
    return app


def open_finding(app, finding):
    """On the Review page."""
    state = {f"finding {finding.identity}": True}
    app.session_state["step"] = "Review"
    next(group for group in app.run().button_group if group.label == "Findings").set_value(
        finding.state
    )
    return take_step(app, "Review", **state)


def labels(app):
    """Of the sections that open. AppTest calls one that has an icon a status."""
    return [section.label for section in [*app.expander, *app.status]]


def run_job(app, label):
    click(app, label)
    runner().join()
    app.run()
    assert not app.exception and not app.error


@pytest.fixture
def made(tiny):
    return project_of(cohort(24), model=tiny("t5"), kind="statements")


@pytest.mark.parametrize("name", ["experts", "candidate", "present", "review", "train"])
def test_an_empty_page_offers_the_example(name):
    assert "Open the example project" in [b.label for b in visit(open_app(), name).button]


def test_the_example_fills_every_page_with_no_model(monkeypatch):
    monkeypatch.setattr(checkpoint, "_read", lambda *_: pytest.fail("A model was loaded"))
    app = open_app("projects", blank=True)
    click(app, "Open the example project")
    app.session_state["by method"] = True
    for name in ("experts", "study"):
        assert visit(app, name).get("plotly_chart"), name
        assert "stored" in captions(app) and not app.error, name
    assert "stored" in captions(visit(app, "review"))
    assert any("childcare duties lowers" in label for label in labels(app))
    next(group for group in app.button_group if group.label == "Rubric").set_value(0).run()
    assert not any("childcare duties lowers" in label for label in labels(app))
    evidence = evidence_of(Project.all()[0].scorers.all()[-1])
    for check in ("groups", "influences"):
        worst = next(f for f in all_findings(evidence) if f.check == check and f.effect.n)
        assert open_finding(app, worst).get("plotly_chart"), check
    assert take_step(app, "Scores", **TOTALS).get("plotly_chart")
    charts = len(take_step(app, "Revise").get("plotly_chart"))
    assert 0 < charts < len(take_step(app, "Revise", calibrating=True).get("plotly_chart"))
    for step in ("Data", "Judge", "Report"):
        take_step(app, step)
    click(visit(app, "present"), "Start")
    while not app.button(key="go-next").disabled:
        click(app, "Next")
        assert not app.error and not app.info
    assert "So, can this judge" in app.title[0].value and "model-labelled" in captions(app)


def test_a_study_of_a_project_without_marks_is_refused_before_it_starts(made):
    app = open_app("study", query={"study": "/new"})
    assert "has none" in app.info[0].value and "Start" not in [b.label for b in app.button]


def test_a_cohort_is_scored_reviewed_and_reported(made):
    def tested():
        findings = Project.open("Service").findings("Judge")
        return set(findings.check[findings.state != "not tested"])

    app = open_app("review")
    assert not tested() & {"agreement", "groups", "faithfulness"}
    run_job(app, "Score the answers")
    assert app.dataframe[0].value.score.notna().sum() == 24
    assert tested() >= {"agreement", "groups"} and "faithfulness" not in tested()
    assert "attention" not in take_step(app, "Review").subheader[0].value
    next(box for box in app.number_input if "model calls" in box.label).set_value(300).run()
    run_job(app, "Run the review")
    assert "faithfulness" in tested() and "your attention" in app.subheader[0].value
    assert "Report" in [button.label for button in take_step(app, "Report").get("download_button")]


def test_missing_explanations_are_computed_from_the_experts_page(made):
    for name, words in {"A": ["listened", "fixed"], "B": ["listened", "shouted"]}.items():
        mark_words(made[0], made[1][:5], name, words)
    app = open_app("experts", **{"by method": True})
    app.sidebar.multiselect[0].set_value(["leave_one_out", "attention"]).run()
    run_job(app, "Compute what is missing")
    assert len(app.get("plotly_chart")) >= 2 and "model-labelled" in said(app).lower()
    app.session_state["scope"] = "One response"
    assert not app.run().exception and not app.error


def upload(app, name, content):
    app.file_uploader[0].set_value((name, content.encode(), "text/csv")).run()


def type_rubric(app, text):
    next(box for box in app.text_area if box.label == "Rubric").set_value(text).run()


def test_a_spreadsheet_is_imported_with_its_rubric_once_however_often_it_is_clicked():
    app = open_app("import")
    upload(app, "spring.csv", "Spring\n\nID;Answer;Rater 1\n007;NA;3,5\n8;I did.;absent\n9;No.;1\n")
    assert list(app.dataframe[-1].value.Where) == ["Row 5"]
    type_rubric(app, RUBRIC)
    for _ in range(2):
        click(app, "Import")
    (project,) = Project.all()
    assert "3 new answers, 2 new ratings" in app.success[0].value.replace("\\", "")
    assert project.responses.all()[0].text[0].text == "NA"
    assert project.ratings().iloc[0].tolist() == ["007", "Item 1", "Overall", "Rater 1", 3.5]
    assert project.items.all()[0].rubric and not project.scorers.all()


def test_an_import_into_a_project_leaves_its_rubrics_and_stops_at_a_doubt():
    project = Project.open("Hiring", create=True)
    project.set_rubric(Rubric.from_text(interviews.RUBRIC), item="Q1")
    app = open_app("import", into="hiring")
    upload(app, "more.csv", "id,Q1 answer,Q2 answer,Score\n1,I shared it.,I left.,4\n")
    assert "Which item does it rate" in said(app) and app.button[-1].disabled
    upload(app, "more.csv", "id,Q1 answer,Q2 answer,Q2 score\n1,I shared it.,I left.,4\n")
    type_rubric(app, RUBRIC)
    click(app, "Import")
    found = {item.name: [v.rubric.source for v in item.rubrics] for item in project.items.all()}
    assert found == {"Q1": [interviews.RUBRIC], "Q2": [RUBRIC]}


def test_the_page_shows_scikit_learns_figures_for_the_scorer_with_results():
    long = interviews.long_table(30, 3)
    scorer, _ = project_of(interviews.wide_table(long), rubric=interviews.RUBRIC)
    judges = {
        d: lambda texts, d=d: [interviews.judged(t, d) for t in texts] for d in interviews.CUES
    }
    run(scorer, [SCORING], **judges)
    Project.with_id(scorer.project_id).scorers.add("Unused", ScorerSettings())
    app = open_app("review")
    listed = []
    findings = next(group for group in app.button_group if group.label == "Findings")
    for state in {finding.state for finding in all_findings(evidence_of(scorer))}:
        app.session_state[findings.key] = state
        for more in app.run().main.toggle:
            more.set_value(True)
        listed += [label.replace("\\", "").replace("\u2060", "") for label in labels(app.run())]
    for (item, name), kappa in interviews.kappa_with_all_raters(long).items():
        on_cell = [text for text in listed if f"“{name}” in question “{item}”" in text]
        assert any(f"(kappa {kappa:.2f}," in text for text in on_cell), (item, name)
    for step in ("Data", "Judge", "Scores", "Revise", "Second look", "Report"):
        take_step(app, step)
    take_step(app, "Scores", **TOTALS)
    totals = app.dataframe[0].value[["candidate", "total", *interviews.CUES]]
    pd.testing.assert_frame_equal(totals, Project.open("Service").totals("Judge"))
    for name in (
        "projects",
        "experts",
        "train",
        "study",
        "candidate",
        "present",
    ):
        assert not visit(app, name).error, name


def test_the_experts_page_leaves_out_what_trained_the_scorer():
    first, rows = project_of(cohort(3))
    mark_words(first, rows, "A", ["her"])
    seen = ScorerSettings(trained_on=[fingerprint(row.text) for row in rows[:2]])
    Project.with_id(first.project_id).scorers.add("Trained", seen)
    assert "calibrated on them: 2 marked responses" in said(open_app("experts"))


def test_a_rubric_is_edited_asked_about_and_restored_on_the_projects_page():
    project_of(cohort(3), rubric="Care\n" + RUBRIC)
    app, project = open_app("projects"), Project.open("Service")
    type_rubric(app, interviews.RUBRIC)
    click(app, "Save the rubric")
    assert "Which competency do these" in said(app)
    click(app, "Go back to this version")
    assert "Which competency" not in said(app) and set(project.ratings().dimension) == {"Care"}
    click(app, "Go back to this version")
    asked = next(box for box in app.selectbox if box.label.startswith("Competency for"))
    asked.set_value(project.items.dimensions()[-1].id)
    click(app, "Place them")
    assert list(project.ratings().dimension) == ["Teamwork"] * 6


def test_the_first_link_needs_a_passphrase(made):
    app = open_app("experts")
    assert "Make the link" not in [button.label for button in app.button]
    click(app, "Use this sample")
    assert "Make the link" not in [button.label for button in app.button]
    for box in app.text_input:
        box.set_value("three good words")
    click(app, "Set it and go on")
    app.text_input[0].set_value("Expert 1")
    click(app, "Make the link")
    assert "annotate?link=" in app.code[0].value and any_link_exists()
    click(app, "Revoke")
    assert not any_link_exists()


@pytest.mark.parametrize("name", OWNER_PAGES)
def test_once_a_link_exists_no_owner_page_opens_without_signing_in(made, name):
    app = open_app(name, query={"link": invite(*made)})
    assert [title.value for title in app.title] == ["Sign in"] and not app.dataframe


def test_a_scorer_is_trained_and_judged_on_held_out_responses(made, tiny):
    base = {"model base similarity": "Another model…", "other base similarity": tiny("encoder")}
    app = open_app("train", **base)
    click(app, "Train")
    runner().join()
    assert app.run().success and app.get("plotly_chart") and not app.error
    assert len(Project.with_id(made[0].project_id).scorers.all()[-1].settings.trained_on) == 19


def test_a_saved_explanation_reopens_by_its_link(tiny):
    app = open_app(**{"other statements": tiny("t5")})
    click(app, "Explain", wait=True)
    click(app, "Save to My project")
    link = next(code.value for code in app.code if "saved?id=" in code.value)
    reopened = open_app("saved", query={"id": link.split("=")[1]})
    assert "KernelSHAP over 12 words" in said(reopened)
    assert "no longer exists" in open_app("saved", query={"id": "99"}).error[0].value
