"""The stated limits, and the check that a job fits in memory before it allocates."""

from __future__ import annotations

import sys

from competitive_cli.errors import InputError

MAX_ATTRIBUTES = 1_000_000
MAX_UNITS = 1_000_000
MAX_SWEEP_RUNS = 10_000
MAX_CELL_BYTES = 16 * 2**20

# Jobs this small are never refused, which spares them the cost of asking the system.
ALWAYS_FITS = 64 * 2**20
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def available_memory() -> int:
    """The bytes that this process may still take, under the machine's and its own caps."""
    import psutil

    used = psutil.Process().memory_info()
    room = [psutil.virtual_memory().available]
    if sys.platform != "win32":
        import resource

        cap = resource.getrlimit(resource.RLIMIT_AS)[0]
        if cap != resource.RLIM_INFINITY:
            room.append(cap - used.vms)
    for path in _CONTAINER_LIMITS:
        try:
            with open(path, "rb") as file:
                room.append(int(file.read()) - used.rss)
        except (OSError, ValueError):
            continue
    return max(0, min(room))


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
