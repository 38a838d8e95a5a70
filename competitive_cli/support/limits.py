"""The stated limits, and the memory and cores that this process may take."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import suppress

from competitive_cli.support.errors import InputError

MAX_ATTRIBUTES = 1_000_000
MAX_UNITS = 1_000_000
MAX_SWEEP_RUNS = 10_000
MAX_CELL_BYTES = 16 * 2**20
# Of all the rows together. Above it, weighted squares and counts of pairs could overflow.
MAX_WEIGHT = 1e24
MAX_SHEET_ROWS, MAX_SHEET_COLUMNS = 1_048_576, 16_384
# Sheets and Parquet spell out a sparse table's zeros. Parquet packs them, but describes every
# column again in each group of rows, and the wider the rows, the more groups there are.
_MOST_SPARSE_SHEET_CELLS = 10**7
_MOST_SPARSE_PARQUET = 2**42  # rows times columns squared

# Jobs this small are never refused, which spares them the cost of asking the system.
ALWAYS_FITS = 64 * 2**20
_GROUP_MEMBERSHIP = "/proc/self/cgroup"
_GROUPS_ROOT = "/sys/fs/cgroup"
# A control group's files and figures, in version 2 and then in version 1.
_MEMORY_CAPS = ("memory.max", "memory.high", "memory.limit_in_bytes")
_UNRECLAIMABLE = ("anon", "shmem", "total_rss", "total_shmem")
_QUOTA_AND_PERIOD = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")


def available_memory() -> int:
    """The bytes that this process may still take, under the machine's limits and its job's."""
    import psutil

    used = psutil.Process().memory_info()
    room = [psutil.virtual_memory().available]
    if sys.platform != "win32":
        import resource

        cap = resource.getrlimit(resource.RLIMIT_AS)[0]
        if cap != resource.RLIM_INFINITY:
            room.append(cap - used.vms)
    for group in _control_groups("memory"):
        if caps := [int(word) for word in _words_in(group, *_MEMORY_CAPS) if word.isdigit()]:
            # The other processes of a job share its cap. File caches can be reclaimed.
            words = _words_in(group, "memory.stat")
            figures = dict(zip(words[::2], words[1::2], strict=False))
            taken = sum(int(figures.get(name, 0)) for name in _UNRECLAIMABLE)
            room.append(min(caps) - max(taken, used.rss))
    return max(0, min(room))


def within_cpu_quota(cores: int) -> int:
    """No more cores than this process's share of time would fill.

    joblib's `cpu_count` is slow to import, and misses a quota on any group but the root.
    """
    for group in _control_groups("cpu"):
        match _words_in(group, *_QUOTA_AND_PERIOD):
            case [quota, period] if quota.isdigit():
                cores = min(cores, -(-int(quota) // int(period)))
    return cores


def _control_groups(controller: str) -> Iterator[str]:
    """The folders of this process's group and of those above it, any of which may set a cap.

    A container may show its own group as the root, and then the deeper folders are not there.
    """
    with suppress(OSError), open(_GROUP_MEMBERSHIP, "rb") as lines:
        for line in lines:
            _, controllers, path = os.fsdecode(line).rstrip("\n").split(":", 2)
            if not controllers or controller in controllers.split(","):
                root = os.path.join(_GROUPS_ROOT, controller if controllers else "")
                steps = list(filter(None, path.split("/")))
                yield from (os.path.join(root, *steps[:depth]) for depth in range(len(steps) + 1))


def _words_in(folder: str, *names: str) -> list[str]:
    """The words in the named files, of which any may be absent."""
    words: list[str] = []
    for name in names:
        with suppress(OSError), open(os.path.join(folder, name), "rb") as file:
            words += file.read().decode().split()
    return words


def require_row_room(
    format: str, rows: int, columns: int, sparse: bool, file: str | None = None
) -> None:
    """Refuse a table that cannot be written in this format."""
    remedy = f"write the rows to {'.arff or .csv' if sparse else '.parquet or .csv'}"
    cause = None
    if format == "xlsx":
        if rows >= MAX_SHEET_ROWS:
            cause = f"a sheet holds {MAX_SHEET_ROWS - 1:,} rows, and there are more"
        elif columns > MAX_SHEET_COLUMNS:
            cause = f"a sheet holds {MAX_SHEET_COLUMNS:,} columns, too few for data and answers"
        elif sparse and rows * columns > _MOST_SPARSE_SHEET_CELLS:
            cause = "this sparse table has too many zeros to spell out on a sheet"
    elif format == "parquet" and sparse and max(rows, 2**8) * columns**2 > _MOST_SPARSE_PARQUET:
        cause = "this sparse table has too many columns for Parquet"
    if cause:
        raise InputError(f"{cause}; {remedy}", file)


def describe_size(size: float) -> str:
    """A number of bytes as people write it, such as 1.5 GB."""
    for unit in ("bytes", "kB", "MB", "GB", "TB"):
        if size < 999.5 or unit == "TB":
            break
        size /= 1000
    return f"{size:.3g} {unit}"


def require_memory(size: float, job: str, remedy: str, file: str | None = None) -> None:
    """Refuse `job` if its arrays, of `size` bytes in all, would not fit."""
    if size > ALWAYS_FITS and size > (room := available_memory()):
        raise InputError(
            f"{job} needs {describe_size(size)} of memory and {describe_size(room)} is free; "
            f"{remedy}",
            file,
        )
