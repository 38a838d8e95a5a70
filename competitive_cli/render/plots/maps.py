"""One colour for each unit of a map: `umatrix`, `hits`, `classes` and `clusters`."""

from __future__ import annotations

import textwrap

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.path import Path

from competitive_cli.analysis.clustering import cluster_report
from competitive_cli.analysis.units import count_units, umatrix
from competitive_cli.render.colours import DISTINCT, EMPTY, OTHER, category_colours, palette_indices
from competitive_cli.render.plots.labels import as_label, number_label
from competitive_cli.render.plots.legends import add_legend, colour_scale, commonest
from competitive_cli.render.plots.map_panel import MapPanel
from competitive_cli.render.plots.plot import Plot
from competitive_cli.render.sections import counted, percent
from competitive_cli.support.arrays import Array

_MOST_CLASSES = 32
_MOST_DESCRIBED = 16
_MOST_UNITS_WITH_PIES = 900
_MOST_UNITS_WITH_COUNTS = 900
_TRAIT_WIDTH = 52


def draw_umatrix(plot: Plot) -> None:
    model, panel = plot.model, MapPanel(plot)
    heights = umatrix(model.weights, panel.lattice, model.space)
    scale = colour_scale("distance", heights.min(), heights.max())
    panel.shade(heights, scale, number_label if panel.clusters is None else None)
    panel.number_clusters()
    panel.add_colour_bar(scale, f"Mean {model.distance.name} distance to neighbours")
    plot.finish("U-matrix", panel.note, "Dark ridges lie between groups of rows.")


def draw_hits(plot: Plot) -> None:
    hits = count_units(plot.model, plot.table)[0].hits
    panel = MapPanel(plot)
    scale = colour_scale("count", 0, max(1, hits.max()))
    colours, filled = scale.to_rgba(hits), np.flatnonzero(hits)
    colours[hits == 0] = to_rgba_array(EMPTY)
    panel.fill(colours)
    if len(hits) <= _MOST_UNITS_WITH_COUNTS:
        panel.write(filled, [str(count) for count in hits[filled]], colours[filled])
    panel.add_colour_bar(scale, "Rows won by the unit", integer=True)
    empty = len(hits) - len(filled)
    none = f"; {counted(empty, 'grey unit')} won none" if empty else ""
    plot.finish("Hits", panel.note, f"{counted(int(hits.sum()), 'row')}{none}.")


def draw_classes(plot: Plot) -> None:
    hits, weights, names, colours = count_classes(plot)
    panel = MapPanel(plot)
    panel.fill(EMPTY)
    filled = np.flatnonzero(weights.any(axis=1))
    weights = weights[filled]
    winners = weights.argmax(axis=1)
    fills = to_rgba_array(colours)[winners]
    if len(names) <= len(DISTINCT) and panel.lattice.units <= _MOST_UNITS_WITH_PIES:
        panel.fill(0.78 + 0.22 * fills, filled)
        _draw_pies(panel, filled, weights, colours)
        note = "A pie shows the classes of a unit's rows, and is larger the more there are."
    else:
        panel.fill(fills, filled)
        note = "A unit has the colour of its commonest class."
    if len(names) > len(DISTINCT):
        short = all(len(name) <= 2 for name in names)
        marks = names if short else [str(at + 1) for at in range(len(names))]
        if panel.write(filled, [marks[at] for at in winners], fills) and not short:
            names = [f"{mark}: {name}" for mark, name in zip(marks, names, strict=True)]
    if len(filled) < panel.lattice.units:
        names.append("no rows" if len(filled) == np.count_nonzero(hits) else "no known class")
        colours.append(EMPTY)
    add_legend(panel.axes, colours, names, plot.class_name)
    plot.finish("Classes", panel.note, note)


def count_classes(plot: Plot) -> tuple[Array, Array, list[str], list[str]]:
    """Each unit's hits, [unit][class] weights, and the classes' names and colours.

    The rarest of very many classes count as one.
    """
    counts, labels = count_units(plot.model, plot.table)
    if not counts.classes.any():
        raise plot.no_classes()
    kept = commonest(counts.classes.sum(axis=0), _MOST_CLASSES)
    weights, others = counts.classes[:, kept], np.delete(counts.classes, kept, axis=1)
    names = [as_label(labels[at]) for at in kept]
    palette = category_colours(_MOST_CLASSES)
    colours = [palette[at] for at in palette_indices(kept.tolist(), _MOST_CLASSES)]
    if others.any():
        weights = np.column_stack([weights, others.sum(axis=1)])
        names.append(counted(int(others.any(axis=0).sum()), "other"))
        colours.append(OTHER)
    return counts.hits, weights, names, colours


def _draw_pies(panel: MapPanel, units: Array, weights: Array, colours: list[str]) -> None:
    totals = weights.sum(axis=1)
    radii = 0.46 * np.sqrt(0.12 + 0.88 * totals / totals.max())
    ends = 360 * weights.cumsum(axis=1) / totals[:, None] - 90
    starts = ends - 360 * weights / totals[:, None]
    pies, classes = np.nonzero(weights)
    slices = []
    for pie, at in zip(pies, classes, strict=True):
        whole = weights[pie, at] == totals[pie]
        shape = Path.unit_circle() if whole else Path.wedge(starts[pie, at], ends[pie, at])
        slices.append(Path(shape.vertices * radii[pie], shape.codes))
    panel.add_shapes(slices, units[pies], facecolors=[colours[at] for at in classes], linewidths=0)


def draw_clusters(plot: Plot) -> None:
    clusters = cluster_report(plot.clusterer, plot.table)["clusters"]
    panel = MapPanel(plot)
    colours = category_colours(len(clusters))
    panel.fill(to_rgba_array(colours)[panel.clusters])
    panel.number_clusters()
    sizes = np.array([cluster["size"] for cluster in clusters])
    shown = commonest(sizes + 1, _MOST_DESCRIBED)
    entries = [
        f"Cluster {as_label(plot.clusterer.title(at))}: "
        f"{counted(sizes[at], 'row')} ({percent(sizes[at] / sizes.sum())})\n"
        + _wrapped_traits(clusters[at]["description"])
        for at in shown
    ]
    inches = 0.15 * sum(entry.count("\n") + 2 for entry in entries)
    columns = 2 if inches > max(3, 1.15 * panel.height) else 1
    swatches = [colours[at] for at in shown]
    legend = add_legend(panel.axes, swatches, entries, ncols=columns, labelspacing=1, fontsize=8.5)
    for text in legend.get_texts():
        text.set_linespacing(1.3)
    note = f"The {len(shown)} largest are described." if len(shown) < len(clusters) else ""
    plot.finish("Clusters, and what sets them apart", panel.note, note)


def _wrapped_traits(description: str) -> str:
    return "\n".join(
        textwrap.fill(as_label(trait, 110), _TRAIT_WIDTH, subsequent_indent="  ")
        for trait in description.split("; ")
    )
