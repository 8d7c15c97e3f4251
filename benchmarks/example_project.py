"""Makes assets/example.rubriclens again, from real runs of the built-in scorer.

Its first rubric has a line that harms carers. A review finds that, a carer appeals, and the rubric
is revised. Run it with an empty RUBRIC_LENS_HOME; an interrupted run resumes from that folder.
"""

import tomllib
from pathlib import Path

from dashboard.session.example import CREDIT, FILE, example_project
from dashboard.session.workspace import first_example
from xai_core import Project, Rubric
from xai_core.checks.influences.results import results_of
from xai_core.data.annotation import Annotation, Mark
from xai_core.data.intake import IncomingAnswer, Intake, Rating, Source
from xai_core.data.results import BY_CRITERION, SCORING, USUAL
from xai_core.projects import ProjectScorer, ScoreSource, plan_over
from xai_core.scorers.pool import ScorerPool
from xai_core.store.tables import ProjectRow
from xai_core.text.response import as_response
from xai_core.text.units import Span

ITEM = "A divided group"
JUDGE = "Interview judge"
PASS_MARK = 3
APPEALS_BELOW = 3.5
# Of the first review and of the second.
BUDGETS = (1_200, 250)
EXAMPLE = first_example()
FLAWED_RUBRIC = EXAMPLE.rubric.replace(
    "Avoids the dispute or makes it worse", "Puts home life before the team"
)
DATA = Path(__file__).parent / "data" / "example_project.toml"
CANDIDATES = {
    f"{number:03}": row
    for number, row in enumerate(tomllib.loads(DATA.read_text("utf-8"))["response"], 1)
}
EXPLAINED = (USUAL, USUAL.as_kind("curves"), BY_CRITERION)


def annotation(text: str, phrases: list) -> Annotation:
    marks = [
        Mark(
            span=Span(0, text.index(phrase), text.index(phrase) + len(phrase)),
            way="raises" if level > 0 else "lowers",
            strength=abs(level),
        )
        for phrase, level in phrases
    ]
    return Annotation(marks=tuple(marks), done=True)


def new_project() -> Project:
    project = Project.open("Example: team leader interviews", create=True)
    with project.items.changing() as session:
        session.get(ProjectRow, project.id).credit = CREDIT
    intake = Intake()
    for key, row in CANDIDATES.items():
        intake.answers.append(IncomingAnswer(key, ITEM, as_response(row["text"])))
        intake.groups[key] = {"Gender": row["gender"]}
        for number, score in enumerate(row["scores"], 1):
            rater = Source(f"Model-labelled {number}")
            intake.ratings.append(Rating(key, ITEM, None, rater, score))
    rubric = Rubric.from_text(FLAWED_RUBRIC, question=EXAMPLE.question)
    project.imports.take_in(intake, {ITEM: rubric})
    project.set_cut(PASS_MARK)
    project.add_scorer(JUDGE)
    add_marks(project)
    return project


def add_marks(project: Project) -> None:
    (dimension,) = project.items.dimensions()
    answers = [(saved.id, CANDIDATES[saved.candidate]) for saved in project.responses.all()]
    for index, letter in enumerate("ABC"):
        marker = project.experts.add(f"Model-labelled {letter}", "model")
        work = [
            (response_id, dimension, annotation(row["text"], row["marks"][index]))
            for response_id, row in answers
            if "marks" in row
        ]
        project.marks.assign(marker.id, work)


def review(project: Project, budget: int) -> None:
    plan = plan_over(project.items.dimensions(), [SCORING, *EXPLAINED])
    if failed := ProjectScorer(project.scorers.all()[0]).run(plan, ScorerPool()):
        raise SystemExit(f"{failed} results are failures.")
    findings = project.review(JUDGE, budget=budget)
    print(*(f"{row.state}: {row.text}" for row in findings.itertuples()), sep="\n", flush=True)


def explain_flags(project: Project) -> None:
    """Both heatmaps of each flag's example, which cannot be made once the rubric is revised."""
    interview = project.interview.read()
    source = ScoreSource.all_in(interview)[JUDGE]
    for result in results_of(source.evidence(interview)):
        if result.verdict == "flag" and (pair := result.example):
            steps = [pair.before.heatmap, pair.after.heatmap]
            plan = plan_over([pair.dimension], steps, [pair.response_id])
            ProjectScorer(project.scorers.all()[0]).run(plan, ScorerPool())


def appeal(project: Project) -> None:
    """Each carer below or near the pass mark disputes their sentence about caring."""
    for row in project.scores(JUDGE).itertuples():
        passage = CANDIDATES[row.candidate].get("caring")
        if passage and row.score < APPEALS_BELOW:
            print(project.appeal(JUDGE, row.candidate, passage=passage).to_string(), flush=True)


def main() -> None:
    project = example_project() or new_project()
    if len(project.interview.read().items[0].rubrics) == 1:
        review(project, BUDGETS[0])
        explain_flags(project)
        appeal(project)
        project.set_rubric(Rubric.from_text(EXAMPLE.rubric, question=EXAMPLE.question), item=ITEM)
    review(project, BUDGETS[1])
    FILE.write_bytes(project.file.export())


if __name__ == "__main__":
    main()
