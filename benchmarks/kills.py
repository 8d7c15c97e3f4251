"""Experts mark at once while the server is killed again and again. No acknowledged mark may go."""

import asyncio
import os
import sqlite3
import tempfile
from contextlib import closing

import numpy as np
import typer

from tests.support.browser import dashboard
from tests.support.highlighter import stored_marks
from tests.support.processes import free_port
from tests.support.projects import answers, invite, project_of
from tests.support.socket_expert import SocketExpert
from xai_core.base.home import data_folder
from xai_core.store.database import FILE_NAME

WORDS = [f"word{number}" for number in range(200)]


async def _until_killed(crowd: list[SocketExpert], rng: np.random.Generator) -> int:
    """Kills after a random number of receipts, and gives how many marks were then under way."""
    port = free_port()
    goal = sum(own.acknowledged for own in crowd) + rng.integers(1, len(crowd) // 2 + 2)
    with dashboard(data_folder(), port) as server:
        working = asyncio.gather(*(own.work(port, rng) for own in rng.permutation(crowd)))
        while sum(own.acknowledged for own in crowd) < goal and not working.done():
            await asyncio.sleep(0.01)
        server.kill()
    await working
    under_way = sum(own.is_waiting for own in crowd)
    for own in crowd:
        own.is_waiting = False
    return under_way


def main(experts: int = 100, kills: int = 100) -> None:
    marked, rng, under_way = project_of(answers(" ".join(WORDS))), np.random.default_rng(0), 0
    crowd = [SocketExpert(invite(*marked, f"Marker {number}")) for number in range(experts)]
    for _ in range(kills):
        under_way += asyncio.run(_until_killed(crowd, rng))
        with closing(sqlite3.connect(data_folder() / FILE_NAME)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        for own in crowd:
            assert set(WORDS[: own.acknowledged]) <= set(stored_marks(own.token)), "One is lost"
    waits = [wait for own in crowd for wait in own.waits]
    print(
        f"{experts} experts, {kills} kills with {under_way} marks under way: all {len(waits)} "
        f"acknowledged marks kept, at least {min(own.acknowledged for own in crowd)} each. A "
        f"receipt took {np.median(waits):.1f} s (worst {max(waits):.1f})."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["RUBRIC_LENS_HOME"]:
        typer.run(main)
