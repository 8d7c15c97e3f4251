"""Scorers that are trained on a whole interview's ratings."""

import json
import shutil

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from tests.support import interviews, revisable
from tests.support.projects import cohort, evidence_of, project_of
from xai_core import Rubric, XaiError, explain, load_scorer
from xai_core.base.progress import RunMonitor
from xai_core.projects import Evaluation, Project
from xai_core.scorers.fitted.regression import Features
from xai_core.scorers.settings import ScorerSettings
from xai_core.scorers.trained import RECORD_FILE, record_of
from xai_core.text.response import as_response
from xai_core.training.curve import LENGTH, learning_curve, out_of_fold
from xai_core.training.examples import Example, scoring_task
from xai_core.training.trainer import RatedDimension, TrainingRequest
from xai_core.training.ways import TuningSettings
from xai_core.views.training.learning import learning_section
from xai_core.views.words import wording

QUICK = TuningSettings(learning_rate=2e-3, accumulation=1, epochs=2)
WAYS = {"embeddings": "encoder", "evidence": "nli", "fine_tuning": "masked"}


def trained(project_id, tiny, way, size=16):
    dimension = Project.with_id(project_id).items.dimensions()[0]
    task, examples = Project.with_id(project_id).training.examples(dimension.item, dimension.name)
    request = TrainingRequest(tiny(WAYS[way]), way, task, examples[:size], QUICK)
    Project.with_id(project_id).training.train(dimension, request, RunMonitor())
    return Project.with_id(project_id).scorers.all()[-1]


@pytest.mark.parametrize("way", WAYS)
def test_it_is_explained_on_the_rubrics_whole_scale_and_names_no_path(tiny, tmp_path, way):
    table = cohort(24)
    table[["Rater 1", "Rater 2"]] = table[["Rater 1", "Rater 2"]].clip(2, 3)
    saved = trained(project_of(table)[0].project_id, tiny, way)
    scorer = load_scorer(None, saved.settings.model)
    e = explain("I listened and shouted.", scorer, "leave_one_out")
    assert (e.target, e.scale) == (None, (1, 5))
    assert str(tmp_path) not in wording.scope_caveat(e) + wording.provenance(e)
    assert scorer.score(table.response) == pytest.approx(evidence_of(saved).rows.score, abs=1e-4)


def test_wording_is_learnt_and_judged_on_unseen_candidates(tiny):
    evidence = evidence_of(trained(project_of(cohort(120))[0].project_id, tiny, "embeddings", 80))
    qwk = evidence.validity.figures["QWK"]
    assert qwk.n == 40 and qwk.value > 0.6


def test_it_keeps_to_its_dimension_and_warns_on_other_items(tiny):
    project = revisable.project_of(24, 2)
    saved, (learnt, other, *_) = (
        trained(project.id, tiny, "embeddings"),
        project.items.dimensions(),
    )
    folder, rubric = saved.settings.model, Rubric.from_text(interviews.RUBRIC)
    with pytest.raises(XaiError, match=f"learnt the ratings of “{learnt.name}”"):
        load_scorer(rubric, folder, dimension=other.name)
    with pytest.raises(XaiError, match="cannot score"):
        project.add_scorer("Other", folder, dimension=other.name)
    assert project.scorers.add("Any", ScorerSettings(model=folder)).covers(other.name) is False
    assert Evaluation(evidence_of(saved, learnt.item)).warnings() == []
    assert "not trained on “Q2" in Evaluation(evidence_of(saved)).warnings()[0]
    long = " ".join(["I listened to her."] * 200)
    assert 1 <= load_scorer(rubric, folder).score([long])[0] <= 5


def test_a_changed_base_model_is_refused(tiny, tmp_path):
    folder = trained(project_of(cohort(24))[0].project_id, tiny, "embeddings").settings.model
    record = record_of(folder)
    moved = record.model_copy(update={"probe": tuple(-value for value in record.probe)})
    shutil.copytree(folder, tmp_path / "m")
    (tmp_path / "m" / RECORD_FILE).write_text(moved.to_json())
    with pytest.raises(XaiError, match="has changed since"):
        load_scorer(None, str(tmp_path / "m"))


def test_a_record_of_format_one_opens(tiny, tmp_path):
    shutil.copytree(tiny("masked"), tmp_path / "m")
    options = {"kind": "cloze", "prompt": "{response} It was {mask}."}
    record = {"format": 1, "version": "0.1.0", "way": "bitfit", "base_model": "b", "seed": 0}
    record |= {"base_revision": "r", "hyperparameters": {"epochs": 3}, "trained_on": ["a"]}
    record["options"] = options | {"labels": {"2": "terrible", "3": "great"}}
    (tmp_path / "m" / RECORD_FILE).write_text(json.dumps(record))
    e = explain("I listened.", load_scorer(None, str(tmp_path / "m")), "leave_one_out")
    assert e.target is None and 2 < e.score < 3


def curve_of(table, tiny):
    project_id = project_of(table)[0].project_id
    task, examples = Project.with_id(project_id).training.examples(None, None)
    rated = RatedDimension.of(Project.with_id(project_id).items.dimensions()[0])
    return learning_curve(
        task, examples, rated, {"embeddings": tiny("encoder")}, None, RunMonitor()
    )


def test_a_way_is_recommended_where_it_learns(tiny):
    curve = curve_of(table := cohort(100), tiny)
    theirs = cohen_kappa_score(table["Rater 1"], table["Rater 2"], weights="quadratic")
    assert curve.last(LENGTH).figures["Human-human QWK"].value == pytest.approx(theirs)
    assert curve.sizes == [16, 32, 80]
    assert learning_section(curve)[0].text.startswith("Recommended: “Meaning and wording”")


def test_no_way_is_recommended_for_ratings_of_nothing(tiny):
    table = cohort(100)
    table["response"] = np.random.default_rng(0).permutation(table.response)
    assert learning_section(curve_of(table, tiny))[0].text.startswith("No way is recommended")


def test_no_response_is_scored_by_a_fit_that_saw_it():
    scores = np.random.default_rng(0).integers(1, 6, 60).astype(float)
    examples = [Example(as_response(str(n)), score) for n, score in enumerate(scores)]
    # Each row is like itself alone, so a fit that had seen one would know its score.
    vectors = np.column_stack([np.eye(60), np.random.default_rng(1).normal(0, 0.01, 60)])
    predicted = out_of_fold(Features(vectors), examples, scoring_task(scores), 48, "")
    assert np.corrcoef(predicted, scores)[0, 1] < 0.4
