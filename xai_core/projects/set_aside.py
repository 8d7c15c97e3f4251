"""Candidates who are kept out of sight while a scorer is revised."""

import hashlib
from collections.abc import Iterable

from sqlalchemy import select

from xai_core.base.errors import XaiError
from xai_core.base.names import one_named
from xai_core.projects.items import changing
from xai_core.store.tables import CandidateRow


def set_aside(project_id: int, who: float | Iterable[str]) -> None:
    """A share of the candidates, drawn by their ids alone, or those named. It replaces the last."""
    with changing(project_id) as session:
        rows = {
            r.key: r for r in session.scalars(select(CandidateRow).filter_by(project_id=project_id))
        }
        if isinstance(who, int | float):
            if not 0 <= who < 1:
                raise XaiError(
                    "Give a share from 0 to under 1, such as 0.3, or the candidates' ids."
                )
            drawn = sorted(rows, key=lambda key: hashlib.sha256(key.encode()).digest())
            chosen = set(drawn[: round(who * len(rows))])
        else:
            named = [who] if isinstance(who, str) else map(str, who)
            chosen = {
                key if key in rows else one_named(key, rows, "candidate").key for key in named
            }
        for key, row in rows.items():
            row.set_aside = key in chosen
