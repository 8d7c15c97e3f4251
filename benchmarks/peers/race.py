"""Time to the same error in the Shapley values of 50 words, against Captum's sampling."""

import time
from functools import partial
from pathlib import Path

import numpy as np
from captum.attr import ShapleyValueSampling

from benchmarks.peers import cases, games
from benchmarks.peers.estimators import captum_sampling, on_text
from benchmarks.peers.plain_model import PlainModel, timed
from benchmarks.peers.reference import long_run
from tests.support.games import text_of
from xai_core import explain
from xai_core.scorers.function import as_scorer

_WORDS = cases.FIFTY_WORDS.split()
_CALLS, _ORDERS = 400, 10
_SEEDS = {cases.DECODER: 4, cases.DEFAULT: 8}


def _our_path(text: str, scorer, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The seconds and the values, at each point of a run from when it has intervals."""
    began, path = time.perf_counter(), []

    def listen(progress) -> None:
        if progress.partial and (so_far := progress.partial()).stderr:
            path.append((time.perf_counter() - began, so_far.values))

    e = explain(text, scorer, "kernel_shap", "word", _CALLS, seed, on_progress=listen)
    path[-1] = (time.perf_counter() - began, e.values)
    return tuple(map(np.array, zip(*path, strict=True)))


def _times(scorer) -> tuple[np.ndarray, dict[str, float], np.ndarray]:
    """Our seconds, Captum's for one order of the words in each set-up, and some orders' values."""
    plain, units = PlainModel(scorer, _WORDS), len(_WORDS)
    tuned = partial(plain.play, reduced=scorer.info.precision == "bfloat16")

    def through_ours(masks: np.ndarray) -> np.ndarray:
        return scorer.score([cases.kept(_WORDS, mask) for mask in masks])

    def as_documented() -> None:
        if plain.is_decoder:
            plain.llm_attribution(ShapleyValueSampling, n_samples=1)
        else:
            captum_sampling(plain.play, units, units, 0, batch=1)

    whole = np.ones((1, units), bool)
    rounding = 0.06 if scorer.info.precision == "bfloat16" else 0.02
    assert abs(plain.play(whole) - through_ours(whole))[0] < rounding, "The sides score differently"
    # A shared machine's speed drifts, so the peer is timed on either side of our run.
    before = timed(as_documented)[1]
    ours, _ = _our_path(cases.FIFTY_WORDS, scorer, 0)
    paces = {
        "as documented": (before + timed(as_documented)[1]) / 2,
        "batched": timed(lambda: captum_sampling(tuned, units, units, 0, batch=10))[1],
    }
    orders, seconds = timed(
        lambda: [captum_sampling(through_ours, units, units, seed) for seed in range(_ORDERS)]
    )
    return ours, paces | {"calling our scorer": seconds / _ORDERS}, np.array(orders)


def _our_values(model: str, stride: int, seed: int) -> np.ndarray:
    """Along the same run as the timed one, from stored scores."""
    stored = as_scorer(on_text(games.word_game(model, cases.FIFTY_WORDS), len(_WORDS)))
    stored.stride = stride
    return _our_path(text_of(len(_WORDS)), stored, seed)[1]


def race(plot: Path | None = None) -> None:
    curves = {}
    for model, seeds in _SEEDS.items():
        scorer = cases.scorer_for(model)
        seconds, paces, orders = _times(scorer)
        runs = [_our_values(model, scorer.stride, seed) for seed in range(seeds)]
        truth = long_run(model)
        signal, ours = truth.signal, np.array([*map(truth.error_of, np.stack(runs, axis=1))])
        one_order = orders.var(axis=0, ddof=1).mean()
        needed = one_order / ours[-1]
        print(
            f"{model}, {scorer.info.precision}: ours {_CALLS} calls in {seconds[-1]:.0f} s, "
            f"squared error {ours[-1] / signal:.1%} of the signal. "
            f"Captum needs {needed:.0f} orders; at equal calls our error is "
            f"{_CALLS / len(_WORDS) / needed:.2f} of its. "
            f"The reference's is {truth.variance / signal:.1%}."
        )
        curves[model] = {"Rubric Lens": (seconds, ours / signal)}
        for name, pace in paces.items():
            sooner = pace * needed / seconds[-1]
            print(f"  {name}: {pace:.1f} s an order, {sooner:.1f} times ours", flush=True)
            counts = np.array([2, needed])
            curves[model][f"Captum, {name}"] = (pace * counts, one_order / counts / signal)
    if plot:
        _draw(curves, plot)


def _draw(curves: dict, path: Path) -> None:
    from matplotlib import pyplot, ticker

    figure, panels = pyplot.subplots(1, 2, figsize=(10, 4), layout="constrained")
    for panel, (model, lines) in zip(panels, curves.items(), strict=True):
        for (name, line), style in zip(lines.items(), ("o-", "--", "-.", ":"), strict=True):
            panel.loglog(*line, style, label=name, markersize=3)
        panel.set(title=model, xlabel="Seconds", ylabel="Squared error, as a share of the signal")
        for axis, label in ((panel.xaxis, "{x:,.0f}"), (panel.yaxis, "{x:.0%}")):
            axis.set_major_locator(ticker.LogLocator(subs=(1, 3)))
            axis.set_major_formatter(label)
            axis.set_minor_locator(ticker.NullLocator())
        panel.grid(alpha=0.3)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, dpi=110)
