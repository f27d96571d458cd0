"""A vector layer from the user's own computer."""

from pathlib import Path
from tempfile import TemporaryDirectory

import geopandas as gpd
import streamlit as st

from landuse_core.read import read_layer
from landuse_ui.text import explained

KINDS = ["gpkg", "geojson", "json", "zip", "parquet", "fgb"]


def uploaded_layer(label: str, *, key: str) -> gpd.GeoDataFrame | None:
    """Offer an upload, and return its layer once there is one that can be read."""
    file = st.file_uploader(label, KINDS, key=key, help="Zip a shapefile's parts together.")
    if file is None:
        return None
    if st.session_state.get(f"{key} read", [None])[0] == file.file_id:
        return st.session_state[f"{key} read"][1]
    with explained(), TemporaryDirectory() as folder:
        path = Path(folder, f"upload{Path(file.name).suffix}")
        path.write_bytes(file.getbuffer())
        st.session_state[f"{key} read"] = file.file_id, (layer := read_layer(path))
        return layer
    return None
