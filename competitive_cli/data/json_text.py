"""JSON that people can read and compare: a line for each innermost list or object."""

from __future__ import annotations

import json
from collections.abc import Callable
from io import BytesIO
from typing import Any

from competitive_cli import kernels

_compact = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def write_json(value: Any, write: Callable[[bytes], Any]) -> None:
    """Piece by piece, so that a large document is never held whole. Any mapping is an object."""
    kernels.JsonWriter(write, _compact).document(value)


def as_json(value: Any) -> str:
    stream = BytesIO()
    write_json(value, stream.write)
    return str(stream.getbuffer(), "utf-8")
