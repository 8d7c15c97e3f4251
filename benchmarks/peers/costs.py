"""What our own code costs: arithmetic put to use, overhead, and growth with length."""

import resource
from functools import partial
from zlib import crc32

import numpy as np
import torch

from benchmarks.peers import cases
from benchmarks.peers.plain_model import timed
from benchmarks.scoring_quality import BACKGROUND, items
from tests.support.games import text_of
from xai_core import explain


def _machine_rate(precision: str) -> float:
    square = torch.randn(2048, 2048).to(getattr(torch, precision))
    product = square @ square
    _, seconds = timed(lambda: [torch.mm(square, square, out=product) for _ in range(8)])
    return 8 * 2 * 2048**3 / seconds


def _useful_rate(scorer, texts: list[str]) -> float:
    """Only the linear layers' products on real tokens count, and a shared prefix counts once."""
    network, tokens = scorer._model, []
    body = network.get_encoder() if network.config.is_encoder_decoder else network.base_model
    padding = network.config.pad_token_id if network.config.is_encoder_decoder else -1

    def count(module, arguments) -> None:
        tokens.append(int((arguments[0] != padding).sum()))

    with body.embed_tokens.register_forward_pre_hook(count):
        _, seconds = timed(lambda: scorer.score(texts))
    weights = sum(m.weight.numel() for m in body.modules() if isinstance(m, torch.nn.Linear))
    return 2 * weights * sum(tokens) / seconds


def arithmetic(batches: int = 12, precision: str = "auto") -> None:
    """A shared machine's speed drifts, so its rate is measured before and after every batch."""
    for model in (cases.DEFAULT, cases.DECODER):
        scorer, words = cases.scorer_for(model, precision), cases.FIFTY_WORDS.split()
        masks = np.random.default_rng(0).random((1 + batches, scorer.stride, len(words))) < 0.5
        used, machine = [], []
        for batch in masks:
            used.append(_useful_rate(scorer, [cases.kept(words, mask) for mask in batch]))
            machine.append(_machine_rate(scorer.info.precision))
        shares = np.array(used[1:]) / np.convolve(machine, [0.5, 0.5], "valid")
        print(
            f"{model}, {scorer.info.precision}: "
            f"{np.mean(used[1:]) / 1e9:.0f} of {np.mean(machine) / 1e9:.0f} GFLOP/s, "
            f"{shares.mean():.0%} (batches from {shares.min():.0%} to {shares.max():.0%})"
        )


def overhead() -> None:
    """The smaller two are a usual run and the largest that is balanced and learned."""
    run = partial(
        explain, scorer=lambda texts: list(map(crc32, map(str.encode, texts))), unit="word"
    )
    run(text_of(20))  # so that imports are not timed
    for words, calls in ((500, 4000), (50, 500), (150, 1200)):
        e, seconds = timed(partial(run, text_of(words), budget=calls))
        print(f"{words} words, {e.calls} calls, a scorer that costs nothing: {seconds:.2f} s")


def length(calls: int | None = None) -> None:
    """`calls` replaces the default budget of the long response."""
    scorer, answers = cases.scorer_for(cases.DEFAULT), items("test")[0]["answers"]
    words = " ".join([cases.FIFTY_WORDS, *BACKGROUND, *(text for _, text in answers)] * 2).split()
    took = []
    for count, budget in ((60, None), (600, calls)):
        e, seconds = timed(partial(explain, " ".join(words[:count]), scorer, budget=budget))
        took.append(seconds)
        error = np.mean(np.square(e.stderr)) / np.mean(np.square(e.values))
        print(
            f"{count} words, {len(e.values)} {e.unit}s, {e.calls} calls, {seconds:.0f} s, "
            f"squared standard error {error:.1%} of the signal",
            flush=True,
        )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"ratio {took[1] / took[0]:.1f}, peak memory {peak:.2f} GiB")
