"""How long work says how far it has come."""

from __future__ import annotations

from collections.abc import Callable

# Told the share of the work that is done, from 0 to 1.
Progress = Callable[[float], None]


def no_progress(done: float) -> None:
    """For callers that show none."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda done: progress(start + done * (end - start))
