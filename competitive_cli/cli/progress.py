"""A progress bar for work longer than a second, on a terminal only."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from competitive_cli.core.rows import Progress, no_progress

_QUIET_SECONDS = 1.0


@contextmanager
def progress_bar(task: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield no_progress
        return
    started = time.monotonic()
    bar: Any = None

    def show(done: float) -> None:
        nonlocal bar
        if bar is not None:
            bar.update(max(0.0, min(1.0, done) - bar.n))
        elif time.monotonic() - started > _QUIET_SECONDS:
            from tqdm import tqdm

            layout = "{desc} {percentage:3.0f}%|{bar}| {remaining} left"
            bar = tqdm(total=1.0, initial=done, desc=task, leave=False, bar_format=layout)

    try:
        yield show
    finally:
        if bar is not None:
            bar.close()
