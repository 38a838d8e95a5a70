"""The layout of a `som` or `lvq` report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from competitive_cli.analysis.report import Report
from competitive_cli.render.sections import (
    Grid,
    Section,
    counted,
    data_lines,
    number,
    numbers,
    percent,
)

_STATISTICS = {"min": "min", "max": "max", "mean": "mean", "std": "std. dev."}
_QUALITY = {
    "quantization_error": ("Quantization error", "mean distance from a row to its winner"),
    "sse": ("Squared error", "sum of the squared distances"),
    "topographic_error": ("Topographic error", "share of rows whose two best units do not touch"),
    "silhouette": ("Silhouette", "1 if rows lie on their centres, 0 if halfway to the next"),
    "log_likelihood": ("Log-likelihood", "mean per row, in the data's units"),
}
_SCALES = {"range": "scaled to -1..1", "zscore": "as z-scores", "none": "unscaled"}


def sections(report: Report) -> list[Section]:
    parts = (_summary, _choice, _sizes, _table, _map, _quality, _classes)
    return [section for part in parts for section in part(report)]


def records(report: Report) -> list[list[Any]]:
    """A row for each cluster and attribute, each of a nominal one's labels, and a text's words."""
    rows: list[list[Any]] = [
        ["cluster", "size", "attribute", "value", *_STATISTICS, "label", "count"]
    ]
    for cluster in report["clusters"]:
        for name, cell in cluster["attributes"].items():
            row = [cluster["id"], cluster["size"], name, cell["value"], *map(cell.get, _STATISTICS)]
            rows += [[*row, *count] for count in cell.get("counts", {None: None}).items()]
        for word, weight in cluster.get("words", {}).items():
            if word not in cluster["attributes"]:
                rows.append([cluster["id"], cluster["size"], word, weight, *[None] * 6])
    return rows


def attribute_rows(profiles: Sequence[dict[str, dict[str, Any]]]) -> list[list[str]]:
    """WEKA's layout: under each attribute its value and statistics, with a column per profile."""
    rows = []
    for name, first in profiles[0].items():
        cells = [profile[name] for profile in profiles]
        values = [cell["value"] for cell in cells]
        rows += [[name], ["  value", *(values if isinstance(values[0], str) else numbers(values))]]
        for key, title in _STATISTICS.items():
            if key in first:
                rows.append([f"  {title}", *numbers([cell[key] for cell in cells])])
        for label in first.get("counts", ()):
            rows.append([f"  {label}", *numbers([cell["counts"][label] for cell in cells])])
    return rows


def _summary(report: Report) -> Iterator[Section]:
    options = report["options"]
    if report["command"] == "som":
        shape = options["topology"] + (" torus" if options["toroidal"] else "")
        title = f"Self-organising map: {options['width']} x {options['height']}, {shape}"
        if options["clusters"]:
            title += f", merged into {counted(len(report['clusters']), 'cluster')}"
    else:
        title = f"LVQ clustering: {counted(len(report['clusters']), 'cluster')}"
    lines = data_lines(report["data"])
    if unclustered := report["data"]["unclustered"]:
        lines.append(f"In no cluster: {counted(unclustered, 'row')} with no known value")
    lines.append(f"Training: {', '.join(_training(options))}")
    yield Section(title, lines + space_lines(report))


def space_lines(report: Report) -> list[str]:
    """How the rows were turned into points, and how far apart two are."""
    options, words = report["options"], report["data"]["words"]
    lines = []
    if words:
        made = [] if options["stemmer"] else ["a ready bag"]
        if options["stemmer"]:
            made += [f"stemmer {options['stemmer']}", f"stop words {options['stop_words']}"]
        if options["weighting"]:
            made.append(f"weighting {options['weighting']}")
        lines.append(f"Words: {words:,} ({', '.join(made)})")
    scaled = has_table(report) or not options["weighting"]
    numbers = f", with numbers {_SCALES[options['scale']]}" * scaled
    return [*lines, f"Distance: {options['distance']}{numbers}"]


def has_table(report: Report) -> bool:
    """Whether there are attributes to tabulate: words are too many, and are listed instead."""
    data = report["data"]
    if data["words"] and not report["options"]["stemmer"]:
        return False
    return any(a["role"] == "feature" and a["kind"] != "text" for a in data["attributes"])


