from typing import Any

from competitive_cli.analysis.assignments import unseen_in, unseen_notes
from competitive_cli.analysis.report import with_lists
from competitive_cli.api.training import report_on
from competitive_cli.cli import parameters
from competitive_cli.cli.progress import progress_bar
from competitive_cli.cli.results import chosen_format, write_report
from competitive_cli.cli.scoring import saved_model, scoring_parameters, table_for
from competitive_cli.options.reading import FileOptions
from competitive_cli.options.running import PageOptions
from competitive_cli.render.formats import FORMATS
from competitive_cli.support.outputs import tell


@parameters.command(
    "Report on any data, by a saved model.",
    *scoring_parameters(*parameters.output_parameters(FORMATS), *parameters.flags(PageOptions)),
)
def command(**values: Any) -> None:
    """\b
    Examples:
      complearn report model.json new-rows.csv
      complearn report model.json iris.arff -o report.html

    Print the report that training prints, for the rows of DATA, without training again. MODEL is
    a file that --save wrote. On the training data, the numbers are those of training.
    """
    chosen_format(values)
    model, sha256 = saved_model(values)
    with table_for(model, values["data"], values) as table:
        with progress_bar("Measuring") as progress:
            report = report_on(model, table, progress)
        given = with_lists(parameters.options_from(FileOptions, values).given)
        report["model"] = {"path": values["model"], "sha256": sha256, "given": given}
        tell(unseen_notes(unseen_in(model.encoding, table)))
        write_report(report, values, model, table)
