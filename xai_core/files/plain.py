"""Bytes and text from a path."""

from pathlib import Path

from charset_normalizer import from_bytes

from xai_core.base import limits
from xai_core.base.errors import XaiError

# What Excel, Notepad and Word save as. Wider guessing misreads short Western texts.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_bytes(path: str | Path) -> bytes:
    try:
        size = Path(path).stat().st_size
        limits.refuse_above(limits.FILE_BYTES, size, f"bytes in {path}", "Split the file.")
        return Path(path).read_bytes()
    except OSError as error:
        raise XaiError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def read_text(path: str | Path) -> str:
    decoded = from_bytes(read_bytes(path), cp_isolation=_ENCODINGS, threshold=0.5).best()
    if decoded is None:
        raise XaiError(f"{path} is not plain text. Save it as text, in UTF-8.")
    return str(decoded).replace("\r\n", "\n").replace("\r", "\n")
