"""Removing a trained model's files along with the last scorer that uses it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import select

from xai_core.base.errors import XaiError
from xai_core.scorers.trained import record_of, trained_models
from xai_core.store.database import reading
from xai_core.store.tables import ScorerRow


@contextmanager
def removing_unused_models() -> Iterator[None]:
    """Around a deletion: a model trained here goes if it leaves no scorer that needs it."""
    needed_before = _needed_models()
    yield
    for folder in needed_before - _needed_models():
        try:
            shutil.rmtree(folder)
        except OSError as error:
            raise XaiError(
                f"The scorer is deleted, but its trained model could not be ({error.strerror}). "
                f"Remove the folder {folder} yourself."
            ) from None


def _needed_models() -> set[Path]:
    """The folders of those that any project's scorer uses, and of those that they build on."""
    trained = {Path(model).resolve(): Path(model) for model in trained_models()}
    with reading() as session:
        waiting = [settings.model for settings in session.scalars(select(ScorerRow.settings))]
    needed: set[Path] = set()
    while waiting:
        folder = trained.get(Path(waiting.pop()).expanduser().resolve())
        # A link leads to a model that is kept elsewhere, and is not ours to remove.
        if folder is None or folder in needed or folder.is_symlink():
            continue
        needed.add(folder)
        if record := record_of(str(folder)):
            waiting.append(record.base_model)
    return needed
