"""A variable of a NetCDF file, through xarray, a run of time steps at a time."""

from __future__ import annotations

import gc
import io
import os
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from threading import Lock
from typing import IO, Any

import numpy as np

from competitive_cli.data.dataset import Dataset, Metadata
from competitive_cli.reading.context import ReadContext
from competitive_cli.reading.grids import chosen_variable, values_of, variable_rows
from competitive_cli.reading.stream import peek
from competitive_cli.reading.typed_columns import finite
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import require_memory

_VERSIONS = {b"CDF\x01": "classic", b"CDF\x02": "64-bit offset", b"CDF\x05": "64-bit data"}
# What the library leaves in a whole number that was never written, by its type.
_UNWRITTEN = {"i2": 1 - 2**15, "i4": 1 - 2**31, "u2": 2**16 - 1, "u4": 2**32 - 1}
# The NetCDF library is not safe on several threads, and a Dask worker has them.
_lock = Lock()


def chunks(stream: IO[bytes], context: ReadContext) -> Iterator[Dataset]:
    if not (find_spec("xarray") and find_spec("netCDF4")):
        remedy = "pip install 'complearn[netcdf]'"
        raise InputError(f"reading NetCDF files needs xarray and netCDF4; run: {remedy}")
    found, trained = context.file.found, context.model_field
    found["type"] = _VERSIONS.get(peek(stream, 4), "version 4")
    with _opened(stream, context) as variables:
        with _library():
            name = context.options.variable or (trained.variable if trained else "") or None
            variable = chosen_variable(variables, name or context.training_options.variable)
            variable, rows = variable_rows(variable, trained)
        rows.require_first_grid(context.columns.names)
        context.set_columns(rows.names)
        field = rows.field
        found |= {"variable": field.variable, "unit": field.unit}
        found |= {"level": field.level} if field.level else {}
        if field.time:
            found["calendar"] = field.calendar.replace("proleptic_gregorian", "") or "standard"
        context.doubt(Metadata(field=field))
        step = context.chunk_rows(len(rows.names))
        for first in range(0, len(variable) or 1, step):
            with _library():
                steps = _valid_values(variable[first : first + step])
            yield finite(rows(steps, first), first)


def _valid_values(variable: Any) -> Array:
    """Without the whole numbers that the NetCDF library masks and xarray does not.

    A valid range of floats is passed over: programs leave it on anomalies, which lie outside it.
    """
    values, packing, notes = values_of(variable), variable.encoding, variable.attrs
    stored, scale = np.dtype(packing.get("dtype", float)), packing.get("scale_factor", 1)
    if stored.kind not in "iu":
        return values

    def unpacked(number: Any) -> Array:
        """By xarray's own steps, so that it is rounded as the values were."""
        value = np.array(number, stored)
        if str(packing.get("_Unsigned")).lower() == "true":
            value = value.astype(f"u{stored.itemsize}")
        value = value.astype(values.dtype)
        value *= scale
        value += packing.get("add_offset", 0)
        return value

    gaps = np.zeros(values.shape, bool)
    if packing.get("_FillValue") is None and (unwritten := _UNWRITTEN.get(stored.str[1:])):
        gaps |= values == unpacked(unwritten)
    ends = notes.get("valid_range", [notes.get("valid_min"), notes.get("valid_max")])
    tests = (np.greater, np.less) if scale < 0 else (np.less, np.greater)
    for end, is_outside in zip(ends if np.size(ends) == 2 else (), tests, strict=False):
        # A range of another type may be meant for the unpacked numbers.
        if np.asarray(end).dtype.str[1:] == stored.str[1:]:
            gaps |= is_outside(values, unpacked(end))
    return np.where(gaps, np.nan, values) if gaps.any() else values


@contextmanager
def _opened(stream: IO[bytes], context: ReadContext) -> Iterator[Any]:
    import xarray

    file, version = context.file, context.file.found["type"]
    source: Any = os.path.abspath(file.place)
    content = None
    # Given a path to a file of the older kinds, the NetCDF library reads zeros past its end.
    engine = "scipy" if version in ("classic", "64-bit offset") else "netcdf4"
    if not file.stamp or "compression" in file.found or version == "64-bit data":
        require_memory(3 * stream.seek(0, io.SEEK_END), "reading the file", "save it as NetCDF-4")
        stream.seek(0)
        content = stream.read()
    with _library():
        if content is not None and engine == "scipy":
            source = io.BytesIO(content)
        elif content is not None:
            import netCDF4

            source = xarray.backends.NetCDF4DataStore(netCDF4.Dataset("in memory", memory=content))
            engine = "store"
        options: dict[str, Any] = {"engine": engine, "cache": False, "decode_timedelta": False}
        stored = xarray.open_dataset(source, decode_times=False, **options)
        variables = stored
        # Times such as "months since 1960" have no dates, and stay numbers.
        with suppress(ValueError, OverflowError):
            variables = xarray.decode_cf(stored, mask_and_scale=False, decode_timedelta=False)
    try:
        yield variables
    finally:
        with _library():
            stored.close()


@contextmanager
def _library() -> Iterator[None]:
    """A damaged file can make xarray or the libraries under it fail in any way."""
    with _lock, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            # A half-opened file warns as it is freed, so that is done here.
            traceback.clear_frames(error.__traceback__)
            gc.collect()
            cause = (getattr(error, "strerror", None) or str(error)).strip().partition("\n")[0]
            message = f"the NetCDF file is damaged or cut short ({cause[:100]}); get a new copy"
            raise InputError(message) from None
