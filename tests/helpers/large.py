"""Tables of many blocks, and a real Dask cluster on loopback."""

import json
import os
import subprocess
import sys
import time

import numpy as np
import pandas as pd

from competitive_cli.support.arrays import dense, is_sparse
from helpers import ROOT

COMPLEARN = [sys.executable, "-m", "competitive_cli"]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT)}


def blobs(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    centres = 3 * random.normal(size=(7, columns))
    return (centres[random.integers(7, size=rows)] + random.normal(size=(rows, columns))).astype(
        "f4"
    )


def customers(rows, seed=0):
    """Ids, gaps, a label that comes only late, and a class."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(blobs(rows, 3, seed).astype(float).round(3), columns=["x", "y", "z"])
    frame.insert(0, "name", [f"c{number}" for number in random.permutation(rows)])
    frame["colour"] = random.choice(["red", "green", "blue"], rows)
    frame.loc[rows - 5 :, "colour"] = "mauve"
    frame.loc[random.random(rows) < 0.01, "y"] = np.nan
    frame["class"] = np.where(frame["x"] > 0, "high", "low")
    return frame


def write_sparse_arff(path, rows, words=80, seed=0):
    random = np.random.default_rng(seed)
    lines = ["@relation bag", *(f"@attribute w{at} numeric" for at in range(words)), "@data"]
    for row, first in enumerate(random.integers(words - 9, size=rows).tolist()):
        weight = ",{2.5}" if row == rows - 3 else ""
        lines.append(f"{{{first} 1,{first + 2} {row % 3 + 1},{first + 9} 2}}{weight}")
    path.write_text("\n".join(lines) + "\n")
    return path


def contents(table):
    """All that a table says of itself and of every block, in plain values."""
    columns = [
        (name, kind, list(labels) * (kind != "text")) for name, kind, labels in table.attributes
    ]
    blocks = list(table.blocks.each(block_contents))
    return columns, [*map(list, table.blocks.parts)], table.sources, table.weighted, blocks


def block_contents(block, first_row):
    texts = [at for at, column in enumerate(block.attributes) if column.kind == "text"]
    others = np.delete(dense(block.values), texts, axis=1) + 0.0
    weights = None if block.weights is None else block.weights.tobytes()
    storage = (is_sparse(block.values), block.values.dtype.name)
    return first_row, storage, others.tobytes(), [block.cells(at) for at in texts], weights


class LoopbackCluster:
    """`dask scheduler` and `dask worker`s, which run in a folder of their own.

    The scheduler cannot import complearn, and should never need to.
    """

    def __init__(self, folder):
        from distributed import Client

        self.folder = folder
        self.workers = []
        file, barred = folder / "scheduler.json", folder / "barred"
        barred.mkdir()
        (barred / "competitive_cli.py").write_text("raise ImportError")
        self.scheduler = self._start(
            "scheduler", "--port", "0", "--scheduler-file", file, path=[barred]
        )
        eventually(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)

    def _start(self, role, *arguments, path=(ROOT, ROOT / "tests", ROOT / "tests/backends")):
        quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return subprocess.Popen(
            [sys.executable, "-m", "dask", role, *arguments, *quiet],
            cwd=self.folder,
            env=os.environ
            | {"PYTHONPATH": os.pathsep.join(map(str, path)), "TMPDIR": str(self.folder)},
            stderr=subprocess.DEVNULL,
        )

    def resize(self, count, *options, threads=1):
        """The address, once there are so many workers. New ones get `dask worker`'s `options`."""
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) > count:
            self.kill()
        while len(self.workers) < count:
            arguments = [self.address, "--nthreads", str(threads), "--no-nanny", *options]
            self.workers.append(self._start("worker", *arguments))
        eventually(lambda: len(self.client.nthreads()) == count)
        return self.address

    def kill(self):
        process = self.workers.pop()
        process.kill()
        process.wait()

    def close(self):
        self.client.close()
        for process in [*self.workers, self.scheduler]:
            process.kill()
            process.wait()


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
