"""What to tell a user when SQLite fails. Only damage calls for giving up a file."""

import sqlite3

_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def advice(error: BaseException | None, if_damaged: str) -> str:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in _BUSY:
        return "Another program is using it, and it is unharmed. Close that or wait, and try again."
    if code in _DAMAGED:
        return f"The file is damaged: {if_damaged}."
    return "Free some disk space, check that its folder can be written to, and try again."
