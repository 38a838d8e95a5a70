"""The layout of a `som` or `lvq` report."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from competitive_cli.analysis.report import Report
from competitive_cli.render.layouts.segments import (
    is_wide_field,
    rate_range,
    segments_section,
    shares_sections,
    titles,
)
from competitive_cli.render.layouts.shared import (
    STATISTICS,
    attribute_table,
    data_lines,
    encoding_lines,
    has_attribute_table,
)
from competitive_cli.render.sections import Label, ReportTable, Section, counted, number, percent

_QUALITY = {
    "quantization_error": ("Quantization error", "mean distance from a row to its winner"),
    "sse": ("Squared error", "sum of the squared distances"),
    "topographic_error": ("Topographic error", "share of rows whose two best units do not touch"),
    "silhouette": ("Silhouette", "1 if rows lie on their centres, 0 if halfway to the next"),
    "log_likelihood": ("Log-likelihood", "mean per row, in the data's units"),
}
_MERGE_METHODS = {
    "kmeans": "by k-means",
    "average": "by average linkage",
    "ward": "by Ward's linkage",
    "graph": "along the gaps between the map's units",
}
_FEWEST_ROWS_TO_SEE_GAPS = 25  # in each cluster


def sections(report: Report) -> list[Section]:
    parts = (
        _summary,
        _cluster_count,
        _sizes,
        segments_section,
        shares_sections,
        _transitions,
        _attributes,
        _map,
        _quality,
        _classes,
    )
    return [section for part in parts for section in part(report)]


def records(report: Report) -> list[list[Any]]:
    """A row for each cluster and attribute, each of a nominal one's labels, and a text's words."""
    head = ["cluster", "size", "attribute", "value", *STATISTICS, "label", "count", "median", "sum"]
    rows: list[list[Any]] = [[*head, "cluster_name", "label_total", "label_share"]]
    overall = report.get("overall", {}).get("attributes", {})
    for cluster in report["clusters"]:
        first, title = [cluster["id"], cluster["size"]], cluster.get("name")
        for name, cell in cluster["attributes"].items():
            row = [*first, name, *map(cell.get, ("value", *STATISTICS))]
            last = [cell.get("median"), cell.get("sum"), title]
            for label, count in cell.get("counts", {None: None}).items():
                total = None if label is None else overall[name]["counts"][label]
                rows.append([*row, label, count, *last, total, count / total if total else None])
        for word, weight in cluster.get("words", {}).items():
            if word not in cluster["attributes"]:
                rows.append([*first, word, weight, *[None] * 8, title, None, None])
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
    lines = list(data_lines(report["data"]))
    if unclustered := report["data"]["unclustered"]:
        lines.append(f"In no cluster: {counted(unclustered, 'row')} with no known value")
    lines.append(f"Training: {', '.join(_training(options))}")
    if start := report.get("start"):
        kept = f"{percent(start['kept'])} of these rows stay in the cluster that it gives them"
        lines.append(f"Start: {start['path']}; {kept}")
    if "merged_by" in report:
        lines.append(f"Merging: {_MERGE_METHODS[report['merged_by']]}")
    yield Section(title, [*lines, *encoding_lines(report)])


def _training(options: dict[str, Any]) -> Iterator[str]:
    if options.get("start"):
        origin = "a codebook" if options["start"] == "codebook" else "an earlier model"
        yield f"{counted(options['epochs'], 'batch epoch')} from {origin}"
        return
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


def _cluster_count(report: Report) -> Iterator[Section]:
    if not (scores := report.get("cluster_scores")):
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
        few = report["data"]["rows"] < _FEWEST_ROWS_TO_SEE_GAPS * len(report["clusters"])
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
    named, resampled = "name" in clusters[0], "stability" in clusters[0]
    head = ["Cluster", *["Name"] * named, "Rows", *["Weight"] * weighted, "Share"]
    head += [*["Stability"] * resampled, "What sets it apart"]
    rows = [
        [
            str(cluster["id"]),
            *[cluster.get("name") or ""] * named,
            str(cluster["size"]),
            *[number(cluster[key])] * weighted,
            percent(cluster[key] / total),
            *[f"{cluster.get('stability', 0):.2f}" if cluster["size"] else "-"] * resampled,
            cluster["description"],
        ]
        for cluster in clusters
    ]
    words = [*[1] * named, len(head) - 1]
    parts: list[str | ReportTable] = [ReportTable([head], rows, text_columns=words)]
    if resampled:
        resamples = counted(report["options"]["stability"], "resample")
        parts.append(
            f"Stability is a cluster's overlap with its best match, averaged over {resamples}. "
            "From 0.75 it is stable; under 0.6, do not rely on it."
        )
    yield Section("Clusters", parts)


def _transitions(report: Report) -> Iterator[Section]:
    if "transitions" in report:
        from competitive_cli.render.layouts.sequence import transitions_section

        yield from transitions_section(report)


def _attributes(report: Report) -> Iterator[Section]:
    clusters = report["clusters"]
    if is_wide_field(report):
        line = "plot --kind fields draws the units, and --format csv lists their every value."
        yield Section("Attributes by cluster", [line])
        return
    if not has_attribute_table(report):
        return
    sizes = ["rows", *(str(cluster["size"] or "empty") for cluster in clusters)]
    line = "\"value\" is the cluster's centre, in the data's units"
    line += "." if report["options"]["no_stats"] else "; the other lines describe its rows."
    trained = [name for name, cell in clusters[0]["attributes"].items() if "value" in cell]
    if len(trained) < len(clusters[0]["attributes"]):
        clusters = [
            cluster | {"attributes": {name: cluster["attributes"][name] for name in trained}}
            for cluster in clusters
        ]
    yield Section("Attributes by cluster", [line, attribute_table("Cluster", clusters, sizes)])


def _map(report: Report) -> Iterator[Section]:
    if not (by_unit := report.get("map")):
        return
    options = report["options"]
    parts: list[str | ReportTable] = []
    if "clusters" not in by_unit:
        parts.append(f"The unit at (x, y) is cluster x + {options['width']}y.")
    if shifted := {"hexagonal": "Odd", "hexagonal-even": "Even"}.get(options["topology"]):
        parts.append(f"{shifted} rows lie half a unit to the right.")
    titles = {"hits": "Rows", "clusters": "Cluster", "classes": "Commonest class"}
    for key, lattice in by_unit.items():
        head = [titles[key], *(f"x={x}" for x in range(options["width"]))]
        text = Label if key == "classes" else str
        rows = [
            [f"y={y}", *("-" if cell is None else text(cell) for cell in line)]
            for y, line in enumerate(lattice)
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
    # A large table's log-likelihood, which is the last row, is taken on a sample.
    if quality["log_likelihood"] is not None and 2 * measured <= report["data"]["rows"] + 1:
        rows[-1][-1] += f", from {counted(measured, 'row')}"
    yield Section("Quality", [ReportTable([], rows, text_columns=[2])])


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
    rows.append(["Matched to", *(Label(classes["matched"][at] or "-") for at in filled)])
    wrong = classes["incorrect"]
    yield Section(
        f"Classes to clusters: {classes['attribute']}",
        [
            *rate_range(report),
            ReportTable([["Cluster", *map(titles(report).__getitem__, filled)]], rows, shaded=True),
            f"Incorrectly clustered: {number(wrong)} ({percent(wrong / sum(map(sum, counts)))})",
            f"Purity: {number(classes['purity'])}",
            f"Adjusted Rand index: {number(classes['adjusted_rand'])}",
        ],
    )
