"""Tables with coloured cells: `confusion`, and `codes` for a model that has no lattice."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colorbar import Colorbar
from matplotlib.ticker import PercentFormatter

from competitive_cli.analysis.classifying import classifier_report
from competitive_cli.render.layouts.classifying import BEYOND_NOTE
from competitive_cli.render.plots.glyphs import profiles
from competitive_cli.render.plots.labels import (
    CENTRED,
    as_label,
    number_label,
    text_inches,
    value_label,
)
from competitive_cli.render.plots.legends import colour_bar, colour_scale, commonest, text_colour
from competitive_cli.render.plots.plot import Plot
from competitive_cli.render.sections import counted, percent
from competitive_cli.support.arrays import Array

_DEFAULT_ATTRIBUTES = 40
_EDGE_MARKS = {-1: "<", 0: "", 1: ">"}
_MOST_UNITS = 60
_MOST_CLASSES = 50
LETTER_INCHES = 0.072
_MOST_WRITTEN_CELLS = 2500


def draw_codes(plot: Plot) -> None:
    planes, left_out = plot.planes(_DEFAULT_ATTRIBUTES, by_label=True)
    values, heights = profiles(plot.model, planes)
    noun, names = plot.model.unit_noun, plot.unit_names()
    shown = np.linspace(0, len(names) - 1, min(len(names), _MOST_UNITS)).round().astype(int)
    sides = np.hstack([plane.beyond_data(plot.model) for plane in planes])[shown]
    texts = [
        [_EDGE_MARKS[side] + value_label(plane, value) for value, side in zip(*lines, strict=True)]
        for plane, *lines in zip(planes, values[shown].T, sides.T, strict=True)
    ]
    attributes, units = [plane.name for plane in planes], [names[at] for at in shown]
    axes, bar = heatmap(plot, heights[shown].T, "value", texts, attributes, units)
    axes.set_xlabel(noun)
    bar.set_ticks([0, 1], labels=["lowest", "highest"])
    bar.set_label("Within each attribute", labelpad=-22)
    cut = f"{len(shown)} of {len(names):,}, evenly spaced." if len(shown) < len(names) else ""
    plot.finish(
        f"{noun} profiles", plot.values_note(planes), BEYOND_NOTE * bool(sides.any()), cut, left_out
    )


def draw_confusion(plot: Plot) -> None:
    report = classifier_report(plot.classifier, plot.table)
    if not (evaluation := report["evaluation"]):
        raise plot.no_classes()
    counts = np.array(evaluation["confusion"], float)
    seen = counts.sum(axis=0) + counts.sum(axis=1)
    kept = commonest(seen, _MOST_CLASSES)
    totals = counts.sum(axis=1)[kept, None]
    counts = counts[np.ix_(kept, kept)]
    shares = np.divide(counts, totals, out=np.full_like(counts, np.nan), where=counts > 0)
    texts = [[number_label(count) if count else "" for count in line] for line in counts.tolist()]
    labels = [evaluation["labels"][at] for at in kept]
    axes, bar = heatmap(plot, shares, "count", texts, labels, labels, square=True)
    axes.set(xlabel="Predicted class", ylabel="True class")
    bar.formatter = PercentFormatter(1)
    bar.set_label("Share of the true class")
    rows = len(plot.table) - report["data"]["unlabelled"]
    note = f"{percent(evaluation['accuracy'])} right, of {counted(rows, 'row')}."
    cut = f"The {len(kept)} commonest classes." if len(kept) < np.count_nonzero(seen) else ""
    plot.finish("Confusion matrix", note, "If the model learned from them, this flatters it.", cut)


def heatmap(
    plot: Plot,
    shares: Array,
    ramp: str,
    texts: Sequence[Sequence[str]],
    row_names: Sequence[str],
    column_names: Sequence[str],
    square: bool = False,
    gap: float = 0.2,
) -> tuple[Axes, Colorbar]:
    """`shares`, from 0 to 1, and `texts` are [row][column]. A share of NaN is left pale.

    The colour bar is `gap` inches to the right.
    """
    rows, columns = shares.shape
    written = shares.size <= _MOST_WRITTEN_CELLS
    letters = max(len(text) for line in texts for text in line) if written else 0
    across = max(0.12 + LETTER_INCHES * (letters or 1.5), min(1.15, 4 / columns))
    down = across if square else float(np.clip(3 / rows, 0.21, 0.45))
    width, height = across * columns, down * rows
    axes = plot.figure.panel(0, 0, width, height)
    scale = colour_scale(ramp, 0, 1)
    colours = scale.to_rgba(shares)
    colours[np.isnan(shares)] = (0.97, 0.975, 0.98, 1)
    axes.pcolormesh(colours, edgecolors="white", linewidth=0.6, antialiased=True)
    axes.set(xlim=(0, columns), ylim=(rows, 0), frame_on=False)
    points = 8 if columns > 8 else 9
    for row, column in np.ndindex(shares.shape if written else (0, 0)):
        if text := texts[row][column]:
            colour = text_colour(colours[row, column])
            axes.text(column + 0.5, row + 0.5, text, color=colour, size=points, **CENTRED)
    heads = list(map(as_label, column_names))
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.xaxis.labelpad = axes.yaxis.labelpad = 8
    axes.set_xticks(np.arange(columns) + 0.5, heads)
    if max(text_inches(head, size=9) for head in heads) > across - 0.06:
        for head in axes.get_xticklabels():
            head.set(rotation=45, ha="left", rotation_mode="anchor")
    axes.set_yticks(np.arange(rows) + 0.5, map(as_label, row_names))
    axes.tick_params(length=0)
    bar_axes = plot.figure.panel(width + gap, 0.05, 0.15, float(np.clip(height - 0.1, 1.7, 4)))
    return axes, colour_bar(bar_axes, scale)
