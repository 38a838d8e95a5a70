"""What a task has on its worker: memory and threads, and a way to report its progress."""

from __future__ import annotations

import time
import uuid
from collections.abc import Callable, Iterable
from copy import copy
from threading import Lock, Semaphore, get_ident
from traceback import clear_frames
from typing import Any, Generic
from weakref import WeakValueDictionary

from competitive_cli import __version__
from competitive_cli.backends.store import Budget
from competitive_cli.options.running import RunOptions
from competitive_cli.support.blocks import Result
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import available_memory
from competitive_cli.support.progress import Progress

PROGRESS_TOPIC = "complearn-progress"
REPORT_SECONDS = 0.5


class _Abandoned(Exception):
    """Nobody waits for the task any longer."""


def run_task(version: str, function: Callable[..., Result], *inputs: Any) -> Result | Exception:
    """An error that is no bug is returned. Raised, its traceback would keep the blocks alive."""
    if version != __version__:
        raise ImportError(f"this is complearn {__version__}, and the task is for {version}")
    raise_any(inputs)
    try:
        return function(*inputs)
    except (InputError, MemoryError, OSError, _Abandoned) as error:
        clear_frames(error.__traceback__)
        return copy(error)


def raise_any(values: Iterable[Any]) -> None:
    """Raise the first error that `run_task` returned among these values."""
    for value in values:
        if isinstance(value, Exception):
            raise value


def task_progress() -> Progress:
    """The running task's progress. It also ends the task once that is no longer wanted."""
    from distributed import get_client, get_worker

    worker, thread = get_worker(), get_ident()
    key, reported = worker.get_current_task(), time.monotonic()

    def report(done: float) -> None:
        nonlocal reported
        if get_ident() == thread and time.monotonic() - reported > REPORT_SECONDS:
            # Dask cannot stop a thread, so after Ctrl-C the task must leave by itself.
            if key not in get_client().processing([worker.address])[worker.address]:
                raise _Abandoned
            worker.log_event(PROGRESS_TOPIC, {"key": key, "done": float(done)})
            reported = time.monotonic()

    return report


class OncePerWorker(Generic[Result]):
    """A value that each worker makes when a task first needs it, and that its tasks then share.

    Only `make` is ever pickled. The value lasts while something on that worker refers to this.
    """

    def __init__(self, make: Callable[[], Result], token: str = "") -> None:
        self._make = make
        self._token = token or uuid.uuid4().hex
        self._made: list[Result] = []
        self._lock = Lock()

    def get(self) -> Result:
        with self._lock:
            if not self._made:
                self._made.append(self._make())
        return self._made[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return _find_or_add, (self._make, self._token)


_by_token: WeakValueDictionary[str, OncePerWorker[Any]] = WeakValueDictionary()
_by_token_lock = Lock()


def _find_or_add(make: Callable[[], Any], token: str) -> OncePerWorker[Any]:
    with _by_token_lock:
        return _by_token.setdefault(token, OncePerWorker(make, token))


class Resources:
    """What all the tasks of one table may use of this worker, under --memory and --threads."""

    def __init__(self, running: RunOptions) -> None:
        import psutil
        from distributed import get_worker

        worker, room = get_worker(), available_memory()
        if limit := worker.memory_manager.memory_limit:
            room = min(room, limit - psutil.Process().memory_info().rss)
        self.budget = Budget(running.memory_bytes, max(1, room), worker.local_directory)
        self.threads = min(worker.state.nthreads, running.threads or worker.state.nthreads)
        self.slots = Semaphore(self.threads)  # one for each task that is at work
        # By their paths, the files of which some shard here has every block.
        self.whole_files: WeakValueDictionary[tuple[str, ...], Any] = WeakValueDictionary()
