"""Files cut into shards of equal size, before it is known how many rows they have."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from competitive_cli.support.blocks import BLOCKS_PER_PART, Parts

# Every reader of a file keeps its first parts, with which the shards are evened out afterwards.
_COMMON_PARTS = 4
# A shard's size may be out by this fraction, to spare it a file or to keep a part whole.
_SLACK = 0.03


class Portion(NamedTuple):
    """A fraction of the parts of a file. Portions that meet end to end cover it between them."""

    low: float = 0
    high: float = 1

    def covers(self, block: int) -> bool:
        part = block // BLOCKS_PER_PART
        # With their bits reversed, the first numbers lie evenly between 0 and 1, however many.
        place = int(f"{part:032b}"[::-1], 2) / 2**32
        return part < _COMMON_PARTS or self.low <= place < self.high


def cut_files(sizes: Sequence[int], shard_count: int) -> list[dict[int, Portion]]:
    """Each shard's portions, by file number. The files are laid end to end, and cut evenly."""
    edges = [0, *accumulate(max(size, 1) for size in sizes)]
    step, start = edges[-1] / shard_count, 0.0
    shards: list[dict[int, Portion]] = [{} for _ in range(shard_count)]
    for at, portions in enumerate(shards, 1):
        end = at * step
        nearest = min(reversed(edges), key=lambda edge: abs(edge - end))
        end = nearest if abs(nearest - end) <= _SLACK * step else end
        for file in range(bisect_right(edges, start) - 1, len(sizes)):
            if (low := edges[file]) >= end:
                break
            size = edges[file + 1] - low
            portions[file] = Portion((start - low) / size, (end - low) / size)
        start = end
    return shards


def share_out(parts: Parts, holders: Sequence[Sequence[int]], shard_count: int) -> list[list[int]]:
    """The blocks that each shard works on, in long runs and with even loads.

    `holders` has, for each block, the shards that kept it.
    """
    blocks = [(rows, at == 0) for part in parts for at, rows in enumerate(part)]
    loads = [0] * shard_count
    for (rows, _), shards in zip(blocks, holders, strict=True):
        if len(shards) == 1:
            loads[shards[0]] += rows
    even_load = sum(map(sum, parts)) / shard_count
    numbers: list[list[int]] = [[] for _ in range(shard_count)]
    shard = -1
    for number, ((rows, opens_part), shards) in enumerate(zip(blocks, holders, strict=True)):
        most = even_load * (1 - _SLACK if opens_part else 1 + _SLACK)
        if shard not in shards or loads[shard] + rows / 2 > most:
            shard = min(shards, key=loads.__getitem__)
        if len(shards) > 1:
            loads[shard] += rows
        numbers[shard].append(number)
    return numbers
