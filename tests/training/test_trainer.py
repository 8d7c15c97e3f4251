from collections import Counter

import pytest
import torch
from safetensors.torch import load_file

from tests.support.projects import cohort, evidence_of, project_of
from xai_core import XaiError, load_scorer
from xai_core.base.progress import RunMonitor
from xai_core.projects import Project
from xai_core.scorers import build_scorer
from xai_core.text.response import as_response
from xai_core.training.examples import NLI, SENTIMENT, Example, folds, scoring_task, subsample
from xai_core.training.trainer import TrainingRequest, train
from xai_core.training.ways import TuningSettings, suited_ways

WORDS = {"positive": "listened", "negative": "upset"}
EXAMPLES = [
    Example(as_response(f"{start} {word} today"), label)
    for start in ("I", "She", "We", "So I")
    for label, word in WORDS.items()
]
QUICK = TuningSettings(learning_rate=2e-3, accumulation=1, epochs=40)


def test_subsamples_are_stratified_and_seeded():
    labels = ["negative"] * 75 + ["positive"] * 25
    pool = [Example(as_response(str(n)), label) for n, label in enumerate(labels)]
    for seed in range(20):
        chosen = subsample(pool, SENTIMENT, 8, seed)
        assert Counter(e.label for e in chosen) == {"negative": 6, "positive": 2}
        assert chosen == subsample(pool, SENTIMENT, 8, seed) != subsample(pool, SENTIMENT, 8, 99)
    parts = folds(chosen, SENTIMENT)
    assert len(parts) == 2
    assert sorted(e for _, held_out in parts for e in held_out) == sorted(chosen)
    assert not any(set(training) & set(held_out) for training, held_out in parts)


@pytest.mark.parametrize(
    ("task", "size", "expected"),
    [(NLI, 128, (2, 30)), (NLI, 1024, (4, 15)), (SENTIMENT, 2048, (8, 5)), (NLI, 16384, (32, 3))],
)
def test_the_search_is_the_papers(task, size, expected):
    choices = TuningSettings().choices(task, size)
    assert len(choices) == 12
    assert {(how.batch_size, how.epochs) for how in choices} == {expected}


@pytest.mark.parametrize("way", ["fine_tuning", "manual_prompt"])
def test_a_tuned_model_learns_and_opens_from_its_folder_alone(tiny, tmp_path, way):
    train(
        TrainingRequest(tiny("masked"), way, SENTIMENT, EXAMPLES, QUICK),
        tmp_path / "m",
        RunMonitor(),
    )
    assert list((tmp_path / "m").glob("*.safetensors"))
    good, bad = load_scorer(None, str(tmp_path / "m")).score(["I listened today", "I upset today"])
    assert good > bad + 0.3


def test_bitfit_changes_only_biases(tiny, tmp_path):
    train(
        TrainingRequest(tiny("masked"), "bitfit", SENTIMENT, EXAMPLES, QUICK),
        tmp_path / "m",
        RunMonitor(),
    )
    before, after = (load_file(f"{f}/model.safetensors") for f in (tiny("masked"), tmp_path / "m"))
    changed = [name for name in before if not torch.equal(before[name], after[name])]
    assert changed and all(name.endswith("bias") for name in changed)


def test_the_search_says_when_it_used_fewer_folds(tiny, tmp_path):
    request = TrainingRequest(
        tiny("masked"), "bitfit", SENTIMENT, EXAMPLES[:6], TuningSettings(epochs=1)
    )
    assert "3 folds" in train(request, tmp_path / "m", RunMonitor())[1][-1]


def test_a_way_that_cannot_fit_is_not_offered_and_is_refused_before_a_model_loads(tmp_path):
    five_points = scoring_task([1, 5])
    assert "bff_preset" in suited_ways(scoring_task([0, 1]), None)
    assert "bff_preset" in suited_ways(NLI, None)
    assert not {"bff_preset", "evidence"} & set(suited_ways(five_points, None))
    request = TrainingRequest("no such model", "bff_preset", five_points, EXAMPLES, QUICK)
    with pytest.raises(XaiError, match="two points only"):
        train(request, tmp_path, RunMonitor())


def test_a_decoder_is_shown_eight_examples(tiny, tmp_path):
    request = TrainingRequest(
        tiny("llama"), "in_context", SENTIMENT, EXAMPLES * 2, TuningSettings()
    )
    scorer = build_scorer(None, train(request, tmp_path, RunMonitor())[0])
    assert scorer.prompt_texts(as_response("Well."))[0].count(" today") == 8


@pytest.mark.real_model
def test_bff_writes_a_template_and_finds_label_words(real_model, tiny, tmp_path):
    writer = real_model("google-t5/t5-small")
    recipe = QUICK.model_copy(update={"epochs": 1, "candidates": 2, "template_model": writer})
    request = TrainingRequest(tiny("masked"), "bff", SENTIMENT, EXAMPLES, recipe)
    settings, _ = train(request, tmp_path / "m", RunMonitor())
    assert settings.prompt.count("{mask}") == settings.prompt.count("{response}") == 1
    assert len(set(settings.labels.values())) == 2


def test_training_rows_never_count_as_evidence(tiny):
    project_id = project_of(cohort(20))[0].project_id
    task, examples = Project.with_id(project_id).training.examples(None, None)
    request = TrainingRequest(tiny("masked"), "fine_tuning", task, examples[:8], QUICK)
    Project.with_id(project_id).training.train(
        Project.with_id(project_id).items.dimensions()[0], request, RunMonitor()
    )
    evidence = evidence_of(Project.with_id(project_id).scorers.all()[-1])
    assert (evidence.rows.score.count(), evidence.validity.figures["QWK"].n) == (20, 12)
