"""A trained supervised LVQ classifier."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from competitive_cli.core.classifier import prediction
from competitive_cli.core.classifier.prototypes import Prototypes
from competitive_cli.core.distances import Distance
from competitive_cli.core.matrices import missing_cells
from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.model.base import Answers, Model
from competitive_cli.options.classifying import ClassifyOptions
from competitive_cli.support.arrays import Array, Matrix


@dataclass(frozen=True, eq=False, repr=False)
class Classifier(Model):
    """Classes are indices into `roles.class_labels`."""

    options: ClassifyOptions
    prototypes: Prototypes
    calibration: prediction.Calibration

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
        classes, confidences = self.likeliest(values)
        blanks = np.where(missing_cells(values) == values.shape[1], np.nan, 0)
        return [
            (Attribute("class", "nominal", self.roles.class_labels), classes + blanks),
            (Attribute("confidence", "numeric"), confidences + blanks),
        ]
