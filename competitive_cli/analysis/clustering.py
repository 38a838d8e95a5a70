"""The report of a map or an LVQ network on a table."""

from __future__ import annotations

from typing import Any

import numpy as np

from competitive_cli.analysis.classes import class_figures
from competitive_cli.analysis.cluster_statistics import ClusterStatistics
from competitive_cli.analysis.descriptions import describe_clusters
from competitive_cli.analysis.likelihood import log_likelihood
from competitive_cli.analysis.profiles import (
    Profile,
    cluster_profiles,
    file_shares,
    overall_profile,
)
from competitive_cli.analysis.report import Report, figure, model_report_head
from competitive_cli.analysis.words import distinctive_words, word_columns
from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.data.classes import ClassColumn
from competitive_cli.data.dataset import plain_number
from competitive_cli.data.encoding import Encoding
from competitive_cli.data.roles import MOST_NUMERIC_CLASSES, MOST_TEXT_CLASSES
from competitive_cli.data.table import Table
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.options.clustering import ClusterOptions
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import require_memory
from competitive_cli.support.progress import Progress, no_progress

_DESCRIBING_WORDS = 8
# What a report takes for each cluster and attribute, measured with its text.
_BYTES_PER_VALUE, _BYTES_PER_STATISTICS, _BYTES_PER_LABEL = 480, 400, 150


def cluster_report(model: Clusterer, table: Table, progress: Progress = no_progress) -> Report:
    if not len(table):
        raise InputError("there are no rows to report on", table.name)
    require_report_room(model.options, model.encoding, len(model.codebook.centres))
    statistics = ClusterStatistics(model, table, progress)
    if not statistics.masses.any():
        raise InputError("no row has both a known value and a weight above 0", table.name)

    report = model_report_head(model, table)
    report["data"]["unclustered"] = len(table) - int(statistics.sizes.sum())
    report["data"]["words"] = len(word_columns(model))
    # These need room for a while, which a wide table's profiles then take.
    quality, traits = (
        quality_figures(statistics, with_likelihood=True),
        describe_clusters(statistics),
    )
    of_rows = None if model.options.no_stats else statistics
    profiles = cluster_profiles(model.encoding, model.codebook.centres, of_rows)
    report["clusters"] = _clusters(statistics, profiles, traits)
    if model.codebook.merged:
        report["merged_by"] = model.codebook.merged.method
    if model.count_choice and model.count_choice.silhouettes:
        report |= model.count_choice.as_dict()
    if model.lattice:
        report["map"] = _map(model.lattice, statistics)
    report["quality"] = quality
    report["classes"] = class_report(statistics)
    if not statistics.class_column.labels and (reason := _why_no_classes(model, table)):
        report["no_classes"] = reason
    if not model.options.no_stats:
        report["overall"] = {
            "size": int(statistics.sizes.sum()),
            "exact_medians": statistics.quantiles.exact,
            "attributes": overall_profile(statistics),
        }
        _set_class_apart(model, report, [profile.others for profile in profiles])
    if by_file := file_shares(statistics):
        report["by_file"] = by_file
    if field := model.roles.field:
        from competitive_cli.analysis.sequence import sequence_figures

        report |= sequence_figures(model, table, field)
    return report


def with_plain_profiles(report: Report) -> Report:
    """The report in nothing but dicts and lists."""
    if not any(isinstance(each["attributes"], Profile) for each in report.get("clusters", ())):
        return report
    clusters = [each | {"attributes": each["attributes"].as_dict()} for each in report["clusters"]]
    return report | {"clusters": clusters}


def _set_class_apart(model: Clusterer, report: Report, cells: list[dict[str, Any]]) -> None:
    """Unless a profile was asked for, `attributes` holds just the features."""
    name, asked = model.roles.class_name, bool(model.options.profile)
    profiles = [report["overall"]["attributes"], *cells]
    if name is not None and name in profiles[0] and name not in model.encoding.kinds:
        overall, *clusters = (each[name] if asked else each.pop(name) for each in profiles)
        report["class_profile"] = {"overall": overall, "clusters": clusters}


