"""The shell scripts that the docs offer as examples."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import ROOT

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
