"""From the files that an operator sent to a City."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from landuse_core.city import City
from landuse_core.errors import InputError
from landuse_core.progress import Progress, quietly
from landuse_core.read import findings, grids, placing
from landuse_core.read.area import StudyArea
from landuse_core.read.files import Source, naming
from landuse_core.read.layouts import Layout, holds_records, recognise
from landuse_core.read.options import ReadOptions
from landuse_core.read.polygons import read_polygons
from landuse_core.read.records import aggregated
from landuse_core.read.rows import tally_tables
from landuse_core.read.tables import TABLE_SUFFIXES, Table, open_tables

READING_SHARE = 0.8


def read_city(
    cells: Source | None,
    activity: Source | Sequence[Source] | None,
    crs: str | None = None,
    timezone: str | None = None,
    weekend: Sequence[str] = ReadOptions.weekend,
    grid: str | None = None,
    layout: str | None = None,
    *,
    towers: Source | None = None,
    trips: Source | None = None,
    study_area: Source | None = None,
    mask: Source | None = None,
    name: str = "City",
    credit: str = "",
    progress: Progress = quietly,
    **options: Any,
) -> City:
    """Read cells and their activity. Whatever was off or left out is in the city's `notes`.

    Args:
        cells: A layer of polygons. None where the ids are H3 or geohash, or a grid is to be made.
        activity: Tables per cell or per tower, trips, or raw records: files, folders or DataFrames.
        crs: For coordinates whose file does not say, such as "EPSG:32632".
        timezone: The city's, such as "Europe/Rome". Times in UTC need it.
        weekend: The local weekend's days.
        grid: "h3" or "geohash" for such ids; "h3:9", "geohash:6" or "square:250" to make a grid.
        layout: The activity's shape, where it is not recognised.
        towers: Their ids and positions, where the activity is per tower.
        trips: An origin-destination table, which adds departures and arrivals.
        study_area: Polygons outside which cells are left out.
        mask: Polygons, such as water, inside which cells are left out.
        name: What the city is called on screen.
        credit: Who published the data, and under which licence.
        progress: Called as reading goes on.
        **options: The other fields of `ReadOptions`.
    """
    chosen = ReadOptions(crs, timezone, weekend, grid, layout, **options)
    tables = [table for source in activity_sources(activity) for table in open_tables(source)]
    area = StudyArea(
        *(None if source is None else read_polygons(source, crs) for source in (study_area, mask))
    )
    notes: list[str] = []
    if any(holds_records(table, chosen) for table in tables):
        cells, pooled, notes = aggregated(tables, cells, towers, area, chosen, progress)
        tables, towers = open_tables(pooled), None
        chosen = ReadOptions(weekend=chosen.weekend, drop_silent=chosen.drop_silent)
    laid_out = _lay_out(tables, chosen, notes)
    if trips is not None:
        laid_out += _lay_out(
            open_tables(trips), replace(chosen, layout="trips", channels=()), notes
        )
    if not laid_out:
        raise InputError("There is no activity to read. Give at least one table.")

    city = _assemble(laid_out, cells, towers, area, chosen, progress)
    progress(1, "Done")
    notes += [*city.notes, *findings.coverage(city)]
    return replace(city, name=name, credit=credit, notes=tuple(notes))


def activity_sources(activity: Source | Sequence[Source] | None) -> list[Source]:
    """List the sources, with each folder replaced by the tables in it."""
    given = (
        activity if isinstance(activity, list | tuple) else [] if activity is None else [activity]
    )
    sources: list[Source] = []
    for source in given:
        if isinstance(source, pd.DataFrame) or not Path(source).is_dir():
            sources.append(source)
        else:
            files = [path for path in Path(source).rglob("[!._]*") if path.is_file()]
            sources += sorted(path for path in files if path.suffix.lower() in TABLE_SUFFIXES)
    return sources


def _lay_out(
    tables: list[Table], options: ReadOptions, notes: list[str]
) -> list[tuple[Table, Layout]]:
    """Recognise each table. A workbook may have other sheets, as long as one holds activity."""
    laid_out, refused = [], []
    for table in tables:
        try:
            with naming(table.name):
                laid_out.append((table, recognise(table, options)))
        except InputError as error:
            refused.append((table, error))
    for table, reason in refused:
        if not any(table.source is other.source for other, _ in laid_out):
            raise reason
        notes.append(f"A sheet was left out. {reason}")
    return laid_out


def _assemble(
    tables: list[tuple[Table, Layout]],
    cells: Source | None,
    towers: Source | None,
    area: StudyArea,
    options: ReadOptions,
    progress: Progress,
) -> City:
    kind, size = grids.parse_grid(options.grid) if options.grid else ("h3", None)
    first = tables[0][1]
    # Coordinates beside a cell's id are only its centre, unless nothing else places the cell.
    placed_by_id = "cell" in first.keys and not size and (cells is not None or options.grid)
    by_position = bool(first.position) and towers is None and not placed_by_id
    tables = [(table, _keyed(table, layout, by_position=by_position)) for table, layout in tables]
    per_tower = by_position or towers is not None
    grid_ids = not per_tower and kind != "square" and (options.grid or cells is None)
    tally, notes = tally_tables(
        tables,
        options,
        (lambda text: grids.standard_id(text, kind) or text) if grid_ids else str,
        lambda done, step: progress(READING_SHARE * done, step),
    )
    notes += findings.missing_hours(tally)
    progress(READING_SHARE, "Placing the activity on the cells")
    if per_tower:
        shapes, activity, found = placing.from_towers(tally, first, cells, towers, area, options)
    else:
        shapes, activity, found = placing.by_id(tally, first, cells, area, options)
    if activity.silent.all():
        raise InputError(" ".join(["No cell has any activity above zero.", *notes, *found]))
    if options.drop_silent and activity.silent.any():
        found.append(f"Cells without any activity were left out ({activity.silent.sum():,}).")
        shapes = shapes[~activity.silent]
        activity = replace(activity, values=activity.values[~activity.silent])
    return City(shapes, activity, notes=(*notes, *found))


def _keyed(table: Table, layout: Layout, *, by_position: bool) -> Layout:
    """Keep a table's coordinates only if they are what places its rows."""
    keys = {role: name for role, name in layout.keys.items() if role not in layout.position}
    if by_position != bool(layout.position) and (by_position or {"cell", "tower"}.isdisjoint(keys)):
        need = "coordinates, like the first table" if by_position else "a column tower_id"
        raise InputError(f"{table.name}: It needs {need}.")
    return layout if by_position else replace(layout, keys=keys)
