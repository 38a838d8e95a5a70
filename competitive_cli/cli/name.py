import re
from typing import Any

import click

from competitive_cli.api.naming import name_clusters
from competitive_cli.cli import parameters
from competitive_cli.support.errors import InputError
from competitive_cli.support.outputs import write_text


@parameters.command(
    "Give names to a saved model's clusters.",
    click.Argument(["model"], type=parameters.PATH),
    click.Argument(["names"], nargs=-1, metavar="[CLUSTER=NAME]..."),
)
def command(**values: Any) -> None:
    """\b
    Examples:
      complearn name segments.json 0=Loyal 1='At risk'
      complearn name segments.json 1=
      complearn name segments.json

    Write the names into MODEL, and list all that it has. Reports, rows and pictures then show
    them, and --start keeps them. An empty name removes one.
    """
    names: dict[int, str] = {}
    for pair in values["names"]:
        if not (match := re.fullmatch(r"\s*([0-9]{1,18})\s*=(.*)", pair, re.DOTALL)):
            raise InputError(f"{pair!r} is not CLUSTER=NAME; quote a name with spaces: 1='At risk'")
        if names.setdefault(int(match[1]), match[2]) != match[2]:
            raise InputError(f"cluster {match[1]} is given two names; keep one")
    model = name_clusters(values["model"], names)
    clusters = range(len(model.codebook.centres))
    write_text("-", "".join(f"{model.title(cluster)}\n" for cluster in clusters))
