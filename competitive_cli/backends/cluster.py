"""Tasks for particular workers of a Dask cluster, any of which may be lost on the way."""

from __future__ import annotations

import asyncio
import operator
import pickle
import time
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, CancelledError, wait
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from dask.utils import apply
from distributed import KilledWorker
from distributed.client import ClosedClientError

from competitive_cli import __version__
from competitive_cli.backends.resident import PROGRESS_TOPIC, Failure, Handle
from competitive_cli.data.table import Task
from competitive_cli.support.errors import InputError
from competitive_cli.support.progress import Progress, no_progress

_LOOK_SECONDS = 0.25
# Long enough for workers that were started along with us, or are being restarted.
_SECONDS_FOR_A_WORKER = 10
# Beyond this many, it is likely the job itself that kills them.
_MOST_LOSSES_IN_A_ROW = 5
_REMEDY = f"install complearn {__version__} on every worker"


class Cluster:
    def __init__(self, client: Any) -> None:
        self.client = client
        self.address = client.scheduler.address
        self.workers: dict[str, int] = {}  # with the threads of each, all found fit
        self.done: dict[str, float] = {}  # the share of each long task, by key
        self.losses = 0  # since the last result
        client.subscribe_topic(PROGRESS_TOPIC, self._note_progress)
        self.refresh()

    def refresh(self) -> None:
        """Take on the workers that have come, and wait a little if there are none."""
        deadline = time.monotonic() + _SECONDS_FOR_A_WORKER
        while True:
            present = self._present()
            self._check(present.keys() - self.workers.keys())
            self.workers = {w: threads for w, threads in self._present().items() if w in present}
            if self.workers:
                return
            if time.monotonic() > deadline:
                raise InputError(
                    f"the Dask scheduler at {self.address} has no workers; "
                    f"start some with: dask worker {self.address}"
                )
            time.sleep(_LOOK_SECONDS)

    def submit(self, worker: str, function: Callable[..., Any], *arguments: Any) -> Any:
        key = f"complearn-{uuid.uuid4().hex}"
        with minding(self.address):
            return self.client.submit(function, *arguments, key=key, workers=[worker])

    def run(
        self, thing: Resident, tasks: Mapping[str, Task], progress: Progress = no_progress
    ) -> dict[str, Any]:
        """Each worker's result for its task, but for workers that were lost."""
        running = [thing.start(worker, task) for worker, task in tasks.items()]
        results: dict[str, Any] = {}
        for ended in self._endings(running):
            results |= {ticket.worker: ticket.result() for ticket in ended}
            shares = (self.done.get(ticket.future.key, 0) for ticket in running)
            progress((len(results) + sum(shares)) / len(tasks))
        if len(results) < len(tasks):
            self.recover()
        return results

    def recover(self) -> None:
        """Carry on after a loss."""
        self.losses += 1
        if self.losses > _MOST_LOSSES_IN_A_ROW:
            raise _dying(self.address)
        self.refresh()

    def wait(self, running: Collection[Ticket]) -> tuple[list[Ticket], list[Ticket]]:
        """The tickets that have a result and those that never will; neither, after a while."""
        wait([ticket.fetched for ticket in running], _LOOK_SECONDS, FIRST_COMPLETED)
        if ended := [ticket for ticket in running if ticket.fetched.done()]:
            return ended, []
        present = self._present()
        return [], [ticket for ticket in running if ticket.worker not in present]

    def _endings(self, running: list[Ticket]) -> Iterator[list[Ticket]]:
        """Empties `running`."""
        while running:
            ended, lost = self.wait(running)
            running[:] = [ticket for ticket in running if ticket not in ended + lost]
            yield ended

    def _present(self) -> dict[str, int]:
        with minding(self.address):
            return dict(sorted(self.client.nthreads().items()))

    def _check(self, workers: Collection[str]) -> None:
        """This is asked in words that a worker without complearn also understands."""
        package = _Call(import_module, __package__.partition(".")[0])
        question = pickle.dumps(_Call(operator.attrgetter("__version__"), package))
        running = [Ticket(self, w, self.submit(w, pickle.loads, question)) for w in workers]
        for ticket in (ticket for ended in self._endings(running) for ticket in ended):
            try:
                version = ticket.value()
            except (ImportError, AttributeError) as error:
                message = f"the worker {ticket.worker} cannot import complearn ({error})"
                raise InputError(f"{message}; {_REMEDY}") from None
            if version != __version__:
                message = f"the worker {ticket.worker} has another version of complearn, {version}"
                raise InputError(f"{message}; {_REMEDY}")

    def _note_progress(self, event: tuple[float, Mapping[str, Any]]) -> None:
        if event[1]["key"] in self.done:
            self.done[event[1]["key"]] = event[1]["done"]


@contextmanager
def minding(address: str) -> Iterator[None]:
    try:
        yield
    except KilledWorker:
        raise _dying(address) from None
    except (OSError, CancelledError, asyncio.CancelledError, ClosedClientError):
        raise InputError(f"the connection to the Dask scheduler at {address} was lost") from None


def _dying(address: str) -> InputError:
    return InputError(
        f"the workers of {address} keep dying, perhaps for lack of memory; "
        "see their logs, and lower --memory"
    )


class Resident:
    """Something that each worker makes from a `parent`, once, and keeps while this is alive."""

    def __init__(self, cluster: Cluster, make: Task, parent: Resident | None = None) -> None:
        self.cluster = cluster
        self._make = pickle.dumps(make, 5)
        self._parent = parent
        self._handles: dict[str, Any] = {}

    def start(self, worker: str, task: Task) -> Ticket:
        arguments = (self._handle(worker), [pickle.dumps(task, 5), False])
        return Ticket(self.cluster, worker, self.cluster.submit(worker, apply, *arguments))

    def _handle(self, worker: str) -> Any:
        if worker not in self._handles:
            submit = self.cluster.submit
            if self._parent:
                parent = self._parent._handle(worker)
            else:
                parent = submit(worker, pickle.loads, pickle.dumps(Handle()))
            self._handles[worker] = submit(worker, apply, parent, [self._make, True])
        return self._handles[worker]


class Ticket:
    """A task under way. Dropping it calls the task off."""

    def __init__(self, cluster: Cluster, worker: str, future: Any) -> None:
        self.cluster = cluster
        self.worker = worker
        self.future = future
        # Waiting in the usual way would never end if the worker died with the result.
        loop = cluster.client.loop.asyncio_loop
        self.fetched = asyncio.run_coroutine_threadsafe(_fetch(future), loop)
        cluster.done[future.key] = 0

    def __del__(self) -> None:
        self.cluster.done.pop(self.future.key, None)
        if not self.fetched.done() and self.cluster.client.status == "running":
            self.fetched.cancel()

    def value(self) -> Any:
        with minding(self.cluster.address):
            return self.fetched.result()

    def result(self) -> Any:
        self.cluster.losses = 0
        return succeeded(pickle.loads(self.value()))


async def _fetch(future: Any) -> Any:
    return await future


def succeeded(result: Any) -> Any:
    if isinstance(result, Failure):
        raise result.error
    return result


class _Call:
    """A call that is made when it is unpickled."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.call = (function, arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.call
