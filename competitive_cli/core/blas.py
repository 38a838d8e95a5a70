"""BLAS on one thread, for the little that uses it. Its threads would vary the rounding."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import RLock
from typing import Any

_lock = RLock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Callers take turns: the limit is the whole process's, and each puts back what it found."""
    with _lock:
        if any(pool["num_threads"] > 1 for pool in _thread_pools().info()):
            with _thread_pools().limit(limits=1):
                yield
            return
    # As in the command: there is nothing to change, so callers may run side by side.
    yield


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
