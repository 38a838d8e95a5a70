"""Kohonen's online rule: the one loop behind `som`, `lvq` and `weka`."""

import cython
import numpy as np
from cython.cimports.libc.math import fabs

from .constants import (
    COSINE,
    EUCLIDEAN,
    LANES,
    LEAST_WEIGHT,
    MANHATTAN,
    WEKA,
    WEKA_CEILING,
    WEKA_PLAIN,
)
from .declarations import DoublePointer, Doubles, Doubles2, Index, IntPointer, Ints, Ints2
from .decorators import c_inline
from .units import aligned, empty_row, load_row, move_unit, sweep_group

MOST_CACHED_PULLS = 262144

Network = cython.struct(
    weights=cython.p_double,
    units=Index,
    groups=Index,
    width=Index,
    truncated=IntPointer,
    stand_ins=DoublePointer,
    scores=cython.p_double,
    row_scratch=cython.p_double,
    # Unit `u` is pulled by `strengths[levels[origins[winner] + places[u]]]`.
    strengths=DoublePointer,
    levels=IntPointer,
    origins=IntPointer,
    places=IntPointer,
    # The pulls of recent winners, a slot for each, kept for an epoch.
    pulls=cython.p_double,
    slot_winners=cython.p_int,
    slot_mask=Index,
)


def shuffle_rows(
    orders: cython.int[:, ::1], randoms: cython.const[cython.ulonglong][:, ::1]
) -> None:
    """Shuffle each row of `orders` in place (Fisher and Yates), with a random word per entry."""
    with cython.nogil:
        for epoch in range(orders.shape[0]):
            for at in range(1, orders.shape[1]):
                other: Index = ((randoms[epoch, at] >> 32) * (at + 1)) >> 32
                orders[epoch, at], orders[epoch, other] = orders[epoch, other], orders[epoch, at]


def train_online(
    weights: cython.double[:, :, ::1],
    rows: Doubles2,
    gaps: cython.bint,
    visits: Ints2,
    strengths: Doubles2,
    levels: Ints,
    origins: Ints,
    places: Ints,
    kind: cython.int,
    truncated: Ints,
    stand_ins: Doubles,
) -> None:
    """Show `rows[visits[epoch]]` to the units, one epoch for each row of `strengths`.

    `weights` are the units, which move in place, and `gaps` says whether a value may be missing.
    `strengths[epoch]` has the learning rate times the neighbourhood for each distinct distance on
    the lattice, and `levels`, `origins` and `places` say which of those two units are apart. With
    a single strength per epoch only the winner moves. `truncated` and `stand_ins` are read for
    WEKA's distance only.
    """
    groups: Index = weights.shape[0]
    width: Index = weights.shape[1]
    slots: Index = 1
    while slots < places.shape[0] and slots * groups * LANES < MOST_CACHED_PULLS:
        slots *= 2
    scratch: cython.double[::1] = np.zeros((slots + 1) * groups * LANES + 4 * width + LANES)
    slot_winners: cython.int[::1] = np.empty(slots, np.int32)
    network = cython.declare(Network)
    network.weights = cython.address(weights[0, 0, 0])
    network.units = places.shape[0]
    network.groups = groups
    network.width = width
    network.truncated = cython.address(truncated[0])
    network.stand_ins = cython.address(stand_ins[0])
    network.scores = aligned(cython.address(scratch[0]))
    network.pulls = network.scores + groups * LANES
    network.row_scratch = network.pulls + slots * groups * LANES
    network.levels = cython.address(levels[0])
    network.origins = cython.address(origins[0])
    network.places = cython.address(places[0])
    network.slot_winners = cython.address(slot_winners[0])
    network.slot_mask = slots - 1
    cells = cython.cast(cython.p_double, cython.address(rows[0, 0]))
    steps: Index = visits.shape[1]
    winner_only: cython.bint = strengths.shape[1] == 1
    with cython.nogil:
        for epoch in range(visits.shape[0]):
            network.strengths = cython.address(strengths[epoch, 0])
            order: IntPointer = cython.address(visits[epoch, 0])
            for at in range(slots):
                slot_winners[at] = -1
            # Constant arguments make a loop faster. The last call serves any distance.
            if (kind == EUCLIDEAN and not gaps) or kind == WEKA_PLAIN:
                run_epoch(network, cells, order, steps, winner_only, EUCLIDEAN, False)
            elif kind == EUCLIDEAN:
                run_epoch(network, cells, order, steps, winner_only, EUCLIDEAN, True)
            elif kind == WEKA and not gaps:
                run_epoch(network, cells, order, steps, winner_only, WEKA, False)
            elif kind == WEKA:
                run_epoch(network, cells, order, steps, winner_only, WEKA, True)
            elif kind == MANHATTAN:
                run_epoch(network, cells, order, steps, winner_only, MANHATTAN, True)
            elif kind == COSINE:
                run_epoch(network, cells, order, steps, winner_only, COSINE, True)
            else:
                run_epoch(network, cells, order, steps, winner_only, kind, True)
            # WEKA prints the sign that tiny weights keep, so under its distance they stay.
            for at in range(groups * width * LANES if kind not in (WEKA, WEKA_PLAIN) else 0):
                network.weights[at] *= 0.0 if fabs(network.weights[at]) < LEAST_WEIGHT else 1.0


