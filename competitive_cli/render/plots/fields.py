"""`fields`: each unit as its field or its curve, in its place on the lattice."""

from __future__ import annotations

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import CenteredNorm

from competitive_cli.data.field import LATITUDE, LONGITUDE, Axis, Field
from competitive_cli.render.colours import DISTINCT, MUTED, OTHER, category_colours
from competitive_cli.render.plots.labels import as_label, label_within, share_label
from competitive_cli.render.plots.legends import colour_bar, colour_scale, round_ticks
from competitive_cli.render.plots.plot import Plot
from competitive_cli.support.arrays import Array

MOST_UNITS = 400
_PAGE_INCHES, _PANEL_INCHES = 9.0, (1.0, 3.2)
_GAP, _TITLE_INCHES = 0.12, 0.3
_CURVE_ASPECT, _ASPECTS = 0.65, (0.3, 2.0)
# Values are anomalies if they reach at least this part as far on one side of 0 as on the other.
_LEAST_OTHER_SIDE = 0.15
_MOST_COLOURED_CLUSTERS = 16
_MOST_NAMES = 8


def draw_fields(plot: Plot) -> None:
    field, values = plot.model.roles.field, plot.model.fields
    assert field and values is not None
    shares = _shares(plot)
    mean = np.average(values, axis=0, weights=shares)
    if plot.options.anomalies:
        values, mean = values - mean, 0 * mean
    quantity = field.variable + f" ({field.unit})" * bool(field.unit)
    quantity = (as_label(quantity) + ", less the mean" * plot.options.anomalies).strip(", ")
    if len(field.axes) == 1:
        notes = _draw_curves(plot, field, values, mean, shares, quantity)
    else:
        notes = _draw_grids(plot, field, values, shares, quantity)
    what = "curves" if len(field.axes) == 1 else "fields"
    shared = "Over each unit is its share of the rows." if shares is not None else ""
    title = f"Units as {'anomalies' if plot.options.anomalies else what}"
    plot.finish(title, notes, shared)


def _shares(plot: Plot) -> Array | None:
    """Of the rows that were given or else, where the model counts them by unit, of training's."""
    hits, summary = plot.hits(), plot.model.row_summary
    if hits is None and summary and not plot.clusterer.codebook.merged and summary.groups.any():
        hits = summary.groups
    return None if hits is None else hits / hits.sum()


def _panels(plot: Plot, aspect: float, shares: Array | None) -> tuple[list[Axes], Axes, float]:
    """A titled panel for each unit; the one at the bottom left; and the right edge of them all."""
    model, units = plot.clusterer, np.arange(len(plot.model.weights))
    across = model.lattice.width if model.lattice else math.ceil(math.sqrt(len(units) * aspect))
    rows, columns = np.divmod(units, across)
    places = model.lattice.positions()[:, 0] if model.lattice else columns
    places = places - places.min()
    width = float(np.clip(_PAGE_INCHES / max(across, (rows[-1] + 1) * aspect), *_PANEL_INCHES))
    clusters, merged = model.codebook.clusters_of(units), model.codebook.merged
    colours = category_colours(len(model.codebook.centres))

    panels = []
    for unit, cluster in enumerate(clusters.tolist()):
        left, top = places[unit] * (width + _GAP), rows[unit] * (width * aspect + _TITLE_INCHES)
        axes = plot.figure.panel(left, top, width, width * aspect)
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set_visible(True)
        if merged and len(colours) <= _MOST_COLOURED_CLUSTERS:
            axes.spines[:].set(color=colours[cluster], linewidth=2)
        name = f"Cluster {model.title(cluster)}" if merged else model.title(unit)
        axes.set_title(label_within(name, width - 0.42, size=8), size=8, y=1, pad=4)
        if shares is not None:
            axes.set_title(share_label(shares[unit]), loc="right", size=8, y=1, pad=4, color=MUTED)
        panels.append(axes)
    return panels, panels[rows[-1] * across], places.max() * (width + _GAP) + width


