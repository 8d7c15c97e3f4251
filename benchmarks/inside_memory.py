"""Peak memory and completeness of a method that looks inside, on a long response."""

import resource
import time

import numpy as np
import typer

from benchmarks.peers.cases import FIFTY_WORDS, RUBRIC
from benchmarks.scoring_quality import lengthened
from xai_core import explain, load_scorer


def main(method: str, words: int = 300, budget: int = 32, model: str | None = None) -> None:
    scorer = load_scorer(RUBRIC, model)
    text = lengthened(FIFTY_WORDS, np.random.default_rng(0), words)
    began = time.perf_counter()
    e = explain(text, scorer, method, "word", budget)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{method}, {len(e.spans)} words, {e.calls} calls, {time.perf_counter() - began:.0f} s")
    print(f"peak {peak:.2f} GiB", e.details)


if __name__ == "__main__":
    typer.run(main)
