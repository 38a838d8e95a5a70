"""The shell scripts that the docs offer as examples, and the script that refreshes the docs."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import ROOT
from refresh_examples import ExampleError, excerpt_like, run_examples

SCRIPTS = ROOT / "scripts"

pytestmark = pytest.mark.skipif(not shutil.which("sh"), reason="there is no POSIX shell")


@pytest.fixture
def script(tmp_path):
    """Run a script in a scratch folder, where `complearn` is the program under test."""
    command = tmp_path / "bin" / "complearn"
    command.parent.mkdir()
    command.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m competitive_cli "$@"\n')
    command.chmod(0o755)
    environment = os.environ | {
        "PATH": f"{command.parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(SCRIPTS.parent),
    }

    def call(name, *arguments):
        line = ["sh", SCRIPTS / name, *arguments]
        return subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return call


def test_the_batch_script_goes_on_past_a_bad_file_and_ci_checks_it(script, datasets, tmp_path):
    data = Path(shutil.copy(datasets / "weather.numeric.arff", tmp_path / "my weather.arff"))
    batch = script("batch.sh", "results", "absent.arff", data.name)
    assert batch.returncode == 2
    assert "absent.arff" in batch.stderr
    assert sorted(os.listdir(tmp_path / "results")) == [
        f"my weather.arff.{kind}" for kind in ("model.json", "report.json", "rows.csv")
    ]

    assert script("ci-check.sh", "results").returncode == 0
    data.write_text(data.read_text().replace("sunny,85", "sunny,58"))
    failed = script("ci-check.sh", "results")
    assert failed.returncode == 1
    assert "complearn check --update results" in failed.stderr
    failure = ElementTree.parse(tmp_path / "complearn-check.xml").find(".//failure")
    assert failure.get("type") == "data changed"


OUTPUT = "Title\n\nname  rows\n----  ----\nsky    220\ngrass  207\n\nPurity: 0.59\n"


@pytest.mark.parametrize(
    "shown", [OUTPUT, "...\n", "Title\n...\n", "...\nsky    220\n...\nPurity: 0.59\n"]
)
def test_a_true_excerpt_is_kept(shown):
    assert excerpt_like(shown, OUTPUT) == shown


@pytest.mark.parametrize(
    ("shown", "refreshed"),
    [
        ("...\nsky    221\n...\n", "...\nsky    220\n...\n"),
        ("...\nname rows\nsky 220\n...\n", "...\nname  rows\n----  ----\nsky    220\n...\n"),
        ("Title\n", OUTPUT),
        ("", OUTPUT),
        ("...\nPurity: 0.59\n...\nTitle\n", "...\nPurity: 0.59\n...\n"),
    ],
    ids=["a number", "the layout", "an unmarked cut", "nothing shown", "the order"],
)
def test_a_stale_excerpt_is_replaced(shown, refreshed):
    assert excerpt_like(shown, OUTPUT) == refreshed


@pytest.mark.parametrize(
    "page",
    [
        "```console\n$ echo \\\n    2\n{}\n```",
        "```console\n$ exit 2\n$ echo $?\n{}\n```",
        "```sh\necho 1\necho 2\n```\nIt prints:\n```text\n{}\n```",
        "```python\nprint(2)\n```\n```text\n{}\n```",
        "```python\nx = 1\n```\n```pycon\n>>> x + 1\n{}\n```",
    ],
)
def test_every_kind_of_shown_output_is_refreshed(page):
    assert run_examples(page.format("stale")) == (page.format(2), [])


@pytest.mark.parametrize("page", ["```sh\nfalse\ntrue\n```", "```console\n$ false\nshown\n```"])
def test_a_failing_example_is_an_error(page):
    with pytest.raises(ExampleError, match="exit code 1 from false"):
        run_examples(page)


def test_blocks_that_are_not_run_are_listed():
    page = "```text\nno command\n```\n```console\nnode$ false\n$ false \\\n  again\n```"
    assert run_examples(page) == (page, ["no command\n", "node$ false\n$ false \\\n  again\n"])
