"""Names and numbers as the text in a picture."""

from __future__ import annotations

from typing import Any

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from competitive_cli.analysis.planes import Plane
from competitive_cli.render.text import shortened

_MOST_LETTERS = 32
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


def value_label(plane: Plane, value: float) -> str:
    if plane.kind == "share":
        return f"{min(1, max(0, value)):.0%}"
    return number_label(round(value, 3) if plane.kind == "word" else value)
