"""Colour scales, colour bars and legends."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgb
from matplotlib.legend import Legend
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import offset_copy

from competitive_cli.render.colours import INK, MUTED, RAMPS
from competitive_cli.support.arrays import Array

_LINE_INCHES = 0.21


def colour_scale(ramp: str, low: float, high: float) -> ScalarMappable:
    if not high - low > 1e-12 * abs(high):
        low, high = low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1)
    colours = LinearSegmentedColormap.from_list(ramp, RAMPS[ramp])
    return ScalarMappable(Normalize(low, high), colours)


def round_ticks(most: int = 7, integer: bool = False) -> MaxNLocator:
    return MaxNLocator(most, integer=integer, steps=[1, 2, 5, 10])


def colour_bar(axes: Axes, scale: ScalarMappable, label: str = "", **ticks: Any) -> Colorbar:
    """Draw `scale` along the longer side of `axes`. `ticks` are those of `round_ticks`."""
    bar = axes.figure.colorbar(
        scale,
        cax=axes,
        orientation="vertical" if axes.bbox.height > axes.bbox.width else "horizontal",
        ticks=round_ticks(**ticks),
        label=label,
    )
    axes.spines["outline"].set_visible(False)
    axes.tick_params(length=2, pad=2, color=MUTED)
    return bar


def text_colour(background: Any) -> str:
    return INK if np.dot(to_rgb(background), (0.299, 0.587, 0.114)) > 0.53 else "white"


def add_legend(
    axes: Axes,
    handles: Sequence[Artist | str],
    labels: Sequence[str],
    title: str = "",
    below: float | None = None,
    **style: Any,
) -> Legend:
    """Beside `axes`, in as many columns as its height asks for; or `below` it by some inches.

    A handle that is a colour is shown as a swatch.
    """
    if below is None:
        lines = max(14, int(axes.bbox.height / axes.figure.dpi / _LINE_INCHES) - 1)
        corner, shift = (1, 1), (0.2, 0.0)
        style.setdefault("ncols", math.ceil(len(labels) / lines))
    else:
        corner, shift = (0, 0), (0.0, -below)
    legend = Legend(
        axes,
        [Patch(facecolor=each, linewidth=0) if isinstance(each, str) else each for each in handles],
        # Matplotlib drops a label that starts with an underscore, so they are set afterwards.
        [" "] * len(labels),
        title=title or None,
        title_fontproperties={"weight": "bold"},
        alignment="left",
        loc="upper left",
        bbox_to_anchor=corner,
        bbox_transform=offset_copy(axes.transAxes, axes.figure, *shift),  # type: ignore[arg-type]
        **style,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)
    axes.add_artist(legend).set_clip_on(False)
    return legend


def commonest(counts: Array, most: int) -> Array:
    """The indices of up to `most` of the largest counts above zero, in rising order."""
    indices = np.argsort(-counts, kind="stable")[:most]
    return np.sort(indices[counts[indices] > 0])
