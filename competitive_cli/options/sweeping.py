"""The runs of a sweep, from options that are given lists and ranges."""

from __future__ import annotations

import math
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import islice, product
from typing import Any, NamedTuple

from competitive_cli.options.classifying import EVALUATION_KEYS
from competitive_cli.options.declare import Option, declared, flag
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.options.training import TrainingOptions
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import MAX_SWEEP_RUNS

TRUTHS = {"true": True, "false": False}


class Skipped(NamedTuple):
    """A combination of values that cannot be trained."""

    given: Mapping[str, Any]
    error: InputError


class SweepGrid(NamedTuple):
    """Every combination of the values given, as runs to train or as skipped."""

    given: Mapping[str, Any]  # by key; a list for an option with several values
    axes: Mapping[str, Sequence[Any]]  # those options alone
    runs: Sequence[TrainingOptions]
    skipped: Sequence[Skipped]


_ONE_RUN_KEYS = ("start", "stability")


def sweepable(kind: type[TrainingOptions]) -> dict[str, Option]:
    """The options that may vary. The data is read once, and every run is evaluated alike."""
    fixed = {*declared(ColumnOptions), *EVALUATION_KEYS, *_ONE_RUN_KEYS, "group", "class_weight"}
    return {key: option for key, option in declared(kind).items() if key not in fixed}


def plan_runs(
    kind: type[TrainingOptions],
    typed: Mapping[str, Any],
    options_of: Callable[[Mapping[str, Any]], TrainingOptions] | None = None,
) -> SweepGrid:
    """The grid of a sweep. `typed` has a list of texts for each sweepable option that was set."""
    options = sweepable(kind)
    kind.unchecked({key: typed[key] for key in _ONE_RUN_KEYS if key in typed}).refuse(
        _ONE_RUN_KEYS, f"is for one run of {kind.command}, not for a sweep"
    )
    fixed = dict(kind.of({k: v for k, v in typed.items() if k not in options}).given)
    values = {key: _values(option, typed[key]) for key, option in options.items() if key in typed}
    if math.prod(map(len, values.values())) > MAX_SWEEP_RUNS:
        raise InputError(f"a sweep is limited to {MAX_SWEEP_RUNS:,} runs; give fewer values")
    runs, skipped = [], []
    for combination in product(*values.values()):
        chosen = dict(zip(values, combination, strict=True))
        # A switch that is off is a switch that was not typed.
        given = {k: v for k, v in chosen.items() if v is not False} | fixed
        try:
            runs.append((options_of or kind.of)(given))
        except InputError as error:
            skipped.append(Skipped(chosen, error))
    axes = {key: each for key, each in values.items() if len(each) > 1}
    given = {key: axes.get(key, values[key][0]) for key in values} | fixed
    grid = SweepGrid(given, axes, runs, skipped)
    require_every_value(grid, runs, skipped)
    return grid


def place_of(given: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    """A run's values on some of the axes."""
    return {key: given.get(key, False) for key in keys}


def require_every_value(
    grid: SweepGrid, runs: Sequence[TrainingOptions], skipped: Sequence[Skipped]
) -> None:
    """A corner of the grid may be skipped, but a value that fits nowhere is a mistake."""
    tried = {pair for run in runs for pair in place_of(run.given, grid.axes).items()}
    for given, error in skipped:
        if not runs or not tried.issuperset(place_of(given, grid.axes).items()):
            raise error


def command_line(options: TrainingOptions, paths: Sequence[str]) -> str:
    """The shell command that trains with these options."""
    flags = [word for key, given in options.given.items() for word in as_typed(key, given)]
    dashed = any(path.startswith("-") and path != "-" for path in paths)
    words = [*flags, "--", *paths] if dashed else [*paths, *flags]
    return shlex.join(["complearn", options.command, *words])


def as_typed(key: str, given: Any) -> list[str]:
    """The words of a command line that give an option this value."""
    if isinstance(given, bool):
        return [flag(key if given else f"no_{key}")]
    values = given if isinstance(given, tuple | list) else [given]
    return [word for value in values for word in (flag(key), value_text(value))]


def value_text(value: Any) -> str:
    """An option's value as it would be typed."""
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _values(option: Option, texts: Sequence[str]) -> list[Any]:
    """The distinct values in an option's lists and ranges."""
    every = (value for text in texts for value in _expanded(option, text))
    return list(dict.fromkeys(map(option.parse, every)))


def _expanded(option: Option, text: str) -> Iterator[str | bool]:
    pieces = [piece.strip() for piece in text.split(",")]
    # Where one value may hold commas, only the option's keywords can be listed.
    if "," in option.metavar and not set(pieces) <= set(option.metavar.split("|")):
        pieces = [text]
    for piece in pieces:
        if option.values.type is bool:
            yield TRUTHS.get(piece.lower(), piece)
        elif option.values.type in (int, float) and ".." in piece:
            yield from islice(_range(option, piece), MAX_SWEEP_RUNS + 1)
        else:
            yield piece


def _range(option: Option, text: str) -> Iterator[str]:
    """`2..5` or `0.1..0.5:0.1`, counted in decimals so that 0.3 is 0.3."""
    span, _, stride = text.partition(":")
    ends = span.split("..")
    try:
        low, high, step = map(Decimal, [*ends, stride or "1"])
        rising = low <= high and 0 < step < 10**20 and "..." not in span
    except (ArithmeticError, ValueError):
        rising = False
    if not rising:
        raise InputError(f"{option.flag} {text}: write a range as LOW..HIGH or LOW..HIGH:STEP")
    for end in ends:
        option.parse(end)
    if not stride and (low != low.to_integral() or high != high.to_integral()):
        raise InputError(
            f"{option.flag} {text}: a range of fractions needs a step, as in {text}:0.1"
        )
    steps = 0
    while (value := low + steps * step) <= high:
        yield str(value.to_integral() if value == value.to_integral() else value)
        steps += 1
