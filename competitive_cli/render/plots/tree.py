"""`tree`: the units' minimum spanning tree with a star chart at each, after FlowSOM."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.patches import Circle
from matplotlib.path import Path

from competitive_cli.analysis.sammon import unit_distances
from competitive_cli.analysis.spanning_tree import patch_hubs, spanning_tree, tree_layout
from competitive_cli.render.colours import INK, MUTED
from competitive_cli.render.plots import glyphs
from competitive_cli.render.plots.labels import CENTRED, as_label
from competitive_cli.render.plots.legends import text_colour
from competitive_cli.render.plots.map_panel import MOST_VECTOR_SHAPES
from competitive_cli.render.plots.plot import Plot
from competitive_cli.render.plots.unit_colours import cluster_colours, cluster_legend, tinted
from competitive_cli.render.sections import counted
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError

MOST_UNITS = 1024
_DEFAULT_PETALS, _MOST_PETALS = 12, 32
# In radii of the largest star.
_LEAST_RADIUS, _EMPTY_RADIUS, _NUMBER_RADIUS = 0.5, 0.14, 0.55
_HALO, _CLEARANCE = 0.2, 0.3
_KEY_GAP, _KEY_INCHES = 0.55, 1.6


def draw_tree(plot: Plot) -> None:
    model = plot.clusterer
    planes, left_out = plot.planes(_DEFAULT_PETALS, by_label=True)
    if len(planes) > _MOST_PETALS:
        raise InputError(f"a star has at most {_MOST_PETALS} petals; show fewer attributes")
    hits = plot.hits()
    sizes = np.ones(len(model.weights)) if hits is None else hits
    radii = _radii(sizes, sizes.max())
    colours = tinted(cluster_colours(model), 0.8)
    clusters = model.codebook.clusters_of(np.arange(len(sizes)))
    distances = unit_distances(model.weights, model.space)
    edges = spanning_tree(distances)
    hubs = patch_hubs(edges, clusters, sizes) if len(colours) > 1 else np.zeros(0, int)
    places, number_places = _layout(edges, distances[tuple(edges.T)], radii + _CLEARANCE, hubs)

    axes, inches = _panel(plot, np.vstack([places, number_places]))
    axes.add_collection(LineCollection(list(places[edges]), colors=INK, linewidths=1, zorder=1))
    circle, filled = Path.unit_circle(), sizes > 0
    if len(colours):
        halos = colours[clusters]
        _add_shapes(axes, circle, places, radii + _HALO, facecolors=halos, linewidths=0, zorder=0.5)
    _add_shapes(axes, circle, places, radii, facecolors="white", edgecolors=MUTED, linewidths=0.4)
    values, heights = glyphs.profiles(model, planes)
    for (petal, colour), lengths in zip(glyphs.petals(len(planes)), heights[filled].T, strict=True):
        style = {"facecolors": colour, "rasterized": heights.size > MOST_VECTOR_SHAPES}
        _add_shapes(axes, petal, places[filled], lengths * radii[filled], linewidths=0, **style)
    if len(hubs):
        _draw_numbers(axes, number_places, clusters[hubs], colours, inches)

    left = axes.bbox.width / plot.figure.dpi + _KEY_GAP
    key = plot.figure.panel(left, 0, _KEY_INCHES, _KEY_INCHES)
    # Markers have short names, which then stand round the key as they do in FlowSOM's.
    marks = [as_label(plane.name) for plane in planes]
    are_short = len(marks) <= _DEFAULT_PETALS and max(map(len, marks)) <= 8
    legend = glyphs.draw_petal_key(key, glyphs.petal_names(planes, values), marks * are_short)
    below = 0.35 + legend.get_window_extent().height / plot.figure.dpi
    if hits is not None:
        _draw_size_key(plot, (left, _KEY_INCHES + below + 0.2), hits, inches)
        below += 2 * inches + 0.42
    cluster_legend(key, model, colours, hits, below=below)
    noun = model.unit_noun.lower()
    plot.finish(
        "Minimum spanning tree",
        f"{counted(len(sizes), noun)}, joined by {model.distance.name} distance.",
        f"A petal has no length for the lowest {noun} and reaches the rim for the highest.",
        "" if filled.all() else "An empty ring has no rows.",
        left_out,
    )


def _radii(rows: Array, most: float) -> Array:
    """Area grows with the rows, from a size at which petals can still be read."""
    areas = _LEAST_RADIUS**2 + (1 - _LEAST_RADIUS**2) * rows / max(1, most)
    return np.where(rows > 0, np.sqrt(areas), _EMPTY_RADIUS)


def _layout(edges: Array, lengths: Array, radii: Array, hubs: Array) -> tuple[Array, Array]:
    """The units' places, and a place for a cluster's number beside each hub."""
    gaps = np.minimum(0.3 * lengths / (lengths.sum() / max(1, len(edges)) or 1), 2)
    # Each number is laid out as one more leaf, so that it covers no star.
    leaves = np.column_stack([hubs, len(radii) + np.arange(len(hubs))])
    places = tree_layout(
        np.vstack([edges, leaves]),
        np.append(gaps, np.zeros(len(hubs))),
        np.append(radii, np.full(len(hubs), _NUMBER_RADIUS)),
    )
    return places[: len(radii)], places[len(radii) :]


def _panel(plot: Plot, places: Array) -> tuple[Axes, float]:
    """A panel that holds stars at these places, and the largest star's radius in inches."""
    low, high = places.min(axis=0) - 1.3, places.max(axis=0) + 1.3
    side = (high - low).max()
    inches = min(float(np.clip(10 / side, 0.14, 0.36)), 30 / side)
    axes = plot.figure.panel(0, 0, *(high - low) * inches)
    axes.set(xlim=(low[0], high[0]), ylim=(high[1], low[1]))
    axes.set_axis_off()
    return axes, inches


