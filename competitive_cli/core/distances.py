"""One record for each distance. Its arithmetic is in kernels/distance.py."""

from __future__ import annotations

from typing import NamedTuple

from competitive_cli.kernels import constants


class Distance(NamedTuple):
    """A distance with neither property takes the general, exact path everywhere."""

    name: str
    code: int  # its number in the kernels
    # Its square is a sum of squares, which means minimise and matrix products can find.
    is_euclidean: bool = False
    # Only a row's direction counts, so rows must not be shifted.
    is_angular: bool = False

    @property
    def ignores_rotation(self) -> bool:
        return self.is_euclidean or self.is_angular


EUCLIDEAN = Distance("euclidean", constants.EUCLIDEAN, is_euclidean=True)
MANHATTAN = Distance("manhattan", constants.MANHATTAN)
COSINE = Distance("cosine", constants.COSINE, is_angular=True)

DISTANCES = {distance.name: distance for distance in (EUCLIDEAN, MANHATTAN, COSINE)}
