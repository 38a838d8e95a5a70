"""What the benchmarks share: timing, the generated tables, and printing."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

DATASETS = Path(__file__).resolve().parent.parent / "datasets"
COMPLEARN = [sys.executable, "-m", "competitive_cli"]

# A child starts out with its parent's peak memory, so commands are launched by a small process.
_LAUNCHER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
start = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def time_call(call: Callable[[], Any], repeats: int = 5) -> tuple[float, Any]:
    """The least time of several calls, and what the last one returned."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def time_command(command: Sequence[Any], repeats: int = 3, folder: Path | None = None) -> Cost:
    """The least wall time of a whole process over several runs, with its peak resident memory."""
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    costs = []
    for _ in range(repeats):
        seconds, peak = subprocess.check_output(launch, cwd=folder).split()
        costs.append(Cost(float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 976.6)))
    return min(costs)


def sheet_table(rows: int, attributes: int, seed: int = 0) -> np.ndarray:
    """Forty overlapping clusters on a curved six-dimensional sheet, as float32."""
    random = np.random.default_rng(seed)
    centres = 2 * random.normal(size=(40, 6))
    points = centres[random.integers(40, size=rows)] + random.normal(size=(rows, 6))
    curved = np.tanh(points @ random.normal(size=(6, attributes)) / 4)
    return (curved + 0.1 * random.normal(size=curved.shape)).astype(np.float32)


def write_csv(path: Path, values: np.ndarray) -> Path:
    header = ",".join(f"a{column}" for column in range(values.shape[1]))
    np.savetxt(path, values, fmt="%.6f", delimiter=",", header=header, comments="")
    return path


def print_row(*cells: Any) -> None:
    """A row of a Markdown table."""
    spelt = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(spelt)} |", flush=True)


def print_head(title: str, *names: str) -> None:
    print(f"\n{title} ({os.cpu_count()} cores)\n")
    print_row(*names)
    print_row(*["---"] * len(names))
