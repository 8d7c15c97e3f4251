"""The main job in Chromium, against a real server and the keyless scorers."""

import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.conftest import AWKWARD
from tests.support.browser import (
    chromium,
    dashboard,
    fill,
    new_page,
    pick,
    press,
    settle,
    show,
    unfold,
)
from xai_core import Explanation
from xai_core.scorers.settings import DEFAULT_MODEL

pytestmark = pytest.mark.real_model


@pytest.fixture(scope="module")
def page(real_model, tmp_path_factory):
    real_model("google/flan-t5-base")
    real_model(DEFAULT_MODEL)
    home = tmp_path_factory.mktemp("server")
    # Room for one model at a time lowers the suite's peak memory.
    with chromium() as browser, dashboard(home, RUBRIC_LENS_MODEL_GB="1") as server:
        page = new_page(browser)
        page.home, page.requested = home, []
        page.on("request", lambda request: page.requested.append(request.url))
        page.goto(f"{server.address}/explain")
        yield page


def explain(page, response):
    fill(page, "Answer", response)
    fill(page, "Rubric", "5 = Fixes the problem.\n1 = Does not.")
    expect(page.get_by_text("It is scored by")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Explain", exact=True).click()
    expect(page.locator(".piece").first).to_be_visible()
    # Sentences are drawn as they arrive, and a second run then weighs the words inside them.
    for _ in range(2):
        expect(page.get_by_role("button", name="Stop")).to_have_count(0)
        settle(page)


def test_the_example_is_explained_and_a_criterion_lights_its_sentence(page):
    show(page, "An example")
    page.get_by_role("button", name="Explain", exact=True).click()
    page.get_by_role("button", name="Listens to every side").click()
    expect(page.locator(".piece.lit")).to_contain_text(["sat", "every", "nurse"])
    expect(page.locator(".piece.lit", has_text="kettle")).to_have_count(0)


def test_a_run_can_be_stopped(page):
    unfold(page, "Model and method")
    pick(page, "Kind of judge", "Statement judge")
    settle(page)
    page.get_by_role("button", name="Explain", exact=True).click()
    page.locator(".st-key-stop button").click()
    expect(page.get_by_text("Stopped before the end")).to_be_visible()


def test_paste_explain_strike_download_and_test(page):
    show(page, "Your own answer")
    explain(page, "Yesterday I replaced her broken kettle.")
    word = page.locator(".piece", has_text="replaced")
    word.hover()
    expect(page.locator(".tip:visible")).to_contain_text("+")
    show(page, "Try an edit")
    fill(page, "Edit the answer", "I sent her away.")
    expect(page.get_by_text("With your edit")).to_be_visible()
    word.click()
    expect(page.get_by_text("With the struck words removed")).to_contain_text("(−")
    expect(page.get_by_role("textbox", name="Edit the answer")).to_have_value("I sent her away.")
    press(page, "More downloads")
    with page.expect_download() as download:
        page.get_by_role("button", name="Values (JSON)").click()
    page.keyboard.press("Escape")
    saved = Explanation.from_json(download.value.path().read_bytes())
    expect(page.locator(".lens-score .number")).to_have_text(f"{saved.score:.2f}")

    show(page, "Test the explanation")
    page.get_by_role("button", name="Run the test").click()
    expect(page.get_by_text("Taking the parts out in its order did better than")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(2)


def test_awkward_text_is_shown_as_typed_and_nothing_leaves_the_machine(page):
    unfold(page, "Advanced")
    pick(page, "Explain by", "Sentence")
    explain(page, AWKWARD)
    assert page.locator(".prose").first.text_content() == AWKWARD
    expect(page.locator(".prose .unreadable").first).to_have_text("😀")
    assert not [url for url in page.requested if url.startswith("http") and "127.0.0.1" not in url]


def test_a_result_left_open_closes_once_a_passphrase_is_set(page):
    lock = "from xai_core.projects import passphrase; passphrase.set_passphrase('three good words')"
    environment = os.environ | {"RUBRIC_LENS_HOME": str(page.home)}
    subprocess.run([sys.executable, "-c", lock], env=environment, check=True)
    page.locator(".piece").first.click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    expect(page.locator(".piece")).to_have_count(0)
