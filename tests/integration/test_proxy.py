"""Behind Caddy, over HTTPS and under a sub-path."""

import os
import sys

import pytest
from playwright.sync_api import expect

from tests.support import highlighter
from tests.support.browser import dashboard, fill, go_to, new_page, press, sign_in
from tests.support.processes import free_port, serving
from tests.support.projects import answers, project_of
from xai_core.base.home import data_folder

CADDYFILE = """{{
    admin off
    skip_install_trust
    auto_https disable_redirects
}}
http://127.0.0.1:{health} {{
    bind 127.0.0.1
    respond ok
}}
https://localhost:{outer} {{
    bind 127.0.0.1
    tls internal
    {handle} /tools/lens/* {{
        reverse_proxy 127.0.0.1:{inner}
    }}
}}
"""


@pytest.mark.parametrize("base", ["/tools/lens", ""], ids=["passed on", "stripped"])
def test_an_owner_makes_a_link_and_an_expert_marks(browser, tmp_path, base):
    project_of(answers("I listened and fixed it."))
    ports = {name: free_port() for name in ("health", "outer", "inner")}
    handle = "handle" if base else "handle_path"
    (tmp_path / "Caddyfile").write_text(CADDYFILE.format(handle=handle, **ports))
    public = f"https://localhost:{ports['outer']}/tools/lens"
    command = [sys.executable, "-m", "xai_core.cli", "--public-url", public, "--base-path", base]
    own = os.environ | dict.fromkeys(["XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(tmp_path))
    secret = {"RUBRIC_LENS_PASSPHRASE": "a long passphrase"}
    with (
        serving(["caddy", "run"], f"http://127.0.0.1:{ports['health']}", cwd=tmp_path, env=own),
        dashboard(data_folder(), ports["inner"], command=command, base=base, **secret),
    ):
        owner = new_page(browser, ignore_https_errors=True)
        sign_in(owner, f"{public}/experts", "a long passphrase")
        owner.reload()
        press(owner, "Use this sample")
        fill(owner, "Expert's name or code", "A")
        press(owner, "Make the link")
        link = owner.locator("pre code").inner_text()
        assert link.startswith(f"{public}/annotate?link=")
        assert all(c["secure"] for c in owner.context.cookies() if c["name"].startswith("rubric"))

        (expert := new_page(browser, ignore_https_errors=True)).goto(link)
        highlighter.word(expert, "fixed").click()
        highlighter.until_saved(expert)
        assert highlighter.stored_marks(link.partition("=")[2]) == {"fixed": 2}

        owner.get_by_text("Import and export marks").click()
        with owner.expect_download() as download:
            owner.get_by_role("button", name="Marks as JSONL").click()
        download.value.save_as(tmp_path / "marks.jsonl")
        owner.locator("input[type=file]").set_input_files(tmp_path / "marks.jsonl")
        expect(owner.get_by_text("1 set of marks on 1 text")).to_be_visible()
        go_to(owner, "Projects")
        assert owner.url == f"{public}/projects"
