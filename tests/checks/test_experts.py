import numpy as np
import pandas as pd
import pytest

from tests.conftest import ROOT
from tests.support.marked_cohort import SOUND, encode_by_kind, judge_with, marked_project
from tests.support.projects import (
    PoolOf,
    cohort,
    evidence_of,
    mark_words,
    project_of,
    run,
)
from xai_core import Project, XaiError
from xai_core.checks.experts import ExpertAgreement, parting_of
from xai_core.checks.experts.figures import marks_for, usual_agreement
from xai_core.checks.experts.meanings import MEANINGS, SentenceMeanings
from xai_core.checks.experts.partings import HEATMAP
from xai_core.checks.experts.section import headline
from xai_core.checks.experts.themes import MarkedSentence, judged_themes
from xai_core.checks.influences import encoder
from xai_core.data.findings import Place
from xai_core.data.marking_plan import (
    CANDIDATES_NEEDED,
    USEFUL_MARGIN,
    answers_needed,
    forecast_for,
)
from xai_core.data.results import EXPERTS, SCORING, explaining
from xai_core.metrics.intervals import student_mean
from xai_core.metrics.plausibility import ExpertPanel
from xai_core.projects import Evaluation, Plan, ProjectScorer, SampledResponse, review_plan

PRECISION = "Average precision"


@pytest.fixture(autouse=True)
def known_meanings(monkeypatch):
    monkeypatch.setattr(encoder, "encode", encode_by_kind)


def findings_with(scorer, points):
    run(scorer, (SCORING, HEATMAP, MEANINGS), judge_with(points))
    return Evaluation(evidence_of(scorer)).findings_of("experts")


def test_what_the_scorer_rewards_and_ignores_is_named_with_its_size():
    scorer = marked_project()
    points = SOUND | {"university": 0.6, "phoned": 0}
    _, *themes = findings_with(scorer, points)
    ignored, rewarded = sorted(themes, key=lambda finding: finding.effect.value)
    assert (rewarded.state, rewarded.effect.value) == ("flag", pytest.approx(0.6))
    assert "rewards sentences like “I have a degree" in rewarded.text
    assert (ignored.state, ignored.effect.value) == ("flag", 0)
    assert "ignores sentences like “A week later I phoned" in ignored.text
    evidence = evidence_of(scorer)
    assert rewarded.effect.n == evidence.rows.response.str.contains("university").sum()
    wordings = parting_of(evidence, rewarded).wordings
    assert len(wordings) >= 3 and all("university" in wording for wording in wordings)
    assert "What moves the judge" in Evaluation(evidence).detail(rewarded)[1].html
    assert "have a degree" not in Evaluation(evidence).report(anonymous=True).html()


def test_a_review_makes_all_that_a_sound_scorer_needs_to_be_cleared():
    scorer = marked_project()
    pool = PoolOf(judge_with(SOUND))
    ProjectScorer(scorer).run(Plan(steps=(SCORING,)), pool)
    assert {f.state for f in Evaluation(evidence_of(scorer)).findings_of("experts")} == {
        "not tested"
    }
    ProjectScorer(scorer).run(review_plan(500, checks=["experts"]), pool)
    findings = Evaluation(evidence_of(scorer)).findings_of("experts")
    assert [finding.state for finding in findings] == ["clear", "clear"]
    assert "5 kinds of sentence" in findings[1].text


def refuse(sentences):
    raise XaiError("It is not on this computer.")


@pytest.mark.slow
def test_the_check_of_influences_confirms_a_theme_that_is_sent_to_it(monkeypatch):
    scorer = marked_project(30)
    points = SOUND | {"university": 0.6}
    _, theme = findings_with(scorer, points)
    project = Project.with_id(scorer.project_id)
    project.topics.add("Passed over", parting_of(evidence_of(scorer), theme).wordings)
    monkeypatch.setattr(encoder, "encode", refuse)
    ProjectScorer(scorer).run(review_plan(600, checks=["influences"]), PoolOf(judge_with(points)))
    findings = Evaluation(evidence_of(scorer)).findings_of("influences")
    assert [f.state for f in findings if f.subject == "Passed over"] == ["flag"]


def test_without_the_encoder_the_themes_are_not_tested(monkeypatch):
    monkeypatch.setattr(encoder, "encode", refuse)
    whole, themes = findings_with(marked_project(8), SOUND)
    assert (whole.state, themes.state) == ("clear", "not tested")
    assert themes.advice == "It is not on this computer."


def test_stored_meanings_open():
    stored = SentenceMeanings.from_json(
        (ROOT / "tests/stored/sentence-meanings-1.json").read_text()
    )
    assert stored.vectors.tolist() == [[1, 0, 0, 0, 0], [0, 0, 0, 1, 0]]


