"""Volume, contact and habits per place and hour, and the rule that withholds small groups.

A slot is one place, pooled day and hour. Slots do not overlap and no total over them is given,
so no difference between two figures can uncover a withheld one.
"""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from landuse_core.events.engine import Engine, Frame, distinct, fetch

KINDS = ("calls", "texts", "data", "other")
DAYS = 7


def slot_number(place: Any, hour: Any, day: Any) -> Any:
    """Number the slots, for columns or arrays. Grouping by one integer is quicker than by three."""
    return (place * 24 + hour) * DAYS + day


def crowds(records: Frame, keys: Sequence[str], min_people: int, /, **figures: nw.Expr) -> Frame:
    """Compute figures by group, for the groups of at least `min_people` distinct people."""
    groups = records.group_by(*keys).agg(people=nw.col("person").n_unique(), **figures)
    return groups.filter(nw.col("people") >= min_people)


def count_slots(engine: Engine, records: Frame, min_people: int) -> pd.DataFrame:
    """Return, for each slot that holds enough people, the counts that `channels` takes.

    Records have `slot`, `place_hour` (its slot of day 0), `person`, `date`, `kind` and `duration`.
    """
    kinds = _side_by_side(fetch(crowds(records, ["slot", "kind"], 1, records=nw.len())))
    people = kinds[[f"{kind}_people" for kind in KINDS]]
    # A slot holds at least the people of any one kind and at most those of all kinds together,
    # which settles most slots without counting their people again.
    enough = people.max(axis=1) >= min_people
    if len(doubtful := kinds.index[~enough & (people.sum(axis=1) >= min_people)]):
        unsettled = records.join(engine.lookup(doubtful.to_frame()), on="slot")
        enough |= kinds.index.isin(fetch(crowds(unsettled, ["slot"], min_people))["slot"])
    slots = kinds[enough]
    timed = records.filter(nw.col("duration") > 0)
    durations = fetch(crowds(timed, ["slot"], min_people, mean=nw.col("duration").mean()))
    return slots.assign(
        contact_days=_contact_days(records).reindex(slots.index // DAYS * DAYS).to_numpy(),
        habit_duration_s=durations.set_index("slot")["mean"].reindex(slots.index),
    )


def _side_by_side(by_kind: pd.DataFrame) -> pd.DataFrame:
    slots, row = np.unique(by_kind["slot"], return_inverse=True)
    counts = np.zeros((len(slots), len(KINDS), 2), np.int64)
    counts[row, by_kind["kind"]] = by_kind[["records", "people"]]
    names = [f"{kind}_{figure}" for kind in KINDS for figure in ("records", "people")]
    return pd.DataFrame(counts.reshape(-1, len(names)), pd.Index(slots, name="slot"), names)


def _contact_days(records: Frame) -> pd.Series:
    """On how many different days the people seen at a place in an hour were seen there then."""
    visits = distinct(records, "place_hour", "person", "date")
    totals = fetch(crowds(visits, ["place_hour"], 1, days=nw.len())).set_index("place_hour")
    return totals["days"] / totals["people"]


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
    events = records.sum(axis=1)
    shares = records * shown / events[:, None]
    table = pd.DataFrame({"events": events}, slots.index)
    # An exact mean gives away its denominator, which is a count that was not checked.
    traits = {
        "contact_days": slots["contact_days"].round(2),
        "habit_duration_s": slots["habit_duration_s"].fillna(0).round(),
    }
    if np.count_nonzero(shares.any(axis=0)) > 1:
        traits |= {f"habit_share_{kind}": shares[:, code] for code, kind in enumerate(KINDS)}
    return table.assign(**{name: values for name, values in traits.items() if values.any()})
