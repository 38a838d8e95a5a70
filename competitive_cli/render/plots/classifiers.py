"""What a model goes by, and where it errs: `relevances`, `words` and `confusion`."""

from __future__ import annotations

import math

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from competitive_cli.analysis.classifying import classifier_report, relevances
from competitive_cli.analysis.words import MOST_DISTINCTIVE_WORDS, distinctive_words
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.render.colours import DISTINCT, MUTED, category_colours
from competitive_cli.render.plots.charts import bar_panel
from competitive_cli.render.plots.keys import (
    brief,
    colour_scale,
    commonest,
    fitted,
    inches_of,
    named,
)
from competitive_cli.render.plots.picture import Picture
from competitive_cli.render.plots.subject import Caption, Subject
from competitive_cli.render.plots.tables import heat_table
from competitive_cli.render.sections import counted, percent
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError

MOST_WORD_PANELS = 36
_USUAL_RELEVANCES = 30
_USUAL_WORDS = 12
_WORD_PANEL_INCHES = 2.0
_MOST_CONFUSED_CLASSES = 50


def draw_relevances(picture: Picture, subject: Subject) -> Caption:
    shares = relevances(subject.classifier)
    assert shares
    names = sorted(shares, key=lambda name: -shares[name])
    names = names[: subject.options.top or _USUAL_RELEVANCES]
    lengths = [shares[name] for name in names]
    axes = bar_panel(picture, names)
    bars = axes.barh(range(len(names)), lengths, 0.72, color=DISTINCT[0], zorder=2)
    ground = {"facecolor": "white", "linewidth": 0, "pad": 1}
    axes.bar_label(bars, list(map(percent, lengths)), padding=4, size=8, color=MUTED, bbox=ground)
    axes.axvline(1 / len(shares), color=MUTED, linewidth=0.8, linestyle="--", zorder=1.8)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axes.set_xlabel("Share of the learned metric")
    note = "How much each attribute counts in a distance; the dashed line is an equal share."
    cut = f"These {len(names)} of {len(shares):,} hold {percent(sum(lengths))}."
    return Caption("Relevances", [note, cut if len(names) < len(shares) else ""])


def draw_words(picture: Picture, subject: Subject) -> Caption:
    count = subject.options.top or _USUAL_WORDS
    if count > MOST_DISTINCTIVE_WORDS:
        raise InputError(f"--top must be at most {MOST_DISTINCTIVE_WORDS} for --kind words")
    owner, names, centres = _word_owners(subject)
    found = distinctive_words(subject.model, centres, np.arange(len(names)), np.ones(len(names)))
    assert found
    lists = [list(words.items())[:count] for words in found[:MOST_WORD_PANELS]]
    lines = max(1, *map(len, lists))
    longest = max((weight for words in lists for _, weight in words), default=1)
    gap = 0.45 + max((inches_of(named(word)) for words in lists for word, _ in words), default=0)
    columns = len(lists) if len(lists) <= 3 else math.ceil(math.sqrt(len(lists)))
    colours = category_colours(len(lists))
    depth = 0.0
    for at, words in enumerate(lists):
        row, column = divmod(at, columns)
        corner = (column * (_WORD_PANEL_INCHES + gap), row * depth)
        labels = [*(word for word, _ in words), *[""] * (lines - len(words))]
        axes = bar_panel(picture, labels, _WORD_PANEL_INCHES, corner)
        depth = axes.bbox.height / picture.dpi + 0.95
        weights = [weight for _, weight in words]
        axes.barh(range(len(words)), weights, 0.72, color=colours[at])
        axes.set(xlim=(0, 1.04 * longest), xlabel="Extra weight")
        axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        title = fitted(f"{owner} {names[at]}", _WORD_PANEL_INCHES + gap / 2, weight="bold", size=10)
        axes.set_title(title, weight="bold")
    note = f"How much more a word weighs in one {owner.lower()} than in the others."
    cut = f"The first {len(lists)} of {len(found)}." if len(lists) < len(found) else ""
    return Caption(f"Words that set each {owner.lower()} apart", [note, cut])


def _word_owners(subject: Subject) -> tuple[str, list[str], Array]:
    """Clusters or classes: what they are, their names and their centres."""
    model = subject.model
    if isinstance(model, Clusterer):
        centres = model.codebook.centres
        return "Cluster", list(map(str, range(len(centres)))), centres
    centres, classes = model.weights, subject.classifier.prototypes.classes
    present = np.unique(classes).tolist()
    means = np.array([centres[classes == own].mean(axis=0) for own in present])
    return "Class", [model.roles.class_labels[own] for own in present], means


def draw_confusion(picture: Picture, subject: Subject) -> Caption:
    report = classifier_report(subject.classifier, subject.table)
    if not (evaluation := report["evaluation"]):
        raise subject.no_classes()
    counts = np.array(evaluation["confusion"], float)
    met = counts.sum(axis=0) + counts.sum(axis=1)
    kept = commonest(met, _MOST_CONFUSED_CLASSES)
    totals = counts.sum(axis=1)[kept, None]
    counts = counts[np.ix_(kept, kept)]
    shares = np.divide(counts, totals, out=np.full_like(counts, np.nan), where=counts > 0)
    texts = [[brief(count) if count else "" for count in line] for line in counts.tolist()]
    labels = [evaluation["labels"][at] for at in kept]
    scale = colour_scale("count", 0, 1)
    axes, bar = heat_table(picture, shares, scale, texts, labels, labels, square=True)
    axes.set(xlabel="Predicted class", ylabel="True class")
    bar.formatter = PercentFormatter(1)
    bar.set_label("Share of the true class")
    rows = len(subject.table) - report["data"]["unlabelled"]
    note = f"{percent(evaluation['accuracy'])} right, of {counted(rows, 'row')}."
    caution = "If the model learned from them, this flatters it."
    cut = f"The {len(kept)} commonest classes." if len(kept) < np.count_nonzero(met) else ""
    return Caption("Confusion matrix", [note, caution, cut])
