"""`components`: a small map for each attribute."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.colors import FuncNorm, to_rgba_array
from matplotlib.ticker import FuncFormatter, PercentFormatter

from competitive_cli.analysis.planes import Plane
from competitive_cli.data.transforms import Transform, transformed, untransformed
from competitive_cli.model.base import Model
from competitive_cli.render import tiling
from competitive_cli.render.colours import DISTINCT, OTHER
from competitive_cli.render.plots.labels import label_within, text_inches, value_label
from competitive_cli.render.plots.legends import add_legend, colour_bar, colour_scale, commonest
from competitive_cli.render.plots.map_panel import MOST_VECTOR_SHAPES, MapPanel
from competitive_cli.render.plots.plot import Plot
from competitive_cli.support.arrays import Array

_DEFAULT_PLANES = 36
_LEAST_SLOT_INCHES = 1.7
_GAP = 0.35
_COLOUR_BAR_INCHES = 0.42
_LEGEND_LINE_INCHES = 0.155


def draw_components(plot: Plot) -> None:
    model = plot.model
    assert model.lattice
    planes, left_out = plot.planes(_DEFAULT_PLANES)
    low, high = tiling.extent(model.lattice)
    inches = float(np.clip(7.4 / math.sqrt(len(planes)), _LEAST_SLOT_INCHES, 5))
    width, height = (high - low) * inches / (high - low).max()
    slot = max(width, _LEAST_SLOT_INCHES)
    columns = math.ceil(math.sqrt(1.1 * len(planes) * (height + 0.8) / (slot + _GAP)))
    columns = math.ceil(len(planes) / math.ceil(len(planes) / columns))
    top = 0.0
    for first in range(0, len(planes), columns):
        legend_heights = []
        for column, plane in enumerate(planes[first : first + columns]):
            left = column * (slot + _GAP)
            panel = MapPanel(plot, inches, (left, top), small=True)
            panel.rasterized = model.lattice.units * len(planes) > MOST_VECTOR_SHAPES
            title = label_within(plane.name, slot + _GAP / 2, size=9, weight="bold")
            panel.axes.set_title(title, size=9, weight="bold", y=1, pad=4)
            if plane.kind == "labels":
                legend_heights.append(_draw_labels(panel, plane, model, slot))
            else:
                bar_axes = plot.figure.panel(left, top + height + 0.07, slot, 0.09)
                _draw_numbers(panel, plane, model, slot, bar_axes)
                legend_heights.append(_COLOUR_BAR_INCHES)
        top += height + max(legend_heights) + 0.3
    any_log = any(plane.transform(model) is not None for plane in planes)
    log_note = "Long tails are coloured on a log scale." if any_log else ""
    plot.finish("Component planes", panel.note, plot.values_note(planes), log_note, left_out)


def value_scale(plane: Plane, model: Model) -> ScalarMappable:
    """The colours of a plane's values, on the scale that training saw."""
    values = plane.values(model)[:, 0]
    # A rate, such as of churn, may stay far below 1.
    ends = np.nan_to_num([np.fmin.reduce(values), np.fmax.reduce(values)])
    is_whole = plane.kind == "share" and plane.of_rows is None
    scale = colour_scale("value", *((0, 1) if is_whole else ends))
    if (transform := plane.transform(model)) is not None:
        scale.norm = _log_norm(transform, *scale.get_clim())
    return scale


def _draw_numbers(
    panel: MapPanel, plane: Plane, model: Model, width: float, bar_axes: Axes
) -> None:
    scale = value_scale(plane, model)
    panel.shade(plane.values(model)[:, 0], scale, partial(value_label, plane))
    value_bar(bar_axes, scale, plane, width)


def value_bar(bar_axes: Axes, scale: ScalarMappable, plane: Plane, width: float) -> Colorbar:
    """The colour bar of `value_scale`, `width` inches long."""
    bar = colour_bar(bar_axes, scale, most=max(4, int(width * 2)))
    if isinstance(scale.norm, FuncNorm):
        bar.set_ticks(_log_ticks(scale.norm))
        bar.minorticks_off()
    ticks = [tick for tick in bar.get_ticks() if scale.norm.vmin <= tick <= scale.norm.vmax]
    formatter = _tick_formatter(ticks)
    # Long numbers would run into each other.
    if sum(len(formatter(tick)) + 2 for tick in ticks) > 15 * width:
        bar.set_ticks([ticks[0], ticks[-1]])
    bar.formatter = PercentFormatter(1) if plane.kind == "share" else formatter
    bar_axes.tick_params(labelsize=7.5)
    return bar


def _log_norm(transform: Array, low: float, high: float) -> FuncNorm:
    unclipped = np.array([Transform(*transform[0])._replace(low=-np.inf, high=np.inf)])

    def elementwise(change: Callable[[Array, Array], Array]) -> Callable[[Array], Array]:
        return lambda values: change(np.asarray(values)[..., None], unclipped)[..., 0]

    return FuncNorm((elementwise(transformed), elementwise(untransformed)), low, high)


def _log_ticks(norm: FuncNorm) -> list[float]:
    """Three values along the bar, each with as few digits as keep it near its place."""
    ticks = []
    for place in 0.08, 0.5, 0.92:
        value = float(norm.inverse(np.array([place]))[0])
        rounded = [0.0, *(float(f"{value:.{digits}g}") for digits in range(1, 18))]
        ticks.append(next(tick for tick in rounded if abs(norm(tick) - place) <= 0.081))
    return ticks


def _tick_formatter(ticks: list[float]) -> FuncFormatter:
    """Numbers in full: Matplotlib's shared offset would lie over the next plane."""
    size, step = max(map(abs, ticks)), min(np.diff(ticks), default=0)
    digits = 2 + math.ceil(math.log10(size / step)) if size and step else 3

    def label(tick: float, _position: int | None) -> str:
        rounded = float(f"{tick:.{digits}g}") if abs(tick) > 1e-9 * step else 0
        return f"{rounded:,.15g}" if 1e-4 <= size < 1e10 else f"{rounded:.{digits}g}"

    return FuncFormatter(label)


def _draw_labels(panel: MapPanel, plane: Plane, model: Model, width: float) -> float:
    """Colour each unit by its likeliest label, and return the height of the legend in inches."""
    shares = plane.values(model)
    known = np.flatnonzero(~np.isnan(shares[:, 0]))
    codes = shares[known].argmax(axis=1)
    units_with = np.bincount(codes, minlength=len(plane.labels))
    kept = commonest(units_with, len(DISTINCT))
    colours = np.full(len(plane.labels), OTHER)
    colours[kept] = DISTINCT[: len(kept)]
    panel.fill_some(to_rgba_array(colours.tolist())[codes], known)
    names = [label_within(plane.labels[code], width, size=7.5) for code in kept]
    if np.count_nonzero(units_with) > len(kept):
        names.append("others")
    widest = max(text_inches(name, size=7.5) for name in names)
    ncols = max(1, int((width + _GAP) / (widest + 0.32)))
    swatches = [*DISTINCT, OTHER][: len(names)]
    add_legend(panel.axes, swatches, names, below=0.07, ncols=ncols, fontsize=7.5, labelspacing=0.3)
    return 0.1 + _LEGEND_LINE_INCHES * math.ceil(len(names) / ncols)