def require_report_room(options: ClusterOptions, encoding: Encoding, clusters: int) -> None:
    tabled = [feature for feature in encoding.features if feature.kind != "text"]
    size = _BYTES_PER_VALUE * len(tabled)
    if not options.no_stats:
        size += sum(_BYTES_PER_LABEL * len(each.labels) or _BYTES_PER_STATISTICS for each in tabled)
    job = f"a report on {clusters:,} clusters of {len(tabled):,} attributes"
    require_memory(clusters * size, job, "ask for fewer with --clusters, or use --no-stats")


def quality_figures(statistics: ClusterStatistics, with_likelihood: bool) -> dict[str, Any]:
    """The likelihood takes another pass."""
    model, totals = statistics.model, statistics.totals
    weight = totals.errors.weight.sum()
    figures = {
        "quantization_error": figure(totals.errors.mean_distance),
        "sse": figure(totals.errors.square.sum()),
        "topographic_error": figure(totals.topographic_errors / weight) if model.lattice else None,
        "silhouette": figure(totals.silhouette / weight),
        "log_likelihood": None,
    }
    if with_likelihood and not model.encoding.has_text:
        likelihood, rows = log_likelihood(statistics)
        figures |= {"log_likelihood": figure(likelihood), "log_likelihood_rows": rows}
    return figures


def class_report(statistics: ClusterStatistics) -> dict[str, Any] | None:
    if not statistics.totals.classes.any():
        return None
    position, labels = statistics.class_column
    counts = statistics.model.codebook.by_cluster(statistics.totals.classes).T
    name = statistics.table.attributes[position].name
    return class_figures(name, labels, counts, int(statistics.sizes.sum()))


def _why_no_classes(model: Clusterer, table: Table) -> str | None:
    at = ClassColumn.as_trained(table, model.roles).position
    if at < 0 or not table.ranges.weight[at]:
        return None
    name, kind, _ = table.attributes[at]
    if kind == "numeric":
        return f"{name} is a measurement, not at most {MOST_NUMERIC_CLASSES} whole numbers"
    if kind in ("nominal", "text") and table.distinct(at, MOST_TEXT_CLASSES) is None:
        return f"{name} has more than {MOST_TEXT_CLASSES:,} labels"
    return f"{name} has no labels to compare"


def _clusters(
    statistics: ClusterStatistics, profiles: list[Profile], all_traits: list[list[str]]
) -> list[dict[str, Any]]:
    model, masses = statistics.model, statistics.masses
    words = distinctive_words(model, model.codebook.centres, np.arange(len(masses)), masses)

    clusters = []
    for number, size in enumerate(statistics.sizes.tolist()):
        traits = all_traits[number]
        cluster: dict[str, Any] = {"id": number, "size": size}
        if statistics.table.weighted:
            cluster["weight"] = plain_number(float(masses[number]))
        if model.lattice and not model.codebook.merged:
            cluster["y"], cluster["x"] = divmod(number, model.lattice.width)
        if words:
            others = [] if model.roles.bag_of_words else traits
            traits = [*others, ", ".join(list(words[number])[:_DESCRIBING_WORDS])]
        cluster["description"] = (
            ("; ".join(filter(None, traits)) or "close to the average") if size else "empty"
        )
        if words:
            cluster["words"] = words[number]
        cluster["attributes"] = profiles[number]
        if model.names:
            cluster["name"] = model.names[number] or None
        if model.stability is not None:
            cluster["stability"] = figure(model.stability[number])
        clusters.append(cluster)
    return clusters


def _map(lattice: Lattice, statistics: ClusterStatistics) -> dict[str, Any]:
    classes = statistics.totals.classes
    by_unit = {"hits": statistics.totals.errors.rows}
    if merged := statistics.model.codebook.merged:
        by_unit["clusters"] = merged.clusters
    if classes.any():
        labels = np.array([*statistics.class_column.labels, None], object)
        by_unit["classes"] = labels[np.where(classes.any(axis=1), classes.argmax(axis=1), -1)]
    return {name: cells.reshape(-1, lattice.width).tolist() for name, cells in by_unit.items()}
