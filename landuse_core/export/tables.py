"""The rows and fields of each kind of export."""

import geopandas as gpd
import pandas as pd

from landuse_core.city import City
from landuse_core.day_parts import ALL_DAY
from landuse_core.errors import InputError
from landuse_core.export.names import field_names
from landuse_core.labels import labels_for
from landuse_core.result import Result


def share_fields(result: Result) -> dict[str, str]:
    """Return the class behind each `p_` field."""
    return dict(
        zip(field_names("p_", map(str, result.classes)), map(str, result.classes), strict=True)
    )


def cell_table(city: City, result: Result) -> gpd.GeoDataFrame:
    """Return a row for every cell, classified or not."""
    table = pd.DataFrame(
        {
            "label": result.labels.astype("str"),
            "confidence": result.confidence.round(6),
            "iteration": result.iteration,
            "is_seed": result.is_seed,
            "no_data": result.no_data,
        }
    )
    table[list(share_fields(result))] = result.probabilities.to_numpy().round(6)
    return gpd.GeoDataFrame(table.reset_index(), geometry=city.cells.geometry.array)


def seed_table(city: City, seeds: pd.Series | pd.DataFrame) -> gpd.GeoDataFrame:
    """Return a row for every seed, with the author, time and note of those from a project."""
    if isinstance(seeds, pd.Series):
        seeds = labels_for(seeds, city).reset_index()
    if seeds.empty:
        raise InputError("There are no seeds to export. Label some cells first.")
    if "day_part" not in seeds:
        seeds = seeds.assign(day_part=ALL_DAY)
    for day_part in seeds["day_part"].unique():
        labels_for(seeds, city, day_part)
    fields = seeds.filter(["cell_id", "label", "day_part", "author", "time", "note"]).astype("str")
    shapes = city.cells.geometry.loc[fields["cell_id"]].array
    return gpd.GeoDataFrame(fields.reset_index(drop=True), geometry=shapes)
