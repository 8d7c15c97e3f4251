"""Makes assets/example.rubriclens again, from real runs of the two keyless scorers.

An interrupted run resumes, as long as RUBRIC_LENS_HOME is the same.
"""

import tomllib
from pathlib import Path

from dashboard.session.example import CREDIT, FILE, example_project
from dashboard.session.workspace import examples
from xai_core import Project, Rubric
from xai_core.data.annotation import Annotation, Mark
from xai_core.data.intake import Answer, Intake, Rating, Source
from xai_core.data.results import BY_CRITERION, EXPERTS, SCORING, USUAL, Spec, explaining
from xai_core.projects import archive, experts, importing, items, responses, scorers
from xai_core.projects.plans import audit_steps, plan_over, run_plan, tested_steps
from xai_core.scorers.kinds import suited_to
from xai_core.scorers.pool import ScorerPool
from xai_core.scorers.settings import ScorerSettings
from xai_core.store.tables import ProjectRow
from xai_core.text.edits import EDITS
from xai_core.text.response import as_response
from xai_core.text.units import Span

ITEM = "A divided group"
LISTED = tomllib.loads((Path(__file__).parent / "data/example_project.toml").read_text("utf-8"))
HEADLINE = next(iter(examples().values()))
COMPARED = ("kernel_shap", "leave_one_out", "integrated_gradients", "attention")
AGAINST_MARKS = ("kernel_shap", "leave_one_out", "attention")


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


def new_project():
    project = Project.open("Example: a divided group", create=True)
    with items.changing(project.id) as session:
        session.get(ProjectRow, project.id).credit = CREDIT
    listed, intake = [{"text": HEADLINE.response} | row for row in LISTED["response"]], Intake()
    for number, row in enumerate(listed, 1):
        intake.answers.append(Answer(key := f"{number:03}", ITEM, as_response(row["text"])))
        intake.groups[key] = {"Setting": row["setting"]}
        for n, score in enumerate(row["scores"], 1):
            intake.ratings.append(Rating(key, ITEM, None, Source(f"Model-labelled {n}"), score))
    rubric = Rubric.from_text(HEADLINE.rubric, question=HEADLINE.question)
    importing.take_in(project.id, intake, {ITEM: rubric})
    saved, (dimension,) = responses.responses_of(project.id), items.dimensions_of(project.id)
    marked = [(stored, row) for stored, row in zip(saved, listed, strict=True) if "marks" in row]
    for index, letter in enumerate("ABC"):
        marker = experts.add_expert(project.id, f"Model-labelled {letter}", "model")
        work = [
            (s.id, dimension, annotation(row["text"], row["marks"][index])) for s, row in marked
        ]
        experts.assign(marker.id, work)
    return project


def main() -> None:
    project = example_project() or new_project()
    scorer, on = scorers.keep_scorer(project.id, ScorerSettings()), items.dimensions_of(project.id)
    first = responses.responses_of(project.id)[0].id
    marked = {found.response.id for found in experts.assignments_of(project.id)}
    compared = [Spec(kind=kind, method=m) for kind in ("explanation", "curves") for m in COMPARED]
    suited = scorers.keep_scorer(project.id, suited_to(on[0].rubric)[0])
    # The project's pages open on the scorer that worked last.
    plans = [
        (suited, plan_over(on, [SCORING])),
        (suited, plan_over(on, [USUAL, BY_CRITERION, *compared], [first])),
        (scorer, plan_over(on, [SCORING, explaining("leave_one_out", "word")])),
        (scorer, plan_over(on, compared, [first])),
        (scorer, plan_over(on, audit_steps(list(EDITS)))),
        (scorer, plan_over(on, tested_steps([*AGAINST_MARKS, EXPERTS], "word"), marked)),
        (scorer, plan_over(on, [USUAL], marked)),
    ]
    for number, (whose, plan) in enumerate(plans, 1):
        if failed := run_plan(whose, plan, ScorerPool()):
            raise SystemExit(f"{failed} results are failures.")
        FILE.write_bytes(archive.export_project(project.id))
        print(f"{number} of {len(plans)} parts written to {FILE}", flush=True)


if __name__ == "__main__":
    main()
