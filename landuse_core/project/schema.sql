-- Each change gives its topic a new random number, so that readers know what to load again.
-- A counter could coincide with that of another file copied over this one.
CREATE TABLE versions (topic TEXT PRIMARY KEY, version INTEGER NOT NULL);
INSERT INTO versions VALUES ('city', 0), ('labels', 0), ('layers', 0), ('store', 0);

CREATE TABLE city (
    description TEXT NOT NULL,  -- JSON
    cells BLOB NOT NULL,  -- GeoParquet
    attributes BLOB  -- Parquet
);
CREATE TABLE activity (
    day INTEGER NOT NULL,
    channel INTEGER NOT NULL,
    means BLOB NOT NULL  -- little-endian float32, by cell and hour
);
CREATE TABLE layers (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    shapes BLOB NOT NULL,  -- GeoParquet
    UNIQUE (kind, name)
);
CREATE TABLE store (key TEXT PRIMARY KEY, value TEXT NOT NULL);  -- JSON

CREATE TABLE classes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    colour TEXT NOT NULL,
    merged_into INTEGER REFERENCES classes
);
CREATE TABLE reference (
    cell_id TEXT NOT NULL,
    day_part TEXT NOT NULL,
    class_id INTEGER NOT NULL REFERENCES classes
);

-- The label log. A stroke is one gesture; undo and redo are strokes that name their target.
CREATE TABLE strokes (
    revision INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    author TEXT NOT NULL,
    time TEXT NOT NULL,  -- ISO 8601, UTC
    role TEXT NOT NULL CHECK (role IN ('seed', 'audit', 'skip')),
    action TEXT NOT NULL,
    target INTEGER REFERENCES strokes
);
CREATE TABLE labels (
    revision INTEGER NOT NULL REFERENCES strokes,
    cell_id TEXT NOT NULL,
    day_part TEXT NOT NULL,
    class_id INTEGER REFERENCES classes,  -- NULL erases, or marks a skipped cell
    note TEXT
);
CREATE INDEX labels_by_stroke ON labels (revision);

CREATE TRIGGER strokes_stay BEFORE DELETE ON strokes BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER strokes_hold BEFORE UPDATE ON strokes BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER labels_stay BEFORE DELETE ON labels BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER labels_hold BEFORE UPDATE ON labels BEGIN SELECT RAISE(ABORT, 'append-only'); END;
