"""A judge is set up once, and every page has it after a reload, in a second tab and a restart."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.conftest import RUBRIC
from tests.support.browser import (
    chromium,
    dashboard,
    fill,
    go_to,
    new_page,
    pick,
    press,
    settle,
    unfold,
)
from tests.support.json_judge import answers
from tests.support.vendor_server import PRICE, Said, VendorServer
from xai_core import Project, Rubric
from xai_core.base.home import data_folder
from xai_core.scorers.ledger import Ledger

PROMPT = "{rubric}\nRate this, in JSON: {response}"
ANSWER = "I rang Priya on 020 7946 0958, listened, and fixed it."


def photograph(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png")


@pytest.fixture
def vendor():
    with VendorServer(lambda prompt: Said('{"score": 2, "adjusted": 4}')) as server:
        yield server


def test_a_judge_is_set_up_once_and_used_everywhere(vendor):
    project = Project.open("Hiring", create=True)
    project.set_rubric(Rubric.from_text(RUBRIC))
    project.add_responses(answers(12, words=40))
    Ledger.of_dashboard().set_price(f"{vendor.url} claude", PRICE)
    with chromium() as browser:
        page = new_page(browser, 1280, 720)
        with dashboard(data_folder()) as app:
            page.goto(f"{app.address}/explain")
            settle(page)
            set_up(page, vendor)
            is_kept_unsaved(page, vendor)
            press(page, "Save this judge")
            expect(page.get_by_text("Version 1: claude at")).to_be_visible()
            point_at_another_field(page)

            tab = page.context.new_page()
            tab.goto(f"{app.address}/explain")
            unfold(tab, "Model and method")
            expect(tab.get_by_text("Version 2: claude at")).to_be_visible()
            photograph(tab, "second-tab")
            assert project.scorers.all()[-1].settings.score_label == "adjusted"

            vendor.may_end.clear()
            start_in_batches(page, app)
            expect(page.get_by_text("in batches that take up to a day")).to_be_visible()
            while not vendor.batch_sizes:
                page.wait_for_timeout(200)
            photograph(page, "batch-out")
            app.kill()
        vendor.may_end.set()
        with dashboard(data_folder()) as app:
            start_in_batches(page, app, is_resumed=True)
            expect(page.get_by_text("in batches that take up to a day")).to_have_count(0)
    assert project.scores("claude").score.tolist() == [4] * 12
    assert vendor.batch_sizes == [12] and "Priya" not in str(vendor.received)


def set_up(page, vendor):
    unfold(page, "Model and method")
    pick(page, "Kind of judge", "API model")
    settle(page)
    pick(page, "Provider", "Anthropic")
    settle(page)
    for label, text in (("Server address", vendor.url), ("Model name", "claude")):
        fill(page, label, text)
        settle(page)
    page.get_by_text("Mask names and contact details").click()
    page.get_by_text("Prompt and scale").click()
    fill(page, "Your own prompt", PROMPT)
    settle(page)
    fill(page, "Answer", ANSWER)
    fill(page, "Rubric", RUBRIC)
    expect(page.get_by_text("names, telephone numbers. They are masked")).to_be_visible()
    page.get_by_text("An answer as it is sent").click()
    expect(page.get_by_text("I rang [NAME] on [PHONE]")).to_be_visible()
    settle(page)
    photograph(page, "set-up")
    assert not vendor.received


def is_kept_unsaved(page, vendor):
    page.reload()
    settle(page)
    go_to(page, "Start")
    go_to(page, "Explain")
    unfold(page, "Model and method")
    expect(page.get_by_role("textbox", name="Server address")).to_have_value(vendor.url)
    expect(page.get_by_role("textbox", name="Model name")).to_have_value("claude")


def point_at_another_field(page):
    press(page, "Test the connection")
    page.get_by_text("The request, and a real reply").click()
    settle(page)
    pick(page, "Field for", "adjusted = 4")
    press(page, "Read these fields")
    page.reload()


def start_in_batches(page, app, *, is_resumed=False):
    page.goto(f"{app.address}/review?step=Scores")
    settle(page)
    if is_resumed:
        expect(page.get_by_text("Its batch will then be collected")).to_be_visible()
    press(page, "Score the answers")
    if not is_resumed:
        page.get_by_text("Send in batches, at half the price").click()
    expect(page.get_by_text("up to a day a batch")).to_be_visible()
    settle(page)
    photograph(page, "cost")
    press(page, "Start")
