"""Files in, a `Dataset` out."""

from __future__ import annotations

import csv
import hashlib
import re
import sys
from collections.abc import Mapping, Sequence

import numpy as np

from competitive_cli.data.dataset import Attribute, Dataset, Kind, Source, concatenate
from competitive_cli.options.reading import ColumnOptions


def read(
    paths: Sequence[str], options: ColumnOptions, kinds: Mapping[str, Kind] | None = None
) -> Dataset:
    return concatenate([_read(path, options) for path in paths])


def _tokens(line: str) -> list[str]:
    found = re.findall(r"""'((?:[^'\\]|\\.)*)'|"([^"]*)"|%.*|([^\s,{}'"%]+)""", line)
    return ["".join(token) for token in found if any(token)]


def _read(path: str, options: ColumnOptions) -> Dataset:
    from bs4.dammit import UnicodeDammit

    with open(sys.stdin.fileno() if path == "-" else path, "rb") as file:
        data = file.read()
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    attributes = []
    if "@data" in text.lower():
        lines = list(filter(None, map(_tokens, text.splitlines())))
        start = [line[0].lower() for line in lines].index("@data")
        rows = lines[start + 1 :]
        for at, (_, name, *rest) in enumerate(lines[1:start]):
            if rest[0].lower() in ("numeric", "real", "integer"):
                attributes.append(Attribute(name, "numeric"))
            elif rest == ["string"]:
                attributes.append(Attribute(name, "text", list({row[at]: 0 for row in rows})))
            else:
                attributes.append(Attribute(name, "nominal", rest))
    else:
        names, *rows = filter(None, csv.reader(text.splitlines(True)))
        for name, cells in zip(names, zip(*rows, strict=True), strict=True):
            labels = [cell for cell in dict.fromkeys(cells) if cell not in ("", "?")]
            try:
                list(map(float, labels))
                attributes.append(Attribute(name, "numeric"))
            except ValueError:
                attributes.append(Attribute(name, "nominal", labels))
    values = np.empty((len(rows), len(attributes)))
    for at, attribute in enumerate(attributes):
        codes = {label: code for code, label in enumerate(attribute.labels)}
        parse = float if attribute.kind == "numeric" else codes.__getitem__
        values[:, at] = [np.nan if row[at] in ("", "?") else parse(row[at]) for row in rows]
    source = Source(path, hashlib.sha256(data).hexdigest(), len(rows), {})
    return Dataset(tuple(attributes), values, None, (source,))
