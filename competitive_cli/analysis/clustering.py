"""The report of a map or an LVQ network on a table."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from competitive_cli.analysis.classes import class_figures
from competitive_cli.analysis.cluster_statistics import Census, Counts
from competitive_cli.analysis.describing import describe_clusters
from competitive_cli.analysis.likelihood import log_likelihood
from competitive_cli.analysis.profiles import add_statistics, centre_profiles
from competitive_cli.analysis.report import Report, figure, model_report_head
from competitive_cli.analysis.words import telling_words, word_columns
from competitive_cli.core.clusterer.codebook import Codebook
from competitive_cli.data.dataset import plain_number
from competitive_cli.data.roles import MOST_NUMERIC_CLASSES, MOST_TEXT_CLASSES
from competitive_cli.data.table import Table
from competitive_cli.model.trained import Model
from competitive_cli.options.clustering import ClusterOptions
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError
from competitive_cli.support.progress import Progress, no_progress
from competitive_cli.training.clustering import require_report_room

_DESCRIBING_WORDS = 8


def cluster_report(model: Model, table: Table, progress: Progress = no_progress) -> Report:
    assert isinstance(model.options, ClusterOptions)
    if not len(table):
        raise InputError("there are no rows to report on", table.name)
    require_report_room(len(model.codebook.centres), model.encoding, model.options)
    census = Census(model, table)
    counts = census.take(table, progress)
    by_cluster = partial(_by_cluster, model.codebook)
    sizes, masses = by_cluster(counts.errors.rows), by_cluster(counts.errors.weight)
    if not masses.any():
        raise InputError("no row has both a known value and a weight above 0", table.name)
    own, whole = counts.summing.by_group(), counts.summing.pooled()

    profiles = centre_profiles(model.encoding, model.codebook.centres)
    if not model.options.no_stats:
        add_statistics(profiles, table, census, counts, own, sizes)
    traits = describe_clusters(table, census, counts, own, whole)
    words = telling_words(model, model.codebook.centres, np.arange(len(masses)), masses)
    for listed, strongest in zip(traits, words, strict=True) if words else ():
        others = [] if model.roles.bag_of_words else listed
        listed[:] = [*others, *list(strongest)[:_DESCRIBING_WORDS]]
    clusters = [
        _cluster(model, number, size, mass if table.weighted else None, traits[number])
        | ({"words": words[number]} if words else {})
        | {"attributes": profiles[number]}
        for number, (size, mass) in enumerate(zip(sizes.tolist(), masses.tolist(), strict=True))
    ]

    report = model_report_head(model, table)
    report["data"]["unclustered"] = len(table) - int(sizes.sum())
    report["data"]["words"] = len(word_columns(model))
    report["clusters"] = clusters
    if model.codebook.clusters is not None:
        report["merged_by"] = model.codebook.merged_by
    if model.count_choice and model.count_choice.silhouettes:
        report |= model.count_choice.as_dict()
    if model.codebook.lattice:
        report["map"] = _map(model.codebook, census, counts)
    report["quality"] = quality_figures(model, counts)
    if not model.encoding.has_text:
        likelihood, rows = log_likelihood(table, census, counts, sizes, masses, own, whole)
        report["quality"] |= {"log_likelihood": figure(likelihood), "log_likelihood_rows": rows}
    report["classes"] = class_report(model, census, counts)
    if not census.class_labels and (reason := _why_no_classes(model, table)):
        report["no_classes"] = reason
    return report


def quality_figures(model: Model, counts: Counts) -> dict[str, Any]:
    """The figures that the census alone gives."""
    weight = counts.errors.weight.sum()
    is_map = model.codebook.lattice is not None
    return {
        "quantization_error": figure(counts.errors.mean_distance),
        "sse": figure(counts.errors.square.sum()),
        "topographic_error": figure(counts.torn / weight) if is_map else None,
        "silhouette": figure(counts.silhouette / weight),
        "log_likelihood": None,
    }


def class_report(model: Model, census: Census, counts: Counts) -> dict[str, Any] | None:
    if not counts.classes.any():
        return None
    assert model.roles.class_name is not None
    matrix = _by_cluster(model.codebook, counts.classes).T
    rows = int(counts.errors.rows.sum())
    return class_figures(model.roles.class_name, census.class_labels, matrix, rows)


def _why_no_classes(model: Model, table: Table) -> str | None:
    class_name = model.roles.class_name
    for at, (name, kind, _) in enumerate(table.attributes):
        if name == class_name and table.ranges.weight[at]:
            if kind == "numeric":
                return f"{name} is a measurement, not at most {MOST_NUMERIC_CLASSES} whole numbers"
            many = kind in ("nominal", "text") and table.distinct(at, MOST_TEXT_CLASSES) is None
            found = f"more than {MOST_TEXT_CLASSES:,} labels" if many else "no labels to compare"
            return f"{name} has {found}"
    return None


def _by_cluster(codebook: Codebook, by_unit: Array) -> Array:
    if codebook.clusters is None:
        return by_unit
    sums = np.zeros((len(codebook.centres), *by_unit.shape[1:]), by_unit.dtype)
    np.add.at(sums, codebook.clusters, by_unit)
    return sums


def _cluster(
    model: Model, number: int, size: int, weight: float | None, traits: list[str]
) -> dict[str, Any]:
    cluster: dict[str, Any] = {"id": number, "size": size}
    if weight is not None:
        cluster["weight"] = plain_number(weight)
    lattice = model.codebook.lattice
    if lattice and model.codebook.clusters is None:
        cluster["y"], cluster["x"] = divmod(number, lattice.width)
    cluster["description"] = ", ".join(traits) or "close to the average" if size else "empty"
    return cluster


def _map(codebook: Codebook, census: Census, counts: Counts) -> dict[str, Any]:
    lattice = codebook.lattice
    assert lattice
    shape = (lattice.height, lattice.width)
    grids = {"hits": counts.errors.rows.reshape(shape).tolist()}
    if codebook.clusters is not None:
        grids["clusters"] = codebook.clusters.reshape(shape).tolist()
    if counts.classes.any():
        labels = np.array([*census.class_labels, None], object)
        commonest = np.where(counts.classes.any(axis=1), counts.classes.argmax(axis=1), -1)
        grids["classes"] = labels[commonest].reshape(shape).tolist()
    return grids
