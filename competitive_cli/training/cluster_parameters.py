"""The options of `som` and `lvq`, resolved for a table. docs/algorithms.md gives the reasons."""

from __future__ import annotations

import math

from competitive_cli.core.clusterer import kmeans, large_kmeans, maps
from competitive_cli.core.clusterer.initialisation import principal_plane
from competitive_cli.core.clusterer.kmeans import BatchNetwork, OnlineNetwork
from competitive_cli.core.clusterer.lattice import Lattice, shaped_for
from competitive_cli.core.clusterer.maps import BatchMap, OnlineMap
from competitive_cli.core.clusterer.online import step_cost
from competitive_cli.core.rows import Rows, Space
from competitive_cli.options import clustering as defaults
from competitive_cli.options.clustering import ClusterOptions, LvqOptions, SomOptions
from competitive_cli.support.blocks import Blocks
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import require_memory
from competitive_cli.training.grouping import fixed_sample

# Rows times units times columns, up to which `--method auto` may train online.
MOST_ONLINE_WORK = 1_000_000
# And the cost, in the units of `step_cost`, that it allows: any table takes batch about as long.
_MOST_ONLINE_COST = 1.6e8
# A map's schedule is shortened to fit that, but to no less than this share.
_LEAST_SCHEDULE = 0.1
_MOST_SIDE_RATIO = 4
_MOST_AUTO_UNITS = 10_000


def resolve_map(options: SomOptions, blocks: Blocks[Rows], space: Space) -> OnlineMap | BatchMap:
    lattice = _lattice(options, blocks, space)
    if isinstance(options.clusters, int) and options.clusters > lattice.units:
        raise InputError(
            f"--clusters {options.clusters} is more than the {lattice.units} units of a "
            f"{lattice.width} x {lattice.height} map; set --width and --height, or --size auto"
        )
    method = "batch" if options.epochs else options.method
    epochs = defaults.ORDERING_EPOCHS + defaults.CONVERGENCE_EPOCHS
    cost = epochs * blocks.rows * step_cost(lattice.units, space.width)
    if not _is_online(options, method, _LEAST_SCHEDULE * cost, lattice.units, blocks, space):
        return _batch_map(options, lattice)
    asked_for = options.given.get("method") == "online" or options.online_only()
    share = 1 if asked_for else min(1, _MOST_ONLINE_COST / cost)
    return _online_map(options, lattice, blocks.rows, share)


def resolve_network(
    options: LvqOptions, clusters: int, blocks: Blocks[Rows], space: Space
) -> OnlineNetwork | BatchNetwork:
    rows, init = blocks.rows, "kmeans++" if options.init == "auto" else options.init
    restarts = options.restarts or kmeans.default_restarts(rows, clusters, space, online=True)
    rate = options.learning_rate or defaults.LVQ_RATE
    epochs = options.epochs or kmeans.default_epochs(rows, clusters, rate)
    online = OnlineNetwork(clusters, init, restarts, options.order or "shuffle", rate, epochs)
    if _is_online(options, options.method, online.cost(rows, space), clusters, blocks, space):
        return online
    if init == "pca":
        options.refuse_same_starts("in batch training")
        restarts = 1
    elif options.quick or not kmeans.is_small(rows, clusters, space):
        restarts = large_kmeans.default_restarts(rows, clusters, space, options.quick)
    else:
        restarts = kmeans.default_restarts(rows, clusters, space, online=False)
    passes = options.epochs or 0
    return BatchNetwork(clusters, init, options.restarts or restarts, passes, options.quick)


def _lattice(options: SomOptions, blocks: Blocks[Rows], space: Space) -> Lattice:
    if options.size is None:
        return options.lattice()
    units = options.size
    if isinstance(units, str):
        units = min(_MOST_AUTO_UNITS, blocks.rows, math.ceil(5 * math.sqrt(blocks.rows)))
    # The sides follow the deviations along the first two principal axes.
    _, _, (first, second) = principal_plane(fixed_sample(blocks, space), space)
    ratio = first / max(second, first / _MOST_SIDE_RATIO) if first else 1
    kind = options.lattice()
    shaped = shaped_for(units, ratio, kind.hexagonal, kind.toroidal)
    return shaped._replace(even_shifted=kind.even_shifted)


def _is_online(
    options: ClusterOptions,
    method: str,
    cost: float,
    units: int,
    blocks: Blocks[Rows],
    space: Space,
) -> bool:
    """Choose the method, and refuse a job that would not fit in memory."""
    small = blocks.rows * units * space.width <= MOST_ONLINE_WORK and cost <= _MOST_ONLINE_COST
    online = (
        method == "online"
        or bool(options.online_only())
        or (method == "auto" and small and not options.quick)
    )
    # The units, their forms for searching, the tallies under way, and the report's statistics.
    size = 8 * units * space.width * (16 + 4 * blocks.threads)
    job = f"training {units:,} units of {space.width:,} values"
    require_memory(size, job, "ask for fewer units")
    if online:
        size = blocks.rows * round(16 * space.stored_per_row + 20)
        blocks.require_whole(size, "online training", "use --method batch")
    return online


def _online_map(options: SomOptions, lattice: Lattice, rows: int, share: float) -> OnlineMap:
    """With that `share` of the published epochs, unless others were given."""
    # WEKA's last epochs move the winner alone. So do ours for a small map, and for any map that is
    # given --order file, a rate or a number of epochs.
    like_weka = options.order == "file" or options.has_own_schedule
    small = lattice.units <= maps.MOST_CLUSTERING_UNITS
    ends_with_winner = options.final_sigma is None and (small or like_weka)
    last = 1.0 if ends_with_winner else maps.online_final_sigma(rows, lattice.units)
    sigma, final_sigma = _sigmas(options, lattice.radius, last)
    rate = options.learning_rate or defaults.SOM_RATE
    return OnlineMap(
        lattice=lattice,
        neighborhood=options.neighborhood,
        init="center" if options.init == "auto" else options.init,
        sigma=sigma,
        final_sigma=final_sigma,
        ends_with_winner=ends_with_winner,
        order=options.order or "shuffle",
        learning_rate=rate,
        final_rate=options.final_rate or min(rate, defaults.FINAL_RATE),
        ordering_epochs=options.ordering_epochs or round(share * defaults.ORDERING_EPOCHS),
        convergence_epochs=options.given.get(
            "convergence_epochs", round(share * defaults.CONVERGENCE_EPOCHS)
        ),
        keeps_centres=options.has_own_schedule,
    )


def _batch_map(options: SomOptions, lattice: Lattice) -> BatchMap:
    init = "pca" if options.init == "auto" else options.init
    sigma, final_sigma = _sigmas(options, *maps.batch_sigmas(lattice, options.neighborhood, init))
    if options.neighborhood == "bubble" and 0 < lattice.span <= sigma:
        raise InputError(
            f"a bubble of radius {sigma:g} takes in the whole map, so batch training would put "
            f"every unit on the mean; give a --sigma below {lattice.span:.3g}"
        )
    ends_with_winner = options.final_sigma is None and lattice.units <= maps.MOST_CLUSTERING_UNITS
    passes = options.epochs or 0
    return BatchMap(
        lattice,
        options.neighborhood,
        init,
        sigma,
        final_sigma,
        ends_with_winner,
        passes,
        options.quick,
    )


def _sigmas(options: SomOptions, first: float, last: float) -> tuple[float, float]:
    """The given radii, or else these defaults moved so that the radius never grows."""
    sigma = options.sigma or max(first, options.final_sigma or 0)
    return sigma, options.final_sigma or min(sigma, last)
