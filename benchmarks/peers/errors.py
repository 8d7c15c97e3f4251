"""Squared error in Shapley values at equal calls."""

import numpy as np
import pandas as pd

from benchmarks.peers import cases, estimators, games
from tests.games import shapley_by_definition

PEERS = {
    "Captum": estimators.captum_sampling,
    "shap": estimators.shap_kernel,
    "shap, l1_reg=0": estimators.shap_kernel_unpruned,
}
_EXACT_SEEDS, _LONG_SEEDS, _REFERENCE_CALLS = 100, 3, 8_000


def _games(exact_only: bool):
    for name, table in games.exact_tables().items():
        yield name, games.table_game(table), shapley_by_definition(table), _EXACT_SEEDS
    for model in () if exact_only else (cases.ENCODER, cases.CLASSIFIER):
        play = games.word_game(model, cases.FIFTY_WORDS)
        # At this many calls our surrogate is off, so the reference shares no bias with it.
        yield model, play, estimators.ours(play, 50, _REFERENCE_CALLS, seed=99), _LONG_SEEDS


def errors(exact_only: bool = False) -> None:
    rows = []
    for name, play, truth, seeds in _games(exact_only):
        for each in (8, 16):
            units = len(truth)
            missed = {
                side: np.array([run(play, units, each * units, s) for s in range(seeds)]) - truth
                for side, run in {"ours": estimators.ours, **PEERS}.items()
            }
            ours = np.mean(missed["ours"] ** 2)
            bias = np.mean(missed["ours"].mean(axis=0) ** 2) / ours
            rows.append(
                {"game": name.split("/")[-1], "words": units, "calls a word": each}
                | {"ours / signal": ours / np.mean(truth**2)}
                | {"bias / ours": bias if seeds == _EXACT_SEEDS else np.nan}
                | {f"ours / {peer}": ours / np.mean(missed[peer] ** 2) for peer in PEERS}
            )
    print(pd.DataFrame(rows).round(3).to_string(index=False))
