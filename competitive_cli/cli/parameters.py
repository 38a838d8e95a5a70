"""Declared options as click parameters, and the parameters that commands share."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from itertools import chain
from typing import Any, TypeVar

import click

from competitive_cli.options.declare import Option, Options, declared
from competitive_cli.options.reading import ColumnOptions, FileOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.support.errors import InputError
from competitive_cli.support.outputs import check_outputs

Chosen = TypeVar("Chosen", bound=Options)

# Click only completes file names: the readers say better what is wrong with one.
PATH = click.Path(readable=False)

_SHELL_EXPANDS_WILDCARDS = sys.platform != "win32"
_METAVARS: dict[type, str] = {int: "N", float: "X", str: "TEXT"}
_HEADINGS = ("Options", "Columns", "Files", "Where the work runs")
_HEADING_OF: dict[str | None, str] = {
    **dict.fromkeys(declared(ColumnOptions), "Columns"),
    **dict.fromkeys(declared(FileOptions), "Files"),
    **dict.fromkeys(declared(RunOptions), "Where the work runs"),
}


class Command(click.Command):
    """A command whose long list of options is shown under headings."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _, _, typed = self.make_parser(ctx).parse_args(list(args))
        rest = super().parse_args(ctx, args)
        if not ctx.resilient_parsing:
            _refuse_second_values(typed)
        for parameter in self.params:
            # Only lists of files: a pattern given to an option is one of columns.
            if parameter.name and parameter.nargs == -1 and not _SHELL_EXPANDS_WILDCARDS:
                patterns = ctx.params[parameter.name] or ()
                ctx.params[parameter.name] = tuple(chain(*map(_files_matching, patterns)))
        return rest

    def option_groups(self, ctx: click.Context) -> dict[str, list[tuple[str, str]]]:
        groups: dict[str, list[tuple[str, str]]] = {heading: [] for heading in _HEADINGS}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                groups[_HEADING_OF.get(parameter.name, "Options")].append(record)
        return {heading: records for heading, records in groups.items() if records}

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, records in self.option_groups(ctx).items():
            with formatter.section(heading):
                formatter.write_dl(records)


def _refuse_second_values(typed: list[click.Parameter]) -> None:
    """Click would keep the last value of a repeated option, and say nothing."""
    for option, count in Counter(typed).items():
        if count > 1 and isinstance(option, click.Option) and not option.multiple:
            names = " or ".join([option.opts[-1], *option.secondary_opts])
            if not option.is_flag or option.secondary_opts:
                raise InputError(f"{names} is given {count} times, and takes one value; keep one")


def _files_matching(pattern: str) -> list[str]:
    """The matches in order, or the pattern itself if there is none, as in a shell."""
    from glob import glob

    pattern = os.path.expanduser(pattern)
    return [pattern] if os.path.exists(pattern) else sorted(glob(pattern)) or [pattern]


def command(
    summary: str, *parameters: click.Parameter
) -> Callable[[Callable[..., int | None]], click.Command]:
    """Make a function a command. It is passed each parameter's value by name."""
    return click.command(cls=Command, short_help=summary, params=list(parameters))


def flags(options: type[Options]) -> list[click.Parameter]:
    """A parameter for each option. Values stay text: `options_from` checks them."""
    return [_flag(option) for option in declared(options).values()]


def options_from(options: type[Chosen], values: Mapping[str, Any]) -> Chosen:
    return options.of(given_in(options, values))


def given_in(options: type[Options], values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: values[key] for key in declared(options) if values.get(key) not in (None, ())}


def _flag(option: Option) -> click.Option:
    values = option.values
    text = option.help + (" Repeatable." if option.repeats else "")
    has_default = option.default not in (None, ()) and values.type is not bool
    if option.default_text or has_default:
        text += f"  [default: {option.default_text or option.default}]"
    if values.type is bool:
        name = option.flag + (f"/--no-{option.flag[2:]}" if option.default is None else "")
        return click.Option([name, option.key], is_flag=True, default=None, help=text)
    forms = [_METAVARS[values.type]] if values.type else []
    return click.Option(
        [option.flag, option.key],
        metavar=option.metavar or "|".join([*forms, *values.words]),
        multiple=option.repeats,
        help=text,
        shell_complete=lambda _, __, typed: [w for w in values.words if w.startswith(typed)],
    )


def files_argument(name: str = "data") -> click.Argument:
    return click.Argument([name], nargs=-1, required=True, type=PATH)


def file_option(*names: str, help: str, default: str | None = None) -> click.Option:
    return click.Option(names, type=PATH, default=default, metavar="FILE", help=help)


def with_columns_option() -> click.Option:
    return click.Option(
        ["--with-columns"], is_flag=True, help="Write the data's own columns after each answer."
    )


def output_parameters(formats: tuple[str, ...]) -> list[click.Parameter]:
    return [
        click.Option(
            ["--format"],
            type=click.Choice(formats, case_sensitive=False),
            metavar="|".join(formats),
            help=f"How to write the result.  [default: by --output's extension, else {formats[0]}]",
        ),
        file_option(
            "-o", "--output", help="Write the result here, not to standard output.", default="-"
        ),
    ]


def model_parameters(*others: click.Parameter) -> list[click.Parameter]:
    """For a command that takes a saved model and data."""
    return [click.Argument(["model"], type=PATH), *others, *flags(FileOptions), *flags(RunOptions)]


def check_model_paths(values: Mapping[str, Any], *more_data: str) -> None:
    data = [*values["data"], *more_data]
    if values["model"] == "-" and "-" in data:
        raise InputError("the model and the data cannot both come from standard input")
    check_outputs([values["output"]], [values["model"], *data])
