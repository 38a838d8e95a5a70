"""Keeping the data that a page embeds within a number of bytes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from jinja2.utils import htmlsafe_json_dumps

from competitive_cli.render.text import shortened

JSON_STYLE: dict[str, Any] = {"ensure_ascii": False, "separators": (",", ":")}
_MOST_NAME_LETTERS = 160


def short_name(text: str) -> str:
    return shortened(text, _MOST_NAME_LETTERS)


def fitting(
    keys: Sequence[Any],
    make: Callable[[Any], Any],
    room: int,
    embedded: Callable[[Any], Any] = lambda item: item,
) -> dict[Any, Any]:
    """What `make` gives for as many of the first keys as fit in `room` bytes, sorted by key.

    Of each item, only the `embedded` part counts.
    """
    made = {}
    for key in keys:
        item = make(key)
        room -= len(htmlsafe_json_dumps(embedded(item), **JSON_STYLE).encode("utf-8", "replace"))
        if room < 0:
            break
        made[key] = item
    return {key: made[key] for key in sorted(made)}
