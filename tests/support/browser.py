"""The real dashboard in Chromium."""

import os
import re
import shutil
import sys
from contextlib import contextmanager, suppress

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect, sync_playwright

from tests.conftest import missing
from tests.support.processes import free_port, serving

PATIENCE_MS = 180_000
_FULL_MENU_WIDTH = 1000


@contextmanager
def dashboard(home, port=None, *, command=None, base="", **environment):
    """Its process, with `address` added."""
    port, command = port or free_port(), command or [sys.executable, "-m", "xai_core.cli"]
    address = f"http://127.0.0.1:{port}{base}"
    own = {"STREAMLIT_SERVER_HEADLESS": "true", "RUBRIC_LENS_HOME": str(home), **environment}
    home.mkdir(parents=True, exist_ok=True)
    started = [*command, "--port", str(port)]
    with serving(started, f"{address}/_stcore/health", env=os.environ | own, cwd=home) as server:
        server.address = address
        yield server


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if not program:
        missing("Chromium is not on the PATH, so the browser tests cannot run.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def new_page(browser, width=1500, height=1100, **options):
    context = browser.new_context(viewport={"width": width, "height": height}, **options)
    context.set_default_timeout(PATIENCE_MS)
    return context.new_page()


def settle(page):
    """Until the script has run, and what it drew has loaded."""
    idle = "[data-test-script-state=notRunning][data-test-connection-state=CONNECTED]"
    for _ in range(2):
        page.wait_for_timeout(400)
        page.wait_for_selector(idle)
        page.wait_for_selector("h1")
        expect(page.get_by_test_id("stSkeleton")).to_have_count(0)


def press(page, label):
    page.get_by_role("button", name=label).last.click()
    settle(page)


def fill(page, label, text):
    box = page.get_by_role("textbox", name=label, exact=True)
    box.fill(text)
    box.blur()


def pick(page, label, option):
    box = page.get_by_role("combobox", name=label)
    choice = page.get_by_role("option", name=option)
    # A scroll or a redraw that is still under way closes the list again.
    for _ in range(5):
        box.scroll_into_view_if_needed()
        page.wait_for_timeout(300)
        box.click()
        with suppress(PlaywrightTimeout):
            choice.click(timeout=5000)
            return
        page.keyboard.press("Escape")
    raise AssertionError(f"“{label}” does not offer “{option}”")


def sign_in(page, address, passphrase):
    page.goto(address)
    fill(page, "Passphrase", passphrase)
    press(page, "Sign in")


def _is_folded_away(link):
    return link.first.evaluate("link => link.closest('[inert]') !== null")


def go_to(page, title):
    """Through the menu, as a fresh address would start a new visit."""
    link = page.get_by_test_id("stTopNavLink").filter(has_text=title, visible=True)
    # A narrow window folds the last entries away.
    if page.viewport_size["width"] < _FULL_MENU_WIDTH and _is_folded_away(link):
        page.get_by_role("button", name=re.compile(r"\d more")).click()
        link = page.get_by_test_id("stTopNavDropdownLink").filter(has_text=title, visible=True)
    link.first.click()
    settle(page)


def show(page, view):
    """One of a row of views or steps."""
    page.get_by_role("radio", name=view).click()
    settle(page)


def unfold(page, title):
    page.locator("summary", has_text=title).first.click()
    settle(page)
