"""Makes assets/example.rubriclens again, from real runs of the default scorer.

An interrupted run resumes, as long as RUBRIC_LENS_HOME is the same.
"""

import tomllib
from pathlib import Path

from dashboard.session.example import CREDIT, FILE, example_project
from dashboard.session.workspace import examples
from xai_core import Rubric
from xai_core.cohort import agreement
from xai_core.cohort.executors import workers_at
from xai_core.cohort.plans import SCORING, USUAL, audit_plan, plan_over, run_plan
from xai_core.cohort.steps import Step
from xai_core.data.annotation import Annotation, Mark
from xai_core.data.entry import Entry, Facts
from xai_core.scorers.settings import ScorerSettings
from xai_core.store import archive, experts, projects, responses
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
    project = projects.create_project("Example: a divided group", CREDIT)
    rubric = Rubric.from_text(HEADLINE.rubric, question=HEADLINE.question)
    projects.set_rubric(project.id, ITEM, rubric)
    listed = [{"text": HEADLINE.response} | row for row in LISTED["response"]]
    entries = [
        Entry(
            key=f"{number:03}",
            item=ITEM,
            response=as_response(row["text"]),
            facts=Facts(
                human={f"Model-labelled {n}": score for n, score in enumerate(row["scores"], 1)},
                groups={"Setting": row["setting"]},
            ),
        )
        for number, row in enumerate(listed, 1)
    ]
    saved = responses.add_responses(project.id, entries).rows
    marked = [(stored, row) for stored, row in zip(saved, listed, strict=True) if "marks" in row]
    for index, letter in enumerate("ABC"):
        marker = experts.add_expert(project.id, f"Model-labelled {letter}", "model")
        annotations = [annotation(row["text"], row["marks"][index]) for _, row in marked]
        experts.assign(marker.id, [stored for stored, _ in marked], None, annotations)
    return project


def main() -> None:
    project = example_project() or new_project()
    scorer = projects.save_scorer(project.id, ScorerSettings())
    ids = [row.id for row in responses.responses_of(project.id)]
    marked = sorted({found.response.id for found in experts.assignments_of(project.id)})
    compared = [Step(kind=kind, method=m) for kind in ("explanation", "curves") for m in COMPARED]
    plans = [
        plan_over(ids, [SCORING, agreement.explaining("leave_one_out", "word")]),
        plan_over(ids[:1], compared),
        audit_plan(ids, list(EDITS), len(ids)),
        agreement.plan_for(marked, AGAINST_MARKS, "word"),
        plan_over(marked, [USUAL]),
    ]
    with workers_at(None) as workers:
        for number, plan in enumerate(plans, 1):
            if failed := run_plan(scorer, plan, workers):
                raise SystemExit(f"{failed} results are failures.")
            FILE.write_bytes(archive.export_project(project.id))
            print(f"{number} of {len(plans)} parts written to {FILE}", flush=True)


if __name__ == "__main__":
    main()
