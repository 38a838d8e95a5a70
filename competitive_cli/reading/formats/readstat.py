"""The files of SPSS, Stata and SAS, whose numbers may stand for dates or for categories."""

from __future__ import annotations

import io
import re
from collections.abc import Collection, Iterator, Mapping
from typing import IO, Any

import numpy as np

from competitive_cli.data.columns import unique_names
from competitive_cli.data.dataset import Dataset, Kind, number_text
from competitive_cli.data.dates import SECONDS_PER_DAY
from competitive_cli.reading.context import ReadContext
from competitive_cli.reading.formats.readstat_process import TOO_LARGE, read_apart
from competitive_cli.reading.typed_columns import (
    Column,
    assemble,
    finite,
    from_numpy,
    label_text,
    labelled,
)
from competitive_cli.support.limits import require_memory

_SAS_DATES = (
    "DATE|DAY|DOWNAME|JULIAN|MONNAME|MONTH|MONYY|QTR|YEAR|YYMON|WEEKDAT[EX]|WORDDAT[EX]|NLDATE"
    "|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|([BE]|IS)8601DA"
)
_SAS_DATETIMES = "DATETIME|DATEAMPM|DTDATE|DTMONYY|MDYAMPM|NLDATM|([BE]|IS)8601D[NTXZ]"
# Each program's first day, and its display formats for dates with the seconds in their unit.
_CALENDARS: dict[str, tuple[str, dict[str, float]]] = {
    "SPSS": ("1582-10-14", {r"([AEJS]?DATE|QYR|MOYR|WKYR|DATETIME|YMDHMS)[\d.]*": 1}),
    "Stata": ("1960-01-01", {"%-?t?d.*": SECONDS_PER_DAY, "%-?t[cC].*": 1e-3}),
    "SAS": (
        "1960-01-01",
        {rf"({_SAS_DATES})[\d.]*": SECONDS_PER_DAY, rf"({_SAS_DATETIMES})[\d.]*": 1},
    ),
}
# Stata also counts months, quarters and half years.
_MONTHS = {"m": 1, "q": 3, "h": 6}
# Unless this share of its different values have labels, a variable is a measurement. It allows
# for a stray code among categories, and not for a scale with labels on its ends and middle.
_LABELLED_SHARE = 0.8


def chunks(stream: IO[bytes], context: ReadContext) -> Iterator[Dataset]:
    dataset = _whole(stream, context)
    step = context.chunk_rows(len(dataset.attributes))
    for first in range(0, len(dataset) or 1, step):
        yield dataset[first : first + step]


def _whole(stream: IO[bytes], context: ReadContext) -> Dataset:
    program, options = context.file.found["format"], context.options
    require_memory(4 * stream.seek(0, io.SEEK_END), f"reading the {program} file", TOO_LARGE)
    stream.seek(0)
    variables = read_apart(stream.read(), program, options.encoding)
    names = unique_names(variable.name.strip() for variable in variables)
    context.set_columns(names)
    columns = []
    for name, (_, cells, display, labels) in zip(names, variables, strict=True):
        column = from_numpy(cells, verbatim=True)
        if column.kind == "numeric":
            column = as_dates(column, program, display)
        if labels and column.kind != "date":
            wanted = context.columns.kinds.get(name)
            column = _with_value_labels(column, labels, wanted, options.missing)
        columns.append(column)
    return finite(assemble(names, columns))


def as_dates(column: Column, program: str, display: str) -> Column:
    """A column of numbers as dates, if that is how its program displays them."""
    origin, units = _CALENDARS[program]
    # A number that is beyond any calendar is no date.
    cells = np.where(np.abs(column.cells) < 1e15, column.cells, np.nan)
    if period := re.match("%-?t([mqh])", display):
        months = (cells * _MONTHS[period[1]]).astype("timedelta64[M]")
        dates = np.datetime64(origin, "M") + months
        days = (dates - np.datetime64(0, "D")) / np.timedelta64(1, "D")
        return Column("date", days * SECONDS_PER_DAY)
    for pattern, seconds in units.items():
        if re.fullmatch(pattern, display):
            return Column("date", cells * seconds + np.datetime64(origin, "s").astype(float))
    return column


def _with_value_labels(
    column: Column, labels: Mapping[Any, str], wanted: Kind | None, missing: Collection[str]
) -> Column:
    """A column with its codes replaced by their labels, unless it is a measurement.

    `wanted` is the kind that an option, a model or an earlier file has fixed. `missing` may name a
    code or its label.
    """
    by_code = {label_text(code): (label or "").strip() for code, label in labels.items()}
    known = ~np.isnan(column.cells)
    places = np.full(len(known), -1)
    values, places[known] = np.unique(column.cells[known], return_inverse=True)
    is_numeric = column.kind == "numeric"
    codes = [number_text(v) if is_numeric else column.labels[int(v)] for v in values.tolist()]
    texts = [
        None if code in missing or by_code.get(code) in missing else by_code.get(code) or code
        for code in codes
    ]
    # Scales often label their inner points with the numbers themselves.
    named = [text != code for text, code in zip(texts, codes, strict=True) if text]
    is_category = bool(named) and sum(named) >= _LABELLED_SHARE * len(named)
    if is_numeric and (wanted == "numeric" if wanted else not is_category):
        kept = [value if text else np.nan for value, text in zip(values, texts, strict=True)]
        return Column("numeric", np.array([*kept, np.nan])[places])
    return labelled(places, texts, "nominal")