def _add_shapes(axes: Axes, shape: Path, places: Array, radii: Array, **style: object) -> None:
    shapes = [
        Path(place + radius * np.asarray(shape.vertices), shape.codes)
        for place, radius in zip(places, radii, strict=True)
    ]
    axes.add_collection(PathCollection(shapes, **style), autolim=False)  # type: ignore[arg-type]


def _draw_numbers(
    axes: Axes, places: Array, clusters: Array, colours: Array, inches: float
) -> None:
    """Each on a tag of its cluster's colour, since it may lie beside another cluster too."""
    points = min(11, 72 * inches * _NUMBER_RADIUS)
    for (x, y), cluster in zip(places, clusters, strict=True):
        tag = {"boxstyle": "round,pad=0.2", "facecolor": colours[cluster], "linewidth": 0}
        ink = text_colour(colours[cluster])
        axes.text(x, y, str(cluster), size=points, weight="bold", color=ink, bbox=tag, **CENTRED)


def _draw_size_key(plot: Plot, corner: tuple[float, float], hits: Array, inches: float) -> None:
    """The smallest star and the largest, each with its rows."""
    counts = np.unique([hits[hits > 0].min(), hits.max()])
    radii, step = inches * _radii(counts, hits.max()), 2 * inches + 0.55
    axes = plot.figure.panel(*corner, 2 * step, 2 * inches)
    axes.set(xlim=(0, 2 * step), ylim=(-inches, inches))
    axes.set_axis_off()
    axes.set_title("Rows", size=9, weight="bold", y=1)
    for at, (count, radius) in enumerate(zip(counts, radii, strict=True)):
        ring = Circle((at * step + radius, 0), radius, fill=False, color=MUTED, linewidth=0.6)
        axes.add_patch(ring).set_clip_on(False)
        axes.text(at * step + 2 * radius + 0.06, 0, f"{count:,}", va="center")
