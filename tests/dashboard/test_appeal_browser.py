"""A rejected candidate is found, appealed, sent to an expert and overruled, in Chromium."""

import pdfplumber
from playwright.sync_api import expect

from tests.support import appeals
from tests.support.browser import (
    chromium,
    dashboard,
    fill,
    new_page,
    pick,
    press,
    settle,
    sign_in,
)
from tests.support.highlighter import open_link
from tests.support.scripted_server import ScriptedServer
from xai_core.base.home import data_folder
from xai_core.projects import passphrase

PASSPHRASE = "a long enough passphrase"


def view(page, name):
    page.get_by_role("radio", name=name).click()
    settle(page)


def downloaded(page, label, path):
    with page.expect_download() as download:
        page.get_by_test_id("stDownloadButton").filter(has_text=label).get_by_role("button").click()
    download.value.save_as(path)
    return path


def printed(browser, path):
    """The text of each sheet."""
    page = browser.new_page()
    page.goto(path.as_uri())
    page.pdf(path=path.with_suffix(".pdf"), format="A4")
    with pdfplumber.open(path.with_suffix(".pdf")) as pdf:
        return [" ".join(sheet.extract_text().split()) for sheet in pdf.pages]


def test_a_rejected_candidate_is_appealed_sent_to_an_expert_and_overruled(tmp_path):
    project = appeals.project_with(rows=appeals.table(10, 2), cut=3)
    passphrase.set_passphrase(PASSPHRASE)
    with ScriptedServer(appeals.Judge(noise=0.15, seed=1).serve) as judge:
        project.add_scorer(
            "v1", "openai:j", base_url=judge.url, prompt=appeals.PROMPT, price=(0, 0)
        )
        project.score("v1")
        with chromium() as browser, dashboard(data_folder()) as server:
            page = new_page(browser, 1280, 720)
            sign_in(page, f"{server.address}/candidate", PASSPHRASE)
            view(page, "Not passed")
            pick(page, "Candidate", "C3")
            expect(page.get_by_text("C3 does not pass")).to_be_visible()
            pick(page, "Candidate", "C0")
            expect(page.get_by_text("C0 does not pass")).to_be_visible()

            view(page, "Appeal")
            fill(page, "Do they dispute a passage? Paste it here", appeals.COSTLY)
            settle(page)
            press(page, "Run the appeal")
            expect(page.get_by_text("at most 180 model calls")).to_be_visible()
            press(page, "Start")
            expect(page.get_by_role("cell", name="Lowers it by")).to_be_visible()
            letter = page.get_by_role("textbox", name="The page for the candidate")
            letter.fill(f"Dear Sam,\n{letter.input_value()}")
            letter.blur()
            settle(page)
            page.reload()
            settle(page)
            (sheet,) = printed(
                browser, downloaded(page, "Page for the candidate", tmp_path / "letter.html")
            )
            assert "Dear Sam" in sheet and "lowers your total" in sheet

            view(page, "Overrule")
            fill(page, "Expert's name or code", "Dee")
            press(page, "Send")
            token = page.get_by_test_id("stCode").inner_text().split("link=")[1].strip()
            expert = open_link(browser, server, token)
            for number in range(1, 5):
                expect(expert.get_by_text(f"Response {number} of 4")).to_be_visible()
                settle(expert)
                expert.locator(".word").first.click()
                expect(expert.locator(".done")).to_be_disabled()
                expert.locator(".score").fill("4")
                expert.locator(".done").click()
            expect(expert.get_by_text("All done")).to_be_visible()

            press(page, "Refresh")
            press(page, "Make the experts' scores final")
            expect(page.get_by_text("C0 passes: their total is 4.00")).to_be_visible()
            view(page, "Appeal")
            (sheet,) = printed(
                browser, downloaded(page, "Page for the file", tmp_path / "record.html")
            )
            assert "Version 1 of the judge" in sheet and "Dee" in sheet

            page.goto(f"{server.address}/review?step=Second+look")
            expect(page.get_by_text("The most doubtful are")).to_be_visible()
            view(page, "Report")
            expect(page.get_by_text("That changed 1 decision: 1 to a pass")).to_be_visible()
            report = downloaded(page, "Report", tmp_path / "report.html").read_text("utf-8")
            assert "Rescored without sight of the model" in report
