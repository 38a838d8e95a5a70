"""The log-likelihood of rows under a mixture of clusters with independent attributes."""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, exp, log

from .constants import LANES
from .declarations import Doubles, Doubles2, Doubles3, Index, Ints2


def log_densities(
    numbers: Doubles2,
    labels: Ints2,
    means: Doubles3,
    precisions: Doubles3,
    log_peaks: Doubles3,
    log_label_shares: Doubles3,
    log_priors: Doubles,
    out: cython.double[::1],
) -> None:
    """The tables are [group][column or label][LANES]. Missing cells, NaN or -1, are left out."""
    joint: cython.double[::1] = np.empty(log_priors.shape[0])
    totals = cython.declare(cython.double[LANES])
    with cython.nogil:
        for at in range(out.shape[0]):
            for group in range(log_priors.shape[0] // LANES):
                for lane in range(LANES):
                    totals[lane] = log_priors[group * LANES + lane]
                for column in range(numbers.shape[1]):
                    value: cython.double = numbers[at, column]
                    for lane in range(LANES):
                        z_score: cython.double = value - means[group, column, lane]
                        z_score *= precisions[group, column, lane]
                        part: cython.double = (
                            log_peaks[group, column, lane] - 0.5 * z_score * z_score
                        )
                        totals[lane] += part if value == value else 0.0
                for column in range(labels.shape[1]):
                    label: Index = labels[at, column]
                    if label >= 0:
                        for lane in range(LANES):
                            totals[lane] += log_label_shares[group, label, lane]
                for lane in range(LANES):
                    joint[group * LANES + lane] = totals[lane]
            greatest: cython.double = -INFINITY
            for lane in range(joint.shape[0]):
                greatest = joint[lane] if joint[lane] > greatest else greatest
            total: cython.double = 0.0
            for lane in range(joint.shape[0]):
                # Smaller terms are below the ninth digit of the sum.
                if joint[lane] > greatest - 25:
                    total += exp(joint[lane] - greatest)
            out[at] = greatest + log(total)
