from functools import partial
from typing import Any

import click

from competitive_cli.api.replay import replay_of
from competitive_cli.checking.suite import cases_for, findings
from competitive_cli.checking.summary import FORMATS, format_of, render_verdicts
from competitive_cli.cli import parameters
from competitive_cli.cli.progress import progress_bar
from competitive_cli.options.checking import CheckOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.support.errors import InputError
from competitive_cli.support.outputs import check_outputs, print_notes, write_text


@parameters.command(
    "Check that saved outputs still come out the same.",
    parameters.files_argument("saved"),
    click.Option(
        ["--against"],
        type=parameters.PATH,
        metavar="FILE|FOLDER|-",
        help="Run nothing: compare with this new output, or with a folder's files by name.",
    ),
    *parameters.flags(CheckOptions),
    parameters.file_option("--junit", help="Also write the verdicts here, as JUnit XML."),
    *parameters.output_parameters(FORMATS),
    *parameters.flags(RunOptions),
)
def command(**values: Any) -> int:
    """\b
    Examples:
      complearn som iris.arff -o saved.json && complearn check saved.json
      complearn check baselines/ --junit check.xml
      complearn weka .LVQ -t iris.arff | complearn check from-weka.txt --against -

    Run the command behind each saved JSON report again, and say what moved. SAVED is a file, or
    a folder to search. Its data is looked for from the current folder and from the saved file's.
    Data outside those is used only while it is unchanged, unless --data names its folder. With
    --against, outputs may also be text or CSV, WEKA's included.

    Exits with 0 if nothing moved, 1 if a result or the data changed, and 2 if a file could not
    be checked.
    """
    options = parameters.options_from(CheckOptions, values)
    running = parameters.options_from(RunOptions, values)
    if values["against"] is not None:
        reason = "does not go with --against, which runs nothing"
        running.refuse(running.given, reason)
        options.refuse(["data"], reason)
    if values["junit"] == "-":
        raise InputError("--junit names a file; for standard output, use --format junit")
    cases = cases_for(values["saved"], values["against"])
    outputs = [values["output"], values["junit"]]
    inputs = [path for case in cases for path in case if path]
    check_outputs(outputs, inputs)

    replay = partial(replay_of, running=running, bar=progress_bar)
    verdicts = []
    for verdict, _, read in findings(cases, options, replay):
        verdicts.append(verdict)
        inputs += read
        if verdict.status == "error":
            print_notes([f"{verdict.saved}: {verdict.problem}"])
    # Only now is it known which data files the reports name.
    check_outputs(outputs, inputs)
    if values["junit"]:
        write_text(values["junit"], render_verdicts(verdicts, "junit"))
    format = values["format"] or format_of(values["output"])
    write_text(values["output"], render_verdicts(verdicts, format))
    return max(verdict.exit_code for verdict in verdicts)
