"""Pictures of a model: which kinds fit it, and the function that draws each."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from competitive_cli.analysis.words import word_columns
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.model.classifier import Classifier
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.options.plotting import PlotOptions
from competitive_cli.render.plots import (
    charts,
    cluster_heatmap,
    components,
    fields,
    glyphs,
    heatmaps,
    maps,
    projection,
    relevance_matrix,
    roc,
    row_names,
    sammon,
    tree,
)
from competitive_cli.render.plots.figure import Picture, fixed_style
from competitive_cli.render.plots.plot import Plot
from competitive_cli.support.errors import InputError
from competitive_cli.training.validation import MOST_SCORED_CLASSES

_WITH_METRIC = "a classifier trained by celvq, grlvq, gmlvq or lgmlvq"
_MOST_DISTANCE_TERMS = 25 * 10**9


class Kind(NamedTuple):
    fits: bool
    needs: str  # for the refusal, where it does not fit
    draw: Callable[[Plot], None]


def _kinds(model: Model) -> dict[str, Kind]:
    is_map, units = model.lattice is not None, len(model.weights)
    codebook = model.codebook if isinstance(model, Clusterer) else None
    is_merged = bool(codebook and codebook.merged)
    few_clusters = not codebook or len(codebook.centres) <= charts.MOST_WORD_PANELS
    return {
        "umatrix": Kind(is_map and units > 1, "a map of two units or more", maps.draw_umatrix),
        "hits": Kind(
            bool(codebook), "a clustering", maps.draw_hits if is_map else charts.draw_hits
        ),
        "components": Kind(is_map, "a map", components.draw_components),
        "classes": Kind(
            bool(codebook and model.roles.class_labels),
            "a clustering of data that has a class",
            maps.draw_classes if is_map else charts.draw_classes,
        ),
        "clusters": Kind(is_merged, "a map trained with --clusters", maps.draw_clusters),
        "codes": Kind(
            units <= glyphs.MOST_UNITS,
            f"a model of at most {glyphs.MOST_UNITS:,} units",
            glyphs.draw_codes if is_map else heatmaps.draw_codes,
        ),
        "projection": Kind(True, "", projection.draw_projection),
        "relevances": Kind(model.metric is not None, _WITH_METRIC, charts.draw_relevances),
        "words": Kind(
            few_clusters and bool(word_columns(model)),
            f"a classifier of text, or up to {charts.MOST_WORD_PANELS} clusters of text",
            charts.draw_words,
        ),
        "confusion": Kind(isinstance(model, Classifier), "a classifier", heatmaps.draw_confusion),
        "roc": Kind(
            isinstance(model, Classifier) and len(model.priors) <= MOST_SCORED_CLASSES,
            f"a classifier of at most {MOST_SCORED_CLASSES} classes",
            roc.draw_roc,
        ),
        "matrix": Kind(model.metric is not None, _WITH_METRIC, relevance_matrix.draw_matrix),
        "training": Kind(bool(model.history), "a record of the epochs", charts.draw_training),
        "tree": _of_distances(model, tree.MOST_UNITS, tree.draw_tree),
        "heatmap": Kind(
            bool(codebook and len(codebook.centres) <= cluster_heatmap.MOST_CLUSTERS),
            f"a clustering with at most {cluster_heatmap.MOST_CLUSTERS} clusters (see --clusters)",
            cluster_heatmap.draw_heatmap,
        ),
        "fields": Kind(
            bool(codebook and model.roles.field) and units <= fields.MOST_UNITS,
            f"a clustering of a grid, or with --field, of at most {fields.MOST_UNITS} units",
            fields.draw_fields,
        ),
        "sammon": _of_distances(model, sammon.MOST_UNITS, sammon.draw_sammon),
        "labels": Kind(
            max(model.lattice.width, model.lattice.height) <= row_names.MOST_SIDE
            if model.lattice
            else bool(codebook) and units <= row_names.MOST_LISTS,
            f"a map of at most {row_names.MOST_SIDE} units a side, "
            f"or up to {row_names.MOST_LISTS} clusters of lvq",
            row_names.draw_on_map if is_map else row_names.draw_lists,
        ),
    }


def _of_distances(model: Model, most: int, draw: Callable[[Plot], None]) -> Kind:
    """A kind that measures from every unit to every other, which is slow for very wide units."""
    most = min(most, math.isqrt(_MOST_DISTANCE_TERMS // model.encoding.width))
    fits = isinstance(model, Clusterer) and len(model.weights) <= most
    return Kind(fits, f"a clustering of at most {most:,} units", draw)


def kinds_for(model: Model) -> list[str]:
    return [name for name, kind in _kinds(model).items() if kind.fits]


def resolve_options(options: PlotOptions, model: Model, has_test: bool) -> PlotOptions:
    """`options` with its kind chosen, or a refusal of what does not fit the model."""
    fitting = kinds_for(model)
    kind = options.kind or ("umatrix" if "umatrix" in fitting else "projection")
    if kind not in fitting:
        needs = _kinds(model)[kind].needs
        raise InputError(f"--kind {kind} needs {needs}; for this model use {', '.join(fitting)}")
    if options.embedding == "learned" and model.metric is None:
        raise InputError(
            f"--embedding learned needs {_WITH_METRIC}; for this model use pca or tsne"
        )
    if has_test and kind != "projection":
        raise InputError(f"--test is for --kind projection, not {kind}")
    return PlotOptions.of({**options.given, "kind": kind})


def draw(
    model: Model, options: PlotOptions, table: Table | None = None, test: Table | None = None
) -> Picture:
    """The picture that `options` asks for. Some kinds need no table."""
    options = resolve_options(options, model, test is not None)
    assert options.kind
    for rows in (table, test):
        if rows is not None and not len(rows):
            raise InputError("there are no rows to draw", rows.name)
    with fixed_style():
        figure = Picture()
        _kinds(model)[options.kind].draw(Plot(figure, model, options, table, test))
    return figure
