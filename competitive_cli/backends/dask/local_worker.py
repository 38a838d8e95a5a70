"""A worker of `--scheduler local`. It lasts only as long as its standard input is open."""

from __future__ import annotations

import asyncio
import os
import shutil
import sys
from threading import Thread

from competitive_cli.backends.dask.connecting import LOOPBACK


def main(scheduler: str, folder: str, threads: str, memory: str, home: str) -> None:
    # Dask's configuration may name its certificates from the folder where the command runs.
    os.chdir(home)
    Thread(target=_end_with_parent, args=[folder], daemon=True).start()
    asyncio.run(_work(scheduler, folder, int(threads), int(memory)))


def _end_with_parent(folder: str) -> None:
    os.read(0, 1)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


async def _work(scheduler: str, folder: str, threads: int, memory: int) -> None:
    import dask
    from distributed import Worker

    dask.config.set(
        {
            "distributed.worker.http.routes": [],
            "distributed.worker.profile.enabled": False,
            # The budget holds the data down, and a paused worker would never go on.
            "distributed.worker.memory.pause": False,
        }
    )
    async with Worker(
        scheduler,
        host=LOOPBACK,
        dashboard_address=f"{LOOPBACK}:0",
        nthreads=threads,
        memory_limit=memory,
        local_directory=folder,
    ) as worker:
        await worker.finished()


if __name__ == "__main__":
    main(*sys.argv[1:])
