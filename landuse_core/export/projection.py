"""Shapes in the coordinate system that was asked for."""

import geopandas as gpd
import numpy as np
import pyproj
import shapely

from landuse_core.errors import InputError

WGS84 = pyproj.CRS(4326)


def parse_crs(text: str) -> pyproj.CRS:
    """Return the coordinate system that a code such as EPSG:3067 names."""
    try:
        crs = pyproj.CRS.from_user_input(text)
    except pyproj.exceptions.CRSError:
        raise InputError(f"'{text}' is no known CRS. Use a code such as EPSG:4326.") from None
    if not (crs.is_geographic or crs.is_projected):
        raise InputError(f"{crs.name} is no CRS for maps. Use a code such as EPSG:4326.")
    return crs


def reproject(table: gpd.GeoDataFrame, crs: pyproj.CRS) -> gpd.GeoDataFrame:
    """Transform a table. In degrees, shapes across the 180th meridian are cut in two there."""
    try:
        moved = table.to_crs(crs)
    except pyproj.exceptions.ProjError:
        raise InputError(f"The city cannot be shown in {crs.name}. Choose another CRS.") from None
    shapes = moved.geometry.to_numpy().copy()
    west, _, east, _ = shapely.bounds(shapes).T
    if np.isinf(west).any() or np.isinf(east).any():
        raise InputError(f"The city lies outside {crs.name}. Choose another CRS.")
    if crs.is_geographic:
        for row in np.flatnonzero((east - west > 180) | (east > 180) | (west < -180)):
            shapes[row] = _cut_at_antimeridian(shapes[row])
    return moved.set_geometry(gpd.GeoSeries(shapes, moved.index, crs))


def _cut_at_antimeridian(shape: shapely.Geometry) -> shapely.Geometry:
    whole = shapely.transform(shape, lambda xy: np.column_stack([xy[:, 0] % 360, xy[:, 1]]))
    whole = shapely.make_valid(whole, method="structure")
    east = whole & shapely.box(0, -90, 180, 90)
    west = shapely.transform(whole & shapely.box(180, -90, 360, 90), lambda xy: xy - (360, 0))
    parts = shapely.get_parts([east, west])
    return shapely.multipolygons(parts[shapely.area(parts) > 0])
