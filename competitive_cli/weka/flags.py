"""A WEKA command line."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from competitive_cli.reading.formats.java import java_number
from competitive_cli.support.errors import InputError, suggestion
from competitive_cli.support.limits import MAX_UNITS

SOM = "SelfOrganizingMap"
LVQ = "LVQ"
_PACKAGE = "weka.clusterers."
_LAUNCHER_FLAGS = ("weka.Run", "-no-scan", "-no-load")
_MAX_JAVA_INT = 2**31 - 1


class Job(NamedTuple):
    """What the flags ask for. The defaults are WEKA's; LVQ's clusters are a map one unit high."""

    scheme: str
    train: str
    test: str | None = None
    class_column: str | None = None
    rows_only: bool = False
    scaled: bool = True
    statistics: bool = True
    width: int = 2
    height: int = 2
    rate: float = 1.0
    ordering_epochs: int = 2000
    convergence_epochs: int = 1000

    @property
    def units(self) -> int:
        return self.width * self.height


# Each numeric flag's (field, low, high). WEKA ignores a value unless `low < value <= high`.
_NUMBERS: dict[str, dict[str, tuple[str, float, float]]] = {
    SOM: {
        "-W": ("width", 0, math.inf),
        "-H": ("height", 0, math.inf),
        "-L": ("rate", 0.01, 1),
        "-O": ("ordering_epochs", 1999, math.inf),
        "-C": ("convergence_epochs", 999, math.inf),
    },
    LVQ: {"-C": ("width", 0, math.inf), "-L": ("rate", 0, 1)},
}
_GENERAL = ("-t", "-T", "-c", "-p")
_SWITCHES = ("-I", "-S")
_ALTERNATIVES = {
    "-d": "to keep a model, use `complearn {command} DATA --save MODEL.json`",
    "-l": "train with `complearn {command} DATA --save MODEL.json`, "
    "then use `complearn predict MODEL.json DATA` or `complearn report MODEL.json DATA`",
    "-x": "WEKA does not cross-validate this scheme; score other rows with "
    "`complearn report MODEL.json DATA`, or cross-validate with `complearn classify DATA --cv N`",
    "-s": "nothing in this scheme is random; `complearn {command} DATA --seed N` takes a seed",
    "-g": "for a picture, use `complearn plot MODEL.json DATA --kind KIND -o FILE`",
    "-N": "the number of clusters is -C for LVQ and -W times -H for the map, "
    "or `complearn {command} DATA --clusters N`",
    "-force-batch-training": "it changes nothing in WEKA, so leave it out; "
    "batch training is `complearn {command} DATA --method batch`",
    "-do-not-check-capabilities": "`complearn {command} DATA` takes dates, text and row weights",
    "-output-debug-info": "`complearn inspect DATA` shows how a file was read",
    "-synopsis": "see `complearn weka --help`",
    "-info": "see `complearn weka --help`",
}


def parse(arguments: Sequence[str], warn: Callable[[str], None]) -> Job:
    """The job that `SCHEME FLAGS` asks for. Each ignored value is reported to `warn`."""
    name, *flags = [argument for argument in arguments if argument not in _LAUNCHER_FLAGS] or [""]
    scheme = _scheme(name)
    values = _values(scheme, flags)
    if "-t" not in values:
        raise InputError("name the training file with -t FILE")
    job = Job(
        scheme,
        values["-t"],
        values.get("-T"),
        values.get("-c"),
        rows_only="-p" in values and "-c" not in values,
        scaled="-I" not in values,
        statistics="-S" not in values,
    )
    if scheme == LVQ:
        job = job._replace(height=1)
    ignored = []
    for flag, (field, low, high) in _NUMBERS[scheme].items():
        if flag not in values:
            continue
        text, default = values[flag], getattr(job, field)
        if low < (value := _number(flag, text, type(default))) <= high:
            job = job._replace(**{field: value})
        else:
            bounded = f"values above {low} and at most {high}"
            span = bounded if high < math.inf else f"{low + 1} or more"
            ignored.append(
                f"{flag} {text} is ignored, as WEKA takes only {span}; using {default:g}"
            )
    if "-p" in values and job.class_column:
        ignored.append(f"-p {values['-p']} is ignored, as WEKA ignores it beside -c")
    _check(job, values.get("-p"))
    for line in ignored:
        warn(line)
    return job


def _scheme(name: str) -> str:
    """As in weka.Run, any end of the class's name will do, down to `LVQ` or `.LVQ`."""
    for scheme in (SOM, LVQ):
        if f".{_PACKAGE}{scheme}".endswith("." + name.removeprefix(".")):
            return scheme
    known = f"{_PACKAGE}{SOM} or {_PACKAGE}{LVQ}"
    if not name or name.startswith("-"):
        raise InputError(f"the scheme comes first: {known}; see complearn weka --help")
    hint = suggestion(name.rpartition(".")[2], (SOM, LVQ))
    ours = "; for other work, see complearn som, lvq and classify"
    raise InputError(f"the scheme must be {known}, not {name!r}{hint or ours}")


