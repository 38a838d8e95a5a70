"""Plain charts: `training`, and `hits` and `classes` for clusters that have no lattice."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from competitive_cli.analysis.units import count_units
from competitive_cli.options.classifying import KOHONEN_RATES
from competitive_cli.render.colours import DISTINCT, MUTED
from competitive_cli.render.plots.keys import brief, commonest, legend, named, swatches
from competitive_cli.render.plots.maps import class_key
from competitive_cli.render.plots.picture import Picture
from competitive_cli.render.plots.subject import Caption, Subject
from competitive_cli.render.sections import counted, percent
from competitive_cli.support.arrays import Array

_MOST_BARS = 60


def bar_panel(
    picture: Picture, names: Sequence[str], width: float = 5, corner: tuple[float, float] = (0, 0)
) -> Axes:
    """A panel with a line for each name, from the top down."""
    axes = picture.panel(*corner, width, len(names) * float(np.clip(3 / len(names), 0.2, 0.42)))
    axes.set_yticks(range(len(names)), map(named, names))
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return axes


def draw_training(picture: Picture, subject: Subject) -> Caption:
    model = subject.model
    epochs, errors = np.transpose(model.history)
    options = model.options.as_dict()
    axes = picture.panel(0, 0, 6, 3.4)
    marker = "o" if len(epochs) <= 40 else ""
    axes.plot(
        epochs, errors, color=DISTINCT[0], linewidth=2, marker=marker, markersize=4, clip_on=False
    )
    axes.annotate(
        brief(errors[-1]),
        (epochs[-1], errors[-1]),
        (7, 0),
        textcoords="offset points",
        va="center",
        color=DISTINCT[0],
        weight="bold",
        annotation_clip=False,
    )
    label, note = _measure_of(options, model.distance.name)
    axes.set(xlabel="Epoch", xlim=(0, max(1, epochs[-1])), ylabel=label)
    if errors.min() >= 0:
        axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")
    if ordering := options.get("ordering_epochs"):
        axes.axvline(ordering, color=MUTED, linewidth=0.8, linestyle="--")
        for text, side in (("ordering  ", "right"), ("  convergence", "left")):
            axes.text(
                ordering, 1.02, text, ha=side, color=MUTED, transform=axes.get_xaxis_transform()
            )
    return Caption("Error by epoch", [note])


def _measure_of(options: dict[str, Any], distance: str) -> tuple[str, str]:
    """What a model's history holds, and on which rows it was measured."""
    if options.get("algorithm") in KOHONEN_RATES:
        return "Share of rows misjudged", "Counted as each training row was shown."
    if "algorithm" in options:
        return "GLVQ cost", "On the training rows; an epoch is one step of the optimiser."
    label = f"Mean {distance} distance to the winner"
    if options["method"] == "batch":
        return label, "Batch training: estimated from some rows of each pass."
    return label, "Measured on the training rows."


def draw_sizes(picture: Picture, subject: Subject) -> Caption:
    hits = count_units(subject.model, subject.table)[0].hits
    axes, shown, cut = _unit_bars(picture, subject, hits)
    bars = axes.barh(range(len(shown)), hits[shown], 0.72, color=DISTINCT[0])
    shares = [f"{count:,} ({percent(count / max(1, hits.sum()))})" for count in hits[shown]]
    axes.bar_label(bars, shares, padding=4, size=8, color=MUTED)
    axes.set_xlabel("Rows")
    return Caption(
        "Hits", [f"The rows that each {axes.get_ylabel().lower()} wins, of {hits.sum():,}.", cut]
    )


def draw_class_bars(picture: Picture, subject: Subject) -> Caption:
    counts, labels = subject.class_counts()
    weights, names, colours = class_key(counts.classes, labels)
    axes, shown, cut = _unit_bars(picture, subject, counts.hits)
    weights = weights[shown]
    lefts = weights.cumsum(axis=1) - weights
    for at, colour in enumerate(colours):
        lines = np.flatnonzero(weights[:, at])
        widths, starts = weights[lines, at], lefts[lines, at]
        axes.barh(lines, widths, 0.78, starts, color=colour, edgecolor="white", linewidth=0.5)
    axes.set_xlabel("Weight of rows" if subject.table.weighted else "Rows")
    legend(axes, swatches(colours), names, named(subject.model.roles.class_name or ""))
    return Caption(
        "Classes", [f"The classes of the rows in each {axes.get_ylabel().lower()}.", cut]
    )


def _unit_bars(picture: Picture, subject: Subject, hits: Array) -> tuple[Axes, Array, str]:
    noun, names = subject.model.unit_noun, subject.unit_names()
    shown = commonest(hits + 1, _MOST_BARS)
    axes = bar_panel(picture, [names[at] for at in shown])
    axes.set_ylabel(noun)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    cut = len(shown) < len(names)
    return axes, shown, f"The {len(shown)} largest of {counted(len(names), noun.lower())}." * cut
