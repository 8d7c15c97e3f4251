"""Uploaded files, for readers that take paths."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import sep
from pathlib import Path, PureWindowsPath

from streamlit.runtime.uploaded_file_manager import UploadedFile

from xai_core import XaiError


@contextmanager
def on_disk(files: Sequence[UploadedFile]) -> Iterator[list[Path]]:
    with tempfile.TemporaryDirectory() as folder:
        # The browser chooses the name, so only its last part is used.
        paths = [Path(folder) / PureWindowsPath(file.name).name for file in files]
        try:
            for path, file in zip(paths, files, strict=True):
                path.write_bytes(file.getvalue())
        except OSError as error:
            raise XaiError(f"The upload cannot be kept: {error.strerror}.") from None
        try:
            yield paths
        except XaiError as error:
            raise XaiError(str(error).replace(folder + sep, "")) from None
