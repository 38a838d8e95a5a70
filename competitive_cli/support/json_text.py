"""JSON that people can read and compare: a line for each innermost list or object."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

_compact = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False).encode
_NESTING = {dict, list, tuple}


def as_json(value: Any) -> str:
    return "".join(_pieces(value, "\n")) + "\n"


def _pieces(value: Any, newline: str) -> Iterator[str]:
    keyed = isinstance(value, dict)
    members = value.values() if keyed else value
    if not isinstance(value, dict | list | tuple) or _NESTING.isdisjoint(map(type, members)):
        yield _compact(value)
        return
    inner = newline + "  "
    separator = "{" if keyed else "["
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        yield f"{separator}{inner}{_compact(key)}: " if keyed else separator + inner
        yield from _pieces(member, inner)
        separator = ","
    yield newline + ("}" if keyed else "]")
