"""Tests between groups of results, as a table."""

from collections.abc import Callable

import pandas as pd

from xai_core.metrics.significance import LEVEL, SignificanceTests
from xai_core.views.drawing.blocks import Table, p_text


def tests_table(name: str, tests: SignificanceTests, title_of: Callable[[str], str]) -> Table:
    column = " and ".join(dict.fromkeys([tests.overall_name, tests.pair_name]))
    rows = {"Any difference": tests.overall}
    for (first, second), p in tests.pairs.items():
        rows[f"{title_of(first)} against {title_of(second)}"] = p
    data = pd.DataFrame.from_dict(rows, orient="index", columns=[column]).rename_axis("p-value")
    shown = data.map(lambda p: f"{p_text(p)} *" if p <= LEVEL else p_text(p))
    note = f"A star marks p ≤ {LEVEL}. Pairs carry Holm's correction."
    return Table(name, shown.reset_index(), data.reset_index(), note)
