"""`predict` beside reading the same file, a sweep beside its runs as commands, and model files."""

from __future__ import annotations

import argparse
import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarking import (
    COMPLEARN,
    DATASETS,
    print_head,
    print_row,
    sheet_table,
    time_call,
    time_command,
    write_csv,
)

from competitive_cli import SOM, load

_READ = "import sys; from competitive_cli import read; read(sys.argv[1])"
_READ_PANDAS = "import sys, pandas; pandas.read_csv(sys.argv[1])"


def bench_predict(folder: Path, rows: int, repeats: int) -> None:
    data = write_csv(folder / "rows.csv", sheet_table(rows, 8))
    model = folder / "map.json"
    time_command([*COMPLEARN, "som", data, "--width", 10, "--height", 10, "--save", model], 1)
    predict = [*COMPLEARN, "predict", model, data]
    commands = {
        "reading it": [sys.executable, "-c", _READ, data],
        "reading it with pandas": [sys.executable, "-c", _READ_PANDAS, data],
        "predict": predict,
        "predict -o FILE": [*predict, "-o", folder / "out.csv"],
        "predict --format json": [*predict, "--format", "json"],
        "predict --with-columns": [*predict, "--with-columns"],
        "report": [*COMPLEARN, "report", model, data],
    }
    costs = {name: time_command(command, repeats) for name, command in commands.items()}
    print_head(f"A 10 x 10 map on a {rows:,} x 8 CSV", "process", "seconds", "of reading", "MB")
    for name, cost in costs.items():
        print_row(name, cost.seconds, cost.seconds / costs["reading it"].seconds, cost.megabytes)


def bench_sweep(repeats: int) -> None:
    iris = DATASETS / "iris.arff"
    axes = {"--width": (2, 3, 4, 5), "--height": (2, 3), "--learning-rate": (0.1, 1)}
    apart = 0.0
    for values in product(*axes.values()):
        flags = [word for pair in zip(axes, values, strict=True) for word in pair]
        apart += time_command([*COMPLEARN, "som", iris, *flags], repeats).seconds
    lists = [word for flag, each in axes.items() for word in (flag, ",".join(map(str, each)))]
    sweep = [*COMPLEARN, "sweep", "som", iris, *lists]
    print_head("16 maps of iris", "as", "seconds", "of 16 commands")
    print_row("16 commands", apart, 1.0)
    for name, flags in (("a sweep", []), ("a sweep on one core", ["--threads", 1])):
        seconds = time_command([*sweep, *flags], repeats).seconds
        print_row(name, seconds, seconds / apart)


def bench_python(folder: Path, rows: int, repeats: int) -> None:
    X, path = sheet_table(rows, 32), folder / "python.json"
    som = SOM(width=20, height=20, scale="none")
    calls = {
        "fit": lambda: som.fit(X),
        "predict": lambda: som.predict(X),
        "predict, one row": lambda: som.predict(X[:1]),
        "save": lambda: som.save(path),
        "load": lambda: load(path),
    }
    print_head(f"A 20 x 20 SOM on a {rows:,} x 32 array", "call", "ms")
    for name, call in calls.items():
        print_row(name, 1000 * time_call(call, repeats)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        bench_predict(Path(folder), arguments.rows, arguments.repeats)
        bench_sweep(arguments.repeats)
        bench_python(Path(folder), arguments.rows // 10, arguments.repeats)


if __name__ == "__main__":
    main()
