"""Time the readers beside `numpy.loadtxt` and pandas, and the row writer beside the reader.

Usage: python scripts/bench_reading.py [--large]
`--large` adds tables ten times the size, to show how time and memory grow.
"""

from __future__ import annotations

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from benchmarking import COMPLEARN, DATASETS, print_head, print_row, time_call, time_command

from competitive_cli.data.dataset import Dataset
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.reading.files import read
from competitive_cli.reading.frames import as_dataset
from competitive_cli.render.rows import write_rows


def read_file(path: Path) -> Dataset:
    return read([str(path)], ColumnOptions())


def write_numbers(path: Path, rows: int, columns: int, spelling: str) -> int:
    """A CSV or ARFF file of random numbers; returns the number of lines above them."""
    names = [f"a{column}" for column in range(columns)]
    header = [",".join(names)]
    if path.suffix == ".arff":
        header = ["@relation r", *(f"@attribute {name} numeric" for name in names), "@data"]
    values = np.random.default_rng(0).normal(size=(rows, columns))
    np.savetxt(path, values, fmt=spelling, delimiter=",", header="\n".join(header), comments="")
    return len(header)


def against_loadtxt(folder: Path, shapes: list[tuple[int, int]]) -> None:
    columns = ("table", "format", "digits", "loadtxt, s", "complearn, s", "times as fast")
    print_head("Numbers", *columns, "inspect's peak, MB", "matrix, MB")
    for rows, width in shapes:
        for suffix, spelling in ((".csv", "%.6f"), (".csv", "%.17g"), (".arff", "%.6f")):
            path = folder / f"numbers{suffix}"
            skipped = write_numbers(path, rows, width, spelling)
            load = partial(np.loadtxt, path, delimiter=",", skiprows=skipped)
            peer, expected = time_call(load, 2)
            seconds, found = time_call(partial(read_file, path), 3)
            assert np.array_equal(found.values, expected)
            peak = time_command([*COMPLEARN, "inspect", path], 1).megabytes
            figures = (peer, seconds, peer / seconds, round(peak), round(expected.nbytes / 1e6))
            print_row(f"{rows:,} × {width:,}", suffix[1:], spelling, *figures)


def against_pandas(folder: Path, rows: int = 500_000) -> None:
    import pandas as pd

    random = np.random.default_rng(0)
    numbers = pd.DataFrame(random.normal(size=(rows, 8)).round(5), columns=list("abcdefgh"))
    labelled = numbers.assign(plan=random.choice(["basic", "plus", "family, large"], rows))
    moments = pd.date_range("2020-01-01", periods=rows, freq="min")
    seconds = random.integers(86_400, size=rows)
    styles = {
        "labels, gaps, CRLF": (labelled.mask(random.random(labelled.shape) < 0.1), {}),
        "every cell quoted": (labelled, {"quoting": 1}),
        "semicolons, decimal commas": (labelled, {"sep": ";", "decimal": ","}),
        "a column of e-mail addresses": (
            labelled.assign(to=[f"u{n}@x.org" for n in range(rows)]),
            {},
        ),
        "a column of date-times": (labelled.assign(at=moments), {}),
        "a column of times of day": (
            labelled.assign(at=pd.to_datetime(seconds, unit="s").strftime("%H:%M:%S")),
            {},
        ),
    }
    print_head(
        f"Everyday CSV, {rows:,} rows", "style", "pandas, s", "complearn, s", "times as fast"
    )
    for style, (frame, dialect) in styles.items():
        path = folder / "everyday.csv"
        frame.to_csv(
            path, index=False, lineterminator="\r\n" if "CRLF" in style else "\n", **dialect
        )
        peer, _ = time_call(partial(pd.read_csv, path, **dialect), 2)
        ours, _ = time_call(partial(read_file, path), 2)
        print_row(style, peer, ours, peer / ours)


def small_files() -> None:
    print_head("Small files", "file", "complearn, ms")
    for name in ("iris.arff", "credit-g.arff", "segment-challenge.arff"):
        print_row(name, 1000 * time_call(partial(read_file, DATASETS / name), 20)[0])


def writing(rows: int = 1_000_000) -> None:
    random = np.random.default_rng(0)
    units = random.integers(100, size=rows)
    columns = [
        np.arange(rows),
        units,
        random.random(rows),
        units % 10,
        units // 10,
        units,
        units > 98,
    ]
    results = as_dataset(np.column_stack(columns))
    print_head(f"Writing {rows:,} rows of results", "format", "complearn, s")
    with open(os.devnull, "wb") as stream:
        for format in ("csv", "json", "arff"):
            print_row(format, time_call(partial(write_rows, [results], format, stream), 3)[0])


if __name__ == "__main__":
    shapes = [(200_000, 20), (200, 20_000)]
    if "--large" in sys.argv[1:]:
        shapes += [(2_000_000, 20), (200, 200_000)]
    with tempfile.TemporaryDirectory() as scratch:
        against_loadtxt(Path(scratch), shapes)
        against_pandas(Path(scratch))
    small_files()
    writing()
