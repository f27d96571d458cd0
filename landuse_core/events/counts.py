"""Volume, contact and habits per place and hour, and the rule that withholds small groups.

A slot is one place, pooled day and hour. Slots do not overlap and no total over them is given,
so no difference between two figures can uncover a withheld one.
"""

from collections.abc import Sequence

import narwhals as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from landuse_core.events.engine import Frame

SLOT = ["place", "day", "hour"]
KINDS = ("calls", "texts", "data", "other")


def crowds(records: Frame, keys: Sequence[str], min_people: int, /, **figures: nw.Expr) -> Frame:
    """Compute figures by group, for the groups of at least `min_people` distinct people."""
    groups = records.group_by(*keys).agg(people=nw.col("person").n_unique(), **figures)
    return groups.filter(nw.col("people") >= min_people)


def count_slots(records: Frame, min_people: int) -> Frame:
    """Count the records of every slot that holds enough people."""
    slots = crowds(records, SLOT, min_people, events=nw.len()).drop("people")
    return (
        slots.join(_contact(records), on=["place", "hour"])
        .join(_kinds(records), on=SLOT)
        .join(_duration(records, min_people), on=SLOT, how="left")
    )


def _contact(records: Frame) -> Frame:
    """On how many different days the people seen at a place in an hour were seen there then."""
    visits = records.select("place", "hour", "person", "date").unique()
    totals = visits.group_by("place", "hour").agg(days=nw.len(), people=nw.col("person").n_unique())
    return totals.select("place", "hour", contact_days=nw.col("days") / nw.col("people"))


def _kinds(records: Frame) -> Frame:
    """The records and the people of each kind, side by side."""
    kinds = crowds(records, [*SLOT, "kind"], 1, records=nw.len())
    columns = {
        f"{kind}_{figure}": nw.when(nw.col("kind") == code).then(figure).otherwise(0)
        for code, kind in enumerate(KINDS)
        for figure in ("records", "people")
    }
    return kinds.with_columns(**columns).group_by(SLOT).agg(nw.col(*columns).max())


def _duration(records: Frame, min_people: int) -> Frame:
    timed = records.filter(nw.col("timed") & (nw.col("duration") > 0))
    mean = nw.col("duration").mean()
    return crowds(timed, SLOT, min_people, habit_duration_s=mean).drop("people")


def shown_kinds(people: NDArray[np.int64], min_people: int) -> NDArray[np.bool_]:
    """Choose, by slot and kind, the shares that may be shown.

    The shares add up to one, so a share withheld alone could be worked out. The smallest of the
    large kinds is withheld with it, and what is left over then rests on enough people too.
    """
    shown = people >= min_people
    exposed = np.flatnonzero(((people > 0) & ~shown).any(axis=1))
    smallest = np.where(shown, people, np.inf).argmin(axis=1)
    shown[exposed, smallest[exposed]] = False
    return shown


def channels(slots: pd.DataFrame, min_people: int) -> pd.DataFrame:
    """Turn counted slots into channels. `events` is still a sum over the pooled days."""
    records = slots[[f"{kind}_records" for kind in KINDS]].to_numpy()
    shown = shown_kinds(slots[[f"{kind}_people" for kind in KINDS]].to_numpy(), min_people)
    shares = records * shown / slots[["events"]].to_numpy()
    # An exact mean gives away its denominator, which is a count that was not checked.
    traits = slots[["contact_days", "habit_duration_s"]].astype(float).fillna(0)
    traits = traits.round({"contact_days": 2, "habit_duration_s": 0})
    if np.count_nonzero(shares.any(axis=0)) > 1:
        traits[[f"habit_share_{kind}" for kind in KINDS]] = shares
    return slots[[*SLOT, "events"]].join(traits.loc[:, traits.any()])
