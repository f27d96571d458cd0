"""Activity tables into a tally, batch by batch, with an account of every row left out."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from landuse_core.errors import InputError, examples
from landuse_core.progress import Progress
from landuse_core.read.files import naming
from landuse_core.read.ids import clean_ids, clean_text
from landuse_core.read.layouts import Layout
from landuse_core.read.numbers import decimal_mark, parse_numbers
from landuse_core.read.options import ReadOptions
from landuse_core.read.repeats import Repeats, fingerprint
from landuse_core.read.slots import SLOTS, place
from landuse_core.read.tables import Table
from landuse_core.read.tally import Tally
from landuse_core.read.times import find_date_order

LARGEST_AMOUNT = 1e30
_TOTALS = {"total", "totals", "grand total", "sum", "subtotal"}
_WHEN = ("time", "date", "hour", "minute", "year", "month", "day_type")


def tally_tables(
    tables: Sequence[tuple[Table, Layout]],
    options: ReadOptions,
    spell: Callable[[str], str],
    progress: Progress,
) -> tuple[Tally, list[str]]:
    """Add up tables and return notes on them. `spell` gives each id its standard spelling."""
    if not options.date_order:
        with naming(tables[0][0].name):
            options = replace(options, date_order=find_date_order(_dates(tables)))

    def read(copies: NDArray[np.bool_] | None) -> tuple[Tally, Repeats, list[str]]:
        tally, repeats, notes = Tally(), Repeats(), []
        for i, (table, layout) in enumerate(tables):
            reader = _Reader(table, layout, options, spell, tally, repeats, copies)
            with naming(table.name):
                for rows, done in table.batches():
                    progress((i + done) / len(tables), f"Reading {table.name}")
                    reader.add(rows)
            notes += reader.notes()
        return tally, repeats, notes

    tally, repeats, notes = read(None)
    if not tally.minutes:
        raise InputError(" ".join(["No row of the activity can be used.", *notes]))
    copies, repeat_notes = repeats.judge()
    if copies is not None:
        del tally, repeats
        tally = read(copies)[0]
    return tally, notes + repeat_notes


def _dates(tables: Sequence[tuple[Table, Layout]]) -> Iterator[pd.Series]:
    for table, layout in tables:
        if "time" in layout.measures[0].when:
            yield pd.Series([measure.column for measure in layout.measures])
        elif name := layout.keys.get("time") or layout.keys.get("date"):
            yield table.head[name]
            yield from (rows[name] for rows, _ in table.batches())


class _Reader:
    """Reads the batches of one table."""

    def __init__(
        self,
        table: Table,
        layout: Layout,
        options: ReadOptions,
        spell: Callable[[str], str],
        tally: Tally,
        repeats: Repeats,
        copies: NDArray[np.bool_] | None,
    ) -> None:
        if not (layout.has_days or layout.day):
            raise InputError(
                f"{table.name}: It does not say which day it is for. Give its day type "
                f"(--day-type {table.name}=weekday), or put weekday, sat or sun in its name."
            )
        if layout.kind == "telecom-italia":
            options = replace(options, timezone=options.timezone or "Europe/Rome")
        self.table, self.layout, self.options, self.spell = table, layout, options, spell
        self.tally, self.repeats, self.copies = tally, repeats, copies
        self.decimal = options.decimal
        self.left_out: Counter[str] = Counter()
        self.first_left_out: dict[str, int] = {}
        self.blanks = 0
        dated = not {"time", "date"}.isdisjoint([*layout.keys, *layout.measures[0].when])
        needed = ("time",) if "time" in layout.keys else _WHEN[: -1 if dated else None]
        self.when = {role: layout.keys[role] for role in needed if role in layout.keys}
        roles = ("origin", "destination") if layout.kind == "trips" else ("cell", "tower")
        self.where = [*layout.position.values()] or [
            layout.keys[r] for r in roles if r in layout.keys
        ]
        self.amounts = [measure.column for measure in layout.measures]

    def add(self, rows: pd.DataFrame) -> None:
        """Add a batch to the tally."""
        rows, keys = self._usable(rows)
        if rows.empty:
            return
        self.decimal = self.decimal or decimal_mark(rows[self.amounts], self.table.delimiter)
        amounts = [self._amounts(rows[name]) for name in self.amounts]
        times, time_of = self._times(rows, keys)
        slots = times["slot"].to_numpy().reshape(time_of.max() + 1, -1)
        in_range = (slots >= 0).any(axis=1)[time_of]
        self._leave_out(rows.index[~in_range], "outside the date range")
        places = self._places(rows, keys)
        row_keys = self._row_keys(rows, places, times, time_of)
        if times["doubled"].any():
            times, time_of, row_keys = _second_hour(times, time_of, row_keys)
            slots = times["slot"].to_numpy().reshape(-1, slots.shape[1])
        seen = self.repeats.count
        self.repeats.add(row_keys, amounts)
        if self.copies is not None:
            in_range &= ~self.copies[seen : self.repeats.count]

        hours = times["hour"].to_numpy().reshape(slots.shape)
        for i, (measure, values) in enumerate(zip(self.layout.measures, amounts, strict=True)):
            slot, hour = slots[:, i % slots.shape[1]], hours[:, i % slots.shape[1]]
            wanted = in_range & (slot >= 0)[time_of]
            given = wanted & ~np.isnan(values)
            self.blanks += np.count_nonzero(wanted) - np.count_nonzero(given)
            recorded = np.flatnonzero(np.bincount(time_of[given]))
            at = slot[time_of]
            for channel, ids, chosen in self._channels(measure.channel, measure.cell, places, keys):
                chosen = chosen & given
                self.tally.add(channel, (ids * SLOTS + at)[chosen], values[chosen])
                self.tally.hours[channel].update(
                    zip(hour[recorded].tolist(), slot[recorded].tolist(), strict=True)
                )
        used = times[times["slot"] >= 0]
        self.tally.minutes.update(zip(used["minute"].tolist(), used["hour"].tolist(), strict=True))
        if name := self.layout.keys.get("days_observed"):
            days = np.nan_to_num(parse_numbers(rows[name])).astype(np.int32)
            for slot in slots.T:
                np.maximum.at(self.tally.days_observed, slot[time_of][in_range], days[in_range])

    def notes(self) -> list[str]:
        """Say what was assumed and what was left out."""
        notes = list(self.layout.notes)
        if not self.layout.has_days:
            notes.append(f"it is read as the day type '{self.layout.day}'.")
        if self.layout.unused:
            notes.append(f"these columns were not read: {examples(self.layout.unused, 8)}.")
        notes += [
            f"rows {reason} were left out ({count:,}; the first is row {self.first_left_out[reason]:,})."
            for reason, count in self.left_out.items()
        ]
        if self.blanks:
            notes.append(
                f"values that are empty or withheld ({self.blanks:,}) count as no activity, unless "
                "their hour has no value for any cell."
            )
        return [f"{self.table.name}: {note}" for note in notes] + self.table.notes

    def _leave_out(self, row_numbers: pd.Index, reason: str) -> None:
        if len(row_numbers):
            self.left_out[reason] += len(row_numbers)
            self.first_left_out.setdefault(reason, row_numbers[0])

    def _usable(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, pd.Categorical]]:
        """Return the rows that have a place and a time, and those columns as categories."""
        names = [*self.where, *self.when.values(), *filter(None, [self.layout.keys.get("channel")])]
        keys = {name: _categories(rows[name], as_id=name in self.where) for name in names}
        unusable = np.zeros(len(rows), bool)
        for key in keys.values():
            totals = np.flatnonzero(key.categories.astype("str").str.lower().isin(_TOTALS))
            unusable |= np.isin(key.codes, [-1, *totals])
        if rows.index[0] == self.table.head.index[0]:
            units = not rows.iloc[0].astype("str").str.contains(r"\d").any()
            unusable[0] |= units
        if not unusable.any():
            return rows, keys
        filled = rows[unusable].apply(clean_text).notna().any(axis=1)
        self._leave_out(filled.index[filled], "without a place or a time, such as totals or units,")
        keys = {name: key[~unusable].remove_unused_categories() for name, key in keys.items()}
        return rows[~unusable], keys

    def _amounts(self, column: pd.Series) -> NDArray[np.float64]:
        values = parse_numbers(column, self.decimal)
        if (wrong := (values < 0) | (values > LARGEST_AMOUNT)).any():
            value = values[wrong][0]
            raise InputError(
                f"Row {column.index[wrong][0]:,} has {value:g} in '{column.name}', and activity "
                f"cannot be {'negative' if value < 0 else 'so large'}. If that is a code for a "
                "missing value, leave the field empty."
            )
        return np.nan_to_num(values) if self.layout.kind == "telecom-italia" else values

    def _times(
        self, rows: pd.DataFrame, keys: dict[str, pd.Categorical]
    ) -> tuple[pd.DataFrame, NDArray[np.intp]]:
        """Place each distinct time of the rows, crossed with each time in the column names."""
        time_of, firsts = _distinct([keys[name].codes for name in self.when.values()], len(rows))
        headings = [m.when for m in self.layout.measures] if self.layout.kind == "wide" else [{}]
        at = np.repeat(firsts, len(headings))
        when = {
            role: pd.Series(keys[name].categories[keys[name].codes[at]], rows.index[at], name=name)
            for role, name in self.when.items()
        }
        for role in headings[0]:
            named = [heading.get(role, self.layout.day) for heading in headings]
            when[role] = pd.Series(named * len(firsts), rows.index[at], name="the header")
        when.setdefault("day_type", pd.Series(self.layout.day, rows.index[at]))
        return place(when, self.options), time_of

    def _places(
        self, rows: pd.DataFrame, keys: dict[str, pd.Categorical]
    ) -> list[NDArray[np.intp]]:
        """Return the rows' id numbers: two columns of them for trips, none for cells in columns."""
        columns = [keys[name] for name in self.where]
        if not self.layout.position:
            return [
                self.tally.number(map(self.spell, key.categories))[key.codes] for key in columns
            ]
        place_of, firsts = _distinct([key.codes for key in columns], len(rows))
        x, y = (key[firsts].astype("str") for key in columns)
        return [self.tally.number(map(" / ".join, zip(x, y, strict=True)))[place_of]]

    def _row_keys(
        self,
        rows: pd.DataFrame,
        places: list[NDArray[np.intp]],
        times: pd.DataFrame,
        time_of: NDArray[np.intp],
    ) -> NDArray[np.uint64]:
        """Fingerprint all that tells rows apart besides their amounts."""
        others = [self.layout.keys.get(role) for role in ("channel", "tower", "cell")]
        names = [name for name in (*self.layout.unused, *others) if name and name not in self.where]
        hashed = [
            pd.util.hash_pandas_object(rows[n].astype("str"), index=False).to_numpy() for n in names
        ]
        measured = np.array([zlib.crc32(repr(self.layout.measures).encode())], np.uint64)
        minute = times["minute"].to_numpy().reshape(time_of.max() + 1, -1)[:, 0]
        return fingerprint([measured, minute[time_of], *places, *hashed])

    def _channels(
        self,
        channel: str,
        cell: str | None,
        places: list[NDArray[np.intp]],
        keys: dict[str, pd.Categorical],
    ) -> list[tuple[str, NDArray[np.intp], NDArray[np.bool_] | bool]]:
        """Return where a column's amounts go: a channel, id numbers, and which rows."""
        if cell:
            return [(channel, self.tally.number([self.spell(cell)]), True)]
        if self.layout.kind == "trips":
            return [("departures", places[0], True), ("arrivals", places[1], True)]
        if name := self.layout.keys.get("channel"):
            return [(str(each), places[0], keys[name] == each) for each in keys[name].categories]
        return [(channel, places[0], True)]


