from typing import Any

from competitive_cli.api.reporting import inspect_files
from competitive_cli.cli import parameters
from competitive_cli.cli.progress import progress_bar
from competitive_cli.cli.results import chosen_format, write_report
from competitive_cli.options.reading import InspectOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.render.formats import FORMATS
from competitive_cli.support.outputs import check_outputs


@parameters.command(
    "Show how a file was read.",
    parameters.files_argument(),
    *parameters.flags(InspectOptions),
    *parameters.output_parameters(FORMATS),
    *parameters.flags(RunOptions),
)
def command(**values: Any) -> None:
    """\b
    Examples:
      complearn inspect customers.csv
      complearn inspect --head 20 --sheet Orders --id customer_no sales.xlsx

    Show what was found in DATA, and each column's kind, role and values. The roles are those
    that som and lvq would give with the same options.
    """
    options = parameters.options_from(InspectOptions, values)
    running = parameters.options_from(RunOptions, values)
    if chosen_format(values) == "csv":
        options.refuse(["head"], "does not go with CSV, which lists the columns alone")
    check_outputs([values["output"]], values["data"])
    with inspect_files(values["data"], options, running, progress_bar) as result:
        write_report(result, values)
