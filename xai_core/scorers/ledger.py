"""An account of what is spent, which every thread and process that shares it adds to."""

import json
import sqlite3
import time
from pathlib import Path

from xai_core.base.home import data_folder
from xai_core.base.sqlite_file import SqliteFile

# As typed, so either may be missing.
Prices = tuple[float | None, ...]
# Format 1. `held` is what the calls under way could cost at most.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS account (
    id INTEGER PRIMARY KEY, requests INTEGER NOT NULL, cost REAL NOT NULL, cap REAL
);
INSERT OR IGNORE INTO account VALUES (1, 0, 0, 1.0);
CREATE TABLE IF NOT EXISTS held (
    id INTEGER PRIMARY KEY AUTOINCREMENT, cost REAL NOT NULL, until REAL NOT NULL
);
CREATE TABLE IF NOT EXISTS price (model TEXT PRIMARY KEY, value TEXT NOT NULL);
PRAGMA user_version = 1;
"""


class Ledger(SqliteFile):
    def __init__(self, path: Path | None = None) -> None:
        super().__init__(path, _SCHEMA, "The record of spending")

    @classmethod
    def of_dashboard(cls) -> "Ledger":
        return cls(data_folder() / "spending.sqlite")

    def spent(self) -> tuple[int, float]:
        """Calls and dollars."""
        with self._connection() as connection:
            _charge_abandoned(connection)
            requests, cost = connection.execute("SELECT requests, cost FROM account").fetchone()
            return requests, cost

    def start_again(self) -> None:
        with self._connection() as connection:
            connection.execute("UPDATE account SET requests = 0, cost = 0")

    def hold(self, most: float, cap: float | None, seconds: float) -> int | None:
        """Sets `most` aside, unless that could pass the cap."""
        with self._connection() as connection:
            _charge_abandoned(connection)
            query = "SELECT cost + (SELECT total(cost) FROM held) FROM account"
            if most and cap is not None and connection.execute(query).fetchone()[0] + most > cap:
                return None
            row = (most, time.time() + seconds)
            return connection.execute("INSERT INTO held VALUES (NULL, ?, ?)", row).lastrowid

    def settle(self, hold: int, requests: int, cost: float) -> None:
        with self._connection() as connection:
            # One that took too long has been charged in full.
            if connection.execute("DELETE FROM held WHERE id = ?", (hold,)).rowcount:
                change = "UPDATE account SET requests = requests + ?, cost = cost + ?"
                connection.execute(change, (requests, cost))

    def cap(self) -> float | None:
        with self._connection() as connection:
            cap: float | None = connection.execute("SELECT cap FROM account").fetchone()[0]
            return cap

    def set_cap(self, cap: float | None) -> None:
        with self._connection() as connection:
            connection.execute("UPDATE account SET cap = ?", (cap,))

    def price(self, model: str) -> Prices | None:
        with self._connection() as connection:
            row = connection.execute("SELECT value FROM price WHERE model = ?", (model,)).fetchone()
        typed = tuple(json.loads(row[0])) if row else ()
        return typed if any(price is not None for price in typed) else None

    def set_price(self, model: str, price: Prices) -> None:
        with self._connection() as connection:
            connection.execute("REPLACE INTO price VALUES (?, ?)", (model, json.dumps(price)))


def _charge_abandoned(connection: sqlite3.Connection) -> None:
    """A call whose process died may have been billed. This also takes the write lock."""
    gone = connection.execute("DELETE FROM held WHERE until < ? RETURNING cost", (time.time(),))
    if costs := [cost for (cost,) in gone]:
        change = "UPDATE account SET requests = requests + ?, cost = cost + ?"
        connection.execute(change, (len(costs), sum(costs)))
