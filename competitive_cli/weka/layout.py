"""WEKA's text, to the byte."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np

from competitive_cli.data.dataset import Attribute
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError
from competitive_cli.weka.flags import LVQ, Job

FIGURES = ("value", "min", "max", "mean", "std. dev.")


def number(value: float, decimals: int = 4) -> str:
    """The shortest decimal that reads back the same, or else the exact value rounded half up."""
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if round(value, decimals) == value:
        return np.format_float_positional(value, trim="-")
    numerator, denominator = abs(value).as_integer_ratio()
    steps = (2 * numerator * 10**decimals + denominator) // (2 * denominator)
    before, after = divmod(steps, 10**decimals)
    sign = "-" if value < 0 else ""
    return sign + f"{before}.{after:0{decimals}}".rstrip("0").rstrip(".")


def heading(data: str) -> str:
    return f"\n\n=== Clustering stats for {data} data ===\n\n"


def title(job: Job) -> str:
    name = "LVQ" if job.scheme == LVQ else "Self Organized Map"
    return f"\n{name}\n{'=' * 18}\n\nNumber of clusters: {job.units}\n"


def table(names: Sequence[str], sizes: Sequence[int], figures: Array) -> str:
    """`figures` is [figure][cluster][column], in the order of `FIGURES`."""
    margin = max(9, *map(_java_length, names)) + 2
    width = _number_width(*figures[-2:]) + 1

    def cells(texts: Iterable[object]) -> str:
        return "".join(str(text).rjust(width) for text in texts)

    lines = [
        "\n",
        "Cluster".rjust(margin + width),
        "Attribute".ljust(margin) + cells(range(len(sizes))),
        " " * margin + cells(f"({size})" for size in sizes),
        "=" * (margin + width * len(sizes) + 1),
    ]
    for name, rows in zip(names, figures.transpose(2, 0, 1), strict=True):
        lines.append(name)
        for label, row in zip(FIGURES, rows.tolist(), strict=True):
            lines.append(f"  {label}".ljust(margin + 1) + cells(map(number, row)))
        lines.append("")
    return _joined(lines)


def _number_width(means: Array, deviations: Array) -> int:
    """By the means and deviations alone, so that a larger figure runs into its neighbour."""
    sizes = np.maximum(np.abs(means), deviations).ravel().tolist()
    if math.inf in sizes:
        raise InputError("these numbers overflow WEKA's statistics; add -S, or use `complearn som`")
    known = [size for size in sizes if not math.isnan(size)]
    return max((7 if size < 1 else int(_log10(size) + 6) for size in known), default=0)


def cluster_sizes(clusters: Array, units: int, gap: bool = False) -> str:
    lines = ["Clustered Instances", *[""] * gap]
    for cluster, size in enumerate(np.bincount(clusters).tolist()):
        if size:
            share = number(size / len(clusters) * 100, 0)
            lines.append(
                f"{cluster:{_digits(units)}}      {size:{_digits(len(clusters))}} ({share:>3}%)"
            )
    return _joined(lines)


def classes_to_clusters(attribute: Attribute, counts: Array, matched: Array, rows: int) -> str:
    """`counts` is [class][cluster], of the rows whose class is known."""
    units = counts.shape[1]
    filled = np.flatnonzero(counts.any(axis=0))
    width = max(_digits(max(1, counts.max())), _digits(units))

    def cells(numbers: Array) -> str:
        return "".join(f" {cell:{width}}" for cell in numbers.tolist())

    labels = [*attribute.labels, "No class"]
    wrong = counts[np.arange(len(counts))[:, None] != matched].sum()
    whole, point, fraction = number(float(wrong / rows * 100)).partition(".")
    return _joined(
        [
            f"\n\nClass attribute: {attribute.name}",
            "Classes to Clusters:\n",
            f"{cells(filled)}  <-- assigned to cluster",
            *(f"{cells(line[filled])} | {labels[at]}" for at, line in enumerate(counts)),
            "",
            *(f"Cluster {at:{_digits(units)}} <-- {labels[matched[at]]}" for at in filled),
            f"\nIncorrectly clustered instances :\t{wrong}.0\t{whole:>3}{point + fraction:<5} %",
        ]
    )


def assignments(clusters: Array) -> str:
    return _joined(f"{row} {cluster} " for row, cluster in enumerate(clusters.tolist())) + "\n"


def _joined(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _log10(size: float) -> float:
    """Not `math.log10`: this quotient falls just short of 3 at 1000, and WEKA's widths show it."""
    return math.log(size) / math.log(10)


def _digits(count: int) -> int:
    return int(_log10(count) + 1)


def _java_length(name: str) -> int:
    """As Java counts it, where an emoji is two."""
    return len(name.encode("utf-16-le", "surrogatepass")) // 2
