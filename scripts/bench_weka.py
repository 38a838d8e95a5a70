"""Time WEKA, `complearn weka`, and `complearn som` at the same size, as whole processes.

    python scripts/bench_weka.py 'JARS/*'

The argument is a Java classpath: weka.jar, its three matrix jars, and SelfOrganizingMap.jar.
"""

from __future__ import annotations

import argparse
from statistics import geometric_mean
from typing import NamedTuple

from benchmarking import COMPLEARN, DATASETS, Cost, print_head, print_row, time_command

SCHEME = "weka.clusterers.SelfOrganizingMap"
OURS = ("complearn weka", "complearn som")


class Case(NamedTuple):
    data: str
    side: int
    holds_class_out: bool


SMALL = Case("iris", 2, False)
LARGE = (
    Case("iris", 10, False),
    Case("diabetes", 4, True),
    Case("ionosphere", 3, True),
    Case("credit-g", 2, False),
)


def measure(case: Case, classpath: str, repeats: int) -> list[float]:
    """Print a case's row, and return each of our commands' speed-up."""
    path = DATASETS / f"{case.data}.arff"
    flags = [SCHEME, "-W", case.side, "-H", case.side, "-t", path]
    flags += ["-c", "last"] if case.holds_class_out else []
    options = ["--width", case.side, "--height", case.side, path]
    options += ["--class", "last" if case.holds_class_out else "none"]
    weka, *ours = (
        time_command(command, repeats)
        for command in (
            ["java", "-cp", classpath, "weka.Run", "-no-scan", "-no-load", *flags],
            [*COMPLEARN, "weka", *flags],
            [*COMPLEARN, "som", *options],
        )
    )
    speedups = [weka.seconds / cost.seconds for cost in ours]
    cells = [cell for pair in zip(map(cost_text, ours), speedups, strict=True) for cell in pair]
    print_row(f"{case.data}, {case.side} × {case.side}", cost_text(weka), *cells)
    return speedups


def cost_text(cost: Cost) -> str:
    return f"{cost.seconds:.3g} s, {cost.megabytes:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("classpath")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the least time of")
    given = parser.parse_args()
    columns = [title for name in OURS for title in (f"`{name}`", "times faster")]
    print_head("Against WEKA", "data, map", "WEKA", *columns)
    measure(SMALL, given.classpath, given.repeats)
    large = [measure(case, given.classpath, given.repeats) for case in LARGE]
    means = [
        cell for speedups in zip(*large, strict=True) for cell in ("", geometric_mean(speedups))
    ]
    print_row("geometric mean of the last four", "", *means)


if __name__ == "__main__":
    main()
