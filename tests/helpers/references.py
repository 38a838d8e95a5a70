"""Slow, obvious versions of the algorithms, for the tests to compare with."""

import numpy as np


def distances(rows, units, kind="euclidean"):
    """[row][unit], over each row's known values and rescaled by their share."""
    known = ~np.isnan(rows)[:, None, :]
    rows = np.where(known, rows[:, None, :].astype(float), 0)
    units = np.where(known, units[None], 0)
    with np.errstate(all="ignore"):
        share = np.where(known.any(axis=2), known.mean(axis=2), np.nan)
        if kind == "manhattan":
            return np.abs(rows - units).sum(axis=2) / share
        if kind == "euclidean":
            return np.sqrt(((rows - units) ** 2).sum(axis=2) / share)
        lengths = np.linalg.norm(rows, axis=2) * np.linalg.norm(units, axis=2)
        return np.where(lengths > 0, 1 - (rows * units).sum(axis=2) / lengths, 1) + 0 * share


def lattice_distances(width, height, hexagonal=False, toroidal=False, even=False):
    """[unit][unit], from points on the plane and, on a torus, their eight copies around it."""
    rise = np.sqrt(3) / 2 if hexagonal else 1
    points = np.array(
        [
            (x + hexagonal * (y % 2 != even) / 2, y * rise)
            for y in range(height)
            for x in range(width)
        ]
    )
    turns = (-1, 0, 1) if toroidal else (0,)
    copies = [points + np.array([a * width, b * height * rise]) for a in turns for b in turns]
    return np.min([np.linalg.norm(points[:, None] - copy, axis=2) for copy in copies], axis=0)


def pulls(apart, sigma, shape="gaussian"):
    return np.exp(-(apart**2) / (2 * sigma**2)) if shape == "gaussian" else apart <= sigma + 1e-9


def online_map(start, rows, apart, epochs, rates, sigmas, kind="euclidean", shape="gaussian"):
    units = start.copy()
    for epoch in range(1, sum(epochs) + 1):
        done = min(1, epoch / epochs[0])
        rate, sigma = (first * (last / first) ** done for first, last in (rates, sigmas))
        for row in rows:
            winner = distances(row[None], units, kind).argmin()
            pull = pulls(apart[winner], sigma, shape) if epoch <= epochs[0] else apart[winner] == 0
            units += rate * pull[:, None] * np.nan_to_num(row - units)
    return units


def batch_epoch(units, rows, weights, pull, kind="euclidean"):
    informative = ~np.isnan(rows).all(axis=1)
    rows, weights = rows[informative], weights[informative]
    influence = pull[distances(rows, units, kind).argmin(axis=1)].T * weights
    mass = influence @ ~np.isnan(rows)
    return np.where(mass > 0, influence @ np.nan_to_num(rows) / np.where(mass > 0, mass, 1), units)
