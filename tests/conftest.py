import json
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from competitive_cli.__main__ import run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

DATASETS = Path(__file__).parent.parent / "datasets"


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def datasets():
    return DATASETS


@pytest.fixture
def complearn(capfdbinary, monkeypatch):
    """Run the program in this process. A bug raises, so that its traceback is shown."""
    monkeypatch.setenv("COMPLEARN_DEBUG", "1")

    def call(*arguments):
        capfdbinary.readouterr()
        code = run([str(argument) for argument in arguments])
        out, err = capfdbinary.readouterr()
        return Outcome(code, out.decode(), err.decode())

    return call


@pytest.fixture
def report(complearn):
    """The JSON report of a command that must succeed."""

    def call(*arguments):
        outcome = complearn(*arguments, "--format", "json")
        assert outcome.code == 0, outcome.err
        return json.loads(outcome.out)

    return call


@pytest.fixture
def refusal(complearn):
    """The one line of a command that must be refused."""

    def call(*arguments):
        code, out, err = complearn(*arguments)
        assert (code, out) == (2, "")
        assert err.startswith("complearn: ") and err.count("\n") == 1
        return err

    return call
