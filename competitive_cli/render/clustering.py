"""The layout of a `som` or `lvq` report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from competitive_cli.analysis.report import Report
from competitive_cli.render.sections import (
    ReportTable,
    Section,
    counted,
    data_lines,
    listed,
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
_MERGERS = {
    "kmeans": "by k-means",
    "average": "by average linkage",
    "ward": "by Ward's linkage",
    "graph": "along the gaps between the map's units",
}
_MOST_FAR_LINES = 10
_FEWEST_ROWS_FOR_VALLEYS = 25  # in each cluster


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
    if "merged_by" in report:
        lines.append(f"Merging: {_MERGERS[report['merged_by']]}")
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
    scale = options["scale"]
    if scale == "auto":
        scale = "zscore" if report["command"] == "classify" else "range"
    numbers = f", with numbers {_SCALES[scale]}" * scaled
    lines.append(f"Distance: {options['distance']}{numbers}")
    return [*lines, *_scaling_lines(report["data"]["attributes"])]


def _scaling_lines(columns: Sequence[dict[str, Any]]) -> Iterator[str]:
    if logged := [column["name"] for column in columns if "log" in column]:
        yield f"On a log scale, for their long tails: {listed(logged)}"
    downweighted = {
        "unrelated": "Weighed lightly, as unrelated to the rest",
        "constant": "Constant",
    }
    for why, title in downweighted.items():
        if names := [column["name"] for column in columns if column.get("downweighted") == why]:
            yield f"{title}: {listed(names)}"
    far = [column for column in columns if "far" in column]
    for column in far[:_MOST_FAR_LINES]:
        values = ", ".join(f"{value:.15g}" for value in column["far"]["values"])
        rows = counted(column["far"]["rows"], "row")
        low, high = (column.get("clip", {}).get(end) for end in ("low", "high"))
        used = [low] * any(low is not None and value < low for value in column["far"]["values"])
        used += [high] * any(high is not None and value > high for value in column["far"]["values"])
        clipped = f", clipped at {' and '.join(numbers(used))}" * bool(used)
        yield f"Far from the rest in {column['name']}: {values} ({rows}{clipped})"
    if rest := far[_MOST_FAR_LINES:]:
        yield f"Far values also in: {listed([column['name'] for column in rest])}"
    if codes := list(dict.fromkeys(code for column in far for code in column["far"]["codes"])):
        flags = " ".join(f"--missing {code!r}" for code in codes[:_MOST_FAR_LINES])
        yield f"If these stand for no value in every column, say so: {flags}"
    elif far:
        yield "Correct any that is a slip; --missing VALUE reads one as missing, in every column."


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
    scores = report.get("cluster_scores")
    if not scores:
        return
    chosen, choice = counted(len(report["clusters"]), "cluster"), report["cluster_choice"]
    titles = {"leak": "Worst leak", "silhouette": "Silhouette"}
    rows = [
        [title, *(f"{score[key]:.3f}" for score in scores)]
        for key, title in titles.items()
        if key in scores[0]
    ]
    if "leak" in scores[0]:
        lines = [
            f"Chosen: {chosen}, by the gaps in the map. A cluster's leak is the share of its rows' "
            "links that cross its border, and it jumps when a cut goes through a group."
        ]
    elif choice["distinct_groups"] is None or len(scores) == 1:
        lines = [f"Chosen: {chosen}."]
    else:
        lines = [f"Chosen: {chosen}, by the silhouette, weighed against the number of clusters."]
    if choice["close"]:
        lines.append(f"The choice is close: {' or '.join(map(str, choice['close']))} would do too.")
    if choice["distinct_groups"] == 1:
        few = report["data"]["rows"] < _FEWEST_ROWS_FOR_VALLEYS * len(report["clusters"])
        lines.append(
            "There are too few rows to tell whether these are distinct groups."
            if few
            else "The data shows no distinct groups: these clusters are slices of one cloud."
        )
    head = ["Clusters", *(str(score["clusters"]) for score in scores)]
    yield Section("Number of clusters", [*lines, ReportTable([head], rows)])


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
    parts: list[str | ReportTable] = [ReportTable([head], rows, [len(head) - 1])]
    if any(" (about " in cluster["description"] for cluster in clusters):
        parts.append(
            '"About" compares the cluster with all rows, by averages that tails do not sway.'
        )
    yield Section("Clusters", parts)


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
    yield Section("Attributes by cluster", [line, ReportTable(head, rows)])


def _map(report: Report) -> Iterator[Section]:
    grids = report.get("map")
    if not grids:
        return
    options = report["options"]
    parts: list[str | ReportTable] = []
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
        parts.append(ReportTable([head], rows))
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
    yield Section("Quality", [ReportTable([], rows, [2])])


def _classes(report: Report) -> Iterator[Section]:
    classes = report["classes"]
    if not classes:
        if "no_classes" in report:
            yield Section("Classes to clusters", [f"No figures: {report['no_classes']}."])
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
            ReportTable([["Cluster", *map(str, filled)]], rows, shaded=True),
            f"Incorrectly clustered: {number(wrong)} ({percent(wrong / sum(map(sum, counts)))})",
            f"Purity: {number(classes['purity'])}",
            f"Adjusted Rand index: {number(classes['adjusted_rand'])}",
        ],
    )
