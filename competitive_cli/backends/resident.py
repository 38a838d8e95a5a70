"""What runs on a Dask worker: things that stay there, and the tasks that are given them.

A thing stays outside Dask's own data, which Dask would copy between workers or write out at will.
Dask holds a `Handle` in its place, and the thing goes when the handle does. Tasks and their
results travel as plain pickles, so the scheduler needs no complearn.
"""

from __future__ import annotations

import pickle
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from distributed import get_worker

from competitive_cli.support.errors import InputError
from competitive_cli.support.progress import Progress

PROGRESS_TOPIC = "complearn-progress"
_LOOK_SECONDS = 0.5

_things: dict[str, Any] = {}


class _Abandoned(Exception):
    """Nobody waits for the task any longer."""


class Failure(NamedTuple):
    """An error that is for the user, and not for the worker's log."""

    error: BaseException


class Handle:
    def __init__(self, key: str = "") -> None:
        """A worker's first handle stands for nothing."""
        self.key = key

    def __call__(self, pickled_task: bytes, stay: bool) -> bytes | Handle:
        """The task's result, pickled or, if it is to stay, as a handle."""
        worker = get_worker()
        key = worker.get_current_task()
        result = _things.get(self.key)
        if not isinstance(result, Failure):
            result = attempt(pickle.loads(pickled_task), result, _reporter(worker, key))
        if not stay:
            return pickle.dumps(result, 5)
        _things[key] = result
        worker.loop.add_callback(_forget_with_handle, worker, key)
        return Handle(key)


def attempt(task: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return task(*arguments)
    except (InputError, MemoryError, OSError, _Abandoned) as error:
        return Failure(error.with_traceback(None))


def _forget_with_handle(worker: Any, key: str) -> None:
    if key in worker.state.tasks and not worker.status.name.startswith("clos"):
        worker.loop.call_later(_LOOK_SECONDS, _forget_with_handle, worker, key)
    else:
        del _things[key]


def _reporter(worker: Any, key: str) -> Progress:
    """It also ends a task whose client has gone, since Dask cannot stop a thread."""
    looked = time.monotonic()

    def report(done: float) -> None:
        nonlocal looked
        if time.monotonic() - looked > _LOOK_SECONDS:
            looked = time.monotonic()
            if getattr(worker.state.tasks.get(key), "state", "cancelled") == "cancelled":
                raise _Abandoned
            worker.log_event(PROGRESS_TOPIC, {"key": key, "done": float(done)})

    return report
