"""The wheel, in an environment of its own that borrows only the dependencies."""

import subprocess
import sys
import sysconfig
import venv

from playwright.sync_api import expect

from tests.conftest import ROOT
from tests.support.browser import chromium, dashboard, new_page
from tests.support.tour import tour, until_slide_fits


def test_the_wheel_serves_every_page_of_the_example_with_no_model_or_network(tmp_path):
    pip, own = [sys.executable, "-m", "pip", "-q"], tmp_path / "environment"
    build = ["wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, ROOT]
    subprocess.run([*pip, *build], check=True)
    venv.create(own)
    install = ["--python", own, "install", "--no-deps", *tmp_path.glob("*.whl")]
    subprocess.run([*pip, *install], check=True)
    borrowed = next(own.glob("**/site-packages")) / "borrowed.pth"
    borrowed.write_text(sysconfig.get_path("purelib"))

    program = next(own.glob("*/rubric-lens*"))
    alone = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "none"), "PYTHONPATH": ""}
    with chromium() as browser, dashboard(tmp_path / "home", command=[program], **alone) as server:
        page = new_page(browser, 1920)
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(server.address)
        for name in tour(page):
            errors = page.locator("[data-testid=stException], [data-testid=stAlertContentError]")
            assert errors.all_inner_texts() == [], name
            if name in ("Start", "Explain An example"):
                expect(page.locator(".lens-score .number")).to_be_visible()
            if name == "Present":
                page.set_viewport_size({"width": 1280, "height": 720})
            if name.startswith("Slide"):
                until_slide_fits(page)
        page.reload()
        expect(page.get_by_role("heading", name="So, can this judge be trusted?")).to_be_visible()
        assert not [url for url in requested if url.startswith("http") and "127.0.0.1" not in url]
