"""The embedded engine: DuckDB, with the records in parts on disk."""

import math
import os
import re
import secrets
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import duckdb
import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from landuse_core.errors import InputError
from landuse_core.events.decoding import Dialect, projections
from landuse_core.events.engine import Engine, Frame, Job
from landuse_core.events.sources import Source

DIALECT = Dialect(
    digest="cast(hash(xor(hash({text}), {salt}::ubigint)) >> 1 as bigint)",
    seconds="epoch_us({}) // 1000000",
    nanoseconds="epoch_ns({}) // 1000000000",
    group=r"\1",
)
MEMORY_LIMIT = "1GB"
# Each thread holds buffers of its own, and more of them would not fit in the limit.
MAX_THREADS = 4
# Parts of this size keep hash tables near the processor's cache. Larger ones spill to disk.
ROWS_PER_PART = 1_000_000
MAX_PARTS = 96
JOBS_AT_ONCE = 2
ROWS_AT_ONCE = 500_000
QUICK_PARQUET = {
    "compression": "none",
    "use_dictionary": ["kind", "stamp"],
    "write_statistics": False,
}


@contextmanager
def open_duckdb(scratch: Path) -> Iterator[Engine]:
    """Start DuckDB with all of its temporary files in `scratch`."""
    config: dict[str, str | bool | int | float | list[str]] = {
        "memory_limit": MEMORY_LIMIT,
        "threads": min(MAX_THREADS, os.cpu_count() or 1),
        "temp_directory": str(scratch / "spill"),
        "preserve_insertion_order": False,
        "autoinstall_known_extensions": False,
    }
    with duckdb.connect(config=config) as connection:
        connection.execute("set enable_progress_bar = false")
        # The planner takes a CSV file for a small table, and would hold it in memory for a join.
        # Left as written, each join holds its right side, which is the small one.
        connection.execute("set disabled_optimizers = 'join_order,build_side_probe_side'")
        # The threads read on while a batch is being written.
        connection.execute("set streaming_buffer_size = '64MB'")
        yield DuckDB(connection, scratch)


