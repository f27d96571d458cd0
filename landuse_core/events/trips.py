"""Trips between stays, taken from each person's records as in the trip-patterns paper.

Records have `person`, `at` (seconds), `place`, `zone`, `x` and `y` (metres), and `slot`, which is
the hour, plus 24 at the weekend. The records of one person must be in one frame.
"""

import narwhals as nw

from landuse_core.events.engine import Frame

STAY_S = 30 * 60
PING_PONG_S = 10 * 60
MIN_TRIP_M = 500
MAX_SPEED_M_S = 200 / 3.6
MAX_TRIP_S = 24 * 3600
NIGHT_HOURS = [22, 23, 0, 1, 2, 3, 4, 5]


def _shifted(rows: Frame, prefix: str, by: int, *names: str) -> Frame:
    """Add the columns of the person's previous (1) or next (-1) row."""
    shifted = nw.col(*names).shift(by).over("person", order_by=["at", "place"])
    return rows.with_columns(shifted.name.prefix(f"{prefix}_"))


def _distance_m(prefix: str) -> nw.Expr:
    east, north = nw.col(f"{prefix}_x") - nw.col("x"), nw.col(f"{prefix}_y") - nw.col("y")
    return (east * east + north * north).sqrt()


def mark_ping_pong(records: Frame) -> Frame:
    """Mark each record that leaves a place and returns to it faster than a person does."""
    rows = _shifted(records, "last", 1, "place", "at", "x", "y")
    rows = _shifted(rows, "next", -1, "place", "at")
    last_place, last_at, at, next_at = map(nw.col, ("last_place", "last_at", "at", "next_at"))
    returns = (last_place == nw.col("next_place")) & (last_place != nw.col("place"))
    brief = next_at - last_at <= PING_PONG_S
    # A minute's grace, as some operators record no seconds.
    too_fast = _distance_m("last") > MAX_SPEED_M_S * (at - last_at + 60)
    ping_pong = (returns & (brief | too_fast)).fill_null(False)
    return rows.select(*records.collect_schema().names(), "last_place", ping_pong=ping_pong)


def stays(records: Frame) -> Frame:
    """Return the visits of 30 minutes or more, and when the trip from each one starts.

    A visit lasts until the person is next seen elsewhere. A person's first and last visits are of
    unknown length, and count as stays.
    """
    rows = _shifted(records, "last", 1, "place", "at", "slot")
    first = nw.col("last_place").is_null()
    visits = rows.filter(first | (nw.col("last_place") != nw.col("place")))
    visits = _shifted(visits, "next", -1, "at", "slot", "last_at", "last_slot")
    until = nw.col("next_at")
    # After a silence, the trip starts with the first record on the way, not the last one at rest.
    seen_leaving = until - nw.col("next_last_at") < STAY_S
    return visits.filter(first | until.is_null() | (until - nw.col("at") >= STAY_S)).select(
        "person", "at", "place", "zone", "x", "y",
        left_at=nw.col("next_last_at"),
        slot=nw.when(seen_leaving).then("next_last_slot").otherwise("next_slot"),
    )  # fmt: skip


def find_trips(marked: Frame) -> Frame:
    """Return `person`, `origin`, `destination` and starting `slot`, after `mark_ping_pong`."""
    true_records = marked.filter(~nw.col("ping_pong")).drop("ping_pong", "last_place")
    moves = _shifted(stays(true_records), "next", -1, "place", "zone", "at", "x", "y").filter(
        _distance_m("next") >= MIN_TRIP_M, nw.col("next_at") - nw.col("left_at") <= MAX_TRIP_S
    )
    # Two masts that a phone flips between serve one spot, so a move between them is no trip.
    flips = marked.filter(nw.col("ping_pong")).select("person", **_pair("last_place"))
    moves = moves.with_columns(**_pair("next_place"))
    return moves.join(flips, on=["person", "low", "high"], how="anti").select(
        "person", "slot", origin=nw.col("zone"), destination=nw.col("next_zone")
    )


def _pair(other: str) -> dict[str, nw.Expr]:
    return {"low": nw.min_horizontal("place", other), "high": nw.max_horizontal("place", other)}


def find_homes(records: Frame) -> Frame:
    """Return each `person` and `home`: the zone where they are seen most on weekday nights."""
    nights = records.filter(nw.col("slot").is_in(NIGHT_HOURS))
    seen = nights.group_by("person", "zone").agg(times=nw.len())
    usual = seen.filter(nw.col("times") == nw.col("times").max().over("person"))
    return usual.group_by("person").agg(home=nw.col("zone").min())
