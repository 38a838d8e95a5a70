"""How files are cut into shards."""

from hypothesis import given
from hypothesis import strategies as st

from competitive_cli.backends.dask.sharding import cut_files, share_out
from competitive_cli.support.blocks import layout

ROWS = 100


def loads_for(file_rows, shard_count):
    """The rows of each shard. Every block must go to just one, which kept it while reading."""
    shards = cut_files(file_rows, shard_count)
    holders = [
        [at for at, shard in enumerate(shards) if file in shard and shard[file].covers(block)]
        for file, rows in enumerate(file_rows)
        for block in range(-(-rows // ROWS))
    ]
    parts = layout(file_rows, ROWS)
    numbers = share_out(parts, holders, shard_count)
    assert all(at in holders[number] for at, blocks in enumerate(numbers) for number in blocks)
    assert sorted(number for blocks in numbers for number in blocks) == [*range(len(holders))]
    assert {file for shard in shards for file in shard} == set(range(len(file_rows)))
    sizes = [rows for part in parts for rows in part]
    return [sum(sizes[number] for number in blocks) for blocks in numbers]


@given(st.lists(st.integers(0, 30_000), min_size=1, max_size=8), st.integers(1, 9))
def test_every_file_is_read_and_every_block_is_kept(file_rows, shard_count):
    assert sum(loads_for(file_rows, shard_count)) == sum(file_rows)


@given(st.integers(1000, 60_000), st.integers(2, 3))
def test_one_file_is_spread_evenly(rows, count):
    assert max(loads_for([rows], count)) <= 1.07 * rows / count + ROWS


def test_like_files_are_each_read_once():
    assert list(map(list, cut_files([1000, 1003, 998, 1001], 2))) == [[0, 1], [2, 3]]
