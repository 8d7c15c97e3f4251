import re

import pytest

from tests.conftest import ROOT
from tests.support import cohorts

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# An example that needs the reader's own server is fenced as `py`, and is not run.
BLOCKS = {
    page.name: re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S) for page in PAGES
}
EXAMPLES = [
    pytest.param(code, id=f"{name} {number}")
    for name, blocks in BLOCKS.items()
    for number, code in enumerate(blocks)
    if "import " in code
]
# These go on from a project `p` that the reader already has.
FRAGMENTS = [code for blocks in BLOCKS.values() for code in blocks if "import " not in code]


@pytest.mark.real_model
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_fragments_run_on_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = cohorts.interview(0, candidates=11, competencies=("Care", "Planning"))
    table["candidate"] = table.candidate.replace("C0000", "C35")
    table.loc[table.candidate == "C35", "answer"] += " I have ADHD."
    rubric = cohorts.rubric_on(competencies=("Care", "Planning"))
    project = cohorts.project_of(table.drop(columns="truth"), rubric)
    project.add_scorer("v1", lambda texts: [4 - ("ADHD" in text) for text in texts])
    project.score("v1")
    for code in FRAGMENTS:
        exec(code, {"p": project})
    assert "I have ADHD." in (tmp_path / "appeal.html").read_text("utf-8")
    assert project.overrulings().shape[0] == 1


@pytest.mark.real_model
@pytest.mark.parametrize("code", EXAMPLES)
def test_each_example_runs_and_its_own_assertions_hold(code, real_model, tmp_path, monkeypatch):
    real_model("google/flan-t5-base")
    monkeypatch.chdir(tmp_path)
    assert "assert" in code
    exec(code, {})


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
