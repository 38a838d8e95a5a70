"""The marks of a projection: rows, a map's net, prototypes and names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.random import RandomStream
from competitive_cli.render.colours import DISTINCT, INK, OTHER, palette_places
from competitive_cli.render.plots.board import MOST_VECTOR_SHAPES
from competitive_cli.render.plots.keys import commonest, named
from competitive_cli.support.arrays import Array

# The colour and the marker of each group that has them.
Styles = Mapping[int, tuple[str, str]]

_MARKERS = "o^sv"
_MOST_THREADED_UNITS = 900
_MOST_NAMES = 60


def styles_for(codes: Array) -> Styles:
    """Colours come round again with another marker. Of very many groups, the rarest get none."""
    most = len(DISTINCT) * len(_MARKERS)
    shown = commonest(np.bincount(codes + 1)[1:], most).tolist()
    return {
        code: (DISTINCT[place % len(DISTINCT)], _MARKERS[place // len(DISTINCT)])
        for code, place in zip(shown, palette_places(shown, most), strict=True)
    }


def mark(colour: str, marker: str = "o", **style: Any) -> Line2D:
    """For a legend."""
    return Line2D([], [], color=colour, marker=marker, linestyle="", **style)


def draw_rows(
    axes: Axes, places: Array, codes: Array, styles: Styles, size: float, hollow: bool
) -> None:
    plain = (OTHER if styles else DISTINCT[4], "o")
    colours, markers = np.transpose([styles.get(code, plain) for code in codes.tolist()])
    # In a fixed shuffle, so that the last class of a sorted file does not cover the others.
    order = RandomStream(0).permutation(len(places))
    for marker in _MARKERS:
        chosen = order[markers[order] == marker]
        own = colours[chosen].tolist()
        paint: dict[str, Any] = {"facecolors": own, "linewidths": 0}
        if hollow:
            paint = {"facecolors": "none", "edgecolors": own, "linewidths": 0.3 + size / 50}
        if own:
            x, y = places[chosen].T
            axes.scatter(x, y, s=size, marker=marker, alpha=0.75, **paint)


def draw_net(axes: Axes, units: Array, lattice: Lattice, threads: bool) -> Line2D:
    """The map's units, with a thread between those that share a side."""
    boldness = float(np.clip(12 / np.sqrt(len(units)), 0.45, 2.5))
    if threads and len(units) <= _MOST_THREADED_UNITS:
        pairs = lattice.neighbours()
        pairs = pairs[(pairs[:, 0] < pairs[:, 1]) & (lattice.squared_distances(*pairs.T) == 1)]
        axes.add_collection(
            LineCollection(list(units[pairs]), colors=INK, linewidths=0.45 * boldness, alpha=0.45)
        )
    x, y = units.T
    dots = axes.scatter(x, y, s=9 * boldness**2, c=INK, marker="D", linewidths=0, zorder=3)
    dots.set_rasterized(len(units) > MOST_VECTOR_SHAPES)
    return mark(INK, "D", markersize=4)


def draw_prototypes(axes: Axes, units: Array, codes: Array, styles: Styles) -> Line2D:
    colours = [styles.get(code, ("white",))[0] for code in codes.tolist()]
    size = float(np.clip(340 / np.sqrt(len(units)), 14, 85))
    x, y = units.T
    axes.scatter(x, y, s=size, c=colours, marker="D", edgecolors=INK, linewidths=1.1, zorder=3)
    return mark(INK, "D", markerfacecolor="white")


def write_names(axes: Axes, places: Sequence[Array], names: Sequence[str]) -> None:
    """Each name at the first corner of its place where it covers no other; else not at all."""
    if len(names) > _MOST_NAMES:
        return
    axes.autoscale_view()
    axes.apply_aspect()
    ground = {"boxstyle": "round,pad=0.12", "facecolor": "white", "alpha": 0.8, "linewidth": 0}
    style: dict[str, Any] = {"textcoords": "offset points", "weight": "bold", "size": 8}
    taken: list[Bbox] = []
    for (x, y), name in zip(places, names, strict=True):
        text = axes.annotate(named(name, 18), (x, y), (0, 0), bbox=ground, zorder=2.5, **style)
        for across, up in ((1, 1), (-1, 1), (1, -1), (-1, -1)):
            text.set(position=(5 * across, 4 * up), ha="left" if across > 0 else "right")
            text.set_verticalalignment("bottom" if up > 0 else "top")
            if not (box := text.get_window_extent()).count_overlaps(taken):
                taken.append(box)
                break
        else:
            text.remove()
