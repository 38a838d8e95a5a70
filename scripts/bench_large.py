"""Tables beyond memory, and Dask: `bench_large.py [disk] [workers] [epoch] [--gigabytes 4]`.

The files go in a temporary folder, which needs room for about three times the table.
"""

from __future__ import annotations

import argparse
import filecmp
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
from benchmarking import COMPLEARN, print_head, print_row, sheet_table, time_command
from pyarrow.parquet import ParquetWriter

from competitive_cli.backends import open_table
from competitive_cli.backends.dask.connecting import connection, quietly
from competitive_cli.core.clusterer.batch import Trainer
from competitive_cli.data.roles import assign_roles
from competitive_cli.options.clustering import SomOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.training.encoding import encode_table, resolve_encoding

COLUMNS = 32
PIECE_ROWS = 250_000
SIDE = 20
MAP = ["--width", SIDE, "--height", SIDE]


def pieces(count: int) -> Iterator[np.ndarray]:
    rows, random = sheet_table(PIECE_ROWS, COLUMNS), np.random.default_rng(1)
    return (rows + 0.05 * random.random(rows.shape, np.float32) for _ in range(count))


def write_npy(path: Path, count: int) -> Path:
    header = {"descr": "<f4", "fortran_order": False, "shape": (count * PIECE_ROWS, COLUMNS)}
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for piece in pieces(count):
            piece.tofile(file)
    return path


def write_parquet(path: Path, count: int) -> Path:
    schema = pa.schema((f"a{column}", pa.float32()) for column in range(COLUMNS))
    with ParquetWriter(path, schema, use_dictionary=False) as writer:
        for piece in pieces(count):
            writer.write_table(pa.table(list(piece.T.copy()), schema=schema))
    return path


def from_disk(folder: Path, gigabytes: float) -> None:
    count = round(gigabytes * 1e9 / (4 * COLUMNS * PIECE_ROWS))
    print_head(
        f"som on {count * PIECE_ROWS:,} x {COLUMNS}, {SIDE} x {SIDE} units, with its report",
        *("file", "in memory, s", "MB", "--memory 500MB, s", "MB", "ratio", "same model"),
    )
    models = [folder / "memory.json", folder / "disk.json"]
    for name, write in ("table.npy", write_npy), ("table.parquet", write_parquet):
        path = write(folder / name, count)
        command = [*COMPLEARN, "som", path, *MAP]
        held, spilled = (
            time_command([*command, "--save", model, "--memory", memory], 1)
            for model, memory in zip(models, [f"{2 * gigabytes}GB", "500MB"], strict=True)
        )
        ratio, same = spilled.seconds / held.seconds, filecmp.cmp(*models, shallow=False)
        costs = (held.seconds, round(held.megabytes), spilled.seconds, round(spilled.megabytes))
        print_row(name, *costs, ratio, same)
        path.unlink()


@contextmanager
def workers(count: int) -> Iterator[str]:
    """The address of a scheduler in this process, with single-threaded workers; at most four."""
    with quietly(), connection(RunOptions(scheduler="local", threads=count)) as client:
        yield client.scheduler.address


def on_workers(folder: Path) -> None:
    options = ["--width", 30, "--height", 30, "--epochs", 30]
    title = f"som on 1,000,000 x {COLUMNS}, 30 x 30 units, 30 epochs: the whole command"
    print_head(title, "files", "where", "s", "times one worker")
    one = [write_npy(folder / "million.npy", 4)]
    several = [write_parquet(folder / f"quarter-{at}.parquet", 1) for at in range(4)]
    for files, paths in ("one .npy", one), ("four Parquet", several):
        command, seconds = [*COMPLEARN, "som", *paths, *options], {}
        for count in 1, 2:
            with workers(count) as address:
                cost = time_command([*command, "--scheduler", address], 2)
            seconds[f"{count} worker(s)"] = cost.seconds
        seconds["2 threads, no Dask"] = time_command([*command, "--threads", 2], 2).seconds
        for where, taken in seconds.items():
            print_row(files, where, taken, seconds["1 worker(s)"] / taken)


def epoch_costs(path: Path, running: RunOptions, epochs: int) -> list[float]:
    """What an epoch usually takes: milliseconds, those of this process, and kB over loopback."""

    def meters() -> np.ndarray:
        counters = psutil.net_io_counters(pernic=True)
        sent = sum(nic.bytes_sent for name, nic in counters.items() if name in ("lo", "lo0"))
        return np.array([1e3 * time.perf_counter(), 1e3 * time.process_time(), sent / 1e3])

    options = SomOptions()
    with open_table([str(path)], options, running) as table:
        roles = assign_roles(table, options)
        _, space, blocks = encode_table(table, roles, resolve_encoding(table, roles, options))
        trainer = Trainer(blocks.take(np.arange(SIDE * SIDE))[0].values.astype(float), space)
        readings = []
        for _ in range(epochs + 1):
            trainer.run_epoch(blocks)
            readings.append(meters())
    return np.median(np.diff(readings, axis=0), axis=0).tolist()


def per_epoch(folder: Path) -> None:
    small, large = folder / "small.npy", write_npy(folder / "large.npy", 16)
    np.save(small, sheet_table(SIDE * SIDE, COLUMNS))
    print_head(
        f"An epoch of {SIDE} x {SIDE} units on {COLUMNS} columns; each byte makes two hops",
        *("rows", "where", "ms", "ms of CPU in the client and scheduler", "kB sent"),
    )
    for path, rows, epochs in (small, SIDE * SIDE, 100), (large, 16 * PIECE_ROWS, 9):
        print_row(
            f"{rows:,}", "1 thread", epoch_costs(path, RunOptions(threads=1), epochs)[0], "", ""
        )
        for count in (1, 2) if path is large else (1,):
            with workers(count) as address:
                *times, sent = epoch_costs(path, RunOptions(scheduler=address), epochs)
            print_row(f"{rows:,}", f"{count} worker(s)", *times, round(sent))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["disk", "workers", "epoch"])
    parser.add_argument("--gigabytes", type=float, default=4)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if "disk" in asked.parts:
            from_disk(Path(name), asked.gigabytes)
        if "workers" in asked.parts:
            on_workers(Path(name))
        if "epoch" in asked.parts:
            per_epoch(Path(name))


if __name__ == "__main__":
    main()
