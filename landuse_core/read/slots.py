"""From a table's times to slots: the day and hour under which an amount is stored."""

import numpy as np
import pandas as pd

from landuse_core.errors import InputError
from landuse_core.read.columns import plain, words
from landuse_core.read.days import DAYS, day_named, minute_of_day
from landuse_core.read.numbers import parse_numbers
from landuse_core.read.options import ReadOptions
from landuse_core.read.times import local_times

SLOTS = len(DAYS) * 24
_IS_WEEKEND = {"0": "weekday", "false": "weekday", "no": "weekday"} | {
    "1": "weekend",
    "true": "weekend",
    "yes": "weekend",
}


def place(when: dict[str, pd.Series], options: ReadOptions) -> pd.DataFrame:
    """Place times, given as columns by role, in the week.

    Returns:
        For each time, its `slot` (-1 outside the date range); the `hour` and `minute` at which it
        starts, in minutes since 1970 UTC, or below zero if it has no date; and whether it is
        `doubled`: written without a zone, in the hour that a clock change repeats.
    """
    if {"time", "date"}.isdisjoint(when):
        minute = _days(when["day_type"]) * 1440 + _minutes(when)
        undated = minute - SLOTS * 60
        placed = {"slot": minute // 60, "hour": undated // 60 * 60, "minute": undated}
        return pd.DataFrame(placed | {"doubled": False})

    local, offset = _local_times(when, options)
    dates = local.dt.normalize()
    day = np.where(
        dates.isin(pd.to_datetime(list(options.holidays))),
        DAYS.index(options.weekend[-1]),
        DAYS.index("mon") + local.dt.day_of_week,
    )
    in_range = dates.between(options.start or "1970", options.end or "2200")
    minute = (local - offset.fillna(pd.Timedelta(0))).to_numpy("datetime64[m]").astype(np.int64)
    doubled = False
    if options.timezone:
        unique = local.dt.tz_localize(options.timezone, "NaT", "shift_forward").notna()
        doubled = (offset.isna() & ~unique).to_numpy()
    return pd.DataFrame(
        {
            "slot": np.where(in_range, day * 24 + local.dt.hour, -1),
            "hour": minute - local.dt.minute.to_numpy(),
            "minute": minute,
            "doubled": doubled,
        }
    )


def _local_times(when: dict[str, pd.Series], options: ReadOptions) -> tuple[pd.Series, pd.Series]:
    if "time" in when or "hour" not in when:
        return local_times(when.get("time", when.get("date")), options.timezone, options.date_order)
    dates = when["date"]
    if {"year", "month"} <= set(when) and dates.astype("str").str.len().max() <= 2:
        year, month, day = (
            when[role].astype("str").str.zfill(2) for role in ("year", "month", "date")
        )
        dates = (year + "-" + month + "-" + day).rename(dates.name)
    # A date is a day of the calendar in any zone, so it is read as it is written.
    days = local_times(dates, None, options.date_order, as_written=True)[0].dt.normalize()
    stamps = days + pd.to_timedelta(_minutes(when), unit="min")
    if "utc" in words(f"{dates.name} {when['hour'].name}"):
        stamps = stamps.dt.tz_localize("UTC")
    return local_times(stamps.rename(when["hour"].name), options.timezone, None)


def _days(values: pd.Series) -> np.ndarray:
    text = values.astype("str")
    days = text.map({name: day_named(name) for name in text.unique()})
    if plain(str(values.name)) in {"isweekend", "weekend"}:
        days = text.str.lower().map(_IS_WEEKEND).fillna(days)
    _refuse(
        text[days.isna()],
        "a day. Write weekday, weekend or the day's name; numbers do not say when the week starts",
    )
    return pd.Index(DAYS).get_indexer(days)


def _minutes(when: dict[str, pd.Series]) -> np.ndarray:
    text = when["hour"].astype("str")
    minutes = text.map({clock: minute_of_day(clock) for clock in text.unique()})
    _refuse(text[minutes.isna()], "an hour from 0 to 23. Write the hour at which it starts")
    past = np.nan_to_num(parse_numbers(when["minute"])) % 60 if "minute" in when else 0
    return (minutes.to_numpy() + past).astype(np.int64)


def _refuse(wrong: pd.Series, what: str) -> None:
    if len(wrong):
        raise InputError(
            f"Row {wrong.index[0]:,} has '{wrong.iloc[0][:40]}' in '{wrong.name}', which is not {what}."
        )
