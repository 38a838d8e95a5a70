"""The layout of a `classify` report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from competitive_cli.analysis.report import Report
from competitive_cli.options.classifying import KOHONEN_RATES
from competitive_cli.render.layouts.shared import (
    attribute_table,
    data_lines,
    encoding_lines,
    has_attribute_table,
)
from competitive_cli.render.sections import ReportTable, Section, counted, number, percent

_OTHER_CLASSIFIERS = {
    "naive_bayes": "Naive Bayes",
    "knn": "5 nearest neighbours",
    "linear_svm": "Linear SVM",
    "random_forest": "Random forest",
    "logistic_regression": "Logistic regression",
}
RELEVANCE_OF = {
    "shuffling": "how far the answers move when it is shuffled",
    "metric": "the learned distance",
}
_SCORES = ("precision", "recall", "f1")
_CONFIDENCE = ("honest if near the accuracy", "of the weighted classes")
_STRETCHED = "Each weighs the attributes in its own way, so the nearest need not look so."
BEYOND_NOTE = "< and > mark the data's edge, where a prototype lies beyond it."
_MOST_RELEVANCES = 20
_MANY_ATTRIBUTES = 200
_MOST_WORDS = 12
_MOST_MATRIX_CLASSES = 60
_MOST_MISTAKES = 20


def sections(report: Report) -> list[Section]:
    judged = (_evaluation, _thresholds, _comparison, _classes)
    parts = (_summary, *judged, _relevances, _words, _prototypes)
    return [section for part in parts for section in part(report)]


def records(report: Report) -> list[list[Any]]:
    """A row for each figure. `class` and `prototype` are empty where it is not about one."""
    rows: list[list[Any]] = [["section", "class", "prototype", "name", "value"]]
    evaluation = report["evaluation"] or {}
    for section, scores in {"evaluation": evaluation, **evaluation.get("comparison", {})}.items():
        figures = [(key, value) for key, value in scores.items() if isinstance(value, float)]
        rows += [[section, None, None, *figure] for figure in figures]
        for label, of_class in scores.get("per_class", {}).items():
            rows += [[section, label, None, *figure] for figure in of_class.items()]
    labels = evaluation.get("labels", ())
    for label, line in zip(labels, evaluation.get("confusion", ()), strict=True):
        rows += [["confusion", label, None, *cell] for cell in zip(labels, line, strict=True)]
    rows += [["relevances", None, None, *share] for share in (report["relevances"] or {}).items()]
    for prototype in report["prototypes"]:
        owner = [prototype["class"], prototype["id"]]
        rows += [["words", *owner, *word] for word in prototype.get("words", {}).items()]
        cells = prototype["attributes"].items()
        rows += [["prototypes", *owner, name, cell["value"]] for name, cell in cells]
    spreads = (report["relevance_spread"] or {}).items()
    rows += [["relevance_spread", None, None, *spread] for spread in spreads]
    for label, lines in evaluation.get("thresholds", {}).items():
        for line in lines:
            section, *figures = line.items()
            rows += [["{} {}".format(*section), label, None, *figure] for figure in figures]
    return rows


def _summary(report: Report) -> Iterator[Section]:
    options, data, prototypes = report["options"], report["data"], report["prototypes"]
    by_class = Counter(prototype["class"] for prototype in prototypes)
    sizes = by_class.values()
    each = " to ".join(map(str, sorted({min(sizes), max(sizes)})))
    lines = list(data_lines(data, options["algorithm"] == "celvq"))
    if 0 < data["unlabelled"] < data["rows"]:
        lines.append(f"Skipped: {counted(data['unlabelled'], 'row')} with no class or no weight")
    training = [counted(options["epochs"], "epoch")]
    for key in ("learning_rate", "window", "rank", "regularization"):
        if options[key] is not None:
            training.append(f"{key.replace('_', ' ')} {options[key]:g}")
    if options["order"] == "file" and options["algorithm"] in KOHONEN_RATES:
        training.append("rows in file order")
    chosen = report["given"].get("algorithm", "auto") == "auto"
    lines += [
        f"Algorithm: {options['algorithm']}{', the default for such data' * chosen}",
        f"Prototypes: {len(prototypes):,}, {each} for each class",
        f"Training: {', '.join(training)}, seed {options['seed']}",
        *_choices(report),
        *(f"Capped: {note}" for note in _caps(report["given"], options["rank"], by_class)),
        *encoding_lines(report),
    ]
    # A saved model may be reporting on rows that have no class column.
    target = [f" for {each['name']}" for each in data["attributes"] if each["role"] == "class"]
    yield Section(f"LVQ classifier{''.join(target)}: {len(sizes)} classes", lines)


def _choices(report: Report) -> Iterator[str]:
    options = report["options"]
    if weights := options["class_weight"]:
        shift = "the probabilities are those of classes so weighted"
        yield f"Class weights: {', '.join(weights)}; {shift}"


def _caps(given: Mapping[str, Any], rank: int | None, by_class: Mapping[str, int]) -> Iterator[str]:
    """Where the data allowed less than was asked for. `by_class` counts the prototypes."""
    if rank and given.get("rank", rank) > rank:
        yield f"rank {given['rank']:,} is cut to {rank:,}, the number of encoded columns"
    asked = given.get("prototypes", 0)
    if short := [label for label, count in by_class.items() if count < asked]:
        others = f" and {len(short) - 1:,} more" * (len(short) > 1)
        yield f"{asked:,} prototypes are cut to one for each row in the class {short[0]!r}{others}"


def _how_tested(report: Report) -> tuple[str, str]:
    """A title, and a line that says which rows were tested."""
    options, evaluation = report["options"], report["evaluation"]
    repeats = options["repeats"] or 1
    again = f", {repeats} times over" if repeats > 1 else ""
    after = "The prototypes below were then trained on all the rows."
    if options["group"] is not None:
        after = f"Rows with the same {options['group']} stay together. {after}"
    if evaluation["method"] == "cv":
        how = ", dealt in file order" if options["order"] == "file" else again
        line = f"{options['cv']} stratified folds{how}; each is tested on a model of the others."
        return "Cross-validation", f"{line} {after}"
    if evaluation["method"] == "holdout":
        rows = counted(evaluation["rows"] // repeats, "row")
        which = (
            f"The last {rows}" if options["order"] == "file" else f"{rows} drawn by class{again}"
        )
        if options["group"] is not None:
            groups = (
                "The last groups to begin" if options["order"] == "file" else f"Groups drawn{again}"
            )
            which = f"{groups}, with {counted(evaluation['rows'], 'row')} in all"
        return "Holdout", f"{which}, tested on a model of the others. {after}"
    rows = counted(evaluation["rows"], "row")
    if evaluation["method"] == "test":
        return "Test file", f"{rows} of {options['test']}."
    warning = "Any that the model was trained on make it look better than it is."
    return "Evaluation", f"{rows}. {warning}"


def _evaluation(report: Report) -> Iterator[Section]:
    if not (evaluation := report["evaluation"]):
        return
    title, line = _how_tested(report)
    several = len(evaluation["fold_accuracies"]) > 1
    spread = "standard deviation between the tests" if several else "standard error"
    spread = f"+/- {100 * evaluation['accuracy_std']:.1f} points ({spread})"
    accuracy = [
        ["Accuracy", percent(evaluation["accuracy"]), spread],
        ["Majority baseline", percent(evaluation["baseline"]), "always naming the commonest class"],
        ["Balanced accuracy", percent(evaluation["balanced_accuracy"]), "mean recall of a class"],
    ]
    ranking = [["AUC", _score(evaluation["auc"]), "0.5 is chance, and 1 ranks every row rightly"]]
    for label in evaluation["thresholds"]:
        scores, at = evaluation["per_class"][label], evaluation["labels"].index(label)
        caught = f"{number(evaluation['confusion'][at][at])} of {number(scores['support'])} caught"
        ranking.append([f"Recall of {label}", percent(scores["recall"]), caught])
    rows = ranking + accuracy if evaluation["thresholds"] else accuracy + ranking
    rows += [
        ["Brier score", _score(evaluation["brier"]), "mean squared error of the probabilities"],
        [
            "Mean confidence",
            percent(evaluation["confidence"]),
            _CONFIDENCE[bool(report["options"]["class_weight"])],
        ],
    ]
    rows = [row for row in rows if row[1] != _score(None)]
    yield Section(title, [line, ReportTable([], rows, text_columns=[2])])


def _score(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _thresholds(report: Report) -> Iterator[Section]:
    for label, lines in (report["evaluation"] or {}).get("thresholds", {}).items():
        rows = [
            [
                f"{line['threshold']:g}",
                *(percent(line[key]) for key in ("flagged", "recall")),
                percent(line["precision"] if line["flagged"] else None),
                *(number(line[key]) for key in ("caught", "false_alarms")),
            ]
            for line in lines
        ]
        head = ["From P", "Rows flagged", "Recall", "Precision", "Caught", "False alarms"]
        line = f"What predict --threshold {label}=P would catch, by the tested rows."
        yield Section(f"Thresholds for {label}", [line, ReportTable([head], rows)])


def _comparison(report: Report) -> Iterator[Section]:
    evaluation = report["evaluation"] or {}
    if others := evaluation.get("comparison"):
        named = {report["options"]["algorithm"].upper(): evaluation}
        named |= {_OTHER_CLASSIFIERS[name]: scores for name, scores in others.items()}
        rows = [
            [
                name,
                percent(scores["accuracy"]),
                f"{100 * scores['accuracy_std']:.1f}",
                percent(scores["balanced_accuracy"]),
                *(_score(scores[key]) for key in ("macro_f1", "auc", "brier")),
            ]
            for name, scores in named.items()
        ]
        head = ["Classifier", "Accuracy", "+/-", "Balanced", "Mean F1", "AUC", "Brier"]
        yield Section("On the same rows", [ReportTable([head], rows)])


def _classes(report: Report) -> Iterator[Section]:
    if not (evaluation := report["evaluation"]):
        return
    labels, matrix = evaluation["labels"], evaluation["confusion"]
    present = [at for at, line in enumerate(matrix) if any(line) or any(row[at] for row in matrix)]
    rows = []
    for at in present:
        scores = evaluation["per_class"][labels[at]]
        shares = (f"{scores[key]:.3f}" for key in _SCORES)
        rows.append([labels[at], *shares, number(scores["support"])])
    head = ["Class", "Precision", "Recall", "F1", "Tested"]
    yield Section("Classes", [ReportTable([head], rows)])

    if len(present) > _MOST_MATRIX_CLASSES:
        mistakes = [(matrix[row][at], row, at) for row in present for at in present if row != at]
        commonest = sorted(mistakes, key=lambda mistake: -mistake[0])[:_MOST_MISTAKES]
        rows = [[labels[row], labels[at], number(count)] for count, row, at in commonest if count]
        line = "The whole confusion matrix is in --format json and csv."
        table = ReportTable([["True", "Predicted", "Tested"]], rows, text_columns=[1])
        yield Section("Commonest mistakes", [line, table])
        return
    head = ["True \\ predicted", *(labels[at] for at in present)]
    rows = [[labels[row], *(number(matrix[row][at]) for at in present)] for row in present]
    yield Section("Confusion matrix", [ReportTable([head], rows, shaded=True)])


def _relevances(report: Report) -> Iterator[Section]:
    if shares := report["relevances"]:
        ranked = sorted(shares.items(), key=lambda item: -round(item[1], 12))[:_MOST_RELEVANCES]
        cut_short = len(ranked) < len(shares)
        top = f": the top {len(ranked)} of {len(shares):,}" if cut_short else ""
        whole = RELEVANCE_OF[report["relevance_method"]]
        digits = 3 if len(shares) > _MANY_ATTRIBUTES and ranked[-1][1] < 0.005 else 1
        rows = [[name, f"{100 * share:.{digits}f}%"] for name, share in ranked]
        lines = [f"Each attribute's share of {whole}{top}."]
        if spread := report["relevance_spread"]:
            rows = [[*row, f"+/- {100 * spread[row[0]]:.{digits}f}"] for row in rows]
            lines[0] += " +/- is the standard deviation between the tests."
        yield Section("Relevances", [*lines, ReportTable([], rows)])


def _words(report: Report) -> Iterator[Section]:
    prototypes = report["prototypes"]
    if "words" not in prototypes[0]:
        return
    several = len({prototype["class"] for prototype in prototypes}) < len(prototypes)
    lines = ["How much more each word weighs in a class's prototype than in those of the others."]
    for prototype in prototypes:
        words = list(prototype["words"].items())[:_MOST_WORDS]
        weights = ", ".join(f"{word} {weight:.2f}" for word, weight in words) or "none"
        which = f", prototype {prototype['id']}" if several else ""
        lines.append(f"Class {prototype['class']}{which}: {weights}")
    yield Section("Words", lines)


def _prototypes(report: Report) -> Iterator[Section]:
    if has_attribute_table(report):
        prototypes = report["prototypes"]
        table = attribute_table(
            "Prototype", prototypes, ["class", *(p["class"] for p in prototypes)]
        )
        beyond = any("edge" in cell for each in prototypes for cell in each["attributes"].values())
        is_local = report["options"]["algorithm"] in ("celvq", "lgmlvq")
        notes = ["In the data's units.", *[_STRETCHED] * is_local, *[BEYOND_NOTE] * beyond]
        yield Section("Prototypes", [" ".join(notes), table])
