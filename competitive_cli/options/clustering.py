"""The options of `som` and `lvq`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.options.declare import RATE, SWITCH, TEXT, Values, flag, one_of, option, whole
from competitive_cli.options.training import TrainingOptions
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import MAX_UNITS

UNITS = whole(1, MAX_UNITS)
UNITS_OR_AUTO = whole(1, MAX_UNITS, "auto")
CLUSTERS = UNITS_OR_AUTO._replace(spans=True)
SIGMA = Values(float, low=0.001, high=MAX_UNITS)
STARTS = ("center", "random", "sample", "pca")
MERGERS = ("kmeans", "average", "ward", "graph")
EVEN_HEXAGONS = "hexagonal-even"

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
        one_of("auto", "online", "batch"),
        "Learn row by row, or pass by pass on all cores; auto goes by the size of the job.",
        default="auto",
    )
    quick: bool = option(
        SWITCH,
        "Train in batch on fewer rows: less time, for a few percent more error.",
        default=False,
    )
    no_stats: bool = option(SWITCH, "Report the centres alone, without statistics.", default=False)
    start: str | None = option(
        TEXT,
        "Go on from a saved model, with its columns, scaling, shape, cluster numbers and names; "
        "or from a codebook in the data's units: CSV, .npy or .cod.",
        metavar="MODEL|CODEBOOK",
    )
    stability: int | None = option(
        whole(1, 10_000), "Train again on this many resamples, and say how well each cluster lasts."
    )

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
        if self.given.get("epochs") == 0 and not self.start:
            raise InputError("--epochs 0 takes the units of --start as they are; give at least 1")
        if self.no_stats:
            self.refuse(["profile"], "describes the clusters' rows, which --no-stats leaves out")
        given = self.online_only() or (self.order and f"--order {self.order}")
        if self.method == "batch" and given:
            raise InputError(f"{given} is for online training; it does not go with --method batch")
        if self.quick:
            if given := "--method online" if self.method == "online" else given:
                raise InputError(f"--quick is for batch training, and {given} is not; give one")
            self.refuse(["epochs", "start"], "sets the passes that --quick would shorten; give one")


@dataclass(init=False, eq=False, repr=False)
class SomOptions(ClusterOptions):
    command = "som"
    online_keys = ("learning_rate", "final_rate", "ordering_epochs", "convergence_epochs")

    width: int | None = option(UNITS, "Units across the map.", default_text=f"{SIDE}")
    height: int | None = option(UNITS, "Units down the map.", default_text=f"{SIDE}")
    size: int | str | None = option(
        UNITS_OR_AUTO,
        "In place of width and height: about N units, or 5 times the root of the rows, "
        "with the sides in the ratio of the first two principal components.",
    )
    clusters: int | str | None = option(
        CLUSTERS,
        "Merge the units into this many clusters; auto chooses, and 3..8 chooses among those.",
        metavar="N|auto|LOW..HIGH",
        keyword="n_clusters",
        default_text="each unit is a cluster",
    )
    merge: str | None = option(
        one_of("auto", *MERGERS),
        "How units are merged; auto follows the map's gaps where it has any.",
        default_text="auto",
    )
    topology: str = option(
        one_of("rectangular", "hexagonal", EVEN_HEXAGONS),
        f"The lattice. Hexagons shift the odd rows right, and {EVEN_HEXAGONS} the even ones.",
        default="rectangular",
    )
    toroidal: bool = option(SWITCH, "Join the map's opposite edges.", default=False)
    neighborhood: str = option(
        one_of("gaussian", "bubble"),
        "How the winner's pull fades over the lattice.",
        default="gaussian",
    )
    init: str = option(
        one_of("auto", *STARTS),
        "Where units start; auto is center online, pca in batch.",
        default="auto",
    )
    sigma: float | None = option(
        SIGMA, "The first radius of the neighbourhood.", default_text="by the size of the map"
    )
    final_sigma: float | None = option(
        SIGMA,
        "The last radius: larger gives a smoother map, smaller a closer fit.",
        default_text="by the size of the map; up to 25 units, the winner alone",
    )
    learning_rate: float | None = option(
        RATE, "Online: the first rate.", default_text=f"{SOM_RATE:g}"
    )
    final_rate: float | None = option(
        RATE,
        "Online: the rate that ordering ends at, and convergence keeps.",
        default_text=f"{FINAL_RATE}",
    )
    ordering_epochs: int | None = option(
        whole(),
        "Online: epochs in which the radius shrinks.",
        default_text=f"{ORDERING_EPOCHS}; fewer under --method auto, if that would be slow",
    )
    convergence_epochs: int | None = option(
        whole(0),
        "Online: further epochs at the last rate and radius.",
        default_text=f"{CONVERGENCE_EPOCHS}; fewer in the same case",
    )
    epochs: int | None = option(
        whole(0, 10**6), "Batch: passes over every row.", default_text="a tuned schedule"
    )

    def lattice(self) -> Lattice:
        """The lattice that --width and --height give."""
        hexagonal, even = self.topology != "rectangular", self.topology == EVEN_HEXAGONS
        return Lattice(self.width or SIDE, self.height or SIDE, hexagonal, self.toroidal, even)

    def check(self) -> None:
        super().check()
        if self.size is not None:
            self.refuse(["width", "height"], "and --size both set the map's size; give one")
        width, height, hexagonal, toroidal, _ = self.lattice()
        if (units := width * height) > MAX_UNITS:
            raise InputError(
                f"a {width} x {height} map has {units:,} units; the limit is {MAX_UNITS:,}"
            )
        if toroidal and hexagonal and height % 2:
            raise InputError("a hexagonal torus needs an even --height, so that its edges fit")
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


@dataclass(init=False, eq=False, repr=False)
class LvqOptions(ClusterOptions):
    command = "lvq"
    online_keys = ("learning_rate",)

    clusters: int | str = option(
        CLUSTERS,
        "How many clusters; auto chooses, and 3..8 chooses among those.",
        default=2,
        metavar="N|auto|LOW..HIGH",
        keyword="n_clusters",
    )
    init: str = option(
        one_of("auto", "kmeans++", *STARTS), "Where units start; auto is kmeans++.", default="auto"
    )
    learning_rate: float | None = option(
        RATE, "Online: how far a winner moves towards its row.", default_text=f"{LVQ_RATE}"
    )
    epochs: int | None = option(
        whole(0, 10**6), "Passes over every row.", default_text="until the centres rest"
    )
    restarts: int | None = option(
        whole(1, 10**6), "Starts to try; the best is kept.", default_text="by the size of the job"
    )

    def check(self) -> None:
        super().check()
        if self.order == "file":
            self.refuse_same_starts("--order file")

    def refuse_same_starts(self, because: str) -> None:
        """Refuse --restarts from a fixed start, where nothing else in training is random."""
        if (self.restarts or 1) > 1 and self.init in ("center", "pca"):
            self.refuse(["restarts"], f"repeats one run under --init {self.init} {because}")