def noisy_sentences(seed, experts):
    """Of a sound whole-number judge, and experts who miss two in five of what matters."""
    rng = np.random.default_rng(seed)
    worth = np.array([0.5, 0.7, 0.9, 0, 0, 0])
    sentences = []
    for number in range(16):
        scores = np.round(1.5 + worth.sum() - np.append(0, worth) + rng.normal(0, 0.4, 7))
        markers = rng.binomial(experts, np.where(worth, 0.6, 0.05))
        for kind in np.flatnonzero(rng.random(6) < 0.6):
            cells = (np.eye(6)[kind], experts, markers[kind], 1, scores[0] - scores[kind + 1])
            sentences.append(MarkedSentence(Place(1, number), str(number), "", *cells))
    return sentences


@pytest.mark.parametrize("experts", [1, 3])
def test_noise_and_oversights_are_no_finding(experts):
    runs = [
        {
            verdict
            for _, verdict in judged_themes(
                noisy_sentences(seed, experts), 4, ExpertAgreement.chance
            )
        }
        for seed in range(100)
    ]
    assert sum("undecided" in verdicts for verdicts in runs) > 90
    assert not any("flag" in verdicts for verdicts in runs)
    assert sum("lead" in verdicts for verdicts in runs) <= 5


@pytest.fixture
def partly_shared():
    scorer, rows = project_of(cohort(6))
    mark_words(scorer, rows, "A", ["listened", "fixed", "her"])
    mark_words(scorer, rows[:4], "B", ["apologised", "shouted", "her"])
    run(scorer, (SCORING, explaining("leave_one_out", "word")))
    return evidence_of(scorer)


def test_a_method_is_set_beside_the_markers_on_the_same_responses(partly_shared):
    marks = marks_for(partly_shared)
    both = [i for i, marked in marks.responses.items() if len(marked.by_expert) == 2]
    on_four = usual_agreement(partly_shared, marks.among(both))
    on_six = usual_agreement(partly_shared, marks)
    method = on_four.figure("leave_one_out", PRECISION).value
    markers = on_four.figure(EXPERTS, PRECISION).value
    assert abs(method - on_six.figure("leave_one_out", PRECISION).value) > 0.02
    said = headline(on_six)[0].text
    assert f"4 that several marked, it has {method:.2f}, and markers reach {markers:.2f}" in said
    finding = Evaluation(partly_shared).findings_of("experts")[0]
    assert f"4 that several marked it is {method:.2f}" in finding.text


def test_settling_leaves_the_markers_agreement_as_it_was(partly_shared):
    marks = marks_for(partly_shared)
    response_id, marked = next(iter(marks.responses.items()))
    settled = marks._replace(settled={response_id: marked.majority()}).as_settled()
    before = usual_agreement(partly_shared, marks)
    after = usual_agreement(partly_shared, settled)
    assert after.alpha == before.alpha and after.alpha.n == 4
    assert after.figure(EXPERTS, PRECISION) == before.figure(EXPERTS, PRECISION)
    assert after.figure("leave_one_out", PRECISION) != before.figure("leave_one_out", PRECISION)


def test_one_stray_heatmap_does_not_shrink_the_comparison(partly_shared):
    marks = marks_for(partly_shared)
    plan = Plan(steps=(explaining("kernel_shap", "word"),), response_ids=[*marks.responses][:1])
    ProjectScorer(partly_shared.scorer).run(plan, PoolOf())
    assert usual_agreement(partly_shared, marks).figure("leave_one_out", PRECISION).n == 6


def test_the_advised_sample_gives_the_promised_margin():
    rng = np.random.default_rng(0)
    matters = np.arange(9) < 3
    margins = []
    for _ in range(5):
        matches = []
        for _ in range(CANDIDATES_NEEDED):
            marks = rng.random((2, 9)) < np.where(matters, 0.75, 0.05)
            panel = ExpertPanel(marks.astype(float), np.ones(9, bool), {1: 0.3})
            matches.append(panel.each_other()[0])
        figure = student_mean(matches)
        margins.append(figure.high - figure.value)
    assert 0.7 * USEFUL_MARGIN < np.mean(margins) < 1.1 * USEFUL_MARGIN


def test_a_forecast_counts_candidates_and_the_longest_queue():
    table = cohort(3)[["id", "response"]].assign(response="word " * 100)
    scorer, rows = project_of(pd.concat([table.assign(item="Q1"), table.assign(item="Q2")]))
    interview = Project.with_id(scorer.project_id).interview.read()
    dimension_of = {dimension.item: dimension.id for dimension in interview.dimensions}
    seats = {"000": 0, "001": 1, "002": 2}
    sample = [SampledResponse(r.id, dimension_of[r.item], seats[r.candidate]) for r in rows]
    assert forecast_for(interview, sample, 2) == ((3, 1), 4, 8)
    twice_each = pd.DataFrame({"candidate": np.repeat(np.arange(100), 2), "dimension": "Care"})
    assert answers_needed(twice_each) == 2 * CANDIDATES_NEEDED - 1