class DuckDB:
    """An `Engine` on one connection."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, scratch: Path) -> None:
        self._connection = connection
        self._scratch = scratch
        self._salt = secrets.randbits(63)
        self._parts = 1

    def load(
        self, sources: Sequence[Source], prepare: Callable[[Frame], Frame], key: str
    ) -> list[Frame]:
        """Read well-formed CSV as such, and any other line by line, so that none is lost."""
        rows = sum(source.estimated_rows for source in sources)
        self._parts = min(MAX_PARTS, math.ceil(rows / ROWS_PER_PART))
        try:
            return self.split([prepare(self._scan(s, strict=True)) for s in sources], key)
        except duckdb.Error as error:
            if "CSV" not in str(error):
                raise
            return self.split([prepare(self._scan(s, strict=False)) for s in sources], key)

    def _scan(self, source: Source, *, strict: bool) -> Frame:
        paths = list(map(_not_a_pattern, source.paths))
        if source.text is None:
            rows = self._connection.read_parquet(paths, hive_partitioning=False)
            fields = ['"{}"'.format(name.replace('"', '""')) for name in rows.columns]
        else:
            fields = [f"c{number}" for number in range(len(source.names))]
            rows = self._connection.read_csv(
                paths,
                auto_detect=False,
                header=False,
                skiprows=len(source.text.head),
                delimiter=source.text.delimiter,
                columns=dict.fromkeys(fields, "varchar"),
                quotechar='"' if strict else "",
                escapechar='"' if strict else "",
                strict_mode=strict,
                null_padding=True,
                compression="gzip" if source.text.gzipped else "none",
                hive_partitioning=False,
            )
            fields = fields if strict else [f"trim({field}, '\"')" for field in fields]
        roles = {"user": "filename"} | {role: fields[i] for role, i in source.columns.items()}
        rows = rows.project(", ".join(f"{field} as raw_{role}" for role, field in roles.items()))
        for columns in projections(source, DIALECT, self._salt):
            rows = rows.project(", ".join(columns))
        return nw.from_native(rows)

    def split(self, frames: Iterable[Frame], key: str) -> list[Frame]:
        """Deal the rows into a file for each part. It is quicker than a partitioned COPY."""
        stem = self._scratch / _new_name()
        files = [str(stem.with_suffix(f".{part}")) for part in range(self._parts)]
        with ExitStack() as stack:
            writers: list[ParquetWriter] = []
            for frame in frames:
                rows = frame.to_native().to_arrow_reader(ROWS_AT_ONCE)
                writers = writers or [
                    stack.enter_context(ParquetWriter(file, rows.schema, **QUICK_PARQUET))
                    for file in files
                ]
                _deal(rows, key, writers)
        read = partial(self._connection.read_parquet, hive_partitioning=False)
        return [nw.from_native(read(_not_a_pattern(file))) for file in files]

    def each(self, frames: Iterable[Frame], job: Job) -> Generator[pd.DataFrame]:
        """Copy each frame to a table. Jobs overlap, so that no core waits for one's Python."""

        def work(cursor: duckdb.DuckDBPyConnection, name: str) -> pd.DataFrame:
            with cursor:
                result = job(DuckDB(cursor, self._scratch), nw.from_native(cursor.table(name)))
                cursor.execute(f"drop table {name}")
                return result

        running: deque[Future[pd.DataFrame]] = deque()
        with ThreadPoolExecutor(JOBS_AT_ONCE) as threads:
            for frame in frames:
                frame.to_native().create(name := _new_name())
                running.append(threads.submit(work, self._connection.cursor(), name))
                if len(running) > JOBS_AT_ONCE:
                    yield running.popleft().result()
            yield from (future.result() for future in running)

    def lookup(self, table: pd.DataFrame) -> Frame:
        """Copy the table in."""
        name = _new_name()
        self._connection.from_arrow(pa.Table.from_pandas(table, preserve_index=False)).create(name)
        return nw.from_native(self._connection.table(name))

    def explain(self, error: Exception) -> BaseException | None:
        """Name the kind of failure, and the line if DuckDB gives one."""
        if "Query interrupted" in str(error):
            return KeyboardInterrupt()
        if not isinstance(error, duckdb.Error):
            return None
        if isinstance(error, duckdb.OutOfMemoryException) or "no space" in str(error).lower():
            return InputError(
                "The aggregation ran out of memory or disk space. Free some space in the "
                "temporary folder, or set TMPDIR to a larger one."
            )
        line = re.search(r"Error on Line: (\d+)", str(error))
        place = f"Line {line[1]} of a records file" if line else "A records file"
        if "unicode" in str(error).lower():
            return InputError(f"{place} is not UTF-8 text. Save the file as UTF-8.")
        return InputError(
            f"{place} cannot be read ({type(error).__name__}). It may be damaged or cut short: "
            "copy or export it again."
        )


def _new_name() -> str:
    return f"t{secrets.token_hex(8)}"


def _not_a_pattern(path: Path | str) -> str:
    """DuckDB takes a path for a pattern, in which a bracketed character stands for itself."""
    return re.sub(r"([*?\[])", r"[\1]", str(path))


def _deal(rows: pa.RecordBatchReader, key: str, writers: list[ParquetWriter]) -> None:
    try:
        for batch in rows:
            part = (batch[key].fill_null(0).to_numpy() % len(writers)).astype(np.uint8)
            ordered = batch.take(np.argsort(part, kind="stable"))
            sizes = np.bincount(part, minlength=len(writers))
            for number, end in zip(np.flatnonzero(sizes), sizes.cumsum()[sizes > 0], strict=True):
                writers[number].write_batch(ordered[end - sizes[number] : end])
    except (OSError, pa.ArrowException) as error:
        # DuckDB's errors lose their type on the way through Arrow, but still quote the row.
        raise duckdb.InvalidInputException(str(error)) from None
