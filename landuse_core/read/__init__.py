"""Users' files to a City."""

import geopandas as gpd
import numpy as np
import pandas as pd

from landuse_core.activity import WEEK, Activity
from landuse_core.city import City


def read_city(cells, activity):
    """Read polygons with a cell_id, and a long Parquet table of their hourly activity."""
    shapes = gpd.read_file(cells).set_index("cell_id")
    table = pd.read_parquet(activity)
    if "timestamp" in table:
        stamps = table.pop("timestamp").dt
        days, day, hour = WEEK, stamps.dayofweek, stamps.hour
    else:
        day, names = pd.factorize(table.pop("day_type"))
        days, hour = tuple(name[:3] if name.endswith(("urday", "unday")) else name for name in names), table.pop("hour")
    rows = shapes.index.get_indexer(table.pop("cell_id"))
    values = np.zeros((len(shapes), len(days), 24, table.shape[1]), np.float32)
    values[rows, day, hour] = table
    observed = np.zeros((len(days), 24), np.int32)
    observed[day, hour] = 1
    values[:, observed == 0] = np.nan
    return City(shapes, Activity(values, days, tuple(table), observed))
