"""The three jobs in two tabs, with a reload and a change of page at each step."""

import json

import pytest
from playwright.sync_api import expect

from dashboard.shell.navigation import MOVED
from tests.support import appeals
from tests.support.browser import (
    chromium,
    dashboard,
    fill,
    go_to,
    new_page,
    pick,
    press,
    settle,
    show,
    unfold,
)
from tests.support.scripted_server import ScriptedServer, asked, reply
from xai_core import Project
from xai_core.base.home import data_folder
from xai_core.scorers.ledger import Ledger

RUBRIC = "Care\n5 = Thanks the team.\n1 = Works alone."
FIRST = "We met. I thanked everyone."
SECOND = "I worked by myself."


def judge(body):
    score = 5 if "thanked" in asked(body) else 2
    return reply(json.dumps({"score": score, "reason": "As the rubric says."}))


@pytest.fixture
def server():
    with ScriptedServer(judge) as server:
        Ledger.of_dashboard().set_price(f"{server.url} j", (0, 0))
        yield server


@pytest.fixture
def page():
    with chromium() as browser, dashboard(data_folder()) as app:
        page = new_page(browser, 1280, 720)
        page.address = app.address
        yield page


def second_tab(page, path):
    tab = page.context.new_page()
    tab.goto(f"{page.address}/{path}")
    settle(tab)
    return tab


def leave_and_return(page, title):
    """The second reload is on another page, where none of this one's boxes is drawn."""
    page.reload()
    settle(page)
    go_to(page, "Start")
    page.reload()
    settle(page)
    go_to(page, title)


def box(page, label):
    return page.get_by_role("textbox", name=label, exact=True)


def type_in(page, label, text):
    fill(page, label, text)
    settle(page)


def choose_the_judge(page, server):
    pick(page, "Kind of judge", "API model")
    settle(page)
    type_in(page, "Server address", server.url)
    type_in(page, "Model name", "j")


def explain(page):
    page.get_by_role("button", name="Explain", exact=True).click()
    expect(page.locator(".piece").last).to_be_in_viewport()
    expect(page.get_by_role("textbox", name="Answer", exact=True)).not_to_be_in_viewport()
    settle(page)


def test_explaining(page, server):
    page.goto(page.address)
    for way_on in ("Explain an answer", "Review a judge", "Ask experts"):
        expect(page.get_by_role("button", name=way_on)).to_be_in_viewport(ratio=1)
    expect(page.locator(".prose").first).to_be_in_viewport(ratio=1)
    expect(page.get_by_test_id("stTopNavLink").filter(visible=True)).to_have_count(7)
    press(page, "Explain an answer")
    type_in(page, "Rubric", RUBRIC)
    unfold(page, "Model and method")
    choose_the_judge(page, server)
    # The cursor is still in the box.
    box(page, "Answer").fill(FIRST)
    leave_and_return(page, "Explain")
    expect(box(page, "Answer")).to_have_value(FIRST)

    tab = second_tab(page, "explain")
    type_in(tab, "Answer", SECOND)
    press(page, "Test the connection")
    explain(page)
    explain(tab)
    page.locator(".piece", has_text="thanked").click()
    expect(page.get_by_text("With the struck words removed: 2.00")).to_be_visible()
    show(page, "Try an edit")
    type_in(page, "Edit the answer", "I thanked them.")
    show(tab, "Compare")
    pick(tab, "What to compare", "Prompt wordings")
    type_in(tab, "Wording C", "Rate {response} by {rubric}")

    calls = len(server.bodies)
    for each in (page, tab):
        leave_and_return(each, "Explain")
    expect(box(page, "Answer")).to_have_value(FIRST)
    expect(page.locator(".lens-score .number")).to_have_text("5.00")
    expect(page.locator('.piece[aria-pressed="true"]')).to_have_text("thanked")
    expect(box(page, "Edit the answer")).to_have_value("I thanked them.")
    expect(box(tab, "Answer")).to_have_value(SECOND)
    expect(tab.locator(".lens-score .number")).to_have_text("2.00")
    expect(box(tab, "Wording C")).to_have_value("Rate {response} by {rubric}")
    assert len(server.bodies) == calls

    press(page, "Save to My project")
    page.get_by_role("link", name="Saved results").click()
    page.get_by_role("link", name=FIRST).click()
    expect(page.get_by_text("Score for Care", exact=True).first).to_be_visible()


