"""Declared options as Python keywords: signatures, documentation, checking and messages."""

from __future__ import annotations

import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from competitive_cli.options.declare import Option
from competitive_cli.support.errors import InputError

_FLAG = r"--[a-z]+(?:-[a-z]+)*"
_SELF = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)


def signature(options: Iterable[Option], first: inspect.Parameter = _SELF) -> inspect.Signature:
    keywords = [
        inspect.Parameter(option.keyword, inspect.Parameter.KEYWORD_ONLY, default=option.default)
        for option in options
    ]
    return inspect.Signature([first, *keywords])


def documented(docstring: str | None, options: Sequence[Option]) -> str:
    """`docstring`, with an entry for each option in place of its line `{keywords}`."""
    entries = []
    for option in options:
        values = option.values.describe() + (", or a list" if option.repeats else "")
        if option.values.setting:
            mapping = f"dict from {option.values.subject} to {option.values.setting[1]}"
            values = " or ".join([*option.values.words, mapping])
        text = option.help + (f" Left unset: {option.default_text}." if option.default_text else "")
        entries.append(f"{option.keyword} : {values}, default={option.default!r}")
        entries.append(textwrap.indent(textwrap.fill(_as_keywords(text, options), 84), "    "))
    return inspect.cleandoc(docstring or "").replace("{keywords}", "\n".join(entries))


def given_by(keywords: Mapping[str, Any], options: Iterable[Option]) -> dict[str, Any]:
    """By key, the options that `keywords` sets to something other than the default."""
    given = {}
    for option in options:
        value = keywords.get(option.keyword)
        if value is not None and (parsed := option.parse(value)) != option.default:
            given[option.key] = parsed
    return given


@contextmanager
def keywords_in_errors(options: Iterable[Option]) -> Iterator[None]:
    """Replace the flags in an error's message by their keywords."""
    try:
        yield
    except InputError as error:
        flagged, error.message = error.message, _as_keywords(error.message, options)
        error.args = tuple(error.message if part == flagged else part for part in error.args)
        raise


def _as_keywords(text: str, options: Iterable[Option]) -> str:
    keywords = {option.flag: f"`{option.keyword}`" for option in options}
    return re.sub(_FLAG, lambda flag: keywords.get(flag[0], flag[0]), text)
