"""Sentence values of real-length answers that nothing was tuned on, against Captum and shap."""

from functools import partial

import numpy as np

from benchmarks.peers import cases, games
from benchmarks.peers.estimators import captum_sampling, ours, shap_kernel_unpruned
from benchmarks.peers.plain_model import PlainModel, timed
from benchmarks.peers.reference import long_run
from benchmarks.scoring_quality import items
from xai_core import Rubric, explain, load_scorer

# Captum's default.
_ORDERS = 25
_REFERENCE_CALLS, _SEEDS = 600, 3


def _by_criteria(rubric: Rubric, text: str) -> float:
    scorer = load_scorer(rubric, kind="criteria")
    scorer.score(["A first call is slower than the rest."])
    e, seconds = timed(partial(explain, text, scorer))
    print(f"  criteria scorer, {len(text.split())} words, exact {e.exact}: {seconds:.1f} s")
    return seconds


def race(answers: int = 2) -> None:
    """Every side is really run. Only the time that Captum would need for our error is projected."""
    for item in items("held_out")[:answers]:
        rubric, text = Rubric.from_text(item["rubric"], question=item["question"]), item["long"]
        scorer = load_scorer(rubric, cases.DEFAULT)
        e, seconds = timed(partial(explain, text, scorer, unit="sentence"))
        units, plain = len(e.spans), PlainModel(scorer, e.texts)
        print(f"{item['name']}: {units} sentences, {e.calls} calls, {seconds:.0f} s", flush=True)
        quick = _by_criteria(rubric, text)
        print(f"  that is {quick / seconds:.3f} of the statement judge's time")
        if "longest" in item:
            print(f"  that is {_by_criteria(rubric, item['longest']) / quick:.1f} times as long")

        whole = np.ones((1, units), bool)
        assert abs(plain.play(whole)[0] - e.score) < 0.06, "The sides score differently"
        orders, took = timed(
            lambda p=plain, n=units: [captum_sampling(p.play, n, n, s, 1) for s in range(_ORDERS)]
        )
        batched = timed(partial(captum_sampling, plain.play, units, 2 * units, 0))[1] / 2
        by_shap, shap_took = timed(
            partial(shap_kernel_unpruned, _in_batches(plain), units, e.calls, 0)
        )

        play = games.stored_play(f"race {item['name']}", lambda own=scorer: own, e.texts)
        truth = long_run(play, units, _REFERENCE_CALLS)
        error = truth.error_of(np.array([ours(play, units, e.calls, s) for s in range(_SEEDS)]))
        needed = np.var(orders, axis=0, ddof=1).mean() / error
        print(
            f"  squared error, as a share of the signal: ours {error / truth.signal:.2%}, "
            f"the reference's {truth.variance / truth.signal:.2%}\n"
            f"  Captum, {_ORDERS} orders: {took:.0f} s, "
            f"{truth.error_of(np.mean(orders, axis=0)) / truth.signal:.2%}. For our error it "
            f"needs {needed:.0f} orders: {needed * took / _ORDERS / seconds:.1f} times our time "
            f"as documented, {needed * batched / seconds:.1f} batched\n"
            f"  shap, equal calls: {shap_took:.0f} s, {truth.error_of(by_shap) / truth.signal:.2%}",
            flush=True,
        )


def _in_batches(plain: PlainModel) -> cases.Play:
    return lambda masks: np.concatenate(
        [plain.play(masks[n : n + 8]) for n in range(0, len(masks), 8)]
    )
