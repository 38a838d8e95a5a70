"""Storage for blocks: in memory while a budget lasts, and then in a temporary file."""

from __future__ import annotations

import os
import pickle
import tempfile
import weakref
from contextlib import ExitStack
from itertools import accumulate
from threading import Lock, RLock
from typing import IO, Any, NamedTuple

import numpy as np

from competitive_cli.support.arrays import Array
from competitive_cli.support.limits import available_memory
from competitive_cli.support.temporary import temporary_folder, writing_in

# The rest is for training itself, and for whatever else runs.
_DEFAULT_SHARE = 1 / 3
# Memory is taken in large slabs, which the system provides several times faster.
_SLAB_BYTES = 2**25
_ALIGNMENT = 64
# A thread has a block as it was read, as it is encoded, and results that wait their turn.
_BLOCKS_PER_THREAD = 3
_FEWEST_THREADS = 2


class Budget:
    """The bytes that the stores of one table may still hold in memory between them."""

    def __init__(self, asked: int | None, room: float | None = None, folder: str = "") -> None:
        """Unless a size is `asked` for, it is a share of `room`, or of the free memory."""
        self.asked = asked
        self.folder = folder or temporary_folder()  # for what is beyond it
        self.size = self.left = asked or int(_DEFAULT_SHARE * (room or available_memory()))
        # A store gives its bytes back when it is collected, which can be at any moment.
        self._lock = RLock()

    def take(self, size: int) -> bool:
        with self._lock:
            if size > self.left:
                return False
            self.left -= size
            return True

    def allow_threads(self, wanted: int, block_bytes: int) -> int:
        """How many threads there is room for. What their blocks need comes out of the budget."""
        each = _BLOCKS_PER_THREAD * block_bytes
        threads = min(wanted, max(_FEWEST_THREADS, self.size // 2 // each))
        self.take(min(self.size // 2, threads * each))
        return threads

    def give(self, size: int) -> None:
        with self._lock:
            self.left += size


class _Record(NamedTuple):
    place: Array | int  # its bytes, or where they are in the file
    sizes: list[int]  # of the pickle, and then of each of its arrays


class Store:
    """Blocks by number. They are read back rather than mapped, since mapped pages count as used."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._records: dict[int, _Record] = {}
        self._slab: Array = np.empty(0, np.uint8)
        self._file: IO[bytes] | None = None
        self._end = 0
        self._lock = Lock()
        self._held = ExitStack()
        self._release = weakref.finalize(self, self._held.close)

    def __contains__(self, number: int) -> bool:
        return number in self._records

    def __getstate__(self) -> dict[str, Any]:
        """A store that is all in memory can be pickled, and its copy can be read."""
        assert self.all_in_memory
        return {"_records": self._records}

    @property
    def all_in_memory(self) -> bool:
        return not any(isinstance(place, int) for place, _ in self._records.values())

    @property
    def memory_size(self) -> int:
        return sum(len(place) for place, _ in self._records.values() if not isinstance(place, int))

    def close(self) -> None:
        self._records.clear()
        self._release()

    def put(self, number: int, block: Any, spill: bool = True) -> None:
        """Keep a copy; without `spill`, only if there is room in memory."""
        arrays: list[pickle.PickleBuffer] = []
        pickled = pickle.dumps(block, 5, buffer_callback=arrays.append)
        pieces = [memoryview(pickled), *(array.raw() for array in arrays)]
        sizes = [len(piece) for piece in pieces]
        *starts, size = _starts(sizes)
        with self._lock:
            if (room := self._room(size)) is not None:
                for start, piece in zip(starts, pieces, strict=True):
                    room[start : start + len(piece)] = piece
                self._records[number] = _Record(room, sizes)
            elif spill:
                with writing_in(self._budget.folder):
                    for start, piece in zip(starts, pieces, strict=True):
                        self._write(self._end + start, piece)
                self._records[number] = _Record(self._end, sizes)
                self._end += size

    def __getitem__(self, number: int) -> Any:
        place, sizes = self._records[number]
        *starts, size = _starts(sizes)
        held = memoryview(self._read(place, size) if isinstance(place, int) else place)  # type: ignore[arg-type]
        pieces = [held[start : start + size] for start, size in zip(starts, sizes, strict=True)]
        return pickle.loads(pieces[0], buffers=pieces[1:])

    def _room(self, size: int) -> Array | None:
        if size > len(self._slab):
            wanted = size * max(1, min(_SLAB_BYTES, self._budget.size // 16) // size)
            if not self._budget.take(wanted):
                return None
            self._held.callback(self._budget.give, wanted)
            self._slab = np.empty(wanted, np.uint8)
        room, self._slab = self._slab[:size], self._slab[size:]
        return room

    def _write(self, position: int, piece: memoryview) -> None:
        if self._file is None:
            file = tempfile.TemporaryFile(buffering=0, dir=self._budget.folder)  # noqa: SIM115
            self._file = self._held.enter_context(file)
        self._file.seek(position)
        while piece:
            piece = piece[self._file.write(piece) :]

    def _read(self, position: int, size: int) -> Array:
        file: Any = self._file
        cells = np.empty(size, np.uint8)
        left = memoryview(cells)  # type: ignore[arg-type]
        while left:
            if hasattr(os, "preadv"):
                count = os.preadv(file.fileno(), [left], position)
            else:
                with self._lock:
                    file.seek(position)
                    count = file.readinto(left)
            if not count:  # only the last record's padding is beyond the end
                break
            left, position = left[count:], position + count
        return cells


def _starts(sizes: list[int]) -> list[int]:
    """Where each piece of a record starts, and then where the record ends."""
    return [0, *accumulate(size + -size % _ALIGNMENT for size in sizes)]
