"""The command line: each command's module is loaded only when it is used."""

from __future__ import annotations

import os
from contextlib import suppress
from importlib import import_module

import click

from competitive_cli import __version__
from competitive_cli.support.errors import InputError, suggestion

PROGRAM = "complearn"
_TRAINING_COMMANDS = ("som", "lvq", "classify")
_MODEL_COMMANDS = ("predict", "report", "name", "plot", "export")
COMMANDS = (*_TRAINING_COMMANDS, *_MODEL_COMMANDS, "sweep", "check", "inspect", "weka")
_COMPLETION_VARIABLE = "_COMPLEARN_COMPLETE"


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _TRAINING_COMMANDS:
            return import_module(f"{__name__}.training").command_named(cmd_name)
        if cmd_name in COMMANDS:
            return import_module(f"{__name__}.{cmd_name}").command
        if ctx.resilient_parsing:
            return None
        hint = suggestion(cmd_name, COMMANDS) or f"; the commands are {', '.join(COMMANDS)}"
        raise InputError(f"there is no command {cmd_name!r}{hint}")


def _print_version(context: click.Context, parameter: click.Parameter, asked: bool) -> None:
    if asked and not context.resilient_parsing:
        from competitive_cli import kernels

        click.echo(f"{PROGRAM} {__version__} (compiled kernels: {kernels.BUILD})")
        context.exit()


@click.group(
    PROGRAM,
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "terminal_width": 100},
)
@click.option(
    "--version",
    is_flag=True,
    expose_value=False,
    is_eager=True,
    callback=_print_version,
    help="Show the version and the kernel build in use.",
)
@click.pass_context
def program(context: click.Context) -> None:
    """\b
    Examples:
      complearn som --width 2 --height 2 iris.arff
      complearn lvq --clusters 3 iris.arff --save model.json
      complearn predict model.json new-rows.csv
      complearn classify iris.arff

    Competitive learning on ARFF, CSV and other tables. `complearn COMMAND --help` says more.
    """
    if context.invoked_subcommand is None:
        with suppress(OSError):
            click.echo(context.get_help(), err=True)
        context.exit(2)


def invoke(arguments: list[str]) -> int:
    """Run a command and return its exit code. Click's own error handling is left out."""
    if instruction := os.environ.get(_COMPLETION_VARIABLE):
        from click.shell_completion import shell_complete

        return shell_complete(program, {}, PROGRAM, _COMPLETION_VARIABLE, instruction)
    try:
        with program.make_context(PROGRAM, arguments) as context:
            return program.invoke(context) or 0
    except click.exceptions.Exit as ended:
        return ended.exit_code
    except click.ClickException as error:
        message = " ".join(error.format_message().split()).rstrip(".")
        within = getattr(error, "ctx", None)
        hint = f"; see {within.command_path} --help" if within and message[-1] not in "?)" else ""
        raise InputError(message[:1].lower() + message[1:] + hint) from None
