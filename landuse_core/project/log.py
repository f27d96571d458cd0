"""The append-only label log, and the labels that it adds up to."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from sqlite3 import Connection
from typing import Literal
from uuid import uuid4

import pandas as pd

from landuse_core.project import classes

Role = Literal["seed", "audit", "skip"]
Action = Literal["label", "erase", "note", "import", "merge", "decide", "restore", "undo", "redo"]
Entry = tuple[str, str, int | None, str | None]
"""A cell id, a day part, a class id (None erases) and a note."""

PLACE = ["cell_id", "day_part"]
LATEST = 2**62

# SQLite takes the other columns of a max() query from the row that holds the maximum.
_UNDONE = """
    SELECT target, undone_at FROM (
        SELECT target, action, max(revision) AS undone_at FROM strokes
        WHERE target IS NOT NULL AND revision <= :revision GROUP BY target
    ) WHERE action = 'undo'
"""
_OWN = "author = :author AND (role = 'audit') = :audit AND action NOT IN ('undo', 'redo', 'merge')"


@dataclass(frozen=True)
class Stroke:
    """One gesture. Its id is made where it happens, so that sending it twice saves it once."""

    author: str
    action: Action = "label"
    role: Role = "seed"
    id: str = field(default_factory=lambda: uuid4().hex)
    time: str = field(default_factory=lambda: datetime.now(UTC).isoformat())
    target: int | None = None


def append(db: Connection, stroke: Stroke, entries: Iterable[Entry] = ()) -> bool:
    """Add a stroke, and say whether it was new."""
    added = db.execute(
        "INSERT INTO strokes VALUES (NULL, :id, :author, :time, :role, :action, :target) "
        "ON CONFLICT (id) DO NOTHING RETURNING revision",
        vars(stroke),
    ).fetchone()
    if added:
        db.executemany("INSERT INTO labels VALUES (?, ?, ?, ?, ?)", ((*added, *e) for e in entries))
    return bool(added)


def undo_target(db: Connection, author: str, *, audit: bool) -> int | None:
    """Return the author's last stroke that still stands."""
    return db.execute(
        f"SELECT max(revision) FROM strokes WHERE {_OWN} "
        f"AND revision NOT IN (SELECT target FROM ({_UNDONE}))",
        {"author": author, "audit": audit, "revision": LATEST},
    ).fetchone()[0]


def redo_target(db: Connection, author: str, *, audit: bool) -> int | None:
    """Return the stroke that the author undid last, unless they have drawn since."""
    return db.execute(
        f"SELECT target, max(undone_at) FROM ({_UNDONE}) "
        f"WHERE target IN (SELECT revision FROM strokes WHERE {_OWN}) "
        f"AND undone_at > (SELECT max(revision) FROM strokes WHERE {_OWN})",
        {"author": author, "audit": audit, "revision": LATEST},
    ).fetchone()[0]


def standing_entries(db: Connection, role: Role, revision: int = LATEST) -> pd.DataFrame:
    """Return a role's entries that were not undone, oldest first, with their class names."""
    rows = db.execute(
        "SELECT cell_id, day_part, class_id, note, author, time, id, action, revision "
        "FROM labels JOIN strokes USING (revision) WHERE role = :role AND revision <= :revision "
        f"AND revision NOT IN (SELECT target FROM ({_UNDONE})) ORDER BY labels.rowid",
        {"role": role, "revision": revision},
    ).fetchall()
    columns = [*PLACE, "class_id", "note", "author", "time", "stroke", "action", "revision"]
    return with_labels(db, pd.DataFrame(rows, columns=columns, dtype=object))


def with_labels(db: Connection, table: pd.DataFrame) -> pd.DataFrame:
    """Add a categorical `label`, in the project's class order, to a table with `class_id`."""
    everything = classes.load(db)
    names = [land_use.name for land_use in everything if land_use.merged_into is None]
    code = {i: names.index(c.name) for i, c in classes.standing_for(everything).items()}
    codes = [code.get(class_id, -1) for class_id in table["class_id"].tolist()]
    table.insert(1, "label", pd.Categorical.from_codes(codes, names))
    return table


def current(entries: pd.DataFrame) -> pd.DataFrame:
    """Add entries up: the last one for a cell and day part holds, with the last note on it."""
    is_note = entries["action"].to_numpy() == "note"
    labels = entries[~is_note].drop_duplicates(PLACE, keep="last")
    if is_note.any():
        notes = entries.drop_duplicates(PLACE, keep="last")[[*PLACE, "note"]]
        labels = labels.drop(columns="note").merge(notes, on=PLACE)
    labels = labels[labels["label"].notna()].reset_index(drop=True)
    # Labels that arrived together from a file were not drawn together.
    in_bulk = labels["action"].isin(["import", "restore"])
    if in_bulk.any():
        labels.loc[in_bulk, "stroke"] += "/" + labels.loc[in_bulk, "cell_id"]
    return labels.drop(columns="action")
