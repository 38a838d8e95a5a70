"""pyreadstat, run in a process of its own because some damaged files crash it."""

from __future__ import annotations

import io
import os
import pickle
import subprocess
import sys
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import require_memory

TOO_LARGE = "export it as CSV, which is read in pieces"
# pyreadstat gives every cell as a Python object.
_BYTES_PER_CELL = 40
_TRANSPORT_RECORD = 80
# The process imports from where this one does, and not from the current folder.
_START = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as m; m.serve()"


class Variable(NamedTuple):
    name: str
    cells: Array  # numbers, or strings as objects; user-missing values are missing
    display: str  # the program's format for showing it
    value_labels: dict[Any, str]


def read_apart(data: bytes, program: str, encoding: str | None) -> list[Variable]:
    if find_spec("pyreadstat") is None:
        remedy = "pip install 'complearn[stats]'"
        raise InputError(f"reading {program} files needs pyreadstat; run: {remedy}")
    request = pickle.dumps((data, program, encoding))
    command = [sys.executable, "-c", _START, *sys.path]
    finished = subprocess.run(command, input=request, capture_output=True)
    if finished.returncode:
        # If Python itself failed, its last line says why.
        cause = finished.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise _damaged(program, cause or "pyreadstat crashed on it")
    answer = pickle.loads(finished.stdout)
    if isinstance(answer, InputError):
        raise answer
    return answer


def serve() -> None:
    with open(os.dup(1), "wb") as output:
        # What the library prints must not get into the answer.
        os.dup2(2, 1)
        try:
            pickle.dump(read(*pickle.load(sys.stdin.buffer)), output)
        except InputError as error:
            pickle.dump(error, output)


def read(data: bytes, program: str, encoding: str | None) -> list[Variable]:
    import pyreadstat

    reader = _reader_name(program, data)
    if reader == "read_xport" and len(data) % _TRANSPORT_RECORD:
        raise InputError("the SAS file is cut short")
    options = {"encoding": encoding} if encoding and reader != "read_por" else {}

    def parsed(**more: bool) -> Any:
        parse = getattr(pyreadstat, reader)
        try:
            return parse(io.BytesIO(data), output_format="dict", **options, **more)
        # A damaged file raises whatever the first nonsense in it happens to cause.
        except Exception as error:
            cause = str(error).partition("\n")[0] or type(error).__name__
            if isinstance(error, UnicodeError) or "encoding" in cause or "character set" in cause:
                message = f"the {program} file's text cannot be read; name its --encoding"
                raise InputError(message) from None
            raise _damaged(program, cause) from None

    _, about = parsed(metadataonly=True)
    # The formats that state no number of rows are not compressed.
    count = about.number_rows * about.number_columns if about.number_rows else len(data) / 8
    require_memory(_BYTES_PER_CELL * count, f"reading the {program} file", TOO_LARGE)
    # Its own conversion knows few of the date formats, and wraps durations at 24 hours.
    cells, about = parsed(disable_datetime_conversion=True)
    return [
        Variable(
            name or "",
            np.array(cells.pop(name), object if stored == "string" else float),
            about.original_variable_types[name] or "",
            about.variable_value_labels.get(name, {}),
        )
        for name, stored in about.readstat_variable_types.items()
    ]


def _reader_name(program: str, data: bytes) -> str:
    if program == "SPSS":
        return "read_sav" if data.startswith(b"$FL") else "read_por"
    if program == "SAS":
        return "read_xport" if data.startswith(b"HEADER") else "read_sas7bdat"
    return "read_dta"


def _damaged(program: str, cause: str) -> InputError:
    return InputError(f"the {program} file is damaged or cut short ({cause})")
