"""A Dask client for `--scheduler`: of a running cluster, or of one started for the purpose."""

from __future__ import annotations

import logging
import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.util import find_spec
from threading import Thread
from typing import Any

from competitive_cli.options.running import LOCAL, RunOptions
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import available_memory
from competitive_cli.support.temporary import scratch_folder
from competitive_cli.support.threads import all_cores

LOOPBACK = "127.0.0.1"

_DEFAULT_PORT = 8786
_SECONDS_TO_START = 120


def connect_timeout() -> float:
    """How many seconds to wait for a scheduler or a worker, as Dask's configuration says."""
    import dask
    from dask.utils import parse_timedelta

    return parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))


def in_background(call: Callable[[], Any]) -> Future[Any]:
    """Start a call that may never return. Unlike a pool's, its thread does not delay our exit."""
    outcome: Future[Any] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return outcome


@contextmanager
def quietly() -> Iterator[None]:
    """Whatever goes wrong is told in one line of ours, so Dask's own remarks are left out."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="(dask|distributed|tornado|asyncio)")
            yield
    finally:
        logging.disable(before)


@contextmanager
def connection(running: RunOptions) -> Iterator[Any]:
    assert running.scheduler
    if not find_spec("distributed"):
        raise InputError("--scheduler needs Dask; install it with: pip install 'complearn[dask]'")
    if running.scheduler.lower() == LOCAL:
        with _local_cluster(running.threads or all_cores()) as client:
            yield client
    else:
        with _client(running.scheduler) as client:
            yield client


@contextmanager
def _client(address: str) -> Iterator[Any]:
    from distributed import Client

    if ":" not in address.rpartition("://")[2]:
        address += f":{_DEFAULT_PORT}"
    connect = partial(Client, address, set_as_default=False, name="complearn")
    seconds = connect_timeout()
    try:
        # Dask would wait for ever on a server that accepts the connection and then says nothing.
        # The extra second lets it give its own reason for any other failure.
        client = in_background(connect).result(seconds + 1)
    except Exception as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        if not cause or "ConnectionRefusedError" in cause:
            cause = f"no answer in {seconds:g} s"
        raise InputError(
            f"cannot reach a Dask scheduler at {address} ({cause}); "
            "give the address that dask scheduler prints, or --scheduler local"
        ) from None
    try:
        yield client
    finally:
        client.close()


@contextmanager
def _local_cluster(cores: int) -> Iterator[Any]:
    """A scheduler in this process, and workers that end when it does, however it does."""
    import dask
    from distributed import LocalCluster
    from distributed.deploy.utils import nprocesses_nthreads

    count, threads = nprocesses_nthreads(cores)
    with ExitStack() as stack:
        folder = stack.enter_context(scratch_folder(ignore_cleanup_errors=True))
        settings = {"temporary-directory": folder, "distributed.scheduler.http.routes": []}
        with dask.config.set(settings):
            cluster = LocalCluster(
                n_workers=0,
                host=LOOPBACK,
                security=_local_security(),
                dashboard_address=f"{LOOPBACK}:0",
                scheduler_kwargs={"dashboard": False},
                silence_logs=logging.CRITICAL,
            )
        address = stack.enter_context(cluster).scheduler_address
        arguments = [address, folder, str(threads), str(available_memory() // count), os.getcwd()]
        workers = [stack.enter_context(_worker(arguments)) for _ in range(count)]
        client = stack.enter_context(_client(address))
        deadline = time.monotonic() + _SECONDS_TO_START
        while len(client.nthreads()) < count:
            if time.monotonic() > deadline or any(w.poll() is not None for w in workers):
                raise InputError("the local Dask workers did not start; leave out --scheduler")
            time.sleep(0.02)
        yield client


def _local_security() -> Any:
    """Dask's configuration may require encryption, and that holds for a local cluster too."""
    from distributed import Security

    security = Security()
    for role in ("scheduler", "worker", "client") if security.require_encryption else ():
        try:
            cause = "" if security.get_connection_args(role)["ssl_context"] else "none is set"
        except OSError as error:
            cause = error.strerror or str(error)
        if cause:
            raise InputError(
                f"Dask's configuration requires encryption, so the {role} of --scheduler local "
                f"needs a certificate ({cause}); set distributed.comm.tls.{role}.cert and "
                "distributed.comm.tls.ca-file, or leave out --scheduler"
            )
    return security


@contextmanager
def _worker(arguments: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    # It must import what we do, wherever it runs.
    search_path = os.pathsep.join(map(os.path.abspath, sys.path))
    with subprocess.Popen(
        [sys.executable, "-m", f"{__package__}.local_worker", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=arguments[1],
        env=os.environ | {"PYTHONPATH": search_path},
        start_new_session=True,  # so that Ctrl-C reaches only us
    ) as process:
        try:
            yield process
        finally:
            process.kill()