def _training(options: dict[str, Any]) -> Iterator[str]:
    yield options["method"]
    if options.get("ordering_epochs"):
        yield f"{options['ordering_epochs']} + {options['convergence_epochs']} epochs"
    elif options["epochs"]:
        yield counted(options["epochs"], "epoch")
    if restarts := options.get("restarts"):
        yield f"best of {counted(restarts, options['init'] + ' start')}"
    else:
        yield f"{options['init']} start"
    if options["order"]:
        yield "rows in file order" if options["order"] == "file" else "rows shuffled"
    yield f"seed {options['seed']}"


def _choice(report: Report) -> Iterator[Section]:
    if scores := report.get("cluster_scores"):
        head = ["Clusters", *(str(score["clusters"]) for score in scores)]
        row = ["Silhouette", *(f"{score['silhouette']:.3f}" for score in scores)]
        chosen = len(report["clusters"])
        line = f"{chosen} clusters scored highest."
        if max(scores, key=lambda score: score["silhouette"])["clusters"] != chosen:
            line = f"The score peaks at {chosen} clusters. It rises again as they split by label."
        yield Section("Number of clusters", [line, Grid([head], [row])])


def _sizes(report: Report) -> Iterator[Section]:
    clusters = report["clusters"]
    weighted = "weight" in clusters[0]
    key = "weight" if weighted else "size"
    total = sum(cluster[key] for cluster in clusters)
    head = ["Cluster", "Rows", *["Weight"] * weighted, "Share", "What sets it apart"]
    rows = [
        [
            str(cluster["id"]),
            str(cluster["size"]),
            *[number(cluster[key])] * weighted,
            percent(cluster[key] / total),
            cluster["description"],
        ]
        for cluster in clusters
    ]
    yield Section("Clusters", [Grid([head], rows, [len(head) - 1])])


def _table(report: Report) -> Iterator[Section]:
    clusters = report["clusters"]
    if not has_table(report):
        return
    head = [
        ["Cluster", *(str(cluster["id"]) for cluster in clusters)],
        ["(rows)", *(f"({cluster['size'] or 'empty'})" for cluster in clusters)],
    ]
    line = "\"value\" is the cluster's centre, in the data's units"
    line += "." if report["options"]["no_stats"] else "; the other lines describe its rows."
    rows = attribute_rows([cluster["attributes"] for cluster in clusters])
    yield Section("Attributes by cluster", [line, Grid(head, rows)])


def _map(report: Report) -> Iterator[Section]:
    grids = report.get("map")
    if not grids:
        return
    options = report["options"]
    parts: list[str | Grid] = []
    if "clusters" not in grids:
        parts.append(f"The unit at (x, y) is cluster x + {options['width']}y.")
    if options["topology"] == "hexagonal":
        parts.append("Odd rows lie half a unit to the right.")
    titles = {"hits": "Rows", "clusters": "Cluster", "classes": "Commonest class"}
    for key, grid in grids.items():
        head = [titles[key], *(f"x={x}" for x in range(options["width"]))]
        rows = [
            [f"y={y}", *("-" if cell is None else str(cell) for cell in line)]
            for y, line in enumerate(grid)
        ]
        parts.append(Grid([head], rows))
    yield Section("Map", parts)


def _quality(report: Report) -> Iterator[Section]:
    quality = report["quality"]
    rows = [
        [title, number(quality[key]), meaning]
        for key, (title, meaning) in _QUALITY.items()
        if quality[key] is not None
    ]
    measured = quality.get("log_likelihood_rows")
    if quality["log_likelihood"] is not None and 2 * measured <= report["data"]["rows"] + 1:
        rows[-1][-1] += f", from {counted(measured, 'row')}"
    yield Section("Quality", [Grid([], rows, [2])])


def _classes(report: Report) -> Iterator[Section]:
    classes = report["classes"]
    if not classes:
        return
    counts = classes["counts"]
    filled = [at for at, column in enumerate(zip(*counts, strict=True)) if any(column)]
    rows = [
        [label, *(number(line[at]) for at in filled)]
        for label, line in zip(classes["labels"], counts, strict=True)
    ]
    rows.append(["Matched to", *(classes["matched"][at] or "-" for at in filled)])
    wrong = classes["incorrect"]
    yield Section(
        f"Classes to clusters: {classes['attribute']}",
        [
            Grid([["Cluster", *map(str, filled)]], rows, crossed=True),
            f"Incorrectly clustered: {number(wrong)} ({percent(wrong / sum(map(sum, counts)))})",
            f"Purity: {number(classes['purity'])}",
            f"Adjusted Rand index: {number(classes['adjusted_rand'])}",
        ],
    )
