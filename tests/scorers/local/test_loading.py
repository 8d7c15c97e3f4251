"""Which models may be loaded, how many stay, and that tuning leaves their outputs alone."""

import copy
import shutil
import weakref

import pytest
import torch
import transformers

from tests.conftest import RESPONSE
from tests.support import tiny_models
from tests.support.scripted_server import ScriptedServer
from xai_core import XaiError, load_scorer
from xai_core.scorers import allowed
from xai_core.scorers.local.fast import unpadded
from xai_core.scorers.local.fast.first_step import first_logits
from xai_core.scorers.local.fast.packing import can_pack, pack
from xai_core.scorers.local.fast.prefix_tree import TreeRunner
from xai_core.scorers.local.runtime import checkpoint
from xai_core.scorers.pool import ScorerPool
from xai_core.scorers.settings import ScorerSettings


@pytest.mark.parametrize(("gigabytes", "stays"), [("6", True), ("0.000001", False)])
def test_an_idle_model_leaves_when_the_next_would_pass_the_budget(
    rubric, tmp_path, monkeypatch, gigabytes, stays
):
    monkeypatch.setenv("RUBRIC_LENS_MODEL_GB", gigabytes)

    def loaded(name):
        (tmp_path / name).mkdir()
        model = str(tiny_models.save("t5", tmp_path / name))
        return ScorerPool().scorer(rubric, ScorerSettings(model=model))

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


@pytest.mark.parametrize("model", ["t5", "llama", "regressor"])
def test_a_folder_without_its_tokenizer_is_refused(tiny, rubric, tmp_path, model):
    folder = shutil.copytree(
        tiny(model), tmp_path / "bare", ignore=shutil.ignore_patterns("token*")
    )
    with pytest.raises(XaiError, match="has no tokenizer"):
        load_scorer(rubric, str(folder))


def test_a_missing_sentencepiece_is_named(tiny, rubric, tmp_path, monkeypatch):
    folder = shutil.copytree(tiny("t5"), tmp_path / "model")
    (folder / "tokenizer.json").rename(folder / "spiece.model")
    monkeypatch.setattr(checkpoint, "find_spec", lambda name: None)
    with pytest.raises(XaiError, match="pip install sentencepiece"):
        load_scorer(rubric, str(folder))


def test_an_adapter_is_named(rubric, tmp_path):
    (tmp_path / "adapter_config.json").write_text("{}")
    with pytest.raises(XaiError, match="LoRA adapter"):
        load_scorer(rubric, str(tmp_path))


def test_an_encoder_is_given_the_prompt_that_it_was_saved_with(tiny, rubric, tmp_path):
    folder = shutil.copytree(tiny("encoder"), tmp_path / "model")
    saved = '{"prompts": {"query": "answer: ", "passage": "story: "}, "default_prompt_name": null}'
    (folder / "config_sentence_transformers.json").write_text(saved)

    def scored(model, opening):
        examples = [(opening + "great", 5), (opening + "terrible", 1)]
        return load_scorer(None, model, examples=examples).score([opening + RESPONSE])

    assert scored(str(folder), "") == pytest.approx(scored(tiny("encoder"), "answer: "))
    assert scored(str(folder), "") != pytest.approx(scored(tiny("encoder"), ""))


def tuned_and_plain(family, config):
    torch.manual_seed(0)
    plain = family(config).eval().requires_grad_(False)
    for name, weight in plain.named_parameters():
        if "norm" in name:
            weight.uniform_(0.5, 1.5)
    tuned = copy.deepcopy(plain)
    if can_pack(tuned):
        pack(tuned)
    return tuned, plain


@pytest.mark.parametrize("feed_forward", ["relu", "gated-gelu"])
def test_the_tuned_t5_gives_the_logits_of_a_plain_one(feed_forward):
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 2, "num_heads": 2}
    config = transformers.T5Config(
        vocab_size=50, feed_forward_proj=feed_forward, decoder_start_token_id=0, **sizes
    )
    tuned, plain = tuned_and_plain(transformers.T5ForConditionalGeneration, config)
    ids = torch.randint(3, 50, (4, 40))
    mask = (torch.arange(40) < torch.tensor([[9], [40], [4], [1]])).long()
    with torch.inference_mode():
        ours = first_logits(tuned, unpadded.encode(tuned.get_encoder(), ids, mask), mask, [5, 7])
        theirs = plain(ids, mask, decoder_input_ids=torch.zeros_like(ids[:, :1])).logits
    torch.testing.assert_close(ours, theirs[:, 0, [5, 7]], atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("architecture", ["Llama", "Qwen2", "Mistral"])
@pytest.mark.parametrize("key_heads", [1, 2, 4])
def test_a_tuned_decoder_on_a_tree_gives_the_states_and_gradients_of_a_plain_one(
    architecture, key_heads
):
    sizes = tiny_models.SMALL | {"num_attention_heads": 4, "num_key_value_heads": key_heads}
    config = getattr(transformers, f"{architecture}Config")(vocab_size=50, **sizes)
    tuned, plain = tuned_and_plain(getattr(transformers, f"{architecture}Model"), config)
    opening, words = torch.randint(50, (6,)).tolist(), torch.randint(50, (40,)).tolist()
    prompts = [opening + words[:gap] + words[gap + 1 :] for gap in range(0, 40, 3)]
    runner = TreeRunner(tuned)
    with torch.inference_mode():
        ours = runner.hidden_states(prompts, len(opening), [()])[:, 0]
    for model in (tuned, plain):
        model.embed_tokens.requires_grad_()
    theirs = plain(torch.tensor(prompts)).last_hidden_state[:, -1]
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
    runner.hidden_states(prompts, len(opening), [()]).sum().backward()
    theirs.sum().backward()
    # The opening's keys and values are constants in the tree.
    only_later = sorted(set(words) - set(opening))
    gradients = (model.embed_tokens.weight.grad[only_later] for model in (tuned, plain))
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)
