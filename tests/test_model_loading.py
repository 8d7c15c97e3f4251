"""Which models may be loaded, how many stay, and that tuning leaves their outputs alone."""

import weakref

import pytest
import torch
import transformers

from tests import tiny_models
from tests.conftest import RESPONSE
from tests.scripted_server import ScriptedServer
from xai_core import XaiError, load_scorer
from xai_core.cohort.steps import kept_scorer
from xai_core.scorers import allowed
from xai_core.scorers.local.first_step import first_logits
from xai_core.scorers.settings import ScorerSettings


@pytest.mark.parametrize(("gigabytes", "stays"), [("6", True), ("0.000001", False)])
def test_an_idle_model_leaves_when_the_next_would_pass_the_budget(
    rubric, tmp_path, monkeypatch, gigabytes, stays
):
    monkeypatch.setenv("RUBRIC_LENS_MODEL_GB", gigabytes)

    def loaded(name):
        (tmp_path / name).mkdir()
        model = str(tiny_models.save("t5", tmp_path / name))
        return kept_scorer(rubric, ScorerSettings(model=model))

    idle, at_work = weakref.ref(loaded("idle")._model), loaded("at work")
    loaded("next")
    assert (idle() is not None) == stays
    assert 1 <= at_work.score([RESPONSE])[0] <= 5


def test_a_shared_server_loads_only_listed_models(tiny, rubric, monkeypatch):
    monkeypatch.setattr(allowed, "_usual_models", [str(tiny("t5"))])
    assert load_scorer(rubric, tiny("t5")).info.kind == "statements"
    with pytest.raises(XaiError, match="does not allow the model"):
        load_scorer(rubric, tiny("llama"))
    monkeypatch.setenv("RUBRIC_LENS_MODELS", f" {tiny('llama')} ,other/model")
    assert load_scorer(rubric, tiny("llama")).info.kind == "decoder"
    with pytest.raises(XaiError, match="does not allow the model"):
        load_scorer(rubric, tiny("t5"))


def test_a_shared_server_calls_only_listed_addresses(rubric, monkeypatch):
    monkeypatch.setattr(allowed, "_usual_models", [])
    with ScriptedServer() as server:
        with pytest.raises(XaiError, match="RUBRIC_LENS_SERVERS"):
            load_scorer(rubric, "openai:scripted", base_url=server.url)
        assert server.bodies == []
        monkeypatch.setenv("RUBRIC_LENS_SERVERS", server.url)
        assert load_scorer(rubric, "openai:scripted", base_url=server.url).score(["a"])[0] == 3


def test_the_tuned_t5_gives_the_logits_of_a_plain_one(tiny, rubric):
    tuned = load_scorer(rubric, tiny("t5"))._model
    plain = transformers.AutoModelForSeq2SeqLM.from_pretrained(tiny("t5"))
    ids = torch.randint(3, 50, (4, 12), generator=torch.Generator().manual_seed(0))
    mask = (torch.arange(12) < torch.tensor([[12], [9], [4], [1]])).long()
    with torch.inference_mode():
        encoded = tuned.get_encoder()(input_ids=ids, attention_mask=mask).last_hidden_state
        ours = first_logits(tuned, encoded, mask, [5, 7])
        start = torch.full((4, 1), plain.config.decoder_start_token_id)
        theirs = plain(ids, mask, decoder_input_ids=start).logits[:, 0, [5, 7]]
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