def _places(axis: Axis) -> Array:
    """Where its cells lie along an axis. Longitudes may cross from 359 to 0."""
    if not axis.values or isinstance(axis.values[0], str):
        return np.arange(axis.size)
    places = np.array(axis.values, float)
    return np.unwrap(places, period=360) if axis.name == LONGITUDE and axis.size > 2 else places


def _number_sides(key: Axes, across: str, up: str) -> None:
    """The panels are alike, so one has the axes of all."""
    for side in key.xaxis, key.yaxis:
        side.set_major_locator(round_ticks(4))
    key.tick_params(labelsize=7.5, length=2, pad=2)
    key.set(xlabel=as_label(across), ylabel=as_label(up, 60))


def _draw_curves(
    plot: Plot, field: Field, values: Array, mean: Array, shares: Array | None, quantity: str
) -> str:
    [axis] = field.axes
    places = _places(axis)
    order = np.argsort(places, kind="stable")
    panels, key, _ = _panels(plot, _CURVE_ASPECT, shares)
    ends = [[places.min(), np.nanmin(values)], [places.max(), np.nanmax(values)]]
    for axes, curve in zip(panels, values, strict=True):
        axes.plot(places[order], mean[order], color=OTHER, linewidth=0.9)
        axes.plot(places[order], curve[order], color=DISTINCT[0], linewidth=1.2)
        axes.update_datalim(ends)
        axes.margins(0, 0.06)
    _number_sides(key, axis.name, quantity)
    if places.dtype.kind == "i":
        names, step = field.columns or axis.labels, math.ceil(axis.size / _MOST_NAMES)
        key.set_xticks(places[::step], [as_label(name, 16) for name in names[::step]], rotation=90)
    return "All on one scale, with the mean in grey."


def _draw_grids(
    plot: Plot, field: Field, values: Array, shares: Array | None, quantity: str
) -> str:
    # The last two are drawn, with latitude up and longitude across however they are stored.
    order = field.map_order
    *others, up, across = (field.axes[at] for at in order)
    values = values.transpose(0, *(at + 1 for at in order))
    layers = values.reshape(len(values), -1, up.size, across.size)
    layer = int(np.isfinite(layers[0]).any(axis=(1, 2)).argmax())
    x, y = _places(across), _places(up)
    values = layers[:, layer][:, np.argsort(y)][:, :, np.argsort(x)]

    aspect = len(y) / len(x)
    if (up.name, across.name) == (LATITUDE, LONGITUDE) and up.values and across.values:
        aspect = np.ptp(_edges(y)) / np.ptp(_edges(x)) / math.cos(math.radians(y.mean()))
    panels, key, right = _panels(plot, float(np.clip(aspect, *_ASPECTS)), shares)
    scale = _scale(values)
    for axes, cells in zip(panels, values, strict=True):
        axes.pcolormesh(
            _edges(x), _edges(y), cells, cmap=scale.cmap, rasterized=True, clim=scale.get_clim()
        )
        # A bare array is shown as a picture is. The grids of models start in the south.
        axes.yaxis.set_inverted(not (up.values or field.variable))
    _number_sides(key, across.name, up.name)
    colour_bar(plot.figure.panel(right + 0.2, 0, 0.14, 2.2), scale, quantity)

    places = np.unravel_index(layer, [each.size for each in others])
    at = ", ".join(f"{each.name} {each.labels[n]}" for each, n in zip(others, places, strict=True))
    note = "All on one colour scale" + f", at {as_label(at, 80)}" * bool(at) + "."
    return note + " Blank cells are masked." * bool(np.isnan(values).any())


def _edges(places: Array) -> Array:
    """Halfway between cells, in rising order."""
    places = np.sort(places).astype(float)
    if len(places) == 1:
        return places + np.array([-0.5, 0.5])
    beyond = np.pad(places, 1, "reflect", reflect_type="odd")
    return (beyond[1:] + beyond[:-1]) / 2


def _scale(values: Array) -> ScalarMappable:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    if min(-low, high) > _LEAST_OTHER_SIDE * max(-low, high):
        # Its middle is grey, so that 0 does not pass for a masked cell.
        return ScalarMappable(CenteredNorm(halfrange=max(-low, high)), "coolwarm")
    return colour_scale("value", low, high)
