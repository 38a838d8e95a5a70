"""Tasks sent to a Dask cluster, and their results; or one line that says why none will come."""

from __future__ import annotations

import asyncio
import operator
import pickle
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, wait
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from competitive_cli import __version__
from competitive_cli.backends.dask.connecting import connect_timeout, in_background
from competitive_cli.backends.dask.worker import (
    PROGRESS_TOPIC,
    REPORT_SECONDS,
    OncePerWorker,
    Resources,
    raise_any,
    run_task,
)
from competitive_cli.options.running import RunOptions
from competitive_cli.support.errors import MachineError
from competitive_cli.support.progress import Progress, no_progress

# How far each task that is being waited for has come, by its key.
_task_progress: dict[Any, float] = {}


class ClusterError(MachineError):
    """The cluster is at fault, and not the data."""


class Task(NamedTuple):
    function: Callable[..., Any]
    inputs: Sequence[Any] = ()  # its arguments: bytes, or futures that stand for their values


class Cluster:
    def __init__(self, client: Any, running: RunOptions) -> None:
        self.client = client
        self.running = running
        self.resources = OncePerWorker(partial(Resources, running))
        self._address = client.scheduler.address
        self._token = uuid.uuid4().hex  # in the key of each of our tasks
        with self._connected():
            client.subscribe_topic(PROGRESS_TOPIC, _note_progress)
            self._require_complearn()

    def worker_threads(self) -> list[int]:
        """The threads that we may use on each worker that is now taking tasks."""
        threads = [worker["nthreads"] for worker in self._workers("running").values()]
        return [min(count, self.running.threads or count) for count in threads]

    def submit(self, name: str, tasks: Sequence[Task]) -> list[Any]:
        """The futures of values that stay on the cluster. `name` is for Dask's dashboard."""
        from dask.utils import apply

        group = f"complearn-{name}-{self._token}-{uuid.uuid4().hex}"
        graph = {}
        for at, (function, inputs) in enumerate(tasks):
            # Only the worker unpickles the function, so the scheduler needs no complearn.
            pickled = pickle.dumps(partial(run_task, __version__, function), 5)
            graph[group, at] = (apply, (pickle.loads, pickled), list(inputs))
        with self._connected():
            return self.client.get(graph, list(graph), sync=False) if graph else []

    def start(self, name: str, tasks: Sequence[Task]) -> list[Any]:
        """The futures of results that are to be gathered."""
        return self.submit(name, [Task(partial(_pickled, f), inputs) for f, inputs in tasks])

    def gather(
        self, futures: Sequence[Any], progress: Progress = no_progress, watch: Sequence[Any] = ()
    ) -> list[bytes]:
        """The pickled results. `progress` is that of their tasks, or of those in `watch`."""
        keys = [future.key for future in watch or futures]
        _task_progress.update(dict.fromkeys(keys, 0))
        gathered = in_background(partial(self.client.gather, futures))
        deadline = time.monotonic() + connect_timeout()
        try:
            while not wait([gathered], REPORT_SECONDS).done:
                done = [1 if f.done() else _task_progress[f.key] for f in watch or futures]
                progress(sum(done) / len(done))
                if not (obstacle := self._obstacle()):
                    deadline = time.monotonic() + connect_timeout()
                elif time.monotonic() > deadline:
                    raise ClusterError(obstacle)
            if gathered.exception():
                raise self._failure(futures, gathered.exception())
            raise_any(gathered.result())
            progress(1)
            return gathered.result()
        except BaseException:
            # This calls off the tasks that are still under way.
            for future in (*futures, *watch):
                future.release()
            raise
        finally:
            for key in keys:
                del _task_progress[key]

    def run(self, name: str, tasks: Sequence[Task]) -> list[Any]:
        """The tasks' results."""
        return list(map(pickle.loads, self.gather(self.start(name, tasks))))

    def _failure(self, futures: Sequence[Any], error: Any) -> Exception:
        """The error to raise for futures that could not be gathered."""
        from distributed import KilledWorker

        if isinstance(error, KilledWorker):
            return ClusterError(
                f"the workers of {self._address} keep dying, perhaps for lack of memory; "
                "see their logs, and lower --memory"
            )
        if not any(future.status == "error" for future in futures):
            return self._lost()
        if isinstance(error, ImportError | AttributeError):
            self._require_complearn()  # of any worker that has joined since
        return error

    def _obstacle(self) -> str | None:
        """What keeps our tasks from running, if Dask might wait on it for ever."""
        if paused := self._workers("paused"):
            with self._connected():
                if self._any_ours(self.client.call_stack()):
                    return None
                held_up = self._any_ours(self.client.processing(list(paused)))
            if held_up or not self._workers("running"):
                return (
                    f"Dask has paused the worker {min(paused)}, which is short of memory; "
                    "give the workers a higher --memory-limit, or lower --memory"
                )
        # A Python caller's own client may rightly wait hours for a batch queue.
        elif self.running.scheduler and not self._workers("running"):
            return (
                f"the Dask scheduler at {self._address} has no workers; "
                f"start some with: dask worker {self._address}"
            )
        return None

    def _any_ours(self, keys_by_worker: Mapping[str, Any]) -> bool:
        return any(self._token in str(key) for keys in keys_by_worker.values() for key in keys)

    def _workers(self, status: str) -> dict[str, Any]:
        with self._connected():
            workers = self.client.scheduler_info(n_workers=-1)["workers"]
        return {address: info for address, info in workers.items() if info["status"] == status}

    def _require_complearn(self) -> None:
        """The question is a pickle that a worker without complearn also understands."""
        package = _Call(import_module, "competitive_cli")
        question = pickle.dumps(_Call(operator.attrgetter("__version__"), package))
        remedy = f"install complearn {__version__} on every worker"
        for worker, answer in self.client.run(pickle.loads, question, on_error="return").items():
            if isinstance(answer, ImportError | AttributeError):
                message = f"the worker {worker} cannot import complearn ({answer})"
                raise ClusterError(f"{message}; {remedy}")
            if isinstance(answer, str) and answer != __version__:
                message = f"the worker {worker} has another version of complearn, {answer}"
                raise ClusterError(f"{message}; {remedy}")

    @contextmanager
    def _connected(self) -> Iterator[None]:
        """Around calls to the scheduler, which may have gone."""
        from distributed.client import ClosedClientError

        if self.client.status != "running":
            raise self._lost()
        try:
            yield
        except (OSError, CancelledError, asyncio.CancelledError, ClosedClientError):
            raise self._lost() from None

    def _lost(self) -> ClusterError:
        return ClusterError(f"the connection to the Dask scheduler at {self._address} was lost")


def _pickled(function: Callable[..., Any], *inputs: Any) -> bytes:
    return pickle.dumps(function(*inputs), 5)


def _note_progress(event: tuple[float, Mapping[str, Any]]) -> None:
    if event[1]["key"] in _task_progress:
        _task_progress[event[1]["key"]] = event[1]["done"]


class _Call:
    """A call that is made when it is unpickled."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.call = (function, arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.call
