"""`labels`: the names of each unit's rows, on the map or in a list."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np
from matplotlib.colors import to_rgba_array

from competitive_cli.analysis.units import count_units
from competitive_cli.render import tiling
from competitive_cli.render.colours import EMPTY, RAMPS, RULE
from competitive_cli.render.plots.labels import as_label, text_inches
from competitive_cli.render.plots.legends import text_colour
from competitive_cli.render.plots.map_panel import MapPanel
from competitive_cli.render.plots.plot import Plot
from competitive_cli.render.plots.unit_colours import colour_units
from competitive_cli.render.sections import counted
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError

MOST_SIDE, MOST_LISTS = 50, 100
_DEFAULT_ON_MAP = (8, 3)  # names in a unit, for a small table and for a large one
_MOST_SMALL_ROWS = 1000
_DEFAULT_IN_LIST = 40
_MOST_NAMES = 2500
_MOST_LETTERS = 20
_POINTS, _LEAST_POINTS, _LINE_INCHES = 8, 4.5, 0.135
_LIST_INCHES = 6.5
_MOST_MAP_INCHES = 40


def draw_on_map(plot: Plot) -> None:
    lattice = plot.model.lattice
    assert lattice
    hits, names, notes = _names_by_unit(plot, _DEFAULT_ON_MAP[len(plot.table) > _MOST_SMALL_ROWS])
    cell, lines = _fitted(names, hits, lattice.hexagonal)
    side = np.ptp(tiling.extent(lattice), axis=0).max()
    inches = float(np.clip(cell * side, min(4.5, 1.5 * side), _MOST_MAP_INCHES))
    panel = MapPanel(plot, inches)
    points = min(11, _POINTS * panel.cell_inches / cell)
    if points < _LEAST_POINTS:
        raise InputError("the names would be too small to read; lower --top, or use a smaller map")
    colours = colour_units(plot, panel.axes, hits, 0.4)
    if colours is None:
        colours = to_rgba_array([RAMPS["count"][0] if count else EMPTY for count in hits])
    panel.fill(colours)
    style = {"size": points, "ha": "center", "va": "center", "in_layout": False}
    for unit in np.flatnonzero(hits):
        x, y = panel.centres[unit]
        panel.axes.text(x, y, "\n".join(lines[unit]), style, color=text_colour(colours[unit]))
    plot.finish("Rows on the map", panel.note, *notes)


def draw_lists(plot: Plot) -> None:
    if plot.options.attribute:
        raise InputError("--attribute colours the cells of a map, and this model has none")
    hits, names, notes = _names_by_unit(plot, _DEFAULT_IN_LIST)
    lists = [_lines(*each, _LIST_INCHES) for each in zip(names, hits, strict=True)]
    heights = np.array([_LINE_INCHES * max(1, len(lines)) + 0.2 for lines in lists])
    ends = heights.cumsum()
    axes = plot.figure.panel(0, 0, _LIST_INCHES + 0.2, ends[-1])
    axes.set(xlim=(0, _LIST_INCHES + 0.2), ylim=(ends[-1], 0), xticks=[], ylabel="Cluster")
    titles = [
        f"{as_label(title)} ({counted(count, 'row')})"
        for title, count in zip(plot.unit_names(), hits, strict=True)
    ]
    axes.set_yticks(ends - heights / 2, titles, weight="bold")
    axes.tick_params(length=0)
    axes.set_frame_on(False)
    axes.hlines(ends[:-1], 0, _LIST_INCHES + 0.2, RULE, linewidth=0.6)
    for middle, lines in zip(ends - heights / 2, lists, strict=True):
        axes.text(0.1, middle, ",\n".join(lines), size=_POINTS, va="center")
    plot.finish("Rows by cluster", *notes)


def _names_by_unit(plot: Plot, default: int) -> tuple[Array, list[list[str]], list[str]]:
    """Each unit's hits and the names of its nearest rows, and the notes that explain them."""
    table, most = plot.table, plot.options.top or default
    counts = count_units(plot.model, table, most)[0]
    hits, nearest = plot.some_hits(counts.hits), counts.nearest
    while most > 1 and np.minimum(hits, most).sum() > _MOST_NAMES:
        most -= 1
    nearest = nearest.among(nearest.units, nearest.distances, nearest.rows, most)
    rows = np.sort(nearest.rows)
    column = next((name for name in plot.model.roles.named("id") if name in table.names), None)
    ids = table.take(rows).cells(table.names.index(column)) if column else [None] * len(rows)
    by_row = dict(zip(rows.tolist(), ids, strict=True))
    names: list[list[str]] = [[] for _ in hits]
    for unit, row in zip(nearest.units.tolist(), nearest.rows.tolist(), strict=True):
        unnamed = f"row {row + 1}" if column else row + 1
        name = unnamed if by_row[row] is None else by_row[row]
        names[unit].append(as_label(str(name), _MOST_LETTERS))
    noun, named_by = plot.model.unit_noun.lower(), as_label(column or "their numbers, from 1")
    lost = len(table) - hits.sum()
    notes = [
        f"{counted(hits.sum(), 'row')}, named by {named_by}, the most typical first.",
        f"A {noun} names at most {most}, and counts the rest." if hits.max() > most else "",
        f"Left out: {counted(lost, 'row')} with no known value." if lost else "",
    ]
    return hits, names, notes


def _lines(names: list[str], rows: int, inches: float) -> list[str]:
    """As many names to a line as fit, and then the count of the other rows."""
    lines: list[str] = []
    room = -math.inf
    for name in names:
        needed = _inches(f"{name},") + 0.04
        if needed <= room:
            lines[-1] += f", {name}"
        else:
            lines.append(name)
            room = inches
        room -= needed
    return lines + [f"+{rows - len(names):,} more"] * int(rows > len(names))


@lru_cache(2 * _MOST_NAMES)
def _inches(text: str) -> float:
    return text_inches(text, size=_POINTS)


def _fitted(names: list[list[str]], hits: Array, hexagonal: bool) -> tuple[float, list[list[str]]]:
    """The width of the smallest cell that holds every unit's lines, and those lines."""
    tried = []
    # A width of 0 gives each name a line, which reads best; short names share lines to save room.
    for width in (0, 0.45, 0.7, 1, 1.5, 2.2, 3.3, 5):
        lines = [_lines(*each, width) for each in zip(names, hits, strict=True)]
        cell = max(_cell_for(each, hexagonal) for each in lines if each)
        tried.append((cell * (1.15 if width else 1), cell, lines))
    return min(tried, key=lambda each: each[0])[1:]


def _cell_for(lines: list[str], hexagonal: bool) -> float:
    widths = np.array([sum(map(_inches, line.split(" "))) for line in lines])
    widths += [0.04 * line.count(" ") for line in lines]
    # Twice the distance from the cell's centre to each line's far side.
    spans = _LINE_INCHES * (np.abs(2 * np.arange(len(lines)) + 1 - len(lines)) + 1)
    # A hexagon narrows towards its top and bottom.
    needed = widths / 2 + spans * math.sqrt(3) / 2 if hexagonal else spans
    return float(np.maximum(widths, needed).max()) + 0.1
