"""Where this installation keeps its data, is reached and runs its jobs."""

import os
from pathlib import Path

from platformdirs import user_data_path

from xai_core.base.errors import XaiError

PUBLIC_URL_VARIABLE = "RUBRIC_LENS_PUBLIC_URL"
SCHEDULER_VARIABLE = "RUBRIC_LENS_SCHEDULER"


def data_folder() -> Path:
    folder = Path(os.environ.get("RUBRIC_LENS_HOME") or user_data_path("rubric-lens", False))
    try:
        folder.expanduser().mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise XaiError(
            f"Cannot use {folder} for data: {error.strerror}. Set RUBRIC_LENS_HOME to another."
        ) from None
    return folder.expanduser()


def trained_folder() -> Path:
    return data_folder() / "models"
