import pytest

from tests.support.projects import by_keywords, cohort, evidence_of, project_of, run
from xai_core import Project, Rubric, XaiError, explain
from xai_core.data.results import SCORING, USUAL
from xai_core.projects import saved_explanations, scorers
from xai_core.scorers.settings import ScorerSettings

TWO = "Care\n5 = Listens.\n1 = Ignores.\n\nOverall\n5 = Is good.\n1 = Is poor."


@pytest.fixture
def scorer():
    return project_of(cohort(4)[["id", "response"]], rubric=TWO)[0]


def test_one_for_every_dimension_and_one_for_overall_stay_apart(scorer):
    overall = scorers.keep_scorer(scorer.project_id, ScorerSettings(dimension="Overall"))
    run(scorer, [SCORING], lambda texts: [1] * len(texts))
    run(overall, [SCORING], lambda texts: [2] * len(texts))
    means = [
        evidence_of(s).rows.groupby("dimension").score.mean().to_dict() for s in (scorer, overall)
    ]
    assert means == [{"Care": 1, "Overall": 1}, {"Overall": 2}]


def test_an_edit_is_a_new_version_and_the_old_one_keeps_its_scores(scorer):
    run(scorer, [SCORING])
    project = Project.open("Service")
    project.add_scorer("judge")
    assert list(scorers.sources_of(project.id)) == ["Judge"]
    project.add_scorer("Judge", prompt="{response} {statement}")
    counts = [project.scores(name).score.count() for name in ("Judge", "Judge (version 1)")]
    assert counts == [0, 8]


def test_the_one_with_results_comes_first(scorer):
    used = scorers.add_scorer(scorer.project_id, "Used", ScorerSettings())
    scorers.add_scorer(scorer.project_id, "Newest", ScorerSettings())
    run(used, [SCORING])
    assert list(scorers.sources_of(scorer.project_id)) == ["Used", "Newest", "Judge"]


def test_renaming_keeps_results_and_deleting_takes_only_its_own(scorer):
    other = scorers.add_scorer(scorer.project_id, "Other", ScorerSettings())
    for own in (scorer, other):
        run(own, [SCORING])
    with pytest.raises(XaiError, match="already has"):
        scorers.rename_scorer(scorer, "other")
    scorers.rename_scorer(scorer, "Production")
    scorers.delete_scorer(other)
    assert list(scorers.sources_of(scorer.project_id)) == ["Production"]
    assert Project.open("Service").scores("Production").score.count() == 8


def test_a_pasted_text_keeps_its_link_and_stays_out_of_the_totals(scorer):
    run(scorer, [SCORING])
    made, project = explain("I listened.", by_keywords), Project.open("Service")
    before = project.totals("Judge")
    asked = (
        made,
        Rubric.from_text("3 = Good.\n1 = Bad."),
        ScorerSettings(dimension="Overall"),
        USUAL,
    )
    links = [saved_explanations.save_explanation(project.id, *asked) for _ in range(2)]
    reopened = saved_explanations.reopen(links[0])
    assert links[0] == links[1]
    assert (reopened.explanation, reopened.scorer, reopened.is_current) == (made, scorer, True)
    assert project.totals("Judge").equals(before)
