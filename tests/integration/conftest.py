"""Against the real outside programs, each on loopback. `make integration` installs them."""

import os
from pathlib import Path

import pytest

from tests.support.browser import chromium


@pytest.fixture(scope="session")
def tools():
    return Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "rubric-lens-integration")


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened
