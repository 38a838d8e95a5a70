"""Cytometers' FCS files: a row for each event, on a linear scale and compensated."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import IO, Any, NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.core.blas import one_blas_thread
from competitive_cli.core.matrices import times
from competitive_cli.data.columns import unique_names
from competitive_cli.data.dataset import Attribute, Dataset, Metadata
from competitive_cli.reading.context import ReadContext
from competitive_cli.reading.formats.fcs_header import Channel, Header, damaged, read_header
from competitive_cli.reading.typed_columns import finite
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError

# What a detector's name says that it measures. Any other measures fluorescence.
_KINDS = {
    "time": r"(?i)(hdr-t|time)(?![a-z]).*",
    "acquisition": r"(?i)(event|cell)[ _]?(length|count|number|#)|center|offset|width|residual"
    r"|hdr-\w+|amplitude|file([ _]?number)?|sample[ _]?id|original[ _]?id",
    "derived": r"(?i)(opt-?|fit-?|t-?|vi)sne(?![a-z]).*|(umap|trimap|flowsom|phenograph)(?![a-z]).*"
    r"|(meta)?cluster([ _]?id)?|bead_?dist|bc_separation_dist|mahalanobis_dist|barcode",
    "scatter": r"(?i)(\w+ |[vb]|violet)?(fsc|ssc|bsc|fs|ss)(?![a-z]).*|(forward|side) scatter.*",
    "mass": r".*\d{2,3}\)?D[id]",
}
_LEFT_OUT = {
    "time": "it is the time of acquisition",
    "acquisition": "it describes the acquisition",
    "derived": "an earlier analysis added it",
}
# The usual cofactors. A logarithmic amplifier's scale starts at 1, so it takes the small one.
_MASS_COFACTOR, _FLUORESCENCE_COFACTOR, _LOGARITHMIC_COFACTOR = 5.0, 150.0, 5.0
_WORST_CONDITION = 1e8


class _Compensation(NamedTuple):
    columns: list[int]
    matrix: Array  # the inverse of the spillover


def chunks(stream: IO[bytes], context: ReadContext) -> Iterator[Dataset]:
    header = read_header(stream)
    names, kinds = _names(header.channels), list(map(_kind, header.channels))
    context.set_columns(names, samples=True)
    attributes = tuple(Attribute(name, "numeric") for name in names)
    compensation = _compensation(header, context)
    context.file.found |= _facts(header, names, kinds)
    compensated = context.file.found["spillover"].startswith("applied")
    metadata = _metadata(names, kinds, header.channels)._replace(compensated=compensated)
    context.doubt(metadata)

    def runs() -> Iterator[tuple[int, bytes]]:
        step = context.chunk_bytes(len(names)) // header.event.itemsize or 1
        stream.seek(header.start)
        for first in range(0, header.events or 1, step):
            size = min(step, header.events - first) * header.event.itemsize
            if len(stored := stream.read(size)) < size:
                raise damaged("it is cut short")
            yield first, stored

    def chunk(run: tuple[int, bytes]) -> Dataset:
        with np.errstate(all="ignore"):
            values = _linear(np.frombuffer(run[1], header.event), header, kinds)
            if compensation:
                columns, matrix = compensation
                values[columns] = times(matrix.T, values[columns])
            values = np.ascontiguousarray(values.T, float if header.event[0].itemsize > 4 else "f4")
        return finite(Dataset(attributes, values, metadata=metadata), run[0])

    yield from context.parse(runs(), chunk, chunk)


def _names(channels: Sequence[Channel]) -> list[str]:
    """The marker; the detector where there is none, and both where channels share a marker."""
    names = [channel.marker or channel.detector for channel in channels]
    uses = Counter(names)
    return unique_names(
        name if uses[name] == 1 or name == channel.detector else f"{name} ({channel.detector})"
        for name, channel in zip(names, channels, strict=True)
    )


def _kind(channel: Channel) -> str:
    fitting = (kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, channel.detector))
    return next(fitting, "fluorescence")


def _metadata(names: list[str], kinds: list[str], channels: list[Channel]) -> Metadata:
    left_out, cofactors = {}, {}
    for name, kind, channel in zip(names, kinds, channels, strict=True):
        if kind in _LEFT_OUT:
            left_out[name] = _LEFT_OUT[kind]
        elif kind == "mass":
            cofactors[name] = _MASS_COFACTOR
        elif kind == "fluorescence":
            cofactors[name] = _LOGARITHMIC_COFACTOR if channel.decades else _FLUORESCENCE_COFACTOR
    return Metadata(left_out, cofactors)


def _facts(header: Header, names: list[str], kinds: list[str]) -> dict[str, Any]:
    """What `inspect` and the report say of the file."""
    channels = {}
    for name, kind, channel in zip(names, kinds, header.channels, strict=True):
        channels[name] = found = dict[str, Any](detector=channel.detector, kind=kind)
        if channel.decades:
            found["decades"] = channel.decades
        elif channel.gain != 1 and kind != "time":
            found["gain"] = channel.gain
    facts = {"type": f"version {header.version}", "channels": channels}
    if header.keywords.get("nextdata", "").strip("0"):
        return facts | {"doubts": ["it holds several data sets, and only the first was read"]}
    return facts


def _linear(events: Array, header: Header, kinds: list[str]) -> Array:
    """The stored numbers as the standard's scale values: [channel][event]."""
    values = np.empty((len(kinds), len(events)))
    for field, line, channel, kind in zip(
        header.event.names or (), values, header.channels, kinds, strict=True
    ):
        stored = events[field]
        if stored.ndim > 1:
            stored = stored @ header.byte_values
        if stored.dtype.kind == "u" and channel.range > 1:
            # The bits above the range may hold flags.
            bits = min((math.ceil(channel.range) - 1).bit_length(), 8 * stored.itemsize)
            stored = stored & (2**bits - 1)
        line[:] = stored
        if channel.decades:
            line *= math.log(10) * channel.decades / channel.range
            kernels.exponentiate(line)
            line *= channel.bottom
        elif kind == "time":
            # Instruments write a gain for it too, which repeats the step.
            line *= _time_step(header)
        elif channel.gain != 1:
            line /= channel.gain
    return values


def _time_step(header: Header) -> float:
    text = header.keywords.get("timestep", "")
    return (float(text) if re.fullmatch(r"\d*\.?\d+([eE][-+]?\d\d?)?", text) else 0) or 1.0


def _compensation(header: Header, context: ReadContext) -> _Compensation | None:
    found = context.file.found
    detectors = [channel.detector for channel in header.channels]
    # FlowJo exports compensated channels under these names, with or without the matrix.
    if any(name.startswith(("Comp-", "FJComp-")) for name in detectors):
        found["spillover"] = "applied before"
        return None
    text = header.keywords.get("spillover") or header.keywords.get("spill") or "0"
    count, *cells = (cell.strip() for cell in text.split(","))
    found["spillover"] = "none"
    # Some instruments list the channels, and no numbers, when there is nothing to compensate.
    if not cells or count == str(len(cells)):
        return None
    if context.file_option("compensate") is False:
        found["spillover"] = "not applied"
        return None
    # Some instruments list the channels' numbers.
    places = {str(at + 1): at for at in range(len(detectors))}
    places |= {detector: at for at, detector in enumerate(detectors)}
    try:
        listed = cells[: int(count)]
        spillover = np.array(cells[len(listed) :], float).reshape(len(listed), len(listed))
    except ValueError:
        raise _bad_spillover("is not a square of numbers") from None
    if absent := [name for name in listed if name not in places]:
        raise _bad_spillover(f"names {absent[0]!r}, which is no channel")
    with one_blas_thread():
        if not (np.isfinite(spillover).all() and np.linalg.cond(spillover) < _WORST_CONDITION):
            raise _bad_spillover("has no inverse")
        found["spillover"] = "applied"
        return _Compensation([places[name] for name in listed], np.linalg.inv(spillover))


def _bad_spillover(problem: str) -> InputError:
    return InputError(f"the spillover matrix {problem}; --no-compensate reads the file without it")
