"""Arrays of three or more dimensions, and xarray's variables, as a row for each time step."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from competitive_cli.data.columns import require_width
from competitive_cli.data.dataset import Attribute, Dataset, Metadata
from competitive_cli.data.field import LATITUDE, LONGITUDE, Axis, Field
from competitive_cli.reading.typed_columns import Column, label_text, labelled
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError, suggestion

# By the CF conventions: an axis's usual names or standard names, and how its unit ends.
_GEOGRAPHIC = {
    LATITUDE: (("lat", "lats", "latitude", "grid_latitude"), ("_north", "_n")),
    LONGITUDE: (("lon", "lons", "longitude", "grid_longitude"), ("_east", "_e")),
}
_TIME_NAMES = ("time", "t", "date", "year", "month", "day")
_LEVEL_NAMES = ("level", "lev", "plev", "pressure_level", "isobaricinhpa", "depth", "height")
# What the NetCDF library leaves in a cell that was never written.
_UNWRITTEN = 9.969209968386869e36


class GridRows:
    """Makes datasets of a field's time steps. `ids` is a column that names them all."""

    def __init__(self, field: Field, ids: tuple[str, Column] | None = None) -> None:
        require_width(math.prod(field.shape))
        self.field, self._ids, self._metadata = field, ids, Metadata(field=field)
        self._cells = tuple(Attribute(name, "numeric") for name in field.cells)
        self.names = [*([ids[0]] if ids else []), *field.cells]

    def require_first_grid(self, first_names: Sequence[str]) -> None:
        """Of a file that joins a table. Otherwise the message would name one cell."""
        first_cells = {name for name in first_names if "=" in name}
        if first_cells and first_cells != set(self.field.cells):
            raise InputError(f"its grid, {self.field}, is not the first file's; regrid it to that")

    def __call__(self, steps: Array, first: int = 0) -> Dataset:
        if steps.dtype.kind not in "fiub":
            raise InputError(f"a grid must hold real numbers, not {steps.dtype.name}")
        dtype = np.result_type(steps.dtype, np.float32).newbyteorder("=")
        values = steps.reshape(len(steps), len(self._cells))
        values = np.ascontiguousarray(values, dtype if dtype.itemsize == 4 else float)
        if not self._ids:
            return Dataset(self._cells, values, metadata=self._metadata)
        name, (kind, cells, labels) = self._ids
        values = np.hstack([cells[first : first + len(steps), None].astype(values.dtype), values])
        metadata = self._metadata._replace(ids=(name,))
        return Dataset((Attribute(name, kind, labels), *self._cells), values, metadata=metadata)


def bare_grid(shape: tuple[int, ...]) -> Field:
    """Of one time step of an array that has no coordinates."""
    names = [*(f"axis{at}" for at in range(1, len(shape) - 1)), "y", "x"]
    return Field(tuple(map(Axis, names, shape)))


def chosen_variable(variables: Any, name: str | None, remedy: str = "--variable") -> Any:
    """Of an xarray Dataset: the one of this name, or else its only field."""
    bounds = {each.attrs.get("bounds") for each in variables.variables.values()}
    fields = [
        str(key)
        for key, each in variables.data_vars.items()
        if each.ndim > 1 and each.dtype.kind in "fiub"
        if key not in bounds and not str(key).endswith(("_bnds", "_bounds"))
    ]
    if not fields:
        raise InputError("it has no variable of numbers with two or more dimensions")
    if name in fields or (name is None and len(fields) == 1):
        return variables[name or fields[0]]
    listed = ", ".join(fields[:20]) + ", ..." * (len(fields) > 20)
    if name is None:
        raise InputError(f"it has several fields ({listed}); choose one with {remedy}")
    hint = suggestion(name, fields) or f"; choose with {remedy}"
    raise InputError(f"it has no field {name!r}, only {listed}{hint}")


