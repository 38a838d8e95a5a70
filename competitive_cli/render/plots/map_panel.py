"""A panel that shows a map's lattice, and what can be put on its cells."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import AffineDeltaTransform

from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.render import tiling
from competitive_cli.render.colours import EMPTY, INK, MUTED
from competitive_cli.render.plots.labels import CENTRED
from competitive_cli.render.plots.legends import colour_bar, round_ticks, text_colour
from competitive_cli.render.plots.plot import Plot
from competitive_cli.support.arrays import Array

_LEAST_POINTS = 4.5
_MOST_UNITS_WITH_VALUES = 25
# SVG and PDF hold more shapes than this as an image.
MOST_VECTOR_SHAPES = 20_000


class MapPanel:
    """The map, with its longer side `inches` long: by default, as suits its number of units.

    A `small` one is one of many. It has no axes, and only a thin white line between clusters.
    """

    def __init__(
        self,
        plot: Plot,
        inches: float | None = None,
        corner: tuple[float, float] = (0, 0),
        small: bool = False,
    ) -> None:
        self.codebook = codebook = plot.clusterer.codebook
        assert codebook.lattice
        self.figure, self.lattice, self.small = plot.figure, codebook.lattice, small
        self.clusters = codebook.merged.clusters if codebook.merged else None
        self.centres = self.lattice.positions()
        low, high = tiling.extent(self.lattice)
        side = (high - low).max()
        self.cell_inches = (inches or np.clip(2.6 + 0.75 * side**0.5 + 0.02 * side, 4, 10)) / side
        self.width, self.height = (high - low) * self.cell_inches
        self.rasterized = self.lattice.units > MOST_VECTOR_SHAPES
        self.axes = self.figure.panel(*corner, self.width, self.height)
        self.axes.set(xlim=(low[0], high[0]), ylim=(high[1], low[1]), frame_on=False)
        if small:
            self.axes.set_axis_off()
        else:
            self._number_sides()
        if self.clusters is not None:
            self._draw_borders(self.clusters)

    def _number_sides(self) -> None:
        """The x and y that reports and `predict` give to units."""
        width, height = self.lattice.width, self.lattice.height
        columns, rows = _ticks(width, self.width), _ticks(height, self.height)
        self.axes.set_xticks(self.centres[columns, 0], map(str, columns))
        self.axes.set_yticks(self.centres[rows * width, 1], map(str, rows))
        self.axes.xaxis.tick_top()
        self.axes.tick_params(length=0, labelsize=7.5, labelcolor=MUTED)

    def _draw_borders(self, clusters: Array) -> None:
        sides = tiling.borders(self.lattice, clusters)
        path = Path(sides.reshape(-1, 2), np.tile([Path.MOVETO, Path.LINETO], len(sides)))
        points = min(1.6, 9 * self.cell_inches + 0.15)
        strokes = [("white", 2.2 * points), (INK, points)]
        for colour, width in [("white", points + 0.1)] if self.small else strokes:
            lines = PathPatch(path, fill=False, edgecolor=colour, linewidth=width, capstyle="round")
            self.axes.add_artist(lines).set(clip_on=False, in_layout=False, zorder=2)

    def fill(self, colours: Any, units: Any = slice(None)) -> None:
        cells = [Path([*tiling.outline(self.lattice), (0, 0)], closed=True)]
        gaps = self.cell_inches > 0.17 and (self.clusters is None or not self.small)
        # Without a gap, an edge in the cell's own colour hides the seams of antialiasing.
        edges = {"edgecolors": "white" if gaps else "face", "linewidths": 0.6 if gaps else 0.2}
        self.add_shapes(cells, units, facecolors=colours, **edges)

    def shade(
        self, values: Array, scale: ScalarMappable, label: Callable[[float], str] | None
    ) -> None:
        """Colour every cell by its value, and on a map of few units write it there too."""
        known = np.flatnonzero(~np.isnan(values))
        colours = scale.to_rgba(values[known])
        self.fill_some(colours, known)
        if label and len(values) <= _MOST_UNITS_WITH_VALUES:
            self.write(known, list(map(label, values[known])), colours)

    def fill_some(self, colours: Array, units: Array) -> None:
        """The other cells are left as empty."""
        every = np.tile(to_rgba(EMPTY), (self.lattice.units, 1))
        every[units] = colours
        self.fill(every)

    def add_shapes(self, shapes: Sequence[Path], units: Any = slice(None), **style: Any) -> None:
        """Shapes that are given about a cell's centre, in cell widths, on the cells of `units`."""
        collection = PathCollection(
            shapes,
            offsets=self.centres[units],
            offset_transform=self.axes.transData,
            transform=AffineDeltaTransform(self.axes.transData),  # type: ignore[arg-type]
            rasterized=self.rasterized or len(shapes) > MOST_VECTOR_SHAPES,
            clip_on=False,
            in_layout=False,
            **style,
        )
        self.axes.add_collection(collection, autolim=False)

    def write(self, units: Array, texts: Sequence[str], colours: Array) -> bool:
        """Write on cells that have these colours, if the texts would be large enough to read."""
        letters = max(map(len, texts), default=1)
        fitting = 72 * self.cell_inches * min(0.55, 1.25 / letters)
        points = min(fitting, 12, 5 * max(self.width, self.height))
        if points < _LEAST_POINTS:
            return False
        for (x, y), text, colour in zip(self.centres[units], texts, colours, strict=True):
            self.axes.text(x, y, text, size=points, color=text_colour(colour), **CENTRED)
        return True

    def number_clusters(self) -> None:
        if self.clusters is None:
            return
        disc = {"boxstyle": "circle,pad=0.25", "facecolor": "white", "edgecolor": INK, "lw": 0.8}
        for unit in tiling.label_units(self.lattice, self.clusters):
            x, y = self.centres[unit]
            self.axes.text(x, y, str(self.clusters[unit]), weight="bold", bbox=disc, **CENTRED)

    def add_colour_bar(self, scale: ScalarMappable, label: str, integer: bool = False) -> None:
        """Beside the map, or under one that is too flat for that."""
        if self.height > 2.6:
            axes = self.figure.panel(self.width + 0.22, 0.05, 0.15, min(4, self.height - 0.1))
        else:
            axes = self.figure.panel(0, self.height + 0.2, 3.5, 0.13)
        colour_bar(axes, scale, label, integer=integer)

    @property
    def note(self) -> str:
        note = f"{self.lattice.width} × {self.lattice.height} map"
        note += ", a torus: opposite edges are joined." if self.lattice.toroidal else "."
        if self.codebook.merged and len(self.codebook.centres) > 1:
            note += f" Lines part its {len(self.codebook.centres)} clusters."
        return note


def links(lattice: Lattice) -> Array:
    """Each pair of units that share a side, once: [pair][2]."""
    pairs = lattice.neighbours()
    return pairs[(pairs[:, 0] < pairs[:, 1]) & (lattice.squared_distances(*pairs.T) == 1)]


def _ticks(count: int, inches: float) -> Array:
    locator = round_ticks(max(1, int(inches / 0.3)), integer=True)
    ticks = np.unique(np.asarray(locator.tick_values(0, max(1, count - 1)), int))
    return ticks[(ticks >= 0) & (ticks < count)]
