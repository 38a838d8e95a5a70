"""The manual's examples run, its links lead somewhere, and its option reference is current."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys

import pytest
from helpers import ROOT

PAGES = pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
NEEDS_A_SHELL = re.compile(r"[|<>*$]|&&")


def commands_in(block):
    lines = block.replace("\\\n", " ").splitlines()
    return [line for line in lines if re.search(r"(^|\| )complearn ", line)]


@PAGES
def test_the_examples_run(page, complearn, tmp_path, monkeypatch):
    for folder in ("datasets", "scripts"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), os.pathsep)
    names = {}
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(block, names)
        for line in commands_in(block) if language == "sh" else []:
            if NEEDS_A_SHELL.search(line):
                subprocess.run(["bash", "-o", "pipefail", "-c", line], check=True)
            else:
                outcome = complearn(*shlex.split(line, comments=True)[1:])
                assert outcome.code == 0, f"{line}\n{outcome.err}"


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
