"""Scales, legends and labels."""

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
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.patches import Patch
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import offset_copy

from competitive_cli.analysis.planes import Plane
from competitive_cli.render.colours import INK, MUTED, RAMPS
from competitive_cli.render.text import shortened
from competitive_cli.support.arrays import Array

MOST_LETTERS = 32
# For text in the middle of a cell.
CENTRED: dict[str, Any] = {"ha": "center", "va": "center_baseline", "in_layout": False}
_LINE_INCHES = 0.21


def named(text: str, most: int = MOST_LETTERS) -> str:
    """A file's text as a label: short, on one line, and with nothing that SVG cannot hold."""
    return "".join(letter if letter.isprintable() else " " for letter in shortened(text, most))


def inches_of(text: str, **font: Any) -> float:
    return text_to_path.get_text_width_height_descent(text, FontProperties(**font), False)[0] / 72


def fitted(text: str, inches: float, **font: Any) -> str:
    """`text` as a label that is no wider than `inches`."""
    labels = (named(text, most) for most in range(min(len(text), 3 * MOST_LETTERS), 0, -2))
    return next((label for label in labels if inches_of(label, **font) <= inches), "…")


def brief(number: float) -> str:
    return f"{number:,.0f}" if 100 <= abs(number) < 1e9 else f"{number + 0:.3g}"


def spelt(plane: Plane, value: float) -> str:
    if plane.kind == "share":
        return f"{min(1, max(0, value)):.0%}"
    return brief(round(value, 3) if plane.kind == "word" else value)


def colour_scale(ramp: str, low: float, high: float) -> ScalarMappable:
    if not high - low > 1e-12 * abs(high):
        low, high = low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1)
    colours = LinearSegmentedColormap.from_list(ramp, RAMPS[ramp])
    return ScalarMappable(Normalize(low, high), colours)


def colour_bar(bar: Axes, scale: ScalarMappable, label: str, **ticks: Any) -> Colorbar:
    """Draw `scale` along the longer side of `bar`. `ticks` are those of `MaxNLocator`."""
    upright = bar.bbox.height > bar.bbox.width
    drawn = bar.figure.colorbar(
        scale,
        cax=bar,
        orientation="vertical" if upright else "horizontal",
        ticks=MaxNLocator(**{"nbins": 7, "steps": [1, 2, 5, 10], **ticks}),
        label=label,
    )
    bar.spines["outline"].set_visible(False)
    bar.tick_params(length=2, pad=2, color=MUTED)
    return drawn


def ink_on(colour: Any) -> str:
    return INK if np.dot(to_rgb(colour), (0.299, 0.587, 0.114)) > 0.53 else "white"


def swatches(colours: Sequence[Any]) -> list[Artist]:
    return [Patch(facecolor=colour, linewidth=0) for colour in colours]


def legend(
    axes: Axes,
    handles: Sequence[Artist],
    labels: Sequence[str],
    title: str = "",
    below: float | None = None,
    **style: Any,
) -> Legend:
    """Beside `axes`, in as many columns as its height asks for; or `below` it by some inches."""
    if below is None:
        lines = max(14, int(axes.bbox.height / axes.figure.dpi / _LINE_INCHES) - 1)
        corner, shift = (1, 1), (0.2, 0.0)
        style.setdefault("ncols", math.ceil(len(labels) / lines))
    else:
        corner, shift = (0, 0), (0.0, -below)
    key = Legend(
        axes,
        handles,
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
    for text, label in zip(key.get_texts(), labels, strict=True):
        text.set_text(label)
    axes.add_artist(key).set_clip_on(False)
    return key


def commonest(weights: Array, most: int) -> Array:
    """The places of up to `most` of the largest weights above zero, in rising order."""
    places = np.argsort(-weights, kind="stable")[:most]
    return np.sort(places[weights[places] > 0])
