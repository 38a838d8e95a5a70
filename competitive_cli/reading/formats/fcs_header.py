"""The head of an FCS file: its keywords and channels, by FlowIO, and where its events lie."""

from __future__ import annotations

import io
import math
import re
from collections.abc import Mapping
from typing import IO, Any, NamedTuple

import numpy as np

from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError

_HEADER_BYTES = 58
_BYTE_ORDERS = {"1,2,3,4": "<", "1,2": "<", "4,3,2,1": ">", "2,1": ">"}
_TYPES = {"F32": "f4", "D64": "f8", "I8": "u1", "I16": "u2", "I24": "3u1", "I32": "u4", "I64": "u8"}
_MOST_DECADES = 30


class Channel(NamedTuple):
    detector: str  # $PnN
    marker: str  # $PnS
    range: float
    gain: float
    decades: float  # 0 unless the amplifier is logarithmic
    bottom: float  # what such an amplifier stores as 0


class Header(NamedTuple):
    version: str
    keywords: Mapping[str, str]  # in lower case, without the $
    channels: list[Channel]
    event: np.dtype  # a field for each channel
    start: int
    events: int

    @property
    def byte_values(self) -> Array:
        """What each byte of a 24-bit number stands for. NumPy has no such type."""
        rising = np.array([1, 2**8, 2**16], np.uint32)
        return rising if self.keywords["byteord"].startswith("1") else rising[::-1]


def damaged(cause: str) -> InputError:
    return InputError(f"the FCS file is damaged: {cause}; export it again")


def read_header(stream: IO[bytes]) -> Header:
    from flowio.exceptions import FlowIOException

    try:
        return _header(stream)
    except InputError:
        raise
    except KeyError as error:
        raise damaged(f"it lacks the keyword ${str(error.args[0]).upper()}") from None
    except (FlowIOException, ValueError, IndexError, OverflowError, re.error):
        raise damaged("its header or keywords cannot be read") from None


def _header(stream: IO[bytes]) -> Header:
    head = stream.read(_HEADER_BYTES)
    first, last, *data = (int(head[at : at + 8].strip() or 0) for at in range(10, 42, 8))
    if not _HEADER_BYTES <= first < last:
        raise damaged("its header does not say where the keywords are")
    stream.seek(first)
    if len(text := stream.read(last + 1 - first)) <= last - first:
        raise damaged("it is cut short")
    parsed = _parsed(text)
    keywords = {key.strip(): value.strip() for key, value in parsed.text.items()}
    channels = [_channel(parsed.channels, number) for number in range(1, parsed.channel_count + 1)]
    event = _event_type(keywords, len(channels))
    segments = [[int(keywords.get(key) or 0) for key in ("begindata", "enddata")], data]
    start, events = _data_segment(segments, event.itemsize, parsed.event_count)
    return Header(head[3:6].decode(), keywords, channels, event, start, events)


def _parsed(text: bytes) -> Any:
    """FlowIO is given the keywords alone, since it would hold all the events at once."""
    from flowio import FlowData

    mark = text[:1]
    text = text.rstrip(b"\0 \r\n".replace(mark, b"")).removesuffix(mark) + mark
    # Some instruments write empty values, which would pass for an escaped delimiter.
    empty = rb"(?<=D)[^D]+DD(?=\$)|(?<=D)\$\w+DD(?!D)".replace(b"D", b"\\x%02x" % text[0])
    # Of two values the later counts: FCS 2.0 needs no $TOT, and no analysis is wanted.
    parts = b"", b"$TOT", b"-1", re.sub(empty, b"", text)[1:] + b"$BEGINANALYSIS", b"0"
    text = mark.join([*parts, b"$ENDANALYSIS", b"0", b""])
    offsets = _HEADER_BYTES, _HEADER_BYTES + len(text) - 1, 0, 0, 0, 0
    file = io.BytesIO(b"FCS3.1    " + b"%8d" * 6 % offsets + text)
    return FlowData(file, only_text=True, use_header_offsets=True, nextdata_offset=0)


def _channel(channels: Mapping[int, Any], number: int) -> Channel:
    if number not in channels:
        raise KeyError(f"p{number}n")
    found = channels[number]
    names = found["pnn"].strip(), found["pns"].strip()
    channel = Channel(*names, found["pnr"], found["png"] or 1.0, *found["pne"])
    logged = 0 < channel.decades <= _MOST_DECADES and channel.range > 0 and channel.bottom > 0
    if not (all(map(math.isfinite, channel[2:])) and (logged or not channel.decades)):
        raise damaged(f"the range or the amplifier of {channel.detector!r} is impossible")
    return channel


def _event_type(keywords: Mapping[str, str], channels: int) -> np.dtype:
    remedy = "which complearn does not read; export it as FCS 3.1 with floating-point numbers"
    if keywords.get("mode", "L").upper() != "L":
        raise InputError(f"this FCS file holds histograms ($MODE), {remedy}")
    if not (order := _BYTE_ORDERS.get(keywords["byteord"].replace(" ", ""))):
        raise InputError(f"this FCS file has the byte order {keywords['byteord']!r}, {remedy}")
    if channels < 1:
        raise damaged("it has no channels")
    types = []
    for number in range(1, channels + 1):
        kind, bits = keywords["datatype"].upper(), keywords[f"p{number}b"]
        if not (found := _TYPES.get(kind + bits.lstrip("0"))):
            raise InputError(f"this FCS file has $DATATYPE {kind!r} of {bits!r} bits, {remedy}")
        types.append(("", order + found))
    return np.dtype(types)


def _data_segment(segments: list[list[int]], event_bytes: int, events: int) -> tuple[int, int]:
    """The start and the number of events. Either of the two places that say so may be stale."""
    if not events:
        return 0, 0
    for start, end in segments:
        # The end should be the last byte, but is often the one after it.
        room = (end + 1 - start) // event_bytes
        if start >= _HEADER_BYTES and room >= 0 and events in (room, -1):
            return start, room
    raise damaged(f"its data is not the size of the {events:,} events that $TOT counts")
