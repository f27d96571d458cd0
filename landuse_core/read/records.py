"""Raw records, pooled before anything else sees them."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import geopandas as gpd
import pandas as pd

from landuse_core.errors import InputError
from landuse_core.progress import Progress
from landuse_core.read.area import StudyArea
from landuse_core.read.files import Source
from landuse_core.read.layouts import holds_records
from landuse_core.read.options import ReadOptions
from landuse_core.read.tables import Table


def aggregated(
    tables: Sequence[Table],
    cells: Source | None,
    towers: Source | None,
    area: StudyArea,
    options: ReadOptions,
    progress: Progress,
) -> tuple[gpd.GeoDataFrame, pd.DataFrame, list[str]]:
    """Return the cells, pooled activity and notes that `landuse aggregate` would give."""
    from landuse_core.events import aggregate

    for table in tables:
        if isinstance(table.source, pd.DataFrame) or not holds_records(table, options):
            raise InputError(
                f"{table.name}: Raw records must be files, with no other table beside."
            )
    with tempfile.TemporaryDirectory() as folder:
        report = aggregate(
            [table.source for table in tables],
            Path(folder, "pooled"),
            towers=towers,
            cells=cells,
            boundary=area.boundary,
            progress=progress,
        )
        if report.everything_withheld:
            raise InputError(" ".join(report.notes))
        return gpd.read_parquet(report.cells), pd.read_parquet(report.activity), list(report.notes)
