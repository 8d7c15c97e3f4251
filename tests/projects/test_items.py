"""What a change of rubric keeps."""

import pytest

from tests.conftest import RUBRIC
from tests.support.projects import answers, cohort, evidence_of, invite, mark_words, project_of, run
from xai_core import Project, Rubric, XaiError
from xai_core.checks.experts.figures import marks_for
from xai_core.checks.setup import score_warnings
from xai_core.data.results import SCORING
from xai_core.projects import ExpertLink, Plan, ProjectScorer
from xai_core.scorers.settings import ScorerSettings

TWO = "Care\n5 = Listens.\n1 = Ignores.\n\nSpeed\n5 = Acts at once.\n1 = Waits."


@pytest.fixture
def scorer():
    table = cohort(6).rename(columns={"Rater 1": "Care rater 1", "Rater 2": "Speed rater 1"})
    scorer, rows = project_of(table, rubric=TWO)
    run(scorer, [SCORING])
    mark_words(scorer, rows, "A", ["her"], "Care")
    return scorer


def reword(text, **options):
    Project.open("Service").items.set_rubric(Rubric.from_text(text), None, **options)


def care(scorer, name="Care"):
    """Its ratings, marked responses and scores, and how many scores wait to be made."""
    evidence = evidence_of(scorer, None, name)
    waiting = len(ProjectScorer(scorer).waiting_work(Plan(steps=(SCORING,))))
    marks = marks_for(evidence)
    return len(evidence.ratings), len(marks.responses), evidence.rows.score.count(), waiting


def test_spacing_makes_no_version(scorer):
    reword(TWO.replace("= ", "=  ") + "\n")
    assert len(Project.with_id(scorer.project_id).items.all()[0].rubrics) == 1
    assert care(scorer) == (6, 6, 6, 0)


def test_new_guidance_for_every_dimension_outdates_every_score(scorer):
    reword(f"Judge only what the candidate did, and never how well they put it.\n\n{TWO}")
    assert care(scorer) == (6, 6, 6, 12)


def test_a_changed_word_keeps_everything_labelled_and_going_back_clears_the_label(scorer):
    reword(TWO.replace("Listens", "Hears"))
    assert care(scorer) == (6, 6, 6, 6)
    changed, other = evidence_of(scorer).by_dimension
    assert "changed since the judge gave 6 scores" in score_warnings(changed)[
        0
    ] and not score_warnings(other)
    assert (changed.ratings.reworded.sum(), marks_for(changed).earlier_wording) == (6, 6)
    run(scorer, [SCORING], lambda texts: [5] * len(texts))
    assert set(evidence_of(scorer, None, "Care").rows.score) == {5}
    Project.with_id(scorer.project_id).items.restore_rubric(
        Project.with_id(scorer.project_id).items.all()[0].rubrics[0].id
    )
    assert care(scorer) == (6, 6, 6, 0) and not score_warnings(evidence_of(scorer))
    assert evidence_of(scorer, None, "Care").rows.score.max() < 5


def test_a_dimension_is_known_by_its_name_or_its_levels_and_never_its_place(scorer):
    before = Project.open("Service").ratings().groupby("dimension").score.apply(list)
    reword("\n\n".join(TWO.replace("Care", "Warmth").split("\n\n")[::-1]))
    after = Project.open("Service").ratings().groupby("dimension").score.apply(list)
    assert after.to_dict() == {"Warmth": before["Care"], "Speed": before["Speed"]}


@pytest.mark.parametrize(
    ("text", "afresh"), [(TWO.replace("5 = Listens", "7 = Listens"), False), (TWO + "!", True)]
)
def test_a_new_scale_or_the_owners_word_retires_and_going_back_restores(scorer, text, afresh):
    reword(text, afresh=afresh)
    assert care(scorer)[:3] == (0, 0, 0)
    assert not Project.with_id(scorer.project_id).interview.read().unplaced
    Project.with_id(scorer.project_id).items.restore_rubric(
        Project.with_id(scorer.project_id).items.all()[0].rubrics[0].id
    )
    assert care(scorer) == (6, 6, 6, 0)


def test_a_replaced_dimension_is_asked_about(scorer):
    reword(TWO.replace("Care\n5 = Listens", "Tact\n5 = Is gentle"))
    assert care(scorer, "Tact")[:2] == (0, 0)
    interview = Project.with_id(scorer.project_id).interview.read()
    (loose,), (tact, speed) = interview.unplaced, interview.dimensions
    assert (loose.name, loose.ratings, loose.marks) == ("Care", 6, 6)
    with pytest.raises(XaiError, match="already has 6"):
        Project.with_id(scorer.project_id).items.place(loose.id, speed.id)
    Project.with_id(scorer.project_id).items.place(loose.id, tact.id)
    assert care(scorer, "Tact")[:2] == (6, 6)


def test_an_open_link_shows_the_new_wording(scorer):
    token = invite(scorer, Project.with_id(scorer.project_id).responses.all(), "B", "Speed")
    reword(TWO.replace("at once", "quickly"))
    assert (
        "quickly"
        in ExpertLink(token).task(ExpertLink(token).queue().next_after()).dimension.as_text()
    )


@pytest.mark.parametrize(("text", "kept"), [(RUBRIC, 6), ("Care\n" + RUBRIC, 6), (TWO, 0)])
def test_a_first_rubric_keeps_marks_and_ratings_or_asks_whose_they_are(text, kept):
    project = Project.open("Service", create=True)
    project.add_responses(cohort(6))
    scorer = project.scorers.add("Judge", ScorerSettings())
    mark_words(scorer, project.responses.all(), "A", ["her"])
    project.set_rubric(Rubric.from_text(text))
    interview = project.interview.read()
    assert len(project.marks.on(interview.dimensions[:1]).responses) == kept
    assert (len(interview.human), sum(d.marks for d in interview.unplaced)) == (2 * kept, 6 - kept)


def test_the_shared_rubric_reaches_later_items_and_spares_those_with_their_own():
    project = Project.open("Service", create=True)
    project.set_rubric(Rubric.from_text(TWO), item="Own")
    project.set_rubric(Rubric.from_text("3 = Good.\n1 = Bad."))
    project.add_responses(answers("a", "b").assign(item=["own", "Later"]))
    project.set_rubric(Rubric.from_text(RUBRIC))
    found = {item.name: item.rubric.source for item in project.items.all()}
    assert found == {"Own": TWO, "Later": RUBRIC}
