"""`heatmap`: clusters by attribute, with each cluster's share of the rows."""

from __future__ import annotations

import math

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from competitive_cli.analysis.cluster_statistics import ClusterStatistics
from competitive_cli.analysis.cluster_values import cluster_values
from competitive_cli.analysis.planes import Plane
from competitive_cli.data.transforms import transformed
from competitive_cli.model.base import Model
from competitive_cli.render.colours import MUTED, OTHER
from competitive_cli.render.plots.glyphs import from_lowest_to_highest
from competitive_cli.render.plots.heatmaps import LETTER_INCHES, heatmap
from competitive_cli.render.plots.labels import as_label, share_label, value_label
from competitive_cli.render.plots.plot import Plot
from competitive_cli.render.plots.unit_colours import cluster_colours
from competitive_cli.render.sections import counted
from competitive_cli.support.arrays import Array
from competitive_cli.support.progress import no_progress

MOST_CLUSTERS = 100
_DEFAULT_ATTRIBUTES = 50
_MOST_WRITTEN_INCHES = 13
_BARS_INCHES = 1.1


def draw_heatmap(plot: Plot) -> None:
    model = plot.clusterer
    planes, left_out = plot.planes(_DEFAULT_ATTRIBUTES, by_label=True)
    statistics = ClusterStatistics(model, plot.table, no_progress)
    sizes = plot.some_hits(statistics.sizes)
    values = cluster_values(statistics, planes)
    heights = np.column_stack(
        [_heights(model, *each) for each in zip(planes, values.T, strict=True)]
    )
    order = _alike_together(heights, sizes)
    columns = [_texts(*each) for each in zip(planes, values[order].T, strict=True)]
    letters = max(len(text) for column in columns for text in column)
    is_written = (letters + 1.7) * LETTER_INCHES * len(planes) <= _MOST_WRITTEN_INCHES
    if not is_written:
        columns = [[""] * len(order)] * len(planes)
    names, heads = list(map(model.title, order)), [plane.name for plane in planes]
    texts = list(zip(*columns, strict=True))
    axes, bar = heatmap(plot, heights[order], "value", texts, names, heads, gap=_BARS_INCHES + 0.9)
    axes.set_ylabel("Cluster")
    if not is_written:
        # Over narrow columns, slanted names would be hard to follow to their own.
        for head in axes.get_xticklabels():
            head.set(rotation=90, ha="center", rotation_mode="default")
    bar.set_ticks([0, 1], labels=["lowest", "highest"])
    bar.set_label("Within each attribute", labelpad=-22)

    width, height = np.divide(axes.bbox.size, plot.figure.dpi)
    beside = plot.figure.panel(width + 0.12, 0, _BARS_INCHES, height)
    colours = np.array(cluster_colours(model) or [OTHER] * len(order))[order]
    shares = sizes[order] / sizes.sum()
    bars = beside.barh(range(len(order)), shares, 0.72, color=colours)
    beside.bar_label(bars, list(map(share_label, shares)), padding=3, size=8, color=MUTED)
    beside.set(xlim=(0, shares.max()), ylim=(len(order) - 0.5, -0.5))
    beside.set_title("Share of rows", size=9, y=1, pad=4)
    beside.set_axis_off()
    two_valued = {
        plot.table.attributes[at].name for at in statistics.numeric if statistics.two_valued[at]
    }
    any_means = any(plane.name in two_valued for plane in planes)
    plot.finish(
        "Clusters by attribute",
        f"{counted(sizes.sum(), 'row')}, with alike clusters together.",
        _note(planes),
        "A number with only two values has its mean." if any_means else "",
        "A pale cell has no values." if np.isnan(values).any() else "",
        left_out,
    )


def _heights(model: Model, plane: Plane, values: Array) -> Array:
    """From 0 to 1 over the units as well, lest a trifle between clusters take the whole ramp."""
    transform = plane.transform(model)
    levels = values[:, None] if transform is None else transformed(values[:, None], transform)
    heights = from_lowest_to_highest(np.vstack([levels, plane.levels(model)]))
    return np.where(np.isnan(values), np.nan, heights[: len(values), 0])


def _alike_together(heights: Array, sizes: Array) -> Array:
    """The clusters in the order of their average linkage tree, and then the empty ones."""
    filled = np.flatnonzero(sizes)
    if len(filled) > 2:
        points = np.nan_to_num(heights[filled], nan=0.5)
        tree = hierarchy.linkage(pdist(points), "average", optimal_ordering=True)
        filled = filled[hierarchy.leaves_list(tree)]
    return np.append(filled, np.flatnonzero(sizes == 0))


def _texts(plane: Plane, values: Array) -> list[str]:
    """A column's numbers with the same decimals: as few as give the largest two digits."""
    largest = np.abs(np.nan_to_num(values)).max()
    is_plain = plane.kind != "share" and 0.001 <= largest <= 100
    decimals = 2 - math.ceil(math.log10(largest)) if is_plain else 0

    def text(value: float) -> str:
        if is_plain or (plane.kind == "number" and 100 <= largest < 1e9):
            return f"{round(value, decimals) + 0:,.{decimals}f}"
        return value_label(plane, value)

    return ["" if math.isnan(value) else text(value) for value in values.tolist()]


def _note(planes: list[Plane]) -> str:
    meanings = {
        "number": "the median of its rows",
        "share": "the share of its rows with the label",
        "word": "the word's weight at its centre",
    }
    kinds = {plane.kind for plane in planes}
    note = f"For each, {', or '.join(meanings[kind] for kind in meanings if kind in kinds)}."
    if profiled := [as_label(plane.name) for plane in planes if plane.of_rows is not None]:
        note += f" Not trained on: {', '.join(profiled[:10])}."
    return note
