"""A trained supervised LVQ classifier."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from competitive_cli.core.classifier import prediction
from competitive_cli.core.classifier.decision import Decision
from competitive_cli.core.classifier.prototypes import Prototypes
from competitive_cli.core.distances import Distance
from competitive_cli.core.matrices import missing_cells
from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.data.encoding import Encoding, Feature
from competitive_cli.model.base import Answers, Model
from competitive_cli.options.classifying import ClassifyOptions
from competitive_cli.support.arrays import Array, Matrix


def attribute_starts(encoding: Encoding) -> Array:
    """The first encoded column of each attribute, and the end. Each word of a text is one."""
    is_word = np.repeat(
        [each.kind == "text" for each in encoding.features], np.diff(encoding.starts)
    )
    return np.union1d(encoding.starts, np.flatnonzero(is_word))


@dataclass(frozen=True, eq=False, repr=False)
class Classifier(Model):
    """Classes are indices into `roles.class_labels`."""

    options: ClassifyOptions
    prototypes: Prototypes
    calibration: prediction.Calibration
    # How much the answers rely on each attribute, as `attribute_starts` has them. A classifier
    # without a metric has none, and nor have older files.
    importances: Array | None = None
    # By name, the least and the greatest training value of each number; older files have none.
    extent: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    @property
    def file_version(self) -> int:
        is_plain = self.prototypes.stretches is None and self.calibration.factors is None
        return super().file_version if is_plain else 4

    @property
    def weights(self) -> Array:
        return self.prototypes.weights

    @property
    def distance(self) -> Distance:
        return self.prototypes.distance

    @property
    def metric(self) -> Array | None:
        return self.prototypes.metric

    @property
    def unit_noun(self) -> str:
        return "Prototype"

    @property
    def prototype_labels(self) -> list[str]:
        return [self.roles.class_labels[number] for number in self.prototypes.classes.tolist()]

    @property
    def priors(self) -> Array:
        return self.calibration.priors

    def within_data(self, feature: Feature, values: Array) -> Array:
        """A number's values, with the data's edge for those beyond it by more than rounding."""
        low, high = self.extent.get(feature.name, (-np.inf, np.inf))
        edges = np.clip(values, low, high)
        return np.where(np.isclose(edges, values, 1e-9, 1e-9 * feature.spread), values, edges)

    @property
    def commonest_class(self) -> int:
        return int(self.calibration.priors.argmax())

    def nearest(self, values: Matrix) -> tuple[Array, Array]:
        if self.metric is None:
            return super().nearest(values)
        return prediction.nearest_prototypes(self.prototypes, values)

    def likeliest(self, values: Matrix) -> tuple[Array, Array]:
        """Each encoded row's class, and its probability."""
        return prediction.likeliest_classes(self.prototypes, self.calibration, values)

    def probabilities(self, values: Matrix) -> Array:
        """[row][class]."""
        return prediction.class_probabilities(self.prototypes, self.calibration, values)

    def answers(self, block: Dataset, values: Matrix) -> Answers:
        return self._as_answers(values, *self.likeliest(values))

    @property
    def probability_columns(self) -> list[Attribute]:
        return [Attribute(f"p_{label}", "numeric") for label in self.roles.class_labels]

    def decided(self, block: Dataset, decision: Decision) -> Answers:
        """`answers_for`, by the rules of `decision`."""
        rows = self.encoding.rows(block)
        chances = self.probabilities(rows.values)
        answers = self._as_answers(rows.values, *decision.named(chances))
        if decision.probabilities:
            chances[np.isnan(answers[1][1])] = np.nan
            answers += zip(self.probability_columns, chances.T, strict=True)
        return [(column, rows.blanked(cells, np.nan)) for column, cells in answers]

    def _as_answers(self, values: Matrix, classes: Array, confidences: Array) -> Answers:
        blanks = np.where(missing_cells(values) == values.shape[1], np.nan, 0)
        named = np.where(classes < 0, np.nan, classes)
        return [
            (Attribute("class", "nominal", self.roles.class_labels), named + blanks),
            (Attribute("confidence", "numeric"), confidences + blanks),
        ]
