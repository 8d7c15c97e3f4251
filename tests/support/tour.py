"""Every page of the example project, in Chromium."""

from tests.support.browser import go_to, press, settle, show

VIEWS = {
    "Explain": ["An example", "Test the explanation", "Compare", "How it was scored"],
    "Projects": [],
    "Candidates": ["Appeal", "Overrule", "Feedback"],
    "Experts": [],
    "Training": ["Study which explains best"],
    "Review": ["With today", "Data", "Judge", "Scores", "Totals and", "Revise", "Second", "Report"],
}


def tour(page):
    """From the first screen. Yields a name whenever the page shows something new."""
    settle(page)
    yield "Start"
    press(page, "Open the example project")
    for title, views in VIEWS.items():
        go_to(page, title)
        yield title
        for view in views:
            show(page, view)
            yield f"{title} {view}"

    page.get_by_role("link", name="Present it as slides").click()
    settle(page)
    yield "Present"
    press(page, "Start")
    number = 1
    yield "Slide 1"
    while page.get_by_role("button", name="Next").is_enabled():
        page.keyboard.press("PageDown")
        number += 1
        page.get_by_text(f"{number} of ").last.wait_for()
        settle(page)
        yield f"Slide {number}"


def until_slide_fits(page):
    """Until nothing scrolls, with text of three fifths of its full size or more."""
    fits = """() => {
        const slide = document.querySelector('[class*="st-key-slide-"]');
        const boxes = [slide, document.querySelector("[data-testid=stMain]")];
        const share = Number(slide.style.getPropertyValue("--fit"));
        return share >= 0.6 && boxes.every(box => box.scrollHeight <= box.clientHeight + 1);
    }"""
    page.wait_for_timeout(500)
    page.wait_for_function(fits, timeout=30_000)
