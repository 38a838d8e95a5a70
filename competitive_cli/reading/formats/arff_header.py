"""ARFF's tokens, and the declarations above `@data`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from competitive_cli.data.columns import require_width
from competitive_cli.data.dataset import Attribute, Kind
from competitive_cli.reading.formats.java import date_reader
from competitive_cli.reading.lines import Lines, TextReader, excerpt, require_cell_size
from competitive_cli.support.errors import InputError

# A word, a brace, a quoted string, a comment, or a quote that is never closed.
_TOKEN = re.compile(
    r"""[^\0- ,%'"{}]+|[{}]|'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"|%.*|['"]"""
)
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_KINDS: dict[str, Kind] = {
    "numeric": "numeric",
    "real": "numeric",
    "integer": "numeric",
    "string": "text",
    "date": "date",
    "relational": "relational",
}
_ISO_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"
_HEADER_BYTES = 2**14


class Header(NamedTuple):
    attributes: list[Attribute]
    date_patterns: dict[int, str]


def batches(text: TextReader, size: int) -> Iterator[Lines]:
    return text.batches(size, lambda data, reach: data.rfind(b"\n", 0, reach) + 1, _rough_tokens)


def _rough_tokens(start: str) -> Iterator[str]:
    """The tokens of an unfinished line, and then the rest: separators, or an open string."""
    end = 0
    for match in _TOKEN.finditer(start):
        if match[0] in "'\"":
            break
        end = match.end()
        yield match[0]
    yield start[end:]


def token_lines(batch: Lines) -> Iterator[tuple[int, list[str]]]:
    """The numbers and tokens of the lines that have any."""
    for number, line in enumerate(batch.data.decode().split("\n"), batch.line):
        tokens = _TOKEN.findall(line)
        if tokens and tokens[-1][0] == "%":
            tokens.pop()
        if ("'" in tokens or '"' in tokens) and not _ignores_stray_quote(tokens):
            raise InputError("a quote is not closed; inside quotes, write one as \\'", line=number)
        if tokens:
            require_cell_size(max(tokens, key=len), number)
            yield number, tokens


def _ignores_stray_quote(tokens: list[str]) -> bool:
    """A relation's name, and whatever follows a plain type, are never looked at."""
    keyword = tokens[0].lower()
    typed = len(tokens) > 3 and tokens[1] not in "'\"" and tokens[2].lower() in _KINDS
    return keyword == "@relation" or (keyword == "@attribute" and typed)


def unquote(token: str) -> str:
    if token[0] not in "'\"":
        return token
    if "\\" not in token:
        return token[1:-1]
    return re.sub(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)", _unescape, token[1:-1])


def _unescape(match: re.Match[str]) -> str:
    escape = match[1]
    return chr(int(escape, 8)) if escape[0] in "01234567" else _ESCAPES.get(escape, escape)


def read_header(text: TextReader) -> Header:
    """Read through `@data`, and leave `text` at the line after it."""
    attributes: dict[str, Attribute] = {}
    date_patterns = {}
    nested = 0  # how many relational attributes are open
    for batch in batches(text, _HEADER_BYTES):
        for line, (keyword, *rest) in token_lines(batch):
            keyword = keyword.lower()
            if keyword == "@attribute" and len(rest) >= 2:
                name, kind, _ = attribute = _attribute(rest, line)
                if not nested:
                    if name in attributes:
                        message = f"there are two attributes named {excerpt(name)}"
                        raise InputError(message, line=line)
                    require_width(len(attributes) + 1, line)
                    if kind == "date":
                        date_patterns[len(attributes)] = _date_pattern(rest[2:], line)
                    attributes[name] = attribute
                nested += kind == "relational"
            elif keyword == "@end" and nested:
                nested -= 1
            elif keyword == "@data" and attributes and not nested:
                text.unread(_after_data(batch, line), line)
                return Header(list(attributes.values()), date_patterns)
            elif keyword != "@relation" or attributes:
                raise InputError(_misplaced(keyword, bool(attributes), bool(nested)), line=line)
    raise InputError("the ARFF file has no @data line")


def _after_data(batch: Lines, line: int) -> bytes:
    rest = batch.data.split(b"\n", line - batch.line)[-1]
    return rest[rest.lower().index(b"@data") + len(b"@data") :]


def _misplaced(keyword: str, any_attributes: bool, nested: bool) -> str:
    if keyword == "@attribute":
        return "@attribute needs a name and a type"
    wanted = "@attribute or @end" if nested else "@attribute or @data"
    return f"expected {wanted if any_attributes else '@attribute'}, not {excerpt(keyword)}"


def _attribute(tokens: list[str], line: int) -> Attribute:
    name, declared, *rest = tokens
    name = unquote(name)
    if declared != "{":
        if kind := _KINDS.get(unquote(declared).lower()):
            return Attribute(name, kind)
        message = f"attribute {excerpt(name)} has the unknown type {excerpt(declared)}"
        remedy = "use numeric, string, date or {labels}, and quote a name that has spaces"
        raise InputError(f"{message}; {remedy}", line=line)
    if "}" not in rest:
        raise InputError(f"the labels of {excerpt(name)} have no closing }}", line=line)
    labels = list(map(unquote, rest[: rest.index("}")]))
    if len(set(labels)) < len(labels):
        twice = Counter(labels).most_common(1)[0][0]
        raise InputError(f"attribute {excerpt(name)} lists {excerpt(twice)} twice", line=line)
    return Attribute(name, "nominal", labels)


def _date_pattern(tokens: list[str], line: int) -> str:
    pattern = unquote(tokens[0]) if tokens and tokens[0] != "{" else _ISO_PATTERN
    try:
        date_reader(pattern)
    except ValueError as error:
        raise InputError(f"the date pattern {excerpt(pattern)} {error}", line=line) from None
    return pattern
