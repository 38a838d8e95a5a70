"""`roc`: what a classifier catches of each class, against its false alarms."""

from __future__ import annotations

from matplotlib.ticker import PercentFormatter

from competitive_cli.analysis.classifying import classifier_report
from competitive_cli.render.colours import MUTED, category_colours
from competitive_cli.render.plots.labels import as_label
from competitive_cli.render.plots.legends import add_legend
from competitive_cli.render.plots.plot import Plot
from competitive_cli.render.sections import counted
from competitive_cli.support.errors import InputError

_MOST_CURVES = 10


def draw_roc(plot: Plot) -> None:
    if not (evaluation := classifier_report(plot.classifier, plot.table)["evaluation"]):
        raise plot.no_classes()
    curves, scores = evaluation["roc"], evaluation["per_class"]
    if not curves:
        raise InputError("--kind roc needs rows of two classes or more", plot.table.name)
    labels = sorted(curves, key=lambda label: -scores[label]["support"])
    # Of two classes, each one's curve mirrors the other's, and it is the rarer that is sought.
    shown = labels[1:] if len(labels) == 2 else labels[:_MOST_CURVES]
    shown = [label for label in curves if label in shown]

    axes, colours = plot.figure.panel(0, 0, 4.6, 4.6), category_colours(len(shown))
    axes.plot([0, 1], [0, 1], color=MUTED, linewidth=0.8, linestyle="--")
    for label, colour in zip(shown, colours, strict=True):
        rates = (curves[label][f"{kind}_positive_rate"] for kind in ("false", "true"))
        axes.plot(*rates, color=colour, linewidth=1.8, clip_on=False)
        line = evaluation["confusion"][at := evaluation["labels"].index(label)]
        others = sum(map(sum, evaluation["confusion"])) - sum(line)
        alarms = sum(row[at] for row in evaluation["confusion"]) - line[at]
        axes.plot(alarms / others, scores[label]["recall"], "o", color=colour, clip_on=False)
    axes.set(xlim=(0, 1), xlabel="False positive rate: share of the other rows flagged")
    axes.set(ylim=(0, 1), ylabel="True positive rate: share of the class caught")
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_formatter(PercentFormatter(1))
    axes.grid()
    names = [f"{as_label(label, 24)}, AUC {curves[label]['auc']:.3f}" for label in shown]
    add_legend(axes, colours, names, plot.class_name)
    note = f"Each class against the rest, on {counted(evaluation['rows'], 'row')}."
    note += " A dot marks the default decision, and the dashed line is chance."
    cut = f"The {len(shown)} commonest classes." if len(labels) > _MOST_CURVES else ""
    plot.finish("ROC curves", note, "If the model learned from the rows, this flatters it.", cut)
