"""A table whose cells are coloured."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar

from competitive_cli.render.plots.keys import CENTRED, colour_bar, ink_on, named
from competitive_cli.render.plots.picture import Picture
from competitive_cli.support.arrays import Array

_LETTER_INCHES = 0.072
_MOST_WRITTEN_CELLS = 2500


def heat_table(
    picture: Picture,
    values: Array,
    scale: ScalarMappable,
    texts: Sequence[Sequence[str]],
    row_names: Sequence[str],
    column_names: Sequence[str],
    square: bool = False,
) -> tuple[Axes, Colorbar]:
    """`values` and `texts` are [row][column]; a cell whose value is NaN is left pale."""
    rows, columns = values.shape
    written = values.size <= _MOST_WRITTEN_CELLS
    letters = max(len(text) for line in texts for text in line) if written else 1
    across = max(0.12 + _LETTER_INCHES * letters, min(1.15, 4 / columns))
    down = across if square else float(np.clip(3 / rows, 0.21, 0.45))
    axes = picture.panel(0, 0, across * columns, down * rows)
    colours = scale.to_rgba(values)
    colours[np.isnan(values)] = (0.97, 0.975, 0.98, 1)
    axes.pcolormesh(colours, edgecolors="white", linewidth=0.6, antialiased=True)
    axes.set(xlim=(0, columns), ylim=(rows, 0), frame_on=False)
    points = 8 if columns > 8 else 9
    for row, column in np.ndindex(values.shape if written else (0, 0)):
        if text := texts[row][column]:
            ink = ink_on(colours[row, column])
            axes.text(column + 0.5, row + 0.5, text, color=ink, size=points, **CENTRED)
    heads = list(map(named, column_names))
    slanted = max(map(len, heads)) * _LETTER_INCHES > across - 0.06
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.xaxis.labelpad = axes.yaxis.labelpad = 8
    axes.set_xticks(np.arange(columns) + 0.5, heads)
    for head in axes.get_xticklabels() if slanted else ():
        head.set(rotation=45, ha="left", rotation_mode="anchor")
    axes.set_yticks(np.arange(rows) + 0.5, map(named, row_names))
    axes.tick_params(length=0)
    bar = picture.panel(
        across * columns + 0.2, 0.05, 0.15, float(np.clip(down * rows - 0.1, 1.7, 4))
    )
    return axes, colour_bar(bar, scale, "")
