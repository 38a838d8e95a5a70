"""Colouring units by their cluster or by one attribute, and the key to either."""

from __future__ import annotations

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgba_array

from competitive_cli.model.clusterer import Clusterer
from competitive_cli.render.colours import category_colours
from competitive_cli.render.plots.components import value_bar, value_scale
from competitive_cli.render.plots.labels import as_label, share_label
from competitive_cli.render.plots.legends import add_legend
from competitive_cli.render.plots.plot import Plot
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError

_MOST_COLOURED_CLUSTERS = 100
_MOST_LINES_BELOW = 14


def cluster_colours(model: Clusterer) -> list[str]:
    """None for a map whose units were not merged, nor for very many clusters."""
    count = len(model.codebook.centres)
    is_plain = model.lattice and not model.codebook.merged
    return [] if is_plain or count > _MOST_COLOURED_CLUSTERS else category_colours(count)


def tinted(colours: list[str], strength: float) -> Array:
    """Paler, as a background."""
    return 1 - strength * (1 - to_rgba_array(colours))


def cluster_legend(
    axes: Axes, model: Clusterer, colours: Array, hits: Array | None, below: float | None = None
) -> None:
    """Each cluster's colour and name, and its share of the rows if the units' `hits` are known."""
    if not len(colours):
        return
    names = [as_label(model.title(at)) for at in range(len(colours))]
    if hits is not None:
        shares = model.codebook.by_cluster(hits) / hits.sum()
        names = [
            f"{name} ({share_label(share)})" for name, share in zip(names, shares, strict=True)
        ]
    style = {} if below is None else {"ncols": max(2, math.ceil(len(names) / _MOST_LINES_BELOW))}
    add_legend(axes, list(map(to_hex, colours)), names, "Cluster", below, **style)


def colour_units(plot: Plot, axes: Axes, hits: Array | None, strength: float = 1) -> Array | None:
    """Each unit's colour, by --attribute or else by cluster, with a key beside `axes`.

    The colours of clusters are tinted to this `strength`.
    """
    model = plot.clusterer
    if not plot.options.attribute:
        colours = tinted(cluster_colours(model), strength)
        cluster_legend(axes, model, colours, hits)
        clusters = model.codebook.clusters_of(np.arange(len(model.weights)))
        return colours[clusters] if len(colours) else None
    plane, *others = plot.planes(2, by_label=True)[0]
    if others:
        message = f"--kind {plot.options.kind} is coloured by one number, label or word"
        raise InputError(f"{message}; give one, as in --attribute {plane.name!r}")
    width, height = np.divide(axes.bbox.size, plot.figure.dpi)
    length = float(np.clip(height - 0.1, 1.7, 4))
    bar_axes = plot.figure.panel(width + 0.22, 0.05, 0.15, length)
    scale = value_scale(plane, model)
    value_bar(bar_axes, scale, plane, length).set_label(as_label(plane.name))
    return scale.to_rgba(plane.values(model)[:, 0])
