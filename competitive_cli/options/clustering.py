"""The options of `som` and `lvq`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.options.declare import RATE, SWITCH, Values, flag, one_of, option, whole
from competitive_cli.options.training import TrainingOptions
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import MAX_UNITS

UNITS = whole(1, MAX_UNITS)
UNITS_OR_AUTO = whole(1, MAX_UNITS, "auto")
CLUSTERS = UNITS_OR_AUTO._replace(spans=True)
SIGMA = Values(float, low=0.001, high=MAX_UNITS)
STARTS = ("center", "random", "sample", "pca")
MERGERS = ("kmeans", "average", "ward", "graph")

SIDE = 2
SOM_RATE = 1.0
FINAL_RATE = 0.01
ORDERING_EPOCHS = 2000
CONVERGENCE_EPOCHS = 1000
LVQ_RATE = 0.01


@dataclass(init=False, eq=False, repr=False)
class ClusterOptions(TrainingOptions):
    online_keys: ClassVar[tuple[str, ...]]

    method: str = option(
        "auto",
        one_of("auto", "online", "batch"),
        "Learn row by row, or pass by pass on all cores; auto goes by the size of the job.",
    )
    no_stats: bool = option(False, SWITCH, "Report the centres alone, without statistics.")

    @property
    def has_own_schedule(self) -> bool:
        """Whether a rate or a number of online epochs was given."""
        return not self.given.keys().isdisjoint(self.online_keys)

    def online_only(self) -> str | None:
        """The first option given that batch training has no use for, as it was typed."""
        for key, value in self.given.items():
            if key in self.online_keys:
                return flag(key)
            if (key, value) in (("order", "file"), ("init", "center")):
                return f"{flag(key)} {value}"
        return None

    def check(self) -> None:
        super().check()
        given = self.online_only() or (self.order and f"--order {self.order}")
        if self.method == "batch" and given:
            raise InputError(f"{given} is for online training; it does not go with --method batch")


@dataclass(init=False, eq=False, repr=False)
class SomOptions(ClusterOptions):
    command = "som"
    online_keys = ("learning_rate", "final_rate", "ordering_epochs", "convergence_epochs")

    width: int | None = option(None, UNITS, "Units across the map.", usual=f"{SIDE}")
    height: int | None = option(None, UNITS, "Units down the map.", usual=f"{SIDE}")
    size: int | str | None = option(
        None,
        UNITS_OR_AUTO,
        "In place of width and height: about N units, or 5 times the root of the rows, "
        "with the sides in the ratio of the first two principal components.",
    )
    clusters: int | str | None = option(
        None,
        CLUSTERS,
        "Merge the units into this many clusters; auto chooses, and 3..8 chooses among those.",
        metavar="N|auto|LOW..HIGH",
        keyword="n_clusters",
        usual="each unit is a cluster",
    )
    merge: str | None = option(
        None,
        one_of("auto", *MERGERS),
        "How units are merged; auto follows the map's gaps where it has any.",
        usual="auto",
    )
    topology: str = option("rectangular", one_of("rectangular", "hexagonal"), "The lattice.")
    toroidal: bool = option(False, SWITCH, "Join the map's opposite edges.")
    neighborhood: str = option(
        "gaussian", one_of("gaussian", "bubble"), "How the winner's pull fades over the lattice."
    )
    init: str = option(
        "auto", one_of("auto", *STARTS), "Where units start; auto is center online, pca in batch."
    )
    sigma: float | None = option(
        None, SIGMA, "The first radius of the neighbourhood.", usual="by the size of the map"
    )
    final_sigma: float | None = option(
        None,
        SIGMA,
        "The last radius: larger gives a smoother map, smaller a closer fit.",
        usual="by the size of the map; up to 25 units, the winner alone",
    )
    learning_rate: float | None = option(
        None, RATE, "Online: the first rate.", usual=f"{SOM_RATE:g}"
    )
    final_rate: float | None = option(
        None,
        RATE,
        "Online: the rate that ordering ends at, and convergence keeps.",
        usual=f"{FINAL_RATE}",
    )
    ordering_epochs: int | None = option(
        None, whole(), "Online: epochs in which the radius shrinks.", usual=f"{ORDERING_EPOCHS}"
    )
    convergence_epochs: int | None = option(
        None,
        whole(0),
        "Online: further epochs at the last rate and radius.",
        usual=f"{CONVERGENCE_EPOCHS}",
    )
    epochs: int | None = option(
        None, whole(1, 10**6), "Batch: passes over every row.", usual="a tuned schedule"
    )

    def lattice(self) -> Lattice:
        """By --width and --height."""
        hexagonal = self.topology == "hexagonal"
        return Lattice(self.width or SIDE, self.height or SIDE, hexagonal, self.toroidal)

    def check(self) -> None:
        super().check()
        if self.size is not None:
            self.refuse(["width", "height"], "and --size both set the map's size; give one")
        else:
            _check_sides(self.lattice())
        if self.clusters is None:
            self.refuse(["merge"], "says how --clusters merges the units; give --clusters too")
        if self.epochs == 1:
            self.refuse(["sigma"], "is the first of several radii; one epoch uses --final-sigma")
        given = "--method online" if self.method == "online" else self.online_only()
        if self.epochs and given:
            raise InputError(
                f"--epochs is for batch training, and {given} is not; "
                "online, use --ordering-epochs and --convergence-epochs"
            )
        if self.final_rate and self.final_rate > (self.learning_rate or SOM_RATE):
            raise InputError("--final-rate must not be above --learning-rate")
        if self.sigma and self.final_sigma and self.final_sigma > self.sigma:
            raise InputError("--final-sigma must not be above --sigma")


def _check_sides(lattice: Lattice) -> None:
    width, height, hexagonal, toroidal = lattice
    if lattice.units > MAX_UNITS:
        raise InputError(
            f"a {width} x {height} map has {lattice.units:,} units; the limit is {MAX_UNITS:,}"
        )
    if toroidal and hexagonal and height % 2:
        raise InputError("a hexagonal torus needs an even --height, so that its edges fit")


@dataclass(init=False, eq=False, repr=False)
class LvqOptions(ClusterOptions):
    command = "lvq"
    online_keys = ("learning_rate",)

    clusters: int | str = option(
        2,
        CLUSTERS,
        "How many clusters; auto chooses, and 3..8 chooses among those.",
        metavar="N|auto|LOW..HIGH",
        keyword="n_clusters",
    )
    init: str = option(
        "auto", one_of("auto", "kmeans++", *STARTS), "Where units start; auto is kmeans++."
    )
    learning_rate: float | None = option(
        None, RATE, "Online: how far a winner moves towards its row.", usual=f"{LVQ_RATE}"
    )
    epochs: int | None = option(
        None, whole(1, 10**6), "Passes over every row.", usual="until the centres rest"
    )
    restarts: int | None = option(
        None, whole(1, 10**6), "Starts to try; the best is kept.", usual="by the size of the job"
    )

    def check(self) -> None:
        super().check()
        if self.order == "file":
            self.refuse_same_starts("--order file")

    def refuse_same_starts(self, because: str) -> None:
        """For training that has nothing random in it but its start."""
        if (self.restarts or 1) > 1 and self.init in ("center", "pca"):
            self.refuse(["restarts"], f"repeats one run under --init {self.init} {because}")