def variable_rows(variable: Any, trained: Field | None = None) -> tuple[Any, GridRows]:
    """An xarray DataArray with its time steps first, and what makes datasets of them."""
    variable, along = _with_rows_first(variable)
    axes = tuple(_axis(variable[name]) for name in variable.dims[1:])
    if len({axis.name for axis in axes}) < len(axes) or not all(axis.size for axis in axes):
        raise InputError(f"the dimensions {', '.join(map(str, variable.dims))} are not a grid")
    unit = str(variable.attrs.get("units", ""))
    levels = (each for each in variable.coords.values() if not each.ndim and _is_level(each))
    level = ", ".join(str(label_text(each.item())) for each in levels)
    field = Field(axes, variable=str(variable.name or ""), unit=unit, level=level)
    coordinate, ids = variable[along], None
    if _is_time(coordinate):
        calendar = getattr(next(iter(coordinate.values), None), "calendar", "")
        field, along = replace(field, time="time", calendar=calendar), "time"
    if coordinate.name in variable.coords:
        ids = str(along), _labels(coordinate.values)
    return variable, GridRows(field.fitted_to(trained), ids)


def values_of(variable: Any) -> Array:
    values = variable.values
    if values.dtype.kind == "f" and values.itemsize > 2 and (values == _UNWRITTEN).any():
        return np.where(values == _UNWRITTEN, np.nan, values)
    return values


def _with_rows_first(variable: Any) -> tuple[Any, Any]:
    """Rows are times or, without any, the first dimension that is not latitude or longitude."""
    if len(set(variable.dims)) < variable.ndim:
        raise InputError("the variable has one dimension twice, so it is no field")
    times = [name for name in variable.dims if _is_time(variable[name])]
    others = [name for name in variable.dims if not _geographic(variable[name])]
    # A lone time step may have its time as a scalar.
    scalars = [name for name, each in variable.coords.items() if not each.ndim and _is_time(each)]
    along = max(times, key=variable.sizes.get) if times else next(iter(others), None)
    is_one_step = scalars and not times
    if along is None or (
        is_one_step and (variable.sizes[along] == 1 or _is_level(variable[along]))
    ):
        along = next(iter(scalars), "step")
        variable = variable.expand_dims(along)
    lone = [name for name in others if name != along and variable.sizes[name] == 1]
    kept = variable.ndim - len(lone) > 1
    return variable.squeeze(lone if kept else []).transpose(along, ...), along


def _is_time(coordinate: Any) -> bool:
    first = next(iter(coordinate.values.flat), None)
    dated = coordinate.dtype.kind == "M" or hasattr(first, "calendar")
    marked = coordinate.attrs.get("axis") == "T" or " since " in str(coordinate.attrs.get("units"))
    return dated or marked or str(coordinate.name).lower() in _TIME_NAMES


def _is_level(coordinate: Any) -> bool:
    marked = coordinate.attrs.get("axis") == "Z" or "positive" in coordinate.attrs
    return marked or str(coordinate.name).lower() in _LEVEL_NAMES


def _geographic(coordinate: Any) -> str | None:
    names = {str(each).lower() for each in (coordinate.name, coordinate.attrs.get("standard_name"))}
    unit = str(coordinate.attrs.get("units", "")).lower()
    for name, (usual, endings) in _GEOGRAPHIC.items():
        if names.intersection(usual) or (unit.startswith("degree") and unit.endswith(endings)):
            return name
    return None


def _axis(coordinate: Any) -> Axis:
    name, size = _geographic(coordinate) or str(coordinate.name), coordinate.size
    if coordinate.name not in coordinate.coords:
        return Axis(name, size)
    cells = coordinate.values
    if cells.dtype.kind not in "fiu":
        values: tuple[Any, ...] = tuple(map(str, map(label_text, cells)))
        return Axis(name, size, values if len(set(values)) == size and name != LATITUDE else ())
    if not np.isfinite(cells).all() or (name == LATITUDE and (np.abs(cells) > 90.001).any()):
        raise InputError(f"the coordinate {coordinate.name!r} has impossible values; correct it")
    # Rounded, so that one grid has the same names in single and in double precision.
    for rounded in (_single(cells), cells.astype(float).tolist()):
        if len(set(rounded)) == size:
            return Axis(name, size, tuple(rounded))
    return Axis(name, size)


def _single(cells: Array) -> list[float]:
    with np.errstate(over="ignore"):
        return [float(str(each)) + 0.0 for each in cells.astype(float).round(10).astype("f4")]


def _labels(cells: Array) -> Column:
    """As text, since the calendars of climate models have days that no date can stand for."""
    if cells.dtype.kind == "M":
        texts = [None if text == "NaT" else text for text in np.datetime_as_string(cells, "s")]
    else:
        texts = [
            each.isoformat(timespec="seconds") if hasattr(each, "calendar") else label_text(each)
            for each in cells.tolist()
        ]
    return labelled(np.arange(len(texts)), texts)
