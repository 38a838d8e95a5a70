"""Temporary files. Most have no name, so they vanish however the process ends."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from competitive_cli.support.errors import MachineError

_KEPT_IN_MEMORY = 4 * 2**20
_ON_DISK = "/var/tmp"


def temporary_folder() -> str:
    """TMPDIR if it is set, and otherwise a folder that is not itself held in memory."""
    if chosen := os.environ.get("TMPDIR"):
        return chosen
    default = tempfile.gettempdir()
    return _ON_DISK if os.access(_ON_DISK, os.W_OK) and _is_in_memory(default) else default


def _is_in_memory(folder: str) -> bool:
    with suppress(OSError), open("/proc/mounts", "rb") as mounts:
        return b" %b tmpfs " % os.fsencode(folder) in mounts.read()
    return False


@contextmanager
def writing_in(folder: str) -> Iterator[None]:
    """Turn a failure to write into an error that names this temporary folder."""
    try:
        yield
    except OSError as error:
        raise MachineError(
            f"a temporary file cannot be written here ({error.strerror or error}); "
            "set TMPDIR to a folder on a disk with room",
            folder,
        ) from None


def scratch_folder(ignore_cleanup_errors: bool = False) -> tempfile.TemporaryDirectory[str]:
    """For a library that needs its files to have names."""
    with writing_in(parent := temporary_folder()):
        return tempfile.TemporaryDirectory(
            "", "complearn-", parent, ignore_cleanup_errors=ignore_cleanup_errors
        )


class Spool(tempfile.SpooledTemporaryFile):
    """A buffer of bytes in memory, which moves to a temporary file once it is large."""

    def __init__(self) -> None:
        self._folder = temporary_folder()
        super().__init__(_KEPT_IN_MEMORY, dir=self._folder)

    def write(self, data: Any) -> int:
        with writing_in(self._folder):
            count = super().write(data)
            self.flush()
        return count

    def __exit__(self, *_: Any) -> None:
        # Closing would try once more to write what found no room.
        with suppress(OSError):
            self.close()
