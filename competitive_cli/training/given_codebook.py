"""`--start` with a codebook: the data is encoded as usual, and the units start where it says."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.clusterer.maps import BatchMap
from competitive_cli.core.clusterer.neighbourhood import Neighbourhood
from competitive_cli.core.random import RandomStream
from competitive_cli.data.roles import Roles
from competitive_cli.data.table import Table
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.model.codebook_columns import encode_codebook
from competitive_cli.model.codebook_files import GivenCodebook
from competitive_cli.options.clustering import EVEN_HEXAGONS, SIDE, ClusterOptions, SomOptions
from competitive_cli.options.declare import flag
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError
from competitive_cli.support.progress import Progress, no_progress
from competitive_cli.training.cluster_parameters import resolve_map
from competitive_cli.training.clustering import clusterer_of, split_progress, with_clusters
from competitive_cli.training.continuing import move_units
from competitive_cli.training.encoding import encode_table, resolve_encoding

# Hexagons are taken to be shifted the other way only where that brings neighbours this much nearer.
_CLEARLY_NEARER = 0.9


def require_codebook_options(options: ClusterOptions) -> None:
    options.refuse(["init", "restarts", "size"], "has no effect, as --start gives the units")
    order = options.order and f"--order {options.order}"
    if (
        given := options.online_only()
        or order
        or (options.method == "online" and "--method online")
    ):
        raise InputError(f"{given} is for online training, and --start goes on in batch; drop it")
    if options.given.get("epochs") == 0:
        options.refuse(["sigma", "final_sigma"], "has no effect, as --epochs 0 trains nothing")


def train_from_codebook(
    given: GivenCodebook,
    table: Table,
    roles: Roles,
    options: ClusterOptions,
    progress: Progress = no_progress,
    winners: Array | None = None,
) -> tuple[Clusterer, Array]:
    """The model, and the weights that it started from."""
    encoding_parameters = resolve_encoding(table, roles, options)
    encoding, space, blocks = encode_table(table, roles, encoding_parameters)
    try:
        start = encode_codebook(given.rows, encoding)
        options = options.of({**options.given, **_shape(given, len(start), options)})
    except InputError as error:
        raise InputError(error.message, given.path) from None
    options = replace(options.resolved_by(encoding_parameters), method="batch")

    lattice, around, sigma = None, None, None
    if isinstance(options, SomOptions):
        if options.topology == "hexagonal" and _is_even_shifted(given, start, options.lattice()):
            options = replace(options, topology=EVEN_HEXAGONS)
        batch, sigma = resolve_map(options, blocks, space), options.sigma
        assert isinstance(batch, BatchMap)
        lattice, options = batch.lattice, replace(options, final_sigma=batch.final_sigma)
        if sigma or not batch.ends_with_winner:
            around = Neighbourhood(lattice, batch.neighborhood, batch.final_sigma)
    training, resampling = split_progress(progress, options)
    fit = move_units(start, blocks, space, options.given.get("epochs"), around, training, sigma)

    # A model holds no paths, and its options must stand without the codebook.
    kept = {key: value for key, value in options.given.items() if (key, value) != ("epochs", 0)}
    del kept["start"]
    recorded: dict[str, Any] = {"given": kept, "start": "codebook", "epochs": len(fit.history)}
    options, rng = replace(options, **recorded), RandomStream(options.seed)
    trained = with_clusters(options, fit, lattice, blocks, space, rng, winners)
    return clusterer_of(trained, roles, encoding, blocks, space, resampling), start


def _shape(given: GivenCodebook, units: int, options: ClusterOptions) -> dict[str, Any]:
    """The options that the codebook settles, which must agree with any that were typed."""
    stated: dict[str, Any] = {"clusters": units}
    if isinstance(options, SomOptions):
        stated = {"width": given.width, "height": given.height, "topology": given.topology}
        stated = {key: value for key, value in stated.items() if value}
    for key, value in stated.items():
        if options.given.get(key, value) != value:
            message = f"the codebook gives {flag(key)} {value}, not {options.given[key]}"
            raise InputError(f"{message}; drop the option")
    if not isinstance(options, SomOptions) or given.width:
        return stated
    typed = {key: options.given[key] for key in ("width", "height") if key in options.given}
    if not typed and units != options.lattice().units:
        raise InputError(f"the codebook has {units:,} units and no lattice; give --width")
    other = max(1, units // next(iter(typed.values()), SIDE))
    sides = {"width": other, "height": other} | typed
    if sides["width"] * sides["height"] != units:
        size = " ".join(f"{flag(key)} {value}" for key, value in typed.items())
        message = f"the codebook's {units:,} units do not make a map of {size}"
        raise InputError(f"{message}; give the size that it was trained at")
    return sides


def _is_even_shifted(given: GivenCodebook, weights: Array, lattice: Lattice) -> bool:
    """A table does not say which rows lie to the right, but a trained map's neighbours show it."""
    if given.even_shifted is not None:
        return given.even_shifted

    def gaps(even: bool) -> float:
        units, others = lattice._replace(even_shifted=even).neighbours().T
        return sum(float(np.square(column[units] - column[others]).sum()) for column in weights.T)

    return gaps(True) < _CLEARLY_NEARER * gaps(False)
