"""A panel that shows a map's lattice, and what can be put on its cells."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PathCollection
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import AffineDeltaTransform

from competitive_cli.core.clusterer.codebook import Codebook
from competitive_cli.render import tiling
from competitive_cli.render.colours import INK, MUTED
from competitive_cli.render.plots.keys import CENTRED, colour_bar, ink_on
from competitive_cli.render.plots.picture import Picture
from competitive_cli.support.arrays import Array

_LEAST_POINTS = 4.5
_MOST_UNITS_WITH_VALUES = 25
# SVG and PDF hold more shapes than this as an image.
MOST_VECTOR_SHAPES = 20_000


class Board:
    """The map, with its longer side `inches` long: by default, as suits its number of units.

    A `quiet` board is one of many, and has only a thin white line between clusters.
    """

    def __init__(
        self,
        picture: Picture,
        codebook: Codebook,
        inches: float | None = None,
        corner: tuple[float, float] = (0, 0),
        quiet: bool = False,
    ) -> None:
        assert codebook.lattice
        self.picture, self.lattice, self.clusters = (
            picture,
            codebook.lattice,
            codebook.merged.clusters if codebook.merged else None,
        )
        self.quiet = quiet
        self.centres = self.lattice.positions()
        low, high = tiling.extent(self.lattice)
        side = (high - low).max()
        self.cell_inches = (inches or np.clip(2.6 + 0.75 * side**0.5 + 0.02 * side, 4, 10)) / side
        self.width, self.height = (high - low) * self.cell_inches
        self.axes = picture.panel(*corner, self.width, self.height)
        self.axes.set(xlim=(low[0], high[0]), ylim=(high[1], low[1]), xticks=[], yticks=[])
        self.axes.set_frame_on(False)
        self.rasterized = self.lattice.units > MOST_VECTOR_SHAPES

    def number_sides(self) -> None:
        """The x and y that reports and `predict` give to units."""
        width, height = self.lattice.width, self.lattice.height
        columns, rows = _marks(width, self.width), _marks(height, self.height)
        self.axes.set_xticks(self.centres[columns, 0], map(str, columns))
        self.axes.set_yticks(self.centres[rows * width, 1], map(str, rows))
        self.axes.xaxis.tick_top()
        self.axes.tick_params(length=0, labelsize=7.5, labelcolor=MUTED)

    def fill(self, colours: Any, units: Any = slice(None)) -> None:
        cells = [Path([*tiling.outline(self.lattice), (0, 0)], closed=True)]
        gaps = self.cell_inches > 0.17 and (self.clusters is None or not self.quiet)
        # Without a gap, an edge in the cell's own colour hides the seams of antialiasing.
        edges = {"edgecolors": "white" if gaps else "face", "linewidths": 0.6 if gaps else 0.2}
        self.put(cells, units, facecolors=colours, **edges)

    def shade(
        self, values: Array, scale: ScalarMappable, spell: Callable[[float], str] | None
    ) -> None:
        """Colour every cell by its value, and on a map of few units write it there too."""
        colours = scale.to_rgba(values)
        self.fill(colours)
        if spell and len(values) <= _MOST_UNITS_WITH_VALUES:
            self.write(np.arange(len(values)), list(map(spell, values)), list(colours))

    def put(self, shapes: Sequence[Path], units: Any, **style: Any) -> None:
        """Shapes that are given about a cell's centre, in cell widths, on the cells of `units`."""
        if len(shapes):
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

    def write(self, units: Array, texts: Sequence[str], grounds: Sequence[Any]) -> bool:
        """Write on cells that have these colours, if the texts would be large enough to read."""
        letters = max(map(len, texts), default=1)
        points = min(
            12, 5 * max(self.width, self.height), 72 * self.cell_inches * min(0.55, 1.25 / letters)
        )
        if points < _LEAST_POINTS:
            return False
        for (x, y), text, ground in zip(self.centres[units], texts, grounds, strict=True):
            self.axes.text(x, y, text, size=points, color=ink_on(ground), **CENTRED)
        return True

    def draw_borders(self) -> None:
        """Lines between the clusters, if the units were merged."""
        if self.clusters is None:
            return
        sides = tiling.borders(self.lattice, self.clusters)
        path = Path(sides.reshape(-1, 2), np.tile([Path.MOVETO, Path.LINETO], len(sides)))
        points = min(1.6, 9 * self.cell_inches + 0.15)
        strokes = [("white", 2.2 * points), (INK, points)]
        for colour, width in [("white", points + 0.1)] if self.quiet else strokes:
            lines = PathPatch(path, fill=False, edgecolor=colour, linewidth=width, capstyle="round")
            self.axes.add_artist(lines).set(clip_on=False, in_layout=False, zorder=2)

    def number_clusters(self) -> None:
        if self.clusters is None:
            return
        disc = {"boxstyle": "circle,pad=0.25", "facecolor": "white", "edgecolor": INK, "lw": 0.8}
        for unit in tiling.label_units(self.lattice, self.clusters):
            x, y = self.centres[unit]
            self.axes.text(x, y, str(self.clusters[unit]), weight="bold", bbox=disc, **CENTRED)

    def add_scale(self, scale: ScalarMappable, label: str, **ticks: Any) -> None:
        """Beside the map, or under one that is too flat for that."""
        if self.height > 2.6:
            bar = self.picture.panel(self.width + 0.22, 0.05, 0.15, min(4, self.height - 0.1))
        else:
            bar = self.picture.panel(0, self.height + 0.2, 3.5, 0.13)
        colour_bar(bar, scale, label, **ticks)


def _marks(count: int, inches: float) -> Array:
    locator = MaxNLocator(max(1, int(inches / 0.3)), integer=True, steps=[1, 2, 5, 10])
    marks = np.unique(np.asarray(locator.tick_values(0, max(1, count - 1)), int))
    return marks[(marks >= 0) & (marks < count)]