def _categories(values: pd.Series, *, as_id: bool) -> pd.Categorical:
    """Clean each distinct value once."""
    codes, distinct = pd.factorize(values)
    cleaned = pd.Series(distinct, name=values.name)
    if as_id or not pd.api.types.is_datetime64_any_dtype(values):
        cleaned = clean_ids(cleaned)
    merged, categories = pd.factorize(cleaned)
    return pd.Categorical.from_codes(np.append(merged, -1)[codes], categories, validate=False)


def _distinct(columns: list[np.ndarray], count: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Number the distinct rows of some columns of codes, and find the first of each."""
    numbers = np.zeros(count, np.intp)
    for codes in columns:
        numbers = pd.factorize(numbers * (int(codes.max()) + 1) + codes)[0]
    return numbers, np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))


def _second_hour(
    times: pd.DataFrame, time_of: NDArray[np.intp], row_keys: NDArray[np.uint64]
) -> tuple[pd.DataFrame, NDArray[np.intp], NDArray[np.uint64]]:
    """Where clocks go back and a row's local time comes again, make that an hour of its own."""
    count = time_of.max() + 1
    if len(times) > count:
        return times, time_of, row_keys
    again = times["doubled"].to_numpy()[time_of] & pd.Series(row_keys).duplicated().to_numpy()
    later = times.assign(
        hour=times["hour"] + times["doubled"], minute=times["minute"] + times["doubled"]
    )
    return pd.concat([times, later]), time_of + again * count, row_keys + again
