"""Tiny files to read."""

import geopandas as gpd
import shapely

import landuse_core as lu

X, Y, UTM = 514_000, 5_034_000, 32632


def squares(ids=("a", "b"), column="cell_id"):
    """A row of 200 m squares in Milan."""
    shapes = [shapely.box(X + 200 * i, Y, X + 200 * (i + 1), Y + 200) for i in range(len(ids))]
    return gpd.GeoDataFrame({column: list(ids)}, geometry=shapes, crs=UTM)


def write(folder, text, name="activity.csv"):
    path = folder / name
    path.write_bytes(text.encode())
    return path


def read(folder, text, name="activity.csv", **options):
    """Read some text as the activity of the cells a and b."""
    return lu.read_city(squares(), write(folder, text, name), **options)


def means(city, channel="calls"):
    """Return the means above zero, by cell, day type and hour."""
    values = city.profiles().set_index(["cell_id", "day_type", "hour"])[channel]
    return values[values > 0].round(4).to_dict()


def noted(city, text):
    return any(text in note for note in city.notes)
