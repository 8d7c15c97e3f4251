"""Bytes and text from a path."""

import io
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TypeVar

import webencodings

from xai_core.base import limits
from xai_core.base.errors import XaiError
from xai_core.files.older_encodings import NotUtf8, decoded

# That of every file which is not in UTF-8, or each one's by its name.
Encodings = str | Mapping[str, str] | None
Read = TypeVar("Read")
_RECORDINGS = frozenset(
    ".aac .aiff .amr .avi .flac .m4a .mkv .mov .mp3 .mp4 .mpeg .ogg .opus .wav .webm .wma".split()
)


def read_bytes(path: str | Path) -> bytes:
    try:
        size = Path(path).stat().st_size
        limits.refuse_above(limits.FILE_BYTES, size, f"bytes in {path}", "Split the file.")
        return Path(path).read_bytes()
    except OSError as error:
        raise XaiError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def read_packed(path: Path) -> bytes:
    """Of a file that may be a zip, as workbooks and Word files are."""
    content = read_bytes(path)
    with suppress(zipfile.BadZipFile, NotImplementedError, ValueError):
        size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
        what = f"bytes in {path} once unpacked"
        limits.refuse_above(limits.UNPACKED_BYTES, size, what, "Split it, or save it as CSV.")
    return content


@contextmanager
def unpacked(paths: Sequence[Path], encodings: Encodings = None) -> Iterator[list[Path]]:
    """The paths, with each zip's files in its place, and a copy in UTF-8 of each that is not."""
    with tempfile.TemporaryDirectory() as name:
        folders = (Path(name, str(number)) for number in count())
        try:
            files = []
            for path in paths:
                is_zip = path.suffix.lower() == ".zip"
                files += _extracted(path, next(folders)) if is_zip else [path]
            yield [_in_utf8(file, encodings, next(folders)) for file in files]
        except XaiError as error:
            error.args = (re.sub(rf"{re.escape(name)}.\d+.", "", str(error)),)
            raise


def read_in(encoding: str | None, path: Path, read: Callable[[Path], Read]) -> Read:
    """What `read` gives for one file, which may be in an older encoding."""
    with tempfile.TemporaryDirectory() as name:
        return read(_in_utf8(path, encoding, Path(name, "copy")))


def _in_utf8(path: Path, encodings: Encodings, folder: Path) -> Path:
    encoding = encodings.get(path.name) if isinstance(encodings, Mapping) else encodings
    if not encoding or path.suffix.lower() == ".pdf":
        return path
    try:
        read_text(path)
    except NotUtf8:
        folder.mkdir()
        (folder / path.name).write_bytes(decoded(read_bytes(path), encoding, path).encode())
        return folder / path.name
    except XaiError:
        # It is no text, as a workbook is not. Its own reader says if anything is wrong.
        return path
    return path


def _extracted(path: Path, folder: Path) -> list[Path]:
    content = io.BytesIO(read_packed(path))
    try:
        zipfile.ZipFile(content).extractall(folder)
    # A damaged or locked archive fails in a dozen ways.
    except Exception as error:
        raise XaiError(f"{path} cannot be unpacked ({error}). Unpack it yourself.") from None
    # macOS and Word leave hidden files of their own.
    files = [f for f in sorted(folder.rglob("*")) if f.is_file() and f.name[0] not in ".~"]
    if not files:
        raise XaiError(f"{path} is empty.")
    return files


def read_text(path: str | Path) -> str:
    """UTF-8, or what a byte-order mark declares."""
    if Path(path).suffix.lower() in _RECORDINGS:
        raise XaiError(
            f"{path} is a recording, and only text can be scored. Have it transcribed, and bring "
            "the transcript: WebVTT, SubRip, Word, plain text or the tool's JSON."
        )
    content = read_bytes(path)
    not_text = f"{path} is not plain text. Save it as text, in UTF-8."
    try:
        text: str = webencodings.decode(content, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        raise (XaiError(not_text) if b"\0" in content else NotUtf8(Path(path), error)) from None
    if "\0" in text:
        raise XaiError(not_text)
    return text.replace("\r\n", "\n").replace("\r", "\n")
