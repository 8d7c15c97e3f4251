"""From a finding to a revision to its proof, in Chromium."""

from playwright.sync_api import expect

from tests.support import revisable
from tests.support.browser import chromium, dashboard, fill, new_page, press, settle
from tests.support.scripted_server import ScriptedServer
from xai_core.base.home import data_folder


def view(page, name):
    page.get_by_role("radio", name=name).click()
    settle(page)


def test_a_length_bias_is_flagged_revised_and_shown_gone():
    project = revisable.project_of(80, 2)
    with ScriptedServer(revisable.LengthJudge()) as judge:
        project.add_scorer(
            "Judge", "openai:j", base_url=judge.url, prompt=revisable.PROMPT, price=(0, 0)
        )
        project.score("Judge")
        with chromium() as browser, dashboard(data_folder()) as server:
            page = new_page(browser)
            page.goto(f"{server.address}/review")
            expect(page.get_by_text("the judge favours longer answers:").first).to_be_visible()

            view(page, "Revise")
            page.get_by_text("Make the next version").click()
            fill(page, "Prompt", revisable.REVISED)
            press(page, "Save it")
            view(page, "Scores")
            press(page, "Score the answers")
            expect(page.get_by_text("Expect up to 160 calls")).to_be_visible()
            press(page, "Start")
            expect(page.get_by_text("480 of 480 scores are made")).to_be_visible()
            expect(page.get_by_text("It goes on if you close")).to_have_count(0)

            view(page, "Revise")
            expect(page.get_by_text("Flags that went")).to_be_visible()
            expect(page.get_by_text("does not favour longer answers").first).to_be_visible()
            expect(page.get_by_text("Flags that stayed")).to_have_count(0)
            expect(page.get_by_text("agreement with the raters has")).to_have_count(3)
            expect(page.get_by_text("has fallen")).to_have_count(0)
