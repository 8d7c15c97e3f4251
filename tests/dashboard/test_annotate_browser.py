"""Real drags, touches and keys in Chromium, checked against the database."""

import resource
import sys

import pytest
from playwright.sync_api import expect

from tests.conftest import RUBRIC
from tests.support.browser import chromium, dashboard, new_page, press, settle, sign_in
from tests.support.highlighter import (
    drag,
    open_link,
    stored_marks,
    stored_task,
    swipe,
    until_saved,
    word,
)
from tests.support.processes import free_port
from tests.support.projects import answers, invite, project_of
from xai_core.base.home import data_folder
from xai_core.projects import any_link_exists, passphrase

TEXT = "👩‍👩‍👧 𝒜 cafe\u0301  was calm.\r\n\n你好 then I listened 😀 and <b>fixed</b> everything"


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def token():
    return invite(*project_of(answers(TEXT, "A second answer.")))


def test_mouse_touch_and_keys_mark_the_right_characters(browser, token):
    with dashboard(data_folder()) as server:
        page = open_link(browser, server, token, 820, has_touch=True)
        drag(page, "calm.", "cafe\u0301")
        page.locator("[data-tool=lowers]").tap()
        swipe(page, "then", "listened")
        word(page, "everything").focus()
        for key in ("+", "3", "Space", "ArrowLeft", "Space", "Control+z"):
            page.keyboard.press(key)
        page.locator(".score").fill("4")
        page.locator(".comment").fill("Warm, 好")
        until_saved(page)
        raised, lowered = ("cafe\u0301", "was", "calm."), ("then", "I", "listened")
        marks = dict.fromkeys(raised, 2) | dict.fromkeys(lowered, -2) | {"everything": 3}
        assert stored_marks(token) == marks
        saved = stored_task(token).annotation
        assert (saved.score, saved.comment) == (4, "Warm, 好")

        second_tab = open_link(browser, server, token)
        expect(word(second_tab, "everything")).to_have_accessible_name(
            "everything, raises strongly"
        )
        word(second_tab, "and").click()
        until_saved(second_tab)
        page.locator(".done").click()
        expect(word(page, "second")).to_be_visible()
        assert stored_marks(token) == marks | {"and": 2}
        expect(word(open_link(browser, server, token), "second")).to_be_visible()


def test_a_link_opens_nothing_else_even_on_a_fresh_server(browser, token):
    with dashboard(data_folder(), RUBRIC_LENS_PASSPHRASE="a long passphrase") as server:
        page = new_page(browser)
        page.goto(f"{server.address}/review?link={token}")
        expect(page.get_by_role("textbox", name="Passphrase")).to_be_visible()
        assert "Service" not in page.content()
        page.goto(f"{server.address}/annotate?link={token[:-1]}")
        expect(page.get_by_text("This link does not work")).to_be_visible()


def test_marks_outlive_a_killed_server(browser, token):
    port = free_port()
    with dashboard(data_folder(), port) as server:
        page = open_link(browser, server, token)
        word(page, "calm.").click()
        until_saved(page)
    word(page, "listened").click()
    expect(page.locator(".status")).to_have_text("Not saved")
    assert stored_marks(token) == {"calm.": 2}
    with dashboard(data_folder(), port):
        until_saved(page)
    assert stored_marks(token) == {"calm.": 2, "listened": 2}


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits another process's files.")
def test_a_full_disk_is_told_and_the_mark_is_saved_once_there_is_room(browser, token):
    with dashboard(data_folder()) as server:
        page = open_link(browser, server, token)
        usual = resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        word(page, "calm.").click()
        expect(page.locator(".problem")).to_contain_text("Free some disk space")
        assert stored_marks(token) == {}
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, usual)
        until_saved(page)
    assert stored_marks(token) == {"calm.": 2}


def test_a_two_digit_score_an_undo_and_the_next_task_on_a_phone(browser):
    made = project_of(answers(TEXT, "Second " + "word " * 300), rubric=RUBRIC.replace("5", "10"))
    with dashboard(data_folder()) as server:
        page = open_link(browser, server, token := invite(*made), 390)
        page.set_viewport_size({"width": 390, "height": 700})
        word(page, "calm.").click()
        page.locator(".score").press_sequentially("10", delay=700)
        page.locator(".done").click()
        expect(word(page, "Second")).to_be_attached()
        expect(page.get_by_role("heading", name="Mark what matters")).to_be_in_viewport()
        page.locator(".word").last.scroll_into_view_if_needed()
        for tool in ("[data-tool=lowers]", ".undo"):
            expect(page.locator(tool)).to_be_in_viewport(ratio=1)
        page.locator(".word").first.scroll_into_view_if_needed()
        expect(page.locator(".done")).to_be_in_viewport(ratio=1)
        press(page, "Previous")
        word(page, "calm.").click()
        until_saved(page)
        assert not stored_task(token).annotation.done
        page.locator(".undo").click()
        until_saved(page)
    saved = stored_task(token).annotation
    assert (saved.score, saved.done, stored_marks(token)) == (10, True, {"calm.": 2})


@pytest.mark.parametrize("ending", ["sign-out", "a new passphrase"])
def test_an_old_tab_can_do_nothing(browser, token, ending):
    passphrase.set_passphrase("a long passphrase")
    with dashboard(data_folder()) as server:
        sign_in(old := new_page(browser), f"{server.address}/experts", "a long passphrase")
        if ending == "sign-out":
            (other := old.context.new_page()).goto(f"{server.address}/projects")
            settle(other)
            press(other, "Access")
            press(other, "Sign out")
        else:
            passphrase.set_passphrase("another long passphrase")
        press(old, "Revoke")
        expect(old.get_by_role("heading", name="Sign in")).to_be_visible()
    assert any_link_exists()
