"""The main job in Chromium, against a real server and the default model."""

import os
import shutil
import subprocess
import sys
import urllib.request

import pytest
from playwright.sync_api import expect, sync_playwright
from tenacity import retry, stop_after_delay, wait_fixed

from tests.conftest import AWKWARD, missing
from tests.processes import free_port
from xai_core import Explanation

pytestmark = pytest.mark.real_model
PATIENCE_MS = 180_000


@pytest.fixture(scope="module")
def page(real_model, tmp_path_factory):
    chromium = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if not chromium:
        missing("Chromium is not on the PATH, so the browser tests cannot run.")
    real_model("google/flan-t5-base")
    port = free_port()
    elsewhere = tmp_path_factory.mktemp("server")
    server = subprocess.Popen(
        [sys.executable, "-c", "from xai_core.cli import main; main()", "--port", str(port)],
        env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true", "RUBRIC_LENS_HOME": str(elsewhere)},
        cwd=elsewhere,
    )
    try:
        address = f"http://127.0.0.1:{port}"
        retry(stop=stop_after_delay(60), wait=wait_fixed(0.3))(urllib.request.urlopen)(address)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium)
            page = browser.new_page(viewport={"width": 1500, "height": 1100})
            page.set_default_timeout(PATIENCE_MS)
            expect.set_options(timeout=PATIENCE_MS)
            page.requested = []
            page.on("request", lambda request: page.requested.append(request.url))
            page.goto(address)
            yield page
    finally:
        server.kill()
        server.wait()


def explain(page, response):
    for label, text in [
        ("Response", response),
        ("Rubric", "5 = Fixes the problem.\n1 = Does not."),
    ]:
        page.get_by_role("textbox", name=label, exact=True).fill(text)
        page.get_by_role("textbox", name=label, exact=True).blur()
    expect(page.get_by_text("to score this response")).to_be_visible()
    page.get_by_role("button", name="Explain", exact=True).click()
    expect(page.locator(".piece").first).to_be_visible()


def test_the_example_starts_by_itself_and_can_be_stopped(page):
    expect(page.locator(".lens-score .number")).to_be_visible()
    page.get_by_role("button", name="Stop").last.click()
    expect(page.get_by_text("Stopped before the end")).to_be_visible()


def test_paste_explain_strike_download_and_test(page):
    explain(page, "Yesterday I replaced her broken kettle.")
    word = page.locator(".piece", has_text="replaced")
    word.hover()
    expect(page.locator(".tip:visible")).to_contain_text("+")
    word.click()
    expect(page.get_by_text("With the struck words removed")).to_contain_text("(−")
    with page.expect_download() as download:
        page.get_by_role("button", name="JSON").click()
    saved = Explanation.from_json(download.value.path().read_bytes())
    expect(page.locator(".lens-score .number")).to_have_text(f"{saved.score:.2f}")

    page.get_by_role("link", name="Faithfulness").click()
    page.get_by_role("button", name="Run the test").click()
    expect(page.get_by_text("random orders (p =")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    page.get_by_role("link", name="Explain").click()


def test_awkward_text_is_shown_as_typed_and_nothing_leaves_the_machine(page):
    page.get_by_role("combobox", name="Explain by").click()
    page.get_by_role("option", name="Sentence").click()
    explain(page, AWKWARD)
    assert page.locator(".prose").text_content() == AWKWARD
    expect(page.locator(".prose .unreadable").first).to_have_text("😀")
    assert not [url for url in page.requested if url.startswith("http") and "127.0.0.1" not in url]
