"""`sammon`: the units laid out by their distances, with the lattice's links."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array

from competitive_cli.analysis.sammon import aligned, sammon
from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.render.colours import DISTINCT, INK, MUTED, OTHER
from competitive_cli.render.plots.labels import write_names
from competitive_cli.render.plots.map_panel import links
from competitive_cli.render.plots.plot import Plot
from competitive_cli.render.plots.unit_colours import cluster_colours, colour_units
from competitive_cli.render.sections import counted
from competitive_cli.support.arrays import Array

MOST_UNITS = 2500


def draw_sammon(plot: Plot) -> None:
    model, lattice, hits = plot.clusterer, plot.model.lattice, plot.hits()
    places, stress = sammon(model.weights, model.space)
    if lattice and min(lattice.width, lattice.height) > 1:
        places = aligned(places, lattice.positions())
    axes = _panel(plot, places)
    colours = colour_units(plot, axes, hits)
    colours = to_rgba_array([DISTINCT[0]] * len(places)) if colours is None else colours
    boldness = float(np.clip(10 / np.sqrt(len(places)), 0.35, 1.2))
    areas = np.full(len(places), 45.0) if hits is None else 18 + 110 * hits / hits.max()
    edges = to_rgba_array([INK] * len(places))
    if hits is not None:
        edges[hits == 0], colours[hits == 0] = colours[hits == 0], 1
    x, y = places.T
    axes.scatter(
        x, y, areas * boldness**1.5, colours, edgecolors=list(edges), lw=0.45 * boldness, zorder=2
    )
    noun = model.unit_noun.lower()
    notes = [
        f"{counted(len(places), noun)}, placed by {model.distance.name} distance; "
        f"the stress is {stress:.3f}.",
        "" if hits is None else f"A {noun} is larger the more rows it has.",
        "" if hits is None or hits.all() else "A hollow one has none.",
    ]
    if lattice:
        notes.append(_draw_links(axes, places, lattice, boldness))
        write_names(axes, *_landmarks(plot, places, lattice))
    else:
        write_names(axes, list(places), plot.unit_names())
    plot.finish("Sammon's mapping", *notes)


def _panel(plot: Plot, places: Array) -> Axes:
    """One scale serves both directions, and neither means anything by itself."""
    low, high = places.min(axis=0), places.max(axis=0)
    margin = 0.06 * ((high - low).max() or 1)
    low, high = low - margin, high + margin
    side = np.clip(0.6 * np.sqrt(len(places)) + 1.5, 4.5, 7.5) if len(places) > 1 else 1
    axes = plot.figure.panel(0, 0, *(high - low) * side / (high - low).max())
    axes.set(xlim=(low[0], high[0]), ylim=(high[1], low[1]))
    axes.set_axis_off()
    return axes


def _draw_links(axes: Axes, places: Array, lattice: Lattice, boldness: float) -> str:
    """Returns the note that explains them."""
    pairs = links(lattice)
    seams = lattice._replace(toroidal=False).squared_distances(*pairs.T) > 1
    is_chain = min(lattice.width, lattice.height) == 1
    along = np.equal(*(pairs // lattice.width).T) | is_chain
    for chosen, colour, line in (
        (seams, OTHER, ":"),
        (~seams & ~along, OTHER, "-"),
        (~seams & along, MUTED, "-"),
    ):
        lines = LineCollection(list(places[pairs[chosen]]), colors=colour, linestyles=line)
        lines.set(linewidth=(0.9 if colour == MUTED else 0.6) * boldness**0.5, zorder=1)
        axes.add_collection(lines, autolim=False)
    note = "Lines join neighbours on the map" + ("" if is_chain else ", dark along its rows")
    note += ", and dotted over the seams of the torus" if seams.any() else ""
    return f"{note}; they cross where it folds or twists. Its corners are marked (x, y)."


def _landmarks(plot: Plot, places: Array, lattice: Lattice) -> tuple[list[Array], list[str]]:
    """The map's corners, and each cluster where colours alone would not tell them apart."""
    corners = sorted({0, lattice.width - 1, lattice.units - lattice.width, lattice.units - 1})
    spots = list(places[corners])
    names = [f"({unit % lattice.width}, {unit // lattice.width})" for unit in corners]
    count = len(cluster_colours(plot.clusterer))
    if len(DISTINCT) < count <= 40 and not plot.options.attribute:
        clusters = plot.clusterer.codebook.clusters_of(np.arange(lattice.units))
        for cluster in np.unique(clusters):
            own = places[clusters == cluster]
            spots.append(own[np.hypot(*(own - own.mean(axis=0)).T).argmin()])
            names.append(str(cluster))
    return spots, names
