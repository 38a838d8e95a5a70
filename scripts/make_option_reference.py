"""Write docs/options.md from the commands themselves: python scripts/make_option_reference.py"""

from __future__ import annotations

from pathlib import Path

import click

from competitive_cli.cli import COMMANDS, program
from competitive_cli.cli.parameters import Command

PAGE = Path(__file__).resolve().parent.parent / "docs" / "options.md"
INTRODUCTION = """\
# Options

`scripts/make_option_reference.py` generates this page from the declarations that also give
`--help`. A value out of range, or options that do not apply together, are refused.

`DATA` is a file, several files with the same columns, or `-` for standard input. A `COLUMN` is a
name or a position from 1. `COLUMNS` may also be a [list, range or glob](input.md#naming-columns).
"""
Records = list[tuple[str, str]]


def commands(group: click.Group, context: click.Context) -> list[click.Context]:
    found = []
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        child = click.Context(command, context, name)
        found += commands(command, child) if isinstance(command, click.Group) else [child]
    return found


def table(records: Records) -> str:
    lines = ["| option | meaning | default |", "|---|---|---|"]
    for flag, text in records:
        meaning, _, default = text.partition("  [default: ")
        cells = (f"`{flag}`", meaning, default.removesuffix("]"))
        lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return "\n".join(lines)


def page() -> str:
    parts = [INTRODUCTION.rstrip()]
    shared: dict[str, dict[str, str]] = {}
    listed: set[tuple[str, str]] = set()
    for context in commands(program, click.Context(program, info_name="complearn")):
        command, path = context.command, context.command_path
        usage = " ".join(command.collect_usage_pieces(context))
        parts += [f"## {path.partition(' ')[2]}", f"`{path} {usage}`", command.short_help]
        groups = command.option_groups(context) if isinstance(command, Command) else {}
        records = [record for record in groups.pop("Options", []) if "--help" not in record[0]]
        # A sweep repeats the options of the command that it runs.
        if context.parent.info_name in COMMANDS:
            records = [record for record in records if record not in listed]
            parts.append(f"It takes the options of [{command.name}](#{command.name}), and:")
        listed.update(records)
        parts += [table(records)] if records else []
        for heading, group in groups.items():
            flags = ", ".join(f"`{flag.split()[0]}`" for flag, _ in group)
            parts.append(f"[{heading}](#{heading.lower().replace(' ', '-')}): {flags}.")
            shared[heading] = dict(group) | shared.get(heading, {})
    for heading, group in shared.items():
        parts += [f"## {heading}", table(list(group.items()))]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