@c_inline
def run_epoch(
    network: Network,
    cells: cython.p_double,
    order: IntPointer,
    steps: Index,
    winner_only: cython.bint,
    kind: cython.int,
    gaps: cython.bint,
) -> cython.void:
    """Each step moves the units towards the last row and scores the next, in one sweep."""
    width: Index = network.width
    row = empty_row(network.row_scratch, width)
    last = empty_row(network.row_scratch + 2 * width, width)
    winner: Index = -1
    # The extra step makes the last row's move; what it scores is not used.
    for step in range(steps + 1):
        row, last = last, row
        source: cython.p_double = cells + order[step if step < steps else 0] * width
        if gaps:
            load_row(source, width, kind, cython.address(row))
        else:
            row.values = source
        if gaps and kind == WEKA:
            for attribute in range(width):
                row.values[attribute] += (1 - row.known[attribute]) * network.stand_ins[attribute]
        # A group or two are moved as cheaply as one unit.
        if winner >= 0 and (not winner_only or network.groups <= 2):
            pulls: cython.p_double = pulls_around(network, winner, winner_only)
            for group in range(network.groups):
                sweep_group(
                    network.weights + group * width * LANES, width, kind, network.truncated, gaps,
                    row, network.scores + group * LANES, True, last, pulls + group * LANES,
                )  # fmt: skip
        else:
            if winner >= 0:
                move_unit(network.weights, width, winner, last, network.strengths[0], gaps, False)
            for group in range(network.groups):
                sweep_group(
                    network.weights + group * width * LANES, width, kind, network.truncated, gaps,
                    row, network.scores + group * LANES, False, last, network.pulls,
                )  # fmt: skip
        winner = first_least(network.scores, network.units)
        if kind == WEKA:
            winner = winner if network.scores[winner] < WEKA_CEILING else 0


@c_inline
def pulls_around(network: Network, winner: Index, winner_only: cython.bint) -> cython.p_double:
    """How far each unit moves when `winner` wins."""
    slot: Index = winner & network.slot_mask
    pulls: cython.p_double = network.pulls + slot * network.groups * LANES
    if network.slot_winners[slot] != winner:
        network.slot_winners[slot] = winner
        levels: IntPointer = network.levels + network.origins[winner]
        for unit in range(network.units):
            if winner_only:
                pulls[unit] = network.strengths[0] if unit == winner else 0.0
            else:
                pulls[unit] = network.strengths[levels[network.places[unit]]]
    return pulls


@c_inline
def first_least(scores: cython.p_double, units: Index) -> Index:
    """The first unit with the least score, found without a branch that could be mispredicted.

    Scores are not negative, so their bits order as integers do, and integers vectorise.
    """
    bits = cython.cast(cython.p_longlong, scores)
    least: cython.longlong = bits[0]
    winner: Index = 0
    if units <= 2 * LANES:
        for unit in range(1, units):
            winner = unit if bits[unit] < least else winner
            least = bits[unit] if bits[unit] < least else least
        return winner
    padded: Index = (units + LANES - 1) // LANES * LANES
    first: cython.longlong = least
    for unit in range(padded):
        stored: cython.longlong = bits[unit]
        real: cython.longlong = stored if unit < units else first
        least = real if real < least else least
    winner = units - 1
    for unit in range(padded):
        found: Index = unit if bits[unit] == least else units
        winner = found if found < winner else winner
    return winner
