"""Each method's agreement with e-SNLI's three annotators, explaining an NLI model."""

import os
import tempfile

import pandas as pd

from benchmarks.peers.cases import NLI
from benchmarks.scoring_quality import PUBLIC_DATA
from xai_core.cohort import agreement
from xai_core.cohort.exchange import import_marks
from xai_core.cohort.executors import workers_at
from xai_core.cohort.marks import marks_for
from xai_core.cohort.plans import run_plan
from xai_core.files.annotations import read_annotations
from xai_core.metrics.intervals import bootstrap_mean
from xai_core.scorers import with_kind
from xai_core.scorers.settings import ScorerSettings
from xai_core.store import projects

PAIRS = 40
METHODS = ("kernel_shap", "leave_one_out", "integrated_gradients", "attention")


def main() -> None:
    project = projects.create_project("e-SNLI")
    found = read_annotations(PUBLIC_DATA / "esnli/ye_durrett_dev.json")
    import_marks(project.id, found, item="Pairs", unnamed="Annotator")
    scorer = projects.save_scorer(project.id, with_kind(None, ScorerSettings(model=NLI)))
    marks = marks_for(scorer)
    ids = [i for i, marked in marks.responses.items() if len(marked.by_expert) == 3][:PAIRS]
    with workers_at(None) as workers:
        assert run_plan(scorer, agreement.plan_for(ids, METHODS, "word"), workers) == 0
    result = agreement.agreement(scorer, marks.among(ids), METHODS, "word", signed=False)
    rows = {
        name: {m: result.figure(name, m) for m in ("Average precision", "Spearman", "Token F1")}
        | {"Comprehensiveness": bootstrap_mean(result.faithfulness[name])}
        for name in result.plausibility
    }
    table = pd.DataFrame(rows).T.map(lambda f: f"{f.value:.2f} ({f.low:.2f} to {f.high:.2f})")
    print(table.to_string(), f"{len(ids)} pairs; alpha {result.alpha}", sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["RUBRIC_LENS_HOME"] = home
        main()
