"""Names and numbers as the text in a picture."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox

from competitive_cli.analysis.planes import Plane
from competitive_cli.render.sections import percent
from competitive_cli.render.text import shortened
from competitive_cli.support.arrays import Array

_MOST_LETTERS = 32
_MOST_NAMES = 60
# For text in the middle of a cell.
CENTRED: dict[str, Any] = {"ha": "center", "va": "center_baseline", "in_layout": False}


def as_label(text: str, most: int = _MOST_LETTERS) -> str:
    """A file's text made short, on one line, and with nothing that SVG cannot hold."""
    return "".join(letter if letter.isprintable() else " " for letter in shortened(text, most))


def text_inches(text: str, **font: Any) -> float:
    return text_to_path.get_text_width_height_descent(text, FontProperties(**font), False)[0] / 72


def label_within(text: str, inches: float, **font: Any) -> str:
    labels = (as_label(text, most) for most in range(min(len(text), 3 * _MOST_LETTERS), 0, -2))
    return next((label for label in labels if text_inches(label, **font) <= inches), "…")


def number_label(number: float) -> str:
    return f"{number:,.0f}" if 100 <= abs(number) < 1e9 else f"{number + 0:.3g}"


def share_label(share: float) -> str:
    """A rare cluster must not read as an empty one."""
    return "<0.1%" if 0 < share < 0.0005 else percent(share)


def value_label(plane: Plane, value: float) -> str:
    if plane.kind == "share":
        return f"{min(1, max(0, value)):.0%}"
    return number_label(round(value, 3) if plane.kind == "word" else value)


def write_names(axes: Axes, places: Sequence[Array], names: Sequence[str]) -> None:
    """Each name at the first corner of its place where it covers no other; else not at all."""
    if len(names) > _MOST_NAMES:
        return
    axes.autoscale_view()
    axes.apply_aspect()
    halo = {"boxstyle": "round,pad=0.12", "facecolor": "white", "alpha": 0.8, "linewidth": 0}
    style: dict[str, Any] = {"textcoords": "offset points", "weight": "bold", "size": 8}
    taken: list[Bbox] = []
    for (x, y), name in zip(places, names, strict=True):
        text = axes.annotate(as_label(name, 18), (x, y), (0, 0), bbox=halo, zorder=2.5, **style)
        for across, up in ((1, 1), (-1, 1), (1, -1), (-1, -1)):
            text.set(position=(5 * across, 4 * up), ha="left" if across > 0 else "right")
            text.set_verticalalignment("bottom" if up > 0 else "top")
            if not (box := text.get_window_extent()).count_overlaps(taken):
                taken.append(box)
                break
        else:
            text.remove()
