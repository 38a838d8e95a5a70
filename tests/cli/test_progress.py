import io
import sys
import time

import pytest

from competitive_cli.cli import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def await_text(self, text):
        deadline = time.monotonic() + 30
        while text not in self.getvalue():
            assert time.monotonic() < deadline
            time.sleep(0.01)


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0.001)
    monkeypatch.setattr(progress, "_SECONDS_PER_FRAME", 0.001)


def test_a_step_that_reports_nothing_still_shows_a_clock(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with progress.progress_bar("Drawing") as tell:
        terminal.await_text("Drawing 00:0")
        tell(0.5)
        terminal.await_text("Drawing  50%")


def test_nothing_is_drawn_over_a_prompt_for_input(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with progress.progress_bar("Reading", may_wait=True) as tell:
        time.sleep(0.2)
        assert terminal.getvalue() == ""
        tell(0.1)
        terminal.await_text("Reading")
