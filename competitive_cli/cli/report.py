from typing import Any

from competitive_cli.analysis.assignments import unseen_in, unseen_notes
from competitive_cli.api.reporting import report_on_files
from competitive_cli.cli import parameters
from competitive_cli.cli.drift import fail_on_drift_option, warn_of_drift
from competitive_cli.cli.outputs import (
    check_result_paths,
    require_room_for_rows,
    row_parameters,
    write_results,
)
from competitive_cli.cli.progress import progress_bar
from competitive_cli.options.reading import FileOptions
from competitive_cli.options.running import PageOptions, RunOptions
from competitive_cli.render.formats import FORMATS
from competitive_cli.support.outputs import print_notes


@parameters.command(
    "Report on any data, by a saved model.",
    *parameters.model_parameters(
        parameters.files_argument(),
        *parameters.output_parameters(FORMATS),
        *parameters.flags(PageOptions),
        *row_parameters(),
        fail_on_drift_option(),
    ),
)
def command(**values: Any) -> int:
    """\b
    Examples:
      complearn report model.json new-rows.csv
      complearn report model.json iris.arff -o report.html

    Print the report that training prints, for the rows of DATA, without training again. MODEL is
    a file that --save wrote. On the training data, the numbers are those of training. On other
    rows, a section on drift says what has moved since.
    """
    parameters.check_model_paths(values)
    check_result_paths(values)
    options = parameters.options_from(FileOptions, values)
    running = parameters.options_from(RunOptions, values)
    model, paths, fail = values["model"], values["data"], values["fail_on_drift"]
    with report_on_files(model, paths, options, running, progress_bar, fail) as result:
        assert result.model
        print_notes(unseen_notes(unseen_in(result.model.encoding, result.table)))
        require_room_for_rows(values, result.table)
        write_results(result, values)
        # The report tells of drift itself, so only a failure needs explaining.
        return warn_of_drift(result.model, result.report.get("drift") if fail else None, fail)
