"""A progress bar for work longer than a second, on a terminal only."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from competitive_cli.support.progress import Progress, no_progress

_QUIET_SECONDS = 1.0
_SECONDS_PER_FRAME = 0.2
_UNMEASURED = "{desc} {elapsed}"
_MEASURED = "{desc} {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"


@contextmanager
def progress_bar(task: str, may_wait: bool = False) -> Iterator[Progress]:
    """A thread draws it, so its clock runs even through a step that reports nothing.

    A task that `may_wait` for input shows none until it reports, as someone may be typing.
    """
    if not sys.stderr.isatty():
        yield no_progress
        return
    share, ended = 0.0, Event()

    def note(done: float) -> None:
        nonlocal share, may_wait
        share, may_wait = min(1.0, done), False

    def draw() -> None:
        while not ended.wait(_QUIET_SECONDS) and may_wait:
            pass
        if ended.is_set():
            return
        from tqdm import tqdm

        with tqdm(total=1.0, initial=share, desc=task, leave=False, bar_format=_UNMEASURED) as bar:
            while not ended.wait(_SECONDS_PER_FRAME):
                bar.n, bar.bar_format = share, _MEASURED if share > bar.initial else _UNMEASURED
                bar.refresh()

    drawing = Thread(target=draw, daemon=True)
    drawing.start()
    try:
        yield note
    finally:
        ended.set()
        drawing.join()
