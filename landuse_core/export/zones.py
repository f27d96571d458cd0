"""Zones: touching cells of one class, dissolved, with those too small given to a neighbour."""

from dataclasses import dataclass

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from landuse_core.city import City
from landuse_core.result import Result

M2_PER_HA = 10_000
# Published grids have rounded coordinates, which leave hairline gaps and overlaps between cells.
HAIRLINE_M = 0.5


@dataclass(frozen=True, eq=False)
class Mosaic:
    """The cells as single polygons whose shared edges match exactly.

    Attributes:
        pieces: In ground metres.
        cell: The position in the city of each piece's cell.
        borders: Pieces `a` and `b` and the `length` of an edge that they share, once each way.
    """

    pieces: NDArray[np.object_]
    cell: NDArray[np.intp]
    borders: pd.DataFrame


def zone_table(city: City, result: Result, min_zone_ha: float) -> gpd.GeoDataFrame:
    """Return a row for every zone. A small zone that touches no other is left out."""
    mosaic = city.keep("mosaic", lambda: _mosaic(city))
    area = shapely.area(mosaic.pieces)
    codes, zone = _sieve(mosaic.borders, result.codes[mosaic.cell], area, min_zone_ha * M2_PER_HA)
    kept = np.flatnonzero(codes >= 0)
    cell = mosaic.cell[kept]
    first_piece = ~pd.DataFrame({"zone": zone[kept], "cell": cell}).duplicated()
    groups = pd.DataFrame(
        {
            "code": codes[kept],
            "area": area[kept],
            "votes": result.shares[cell, codes[kept]] * area[kept],
            "cells": first_piece,
            "seeds": first_piece & result.is_seed[cell] & (result.codes[cell] == codes[kept]),
        }
    ).groupby(zone[kept])
    sums = groups.sum()
    shapes = [
        shapely.coverage_union_all(mosaic.pieces[kept[groups.indices[i]]]) for i in sums.index
    ]
    # A zone that touches itself at a corner comes out as one ring, which GIS software rejects.
    shapes = shapely.make_valid(shapes, method="structure", keep_collapsed=False)
    table = pd.DataFrame(
        {
            "zone_id": np.arange(1, len(sums) + 1),
            "label": pd.Index(result.classes).astype("str")[groups["code"].first()],
            "confidence": (sums["votes"] / sums["area"]).round(6),
            "area_ha": (sums["area"] / M2_PER_HA).round(4),
            "cells": sums["cells"],
            "seeds": sums["seeds"],
        }
    ).reset_index(drop=True)
    zones = gpd.GeoDataFrame(table, geometry=shapes, crs=city.ground.shapes.crs)
    return zones.to_crs(city.cells.crs)


def _mosaic(city: City) -> Mosaic:
    pieces, cell = shapely.get_parts(city.ground.shapes.to_numpy(), return_index=True)
    clean = shapely.coverage_clean(pieces, gap_width=HAIRLINE_M, snapping_distance=HAIRLINE_M / 2)
    pieces, source = shapely.get_parts(clean, return_index=True)
    solid = ~shapely.is_empty(pieces)
    pieces, cell = pieces[solid], cell[source[solid]]

    rings, piece = shapely.get_rings(pieces, return_index=True)
    xy, ring = shapely.get_coordinates(rings, return_index=True)
    points = xy[:, 0] + 1j * xy[:, 1]
    corner = pd.factorize(points)[0]
    start = np.flatnonzero(ring[:-1] == ring[1:])
    low, high = np.sort([corner[start], corner[start + 1]], axis=0)
    edge = low * len(points) + high
    order = np.argsort(edge)
    twin = np.flatnonzero(np.diff(edge[order]) == 0)
    one, other = start[order[twin]], start[order[twin + 1]]
    a, b, length = piece[ring[one]], piece[ring[other]], abs(points[one] - points[one + 1])
    borders = pd.DataFrame({"a": np.r_[a, b], "b": np.r_[b, a], "length": np.r_[length, length]})
    return Mosaic(pieces, cell, borders)


def _sieve(
    borders: pd.DataFrame, codes: NDArray[np.intp], area: NDArray[np.float64], least_m2: float
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return each piece's class and zone once every small zone has joined its longest border."""
    borders = borders[(codes[borders["a"]] >= 0) & (codes[borders["b"]] >= 0)]
    a, b = borders["a"].to_numpy(), borders["b"].to_numpy()
    while True:
        alike = codes[a] == codes[b]
        graph = coo_array((alike[alike], (a[alike], b[alike])), shape=(len(codes), len(codes)))
        count, zone = connected_components(graph, directed=False)
        size = np.bincount(zone, area, count)
        # Four cells of 200 m make 16 ha, though a map projection may measure them a little under.
        small = size < least_m2 * 0.995
        # Only a zone smaller than all its neighbours moves, so that no two swap. Equal sizes take
        # turns in a shuffled order: in map order, a chessboard would need a round for each row.
        shuffled = np.random.default_rng(0).permutation(count)
        rank = np.lexsort((shuffled, np.log(size).round(2), ~small)).argsort()
        here, there = zone[a], zone[b]
        smallest = small.copy()
        smallest[here[rank[there] < rank[here]]] = False
        moving = ~alike & smallest[here]
        if not moving.any():
            return np.where(small[zone], -1, codes), zone
        shared = borders["length"][moving].groupby([here[moving], codes[b[moving]]]).sum()
        mover, new_code = np.array(shared.groupby(level=0).idxmax().tolist()).T
        zone_code = np.full(count, -1)
        zone_code[zone] = codes
        zone_code[mover] = new_code
        codes = zone_code[zone]
