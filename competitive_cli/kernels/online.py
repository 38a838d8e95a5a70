"""Kohonen's online rule: the one loop behind `som`, `lvq` and `weka`."""

import cython
import numpy as np
from cython.cimports.libc.math import exp, fabs

from .constants import EUCLIDEAN, LANES, WEKA, WEKA_CEILING, WEKA_PLAIN
from .declarations import Doubles, Doubles2, Index, Ints
from .distance import Row, stage, sweep_group

Network = cython.struct(
    weights=cython.p_double,
    units=Index,
    groups=Index,
    width=Index,
    truncated=cython.p_int,
    stand_ins=cython.p_double,
    scores=cython.p_double,
    staging=cython.p_double,
    # Unit `u` is pulled by `strengths[levels[origins[winner] + places[u]]]`.
    strengths=cython.p_double,
    levels=cython.p_int,
    origins=cython.p_int,
    places=cython.p_int,
    # The pulls of recent winners, a slot for each, kept for an epoch.
    pulls=cython.p_double,
    slot_owners=cython.p_int,
    slot_mask=Index,
)


def shuffle_rows(
    orders: cython.int[:, ::1], randoms: cython.const[cython.ulonglong][:, ::1]
) -> None:
    """Shuffle each row of `orders` in place (Fisher and Yates), with a random word per entry."""
    epoch: Index
    at: Index
    with cython.nogil:
        for epoch in range(orders.shape[0]):
            for at in range(1, orders.shape[1]):
                other: Index = ((randoms[epoch, at] >> 32) * (at + 1)) >> 32
                orders[epoch, at], orders[epoch, other] = orders[epoch, other], orders[epoch, at]


def exponentiate(values: cython.double[::1]) -> None:
    """Replace each value with its exponential."""
    at: Index
    for at in range(values.shape[0]):
        values[at] = exp(values[at])


