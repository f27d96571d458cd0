"""Usable records to figures per place, pooled over days. No person is left in the result."""

from dataclasses import dataclass

import narwhals as nw
import numpy as np
import pandas as pd

from landuse_core.activity import DAY_TYPES, WEEK, Activity
from landuse_core.events.counts import SLOT, channels, count_slots
from landuse_core.events.engine import Engine, Frame, fetch
from landuse_core.events.moments import hours_observed
from landuse_core.events.places import Places
from landuse_core.events.screening import Screened
from landuse_core.progress import Progress
from landuse_core.read.options import ReadOptions

POOLS = ("auto", "day", "day-type")
# The days of the week are merged if that saves this share of the records from being withheld.
WORTH_MERGING = 0.05


@dataclass(frozen=True, eq=False)
class Pooled:
    """Activity by place, and the number of records behind it."""

    activity: Activity
    used: int


def pool_records(
    engine: Engine,
    screened: Screened,
    places: int,
    pool: str,
    options: ReadOptions,
    progress: Progress,
) -> Pooled:
    """Count by day of the week or by day type, as `pool` says, and turn the sums into means."""

    def count(by: str) -> pd.DataFrame:
        counted = []
        for number, part in enumerate(screened.parts):
            progress(number / len(screened.parts), f"Counting people by {by.replace('_', ' ')}")
            columns = ["person", "place", "hour", "date", "kind", "timed", "duration"]
            with engine.keep(part.select(*columns, day=nw.col(by))) as records:
                counted.append(fetch(count_slots(records, options.min_people)))
        return pd.concat(counted, ignore_index=True)

    by = "day_type" if pool == "day-type" else "day"
    slots = count(by)
    if pool == "auto":
        worthwhile = slots["events"].sum() + WORTH_MERGING * screened.usable
        if (
            worthwhile < screened.usable
            and (merged := count("day_type"))["events"].sum() > worthwhile
        ):
            by, slots = "day_type", merged

    observed = hours_observed(screened.moments, by)
    if slots.empty:
        # The hours in which so few people were active are theirs, and are withheld too.
        observed[:] = 1
    table = channels(slots, options.min_people).set_index(SLOT)
    values = np.zeros((places, *observed.shape, table.shape[1]), np.float32)
    values[tuple(slots[SLOT].to_numpy().T)] = table.to_numpy(np.float32)
    values[..., 0] /= np.maximum(observed, 1)
    values[:, observed == 0] = np.nan
    days = WEEK if by == "day" else DAY_TYPES
    activity = Activity(values, days, tuple(table.columns), observed, tuple(options.weekend))
    return Pooled(activity, int(slots["events"].sum()))


def tracks(engine: Engine, screened: Screened, places: Places) -> list[Frame]:
    """Return the records as `trips` wants them, split by person."""
    records = nw.concat(screened.parts).select(
        "person",
        "place",
        at=nw.col("start_s") + nw.col("second"),
        slot=nw.col("day_type") * 24 + nw.col("hour"),
    )
    x, y = places.centres_m.T
    where = pd.DataFrame({"place": np.arange(len(places)), "zone": places.zones, "x": x, "y": y})
    lookup = engine.lookup(where)
    return [part.join(lookup, on="place") for part in engine.split([records], "person")]
