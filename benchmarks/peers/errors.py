"""Squared error in Shapley values at equal calls."""

import numpy as np
import pandas as pd

from benchmarks.peers import cases, estimators, games
from benchmarks.peers.reference import Reference, long_run
from tests.support.games import shapley_by_definition

PEERS = {
    "Captum": estimators.captum_sampling,
    "shap": estimators.shap_kernel,
    "shap, l1_reg=0": estimators.shap_kernel_unpruned,
}
_EXACT_SEEDS, _LONG_SEEDS = 100, 3
_LONG_GAMES = (
    (cases.ENCODER, "", cases.FIFTY_WORDS),
    (cases.CLASSIFIER, "", cases.FIFTY_WORDS),
    (cases.ENCODER, ", held out", cases.FIFTY_HELD_OUT),
)


def _games(exact_only: bool):
    for name, table in games.exact_tables().items():
        yield name, games.table_game(table), Reference(shapley_by_definition(table)), _EXACT_SEEDS
    for model, note, text in () if exact_only else _LONG_GAMES:
        play = games.word_game(model, text)
        yield model + note, play, long_run(play, 50, 8_000), _LONG_SEEDS


def errors(exact_only: bool = False) -> None:
    rows = []
    for name, play, truth, seeds in _games(exact_only):
        for each in (8, 16):
            units = len(truth.values)
            found = {
                side: np.array([run(play, units, each * units, seed) for seed in range(seeds)])
                for side, run in {"ours": estimators.ours, **PEERS}.items()
            }
            ours, of_mean = map(truth.error_of, (found["ours"], found["ours"].mean(axis=0)))
            rows.append(
                {"game": name.split("/")[-1], "words": units, "calls a word": each}
                | {"ours / signal": ours / truth.signal}
                | {"bias / ours": of_mean / ours if seeds == _EXACT_SEEDS else np.nan}
                | {f"ours / {peer}": ours / truth.error_of(found[peer]) for peer in PEERS}
            )
    print(pd.DataFrame(rows).round(3).to_string(index=False))
