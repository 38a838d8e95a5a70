"""Which worker reads which files, and which works on which blocks."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from competitive_cli.support.blocks import BLOCKS_PER_PART

# Every reader of a file keeps its first parts, with which the loads can be evened out afterwards.
_COMMON_PARTS = 4
# A load may be out by this share, to spare a worker a file or to keep a part whole.
_SLACK = 0.03


class Share(NamedTuple):
    """A worker's share of the parts of a file, whose length is not known before it is read."""

    low: float = 0
    high: float = 1

    def covers(self, block: int) -> bool:
        part = block // BLOCKS_PER_PART
        # With their bits reversed, the first numbers lie evenly between 0 and 1, however many.
        place = int(f"{part:032b}"[::-1], 2) / 2**32
        return part < _COMMON_PARTS or self.low <= place < self.high


def deal_files(sizes: Sequence[int], workers: Mapping[str, int]) -> dict[str, dict[int, Share]]:
    """Each worker's files, by number. They lie end to end, and each takes the next stretch."""
    edges = [0, *accumulate(max(size, 1) for size in sizes)]
    dealt: dict[str, dict[int, Share]] = {}
    per_thread, start = edges[-1] / sum(workers.values()), 0.0
    for worker, threads in zip(workers, accumulate(workers.values()), strict=True):
        end = threads * per_thread
        nearest = min(reversed(edges), key=lambda edge: abs(edge - end))
        end = nearest if abs(nearest - end) <= _SLACK * per_thread else end
        dealt[worker] = {}
        for file in range(bisect_right(edges, start) - 1, len(sizes)):
            if (low := edges[file]) >= end:
                break
            size = edges[file + 1] - low
            dealt[worker][file] = Share((start - low) / size, (end - low) / size)
        start = end
    return dealt


def deal_blocks(
    parts: Sequence[Sequence[int]], holders: Sequence[Collection[str]], workers: Mapping[str, int]
) -> list[str]:
    """Each block's worker: one that holds it if any does, in long runs and with even loads."""
    blocks = [(rows, at == 0) for part in parts for at, rows in enumerate(part)]
    able = [[worker for worker in own if worker in workers] or workers for own in holders]
    loads: Counter[str] = Counter()
    for (rows, _), own in zip(blocks, able, strict=True):
        loads.update(dict.fromkeys(own if len(own) == 1 else (), rows))
    fair = sum(map(sum, parts)) / sum(workers.values())
    owners: list[str] = []
    for (rows, opens_part), own in zip(blocks, able, strict=True):
        owner = owners[-1] if owners else ""
        most = fair * (1 - _SLACK if opens_part else 1 + _SLACK) * workers.get(owner, 0)
        if owner not in own or loads[owner] + rows / 2 > most:
            owner = min(own, key=lambda worker: loads[worker] / workers[worker])
        loads[owner] += rows * (len(own) > 1)
        owners.append(owner)
    return owners
