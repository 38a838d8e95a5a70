import click

from competitive_cli.cli.progress import progress_bar
from competitive_cli.support.outputs import print_notes, write_text
from competitive_cli.weka.evaluation import evaluate
from competitive_cli.weka.flags import parse


@click.command(
    short_help="Run one of WEKA's two clusterers with WEKA's own flags and output.",
    options_metavar="",
    context_settings={
        "ignore_unknown_options": True,
        "allow_interspersed_args": False,
        "help_option_names": ["-h", "-help", "--help"],
    },
)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="SCHEME FLAGS")
@click.pass_context
def command(context: click.Context, arguments: tuple[str, ...]) -> None:
    """\b
    Examples:
      complearn weka weka.clusterers.SelfOrganizingMap -W 3 -H 1 -t iris.arff -c last
      complearn weka weka.clusterers.LVQ -C 3 -L 0.01 -t train.arff -T test.arff -p 0
      complearn weka .LVQ -t iris.csv

    Print the bytes that WEKA prints, so that scripts and their saved outputs keep working. That
    keeps WEKA's faults too; `complearn som` and `complearn lvq` have none of them.

    \b
    Flags of both schemes:
      -t FILE          The training file.
      -T FILE          A test file with the same columns.
      -c first|last|N  Hold this column out, and match its classes to the clusters.
      -p 0             Print only each row's cluster, for the test file if there is one.
      -I               Do not scale the attributes.
      -S               Leave out the table of statistics.

    \b
    weka.clusterers.SelfOrganizingMap:
      -W N, -H N       The width and height of the map.  [default: 2]
      -L X             The first learning rate, above 0.01 and at most 1.  [default: 1]
      -O N             Ordering epochs, at least 2000.  [default: 2000]
      -C N             Convergence epochs, at least 1000.  [default: 1000]

    \b
    weka.clusterers.LVQ:
      -C N             The number of clusters.  [default: 2]
      -L X             The learning rate, above 0 and at most 1.  [default: 1]

    As in WEKA, a number out of range is ignored; a line on standard error says so.
    """
    if not set(context.help_option_names).isdisjoint(arguments):
        click.echo(context.get_help())
        return
    job = parse(arguments, warn=lambda line: print_notes([line]))
    with progress_bar("Training") as progress:
        output = evaluate(job, progress)
    write_text(None, output)