def train_online(
    weights: cython.double[:, :, ::1],
    rows: Doubles2,
    gaps: cython.bint,
    visits: cython.const[cython.int][:, ::1],
    strengths: Doubles2,
    levels: Ints,
    origins: Ints,
    places: Ints,
    kind: cython.int,
    truncated: Ints,
    stand_ins: Doubles,
) -> None:
    """Show `rows[visits[epoch]]` to the units, one epoch for each row of `strengths`.

    With a single strength per epoch only the winner moves. `truncated` and `stand_ins` are read
    for WEKA's distance alone.
    """
    groups: Index = weights.shape[0]
    width: Index = weights.shape[1]
    slots: Index = 1
    while slots < places.shape[0] and slots * groups * LANES < 2**18:
        slots *= 2
    scratch: cython.double[::1] = np.zeros((slots + 1) * groups * LANES + 4 * width + LANES)
    owners: cython.int[::1] = np.empty(slots, np.int32)
    network = cython.declare(Network)
    network.weights = cython.address(weights[0, 0, 0])
    network.units = places.shape[0]
    network.groups = groups
    network.width = width
    network.truncated = cython.cast(cython.p_int, cython.address(truncated[0]))
    network.stand_ins = cython.cast(cython.p_double, cython.address(stand_ins[0]))
    network.scores = aligned(cython.address(scratch[0]))
    network.pulls = network.scores + groups * LANES
    network.staging = network.pulls + slots * groups * LANES
    network.levels = cython.cast(cython.p_int, cython.address(levels[0]))
    network.origins = cython.cast(cython.p_int, cython.address(origins[0]))
    network.places = cython.cast(cython.p_int, cython.address(places[0]))
    network.slot_owners = cython.address(owners[0])
    network.slot_mask = slots - 1
    cells = cython.cast(cython.p_double, cython.address(rows[0, 0]))
    steps: Index = visits.shape[1]
    alone: cython.bint = strengths.shape[1] == 1
    epoch: Index
    at: Index
    with cython.nogil:
        for epoch in range(visits.shape[0]):
            network.strengths = cython.cast(cython.p_double, cython.address(strengths[epoch, 0]))
            order = cython.cast(cython.p_int, cython.address(visits[epoch, 0]))
            for at in range(slots):
                owners[at] = -1
            if (kind == EUCLIDEAN and not gaps) or kind == WEKA_PLAIN:
                run_epoch(network, cells, order, steps, alone, EUCLIDEAN, False)
            elif kind == EUCLIDEAN:
                run_epoch(network, cells, order, steps, alone, EUCLIDEAN, True)
            elif kind == WEKA and not gaps:
                run_epoch(network, cells, order, steps, alone, WEKA, False)
            else:
                run_epoch(network, cells, order, steps, alone, kind, True)
            # A weight that decays towards zero would become subnormal, which is very slow.
            # Not so under WEKA's distance: it prints the sign that such weights keep.
            for at in range(groups * width * LANES if kind not in (WEKA, WEKA_PLAIN) else 0):
                network.weights[at] *= 0.0 if fabs(network.weights[at]) < 1e-140 else 1.0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def aligned(start: cython.p_double) -> cython.p_double:
    """The first cache line at or after `start`."""
    return start + (64 - cython.cast(cython.size_t, start) % 64) % 64 // 8


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def run_epoch(
    network: Network,
    cells: cython.p_double,
    order: cython.p_int,
    steps: Index,
    alone: cython.bint,
    kind: cython.int,
    gaps: cython.bint,
) -> cython.void:
    """Each step moves the units towards the last row and scores the next, in one sweep."""
    width: Index = network.width
    row = Row(values=network.staging, known=network.staging + width, square=0.0)
    last = Row(values=row.known + width, known=row.known + 2 * width, square=0.0)
    winner: Index = -1
    step: Index
    group: Index
    attribute: Index
    # The extra step makes the last row's move; what it scores is not used.
    for step in range(steps + 1):
        row, last = last, row
        source: cython.p_double = cells + order[step if step < steps else 0] * width
        if gaps:
            stage(source, width, kind, cython.address(row))
        else:
            row.values = source
        if gaps and kind == WEKA:
            for attribute in range(width):
                row.values[attribute] += (1 - row.known[attribute]) * network.stand_ins[attribute]
        # A group or two are moved as cheaply as one unit.
        if winner >= 0 and (not alone or network.groups <= 2):
            pulls: cython.p_double = pulls_around(network, winner, alone)
            for group in range(network.groups):
                sweep_group(
                    network.weights + group * width * LANES, width, kind, network.truncated, gaps,
                    row, network.scores + group * LANES, True, last, pulls + group * LANES,
                )  # fmt: skip
        else:
            if winner >= 0:
                move_winner(network, winner, last, gaps)
            for group in range(network.groups):
                sweep_group(
                    network.weights + group * width * LANES, width, kind, network.truncated, gaps,
                    row, network.scores + group * LANES, False, last, network.pulls,
                )  # fmt: skip
        winner = first_least(network.scores, network.units)
        if kind == WEKA:
            winner = winner if network.scores[winner] < WEKA_CEILING else 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def pulls_around(network: Network, winner: Index, alone: cython.bint) -> cython.p_double:
    slot: Index = winner & network.slot_mask
    pulls: cython.p_double = network.pulls + slot * network.groups * LANES
    unit: Index
    if network.slot_owners[slot] != winner:
        network.slot_owners[slot] = winner
        levels: cython.p_int = network.levels + network.origins[winner]
        for unit in range(network.units):
            if alone:
                pulls[unit] = network.strengths[0] if unit == winner else 0.0
            else:
                pulls[unit] = network.strengths[levels[network.places[unit]]]
    return pulls


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def move_winner(network: Network, winner: Index, row: Row, gaps: cython.bint) -> cython.void:
    weights: cython.p_double = network.weights + winner // LANES * network.width * LANES
    weights += winner % LANES
    rate: cython.double = network.strengths[0]
    attribute: Index
    for attribute in range(network.width):
        pulled: cython.double = row.known[attribute] if gaps else 1.0
        weight: cython.double = weights[attribute * LANES]
        weights[attribute * LANES] = weight + rate * ((row.values[attribute] - weight) * pulled)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def first_least(scores: cython.p_double, units: Index) -> Index:
    """The first unit with the least score, found without a branch that could be mispredicted.

    Scores are not negative, so their bits order as integers do, and integers vectorise.
    """
    bits = cython.cast(cython.p_longlong, scores)
    least: cython.longlong = bits[0]
    winner: Index = 0
    unit: Index
    if units <= 2 * LANES:
        for unit in range(1, units):
            winner = unit if bits[unit] < least else winner
            least = bits[unit] if bits[unit] < least else least
        return winner
    padded: Index = (units + LANES - 1) // LANES * LANES
    first: cython.longlong = least
    for unit in range(padded):
        own: cython.longlong = bits[unit]
        real: cython.longlong = own if unit < units else first
        least = real if real < least else least
    winner = units - 1
    for unit in range(padded):
        found: Index = unit if bits[unit] == least else units
        winner = found if found < winner else winner
    return winner
