"""From a file's columns to typed records, in the SQL that DuckDB and Spark share.

Narwhals has no cast that forgives, and a cast that fails quotes its value. Nothing here can fail:
a value that makes no sense becomes null, and `screening` counts it.

A decoded record has these columns:

- `person`: a salted hash of the user id. The id itself goes no further than this projection.
- `moment` and `second`: a key for the record's stretch of time, and the seconds into it. For ISO
  and epoch times the key is twice the quarter-hour since 1970, plus one if that is in UTC.
- `stamp`: any other time, as text without its seconds. Its `moment` is a negative hash.
- `tower`, or `lon` and `lat`; `kind`; and `duration`, which is -1 if it cannot be read.
"""

from dataclasses import dataclass

from landuse_core.events.sources import Source

# Every time zone's offset is a multiple of this, so a moment lies within one local hour.
MOMENT_S = 900
# 1989 to 2096 in seconds. The same span in smaller units overlaps neither it nor 20240131235959.
EPOCH_RANGE_S = (6e8, 4e9)


@dataclass(frozen=True)
class Dialect:
    """What the engines spell differently.

    Attributes:
        digest: Hashes `{text}` with `{salt}` to a signed 64-bit integer that is not negative.
        seconds: Turns the timestamp `{}` into seconds since 1970.
        nanoseconds: The same for a Parquet timestamp in nanoseconds.
        group: The first group of a regular expression, in a replacement.
    """

    digest: str
    seconds: str
    nanoseconds: str
    group: str


def projections(source: Source, dialect: Dialect, salt: int) -> list[list[str]]:
    """Return the select lists that, one after another, decode columns named `raw_ROLE`."""
    passed = {role: role for role in (*source.place_roles, "kind", "duration")}
    raw = {role: f"raw_{role}" if role in source.columns else "null" for role in passed}
    as_text = {role: f"cast({column} as string)" for role, column in raw.items()}
    as_text |= {role: _text(raw[role]) for role in source.place_roles}
    passed["user_id"] = "user_id"
    person = dialect.digest.format(text=_id("user_id"), salt=salt)
    stamp_key = "-1 - " + dialect.digest.format(text="stamp", salt=0)
    without_seconds = (
        "case when length(trim(time)) = 14 and try_cast(time as bigint) > 0 "
        "then substr(trim(time), 1, 12) || '00' else regexp_replace(nullif(trim(time), ''), "
        f"'([0-9]:[0-9][0-9]):[0-9][0-9]([.,][0-9]+)?', '{dialect.group}:00') end"
    )
    seconds = "try_cast(regexp_extract(time, '[0-9]:[0-9][0-9]:([0-9][0-9])', 1) as int)"
    moment = (
        f"case when clock between 0 and {EPOCH_RANGE_S[1]:.0f} "
        f"then (clock - clock % {MOMENT_S}) / {MOMENT_S // 2} + zoned end"
    )
    steps = [
        as_text | {"user_id": _text("raw_user"), "time": _time(source)},
        passed | _clock(source, dialect),
        passed
        | {
            "moment": f"cast({moment} as bigint)",
            "second": f"cast(coalesce(clock % {MOMENT_S}, {seconds}, 0) as smallint)",
            "stamp": f"case when clock is null then {without_seconds} end",
        },
        {role: _id(role) if role == "tower" else _number(role) for role in source.place_roles}
        | {
            "person": f"case when user_id is not null then {person} end",
            "moment": f"case when stamp is null then moment else {stamp_key} end",
            "second": "second",
            "stamp": "stamp",
            "kind": "kind",
            "duration": f"cast({_duration(dialect)} as float)",
        },
    ]
    return [[f"{sql} as {name}" for name, sql in step.items()] for step in steps]


def _text(column: str) -> str:
    """Trim, and make a blank null. Trimming is slow, so it is done only where it is needed."""
    text = f"cast({column} as string)"
    untidy = f"{text} like ' %' or {text} like '% ' or {text} = ''"
    return f"case when {untidy} then nullif(trim({text}), '') else {text} end"


def _id(text: str) -> str:
    """Drop the ".0" of an integer that was saved as a decimal."""
    whole = f"{text} like '%.0' and try_cast({text} as double) is not null"
    return f"case when {whole} then substr({text}, 1, length({text}) - 2) else {text} end"


def _number(text: str) -> str:
    return f"try_cast(replace({text}, ',', '.') as double)"


def _time(source: Source) -> str:
    """Put the date before a time that is only a time of day."""
    if source.clock:
        return "raw_time"
    if "date" not in source.columns:
        return "cast(raw_time as string)"
    time = _text("raw_time")
    bare = f"instr({time}, ':') in (2, 3) or length({time}) <= 2"
    return f"case when {bare} then {_text('raw_date')} || ' ' || {time} else {time} end"


def _clock(source: Source, dialect: Dialect) -> dict[str, str]:
    """Give whole seconds since 1970 where the engine can tell, and whether they are in UTC."""
    if source.clock:
        convert = dialect.nanoseconds if source.clock.nanoseconds else dialect.seconds
        zoned = str(int(source.clock.utc))
        return {"time": _text("null"), "clock": convert.format("time"), "zoned": zoned}
    iso = "length(time) = 19 and instr(time, '-') = 5"
    parsed = dialect.seconds.format("try_cast(time as timestamp)")
    low, high = EPOCH_RANGE_S
    number = "try_cast(time as double)"
    epochs = " ".join(
        f"when {number} between {low * unit:e} and {high * unit:e} "
        f"then cast(floor({number} / {unit:e}) as bigint)"
        for unit in (1, 1e3, 1e6, 1e9)
    )
    return {
        "time": "time",
        "clock": f"case when {iso} then {parsed} {epochs} end",
        "zoned": f"case when {iso} then 0 else 1 end",
    }


def _duration(dialect: Dialect) -> str:
    """Read seconds, or hours:minutes:seconds."""
    clock = dialect.seconds.format("try_cast('1970-01-01 ' || trim(duration) as timestamp)")
    return (
        "case when duration is null then null "
        "when try_cast(duration as double) between 0 and 1e9 then try_cast(duration as double) "
        "when trim(duration) = '' then null "
        f"when duration like '%:%:%' then coalesce({clock}, -1) "
        f"when {_number('duration')} between 0 and 1e9 then {_number('duration')} else -1 end"
    )
