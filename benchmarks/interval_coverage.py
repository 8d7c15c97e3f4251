"""How often 95% intervals hold the exact Shapley value, and how wide they are."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import typer

from benchmarks.scoring_quality import PUBLIC_DATA
from tests.support.games import shapley_by_definition, table_scorer
from xai_core import explain


def main(game: Path = PUBLIC_DATA / "games/service.json", seeds: int = 200) -> None:
    stored = json.loads(game.read_text(encoding="utf-8"))
    text, scorer = " ".join(stored["words"]), table_scorer(stored["scores"], stored["words"])
    exact = shapley_by_definition(stored["scores"])
    rows = []
    for method in ("kernel_shap", "shapley_sampling"):
        for budget in (48, 96, 192, 400):
            runs = [explain(text, scorer, method, "word", budget, seed) for seed in range(seeds)]
            errors = np.array([e.values - exact for e in runs])
            margins = np.array([e.margins for e in runs])
            covered = (np.abs(errors) <= margins).mean()
            rows.append((method, budget, covered, 2 * margins.mean(), (errors**2).mean() ** 0.5))
    columns = ["method", "budget", "coverage", "width", "rms error"]
    print(pd.DataFrame(rows, columns=columns).round(3).to_string(index=False))


if __name__ == "__main__":
    typer.run(main)
