"""The manual's examples print what it shows, its links work, and its options are current."""

import re
import runpy

import pytest
import refresh_examples
from helpers import ROOT
from refresh_examples import BLOCK, run_examples

PAGES = pytest.mark.parametrize("page", refresh_examples.PAGES, ids=lambda page: page.name)
MOST_BLOCKS_NOT_RUN = {
    "README.md": 2,  # installing
    "install.md": 1,
    "architecture.md": 2,  # diagrams
    "dbworld.md": 2,  # the data is a download
    "large-data.md": 3,  # large files and clusters
    "scripts-and-ci.md": 1,  # GitLab's configuration
}


@PAGES
def test_the_examples_print_what_the_page_shows(page):
    shown = page.read_text(encoding="utf-8")
    real, skipped = run_examples(shown)
    assert shown == real, "run scripts/refresh_examples.py, and review what it changes"
    assert len(skipped) <= MOST_BLOCKS_NOT_RUN.get(page.name, 0), skipped


@PAGES
def test_links_lead_to_files_and_headings(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


def test_the_option_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "make_option_reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"]()
