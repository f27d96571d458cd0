"""`landuse aggregate`: raw records to hourly activity per cell."""

import signal
from argparse import ArgumentParser, Namespace
from pathlib import Path

from landuse_core.cli.arguments import show_progress
from landuse_core.cli.read_arguments import FILES, WORDS, pair

_FOR_TABLES = {"decimal", "layout", "channels"}
OPTIONS = {name: flag for name, flag in WORDS.items() if name not in _FOR_TABLES} | {
    "grid": ("GRID", "h3:9 (the default), geohash:6 or square:250; h3 or geohash for such ids"),
    "pool": ("HOW", "day, day-type, or auto (the default): by day unless that withholds far more"),
    "spark": ("MASTER", "run on Spark, such as spark://host:7077, instead of DuckDB"),
}


def add_arguments(parser: ArgumentParser) -> None:
    """Take the records, where they were made, and how to read them."""
    parser.add_argument(
        "events", nargs="+", type=Path, help="CSV, TSV, gzip or Parquet files, or folders of them"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write")
    for name, text in FILES.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=Path, metavar="FILE", help=text)
    for name, (metavar, text) in OPTIONS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", metavar=metavar, help=text)
    parser.add_argument(
        "--column",
        dest="columns",
        type=pair,
        action="append",
        metavar="ROLE=NAME",
        help="which column, by name or number, is the user, time, date, tower, lon, lat, x, y, "
        "kind or duration",
    )
    parser.add_argument(
        "--min-people", type=int, metavar="N", help="behind any figure that is shown; default: 15"
    )
    parser.add_argument("--trips", action="store_true", help="also find trips between stays")


def run(args: Namespace) -> None:
    """Aggregate, and say what was read, withheld and written."""
    from landuse_core.events import aggregate

    names = (*FILES, *OPTIONS, "min_people", "trips")
    given = {name: value for name in names if (value := getattr(args, name)) is not None}
    # A scheduler's stop is treated as Ctrl-C, so that the temporary files are removed.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        report = aggregate(
            args.events, args.out, columns=dict(args.columns or ()), progress=show_progress, **given
        )
    finally:
        signal.signal(signal.SIGTERM, previous)
    print(*report.notes, sep="\n")
    print(
        "Wrote",
        ", ".join(str(path) for path in (report.cells, report.activity, report.trips) if path),
    )
