"""How files and blocks are dealt to workers."""

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from competitive_cli.backends.dealing import deal_blocks, deal_files
from competitive_cli.support.blocks import layout

ROWS = 100
threads = st.lists(st.integers(1, 4), min_size=1, max_size=6)


def loads_for(file_rows, workers):
    """The rows of each worker. Every block must go to one that kept it while reading."""
    dealt = deal_files(file_rows, workers)
    holders = [
        [worker for worker, own in dealt.items() if file in own and own[file].covers(block)]
        for file, rows in enumerate(file_rows)
        for block in range(-(-rows // ROWS))
    ]
    parts = layout(file_rows, ROWS)
    owners = deal_blocks(parts, holders, workers)
    assert all(owner in own for owner, own in zip(owners, holders, strict=True))
    assert {file for own in dealt.values() for file in own} == set(range(len(file_rows)))
    loads = Counter()
    for owner, rows in zip(owners, (rows for part in parts for rows in part), strict=True):
        loads[owner] += rows
    return loads


@given(st.lists(st.integers(0, 30_000), min_size=1, max_size=8), threads)
def test_every_file_is_read_and_every_block_is_kept(file_rows, threads):
    workers = {f"w{at}": own for at, own in enumerate(threads)}
    assert loads_for(file_rows, workers).total() == sum(file_rows)


@given(st.integers(1000, 60_000), st.integers(2, 3))
def test_one_file_is_spread_evenly(rows, count):
    loads = loads_for([rows], dict.fromkeys("abc"[:count], 1))
    assert max(loads.values()) <= 1.07 * rows / count + ROWS


def test_like_files_are_each_read_by_one_worker():
    dealt = deal_files([1000, 1003, 998, 1001], {"a": 1, "b": 1})
    assert {worker: list(own) for worker, own in dealt.items()} == {"a": [0, 1], "b": [2, 3]}


def test_a_lost_workers_blocks_are_shared_out_and_the_others_stay():
    holders = [[worker] for worker in "abc" for _ in range(32)]
    owners = deal_blocks(layout([3200] * 3, ROWS), holders, {"a": 1, "c": 1})
    assert "".join(owners) == "a" * 48 + "c" * 48
