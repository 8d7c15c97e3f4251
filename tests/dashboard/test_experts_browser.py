"""An expert study in Chromium: from the plan to a link, and from marks to a named theme."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    chromium,
    dashboard,
    fill,
    new_page,
    press,
    settle,
    show,
    unfold,
)
from tests.support.marked_cohort import SOUND, judge_with, marked_project
from tests.support.projects import cohort, project_of, run
from xai_core import Project
from xai_core.base.home import data_folder
from xai_core.checks.experts.meanings import MEANINGS
from xai_core.checks.experts.partings import HEATMAP
from xai_core.checks.influences import encoder
from xai_core.data.results import SCORING


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


def button(page, label):
    return page.get_by_role("button", name=label)


def invite(page, name):
    fill(page, "Expert's name or code", name)
    press(page, "Make the link")


def test_a_study_is_planned_and_its_links_are_sent(browser):
    project_of(cohort(40))
    with dashboard(data_folder()) as server:
        page = new_page(browser, 1280, 720)
        page.goto(f"{server.address}/experts")
        expect(page.get_by_text("This sample is large enough")).to_be_in_viewport()
        expect(button(page, "Use this sample")).to_be_in_viewport()
        answers = page.get_by_role("spinbutton", name="Answers")
        answers.fill("12")
        answers.press("Enter")
        expect(page.get_by_text("this has 12")).to_be_visible()
        page.reload()
        expect(answers).to_have_value("12")
        press(page, "Use this sample")

        fill(page, "New passphrase", "a long passphrase")
        fill(page, "The same again", "a long passphrase")
        press(page, "Set it and go on")
        expect(page.get_by_text("The passphrase is set")).to_be_visible()
        for name in ("Ann", "Bo", "ann"):
            invite(page, name)
        expect(page.get_by_text("Ann already has a link")).to_be_visible()
        button(page, "Revoke").first.click()
        expect(page.get_by_text("The link for Ann")).to_have_count(0)
        page.reload()
        expect(page.get_by_text("The link for Bo opens on this computer only")).to_be_in_viewport()
        link = page.get_by_test_id("stCode").inner_text().strip()

        show(page, "1. Plan")
        unfold(page, "Change the sample")
        expect(answers).to_have_value("12")
        expect(button(page, "Save the changes")).to_be_disabled()

        phone = new_page(browser, 390, 600, has_touch=True)
        phone.goto(link)
        expect(phone.get_by_text("Response 1 of 12")).to_be_visible()
        expect(phone.get_by_test_id("stLogoLink")).to_have_count(0)
        phone.locator(".word").first.tap()
        phone.locator(".done").tap()
        expect(phone.get_by_text("Response 2 of 12")).to_be_attached()
        expect(phone.locator(".word").first).to_be_focused()


def test_a_planted_disagreement_is_named_and_sent_to_be_tested(browser, real_model):
    real_model(encoder.MODEL)
    judge = judge_with(SOUND | {"university": 0.6}, noise=0.05)
    run(marked_project(), (SCORING, HEATMAP, MEANINGS), judge)
    with dashboard(data_folder()) as server:
        page = new_page(browser, 1280, 720)
        page.goto(f"{server.address}/agreement")
        named = "The judge rewards sentences like “I have a degree in"
        expect(page.get_by_text(named)).to_be_in_viewport()
        expect(page.locator(".st-key-findings-flag summary")).to_have_count(1)
        settle(page)
        unfold(page, named)
        expect(page.get_by_text("What moves the judge", exact=True)).to_have_count(3)
        press(page, "Have the next review test it")
        press(page, "Add the topic")
        expect(page.get_by_text("Every review now tests it")).to_be_visible()
    (sentences,) = Project.open("Service").topics.all().values()
    assert len(sentences) >= 3 and all("university" in sentence for sentence in sentences)
