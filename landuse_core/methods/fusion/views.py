"""The ways of looking at a cell that fusion weighs against each other. None depends on a seed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import KDTree

from landuse_core.city import City
from landuse_core.features import (
    CONTEXT_WEIGHT,
    Block,
    _amounts,
    _principal_components,
    _scaled,
    attribute_features,
    traits,
    volume,
)

SHAPE = "Profile shape"
VOLUME = "Volume"
TRAITS = "Contacts and habits"
ATTRIBUTES = "Attributes"
SURROUNDINGS = "Surroundings"
POSITION = "Part of town"

# How much each view counts before any seed is seen. Each of a cell's own views has a
# counterpart of its own for the surroundings.
PRIOR_TRUST = {SHAPE: 1.2, VOLUME: 1.0, TRAITS: 0.4, ATTRIBUTES: 1.2, POSITION: 0.4}
SURROUNDINGS_TRUST = 0.8
NEIGHBOURS = 12


@dataclass(frozen=True, eq=False)
class Views:
    """Cells described by every view. For a whole city, the rows are its active cells.

    Attributes:
        columns: By cell and column, with a total variance of one over the city.
        view_of: Each column's position in `names`.
        names: The views. One may be listed more than once, with separate weights.
        places: Map positions, in widths of a typical cell.
        lots: A number drawn from each cell's id. Where cells must be sampled or ties broken,
            their lots decide, so that the order of the rows does not.
    """

    columns: NDArray[np.float32]
    view_of: NDArray[np.intp]
    names: tuple[str, ...]
    places: NDArray[np.float64]
    lots: NDArray[np.uint64]

    def __len__(self) -> int:
        return len(self.columns)

    def __getitem__(self, rows: NDArray[np.intp] | slice) -> "Views":
        return Views(
            self.columns[rows], self.view_of, self.names, self.places[rows], self.lots[rows]
        )

    @property
    def own(self) -> NDArray[np.float32]:
        """The columns that describe the cell itself, and not where it is."""
        return self.columns[:, ~np.isin(self.names, [SURROUNDINGS, POSITION])[self.view_of]]


def views_of(city: City, hours: Sequence[int], features: str = "activity") -> Views:
    """Describe the active cells in the given hours, by "activity", "attributes" or "both"."""
    return city.keep(("views", tuple(hours), features), lambda: _describe(city, hours, features))


def _describe(city: City, hours: Sequence[int], features: str) -> Views:
    own: dict[str, Block] = {}
    if features != "attributes":
        own = {SHAPE: _shape(city, hours), VOLUME: volume(city, hours), TRAITS: traits(city, hours)}
    if features != "activity":
        own[ATTRIBUTES] = _scaled(_principal_components(attribute_features(city)))
    own = {name: block for name, block in own.items() if block.any()}

    centres_m = city.ground.centres_m[city.active]
    width_m = np.sqrt(np.median(city.ground.area_m2[city.active]))
    places = (centres_m - centres_m.mean(axis=0)) / width_m
    around = _neighbour_means(places)
    views = [(POSITION, PRIOR_TRUST[POSITION], _scaled(places))]
    for name, block in own.items():
        views.append((name, PRIOR_TRUST[name], block))
        views.append(
            (SURROUNDINGS, SURROUNDINGS_TRUST * PRIOR_TRUST[name], _scaled(around @ block))
        )

    names, trust, blocks = zip(*views, strict=True)
    view_of = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    columns = np.hstack(blocks) * np.sqrt(np.divide(trust, sum(trust)))[view_of]
    lots = pd.util.hash_array(city.cells.index[city.active].to_numpy(object))
    return Views(columns.astype(np.float32), view_of, names, places, lots)


def _shape(city: City, hours: Sequence[int]) -> Block:
    """Return how each hour's share of a cell's activity departs from the typical cell's.

    Every hour counts alike and outliers are tamed. Otherwise a stadium or a depot takes up the
    variance, and leaves none for the small differences between kinds of housing.
    """
    blocks = []
    for profile, chosen in _amounts(city, hours):
        mean = profile.mean(axis=1, keepdims=True)
        shape = np.sqrt(np.divide(profile, mean, out=np.ones_like(profile), where=mean > 0))
        shape -= np.median(shape, axis=0)
        # The floor keeps rounding error from passing for a difference.
        shape = np.arcsinh(shape / np.maximum(np.abs(shape).mean(axis=0, dtype=float), 1e-2))
        if not chosen.all():
            shape[:, ~chosen] *= CONTEXT_WEIGHT * np.sqrt(chosen.sum() / (~chosen).sum())
        blocks.append(shape)
    return _scaled(_principal_components(np.hstack(blocks)))


def _neighbour_means(places: NDArray[np.float64]) -> sparse.csr_array:
    """Return the matrix that averages over each cell and its neighbours.

    The weights fade to nothing at the last neighbour, so that ties for that place do not matter.
    """
    count = min(NEIGHBOURS + 1, len(places))
    distance, nearest = KDTree(places).query(places, range(1, count + 1))
    weights = 1 - (distance / np.maximum(distance[:, -1:], 1e-6)) ** 2
    weights /= weights.sum(axis=1, keepdims=True)
    starts = np.arange(len(places) + 1) * count
    return sparse.csr_array((weights.ravel(), nearest.ravel(), starts), (len(places),) * 2)
