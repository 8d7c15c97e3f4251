"""Real compatible servers on loopback, running a real small model."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import transformers

from tests.conftest import missing
from tests.support.gguf_model import write_gguf
from tests.support.json_judge import CUES, RUBRIC
from tests.support.processes import free_port, serving
from xai_core import Rubric, XaiError, explain, load_scorer

pytestmark = pytest.mark.real_model
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
BY_EXAMPLE = {
    "prompt": "{response}",
    "scale": (1, 5),
    "examples": [("It was awful.", 1), ("It was superb.", 5), ("Dire.", 1), ("Great.", 5)],
    "concurrency": 1,
}


def test_transformers_serve(real_model):
    model, port = real_model(MODEL), free_port()
    command = [Path(sys.executable).with_name("transformers"), "serve", model, "--dtype=float32"]
    address = f"http://127.0.0.1:{port}"
    with serving([*command, "--host=127.0.0.1", f"--port={port}"], f"{address}/health"):
        options = {"base_url": address, "request": {"seed": 7}, **BY_EXAMPLE}
        scorer = load_scorer(None, f"openai:{model}", **options)
        e = explain("Truly superb.", scorer, "leave_one_out", repeats=1)
    assert scorer.info.settings["reading"] == "parsed" and e.noise_sd == 0
    assert e.score == float(e.reply) and e.billed.input_tokens > 0 and MODEL in str(e.served)


@pytest.fixture(scope="module")
def llama(real_model, tmp_path_factory):
    if not (program := shutil.which("llama-server")):
        missing("llama.cpp's llama-server is not on the PATH.")
    file, port = (
        write_gguf(real_model(MODEL), tmp_path_factory.mktemp("gguf") / "m.gguf"),
        free_port(),
    )
    options = f"--host 127.0.0.1 --port {port} --ctx-size 1024 --parallel 1 --threads 1".split()
    address = f"http://127.0.0.1:{port}"
    with serving([program, "-m", file, *options], f"{address}/health", stderr=subprocess.DEVNULL):
        yield address


def test_llama_cpps_probabilities_give_the_models_own_expected_score(llama):
    scorer = load_scorer(None, "openai:small", base_url=llama, **BY_EXAMPLE)
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    turns = scorer.judge.body(scorer.judge.conversation.sample)["messages"][:-1]
    turns.append({"role": "user", "content": "It was fine."})
    ids = tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_tensors="pt")
    model = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    logits = model(**ids).logits[0, -1, tokenizer.convert_tokens_to_ids(list("12345"))]
    expected = (logits.softmax(0) @ torch.arange(1.0, 6)).item()
    assert scorer.score(["It was fine."])[0] == pytest.approx(expected, abs=0.05)
    with pytest.raises(XaiError, match="too long"):
        scorer.score(["Fine. " * 1000])


def test_llama_cpp_rates_five_competencies_in_one_reply(llama):
    rated = {
        "type": "object",
        "properties": {"reason": {"type": "string", "maxLength": 20}, "score": {"enum": [1, 3, 5]}},
        "required": ["reason", "score"],
    }
    schema = {"type": "object", "properties": dict.fromkeys(CUES, rated), "required": list(CUES)}
    form = {"type": "json_schema", "json_schema": {"name": "scores", "schema": schema}}
    options = {"system": "{rubric}", "prompt": "Rate this, in JSON: {response}", "base_url": llama}
    options["request"] = {"response_format": form, "seed": 7}
    scorers = [
        load_scorer(Rubric.from_text(RUBRIC), "openai:small", dimension=n, **options) for n in CUES
    ]
    for name, scorer in zip(CUES, scorers, strict=True):
        (verdict,) = scorer.verdicts([(scorer.judge.conversation.sample, 0)])
        stated = json.loads(verdict.reply)[name]
        assert (verdict.score, verdict.rationale) == (stated["score"], stated["reason"].strip())
        assert verdict.served.endswith(")")
    assert [scorer.meter.used.requests for scorer in scorers] == [2, 0, 0, 0, 0]
