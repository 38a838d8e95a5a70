"""A plot in the making: its figure, and the model, options and rows that it is drawn from."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from competitive_cli.analysis.planes import (
    Plane,
    as_rate,
    most_varied,
    planes_named,
    planes_of,
    profile_planes,
)
from competitive_cli.analysis.units import count_units
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.model.classifier import Classifier
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.options.plotting import MOST_SHOWN, PlotOptions
from competitive_cli.render.plots.figure import Picture
from competitive_cli.render.plots.labels import as_label
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError

_MOST_TITLE_LETTERS = 300
_MOST_UNASKED_LABELS = 12
# Matplotlib overflows on an axis or a colour bar that reaches further.
_LARGEST_DRAWN = 1e300


class Plot(NamedTuple):
    figure: Picture
    model: Model
    options: PlotOptions
    data: Table | None
    test: Table | None

    def finish(self, title: str, *notes: str) -> None:
        """Add the title, and sentences on how to read the picture; empty ones are left out."""
        if self.options.title is not None:
            title = as_label(self.options.title, _MOST_TITLE_LETTERS)
        self.figure.finish(title, " ".join(filter(None, notes)))

    @property
    def table(self) -> Table:
        if self.data is None:
            raise InputError(f"--kind {self.options.kind} is drawn from rows; give the data too")
        return self.data

    @property
    def clusterer(self) -> Clusterer:
        assert isinstance(self.model, Clusterer)
        return self.model

    @property
    def classifier(self) -> Classifier:
        assert isinstance(self.model, Classifier)
        return self.model

    @property
    def class_name(self) -> str:
        return as_label(self.model.roles.class_name or "")

    def unit_names(self) -> list[str]:
        """Numbers and any names; for a classifier, classes, numbered where one has several."""
        if isinstance(self.model, Clusterer) and not self.model.codebook.merged:
            return list(map(self.model.title, range(len(self.model.weights))))
        if not isinstance(self.model, Classifier):
            return list(map(str, range(len(self.model.weights))))
        names = self.model.prototype_labels
        if len(set(names)) < len(names):
            return [f"{name} #{number}" for number, name in enumerate(names)]
        return names

    def hits(self) -> Array | None:
        """The rows that each unit wins, for the kinds that can do without rows."""
        if self.data is None:
            return None
        return self.some_hits(count_units(self.model, self.data)[0].hits)

    def some_hits(self, hits: Array) -> Array:
        if not hits.any():
            raise InputError("no row has a known value", self.table.name)
        return hits

    def no_classes(self) -> InputError:
        column = f"in a column {self.model.roles.class_name!r}"
        message = f"--kind {self.options.kind} needs rows with a known class, {column}"
        return InputError(message, self.table.name)

    def planes(self, default_top: int, by_label: bool = False) -> tuple[list[Plane], str]:
        """The planes that were asked for, or those that vary most; and a note if some are left."""
        names = self.options.attribute
        profiles = self._profiles()
        planes = planes_named(self.model, names, profiles) if names else planes_of(self.model)
        leading = [plane for each in profiles.values() for plane in as_rate(each) if not names]
        for plane in leading + planes:
            if plane.kind == "number" and (np.abs(plane.values(self.model)) > _LARGEST_DRAWN).any():
                message = f"the numbers in {plane.name!r} are too large to draw"
                raise InputError(f"{message}; name other attributes with --attribute")
        if by_label:
            leading = [plane for plane in leading if len(plane.labels) <= _MOST_UNASKED_LABELS]
            leading = [one for plane in leading for one in plane.by_label()]
            planes = [one for plane in planes for one in plane.by_label()]
        whole_text = len(planes) > len(names) and any(plane.kind == "word" for plane in planes)
        most = MOST_SHOWN if names and not whole_text else self.options.top or default_top
        if len(planes) <= most:
            return leading + planes, ""
        noun = "words" if _are_words(planes) else "attributes"
        note = f"The {most} of {len(planes):,} {noun} that vary most."
        return leading + most_varied(self.model, planes, most), note

    def _profiles(self) -> dict[str, list[Plane]]:
        """The planes that rows give, where they may be wanted."""
        wanted = self.options.attribute or self.model.options.profile
        if self.data is None or self.options.kind not in ("components", "heatmap") or not wanted:
            return {}
        return profile_planes(self.model, self.data)

    def values_note(self, planes: list[Plane]) -> str:
        what = "weight of each word" if _are_words(planes) else "values, in the data's units"
        note = f"Each {self.model.unit_noun.lower()}'s {what}."
        if profiled := [as_label(plane.name) for plane in planes if plane.of_rows is not None]:
            note += f" Not trained on, and averaged over its rows: {', '.join(profiled[:10])}."
            note += " There, a pale unit has no rows."
        return note


def _are_words(planes: list[Plane]) -> bool:
    return all(plane.kind == "word" for plane in planes)
