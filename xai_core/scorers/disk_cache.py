"""Paid results, written to disk as each arrives. It holds hashes and numbers, and no text."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xai_core.base.errors import Unavailable
from xai_core.base.home import data_folder
from xai_core.base.sqlite_faults import advice
from xai_core.text.response import Response, digest

# Format 1. `origin` is the hash of the response that a text was made from.
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS paid (key TEXT PRIMARY KEY, origin TEXT NOT NULL, value TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS paid_origin ON paid (origin);
PRAGMA user_version = 1;
"""


class DiskCache:
    def __init__(self) -> None:
        self.path = data_folder() / "paid-scores.sqlite"
        self._lock = threading.Lock()
        with self._connection() as connection:
            connection.executescript(_SCHEMA)

    @cached_property
    def _opened(self) -> sqlite3.Connection:
        return sqlite3.connect(self.path, timeout=30, check_same_thread=False)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._opened:
                yield self._opened
        except sqlite3.Error as error:
            raise Unavailable(
                f"The saved API results in {self.path} cannot be used ({error}), so no more are "
                f"bought. {advice(error, 'move it away')}"
            ) from None

    def read(self, keys: Sequence[str]) -> dict[str, str]:
        query = "SELECT key, value FROM paid WHERE key IN (SELECT value FROM json_each(?))"
        with self._connection() as connection:
            return dict(connection.execute(query, (json.dumps(keys),)))

    def write(self, key: str, value: str, origin: str = "") -> None:
        with self._connection() as connection:
            connection.execute("REPLACE INTO paid VALUES (?, ?, ?)", (key, origin, value))

    def get(self, keys: Sequence[str]) -> dict[str, NDArray[np.float64]]:
        return {key: np.array(json.loads(value)) for key, value in self.read(keys).items()}

    def put(self, key: str, outputs: NDArray[np.float64], origin: Response) -> None:
        self.write(key, json.dumps(outputs.tolist()), digest(origin))

    def erase(self, origins: Sequence[Response]) -> None:
        with self._connection() as connection:
            connection.executemany("DELETE FROM paid WHERE origin = ?", zip(map(digest, origins)))
        with self._connection() as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
