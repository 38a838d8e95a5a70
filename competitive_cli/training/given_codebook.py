"""`--start` with a codebook: the data is encoded as usual, and the units start where it says."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple

from competitive_cli.core.clusterer.maps import BatchMap
from competitive_cli.core.clusterer.neighbourhood import Neighbourhood
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows
from competitive_cli.data.encoding import Encoding
from competitive_cli.data.roles import Roles
from competitive_cli.data.scaling import EncodingParameters
from competitive_cli.data.table import Table
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.model.codebook_columns import encode_codebook
from competitive_cli.model.codebook_files import GivenCodebook
from competitive_cli.options.clustering import EVEN_HEXAGONS, SIDE, ClusterOptions, SomOptions
from competitive_cli.options.declare import flag
from competitive_cli.support.arrays import Array
from competitive_cli.support.blocks import Blocks
from competitive_cli.support.errors import InputError
from competitive_cli.support.progress import Progress, no_progress
from competitive_cli.training.cluster_parameters import resolve_map
from competitive_cli.training.clustering import clusterer_of, split_progress, with_clusters
from competitive_cli.training.codebook_evidence import (
    Placed,
    has_even_rows_shifted,
    has_sides_swapped,
    misses_the_rows,
    was_trained_scaled,
)
from competitive_cli.training.continuing import move_units
from competitive_cli.training.encoding import encode_table, resolve_encoding


class _Reading(NamedTuple):
    """The table and the codebook under one scaling."""

    parameters: EncodingParameters
    encoding: Encoding
    blocks: Blocks[Rows]
    placed: Placed

    @classmethod
    def of(
        cls, given: GivenCodebook, table: Table, roles: Roles, options: ClusterOptions
    ) -> _Reading:
        parameters = resolve_encoding(table, roles, options)
        encoding, space, blocks = encode_table(table, roles, parameters)
        with _in_codebook(given):
            weights = encode_codebook(given.rows, encoding)
        sample = encoding.rows(table.sample)
        return cls(parameters, encoding, blocks, Placed(weights, sample, space))


@contextmanager
def _in_codebook(given: GivenCodebook) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(error.message, given.path) from None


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
) -> tuple[Clusterer, Array, list[str]]:
    """The model, the weights that it started from, and notes on what was assumed or looks wrong."""
    reading, notes = _Reading.of(given, table, roles, options), []
    if options.given.get("epochs") == 0 and not (options.scale or reading.encoding.has_text):
        reading, note = _as_trained(reading, given, table, roles, options)
        notes.append(note)
    encoding_parameters, encoding, blocks, placed = reading
    start, space = placed.weights, placed.space
    with _in_codebook(given):
        options = options.of({**options.given, **_shape(given, len(start), options)})
    options = replace(options.resolved_by(encoding_parameters), method="batch")
    if misses_the_rows(placed):
        remedy = "if it was trained on standardised rows, give those"
        notes.append(f"the codebook lies far from these rows, and may be in other units; {remedy}")

    lattice, around, sigma = None, None, None
    if isinstance(options, SomOptions):
        options, lattice_notes = _with_its_lattice(given, start, options)
        notes += lattice_notes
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
    return clusterer_of(trained, roles, encoding, blocks, space, resampling), start, notes


def _shape(given: GivenCodebook, units: int, options: ClusterOptions) -> dict[str, Any]:
    """The options that the codebook settles, which must agree with any that were typed."""
    stated: dict[str, Any] = {"clusters": units}
    if isinstance(options, SomOptions):
        stated = {"width": given.width, "height": given.height, "topology": given.topology}
        if given.topology and given.even_shifted and options.topology == EVEN_HEXAGONS:
            stated["topology"] = EVEN_HEXAGONS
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


def _as_trained(
    scaled: _Reading, given: GivenCodebook, table: Table, roles: Roles, options: ClusterOptions
) -> tuple[_Reading, str]:
    """A codebook that is taken as it is keeps its winners, which other programs find unscaled."""
    # Not every table or option can do without scaling.
    with suppress(InputError):
        unscaled = _Reading.of(given, table, roles, replace(options, scale="none"))
        if given.program or not was_trained_scaled(scaled.placed, unscaled.placed):
            note = "distances to the codebook are unscaled, as in other programs"
            return unscaled, f"{note}; for a map that was trained here, give its --scale"
    note = (
        "distances to the codebook are scaled automatically, as they seem to have been in training"
    )
    return scaled, f"{note}; for the winners that another program finds, give --scale none"


def _with_its_lattice(
    given: GivenCodebook, weights: Array, options: SomOptions
) -> tuple[SomOptions, list[str]]:
    """`--topology hexagonal` stands for the codebook's own kind of hexagons."""
    lattice, notes = options.lattice(), []
    if not given.width and has_sides_swapped(weights, lattice):
        sides = f"--width {lattice.height} --height {lattice.width}"
        notes.append(f"the codebook's units are in better order with {sides}; check the sides")
    if options.topology != "hexagonal":
        return options, notes
    if (even := given.even_shifted) is None and (even := has_even_rows_shifted(weights, lattice)):
        notes.append(f"the codebook's even rows lie to the right, so the map is {EVEN_HEXAGONS}")
    return replace(options, topology=EVEN_HEXAGONS) if even else options, notes
