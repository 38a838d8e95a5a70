"""The size and cost of the HTML page, and the time of each picture, for a large map."""

from __future__ import annotations

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from benchmarking import COMPLEARN, print_head, print_row, sheet_table, time_command

KINDS = ("umatrix", "hits", "components", "codes", "projection")


def bench(folder: Path, rows: int, attributes: int, repeats: int) -> None:
    data, model = folder / "rows.npy", folder / "map.json"
    np.save(data, sheet_table(rows, attributes))
    time_command([*COMPLEARN, "som", data, "--width", 30, "--height", 30, "--save", model], 1)
    outputs = {f"report.{form}": ["report"] for form in ("txt", "html")}
    outputs |= {f"{kind}.png": ["plot", "--kind", kind] for kind in KINDS}
    title = f"A 30 x 30 map on {rows:,} x {attributes}"
    print_head(title, "output", "seconds", "peak MB", "file MB")
    for name, words in outputs.items():
        cost = time_command([*COMPLEARN, *words, model, data, "-o", folder / name], repeats)
        print_row(name, cost.seconds, cost.megabytes, (folder / name).stat().st_size / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--attributes", type=int, nargs="+", default=[8, 200])
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    for attributes in arguments.attributes:
        with TemporaryDirectory() as folder:
            bench(Path(folder), arguments.rows, attributes, arguments.repeats)


if __name__ == "__main__":
    main()
