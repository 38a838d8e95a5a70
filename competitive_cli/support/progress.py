"""Callbacks through which long work reports its progress."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

# Called with the share of the work that is done, from 0 to 1.
Progress = Callable[[float], None]
# Called as `bar(task)`, or with `may_wait=True` for a task that may be waiting for typed input.
Bar = Callable[..., AbstractContextManager[Progress]]


def no_progress(done: float) -> None:
    """For callers that show none."""


def no_bar(task: str, may_wait: bool = False) -> AbstractContextManager[Progress]:
    return nullcontext(no_progress)


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda done: progress(start + done * (end - start))
