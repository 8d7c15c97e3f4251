"""The owner's passphrase, and the passes that keep a browser signed in."""

import hashlib
import hmac
import os
import secrets
import threading
import time
import unicodedata

from sqlalchemy import delete

from xai_core.base.errors import XaiError
from xai_core.store.database import reading, writing
from xai_core.store.tables import SettingRow

VARIABLE = "RUBRIC_LENS_PASSPHRASE"
SHORTEST = 10
PASS_SECONDS = 12 * 3600
_FREE_TRIES = 3
_LONGEST_WAIT = 60


class PassphraseGate:
    """Wrong tries are counted for the whole server, since behind a proxy all look alike."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._wrong = 0
        self._opens = 0.0

    def enter(self, typed: str, browser: str = "") -> str:
        with self._lock:
            if (wait := self._opens - time.monotonic()) > 0:
                raise XaiError(f"Too many wrong tries. Wait {int(wait) + 1} s, then try again.")
            if _matches(typed):
                self._wrong = 0
                return new_pass(browser)
            self._wrong += 1
            if self._wrong >= _FREE_TRIES:
                pause = min(_LONGEST_WAIT, 2 ** (1 + self._wrong - _FREE_TRIES))
                self._opens = time.monotonic() + pause
            raise XaiError("That is not the passphrase.")


def _setting(name: str) -> str | None:
    with reading() as session:
        row = session.get(SettingRow, name)
        return row.value if row else None


def _hashed(passphrase: str, salt: str) -> str:
    typed = unicodedata.normalize("NFKC", passphrase).encode()
    return f"{salt}:{hashlib.scrypt(typed, salt=salt.encode(), n=2**14, r=8, p=5).hex()}"


def set_passphrase(passphrase: str) -> None:
    """Every browser that was signed in must sign in again."""
    if len(passphrase) < SHORTEST:
        raise XaiError(
            f"The passphrase needs at least {SHORTEST} characters. Three or four words do well."
        )
    with writing() as session:
        session.merge(
            SettingRow(name="passphrase", value=_hashed(passphrase, secrets.token_hex(16)))
        )


def remove_passphrase() -> None:
    with writing() as session:
        session.execute(delete(SettingRow).filter_by(name="passphrase"))


def adopt_from_environment() -> None:
    wanted = os.environ.get(VARIABLE)
    if wanted and not _matches(wanted):
        set_passphrase(wanted)


def has_passphrase() -> bool:
    return _setting("passphrase") is not None


def _matches(typed: str) -> bool:
    saved = _setting("passphrase")
    return saved is not None and hmac.compare_digest(saved, _hashed(typed, saved.split(":")[0]))


def _signed(claim: str) -> str:
    key = (_setting("passphrase") or secrets.token_hex()).encode()
    return f"{claim}.{hmac.digest(key, claim.encode(), 'sha256').hex()}"


def new_pass(browser: str = "") -> str:
    """`browser` is a number that all its tabs share, in hex."""
    return _signed(f"{time.time_ns()}-{browser}")


def browser_of(shown: str) -> str:
    return shown.partition(".")[0].partition("-")[2]


def is_valid_pass(shown: str) -> bool:
    claim = shown.partition(".")[0]
    if not hmac.compare_digest(shown.encode(), _signed(claim).encode()):
        return False
    issued = int(claim.partition("-")[0]) / 1e9
    return time.time() < issued + PASS_SECONDS and not has_signed_out(browser_of(shown), issued)


def sign_out(who: str) -> None:
    """Ends every login so far of a browser, or of an e-mail address."""
    with writing() as session:
        session.merge(SettingRow(name=f"signed out {who.casefold()}", value=str(time.time())))


def has_signed_out(who: str, since: float) -> bool:
    return float(_setting(f"signed out {who.casefold()}") or "-inf") >= since
