import os
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import tiny_models
from xai_core import Rubric, XaiError
from xai_core.scorers.hub import model_folder
from xai_core.scorers.local.runtime import precision
from xai_core.scorers.memory import release_idle_models

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parents[1]
RUBRIC = "5 = Listens to the customer and fixes the problem.\n1 = Ignores the customer."
RESPONSE = "She was upset so I listened, apologised, replaced it and followed up."
AWKWARD = (
    "I  said “fine” 😀\n\n你好 שלום <script>alert(1)</script> $5 to $10 {braces} {response} "
    "</s> <|im_end|> [SEP] **bold** :red[x] é"
)


def missing(reason):
    """What is optional on a laptop is required in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    monkeypatch.setenv("RUBRIC_LENS_HOME", str(tmp_path / "home"))
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "AZURE_OPENAI_ENDPOINT"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def same_precision_on_every_processor(monkeypatch):
    monkeypatch.setattr(precision, "has_fast_bfloat16", lambda device: False)


@pytest.fixture(autouse=True)
def real_models_are_let_go(request):
    yield
    if request.node.get_closest_marker("real_model"):
        release_idle_models()


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return cache(lambda name: tiny_models.save(name, tmp_path_factory.mktemp(name)))


@pytest.fixture(scope="session")
def real_model():
    def fetched(name):
        try:
            model_folder(name)
        except XaiError as error:
            missing(str(error))
        return name

    return fetched


@pytest.fixture
def rubric():
    return Rubric.from_text(RUBRIC, question="Tell me about a time a customer was upset.")


@pytest.fixture(scope="session")
def public_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("The public data sets are not beside this checkout.")
    return folder
