"""Small sets of made-up records, with ids that are easy to look for."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from landuse_core.events import aggregate

MONDAY = pd.Timestamp("2024-03-18")
SECRET = "secret"
# Squares of 2 km in a row, each with a mast in its middle: tower 1 stands in cell "a".
CELLS = gpd.GeoDataFrame(
    {"cell_id": list("abcd")},
    geometry=[
        shapely.box(x, 5_034_000, x + 2000, 5_036_000) for x in range(510_000, 518_000, 2000)
    ],
    crs=32632,
)
_MASTS = CELLS.centroid.to_crs(4326)
TOWERS = pd.DataFrame({"tower_id": list("1234"), "lon": _MASTS.x, "lat": _MASTS.y})


def crowd(people, time="2024-03-18 09:10:00", tower="1", *, first=0, **columns):
    """Return one record each of some people."""
    users = [f"{SECRET}{number}" for number in range(first, first + people)]
    return pd.DataFrame({"user_id": users, "timestamp": time, "tower_id": tower, **columns})


def random_records(rows=6000, people=150, days=14, hours=(8, 23), seed=0):
    """Return records at random, so few that some groups fall on each side of the threshold."""
    rng = np.random.default_rng(seed)
    seconds = rng.integers(days, size=rows) * 86400 + rng.choice(hours, rows) * 3600
    times = MONDAY + pd.to_timedelta(seconds + rng.integers(3600, size=rows), unit="s")
    return pd.DataFrame(
        {
            "user_id": [f"{SECRET}{number}" for number in rng.integers(people, size=rows)],
            "timestamp": times,
            "tower_id": rng.choice(TOWERS["tower_id"], rows, p=[0.55, 0.3, 0.11, 0.04]),
            "type": rng.choice(["call", "sms", "data"], rows, p=[0.5, 0.15, 0.35]),
            "duration": rng.integers(600, size=rows),
        }
    )


def save(folder, *tables):
    """Write records as one CSV file."""
    pd.concat(tables).to_csv(folder / "records.csv", index=False)
    return folder / "records.csv"


def run(events, folder, **options):
    """Aggregate onto `CELLS`, and return the report and the activity by cell, day and hour."""
    options = {"towers": TOWERS, "cells": CELLS} | options
    report = aggregate(events, folder / "out", **options)
    return report, pd.read_parquet(report.activity).set_index(["cell_id", "day_type", "hour"])
