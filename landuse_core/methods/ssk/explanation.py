"""Why a cell got its class: the labelled cells most like it, and who voted with what weight."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from landuse_core.city import City
from landuse_core.errors import InputError
from landuse_core.features import FEATURES_OPTION, feature_matrix
from landuse_core.methods.ssk.equations import (
    DISTANCE_FLOOR,
    feature_weight,
    neighbour_weight,
    voter_count,
)
from landuse_core.methods.ssk.geography import neighbour_graph
from landuse_core.result import Result

SPACES = ("features", "geography")


@dataclass(frozen=True, eq=False)
class Explanation:
    """The grounds for one cell's class.

    Only SSK votes. For another method, a seed or a cell without data, `voters` and `votes` are
    empty; `nearest_seeds` is empty only for a cell without data or with no other seed.

    Attributes:
        nearest_seeds: By cell_id, the seeds with the most similar features first: `label`,
            `distance` in feature space, and `distance_m` on the map.
        voters: By cell_id, heaviest first: `space` ("features" or "geography"), `label`, `is_seed`
            and `weight`, its share of the whole vote. A cell can vote in both spaces.
        votes: By class, the share of the whole vote that it got through "features" and through
            "geography". A row sums to the class's share in the result.
    """

    nearest_seeds: pd.DataFrame
    voters: pd.DataFrame
    votes: pd.DataFrame

    @property
    def geographic_share(self) -> float:
        """How much of the vote came from neighbours on the map: the paper's P."""
        return float(self.votes["geography"].sum())


def explain(city: City, result: Result, cell_id: str, *, seeds: int = 5) -> Explanation:
    """Recount a cell's vote as it stood in the iteration that labelled it."""
    if cell_id not in city.cells.index:
        raise InputError(f"There is no cell '{cell_id}' in {city.name}.")
    cell, settings = city.cells.index.get_loc(cell_id), result.settings
    source = settings.options.get(FEATURES_OPTION.name, FEATURES_OPTION.default)
    features = feature_matrix(city, city.hours(settings.day_part), source)
    row, steps = np.searchsorted(city.active, cell), result.steps[city.active]
    nearest = voters = np.empty(0, np.intp)
    squared = weights = np.empty(0)
    k = 0
    if not result.no_data[cell]:
        squared = np.square(features - features[row]).sum(axis=1)
        others = np.flatnonzero((steps == 0) & (city.active != cell))
        nearest = others[np.argsort(squared[others], kind="stable")[:seeds]]
        if settings.method == "ssk" and steps[row] > 0:
            floor = DISTANCE_FLOOR * (features.var(axis=0).sum() or 1)
            voters, weights, k = _voters(city, result, row, np.maximum(squared, floor))

    centres_m = city.ground.centres_m
    nearest_seeds = _labelled(result, city.active[nearest]).assign(
        distance=np.sqrt(squared[nearest]),
        distance_m=np.hypot(*(centres_m[city.active[nearest]] - centres_m[cell]).T),
    )
    cells = city.active[voters]
    space = np.repeat(SPACES, [k, len(cells) - k])
    table = _labelled(result, cells).assign(space=space, is_seed=steps[voters] == 0, weight=weights)
    votes = {name: (weights * (space == name)) @ result.shares[cells] for name in SPACES}
    return Explanation(
        nearest_seeds,
        table.sort_values("weight", ascending=False, kind="stable"),
        pd.DataFrame(votes, list(result.classes)).iloc[: None if k else 0],
    )


def _voters(
    city: City, result: Result, row: np.intp, squared: NDArray[np.float32]
) -> tuple[NDArray[np.intp], NDArray[np.float64], int]:
    """Return the rows that voted and their shares of the vote. The first k are by features."""
    steps = result.steps[city.active]
    earlier = (steps >= 0) & (steps < steps[row])
    labelled = np.flatnonzero(earlier)
    k = voter_count(len(labelled))
    alike = labelled[np.lexsort((steps[labelled], squared[labelled]))[:k]]
    likeness = feature_weight(squared[alike].astype(float))
    around = neighbour_graph(city)[[row]]
    present = earlier[around.indices] & (result.settings.sigma > 0)
    near, closeness = around.indices[present], around.data[present]
    p = neighbour_weight(len(near), result.settings.sigma)
    weights = [(1 - p) * likeness / likeness.sum(), p * closeness / closeness.sum()]
    return np.concatenate([alike, near]), np.concatenate(weights), k


def _labelled(result: Result, cells: NDArray[np.intp]) -> pd.DataFrame:
    labels = [result.classes[shares.argmax()] for shares in result.shares[cells]]
    return pd.DataFrame({"label": labels}, result.cell_ids[cells])
