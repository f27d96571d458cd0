"""A tally onto cells: by id, or from towers."""

from dataclasses import replace

import geopandas as gpd
import numpy as np
import pandas as pd

from landuse_core.activity import Activity
from landuse_core.errors import InputError, examples
from landuse_core.read import grids, towers
from landuse_core.read.area import StudyArea
from landuse_core.read.cells import read_cells
from landuse_core.read.files import Source
from landuse_core.read.findings import unmatched_ids
from landuse_core.read.layouts import Layout
from landuse_core.read.options import ReadOptions
from landuse_core.read.polygons import read_polygons
from landuse_core.read.reader import POSITION_SEPARATOR
from landuse_core.read.tally import Tally

Placed = tuple[gpd.GeoDataFrame, Activity, list[str]]


def by_id(
    tally: Tally, layout: Layout, cells: Source | None, area: StudyArea, options: ReadOptions
) -> Placed:
    """Give each cell the activity that carries its id."""
    kind = grids.parse_grid(options.grid)[0] if options.grid else "h3"
    if cells is not None:
        column = layout.keys.get("cell") or layout.keys.get("tower")
        shapes, notes = read_cells(cells, options.crs, column, list(tally.ids))
        if options.grid and kind != "square":
            shapes = shapes.rename(index=lambda text: grids.standard_id(text, kind) or text)
        notes += unmatched_ids(tally, shapes.index, "cells")
    elif kind != "square" and (options.grid or grids.standard_id(next(iter(tally.ids)), kind)):
        shapes, notes = grids.cells_from_ids(tally.ids, kind), []
    else:
        raise InputError(
            f"Nothing says where ids such as {examples(tally.ids)} lie. Give a file of cells or "
            "of towers, or the grid h3 or geohash if they are such ids."
        )
    shapes, clipped = area.clip(shapes)
    return shapes, tally.activity(shapes.index, tuple(options.weekend)), notes + clipped


def from_towers(
    tally: Tally,
    layout: Layout,
    cells: Source | None,
    positions: Source | None,
    area: StudyArea,
    options: ReadOptions,
) -> Placed:
    """Spread towers' activity over cells, a grid, or the towers' own Voronoi polygons."""
    if positions is None:
        # The rows carry coordinates, which the tally took as their ids.
        ids = pd.Series(list(tally.ids))
        positions = ids.str.split(POSITION_SEPARATOR, expand=True).set_axis(
            list(layout.position), axis=1
        )
        positions["tower_id"] = ids
    points = towers.read_towers(
        positions, options.crs, layout.keys.get("tower") or layout.keys.get("cell")
    )
    notes = points.attrs["notes"] + unmatched_ids(tally, points.index, "towers")
    if idle := [tower for tower in points.index if tower not in tally.ids]:
        notes.append(f"Towers without a row count as silent ({len(idle):,}): {examples(idle)}.")

    shapes, found = cells_for(points, cells, area, options)
    by_tower = tally.activity(points.index, tuple(options.weekend))
    shapes, activity, lost = onto_cells(by_tower, points, shapes, options.spread)
    return shapes, activity, notes + found + lost


def onto_cells(
    activity: Activity, points: gpd.GeoSeries, cells: gpd.GeoDataFrame, method: str
) -> Placed:
    """Spread the activity of towers over cells, and count the masts in each."""
    weights = towers.tower_weights(points, cells, method)
    totals = np.nansum(activity.values[..., activity.amounts[0]], axis=(1, 2), dtype=float)
    lost = totals @ (1 - weights.sum(axis=0)) / (totals.sum() or 1)
    notes = []
    if method == "area" and lost > 0.0005:
        notes.append(f"{lost:.1%} of the activity belongs to ground outside the cells.")
    counted = cells.assign(towers=towers.masts_in(points, cells))
    return counted, replace(activity, values=towers.spread(activity, weights)), notes


def cells_for(
    points: gpd.GeoSeries, cells: Source | None, area: StudyArea, options: ReadOptions
) -> tuple[gpd.GeoDataFrame, list[str]]:
    """Return the cells that towers are spread over, and notes on them."""
    if options.grid:
        boundary = area.boundary if cells is None else read_polygons(cells, options.crs)
        around = towers.service_area(points) if boundary is None else boundary
        return area.clip(grids.make_grid(options.grid, around))
    if cells is None:
        return replace(area, boundary=None).clip(towers.voronoi_cells(points, area.boundary))
    shapes, notes = read_cells(cells, options.crs)
    shapes, clipped = area.clip(shapes)
    return shapes, notes + clipped
