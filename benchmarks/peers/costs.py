"""What our own code costs: arithmetic put to use, overhead, and growth with length."""

import resource

import numpy as np
import torch

from benchmarks.peers import cases
from benchmarks.peers.plain_model import timed
from benchmarks.scoring_quality import BACKGROUND, items
from tests.games import text_of
from xai_core import explain


def _machine_rate(precision: str) -> float:
    square = torch.randn(2048, 2048).to(getattr(torch, precision))
    return 2 * 2048**3 / min(timed(lambda: square @ square)[1] for _ in range(10))


def arithmetic() -> None:
    """Only the linear layers' products on real tokens count as useful."""
    for model in (cases.DEFAULT, cases.DECODER):
        scorer, words = cases.scorer_for(model), cases.FIFTY_WORDS.split()
        network, tokens = scorer._model, []
        body = network.get_encoder() if network.config.is_encoder_decoder else network.base_model

        def count(module, arguments, named, tokens=tokens) -> None:
            mask, ids = named["attention_mask"], named["input_ids"]
            tokens.append(int(mask.sum()) if mask.shape == ids.shape else ids.numel())

        masks = np.random.default_rng(0).random((4 + 48, len(words))) < 0.5
        texts = [cases.kept(words, mask) for mask in masks]
        scorer.score(texts[:4])
        with body.register_forward_pre_hook(count, with_kwargs=True):
            _, seconds = timed(lambda scorer=scorer, texts=texts: scorer.score(texts[4:]))
        weights = sum(m.weight.numel() for m in body.modules() if isinstance(m, torch.nn.Linear))
        used, most = 2 * weights * sum(tokens) / seconds, _machine_rate(scorer.info.precision)
        print(f"{model}: {used / 1e9:.0f} of {most / 1e9:.0f} GFLOP/s, {used / most:.0%}")


def overhead() -> None:
    explain(text_of(20), lambda texts: list(map(len, texts)))  # so that imports are not timed
    e, seconds = timed(
        lambda: explain(
            text_of(500), lambda texts: list(map(len, texts)), "kernel_shap", "word", 4000
        )
    )
    print(f"{len(e.values)} words, {e.calls} calls, a scorer that costs nothing: {seconds:.2f} s")


def length() -> None:
    scorer, answers = cases.scorer_for(cases.DEFAULT), items("test")[0]["answers"]
    words = " ".join([cases.FIFTY_WORDS, *BACKGROUND, *(text for _, text in answers)] * 2).split()
    took = []
    for count in (60, 600):
        e, seconds = timed(lambda count=count: explain(" ".join(words[:count]), scorer))
        took.append(seconds)
        error = np.mean(np.square(e.stderr)) / np.mean(np.square(e.values))
        print(
            f"{count} words, {len(e.values)} {e.unit}s, {e.calls} calls, {seconds:.0f} s, "
            f"squared standard error {error:.1%} of the signal",
            flush=True,
        )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"ratio {took[1] / took[0]:.1f}, peak memory {peak:.2f} GiB")
