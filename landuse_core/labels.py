"""Seeds and reference labels, which hold all day or for one day part."""

import pandas as pd

from landuse_core.city import City
from landuse_core.day_parts import ALL_DAY, DayPart, part_holding
from landuse_core.errors import InputError, examples
from landuse_core.limits import MAX_CLASSES

Labels = pd.Series | pd.DataFrame
"""A Series of class names by cell_id, or a table of `cell_id`, `label` and perhaps `day_part`."""


def rows_for(table: pd.DataFrame, city: City, day_part: DayPart) -> pd.DataFrame:
    """Return the row that holds for each cell, by cell_id: a day part's own wins over all day."""
    if "day_part" in table:
        own = part_holding(day_part, city.day_parts)
        mine = table[table["day_part"] == own]
        all_day = table[table["day_part"] == ALL_DAY]
        table = pd.concat([mine, all_day[~all_day["cell_id"].isin(mine["cell_id"])]])
    return table.set_index("cell_id")


def labels_for(labels: Labels, city: City, day_part: DayPart = ALL_DAY) -> pd.Series:
    """Check labels against a city and return those of a day part as a categorical Series.

    The classes keep a categorical's order, and are sorted otherwise.
    """
    if isinstance(labels, pd.DataFrame):
        labels = rows_for(labels, city, day_part)["label"]
    series = pd.Series(labels).dropna().astype("category").rename("label")
    series.index = series.index.astype(str).rename("cell_id")
    if not series.index.is_unique:
        kinds = series.groupby(level=0).nunique()
        if (kinds > 1).any():
            cells = examples(kinds.index[kinds > 1])
            raise InputError(f"Some cells have two different labels: {cells}. Keep one each.")
        series = series[~series.index.duplicated()]
    unknown = series.index[city.cells.index.get_indexer(series.index) < 0]
    if len(unknown):
        raise InputError(
            f"{len(unknown):,} labelled cells are not in the city: {examples(unknown)}. "
            f"Its ids look like {examples(city.cells.index)}."
        )
    if len(series.cat.categories) > MAX_CLASSES:
        raise InputError(
            f"The labels have {len(series.cat.categories):,} classes and the limit is "
            f"{MAX_CLASSES}. Check that the label column holds land uses."
        )
    return series