def _values(scheme: str, flags: Sequence[str]) -> dict[str, str]:
    """Each flag's value. WEKA takes an empty one, from an unset shell variable, as not given."""
    values: dict[str, str] = {}
    words = iter(flags)
    for flag in filter(None, words):
        if flag not in (*_GENERAL, *_SWITCHES, *_NUMBERS[scheme]):
            raise InputError(_unsupported(scheme, flag))
        if flag in values:
            raise InputError(f"{flag} is given twice")
        value = flag if flag in _SWITCHES else next(words, None)
        if value is None:
            raise InputError(f"{flag} needs a value")
        if value:
            values[flag] = value
    return values


def _unsupported(scheme: str, flag: str) -> str:
    command = "som" if scheme == SOM else "lvq"
    if flag in _ALTERNATIVES:
        return f"{flag} is not supported: {_ALTERNATIVES[flag].format(command=command)}"
    if flag in _NUMBERS[SOM]:
        return f"{flag} is a flag of {SOM}, not of {LVQ}; see `complearn lvq --help` for our own"
    if not flag.startswith("-"):
        return f"{flag!r} follows no flag; the training file is named with -t FILE"
    known = " ".join((*_GENERAL, *_NUMBERS[scheme], *_SWITCHES))
    return f"{scheme} has no flag {flag}, only {known}; `complearn {command} --help` lists ours"


def _number(flag: str, text: str, kind: type) -> Any:
    value = java_number(text)
    if value is None or (kind is int and not text.lstrip("+-").isdigit()):
        expected = "a whole number" if kind is int else "a number"
        raise InputError(f"{flag} must be {expected}, not {text!r}")
    if kind is int and abs(value) > _MAX_JAVA_INT:
        raise InputError(f"{flag} {text} is too large; the limit is {_MAX_JAVA_INT:,}")
    return kind(value)


def _check(job: Job, listed_attributes: str | None) -> None:
    if job.units > MAX_UNITS:
        raise InputError(f"that is {job.units:,} units; the limit is {MAX_UNITS:,}")
    if job.rows_only and listed_attributes != "0":
        raise InputError(
            f"only -p 0 is supported, not -p {listed_attributes}; for each row's cluster beside "
            "its columns, use `complearn predict`, or --assignments with `complearn som` or `lvq`"
        )
    if job.scheme == LVQ and job.test and job.test.isdigit():
        raise InputError(
            "-T names the test file, so WEKA's LVQ always runs 1000 epochs; "
            f"for another count, use `complearn lvq DATA --epochs {job.test}`"
        )
    if job.class_column and job.test:
        raise InputError(
            "-c and -T do not go together in WEKA; to match classes on a test file, "
            "train with --save and use `complearn report MODEL.json DATA`"
        )
