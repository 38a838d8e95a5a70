"""A Matplotlib figure that looks and saves the same everywhere, and grows to hold its contents."""

from __future__ import annotations

import io
import os
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import RLock
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.transforms import Bbox

from competitive_cli.render.colours import INK, MUTED, RULE

_DPI = 150
_MARGIN = 0.25
_TITLE_POINTS = 14
_NOTE_POINTS = 9
_LEAST_WIDTH = 5.0
# Tried in order for the letters that Matplotlib's own font lacks, if they are installed.
_FALLBACK_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei"),
    *("Droid Sans Fallback", "Hiragino Sans", "Arial Unicode MS", "Microsoft YaHei"),
    *("Malgun Gothic", "Nirmala UI", "Noto Sans Devanagari", "Noto Sans Thai"),
)
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,
    "text.color": INK,
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.limits": (-4, 7),
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    "xtick.color": RULE,
    "ytick.color": RULE,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.borderaxespad": 0,
    "legend.borderpad": 0,
    "legend.handlelength": 1.1,
    "legend.handleheight": 1.1,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.2,
    "svg.fonttype": "none",
    "svg.hashsalt": "complearn",
    "pdf.fonttype": 42,
}
_NO_METADATA: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "svg": {"Creator": None, "Date": None, "Format": None, "Type": None},
    "pdf": {"Creator": None, "Producer": None, "CreationDate": None},
}
# Matplotlib's settings are the whole process's, and each picture puts back those that it found.
_settings_lock = RLock()


@contextmanager
def fixed_style() -> Iterator[None]:
    """Our settings in place of the user's, for as long as a picture is made or drawn."""
    with _settings_lock, matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE | {"font.family": _fonts()})
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


@cache
def _fonts() -> list[str]:
    installed = set(get_font_names())
    return ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed), "sans-serif"]


class Picture(Figure):
    """Panels are placed in inches, right and down from any origin; `finish` fits the page to them.

    So no name is ever clipped, and no panel is squeezed to make room for one.
    """

    def __init__(self) -> None:
        super().__init__(figsize=(1, 1), dpi=_DPI)
        FigureCanvasAgg(self)

    def panel(self, left: float, top: float, width: float, height: float) -> Axes:
        return self.add_axes((left, -top - height, width, height))

    def finish(self, title: str, note: str) -> None:
        boxes = [axes.get_position(original=True) for axes in self.axes]
        content = self.get_tightbbox()
        room = max(_LEAST_WIDTH, content.width)
        # A large picture is seen shrunk, so its headings grow with it.
        large, small = (points * max(1, room / 9) for points in (_TITLE_POINTS, _NOTE_POINTS))
        title, note = _wrapped(title, room, 1.15 * large), _wrapped(note, room, small)
        note_text = self.text(0, 0, note, size=small, color=MUTED, va="bottom", linespacing=1.35)
        title_text = self.suptitle(title, size=large, weight="bold", ha="left", va="bottom")
        note_width, note_height = np.divide(note_text.get_window_extent().size, self.dpi)
        title_width, title_height = np.divide(title_text.get_window_extent().size, self.dpi)
        note_bottom, title_bottom = content.height + 0.2, content.height + 0.27 + note_height
        width = _whole_pixels(max(content.width, note_width, title_width) + 2 * _MARGIN)
        height = _whole_pixels(title_bottom + title_height + 2 * _MARGIN)
        self.set_size_inches(width, height)
        note_text.set_position((_MARGIN / width, (_MARGIN + note_bottom) / height))
        title_text.set_position((_MARGIN / width, (_MARGIN + title_bottom) / height))
        for axes, box in zip(self.axes, boxes, strict=True):
            left, bottom = box.p0 - content.p0 + _MARGIN
            axes.set_position(
                (left / width, bottom / height, box.width / width, box.height / height)
            )

    def draw(self, renderer: RendererBase) -> None:
        with fixed_style():
            super().draw(renderer)

    def get_tightbbox(self, *arguments: Any, **options: Any) -> Bbox:
        with fixed_style():
            return super().get_tightbbox(*arguments, **options)

    def savefig(self, fname: Any, **options: Any) -> None:
        """As Matplotlib's, but with no date or version in the file."""
        path = os.fspath(fname) if isinstance(fname, str | os.PathLike) else ""
        format = options.get("format") or os.path.splitext(path)[1][1:] or "png"
        options.setdefault("metadata", _NO_METADATA.get(format.lower()))
        with fixed_style():
            super().savefig(fname, **options)

    def as_bytes(self, format: str) -> bytes:
        stream = io.BytesIO()
        self.savefig(stream, format=format)
        return stream.getvalue()

    def _repr_png_(self) -> bytes:
        """Notebooks show a figure by this, where pyplot was never imported."""
        return self.as_bytes("png")


def _wrapped(text: str, inches: float, points: float) -> str:
    return textwrap.fill(text, int(inches * 72 / (0.55 * points)), break_on_hyphens=False)


def _whole_pixels(inches: float) -> float:
    return round(inches * _DPI) / _DPI
