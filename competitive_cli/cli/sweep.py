from __future__ import annotations

from functools import partial
from typing import Any

import click

from competitive_cli.analysis.ranking import CRITERIA
from competitive_cli.api.sweeping import plan_sweep, sweep_files
from competitive_cli.cli import parameters
from competitive_cli.cli.outputs import check_result_paths, require_room_for_rows, write_results
from competitive_cli.cli.progress import progress_bar
from competitive_cli.cli.results import chosen_format
from competitive_cli.cli.training import training_parameters
from competitive_cli.options.commands import TRAINING_OPTIONS
from competitive_cli.options.running import RunOptions
from competitive_cli.options.sweeping import TRUTHS, sweepable
from competitive_cli.options.training import TrainingOptions

_HELP = """\b
Examples:
  complearn sweep som iris.arff --width 2..5 --height 2,3 --learning-rate 0.1,1 --seed 0..2
  complearn sweep lvq customers.csv --clusters 2..12 --save segments.json
  complearn sweep classify iris.arff --algorithm glvq,gmlvq --prototypes 1..3

Train with every combination of the values given, and rank the runs. Any option of the algorithm
takes a list (2,3), a range (2..5), or a range with a step (0.1..0.5:0.1); a switch takes
false,true. --save and --assignments are for the best run.
"""
_SWITCH_VALUES = "[false,true]"


class _Sweep(parameters.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A switch is on when it stands alone, and must not take DATA for its value."""
        switches = {p.opts[0] for p in self.params if p.metavar == _SWITCH_VALUES}
        words = [
            f"{word}=true"
            if word in switches and not set(following.lower().split(",")) <= TRUTHS.keys()
            else word
            for word, following in zip(args, [*args[1:], ""], strict=False)
        ]
        return super().parse_args(ctx, words)


def _run(kind: type[TrainingOptions], **values: Any) -> None:
    sweep = plan_sweep(kind, parameters.given_in(kind, values), values["rank_by"])
    running = parameters.options_from(RunOptions, values)
    check_result_paths(values)
    if chosen_format(values) != "json":
        sweep.grid.runs[0].refuse(["compare"], "shows in a sweep only with --format json")
    with_model = bool(values["save"] or values["assignments"] or chosen_format(values) == "html")
    check = partial(require_room_for_rows, values)
    with sweep_files(values["data"], sweep, running, progress_bar, with_model, check) as result:
        write_results(result, values)


def _subcommand(kind: type[TrainingOptions]) -> click.Command:
    axes = sweepable(kind)
    criteria = list(CRITERIA[kind.command])
    rank_by = click.Option(
        ["--rank-by"],
        metavar="FIGURE",
        help=f"One of {', '.join(criteria)}.  [default: {criteria[0]}]",
    )
    taken = [each for each in training_parameters(kind) if each.name != "out_of_fold"]
    listed = [_as_axis(each) if each.name in axes else each for each in taken]
    return _Sweep(
        kind.command,
        params=[rank_by, *listed],
        callback=partial(_run, kind),
        help=_HELP,
        short_help=f"Compare settings of `complearn {kind.command}`.",
    )


def _as_axis(parameter: click.Parameter) -> click.Option:
    assert isinstance(parameter, click.Option) and parameter.name
    metavar = _SWITCH_VALUES if parameter.is_flag else f"{parameter.metavar},..."
    names = [parameter.opts[0], parameter.name]
    return click.Option(names, multiple=True, metavar=metavar, help=parameter.help)


command = click.Group(
    commands=[_subcommand(kind) for kind in TRAINING_OPTIONS.values()],
    help=_HELP,
    short_help="Compare settings.",
    no_args_is_help=False,
)
