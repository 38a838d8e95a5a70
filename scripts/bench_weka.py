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
SMALL_SPEEDUP = 2.5
SMALL_MEGABYTES = 60
LARGE_SPEEDUP = 30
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


def measure(case: Case, classpath: str, repeats: int) -> list[tuple[float, Cost]]:
    """Print a case's row, and return each of our commands' speed-up and cost."""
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
    results = [(weka.seconds / cost.seconds, cost) for cost in ours]
    cells = [cell for speedup, cost in results for cell in (spelt(cost), speedup)]
    print_row(f"{case.data}, {case.side} × {case.side}", spelt(weka), *cells)
    return results


def spelt(cost: Cost) -> str:
    return f"{cost.seconds:.3g} s, {cost.megabytes:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("classpath")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the least time of")
    given = parser.parse_args()
    columns = [title for name in OURS for title in (f"`{name}`", "times faster")]
    print_head("Against WEKA", "data, map", "WEKA", *columns)
    small = measure(SMALL, given.classpath, given.repeats)
    large = [measure(case, given.classpath, given.repeats) for case in LARGE]

    print_head("Targets", "command", "figure", "measured", "target", "met")
    for at, name in enumerate(OURS):
        speedup, (_, megabytes) = small[at]
        mean = geometric_mean(results[at][0] for results in large)
        for figure, measured, target, met in (
            ("times faster on the first", speedup, SMALL_SPEEDUP, speedup >= SMALL_SPEEDUP),
            ("MB on the first", megabytes, SMALL_MEGABYTES, megabytes < SMALL_MEGABYTES),
            (
                "times faster on the rest, geometric mean",
                mean,
                LARGE_SPEEDUP,
                mean >= LARGE_SPEEDUP,
            ),
        ):
            print_row(f"`{name}`", figure, measured, target, "yes" if met else "no")


if __name__ == "__main__":
    main()
