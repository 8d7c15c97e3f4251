"""Every page of the example project, light and dark, wide and narrow. With --axe, checks each."""

import tempfile
from itertools import product
from pathlib import Path

import typer

from tests.browser import chromium, dashboard, go_to, new_page, press, settle

PAGES = "Explain,Faithfulness,Compare,Method guide,Projects,Import,Cohort,Audit,Links and marks,Agreement"
VIEWS = {
    "Cohort": ["What it rewards", "Agreement with raters", "Groups", "Calibration"],
    "Agreement": ["One response"],
}


def tour(page):
    """Yields a name whenever the page shows something new."""
    press(page, "Open the example project")

    for title in [*PAGES.split(","), "Train", "Study", "Report", "Present"]:
        go_to(page, title)
        yield title
        for view in VIEWS.get(title, []):
            page.get_by_role("radio", name=view).click()
            settle(page)
            yield f"{title} {view}"
    for step, button in enumerate(["Start", *["Next"] * 4], 1):
        press(page, button)
        yield f"Slide {step}"


def serious_violations(page, axe: Path) -> set[tuple[str, str]]:
    page.evaluate(axe.read_text("utf-8"))
    found = page.evaluate("axe.run()")["violations"]
    serious = (rule for rule in found if rule["impact"] in ("serious", "critical"))
    return {(rule["id"], node["html"][:160]) for rule in serious for node in rule["nodes"]}


def photograph(page, path: Path) -> None:
    size = page.viewport_size
    height = page.get_by_test_id("stMainBlockContainer").bounding_box()["height"]
    page.set_viewport_size(size | {"height": max(size["height"], round(height))})
    page.wait_for_timeout(400)
    page.screenshot(path=path)
    page.set_viewport_size(size)


def main(out: Path, axe: Path | None = None, only: str = "") -> None:
    """--axe names axe-core's axe.min.js. --only picks one look, such as light-1920."""
    out.mkdir(parents=True, exist_ok=True)
    violations: dict[tuple[str, str], str] = {}
    with tempfile.TemporaryDirectory() as home, dashboard(Path(home)) as server, chromium() as b:
        for scheme, width in product(("light", "dark"), (1920, 820)):
            if only not in (look := f"{scheme}-{width}"):
                continue
            page = new_page(b, width, 1080, color_scheme=scheme)
            page.goto(f"{server.address}/projects")
            for name in tour(page):
                photograph(page, out / f"{look} {name}.png")
                violations |= dict.fromkeys(serious_violations(page, axe) if axe else (), name)
            page.close()
    for (rule, html), name in sorted(violations.items()):
        print(rule, name, html, sep=" | ")


if __name__ == "__main__":
    typer.run(main)
