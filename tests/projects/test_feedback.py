import pandas as pd

from xai_core import Project, Rubric
from xai_core.data.feedback import feedback_for
from xai_core.projects import ScoreSource
from xai_core.rubric.dimension import Criterion
from xai_core.scorers.criteria_table import CriterionEvidence
from xai_core.text.units import Span
from xai_core.views.candidate.feedback import draft, feedback_page


def test_it_says_only_what_was_measured():
    project = Project.open("Hiring", create=True)
    project.set_rubric(
        Rubric.from_text("5 = Fixes it for good.\n3 = Fixes it once.\n1 = Leaves it be.")
    )
    answers = {"Q1 answer": ["I <b>fixed</b> it. It rained.", "No."], "Q2 answer": ["", "Yes."]}
    scores = {"Q1 GPT": [4.2, 1], "Q2 GPT": [None, 2], "Q1 rater 1": [5, 1]}
    project.add_responses(pd.DataFrame({"id": ["a", "b"]} | answers | scores))

    def matched(dimension, response_id):
        met, missed = (
            Criterion(text=f"The speaker {act}.", level=5) for act in ("fixes it", "checks")
        )
        shown = [
            CriterionEvidence(met, 0.9, Span(0, 0, 18), False),
            CriterionEvidence(missed, 0.1, Span(0, 19, 29), False),
        ]
        return project.responses.with_id(response_id).text, shown

    evidence = ScoreSource("GPT").evidence(project.interview.read())
    text, theirs = (
        draft(feedback_for(evidence, "a", matched, by_raters=by), by_raters=by)
        for by in (False, True)
    )
    assert text.split("\n")[:8] == [
        "# Q1",
        "Your score: 4.2, on a scale of 1 to 5.",
        "You reached level 3: Fixes it once.",
        "- Fixes it. You said: “I <b>fixed</b> it.”",
        "The next level is 5: Fixes it for good.",
        "",
        "# Q2",
        "There is no answer on record.",
    ]
    assert "reached level 5" in theirs and "next level" not in theirs
    assert "&lt;b&gt;fixed" in feedback_page("For a", text)