def test_reviewing_and_asking_an_expert(page, server, tmp_path):
    for name, people in (("spring", 8), ("autumn", 5)):
        appeals.table(people, 2).to_csv(tmp_path / f"{name}.csv", index=False)
    page.goto(page.address)
    press(page, "Review a judge")
    tab = second_tab(page, "review")
    for each, name in ((page, "spring"), (tab, "autumn")):
        each.locator("input[type=file]").first.set_input_files(tmp_path / f"{name}.csv")
        type_in(each, "Rubric", RUBRIC.replace("team", f"{name} team"))
    for _ in range(2):
        page.get_by_text("has its own rubric").click()
        settle(page)
    for each, name in ((page, "spring"), (tab, "autumn")):
        leave_and_return(each, "Review")
        expect(box(each, "Its name")).to_have_value(name)
        expect(box(each, "Rubric")).to_have_value(RUBRIC.replace("team", f"{name} team"))
    for each in (page, tab):
        press(each, "Import")

    choose_the_judge(page, server)
    leave_and_return(page, "Review")
    expect(box(page, "Model name")).to_have_value("j")
    press(page, "Use this judge")
    press(page, "Score the answers")
    press(page, "Start")
    leave_and_return(page, "Review")
    expect(page.get_by_text("16 of 16 scores are made")).to_be_visible()
    press(page, "Go to Review")
    # The cursor is still in the box.
    pass_mark = page.get_by_role("spinbutton", name="Pass mark")
    pass_mark.fill("3.5")
    leave_and_return(page, "Review")
    expect(pass_mark).to_have_value("3.5")
    press(page, "Save the pass mark")
    assert Project.open("spring").interview.read().pass_mark.value == 3.5
    unfold(page, "The budget, and other choices")
    budget = page.get_by_role("spinbutton", name="The most model calls")
    budget.fill("60")
    budget.blur()
    settle(page)
    leave_and_return(page, "Review")
    press(page, "Run the review")
    expect(page.get_by_text("at most 60 model calls")).to_be_visible()
    press(page, "Start")
    leave_and_return(page, "Review")
    expect(page.get_by_role("button", name="Go on with the review")).to_be_visible()
    expect(page.get_by_text("The review is not finished")).to_be_visible()
    leave_and_return(tab, "Review")
    expect(tab.get_by_text("Which judge do you want to review?")).to_be_visible()
    assert len(Project.open("autumn").responses.all()) == 10

    send_a_link(page, tab)


def send_a_link(page, tab):
    go_to(page, "Experts")
    press(page, "Use this sample")
    leave_and_return(page, "Experts")
    for label in ("New passphrase", "The same again"):
        fill(page, label, "three good words")
    press(page, "Set it and go on")
    type_in(page, "Expert's name or code", "Expert 1")
    leave_and_return(page, "Experts")
    press(page, "Make the link")
    link = page.get_by_test_id("stCode").first.inner_text().strip()
    leave_and_return(tab, "Experts")
    leave_and_return(page, "Experts")
    expect(page.get_by_test_id("stCode").first).to_have_text(link)
    tab.goto(link)
    expect(tab.locator(".word").first).to_be_visible()


def test_old_addresses_lead_on_and_a_download_holds_the_last_edit(page):
    project = appeals.project_with(appeals.Judge(noise=0), appeals.table(3, 1))
    project.score("v1")
    project.appeal("v1", "C0")
    for old, (new, view) in MOVED.items():
        page.goto(f"{page.address}/{old}")
        page.wait_for_url(f"**/{new}*")
        settle(page)
        expect(page.get_by_text("Page not found")).to_have_count(0)
        if step := view.get("step"):
            expect(page.get_by_role("radio", name=step)).to_be_checked()

    page.goto(f"{page.address}/candidate?candidate=C0&view=Appeal")
    settle(page)
    page.get_by_role("textbox", name="The page for the candidate").fill("The very last edit.")
    with page.expect_download() as download:
        page.get_by_role("button", name="Page for the candidate").first.click()
    assert "The very last edit." in download.value.path().read_text("utf-8")
