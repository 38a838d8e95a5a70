"""The options of `plot`."""

from __future__ import annotations

from dataclasses import dataclass

from competitive_cli.options.declare import SWITCH, TEXT, Options, one_of, option, whole

KINDS = (
    *("umatrix", "hits", "components", "classes", "clusters", "codes"),
    *("projection", "relevances", "words", "confusion", "roc", "matrix", "training"),
    *("tree", "heatmap", "sammon", "labels", "fields"),
)
PICTURE_FORMATS = ("png", "svg", "pdf")
MOST_SHOWN = 400

_KINDS_WITH = {
    "attribute": ("components", "codes", "tree", "heatmap", "sammon", "labels"),
    "top": ("components", "codes", "relevances", "matrix", "words", "tree", "heatmap", "labels"),
    "anomalies": ("fields",),
    "embedding": ("projection",),
    "seed": ("projection",),
}


@dataclass(init=False, eq=False, repr=False)
class PlotOptions(Options):
    kind: str | None = option(
        one_of(*KINDS),
        "The picture to draw.",
        metavar="KIND",
        default_text="umatrix for a map, else projection",
    )
    attribute: tuple[str, ...] = option(
        TEXT,
        "components, codes, tree, heatmap: an attribute, attribute=label or word to show. "
        "sammon, labels: the one to colour units by.",
        default=(),
        metavar="NAME",
        keyword="attributes",
    )
    top: int | None = option(
        whole(1, MOST_SHOWN),
        "components, codes, relevances, matrix, words, tree, heatmap: how many attributes or "
        "words to show at most. labels: how many rows to name in a unit.",
        default_text="as many as read well",
    )
    anomalies: bool = option(SWITCH, "fields: draw each unit less the mean of all.", default=False)
    embedding: str | None = option(
        one_of("pca", "tsne", "learned"),
        "projection: how rows are laid on the plane.",
        default_text="learned if the model has such a space, else pca",
    )
    seed: int = option(
        whole(0, 2**32 - 1),
        "projection: the seed of the sample of a large table, and of t-SNE.",
        default=0,
        keyword="random_state",
    )
    title: str | None = option(TEXT, "A title in place of the kind's own.")

    def check(self) -> None:
        for key, kinds in _KINDS_WITH.items():
            if self.kind and self.kind not in kinds:
                self.refuse([key], f"is for --kind {', '.join(kinds)}, not {self.kind}")
        if self.attribute and self.kind != "labels":
            self.refuse(["top"], "and --attribute both choose the attributes; give one")
