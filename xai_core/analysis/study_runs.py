"""Grouping a study's results for tests. A trained scorer is one observation."""

import pandas as pd

from xai_core.base.errors import XaiError
from xai_core.metrics.significance import Tests, independent_tests, paired_tests

BINS = ("Low resource", "High resource")


def by_run(table: pd.DataFrame, measure: str, factor: str) -> pd.DataFrame:
    """Unless methods are what is compared, a scorer's methods are averaged."""
    keys = list(dict.fromkeys(["run", "size", factor]))
    return table.groupby(keys, sort=False, as_index=False)[measure].mean()


def in_bin(runs: pd.DataFrame, name: str) -> pd.DataFrame:
    """The two smallest sizes, or the two largest."""
    sizes = sorted(set(runs["size"]))
    if name == BINS[1] and len(sizes) < 4:
        raise XaiError(
            f"Not tested: this bin needs four training sizes, and there are {len(sizes)}."
        )
    return runs[runs["size"].isin(sizes[:2] if name == BINS[0] else sizes[-2:])]


def tests_of(runs: pd.DataFrame, measure: str, factor: str) -> Tests:
    """Methods explain the same trained scorers, so they are paired."""
    if factor == "method":
        table = runs.pivot(index="run", columns=factor, values=measure)
        return paired_tests(
            {str(name): table[name].to_numpy(float) for name in runs[factor].unique()}
        )
    grouped = runs.groupby(factor, sort=False)[measure]
    return independent_tests({str(name): values.to_numpy(float) for name, values in grouped})
